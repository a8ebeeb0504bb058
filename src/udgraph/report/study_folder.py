"""Writes a study's tables, figures and page."""

import base64
import io
import warnings
from collections import Counter
from pathlib import Path

from udgraph.evaluation.study import Study
from udgraph.files import remove_scratch, replacing
from udgraph.report.pages import render_page
from udgraph.report.study_figures import study_figures
from udgraph.report.study_tables import study_tables

PAGE = "index.html"
STUDY_FILES = (
    *(PAGE, "table[2-5]-*.tsv", "figures5-6-r2.tsv", "figure[3-8]*.png"),
    *("word-order.tsv", "sentence-length.tsv", "confusion.tsv"),
)
"""Patterns for all that a study writes, to be checked before it starts."""


def write_study(
    study: Study, treebanks: dict[str, dict[str, Counter[str]]], signature: str, folder: Path
) -> None:
    tables = study_tables(study.runs, treebanks)
    contents = {f"{name}.tsv": table.to_tsv().encode() for name, table in tables.items()}
    figures = []
    for name, caption, figure in study_figures(study.runs):
        image = io.BytesIO()
        with warnings.catch_warnings(
            action="ignore"
        ):  # A name may need glyphs that the font lacks.
            figure.savefig(image, format="png", dpi=110)
        contents[f"{name}.png"] = image.getvalue()
        figures.append((caption, base64.b64encode(image.getvalue()).decode()))
    page = render_page(
        "study.html",
        title="Compchain study",
        notes=[signature, *study.unpaired, *study.faults],
        tables=[table for table in tables.values() if table.title],
        figures=figures,
    )
    contents[PAGE] = page.encode()
    remove_scratch(folder)
    for name, content in contents.items():
        with replacing(folder / name) as scratch:
            scratch.write_bytes(content)
