"""Writes a study's folder: its tables, its figures, and the page that shows them all."""

import io
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from html import escape
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox

from udgraph.compchains import PAPER_CHAINS
from udgraph.errors import visible
from udgraph.evaluation.scorer import Coverage
from udgraph.evaluation.study import ORDERS, StudiedRun, Study, r_squared
from udgraph.files import remove_scratch, replacing
from udgraph.report.pages.page import render_page
from udgraph.report.tables.study import LENGTH_THREE, LENGTH_TWO, chain_measure, study_tables
from udgraph.report.tables.table import chain_label, decimal

PAGE = "index.html"
STUDY_FILES = (
    *(PAGE, "table[2-5]-*.tsv", "figures5-6-r2.tsv", "figure[3-8]*.png"),
    *("word-order.tsv", "sentence-length.tsv", "confusion.tsv"),
)
"""Patterns for all that a study writes, to be checked before it starts."""

_CONFUSION = "figure3-confusion"
_PANELS_A_ROW = 5
_WIDTH = 4.2
"""In inches: a column of a paper, or the screen of a phone, with the text at a legible size."""
_NAME_PLACES = ((4, 0, "left"), (-4, 0, "right"), (0, 8, "center"), (0, -8, "center"))
"""Where a name may stand: its offset from its point, in points, and its alignment."""


def write_study(
    study: Study, treebanks: dict[str, dict[str, Counter[str]]], signature: str, folder: Path
) -> None:
    tables = study_tables(study.runs, treebanks)
    contents = {f"{name}.tsv": table.to_tsv().encode() for name, table in tables.items()}
    figures, captions = [], {}
    with warnings.catch_warnings(action="ignore"):  # A name may need glyphs that the font lacks.
        drawn = list(_figures(study.runs))
    for name, caption, figure in drawn:
        captions[name] = caption
        contents[f"{name}.png"] = _saved(
            figure, format="png", dpi=110 if name == _CONFUSION else 200
        )
        if name != _CONFUSION:  # The page has those as tables, which wrap to its width.
            figures.append((name, caption, _inline(figure)))
    page = render_page(
        "study.html",
        title="Compchain study",
        signature=signature,
        coverage=_coverage_notes(study),
        notes=[*study.unpaired, *study.faults],
        tables={name: table for name, table in tables.items() if table.title},
        figures=figures,
        matrices={run.treebank: _confusion_cells(run) for run in study.runs},
        matrices_caption=captions[_CONFUSION],
        chain_labels=list(map(chain_label, PAPER_CHAINS)),
    )
    contents[PAGE] = page.encode()
    remove_scratch(folder)
    for name, content in contents.items():
        with replacing(folder / name) as scratch:
            scratch.write_bytes(content)


def _coverage_notes(study: Study) -> list[str]:
    coverage = sum((run.scores.coverage for run in study.runs), Coverage())
    return replace(coverage, scored=0, without_graph=0).notes()  # No enhanced score is shown.


def _figures(runs: list[StudiedRun]) -> Iterator[tuple[str, str, Figure]]:
    """Each figure after the name of its file and its caption."""
    yield _CONFUSION, "Confusion matrices: gold in rows, system in columns", _confusion(runs)
    yield (
        "figure4-distribution",
        "Distribution of compchains in the gold files",
        _distribution(runs),
    )
    yield "figure5-lengths", "F1 of length 2 against length 1", _scatter(runs, ("R",), LENGTH_TWO)
    yield "figure6-rc-rx", "F1 of RX against RC", _scatter(runs, ("RC",), ("RX",))
    yield "figure7-f1-by-length", "F1 by chain, over the treebanks that have it", _by_length(runs)
    yield "figure8-auc", "How well log sentence length predicts a right chain", _aucs(runs)


def _confusion_cells(run: StudiedRun) -> list[list[tuple[int, float]]]:
    """For each pair of the paper's chains, the count and its share of the gold chain's row."""
    rows = (run.scores.compchains.confusion.get(gold, {}) for gold in PAPER_CHAINS)
    return [
        [(n := row.get(system, 0), n / max(sum(row.values()), 1)) for system in PAPER_CHAINS]
        for row in rows
    ]


def _single(x_label: str, y_label: str, height: float = 3.4) -> tuple[Figure, Axes]:
    figure = Figure((_WIDTH, height), layout="constrained")
    axes = figure.subplots()
    axes.set(xlabel=x_label, ylabel=y_label)
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def _confusion(runs: list[StudiedRun]) -> Figure:
    """All panels are drawn on one pair of axes, which is many times faster than one each."""
    size, step = len(PAPER_CHAINS), len(PAPER_CHAINS) + 3
    across = min(len(runs), _PANELS_A_ROW)
    shares = np.full((ceil(len(runs) / across) * step, across * step), np.nan)
    figure = Figure((0.27 * shares.shape[1], 0.27 * shares.shape[0]))
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()

    def write(x: float, y: float, text: str, size: int = 6, colour: str = "black") -> None:
        axes.text(x, y, text, ha="center", va="center", size=size, color=colour, parse_math=False)

    for index, run in enumerate(runs):
        top, left = (step * place + 2 for place in divmod(index, across))
        write(left + size / 2 - 0.5, top - 1.8, visible(run.treebank), size=9)
        for row, (gold, cells) in enumerate(zip(PAPER_CHAINS, _confusion_cells(run), strict=True)):
            write(left - 1.2, top + row, chain_label(gold))
            write(left + row, top - 0.9, chain_label(gold))
            for column, (count, share) in enumerate(cells):
                shares[top + row, left + column] = share
                if count:
                    write(
                        left + column,
                        top + row,
                        str(count),
                        colour="white" if share > 0.5 else "black",
                    )
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, interpolation="nearest")
    return figure


