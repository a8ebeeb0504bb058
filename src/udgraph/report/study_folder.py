"""Writes a study's tables, figures and page."""

import base64
import io
import warnings
from collections import Counter
from pathlib import Path

from udgraph.evaluation.study import Study
from udgraph.files import open_output, replacing
from udgraph.report.pages import render_page
from udgraph.report.study_figures import study_figures
from udgraph.report.study_tables import study_tables

PAGE = "index.html"


def write_study(
    study: Study, treebanks: dict[str, dict[str, Counter[str]]], signature: str, folder: Path
) -> None:
    tables = study_tables(study.runs, treebanks)
    for name, table in tables.items():
        with open_output(folder / f"{name}.tsv") as stream:
            stream.write(table.to_tsv())
    figures = []
    for name, caption, figure in study_figures(study.runs):
        image = io.BytesIO()
        with warnings.catch_warnings(
            action="ignore"
        ):  # A name may need glyphs that the font lacks.
            figure.savefig(image, format="png", dpi=110)
        with replacing(folder / f"{name}.png") as scratch:
            scratch.write_bytes(image.getvalue())
        figures.append((caption, base64.b64encode(image.getvalue()).decode()))
    page = render_page(
        "study.html",
        title="Compchain study",
        notes=[signature, *study.unpaired, *study.faults],
        tables=[table for table in tables.values() if table.title],
        figures=figures,
    )
    with open_output(folder / PAGE) as stream:
        stream.write(page)
