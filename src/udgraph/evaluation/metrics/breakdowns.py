"""The breakdowns: scores by relation, arc length, sentence length, depth and enhancement.

A row is named with its table, as in `relation/obj`. The gold items of each row are counted here,
and the metrics file their errors under the same rows.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

from udgraph.conllu import universal
from udgraph.enhancement import ENHANCEMENTS
from udgraph.evaluation.align import Side
from udgraph.evaluation.collapse import CollapsedEdge
from udgraph.evaluation.metrics.counts import Counts, Mismatch
from udgraph.framing.roles import role_of

LAS_TABLES = ("relation", "arc_length", "sentence_length", "depth")
ENHANCEMENT = "enhancement"
ARGUMENTS = "argument_depth"
TREE_ARGUMENTS = "tree_argument_depth"
"""Takes the place of `ARGUMENTS` if it turns out, at the end, that there are no enhanced scores."""
FROM_TREE = "cause/tree"
"""The row of the wrong enhanced edges that lie at a wrongly attached word."""

_COPIED = "tree"
_OTHER = "other"
_FARTHEST_STEPS = 12
_BATCH = 5000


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


def _arc_length(step: int) -> str:
    return _ARC_LENGTH(abs(step)) if step else "root"


_ROW_OF: dict[str, Callable[[Any], str]] = {
    "relation": universal,
    "arc_length": _arc_length,
    "sentence_length": _SENTENCE_LENGTH,
    **dict.fromkeys(("depth", ARGUMENTS, TREE_ARGUMENTS), _DEPTH),
}
_ROW_ORDER = {
    "arc_length": ["root", *_ARC_LENGTH.names],
    "sentence_length": _SENTENCE_LENGTH.names,
    ENHANCEMENT: [*ENHANCEMENTS, _OTHER, _COPIED],
    **dict.fromkeys(("depth", ARGUMENTS, TREE_ARGUMENTS), _DEPTH.names),
}


class _BatchedCounter:
    """Takes its items in batches, since one update of a `Counter` costs more than a sentence."""

    def __init__(self) -> None:
        self._counts: Counter[Any] = Counter()
        self._waiting: list[Any] = []

    def add(self, items: Iterable[Any]) -> None:
        self._waiting += items
        if len(self._waiting) > _BATCH:
            self.counts()

    def counts(self) -> Counter[Any]:
        self._counts.update(self._waiting)
        self._waiting.clear()
        return self._counts


class Breakdowns:
    """An item that is right counts in the row that it has in the gold data."""

    def __init__(self) -> None:
        self._words = {table: _BatchedCounter() for table in LAS_TABLES}
        """The values of the gold words, such as their depths, which are put in rows at the end."""
        self._edges = _BatchedCounter()
        self._missed, self._spurious = _BatchedCounter(), _BatchedCounter()

    def add_words(self, gold: Side) -> None:
        counters = self._words
        counters["relation"].add([word.deprel for word in gold.words])
        counters["arc_length"].add([word.head and word.head - word.id for word in gold.words])
        counters["depth"].add(gold.depths)
        for sentence in gold.sentences:
            counters["sentence_length"].add([len(sentence.words)] * len(sentence.words))

    def add_edges(self, rows: Sequence[str]) -> None:
        self._edges.add(rows)

    def add_errors(self, errors: list[Mismatch]) -> None:
        self._missed.add([row for error in errors if error.is_gold for row in error.rows])
        self._spurious.add([row for error in errors if not error.is_gold for row in error.rows])

    def table(self, name: str) -> dict[str, Counts]:
        rows = dict.fromkeys((*ENHANCEMENTS, _COPIED), Counts()) if name == ENHANCEMENT else {}
        totals = _rows_of(name, self._edges)
        if name in LAS_TABLES:
            totals = [(_ROW_OF[name](v), n) for v, n in self._words[name].counts().most_common()]
        changes = [(row, n, n, n) for row, n in totals]
        changes += [(row, -n, 0, -n) for row, n in _rows_of(name, self._missed)]
        changes += [(row, 0, 0, n) for row, n in _rows_of(name, self._spurious)]
        for row, *change in changes:
            rows[row] = rows.get(row, Counts()) + Counts(*change)
        return {row: rows[row] for row in _ROW_ORDER.get(name, rows) if row in rows}

    def errors_from_trees(self) -> float | None:
        edges = sum(self.table(ENHANCEMENT).values(), Counts())
        errors = edges.gold + edges.system - 2 * edges.correct
        from_trees = self._missed.counts()[FROM_TREE] + self._spurious.counts()[FROM_TREE]
        return from_trees / errors if errors else None


def _rows_of(table: str, counter: _BatchedCounter) -> list[tuple[str, int]]:
    parts = ((key.partition("/"), count) for key, count in counter.counts().items())
    return [(row, count) for (name, _, row), count in parts if name == table]


@lru_cache(maxsize=10_000)
def _row_key(table: str, value: str | int) -> str:
    return f"{table}/{_ROW_OF[table](value)}"


def word_rows(side: Side, place: int) -> Sequence[str]:
    """A word's row in each of the `LAS_TABLES`."""
    word, length = side.words[place - 1], len(side.sentence_at(place).words)
    step = word.head and word.head - word.id
    return tuple(map(_row_key, LAS_TABLES, (word.deprel, step, length, side.depths[place - 1])))


@lru_cache(maxsize=10_000)
def argument_role(label: str) -> str:
    """An argument's role, marked if its predicate is elided. It is empty for any other edge."""
    _, gap, last = label.rpartition(">")
    role = role_of(last)
    return gap + role if role else ""


def argument_rows(edges: Iterable[CollapsedEdge], side: Side, table: str) -> list[str]:
    """The row of each of those edges that lead to an argument."""
    depths = side.depths
    return [_row_key(table, depths[place - 1]) for _, place, label in edges if argument_role(label)]


def enhancement_rows(edges: Iterable[CollapsedEdge], side: Side) -> list[str]:
    """Which enhancement each edge stands for, as told from its place in the basic tree."""
    words, heads, copied = side.words, side.heads, f"{ENHANCEMENT}/{_COPIED}"
    return [
        copied
        if head == heads[dependent - 1] and label == words[dependent - 1].deprel
        else f"{ENHANCEMENT}/{_enhancement_of((head, dependent, label), side)}"
        for head, dependent, label in edges
    ]


def _enhancement_of(edge: CollapsedEdge, side: Side) -> str:
    """For an edge that is not in the basic tree: one of `ENHANCEMENTS`, or `_OTHER`."""
    head, dependent, label = edge
    word, relation = side.words[dependent - 1], universal(label)
    if ">" in label:
        return "gapping"
    if relation == "ref":
        return "relative"
    if head == side.heads[dependent - 1]:
        return "case" if relation == universal(word.deprel) else _OTHER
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
    return "governors" if first != dependent else _OTHER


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
