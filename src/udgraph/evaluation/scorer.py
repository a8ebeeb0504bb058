"""Scores a system against gold data in one pass over both."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple

from udgraph.conllu import Sentence
from udgraph.conllu.reader import sentences_in
from udgraph.evaluation.alignment import Stretch, align
from udgraph.evaluation.breakdowns import ARGUMENT_DEPTH, ENHANCEMENT, LAS_TABLES, Breakdowns
from udgraph.evaluation.chains import ChainOptions, ChainScores, Verdict, judge_chains
from udgraph.evaluation.graphs import (
    GRAPH_METRICS,
    arcs,
    compare_arcs,
    counts_like_udeval,
    tree_arcs,
)
from udgraph.evaluation.scores import Counts, Mismatch, Triple
from udgraph.evaluation.trees import TREE_METRICS, compare_trees
from udgraph.files import StrPath

METRICS = ("Tokens", "Sentences", "Words", *TREE_METRICS, *GRAPH_METRICS)

Source = StrPath | Iterable[Sentence]


class Findings(NamedTuple):
    """All that one stretch adds to the scores."""

    counts: list[Triple]
    """In the order of `METRICS`."""
    mismatches: list[Mismatch]
    verdicts: list[Verdict]


@dataclass
class Evaluation:
    """A system's scores. Each `Counts` has a `precision`, a `recall` and an `f1`."""

    metrics: dict[str, Counts]
    compchains: ChainScores = field(repr=False)
    enhancements: dict[str, Counts] = field(repr=False)
    breakdowns: dict[str, dict[str, Counts]] = field(repr=False)
    """LAS by `relation`, `arc_length`, `sentence_length` and `depth`."""
    arguments_by_depth: dict[str, Counts] = field(repr=False)
    errors_from_trees: float | None = field(repr=False)
    """The share of the wrong and missing enhanced edges that lie at a wrongly attached word."""
    notes: list[str]

    @property
    def arguments(self) -> Counts:
        """The predicate-argument score."""
        return sum(self.arguments_by_depth.values(), Counts())

    def to_json(self) -> dict[str, Any]:
        """All the scores, as `udgraph evaluate --json` gives them for one system."""
        return {
            "metrics": {name: counts.to_json() for name, counts in self.metrics.items()},
            "enhancements": _table_json(self.enhancements),
            "compchains": self.compchains.to_json(),
            "predicate_arguments": self.arguments.to_class_json()
            | {"by_depth": _table_json(self.arguments_by_depth)},
            "breakdowns": {name: _table_json(table) for name, table in self.breakdowns.items()},
            "enhanced_errors_from_trees": self.errors_from_trees,
            "notes": self.notes,
        }

    def _repr_html_(self) -> str:
        from udgraph.report.score_tables import notebook_html

        return notebook_html(self)


def evaluate(
    gold: Source,
    system: Source,
    *,
    like_udeval: bool = False,
    exact_relations: bool = False,
    same_segmentation: bool = False,
    strict_chains: bool = False,
    every_clause: bool = False,
) -> Evaluation:
    """Score a system's file or sentences against gold ones of the same text."""
    options = ChainOptions(exact_relations, same_segmentation, strict_chains, every_clause)
    scorer = Scorer(options, like_udeval)
    for stretch in align(sentences_in(gold, "gold"), sentences_in(system, "system")):
        scorer.add(stretch)
    return scorer.evaluation()


class Scorer:
    def __init__(self, options: ChainOptions, like_udeval: bool = False) -> None:
        self._options, self._like_udeval = options, like_udeval
        self._breakdowns = Breakdowns()
        self._stretches = 0
        self.verdicts: list[Verdict] = []
        self.counts = array("i")
        """[stretches, METRICS, 3], flattened: what a bootstrap resamples."""

    def add(self, stretch: Stretch) -> Findings:
        gold, system, breakdowns = stretch.gold, stretch.system, self._breakdowns
        trees = compare_trees(stretch)
        gold_arcs, system_arcs = arcs(gold), arcs(system)
        edges = compare_arcs(stretch, gold_arcs, system_arcs)
        counts = stretch.segmentation_counts() + trees.counts
        counts += counts_like_udeval(stretch) if self._like_udeval else edges.counts()
        mismatches = breakdowns.add_trees(stretch, trees)
        mismatches += breakdowns.add_graphs(stretch, edges, trees)
        if not gold_arcs or not system_arcs:
            edges = compare_arcs(stretch, arcs(gold, tree_arcs), arcs(system, tree_arcs))
        mismatches += breakdowns.add_arguments(stretch, edges)
        verdicts = list(judge_chains(stretch, self._options, self._stretches))
        breakdowns.mismatches.update(mismatches)
        self.counts.extend(chain.from_iterable(counts))
        self.verdicts += verdicts
        self._stretches += 1
        return Findings(counts, mismatches, verdicts)

    def evaluation(self) -> Evaluation:
        width = 3 * len(METRICS)
        sums = [sum(self.counts[column::width]) for column in range(width)]
        metrics = {name: Counts(*sums[3 * i : 3 * i + 3]) for i, name in enumerate(METRICS)}
        breakdowns, tables = self._breakdowns, self._breakdowns.tables()
        errors, notes = breakdowns.graph_errors, []
        lacking = [side for side in ("gold", "system") if not getattr(metrics["ELAS"], side)]
        if lacking:
            notes.append(
                f"The {' and '.join(lacking)} data have no DEPS column, so the enhanced scores are "
                "left out, and arguments are read from the basic trees. `udgraph enhance` adds one."
            )
            metrics = {name: metrics[name] for name in METRICS if name not in GRAPH_METRICS}
        return Evaluation(
            metrics,
            ChainScores(self.verdicts),
            {} if lacking else tables[ENHANCEMENT],
            {name: tables[name] for name in LAS_TABLES},
            tables[ARGUMENT_DEPTH],
            breakdowns.graph_errors_from_trees / errors if errors and not lacking else None,
            notes,
        )


def _table_json(rows: dict[str, Counts]) -> dict[str, Any]:
    return {row: counts.to_class_json() for row, counts in rows.items()}
