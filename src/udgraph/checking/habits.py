"""Tells slips from habits: the more often a treebank departs in one way, the likelier it means to."""

from collections import Counter
from collections.abc import Hashable, Iterator

from udgraph.checking.findings import LEAST_ODDS, Doubt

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
