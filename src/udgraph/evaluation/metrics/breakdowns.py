"""Where the errors lie: by relation, arc length, sentence length, depth and enhancement.

Tells which enhancement an edge stands for, from its place in the sentence's basic tree.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Generic, TypeVar

from udgraph.conllu import universal
from udgraph.enhancement.rules import ENHANCEMENTS
from udgraph.evaluation.align import Side, Stretch
from udgraph.evaluation.metrics.counts import Counts, Mismatch, table_of
from udgraph.evaluation.metrics.graphs import CollapsedEdge, GraphComparison
from udgraph.evaluation.metrics.trees import TreeComparison
from udgraph.framing.roles import role_of

COPIED = "tree"
OTHER = "other"

_FARTHEST_STEPS = 12


def enhancement_of(arc: CollapsedEdge, side: Side) -> str:
    """One of `ENHANCEMENTS`, `COPIED` for an edge of the tree itself, or `OTHER`."""
    head, dependent, label = arc
    word, relation = side.words[dependent - 1], universal(label)
    if ">" in label:
        return "gapping"
    if relation == "ref":
        return "relative"
    if head == side.heads[dependent - 1]:
        if label == word.deprel:
            return COPIED
        return "case" if relation == universal(word.deprel) else OTHER
    first = _first_conjunct(dependent, side)
    if not head or (first != dependent and side.heads[first - 1] == head):
        return "governors"
    if _is_within_clause_on(head, (dependent, first), side):
        return "relative"
    is_subject = relation in ("nsubj", "csubj")
    first_head = _first_conjunct(head, side)
    if is_subject and (":xsubj" in label or _relation(first_head, side) == "xcomp"):
        return "control"
    if first_head != head or _relation(side.heads[first - 1], side) == "conj":
        return "dependents"
    if is_subject:
        return "control"
    return "governors" if first != dependent else OTHER


def _relation(place: int, side: Side) -> str:
    return universal(side.words[place - 1].deprel) if place else ""


def _first_conjunct(place: int, side: Side) -> int:
    for _ in range(_FARTHEST_STEPS):
        if _relation(place, side) != "conj" or not side.heads[place - 1]:
            break
        place = side.heads[place - 1]
    return place


def _is_within_clause_on(place: int, nouns: tuple[int, int], side: Side) -> bool:
    for _ in range(_FARTHEST_STEPS):
        if not place:
            break
        if side.heads[place - 1] in nouns:
            return _relation(place, side) == "acl" or "relcl" in side.words[place - 1].deprel
        place = side.heads[place - 1]
    return False


_Item = TypeVar("_Item")
_BATCH = 10_000


class _Bins:
    """Names for ranges of a number, given by where each range ends."""

    def __init__(self, lowest: int, *ends: int) -> None:
        self._ends = ends
        bounds = [(low + 1, high) for low, high in pairwise([lowest - 1, *ends])]
        self.names = [str(low) if low == high else f"{low}-{high}" for low, high in bounds]
        self.names.append(f"{ends[-1] + 1}+")

    def __call__(self, number: int) -> str:
        return self.names[bisect_left(self._ends, number)]


_ARC_LENGTH = _Bins(1, 1, 2, 4, 7, 12)
_SENTENCE_LENGTH = _Bins(1, 5, 10, 20, 30, 50)
_DEPTH = _Bins(0, 0, 1, 2, 3)

LAS_TABLES = ("relation", "arc_length", "sentence_length", "depth")
ENHANCEMENT = "enhancement"
ARGUMENT_DEPTH = "argument_depth"

_ROW_ORDER = {
    "arc_length": ["root", *_ARC_LENGTH.names],
    "sentence_length": _SENTENCE_LENGTH.names,
    "depth": _DEPTH.names,
    ARGUMENT_DEPTH: _DEPTH.names,
}


class _Tally(Generic[_Item]):
    """A counter that takes its items in batches, since an update costs more than a sentence."""

    def __init__(self, *always: _Item) -> None:
        self._counts = Counter(dict.fromkeys(always, 0))
        self._waiting: list[_Item] = []

    def add(self, items: list[_Item]) -> None:
        self._waiting += items
        if len(self._waiting) > _BATCH:
            self.counts()

    def counts(self) -> Counter[_Item]:
        self._counts.update(self._waiting)
        self._waiting.clear()
        return self._counts


class Breakdowns:
    """Counts all gold items, but of the system's only those that are wrong."""

    def __init__(self) -> None:
        self._relations = _Tally[str]()
        self._arc_lengths = _Tally[int]()
        self._sentence_lengths: Counter[int] = Counter()
        self._depths = _Tally[int]()
        self._enhancements = _Tally[str](*ENHANCEMENTS, COPIED)
        self._argument_depths = _Tally[int]()
        self.mismatches: Counter[Mismatch] = Counter()
        self.graph_errors = self.graph_errors_from_trees = 0

    def add_trees(self, stretch: Stretch, trees: TreeComparison) -> list[Mismatch]:
        gold = stretch.gold
        self._relations.add([word.deprel for word in gold.words])
        self._arc_lengths.add([word.head and word.head - word.id for word in gold.words])
        self._depths.add(gold.depths)
        for sentence in gold.sentences:
            self._sentence_lengths[len(sentence.words)] += len(sentence.words)
        if not trees.missed and not trees.spurious:
            return []
        return [
            *word_mismatches(gold, trees.missed, True),
            *word_mismatches(stretch.system, trees.spurious, False),
        ]

    def add_graphs(
        self, stretch: Stretch, graphs: GraphComparison, trees: TreeComparison
    ) -> list[Mismatch]:
        gold = stretch.gold
        words, heads = gold.words, gold.heads
        added = [
            a for a in graphs.gold if a[0] != heads[a[1] - 1] or a[2] != words[a[1] - 1].deprel
        ]
        self._enhancements.add([enhancement_of(arc, gold) for arc in added])
        self._enhancements.add([COPIED] * (len(graphs.gold) - len(added)))
        if not graphs.missed and not graphs.spurious:
            return []
        mismatches = []
        for side, arcs, misattached in (
            (gold, graphs.missed, set(trees.missed)),
            (stretch.system, graphs.spurious.values(), set(trees.spurious)),
        ):
            for arc in arcs:
                head, dependent, _ = arc
                mismatches.append(Mismatch(ENHANCEMENT, enhancement_of(arc, side), side is gold))
                self.graph_errors += 1
                self.graph_errors_from_trees += dependent in misattached or (
                    head in misattached and head != side.heads[dependent - 1]
                )
        return mismatches

    def add_arguments(self, stretch: Stretch, edges: GraphComparison) -> list[Mismatch]:
        depths = stretch.gold.depths
        self._argument_depths.add([depths[d - 1] for _, d, label in edges.gold if _role(label)])
        if not edges.missed and not edges.spurious:
            return []
        return [mismatch for mismatch, _ in argument_mismatches(stretch, edges)]

    def tables(self) -> dict[str, dict[str, Counts]]:
        totals: dict[str, Iterable[tuple[str, int]]] = {
            "relation": [
                (universal(label), n) for label, n in self._relations.counts().most_common()
            ],
            "arc_length": [
                (_arc_length(step), n) for step, n in self._arc_lengths.counts().items()
            ],
            "sentence_length": _binned(self._sentence_lengths, _SENTENCE_LENGTH),
            "depth": _binned(self._depths.counts(), _DEPTH),
            ENHANCEMENT: self._enhancements.counts().items(),
            ARGUMENT_DEPTH: _binned(self._argument_depths.counts(), _DEPTH),
        }
        orders = _ROW_ORDER | {ENHANCEMENT: [*ENHANCEMENTS, OTHER, COPIED]}
        tables = {}
        for name, gold_totals in totals.items():
            rows = table_of(name, gold_totals, self.mismatches)
            tables[name] = {row: rows[row] for row in orders.get(name, rows) if row in rows}
        return tables


