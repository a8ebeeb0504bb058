"""The errors in enhanced graphs, under ELAS and EULAS, and those in predicates' arguments."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from udgraph.conllu import Sentence, universal
from udgraph.conllu.graph import enhanced_edges, has_graph
from udgraph.evaluation.align import Side, Stretch, align
from udgraph.evaluation.collapse import CollapsedEdge, collapse
from udgraph.evaluation.metrics.breakdowns import (
    ARGUMENTS,
    FROM_TREE,
    argument_role,
    argument_rows,
    enhancement_rows,
)
from udgraph.evaluation.metrics.counts import Counts, Mismatch, Unit

GRAPH_METRICS = ("ELAS", "EULAS")


class EdgeDifference(NamedTuple):
    missed: list[CollapsedEdge]
    spurious: list[CollapsedEdge]
    """In the system's places."""

    @classmethod
    def of(
        cls, stretch: Stretch, gold: set[CollapsedEdge], system: set[CollapsedEdge]
    ) -> "EdgeDifference":
        if stretch.has_same_words:
            return cls(sorted(gold - system), sorted(system - gold))
        moved = dict(zip(_in_gold_places(stretch, system), system, strict=True))
        spurious = [edge for in_gold, edge in moved.items() if in_gold not in gold]
        return cls(sorted(gold.difference(moved)), sorted(spurious))

    def remaining(self, stretch: Stretch, simplify: Callable[[str], str]) -> "EdgeDifference":
        """The edges that stay wrong when labels are simplified, and matched one to one."""
        if not self.missed or not self.spurious:
            return self
        to_gold = stretch.to_gold
        waiting: dict[CollapsedEdge, list[CollapsedEdge]] = {}
        for edge in self.spurious:
            key = to_gold[edge[0]], to_gold[edge[1]], simplify(edge[2])
            waiting.setdefault(key, []).append(edge)
        missed = []
        for edge in self.missed:
            if partners := waiting.get((edge[0], edge[1], simplify(edge[2]))):
                partners.pop()
            else:
                missed.append(edge)
        return EdgeDifference(missed, [edge for edges in waiting.values() for edge in edges])


def edges_of(
    side: Side, of_sentence: Callable[[Sentence], list[CollapsedEdge]] = collapse
) -> list[CollapsedEdge]:
    if len(side.sentences) == 1:
        return of_sentence(side.sentences[0])
    return [
        (head and head + offset, dependent + offset, label)
        for sentence, offset in zip(side.sentences, side.offsets, strict=False)
        for head, dependent, label in of_sentence(sentence)
    ]


def under_gold_graph(stretch: Stretch, system: set[CollapsedEdge]) -> set[CollapsedEdge]:
    """The system's edges to words that start in a gold sentence with DEPS."""
    graphs = [has_graph(sentence) for sentence in stretch.gold.sentences]
    starts, spans = [start for start, _ in stretch.gold.sentence_spans], stretch.system.spans
    return {e for e in system if graphs[bisect_right(starts, spans[e[1] - 1].start) - 1]}


def graph_errors(
    stretch: Stretch,
    gold: set[CollapsedEdge],
    system: set[CollapsedEdge],
    tree_errors: list[Mismatch],
    with_arguments: bool,
) -> Iterator[Mismatch]:
    wrong = EdgeDifference.of(stretch, gold, system)
    sides = stretch.gold, stretch.system
    by_relation = wrong.remaining(stretch, without_subtypes)
    arguments = EdgeDifference(*([e for e in edges if argument_role(e[2])] for edges in wrong))
    by_role = arguments.remaining(stretch, argument_role) if with_arguments else ([], [])
    for side, edges, wrong_relations, wrong_roles in zip(
        sides, wrong, map(set, by_relation), map(set, by_role), strict=True
    ):
        is_gold = side.is_gold
        misattached = {
            e.place for e in tree_errors if e.item is Unit.ATTACHMENT and e.is_gold is is_gold
        }
        for edge, row in zip(edges, enhancement_rows(edges, side), strict=True):
            head, dependent, _ = edge
            rows = [row]
            if edge in wrong_roles:
                rows += argument_rows([edge], side, ARGUMENTS)
            is_added = head != side.heads[dependent - 1]
            if dependent in misattached or (is_added and head in misattached):
                rows.append(FROM_TREE)
            metrics = GRAPH_METRICS if edge in wrong_relations else GRAPH_METRICS[:1]
            yield Mismatch(is_gold, dependent, edge, metrics, rows)


