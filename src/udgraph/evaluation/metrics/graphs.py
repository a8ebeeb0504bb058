"""Which words the enhanced scores cover: those whose sentence has DEPS in both files.

ELAS and EULAS: enhanced graphs, with their empty nodes collapsed.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from udgraph.conllu import Graph, Sentence, universal
from udgraph.conllu.graph import Edge, enhanced_edges, has_graph
from udgraph.errors import LimitError
from udgraph.evaluation.align import Side, Stretch, align
from udgraph.evaluation.metrics.counts import Counts, Triple

GRAPH_METRICS = ("ELAS", "EULAS")

CollapsedEdge = tuple[int, int, str]
"""An edge between two words: the place of its head, that of its dependent, and its label."""

_MOST_PATHS = 100_000


class GraphComparison(NamedTuple):
    gold: set[CollapsedEdge]
    missed: set[CollapsedEdge]
    spurious: dict[CollapsedEdge, CollapsedEdge]
    """The system's wrong edges in gold places, each with itself in the system's own places."""

    def counts(self) -> list[Triple]:
        """In the order of `GRAPH_METRICS`."""
        right = len(self.gold) - len(self.missed)
        sizes = len(self.gold), right + len(self.spurious)
        still_missed = self.unmatched(without_subtypes)[0] if self.missed else []
        return [(right, *sizes), (len(self.gold) - len(still_missed), *sizes)]

    def unmatched(
        self, simplify: Callable[[str], str]
    ) -> tuple[list[CollapsedEdge], list[CollapsedEdge]]:
        """The missed and spurious edges that stay so when labels are simplified, one to one."""
        waiting: dict[CollapsedEdge, list[CollapsedEdge]] = {}
        for (head, dependent, label), own in self.spurious.items():
            waiting.setdefault((head, dependent, simplify(label)), []).append(own)
        missed = []
        for arc in self.missed:
            if partners := waiting.get((arc[0], arc[1], simplify(arc[2]))):
                partners.pop()
            else:
                missed.append(arc)
        return missed, [arc for arcs in waiting.values() for arc in arcs]


def compare_arcs(
    stretch: Stretch, gold: list[CollapsedEdge], system: list[CollapsedEdge]
) -> GraphComparison:
    truth = set(gold)
    if stretch.is_identical:
        if gold == system:
            return GraphComparison(truth, set(), {})
        found = set(system)
        return GraphComparison(truth, truth - found, {arc: arc for arc in found - truth})
    moved = dict(zip(_in_gold_places(stretch, system), system, strict=True))
    spurious = {arc: own for arc, own in moved.items() if arc not in truth}
    return GraphComparison(truth, truth.difference(moved), spurious)


def graph_counts(gold: Iterable[Sentence], system: Iterable[Sentence]) -> dict[str, Counts]:
    """ELAS and EULAS alone, for where they are needed many times over."""
    totals = dict.fromkeys(GRAPH_METRICS, Counts())
    for stretch in align(gold, system):
        comparison = compare_arcs(stretch, arcs(stretch.gold), arcs(stretch.system))
        for name, triple in zip(GRAPH_METRICS, comparison.counts(), strict=True):
            totals[name] += Counts(*triple)
    return totals


def counts_like_udeval(stretch: Stretch) -> list[Triple]:
    """udeval drops the edges of empty nodes, and counts every pair of edges that match."""
    gold, system = arcs(stretch.gold, _between_words), arcs(stretch.system, _between_words)
    system = _in_gold_places(stretch, system)
    counts = []
    for simplify in (str, without_subtypes):
        truth = Counter((head, dependent, simplify(label)) for head, dependent, label in gold)
        right = sum(truth[head, dependent, simplify(label)] for head, dependent, label in system)
        counts.append((right, len(gold), len(system)))
    return counts


def collapse(sentence: Sentence) -> list[CollapsedEdge]:
    """The graph's edges, with each path through empty nodes as one, such as `conj>nsubj`."""
    if not sentence.empty_nodes:
        if not has_graph(sentence):
            return []
        found = [(h, word.id, label) for word in sentence.words for h, label in _cell(word.deps)]
        if max(found)[0] <= len(sentence.words):
            return found
    return [arc for arc, _ in collapsed_paths(sentence)]


def collapsed_paths(sentence: Sentence) -> list[tuple[CollapsedEdge, tuple[Edge, ...]]]:
    """Each collapsed edge, with the edges of the graph that it stands for, from the top."""
    graph = Graph.of(sentence)
    paths: list[tuple[Edge, ...]] = [(edge,) for edge in graph.edges if not edge.dependent[1]]
    for path in paths:
        if len(paths) > _MOST_PATHS:
            message = "too many paths run through its empty nodes. Check their edges."
            raise sentence.error(message, kind=LimitError)
        if path[0].head[1]:
            passed = {edge.head for edge in path}
            paths += [(e, *path) for e in graph.incoming(path[0].head) if e.head not in passed]
    return [
        ((path[0].head[0], path[-1].dependent[0], ">".join([e.label for e in path])), path)
        for path in paths
        if not path[0].head[1]
    ]


