"""The breakdowns: scores by relation, arc length, sentence length, depth and enhancement.

A row is named with its table, as in `relation/obj`. The gold items of each row are counted here,
and the metrics file their errors under the same rows.
"""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise

import numpy as np

from udgraph.conllu import universal
from udgraph.conllu.coded import CodedColumn, Codes, Mask
from udgraph.enhancement import ENHANCEMENTS
from udgraph.evaluation.batch import Edges, Words
from udgraph.evaluation.metrics.counts import Counts
from udgraph.evaluation.metrics.errors import Errors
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


class _Bins:
    """Names for ranges of a number, given by where each range ends."""

    def __init__(self, lowest: int, *ends: int) -> None:
        self._ends = ends
        bounds = [(low + 1, high) for low, high in pairwise([lowest - 1, *ends])]
        self.names = [str(low) if low == high else f"{low}-{high}" for low, high in bounds]
        self.names.append(f"{ends[-1] + 1}+")

    def rows(self, table: str, numbers: Codes) -> CodedColumn:
        names = ["", *(f"{table}/{name}" for name in self.names)]
        return CodedColumn(np.searchsorted(self._ends, numbers) + 1, names)


_ARC_LENGTH = _Bins(0, 0, 1, 2, 4, 7, 12)
_ARC_LENGTH.names[0] = "root"
_SENTENCE_LENGTH = _Bins(1, 5, 10, 20, 30, 50)
_DEPTH = _Bins(0, 0, 1, 2, 3)
_ROW_ORDER = {
    "arc_length": _ARC_LENGTH.names,
    "sentence_length": _SENTENCE_LENGTH.names,
    ENHANCEMENT: [*ENHANCEMENTS, _OTHER, _COPIED],
    **dict.fromkeys(("depth", ARGUMENTS, TREE_ARGUMENTS), _DEPTH.names),
}


class Breakdowns:
    """An item that is right counts in the row that it has in the gold data."""

    def __init__(self) -> None:
        self._totals, self._missed, self._spurious = Counter[str](), Counter[str](), Counter[str]()
        self._deprels = Counter[str]()
        self._relations: dict[str, None] = {}
        """Those of either side, as they first occur."""

    def add_words(self, words: Words) -> None:
        self.add_gold([rows.at(words.is_gold) for rows in word_rows(words)])
        deprels = words.deprel.at(words.is_gold)
        codes, firsts, counts = np.unique(deprels.codes, return_index=True, return_counts=True)
        for place in np.argsort(firsts).tolist():
            self._deprels[deprels.names[codes[place]]] += int(counts[place])
        self._relations.update(dict.fromkeys(words.relation.names))

    def add_gold(self, tables: Iterable[CodedColumn]) -> None:
        for rows in tables:
            self._totals.update(rows.counts())

    def add_errors(self, errors: Errors, words: Words) -> None:
        if len(errors.at):
            is_gold = words.is_gold[errors.at]
            for rows in errors.rows:
                self._missed.update(rows.at(is_gold).counts())
                self._spurious.update(rows.at(~is_gold).counts())

    def table(self, name: str) -> dict[str, Counts]:
        """The commonest relations come first, and the rows of other tables have a fixed order."""
        commonest = (universal(deprel) for deprel, _ in self._deprels.most_common())
        table = {}
        for row in _ROW_ORDER.get(name) or [*commonest, *self._relations]:
            key = f"{name}/{row}"
            correct = self._totals[key] - self._missed[key]
            counts = Counts(correct, self._totals[key], correct + self._spurious[key])
            if counts != Counts() or (name == ENHANCEMENT and row != _OTHER):
                table[row] = counts
        return table

    def errors_from_trees(self) -> float | None:
        edges = sum(self.table(ENHANCEMENT).values(), Counts())
        errors = edges.gold + edges.system - 2 * edges.correct
        return (self._missed[FROM_TREE] + self._spurious[FROM_TREE]) / errors if errors else None


def word_rows(words: Words) -> list[CodedColumn]:
    """Each word's row in each of the `LAS_TABLES`."""
    relation, arc_length, sentence_length, depth = LAS_TABLES
    steps = np.where(words.head > 0, np.abs(words.head - words.index), 0)
    return [
        words.relation.mapped(f"{relation}/{name}" for name in words.relation.names),
        _ARC_LENGTH.rows(arc_length, steps),
        _SENTENCE_LENGTH.rows(sentence_length, words.length),
        _DEPTH.rows(depth, words.depth),
    ]


@lru_cache(maxsize=10_000)
def argument_role(label: str) -> str:
    """An argument's role, marked if its predicate is elided. It is empty for any other edge."""
    _, gap, last = label.rpartition(">")
    role = role_of(last)
    return gap + role if role else ""


def argument_rows(edges: Edges, table: str) -> CodedColumn:
    """The row that each edge has if it leads to an argument."""
    return _DEPTH.rows(table, edges.words.depth[edges.dependent])


def enhancement_rows(edges: Edges) -> CodedColumn:
    """Which enhancement each edge stands for, as told from its place in the basic tree."""
    words, head, dependent, label = edges
    above, relation = words.head, label.mapped(map(universal, label.names))
    is_conjunct = words.relation.among("conj")
    firsts = _first_conjuncts(words)
    first, first_head = firsts[dependent], firsts[head]
    is_basic, is_subject = head == above[dependent], relation.among("nsubj", "csubj")
    is_controlled = label.satisfies(lambda name: ":xsubj" in name)
    is_controlled |= words.relation.among("xcomp")[first_head]
    cases = (
        (_COPIED, is_basic & label.equals(words.deprel.at(dependent))),
        ("gapping", label.satisfies(lambda name: ">" in name)),
        ("relative", relation.among("ref")),
        ("case", is_basic & relation.equals(words.relation.at(dependent))),
        (_OTHER, is_basic),
        ("governors", (head == 0) | ((first != dependent) & (above[first] == head))),
        ("relative", _is_within_clause_on(words, np.where(is_basic, 0, head), dependent, first)),
        ("control", is_subject & is_controlled),
        ("dependents", (first_head != head) | is_conjunct[above[first]]),
        ("control", is_subject),
        ("governors", first != dependent),
        (_OTHER, np.ones(len(head), bool)),
    )
    first_that_holds = np.argmax([holds for _, holds in cases], axis=0)
    return CodedColumn.of(f"{ENHANCEMENT}/{name}" for name, _ in cases).at(first_that_holds)


def _first_conjuncts(words: Words) -> Codes:
    step = np.where(words.relation.among("conj") & (words.head > 0), words.head, words.index)
    firsts = words.index
    for _ in range(_FARTHEST_STEPS):
        firsts = step[firsts]
    return firsts


def _is_within_clause_on(words: Words, places: Codes, noun: Codes, other_noun: Codes) -> Mask:
    """For each of these words, whether it lies in a clause that modifies one of its two nouns."""
    is_clause = words.relation.among("acl") | words.deprel.satisfies(lambda name: "relcl" in name)
    is_within = np.zeros(len(places), bool)
    asked = np.flatnonzero(places)
    places = places[asked]
    for _ in range(_FARTHEST_STEPS):
        above = words.head[places]
        has_arrived = (above == noun[asked]) | (above == other_noun[asked])
        is_within[asked[has_arrived]] = is_clause[places[has_arrived]]
        goes_on = ~has_arrived & (above > 0)
        asked, places = asked[goes_on], above[goes_on]
    return is_within
