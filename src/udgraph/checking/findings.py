"""Tells slips from habits: a treebank that often departs in one way means to.

A finding, and how the doubts about one word add up to it.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from udgraph.conllu import NodeId, Sentence
from udgraph.conllu.nodes import format_id

LEAST_SCORE = 0.05
LEAST_ODDS = 0.01
"""A weaker doubt is not worth weighing with others."""

_AGREEMENT = 5
"""How much likelier an error is if a second kind of evidence suggests the same correction."""


@dataclass(frozen=True)
class Finding:
    """A likely error. `found` and `suggested` are values of `column`, on the word's `line`.

    `word` is the ID of a word, or that of an empty node as a string. `score` runs from 0 to 1,
    and ranks the findings; it is no exact probability.
    """

    path: str
    sent_id: str | None
    line: int
    word: int | str
    form: str
    kind: str
    column: str
    found: str
    suggested: str
    why: str
    score: float
    sentence: Sentence = field(repr=False, compare=False)

    def to_json(self) -> dict[str, Any]:
        """All but the sentence."""
        return {name: value for name, value in vars(self).items() if name != "sentence"}


class Doubt(NamedTuple):
    sentence: int
    """Its place among all that are checked."""
    node: NodeId
    kind: str
    column: str
    suggested: str
    why: str
    odds: float


def ranked(doubts: Iterable[Doubt], sentences: list[Sentence]) -> list[Finding]:
    """One finding for each doubtful word, the likeliest first."""
    by_word: dict[tuple[int, NodeId], list[Doubt]] = defaultdict(list)
    for doubt in doubts:
        by_word[doubt.sentence, doubt.node].append(doubt)
    weighed = []
    for _, own in sorted(by_word.items()):
        best = max(own, key=lambda doubt: doubt.odds)
        alike = [d for d in own if (d.column, d.suggested) == (best.column, best.suggested)]
        kinds = {doubt.kind for doubt in alike}
        odds = sum(doubt.odds for doubt in own) * _AGREEMENT ** (len(kinds) - 1)
        if (score := odds / (1 + odds)) >= LEAST_SCORE:
            others = {d.kind: d.why for d in alike if d.kind != best.kind}
            weighed.append((score, best._replace(why=" ".join([best.why, *others.values()]))))
    weighed.sort(key=lambda pair: -pair[0])
    return [_finding(doubt, score, sentences[doubt.sentence]) for score, doubt in weighed]


def _finding(doubt: Doubt, score: float, sentence: Sentence) -> Finding:
    place, index = doubt.node
    line = sentence.line_of(place)
    if index:
        node = next(node for node in sentence.empty_nodes if node.id == doubt.node)
        line += line and index + (0 if place else len(sentence.comments) - 1)
    word = node if index else sentence.words[place - 1]
    return Finding(
        *(sentence.source, sentence.sent_id, line, format_id(doubt.node) if index else place),
        *(word.form, doubt.kind, doubt.column, str(getattr(word, doubt.column.lower()))),
        *(doubt.suggested, doubt.why, round(score, 4), sentence),
    )


Way = tuple[Hashable, Hashable]
"""A kind of departure, and the key under which the occasions for it are counted."""

_ERROR_RATE = 0.02
"""Departures that are this rare are as likely to be errors as not."""
_PRESUMED = 3
"""How many cases a presumption counts for, against the treebank's own."""
_MOST_ODDS = 5.0


class Habits:
    def __init__(self) -> None:
        self.occasions: Counter[Hashable] = Counter()
        self._departures: list[tuple[Doubt, float, tuple[Way, ...]]] = []

    def depart(self, doubt: Doubt, presumed: float, *ways: Way) -> None:
        """`presumed` is how often such a departure is right, before this treebank is seen."""
        self._departures.append((doubt, presumed, ways))

    def doubts(self) -> Iterator[Doubt]:
        """Each with its odds scaled by how rare its commonest way is."""
        counts = Counter(way for _, _, ways in self._departures for way in ways)
        for doubt, presumed, ways in self._departures:
            rates = (
                (counts[way] - 1 + _PRESUMED * presumed) / (self.occasions[way[1]] + _PRESUMED)
                for way in ways
            )
            rate = max(*rates, presumed / 3, _ERROR_RATE / _MOST_ODDS)
            if (odds := doubt.odds * _ERROR_RATE / rate) >= LEAST_ODDS:
                yield doubt._replace(odds=odds)