def arcs(
    side: Side, of_sentence: Callable[[Sentence], list[CollapsedEdge]] = collapse
) -> list[CollapsedEdge]:
    if len(side.sentences) == 1:
        return of_sentence(side.sentences[0])
    return [
        (head and head + offset, dependent + offset, label)
        for sentence, offset in zip(side.sentences, side.offsets, strict=False)
        for head, dependent, label in of_sentence(sentence)
    ]


def tree_arcs(sentence: Sentence) -> list[CollapsedEdge]:
    return [(word.head, word.id, word.deprel) for word in sentence.words]


@lru_cache(maxsize=10_000)
def without_subtypes(label: str) -> str:
    return ">".join(map(universal, label.split(">")))


def _between_words(sentence: Sentence) -> list[CollapsedEdge]:
    edges = enhanced_edges(sentence)
    return [(h[0], d[0], label) for h, d, label in edges if not h[1] and not d[1]]


def _in_gold_places(stretch: Stretch, system: list[CollapsedEdge]) -> list[CollapsedEdge]:
    to_gold = stretch.to_gold
    return [(to_gold[head], to_gold[dependent], label) for head, dependent, label in system]


@lru_cache(maxsize=20_000)
def _cell(deps: str) -> list[tuple[int, str]]:
    """A plain DEPS cell. Anything else gets a head out of range, and so the careful reading."""
    items = (item.partition(":") for item in deps.split("|") if deps != "_")
    return [
        (int(head) if head.isdecimal() and label and len(head) < 9 else 10**9, label)
        for head, _, label in items
    ]


@dataclass
class Coverage:
    """Counts of gold sentences."""

    sentences: int = 0
    scored: int = 0
    """Those with DEPS, of which the system has DEPS for some word."""
    gold: int = 0
    """Those with DEPS."""
    system: int = 0
    """Those of which the system has DEPS for every word."""
    has_system_graph: bool = False

    def add(self, stretch: Stretch) -> tuple[list[CollapsedEdge], list[CollapsedEdge], bool]:
        """Each side's edges that can be scored, and whether every sentence has some."""
        gold, system = stretch.gold, stretch.system
        gold_arcs = arcs(gold)
        system_arcs = gold_arcs if stretch.is_copy else arcs(system)
        self.sentences += len(gold.sentences)
        self.has_system_graph |= bool(system_arcs)
        if len(gold.sentences) == len(system.sentences) == 1:
            self.gold += bool(gold_arcs)
            self.system += bool(system_arcs)
            if not gold_arcs or not system_arcs:
                return [], [], False
            self.scored += 1
            return gold_arcs, system_arcs, True
        in_system, in_gold = _under_graph(gold, system), _under_graph(system, gold)
        for sentence, offset in zip(gold.sentences, gold.offsets, strict=False):
            words = in_system[offset : offset + len(sentence.words)]
            self.gold += has_graph(sentence)
            self.system += all(words)
            self.scored += has_graph(sentence) and any(words)
        return (
            [arc for arc in gold_arcs if in_system[arc[1] - 1]],
            [arc for arc in system_arcs if in_gold[arc[1] - 1]],
            all(in_system) and all(in_gold),
        )

    @property
    def is_partial(self) -> bool:
        return self.scored > 0 and min(self.gold, self.system) < self.sentences

    def notes(self) -> list[str]:
        sides = {"gold": self.gold, "system": self.has_system_graph}
        if lacking := [side for side, has_any in sides.items() if not has_any]:
            return [
                f"The {' and '.join(lacking)} data have no DEPS column, so the enhanced scores are "
                "left out, and arguments are read from the basic trees. `udgraph enhance` adds one."
            ]
        if self.scored and not self.is_partial:
            return []
        effect = f"cover {self.scored:,} of them" if self.scored else "are left out"
        return [
            f"Of {self.sentences:,} sentences, {self.gold:,} have DEPS in the gold data and "
            f"{self.system:,} in the system's. The enhanced scores need both, and so {effect}. "
            "Elsewhere, arguments are read from the basic trees."
        ]


def _under_graph(side: Side, other: Side) -> list[bool]:
    """For each word, whether it starts in a sentence of the other side that has DEPS."""
    graphs = [has_graph(sentence) for sentence in other.sentences]
    if len(set(graphs)) == 1:
        return graphs[:1] * len(side.words)
    starts = [start for start, _ in other.sentence_spans]
    return [graphs[bisect_right(starts, span.start) - 1] for span in side.spans]