def _distribution(runs: list[StudiedRun]) -> Figure:
    figure, axes = _single("% of sentences", "", height=1.6 + 0.18 * len(runs))
    left = np.zeros(len(runs))
    for name in PAPER_CHAINS:
        golds = ([v.gold for v in run.scores.compchains.verdicts] for run in runs)
        shares = np.array([100 * gold.count(name) / max(len(gold), 1) for gold in golds])
        axes.barh(range(len(runs)), shares, left=left, label=chain_label(name))
        left += shares
    names = [_shortened(visible(run.treebank)) for run in runs]
    axes.set_yticks(range(len(runs)), names, size=9, parse_math=False)
    axes.set_ylim(len(runs) - 0.5, -0.5)
    figure.legend(loc="outside upper center", ncols=4, frameon=False, columnspacing=1)
    return figure


def _shortened(name: str) -> str:
    """A long name would leave the bars no room."""
    return name if len(name) <= 24 else f"{name[:11]}…{name[-12:]}"


def _scatter(runs: list[StudiedRun], across: tuple[str, ...], up: tuple[str, ...]) -> Figure:
    figure, axes = _single(f"F1 of {' and '.join(across)}", f"F1 of {' and '.join(up)}")
    xs, ys = ([chain_measure(*chains)(run) for run in runs] for chains in (across, up))
    named = [
        (x, y, run.treebank, f"{axes.get_xlabel()} {decimal(x)}, {axes.get_ylabel()} {decimal(y)}")
        for run, x, y in zip(runs, xs, ys, strict=True)
        if x is not None and y is not None
    ]
    points = np.array([point[:2] for point in named])
    if (fit := r_squared(xs, ys)) is not None:
        ends = np.array([points[:, 0].min(), points[:, 0].max()])
        axes.plot(ends, np.polyval(np.polyfit(points[:, 0], points[:, 1], 1), ends), color="grey")
    axes.set_title(f"R² = {decimal(fit)}")
    _plot_named(figure, axes, named)
    return figure


def _plot_named(figure: Figure, axes: Axes, points: list[tuple[float, float, str, str]]) -> None:
    """Each point has a treebank and a description. Its name stands beside it if there is room."""
    for number, (x, y, name, description) in enumerate(sorted(points)):
        label = f"{visible(name)}: {description}"
        axes.plot(x, y, "o", color="C0", markersize=4, gid=f"point-{number}", label=label)
    axes.margins(0.08)
    figure.draw_without_rendering()
    centres = [axes.transData.transform(point[:2]) for point in points]
    taken = [Bbox([centre - 3, centre + 3]) for centre in centres]
    frame = axes.get_window_extent()
    for x, y, name, _ in points:
        for dx, dy, alignment in _NAME_PLACES:
            text = axes.annotate(
                _shortened(visible(name)),
                (x, y),
                (dx, dy),
                textcoords="offset points",
                ha=alignment,
                va="center",
                size=9,
                parse_math=False,
                in_layout=False,
            )
            box = text.get_window_extent()
            if (
                frame.contains(*box.min)
                and frame.contains(*box.max)
                and not box.count_overlaps(taken)
            ):
                taken.append(box)
                break
            text.remove()


def _by_length(runs: list[StudiedRun]) -> Figure:
    figure, axes = _single("Chain, and its length", "F1")
    names = ("R", *LENGTH_TWO, *LENGTH_THREE)
    scores = [
        {run.treebank: f1 for run in runs if (f1 := run.chain_f1(name)) is not None}
        for name in names
    ]
    boxes = axes.boxplot([list(f1s.values()) for f1s in scores], sym="")
    axes.set_xticks(range(1, len(names) + 1), [f"{name}\n{len(name)}" for name in names])
    outliers = []
    for index, (name, f1s) in enumerate(zip(names, scores, strict=True)):
        low, high = (cap.get_ydata()[0] for cap in boxes["caps"][2 * index : 2 * index + 2])
        outliers += [
            (index + 1.0, f1, treebank, f"F1 of {name} {decimal(f1)}")
            for treebank, f1 in f1s.items()
            if not low <= f1 <= high
        ]
    _plot_named(figure, axes, outliers)
    return figure


def _aucs(runs: list[StudiedRun]) -> Figure:
    figure, axes = _single("Area under the ROC curve", "Treebanks")
    aucs = [[r.length_effect.auc for r in runs if r.length_effect and r.order == o] for o in ORDERS]
    axes.hist(aucs, np.linspace(0.4, 1, 25).tolist(), label=["verb-object", "object-verb"])
    axes.locator_params(axis="y", integer=True)
    axes.legend(frameon=False)
    return figure


def _saved(figure: Figure, **options: Any) -> bytes:
    image = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        figure.savefig(image, **options)
    return image.getvalue()


def _inline(figure: Figure) -> str:
    """SVG with no background and with its text as text, so that the page can colour it."""
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "udgraph"}):
        svg = _saved(figure, format="svg", transparent=True, metadata={"Date": None}).decode()
    svg = re.sub(r"(<[^<>]*stroke: )#000000", r"\1currentColor", svg)
    for point in figure.findobj(Line2D):
        if gid := point.get_gid():
            title = f"<title>{escape(str(point.get_label()))}</title>"
            svg = svg.replace(f'<g id="{gid}">', f'<g class="point">{title}')
    # Matplotlib numbers the groups of each figure from 1, and a page's IDs must differ.
    return re.sub(r'<g id="[^"]*"', "<g", svg[svg.index("<svg") :])
