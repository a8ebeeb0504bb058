"""What `evaluate` prints."""

from collections.abc import Sequence

from udgraph.errors import visible
from udgraph.evaluation.comparison import Comparison, System
from udgraph.evaluation.folders import FolderComparison
from udgraph.report.tables import rankings as ranking_tables
from udgraph.report.tables import scores as score_tables


def result_text(result: ranking_tables.AnyComparison, scores: Sequence[str], details: bool) -> str:
    if isinstance(result, Comparison):
        return _files_text(result, scores, details)
    return _folders_text(result, scores)


def _files_text(comparison: Comparison, scores: Sequence[str], details: bool) -> str:
    """One system's tables. Several are compared, and have their own only with `details`."""
    systems, ranking = comparison.systems, comparison.ranking
    parts = []
    for system in systems:
        own = _system_text(system, details or len(systems) == 1, details)
        parts += [_heading(system)] * (len(systems) > 1 and bool(own)) + own
    if len(systems) > 1:
        tables = ranking_tables.interval_table(ranking), ranking_tables.pair_table(ranking, scores)
        parts += ["".join(map(_heading, systems)), *(table.to_text() for table in tables)]
    return "\n".join([*parts, comparison.signature]) + "\n"


def _folders_text(result: FolderComparison, scores: Sequence[str]) -> str:
    parts = []
    for treebank, comparison in result.treebanks.items():
        for system in comparison.systems if comparison else ():
            if changes := score_tables.changes_table(system.scores.pairing):
                changes.title = f"{system.name} on {treebank}. {changes.title}"
                parts.append(changes.to_text())
    parts.append(ranking_tables.result_table(result, scores).to_text())
    if (ranking := result.average.ranking).pairs:
        parts.append(ranking_tables.pair_table(ranking, scores, "The average").to_text())
    return "\n".join([*parts, result.signature]) + "\n"


def _heading(system: System) -> str:
    return visible(f"{system.name}: {system.path}") + "\n"


def _system_text(system: System, with_scores: bool, details: bool) -> list[str]:
    scores = system.scores
    tables = [changes] if (changes := score_tables.changes_table(scores.pairing)) else []
    if with_scores:
        tables += score_tables.summary_tables(scores)
        tables.append(score_tables.confusion_table(scores.compchains))
    if details:
        tables += score_tables.breakdown_tables(scores)
    return [table.to_text() for table in tables]
