"""The tables of a study, by the name of their file."""

from collections import Counter
from collections.abc import Callable
from statistics import mean, median

from udgraph.compchains import PAPER_CHAINS
from udgraph.evaluation.study import ORDERS, StudiedRun, r_squared, seriate
from udgraph.report.tables.scores import chain_table, share_table
from udgraph.report.tables.table import DASH, Table, chain_label, decimal, percent

Measure = Callable[[StudiedRun], float | None]

LENGTH_TWO = ("RC", "RX")
LENGTH_THREE = ("RCC", "RCX", "RXC", "RXX")

_OFFICIAL = ("LAS", "MLAS", "BLEX")


def chain_measure(*chains: str) -> Measure:
    return lambda run: run.chain_f1(*chains)


def _metric(name: str) -> Measure:
    return lambda run: run.scores.metrics[name].f1


_CHAIN_MEASURES: dict[str, Measure] = {"Weighted": lambda run: run.scores.compchains.weighted_f1}
_CHAIN_MEASURES |= {chain_label(name): chain_measure(name) for name in PAPER_CHAINS}
_OTHER_MEASURES = {name: _metric(name) for name in _OFFICIAL}
_OTHER_MEASURES["Arguments"] = lambda run: run.scores.arguments.f1


def study_tables(
    runs: list[StudiedRun], treebanks: dict[str, dict[str, Counter[str]]]
) -> dict[str, Table]:
    tables = {
        "table5-f1": _f1_table(runs),
        "table3-r2": _correlations(runs),
        "figures5-6-r2": _chain_correlations(runs),
        "word-order": _word_order(runs),
        "sentence-length": _sentence_length(runs),
    }
    if treebanks:
        totals = {name: sum(splits.values(), Counter()) for name, splits in treebanks.items()}
        order = seriate(
            {
                name: [c[chain] / max(c.total(), 1) for chain in PAPER_CHAINS]
                for name, c in totals.items()
            }
        )
        tables["table4-distribution"] = share_table({name: treebanks[name] for name in order})
    rows = [[run.treebank, *row] for run in runs for row in chain_table(run.scores.compchains).rows]
    header = ["Treebank", "Chain", "Precision", "Recall", "F1", "Support"]
    tables["table2-chains"] = Table("Scores of each chain (Table 2)", header, rows, text_columns=2)
    cells = [
        [run.treebank, chain_label(gold), chain_label(system), str(count)]
        for run in runs
        for gold, row in run.scores.compchains.confusion.items()
        for system, count in row.items()
    ]
    tables["confusion"] = Table("", ["Treebank", "Gold", "System", "Count"], cells, text_columns=3)
    return tables


def _f1_table(runs: list[StudiedRun]) -> Table:
    values = {run.treebank: [measure(run) for measure in _CHAIN_MEASURES.values()] for run in runs}
    by_name = {run.treebank: run for run in runs}
    rows = []
    for name in seriate(values):
        others = (percent(measure(by_name[name])) for measure in _OTHER_MEASURES.values())
        rows.append([name, by_name[name].order or DASH, *map(decimal, values[name]), *others])
    header = ["Treebank", "Order", *_CHAIN_MEASURES, *_OTHER_MEASURES]
    return Table("F1 of each compchain (Table 5)", header, rows, text_columns=2)


def _correlations(runs: list[StudiedRun]) -> Table:
    measures = {f"Compchain: {n}": _CHAIN_MEASURES[n] for n in ("Weighted", "R", *LENGTH_TWO)}
    rows = [
        [name, *(_r2(runs, measure, other) for other in _OTHER_MEASURES.values())]
        for name, measure in (measures | _OTHER_MEASURES).items()
    ]
    note = "Arguments is the predicate-argument F1."
    return Table("R² between scores (Table 3)", ["Score", *_OTHER_MEASURES], rows, note)


def _chain_correlations(runs: list[StudiedRun]) -> Table:
    rows = [
        ["length 1 and length 2", _r2(runs, chain_measure("R"), chain_measure(*LENGTH_TWO))],
        ["RC and RX", _r2(runs, *map(chain_measure, LENGTH_TWO))],
    ]
    return Table("R² between chains (Figures 5 and 6)", ["F1 of", "R²"], rows)


def _r2(runs: list[StudiedRun], first: Measure, second: Measure) -> str:
    return decimal(r_squared([first(run) for run in runs], [second(run) for run in runs]))


def _word_order(runs: list[StudiedRun]) -> Table:
    measures = {name: _CHAIN_MEASURES[name] for name in ("Weighted", "R", *LENGTH_TWO)}
    measures["AUC"] = lambda run: run.length_effect.auc if run.length_effect else None
    rows = []
    for order in ORDERS:
        group = [run for run in runs if run.order == order]
        columns = [
            [v for v in map(measure, group) if v is not None] for measure in measures.values()
        ]
        for name, average in (("mean", mean), ("median", median)):
            averages = (decimal(average(values) if values else None) for values in columns)
            rows.append([order, name, str(len(group)), *averages])
    header = ["Order", "Average", "Treebanks", *measures]
    return Table("Verb-object against object-verb", header, rows, text_columns=2)


def _sentence_length(runs: list[StudiedRun]) -> Table:
    rows = []
    for run in runs:
        slope, auc = run.length_effect or (None, None)
        rows.append([run.treebank, run.order or DASH, decimal(slope), decimal(auc)])
    title = "Logistic regression of a right chain on log length (Figure 8)"
    return Table(title, ["Treebank", "Order", "Slope", "AUC"], rows, text_columns=2)
