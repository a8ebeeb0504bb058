"""Scores a system against gold data in one pass over both."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple

from udgraph.conllu import Sentence
from udgraph.conllu.reader import sentences_in
from udgraph.evaluation.align import Stretch, align
from udgraph.evaluation.metrics.breakdowns import (
    ARGUMENT_DEPTH,
    ENHANCEMENT,
    LAS_TABLES,
    Breakdowns,
)
from udgraph.evaluation.metrics.chains import ChainOptions, ChainScores, Verdict, judge_chains
from udgraph.evaluation.metrics.counts import Counts
from udgraph.evaluation.metrics.graphs import (
    GRAPH_METRICS,
    Coverage,
    GraphComparison,
    arcs,
    compare_arcs,
    counts_like_udeval,
    tree_arcs,
)
from udgraph.evaluation.metrics.trees import TREE_METRICS, TreeComparison, compare_trees
from udgraph.evaluation.pairing import Pairing, pair_by_id
from udgraph.files import StrPath

METRICS = ("Tokens", "Sentences", "Words", *TREE_METRICS, *GRAPH_METRICS)

PathOrSentences = StrPath | Iterable[Sentence]


class Findings(NamedTuple):
    """How the two sides of a stretch differ."""

    trees: TreeComparison
    edges: GraphComparison
    """Of the words that have DEPS on both sides."""
    arguments: GraphComparison
    """`edges` itself or, where a sentence lacks DEPS, the same for the trees."""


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
    coverage: Coverage = field(default_factory=Coverage, repr=False)
    """The enhanced scores cover `coverage.scored` of the `coverage.sentences` gold sentences."""
    pairing: Pairing | None = field(default=None, repr=False)
    """With `by_id`: which sentences were added, removed or retyped."""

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
            "sentences": self.coverage.sentences,
            "enhanced_sentences": self.coverage.scored,
            "by_id": self.pairing.to_json() if self.pairing else None,
            "notes": self.notes,
        }

    def _repr_html_(self) -> str:
        from udgraph.report.tables.scores import notebook_html

        return notebook_html(self)


def evaluate(
    gold: PathOrSentences,
    system: PathOrSentences,
    *,
    like_udeval: bool = False,
    exact_relations: bool = False,
    same_segmentation: bool = False,
    strict_chains: bool = False,
    every_clause: bool = False,
    by_id: bool = False,
) -> Evaluation:
    """Score a system's file or sentences against gold ones of the same text.

    With `by_id`, sentences are paired by `sent_id`, and those whose text differs are left out.
    """
    options = ChainOptions(exact_relations, same_segmentation, strict_chains, every_clause)
    scorer = Scorer(options, like_udeval)
    truth: Iterable[Sentence] = sentences_in(gold, "gold")
    found: Iterable[Sentence] = sentences_in(system, "system")
    pairing = None
    if by_id:
        truth, [(found, pairing)] = pair_by_id(truth, [found])
    for stretch in align(truth, found):
        scorer.add(stretch)
    return scorer.evaluation(pairing)


class Scorer:
    def __init__(self, options: ChainOptions, like_udeval: bool = False) -> None:
        self._options, self._like_udeval = options, like_udeval
        self._breakdowns = Breakdowns()
        self._coverage = Coverage()
        self._stretches = 0
        self.verdicts: list[Verdict] = []
        self.counts = array("i")
        """[stretches, METRICS, 3], flattened: what a bootstrap resamples."""

    def add(self, stretch: Stretch) -> Findings:
        gold, system, breakdowns = stretch.gold, stretch.system, self._breakdowns
        trees = compare_trees(stretch)
        gold_arcs, system_arcs, all_have_graphs = self._coverage.add(stretch)
        arguments = edges = compare_arcs(stretch, gold_arcs, system_arcs)
        counts = stretch.segmentation_counts() + trees.counts
        counts += counts_like_udeval(stretch) if self._like_udeval else edges.counts()
        mismatches = breakdowns.add_trees(stretch, trees)
        mismatches += breakdowns.add_graphs(stretch, edges, trees)
        if not all_have_graphs:
            arguments = compare_arcs(stretch, arcs(gold, tree_arcs), arcs(system, tree_arcs))
        mismatches += breakdowns.add_arguments(stretch, arguments)
        if mismatches:
            breakdowns.mismatches.update(mismatches)
        self.counts.extend(chain.from_iterable(counts))
        self.verdicts += judge_chains(stretch, self._options, self._stretches)
        self._stretches += 1
        return Findings(trees, edges, arguments)

    def evaluation(self, pairing: Pairing | None = None) -> Evaluation:
        width = 3 * len(METRICS)
        sums = [sum(self.counts[column::width]) for column in range(width)]
        metrics = {name: Counts(*sums[3 * i : 3 * i + 3]) for i, name in enumerate(METRICS)}
        breakdowns, tables = self._breakdowns, self._breakdowns.tables()
        coverage, errors = self._coverage, breakdowns.graph_errors
        notes = ([pairing.summary()] if pairing else []) + coverage.notes()
        if self._like_udeval and coverage.is_partial:
            notes.append("ELAS and EULAS are udeval's, though, and count missing DEPS as errors.")
        if lacking := not coverage.scored:
            metrics = {name: metrics[name] for name in METRICS if name not in GRAPH_METRICS}
        return Evaluation(
            metrics,
            ChainScores(self.verdicts),
            {} if lacking else tables[ENHANCEMENT],
            {name: tables[name] for name in LAS_TABLES},
            tables[ARGUMENT_DEPTH],
            breakdowns.graph_errors_from_trees / errors if errors and not lacking else None,
            notes,
            coverage,
            pairing,
        )


def _table_json(rows: dict[str, Counts]) -> dict[str, Any]:
    return {row: counts.to_class_json() for row, counts in rows.items()}
