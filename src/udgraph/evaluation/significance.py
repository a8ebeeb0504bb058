"""Confidence intervals, and a paired bootstrap test of every pair of systems.

Which systems are best: their scores, and the tests of every pair.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations
from math import comb
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array

from udgraph.evaluation.metrics.graphs import GRAPH_METRICS
from udgraph.evaluation.scorer import METRICS, Scorer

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
    """One system alone has neither estimates nor pairs."""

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


_FEWEST_UNITS = 30

_Array = NDArray[Any]


@dataclass
class Samples:
    """The `SCORES` of one treebank, or their sums over several."""

    actual: _Array
    """[systems, scores]"""
    draws: _Array
    """[resamples, systems, scores]"""
    same_graphs: _Array
    """[systems, systems]: whether two have enhanced scores for the same sentences."""
    units: int
    treebanks: int = 1

    def __add__(self, other: "Samples") -> "Samples":
        # All treebanks are resampled from one seed. Shuffling makes their draws independent.
        shuffled = np.random.default_rng(self.treebanks).permutation(other.draws)
        return Samples(
            self.actual + other.actual,
            self.draws + shuffled,
            self.same_graphs & other.same_graphs,
            self.units + other.units,
            self.treebanks + other.treebanks,
        )


def resample(scorers: Sequence[Scorer], resamples: int, seed: int) -> Samples | None:
    """What is resampled are the stretches at whose ends every file ends a sentence."""
    rows = [np.array(scorer.counts, float).reshape(-1, len(METRICS), 3) for scorer in scorers]
    ends = [row[:, METRICS.index("Sentences"), 1].cumsum() for row in rows]
    common = np.array(sorted(set.intersection(*map(set, ends))))
    if not len(common):
        return None
    units = [np.searchsorted(common, end) for end in ends]
    tables = list(map(_counts_by_unit, rows, scorers, units))
    generator = np.random.default_rng(seed)
    draws = []
    for _ in range(resamples):
        weights = np.bincount(generator.integers(len(common), size=len(common)), None, len(common))
        draws.append([_scores(table @ weights) for table in tables])
    actual = np.array([_scores(table @ np.ones(len(common))) for table in tables])
    gold_edges = [
        np.bincount(unit, row[:, METRICS.index("ELAS"), 1])
        for row, unit in zip(rows, units, strict=True)
    ]
    same_graphs = np.array([[np.array_equal(a, b) for b in gold_edges] for a in gold_edges])
    return Samples(actual, np.array(draws), same_graphs, len(common))


def rank(names: list[str], scores: list[dict[str, float]], samples: Samples) -> Ranking:
    """Each score is tested on the pairs that have it, which are one family for Holm's method."""
    actual, draws = samples.actual / samples.treebanks, samples.draws / samples.treebanks
    low, high = np.quantile(draws, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2], axis=0)
    ranking = Ranking(names, scores, {name: {} for name in names})
    ranking.pairs = {pair: {} for pair in combinations(names, 2)}
    is_uneven = False
    for column, score in enumerate(SCORES):
        having = [s for s in range(len(names)) if score in scores[s] or score == CHAINS]
        tested = {}
        for a, b in combinations(having, 2):
            if score in GRAPH_METRICS and not samples.same_graphs[a, b]:
                is_uneven = True
                continue
            gain = float(actual[b, column] - actual[a, column])
            tested[a, b] = gain, _p_value(gain, draws[:, b, column] - draws[:, a, column])
        adjusted = holm([p_value for _, p_value in tested.values()])
        for ((a, b), test), p_holm in zip(tested.items(), adjusted, strict=True):
            ranking.pairs[names[a], names[b]][score] = PairTest(*test, p_holm)
        for s in having:
            p_value = tested[0, s][1] if (0, s) in tested else None
            estimate = Estimate(float(low[s, column]), float(high[s, column]), p_value)
            ranking.estimates[names[s]][score] = estimate
    ranking.notes = _doubts(samples, is_uneven)
    return ranking


def _p_value(gain: float, drawn_gains: _Array) -> float:
    as_large = np.abs(drawn_gains - gain) >= abs(gain) - 1e-12
    return float((as_large.sum() + 1) / (len(drawn_gains) + 1))


def _doubts(samples: Samples, is_uneven: bool) -> list[str]:
    resamples, pairs = len(samples.draws), comb(len(samples.actual), 2)
    doubts = []
    if is_uneven:
        doubts.append(
            "Systems whose DEPS cover different sentences are not tested or marked on ELAS and "
            "EULAS, which are not comparable between them."
        )
    if samples.units < _FEWEST_UNITS:
        doubts.append(
            f"The tests and intervals are unreliable with under {_FEWEST_UNITS} stretches of text "
            f"to resample, and this has {samples.units}."
        )
    if pairs / (resamples + 1) >= LEVEL:
        doubts.append(
            f"With {resamples} resamples, no difference between {len(samples.actual)} systems "
            "can be significant. Raise --resamples."
        )
    return doubts


def _counts_by_unit(rows: _Array, scorer: Scorer, unit_of: _Array) -> Any:
    """A sparse [3 × (metrics + chains), units]: correct, gold and system counts."""
    stretches, columns = np.nonzero(rows.reshape(len(rows), -1))
    values = rows.reshape(len(rows), -1)[stretches, columns]
    starts: dict[str, int] = {}
    cells = []
    for verdict in scorer.verdicts:
        gold, system = (starts.setdefault(n, 3 * (len(METRICS) + len(starts))) for n in verdict[:2])
        for column in [gold] * verdict.is_right + [gold + 1, system + 2]:
            cells.append((column, verdict.stretch))
    chain_columns, chain_stretches = np.array(cells, int).reshape(-1, 2).T
    places = np.r_[columns, chain_columns], unit_of[np.r_[stretches, chain_stretches]]
    shape = 3 * (len(METRICS) + len(starts)), unit_of[-1] + 1
    return coo_array((np.r_[values, np.ones(len(cells))], places), shape).tocsr()


def _scores(counts: _Array) -> _Array:
    correct, gold, system = counts.reshape(-1, 3).T
    f1 = 2 * correct / np.maximum(gold + system, 1)
    support = gold[len(METRICS) :]
    return np.append(f1[: len(METRICS)], f1[len(METRICS) :] @ support / max(support.sum(), 1))
