"""The report of `evaluate`: one HTML file that leads from each number to its sentences."""

from dataclasses import replace

from udgraph.errors import visible
from udgraph.evaluation.comparison import Comparison, System
from udgraph.evaluation.folders import FolderComparison
from udgraph.report import ranking_tables
from udgraph.report.diagram import MOST_NODES
from udgraph.report.exhibits import CHUNK, Exhibits, pack
from udgraph.report.pages import render_page
from udgraph.report.score_tables import breakdown_tables, changes_table, summary_tables
from udgraph.report.tables import Table, chain_label


def report_page(comparison: Comparison, every_clause: bool) -> str:
    """Of a comparison that `Exhibits` observed."""
    systems, ranking = comparison.systems, comparison.ranking
    data = {
        "texts": pack(_exhibits(systems[0]).texts),
        "systems": [{"name": visible(s.name), **_exhibits(s).to_json()} for s in systems],
        "chunkSize": CHUNK,
        "mostWords": MOST_NODES,
        "chainUnit": "clause" if every_clause else "sentence",
    }
    scores = ranking_tables.scores_in(comparison)
    return render_page(
        "report.html",
        title=f"Scores against {comparison.gold}",
        comparison=comparison,
        overview=ranking_tables.result_table(comparison, ranking_tables.headline(comparison)),
        tests=[ranking_tables.interval_table(ranking), ranking_tables.pair_table(ranking, scores)],
        data=data,
        summaries=[_with_counts(summary_tables(s.scores), s) for s in systems],
        breakdowns=[_with_counts(breakdown_tables(s.scores), s) for s in systems],
        changes=[changes_table(s.scores.pairing) for s in systems],
        chain_label=chain_label,
    )


def overview_page(result: FolderComparison) -> str:
    """For many treebanks: their scores, without the sentences."""
    scores, ranking = ranking_tables.scores_in(result), result.average.ranking
    tables = {"treebanks": ranking_tables.result_table(result, scores)}
    if ranking.pairs:
        tables["intervals"] = ranking_tables.interval_table(ranking, "The average")
        tables["pairs"] = ranking_tables.pair_table(ranking, scores, "The average")
    return render_page(
        "study.html",
        title=f"Scores against {result.gold}",
        signature=result.signature,
        notes=result.notes(),
        tables=tables,
        figures=[],
        matrices=None,
    )


def _exhibits(system: System) -> Exhibits:
    assert isinstance(system.observer, Exhibits)
    return system.observer


def _with_counts(tables: list[Table], system: System) -> list[Table]:
    """Each row ends in the length of its list."""
    counts = _exhibits(system).sentence_counts
    return [
        replace(
            table,
            header=[*(cell.replace("Precision", "Prec.") for cell in table.header), "With errors"],
            rows=[[*r, str(counts[key])] for r, key in zip(table.rows, table.keys, strict=True)],
        )
        for table in tables
    ]
