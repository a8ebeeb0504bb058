"""Which systems are best: their scores, their intervals, and the tests of every pair."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import comb
from typing import Any, NamedTuple

from udgraph.evaluation.scorer import METRICS

CHAINS = "Compchains"
SCORES = (*METRICS, CHAINS)
"""What is compared: each metric's F1, and the weighted F1 of compchains."""
CONFIDENCE = 0.95
LEVEL = 0.05


class Estimate(NamedTuple):
    low: float
    high: float
    p_value: float | None
    """The chance of so large a difference from the first system, were the two equally good."""


class PairTest(NamedTuple):
    difference: float
    """The second system's score, less the first's."""
    p_value: float
    p_holm: float
    """Adjusted for the number of pairs that were tested on this score."""


@dataclass
class Ranking:
    """The scores of systems, and their tests. One system alone has neither estimates nor pairs."""

    names: list[str]
    scores: list[dict[str, float]]
    estimates: dict[str, dict[str, Estimate]] = field(default_factory=dict)
    pairs: dict[tuple[str, str], dict[str, PairTest]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def best(self, score: str) -> list[str]:
        """The top system, and those not significantly worse; none unless all were tested."""
        values = {n: s[score] for n, s in zip(self.names, self.scores, strict=True) if score in s}
        if len(values) < 2:
            return []
        top, leaders = max(values, key=values.__getitem__), []
        for name in values:
            tests = self.pairs.get((top, name)) or self.pairs.get((name, top), {})
            if name != top and score not in tests:
                return []
            if name == top or tests[score].p_holm >= LEVEL:
                leaders.append(name)
        return leaders

    def bootstrap_json(self, name: str) -> dict[str, Any]:
        return {score: e._asdict() for score, e in self.estimates.get(name, {}).items()}

    def to_json(self) -> dict[str, Any]:
        pairs = [
            {"first": first, "second": second, "tests": {s: t._asdict() for s, t in tests.items()}}
            for (first, second), tests in self.pairs.items()
        ]
        best = {score: leaders for score in SCORES if (leaders := self.best(score))}
        return {"pairs": pairs, "best": best, "notes": self.notes}


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down adjustment, in the order given."""
    adjusted, floor = [0.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[index] = floor = max(floor, min((len(p_values) - rank) * p_values[index], 1.0))
    return adjusted


def enough_resamples(systems: int) -> int:
    """Holm's method multiplies the least p, 1 / resamples, by the number of pairs."""
    return max(1000, 40 * comb(systems, 2))
