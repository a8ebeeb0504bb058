"""A finding, and how the candidate corrections of one word add up to it."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from udgraph.conllu import NodeId, Sentence
from udgraph.conllu.nodes import format_id

LEAST_SCORE = 0.05
LEAST_ODDS = 0.01
"""A weaker candidate is not worth weighing with others."""

_AGREEMENT = 5
"""How much likelier an error is if a second kind of evidence suggests the same correction."""

Pattern = tuple[Hashable, Hashable]
"""A kind of departure, and the key under which the occasions for it are counted."""

_ERROR_RATE = 0.02
"""Departures that are this rare are as likely to be errors as not."""
_PRESUMED = 3
"""How many cases a presumption counts for, against the treebank's own."""
_MOST_ODDS = 5.0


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


class Candidate(NamedTuple):
    sentence: int
    """Its place among all that are checked."""
    node: NodeId
    kind: str
    column: str
    suggested: str
    why: str
    odds: float


def ranked(candidates: Iterable[Candidate], sentences: list[Sentence]) -> list[Finding]:
    """One finding for each doubtful word, the likeliest first."""
    by_word: dict[tuple[int, NodeId], list[Candidate]] = defaultdict(list)
    for candidate in candidates:
        by_word[candidate.sentence, candidate.node].append(candidate)
    weighed = []
    for _, own in sorted(by_word.items()):
        best = max(own, key=lambda candidate: candidate.odds)
        alike = [d for d in own if (d.column, d.suggested) == (best.column, best.suggested)]
        kinds = {candidate.kind for candidate in alike}
        odds = sum(candidate.odds for candidate in own) * _AGREEMENT ** (len(kinds) - 1)
        if (score := odds / (1 + odds)) >= LEAST_SCORE:
            others = {d.kind: d.why for d in alike if d.kind != best.kind}
            weighed.append((score, best._replace(why=" ".join([best.why, *others.values()]))))
    weighed.sort(key=lambda pair: -pair[0])
    return [_finding(c, score, sentences[c.sentence]) for score, c in weighed]


def _finding(candidate: Candidate, score: float, sentence: Sentence) -> Finding:
    place, index = candidate.node
    line = sentence.line_of(place)
    if index:
        node = next(node for node in sentence.empty_nodes if node.id == candidate.node)
        line += line and index + (0 if place else len(sentence.comments) - 1)
    word = node if index else sentence.words[place - 1]
    return Finding(
        *(sentence.source, sentence.sent_id, line, format_id(candidate.node) if index else place),
        *(
            word.form,
            candidate.kind,
            candidate.column,
            str(getattr(word, candidate.column.lower())),
        ),
        *(candidate.suggested, candidate.why, round(score, 4), sentence),
    )


class Deviations:
    def __init__(self) -> None:
        self.occasions: Counter[Hashable] = Counter()
        self._departures: list[tuple[Candidate, float, tuple[Pattern, ...]]] = []

    def depart(self, candidate: Candidate, presumed: float, *patterns: Pattern) -> None:
        """`presumed` is how often such a departure is right, before this treebank is seen."""
        self._departures.append((candidate, presumed, patterns))

    def candidates(self) -> Iterator[Candidate]:
        """Each with its odds scaled by how rare its commonest pattern is."""
        counts = Counter(pattern for _, _, patterns in self._departures for pattern in patterns)
        for candidate, presumed, patterns in self._departures:
            rates = (
                (counts[pattern] - 1 + _PRESUMED * presumed)
                / (self.occasions[pattern[1]] + _PRESUMED)
                for pattern in patterns
            )
            rate = max(*rates, presumed / 3, _ERROR_RATE / _MOST_ODDS)
            if (odds := candidate.odds * _ERROR_RATE / rate) >= LEAST_ODDS:
                yield candidate._replace(odds=odds)