def edge_rows(edges: Collection[CollapsedEdge], side: Side, with_arguments: bool) -> list[str]:
    rows = enhancement_rows(edges, side)
    return rows + argument_rows(edges, side, ARGUMENTS) if with_arguments else rows


def missing_graphs(gold: Side, edges: set[CollapsedEdge], with_arguments: bool) -> list[Mismatch]:
    """One error stands for all the edges of a sentence, which keeps a basic parser quick."""
    by_sentence = {0: list(edges)}
    if len(gold.sentences) > 1:
        by_sentence = {}
        for edge in edges:
            by_sentence.setdefault(gold.sentence_index(edge[1]), []).append(edge)
    return [
        Mismatch(
            True,
            gold.offsets[index] + 1,
            Unit.GRAPH,
            GRAPH_METRICS * len(missed),
            edge_rows(missed, gold, with_arguments),
        )
        for index, missed in by_sentence.items()
    ]


def tree_arguments(side: Side) -> set[CollapsedEdge]:
    return {
        (side.heads[place - 1], place, word.deprel)
        for place, word in enumerate(side.words, 1)
        if argument_role(word.deprel)
    }


def tree_argument_errors(
    stretch: Stretch, gold: set[CollapsedEdge], tables: list[str]
) -> Iterator[Mismatch]:
    wrong = EdgeDifference.of(stretch, gold, tree_arguments(stretch.system))
    remaining = wrong.remaining(stretch, argument_role)
    for side, edges in zip((stretch.gold, stretch.system), remaining, strict=True):
        for edge in edges:
            rows = [row for table in tables for row in argument_rows([edge], side, table)]
            yield Mismatch(side.is_gold, edge[1], Unit.ATTACHMENT, (), rows)


def graph_counts(gold: Iterable[Sentence], system: Iterable[Sentence]) -> dict[str, Counts]:
    """ELAS and EULAS alone, for training, which needs them many times over."""
    totals = dict.fromkeys(GRAPH_METRICS, Counts())
    for stretch in align(gold, system):
        truth, found = set(edges_of(stretch.gold)), set(edges_of(stretch.system))
        wrong = EdgeDifference.of(stretch, truth, found)
        differences = wrong, wrong.remaining(stretch, without_subtypes)
        for name, (missed, _) in zip(GRAPH_METRICS, differences, strict=True):
            totals[name] += Counts(len(truth) - len(missed), len(truth), len(found))
    return totals


def counts_like_udeval(stretch: Stretch) -> Iterator[Counts]:
    """udeval drops the edges of empty nodes, and counts every pair of edges that match."""
    gold = edges_of(stretch.gold, _between_words)
    system = _in_gold_places(stretch, edges_of(stretch.system, _between_words))
    for simplify in (str, without_subtypes):
        truth = Counter((head, dependent, simplify(label)) for head, dependent, label in gold)
        right = sum(truth[head, dependent, simplify(label)] for head, dependent, label in system)
        yield Counts(right, len(gold), len(system))


@lru_cache(maxsize=10_000)
def without_subtypes(label: str) -> str:
    return ">".join(map(universal, label.split(">")))


def _between_words(sentence: Sentence) -> list[CollapsedEdge]:
    edges = enhanced_edges(sentence)
    return [(h[0], d[0], label) for h, d, label in edges if not h[1] and not d[1]]


def _in_gold_places(stretch: Stretch, system: Iterable[CollapsedEdge]) -> list[CollapsedEdge]:
    to_gold = stretch.to_gold
    return [(to_gold[head], to_gold[dependent], label) for head, dependent, label in system]
