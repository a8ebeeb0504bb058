"""The tables that set systems and treebanks side by side."""

from collections.abc import Sequence
from typing import NamedTuple

from udgraph.evaluation.comparison import Comparison
from udgraph.evaluation.folders import FolderComparison
from udgraph.evaluation.metrics.graphs import GRAPH_METRICS
from udgraph.evaluation.significance import CONFIDENCE, LEVEL, SCORES, Ranking
from udgraph.report.tables.table import DASH, Table, percent

AnyComparison = Comparison | FolderComparison

HEADLINE = ("UPOS", "UAS", "LAS", "CLAS", "MLAS", "BLEX", "ELAS")
LEGEND = (
    "Marked: the best, and those not significantly worse "
    f"(paired bootstrap, Holm's correction, p < {LEVEL})."
)


class _Row(NamedTuple):
    """One system on one treebank."""

    treebank: str
    system: str
    f1s: dict[str, float]
    best_in: list[str]
    coverage: str
    """Empty unless the enhanced scores cover only some of the sentences."""


def scores_in(result: AnyComparison) -> list[str]:
    """Those of `SCORES` that some system has."""
    found = {score for row in _rows(result) for score in row.f1s}
    return [score for score in SCORES if score in found]


def headline(result: AnyComparison) -> list[str]:
    return [score for score in scores_in(result) if score in HEADLINE]


def result_table(
    result: AnyComparison, scores: Sequence[str], for_spreadsheet: bool = False
) -> Table:
    """A row for each treebank and system. A spreadsheet has no bold, so a column names the best."""
    rows, is_folder = _rows(result), isinstance(result, FolderComparison)
    systems = list(dict.fromkeys(row.system for row in rows))
    is_partial = any(row.coverage for row in rows) and not set(scores).isdisjoint(GRAPH_METRICS)
    if is_folder and len(scores) == 1 < len(systems) and not for_spreadsheet and not is_partial:
        return _systems_across(rows, systems, scores[0])
    columns = {"Treebank": [row.treebank for row in rows]} if is_folder else {}
    if len(systems) > 1 or not is_folder:
        columns["System"] = [row.system for row in rows]
    names = len(columns)
    for score in scores:
        blank = "" if for_spreadsheet else DASH
        columns[score] = [percent(row.f1s[score]) if score in row.f1s else blank for row in rows]
    if is_partial:
        columns["ELAS covers"] = [row.coverage for row in rows]
    if for_spreadsheet and len(systems) > 1:
        columns["Best in"] = [" ".join(s for s in scores if s in row.best_in) for row in rows]
    bold = {
        (number, column)
        for number, row in enumerate(rows)
        for column, score in enumerate(scores, names)
        if score in row.best_in and score in row.f1s and not for_spreadsheet
    }
    cells = list(zip(*columns.values(), strict=True))
    note, totals = LEGEND if bold else "", len(systems) * is_folder
    return Table("F1 in per cent", list(columns), cells, note, names, bold=bold, totals=totals)


def interval_table(ranking: Ranking, title: str = "Comparison") -> Table:
    header = ["F1"]
    rows = [[score] for score in SCORES if any(score in f1s for f1s in ranking.scores)]
    bold = set()
    for name, f1s in zip(ranking.names, ranking.scores, strict=True):
        for number, row in enumerate(rows):
            score = row[0]
            estimate = ranking.estimates.get(name, {}).get(score) if score in f1s else None
            if name in ranking.best(score):
                bold.add((number, len(header)))
            row.append(percent(f1s.get(score)))
            row.append(f"{percent(estimate.low)}–{percent(estimate.high)}" if estimate else DASH)
        header += [name, f"{CONFIDENCE:.0%} interval"]
    return Table(title, header, rows, LEGEND if bold else "", bold=bold)


def pair_table(ranking: Ranking, scores: Sequence[str], subject: str = "Each pair") -> Table:
    rows = [
        [*pair, *(_p(tests[score].p_holm) if score in tests else DASH for score in scores)]
        for pair, tests in ranking.pairs.items()
    ]
    title = f"{subject}: p, after Holm's correction"
    return Table(title, ["System", "Against", *scores], rows, text_columns=2)


def _p(value: float) -> str:
    return f"{value:.3f}" if value >= 0.0005 else "<0.001"


def _systems_across(rows: list[_Row], systems: list[str], score: str) -> Table:
    """For one score, as papers have it: a row for each treebank, and a column for each system."""
    cells, bold = [], set()
    for number, start in enumerate(range(0, len(rows), len(systems))):
        group = rows[start : start + len(systems)]
        cells.append([group[0].treebank, *(percent(row.f1s.get(score)) for row in group)])
        bold |= {(number, n) for n, row in enumerate(group, 1) if score in row.best_in}
    title, note = f"{score} in per cent", LEGEND if bold else ""
    return Table(title, ["Treebank", *systems], cells, note, bold=bold, totals=1)


def _rows(result: AnyComparison) -> list[_Row]:
    if isinstance(result, Comparison):
        return _group("", result.ranking.names, result.ranking, _coverage(result))
    average, rows = result.average, []
    names = list(average.paths)
    for treebank, comparison in result.treebanks.items():
        ranking = comparison.ranking if comparison else Ranking([], [])
        rows += _group(treebank, names, ranking, _coverage(comparison) if comparison else {})
    partial = {
        row.system: "a part" for row in rows if row.coverage and row.treebank in average.treebanks
    }
    return rows + _group(average.label, names, average.ranking, partial)


def _group(
    treebank: str, names: list[str], ranking: Ranking, coverage: dict[str, str]
) -> list[_Row]:
    f1s = dict(zip(ranking.names, ranking.scores, strict=True))
    best = {score: ranking.best(score) for score in SCORES}
    return [
        _Row(treebank, n, f1s.get(n, {}), [s for s in best if n in best[s]], coverage.get(n, ""))
        for n in names
    ]


def _coverage(comparison: Comparison) -> dict[str, str]:
    coverages = {system.name: system.scores.coverage for system in comparison.systems}
    return {n: f"{c.scored} of {c.sentences}" for n, c in coverages.items() if c.is_partial}
