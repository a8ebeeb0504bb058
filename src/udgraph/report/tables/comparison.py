"""The tables that set systems and treebanks side by side, and what `evaluate` prints."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import NamedTuple
from urllib.parse import urlencode

from udgraph.errors import visible
from udgraph.evaluation.compare import Average, Comparison, SystemRun
from udgraph.evaluation.metrics.graphs import GRAPH_METRICS
from udgraph.evaluation.ranking import CHAINS, CONFIDENCE, LEVEL, SCORES, Ranking
from udgraph.evaluation.scorer import Coverage
from udgraph.report.tables import scores as score_tables
from udgraph.report.tables.table import DASH, Table, percent

HEADLINE = ("UPOS", "UAS", "LAS", "CLAS", "MLAS", "BLEX", "ELAS")
LEGEND = (
    "Marked: the best, and those not significantly worse "
    f"(paired bootstrap, Holm's correction, p < {LEVEL})."
)
_COVERAGE_COLUMNS = (
    ("Sentences scored", "sentences", SCORES, "total"),
    ("ELAS covers", "scored", GRAPH_METRICS, "sentences"),
    ("Compchains cover", "chains", (CHAINS,), "sentences"),
    ("Invalid or missing", "failed", SCORES, ""),
    ("Without DEPS", "without_graph", GRAPH_METRICS, ""),
)
"""A title, its field of `Coverage`, the scores that it concerns, and the field that it equals if
there is nothing to say. Where that is empty, there is nothing to say of 0."""


class _ResultRow(NamedTuple):
    """One system on one treebank, or on average."""

    treebank: str
    system: str
    f1s: dict[str, float]
    best_in: list[str]
    coverage: Coverage
    is_average: bool
    page: str
    """The address of the treebank's report, if it has one."""

    def link(self, score: str | None = None) -> str:
        """To this system's view of that report, with the errors that a score counts."""
        if not self.page or not self.f1s or (score and score not in self.f1s):
            return ""
        view = {"system": self.system}
        if score:
            view["show"] = "chain/all" if score == CHAINS else f"metric/{score}"
        return f"{self.page}#{urlencode(view, safe='/')}"


def comparison_text(comparison: Comparison, chosen: Sequence[str] | None, details: bool) -> str:
    """One system's tables. Several are compared, and have tables each only with `details`."""
    scores = chosen or (scores_in if details else headline)(comparison)
    if comparison.average:
        parts = _folders_text(comparison, comparison.average.ranking, scores)
    else:
        parts = _files_text(comparison, chosen, scores, details)
    return "\n".join([*parts, comparison.signature]) + "\n"


def scores_in(comparison: Comparison) -> list[str]:
    """Those of `SCORES` that some system has."""
    runs = (run for treebank in comparison.treebanks for run in treebank.runs.values())
    found = {score for run in runs for score in run.f1s}
    return [score for score in SCORES if score in found]


def headline(comparison: Comparison) -> list[str]:
    return [score for score in scores_in(comparison) if score in HEADLINE]


def result_table(
    comparison: Comparison,
    scores: Sequence[str],
    for_spreadsheet: bool = False,
    pages: Mapping[str, str] | None = None,
) -> Table:
    """A row for each treebank and system, which leads to the treebank's page if it has one.

    A spreadsheet has no bold, so a column names the best.
    """
    rows, systems = list(_rows(comparison, pages or {})), list(comparison.paths)
    is_folder, coverage = comparison.average is not None, _coverage_columns(rows, scores)
    if is_folder and len(scores) == 1 < len(systems) and not for_spreadsheet and not coverage:
        return _systems_across(rows, systems, scores[0])
    columns = {"Treebank": [row.treebank for row in rows]} if is_folder else {}
    if len(systems) > 1 or not is_folder:
        columns["System"] = [row.system for row in rows]
    names, blank = len(columns), "" if for_spreadsheet else DASH
    for score in scores:
        columns[score] = [percent(row.f1s[score]) if score in row.f1s else blank for row in rows]
    columns |= coverage
    if for_spreadsheet and len(systems) > 1:
        columns["Best in"] = [" ".join(s for s in scores if s in row.best_in) for row in rows]
    bold, links = set(), {}
    for number, row in enumerate(rows):
        for column, score in enumerate([*[""] * names, *scores]):
            if score in row.best_in and score in row.f1s and not for_spreadsheet:
                bold.add((number, column))
            if link := row.link(score):
                links[number, column] = link
    cells = list(zip(*columns.values(), strict=True))
    note, totals = LEGEND if bold else "", sum(row.is_average for row in rows)
    return Table("F1 in per cent", list(columns), cells, note, names, (), bold, totals, links)


def interval_table(
    ranking: Ranking, chosen: Sequence[str] | None, title: str = "Comparison"
) -> Table:
    header = ["F1"]
    rows = [[score] for score in chosen or SCORES if any(score in f1s for f1s in ranking.scores)]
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


