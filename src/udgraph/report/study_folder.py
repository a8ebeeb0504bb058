"""Writes a study's tables, figures and page."""

import io
import re
import warnings
from collections import Counter
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure

from udgraph.evaluation.study import Study
from udgraph.files import remove_scratch, replacing
from udgraph.report.pages import render_page
from udgraph.report.study_figures import CONFUSION, confusion_cells, study_figures
from udgraph.report.study_tables import study_tables
from udgraph.report.tables import chain_label
from udgraph.structure.compchains import PAPER_CHAINS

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
    figures, captions = [], {}
    for name, caption, figure in study_figures(study.runs):
        captions[name] = caption
        contents[f"{name}.png"] = _saved(
            figure, format="png", dpi=110 if name == CONFUSION else 200
        )
        if name != CONFUSION:  # The page has those as tables, which wrap to its width.
            figures.append((name, caption, _inline(figure)))
    page = render_page(
        "study.html",
        title="Compchain study",
        signature=signature,
        notes=[*study.unpaired, *study.faults],
        tables={name: table for name, table in tables.items() if table.title},
        figures=figures,
        matrices={run.treebank: confusion_cells(run) for run in study.runs},
        matrices_caption=captions[CONFUSION],
        chain_labels=list(map(chain_label, PAPER_CHAINS)),
    )
    contents[PAGE] = page.encode()
    remove_scratch(folder)
    for name, content in contents.items():
        with replacing(folder / name) as scratch:
            scratch.write_bytes(content)


def _saved(figure: Figure, **options: Any) -> bytes:
    image = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # A name may need glyphs that the font lacks.
        figure.savefig(image, **options)
    return image.getvalue()


def _inline(figure: Figure) -> str:
    """SVG with no background and with its text as text, so that the page can colour it."""
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "udgraph"}):
        svg = _saved(figure, format="svg", transparent=True, metadata={"Date": None}).decode()
    svg = re.sub(r"(<[^<>]*stroke: )#000000", r"\1currentColor", svg)
    # Matplotlib numbers the groups of each figure from 1, and a page's IDs must differ.
    return re.sub(r'<g id="[^"]*"', "<g", svg[svg.index("<svg") :])
