"""The tables of `evaluate` and `chains`."""

from collections import Counter
from collections.abc import Sequence

from udgraph.compchains import PAPER_CHAINS, in_order
from udgraph.evaluation.metrics.breakdowns import ARGUMENTS, ENHANCEMENT
from udgraph.evaluation.metrics.chains import ChainScores
from udgraph.evaluation.metrics.counts import Counts
from udgraph.evaluation.pairing import CHANGE_KINDS, Pairing
from udgraph.evaluation.scorer import Evaluation
from udgraph.report.tables.table import DASH, Table, chain_label, decimal, percent

_SCORES = ("Precision", "Recall", "F1")


def summary_tables(scores: Evaluation, chosen: Sequence[str] | None = None) -> list[Table]:
    """The first has the `chosen` metrics or else all, and says what they leave out."""
    names = [name for name in chosen or () if name in scores.metrics] or list(scores.metrics)
    rows = [[name, *map(percent, scores.metrics[name].to_json().values())] for name in names]
    keys, note = [f"metric/{name}" for name in names], " ".join(scores.coverage.notes())
    tables = [Table("Scores", ["Metric", *_SCORES], rows, note, keys=keys)]
    if scores.enhancements:
        tables.append(_breakdown("ELAS by enhancement", ENHANCEMENT, scores.enhancements))
    if scores.errors_from_trees is not None:
        share = 100 * scores.errors_from_trees
        tables[-1].note = f"{share:.0f}% of the enhanced errors come from a wrong basic tree."
    arguments = scores.arguments_by_depth | {"all": scores.arguments}
    tables.append(_breakdown("Predicate-argument scores by depth", ARGUMENTS, arguments))
    tables[-1].totals = 1
    return [*tables, chain_table(scores.compchains)]


def breakdown_tables(scores: Evaluation) -> list[Table]:
    return [
        _breakdown(f"LAS by {name.replace('_', ' ')}", name, rows)
        for name, rows in scores.breakdowns.items()
    ]


def chain_table(chains: ChainScores) -> Table:
    names = in_order([*PAPER_CHAINS, *chains.classes])
    rows = []
    for name in names:
        *scores, support = chains.classes.get(name, Counts()).to_class_json().values()
        rows.append(
            [chain_label(name), *(decimal(s if support else None) for s in scores), str(support)]
        )
    means = (decimal(chains.weighted(score.lower())) for score in _SCORES)
    rows.append(["weighted", *means, str(len(chains.verdicts))])
    keys = [*(f"chain/{name}" for name in names), "chain/all"]
    return Table("Compchains", ["Chain", *_SCORES, "Support"], rows, keys=keys, totals=1)


def confusion_table(chains: ChainScores) -> Table:
    names = list(chains.classes)
    rows = [
        [chain_label(gold), *(str(row.get(name, "·")) for name in names)]
        for gold, row in chains.confusion.items()
    ]
    header = ["Gold \\ system", *map(chain_label, names)]
    return Table("Confusion of compchains", header, rows)


def changes_table(pairing: Pairing | None) -> Table | None:
    if not pairing or not pairing.changes:
        return None
    counts = ", ".join(f"{len(pairing.ids(kind))} {kind}" for kind in CHANGE_KINDS)
    header = ["Change", "sent_id", "Gold", "System"]
    return Table(f"Sentences not scored: {counts}", header, pairing.changes, text_columns=4)


def count_table(counts: dict[str, Counter[str]]) -> Table:
    """The paper's Table 1."""
    names = in_order([*PAPER_CHAINS, *(name for found in counts.values() for name in found)])
    rows = [
        [path, str(found.total()), *(str(found[name]) for name in names)]
        for path, found in counts.items()
    ]
    return Table("Compchain counts", ["File", "Sentences", *map(chain_label, names)], rows)


def share_table(treebanks: dict[str, dict[str, Counter[str]]]) -> Table:
    """The paper's Table 4, with the chains that each treebank lacks."""
    rows = []
    for treebank, splits in treebanks.items():
        shown = [splits[split] for split in ("train", "test") if split in splits] or splits.values()
        shares = (
            "/".join(f"{100 * c[name] / c.total():.1f}" if c[name] else DASH for c in shown)
            for name in PAPER_CHAINS
        )
        lacks = [name for name in PAPER_CHAINS if not any(c[name] for c in splits.values())]
        sizes = "/".join(str(counts.total()) for counts in shown)
        rows.append([treebank, sizes, *shares, " ".join(map(chain_label, lacks))])
    header = ["Treebank", "Sentences", *map(chain_label, PAPER_CHAINS), "Lacks"]
    return Table(
        "Compchains in % of sentences (train/test, where a treebank has both)", header, rows
    )


def notebook_html(scores: Evaluation) -> str:
    return "".join(table.to_html() for table in summary_tables(scores))


def _breakdown(title: str, name: str, rows: dict[str, Counts]) -> Table:
    cells = []
    for row, counts in rows.items():
        *scores, support = counts.to_class_json().values()
        cells.append([row, *map(percent, scores), str(support)])
    header = [name.split("_")[-1].capitalize(), *_SCORES, "Support"]
    return Table(title, header, cells, keys=[f"{name}/{row}" for row in rows])