def _files_text(
    comparison: Comparison, chosen: Sequence[str] | None, scores: Sequence[str], details: bool
) -> Iterator[str]:
    (treebank,) = comparison.treebanks
    runs, ranking = treebank.runs.values(), treebank.ranking
    for run in runs:
        tables = [changes] if (changes := score_tables.changes_table(run.scores.pairing)) else []
        if details or len(runs) == 1:
            tables += score_tables.summary_tables(run.scores, chosen)
            tables.append(score_tables.confusion_table(run.scores.compchains))
        if details:
            tables += score_tables.breakdown_tables(run.scores)
        if tables and len(runs) > 1:
            yield _heading(run)
        yield from map(Table.to_text, tables)
    if len(runs) > 1:
        yield "".join(map(_heading, runs))
        yield interval_table(ranking, chosen).to_text()
        if coverage := _coverage_columns(list(_rows(comparison, {})), chosen or SCORES):
            rows = list(zip(ranking.names, *coverage.values(), strict=True))
            yield Table("Gold sentences", ["System", *coverage], rows).to_text()
        yield pair_table(ranking, scores).to_text()


def _folders_text(comparison: Comparison, average: Ranking, scores: Sequence[str]) -> Iterator[str]:
    for treebank in comparison.treebanks:
        for run in treebank.runs.values():
            if changes := score_tables.changes_table(run.scores.pairing):
                changes.title = f"{run.name} on {treebank.name}. {changes.title}"
                yield changes.to_text()
    yield result_table(comparison, scores).to_text()
    if average.pairs:
        yield pair_table(average, scores, "The average").to_text()


def _heading(run: SystemRun) -> str:
    return visible(f"{run.name}: {run.path}") + "\n"


def _p(value: float) -> str:
    return f"{value:.3f}" if value >= 0.0005 else "<0.001"


def _systems_across(rows: list[_ResultRow], systems: list[str], score: str) -> Table:
    """For one score, as papers have it: a row for each treebank, and a column for each system."""
    cells, bold = [], set()
    links: dict[tuple[int, int], str] = {}
    for number, start in enumerate(range(0, len(rows), len(systems))):
        group = rows[start : start + len(systems)]
        cells.append([group[0].treebank, *(percent(row.f1s.get(score)) for row in group)])
        bold |= {(number, n) for n, row in enumerate(group, 1) if score in row.best_in}
        links |= {(number, n): link for n, row in enumerate(group, 1) if (link := row.link(score))}
        if page := group[0].page:
            links[number, 0] = page
    title, note = f"{score} in per cent", LEGEND if bold else ""
    totals = sum(row.is_average for row in rows) // len(systems)
    return Table(title, ["Treebank", *systems], cells, note, bold=bold, totals=totals, links=links)


def _coverage_columns(rows: list[_ResultRow], scores: Sequence[str]) -> dict[str, list[str]]:
    """How many gold sentences the scores cover, and how many count against a system whole.

    A column is there only if it has something to say of some row.
    """
    columns = {}
    for title, name, concerned, usual in _COVERAGE_COLUMNS:
        shown = set(concerned).intersection(scores)
        counts = [asdict(row.coverage) if shown & row.f1s.keys() else None for row in rows]
        if any(c and c[name] != c.get(usual, 0) for c in counts):
            columns[title] = [f"{c[name]} of {c['total']}" if c else "" for c in counts]
    return columns


def _rows(comparison: Comparison, pages: Mapping[str, str]) -> Iterator[_ResultRow]:
    def group(
        title: str, ranking: Ranking, coverage: dict[str, Coverage], is_average: bool
    ) -> Iterator[_ResultRow]:
        f1s = dict(zip(ranking.names, ranking.scores, strict=True))
        best = {score: ranking.best(score) for score in SCORES}
        page = "" if is_average else pages.get(title, "")
        for name in comparison.paths:
            best_in = [score for score in best if name in best[score]]
            covered = coverage.get(name, Coverage())
            yield _ResultRow(title, name, f1s.get(name, {}), best_in, covered, is_average, page)

    for treebank in comparison.treebanks:
        coverage = {name: run.scores.coverage for name, run in treebank.runs.items()}
        yield from group(treebank.name, treebank.ranking, coverage, False)
    for title, average in (("Shared", comparison.shared_average), ("Average", comparison.average)):
        if average:
            coverage = {name: average.coverage(name) for name in comparison.paths}
            yield from group(title + _extent(average), average.ranking, coverage, True)


def _extent(average: Average) -> str:
    count, remarks = len(average.treebanks), []
    if average.left_out:
        remarks.append(f"{count} of {count + len(average.left_out)} treebanks")
    if any(treebank.missing for treebank in average.treebanks):
        remarks.append("missing runs as 0")
    return f" ({', '.join(remarks)})" if remarks else ""