def argument_mismatches(
    stretch: Stretch, edges: GraphComparison
) -> list[tuple[Mismatch, CollapsedEdge]]:
    missed, spurious = edges.unmatched(_role)
    return [
        (Mismatch(ARGUMENT_DEPTH, _DEPTH(side.depths[arc[1] - 1]), side is stretch.gold), arc)
        for side, arcs in ((stretch.gold, missed), (stretch.system, spurious))
        for arc in arcs
        if _role(arc[2])
    ]


def _binned(counts: Counter[int], bins: _Bins) -> list[tuple[str, int]]:
    return [(bins(number), count) for number, count in counts.items()]


def _arc_length(step: int) -> str:
    return _ARC_LENGTH(abs(step)) if step else "root"


def word_mismatches(side: Side, places: list[int], is_gold: bool) -> Iterator[Mismatch]:
    for place in places:
        word, length = side.words[place - 1], len(side.sentence_at(place).words)
        step = word.head and word.head - word.id
        yield from _filed(word.deprel, step, length, side.depths[place - 1], is_gold)


@lru_cache(maxsize=20_000)
def _filed(deprel: str, step: int, length: int, depth: int, is_gold: bool) -> list[Mismatch]:
    rows = universal(deprel), _arc_length(step), _SENTENCE_LENGTH(length), _DEPTH(depth)
    return [Mismatch(table, row, is_gold) for table, row in zip(LAS_TABLES, rows, strict=True)]


@lru_cache(maxsize=10_000)
def _role(label: str) -> str:
    """An argument's role, marked if its predicate is elided; empty for any other edge."""
    _, gap, last = label.rpartition(">")
    role = role_of(last)
    return gap + role if role else ""
