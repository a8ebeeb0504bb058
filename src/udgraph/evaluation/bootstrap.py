"""Confidence intervals, and a paired bootstrap test of every pair of systems.

It is imported only for several systems, since NumPy and SciPy take longer than scoring a file.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from math import comb
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array

from udgraph.evaluation.ranking import (
    CHAINS,
    CONFIDENCE,
    LEVEL,
    SCORES,
    Estimate,
    PairTest,
    Ranking,
    holm,
)
from udgraph.evaluation.scorer import METRICS, Scorer

_FEWEST_UNITS = 30

_Array = NDArray[Any]


@dataclass
class Samples:
    """The `SCORES` of one treebank, or their sums over several."""

    actual: _Array
    """[systems, scores]"""
    draws: _Array
    """[resamples, systems, scores]"""
    units: int
    treebanks: int = 1

    def __add__(self, other: "Samples") -> "Samples":
        # All treebanks are resampled from one seed. Shuffling makes their draws independent.
        shuffled = np.random.default_rng(self.treebanks).permutation(other.draws)
        return Samples(
            self.actual + other.actual,
            self.draws + shuffled,
            self.units + other.units,
            self.treebanks + other.treebanks,
        )

    def among(self, has_run: list[bool]) -> "Samples":
        """With a row for each of more systems, in which those without a run score 0."""
        spread = np.eye(len(has_run))[:, has_run]
        return Samples(spread @ self.actual, spread @ self.draws, self.units, self.treebanks)


def resample(scorers: Sequence[Scorer], resamples: int, seed: int) -> Samples | None:
    """What is resampled are the stretches at whose ends every file ends a sentence."""
    if not all(scorer.ends for scorer in scorers):
        return None
    last = max(scorer.ends[-1] for scorer in scorers)
    common = sorted(set.intersection(*(set(scorer.ends) for scorer in scorers)) | {last})
    units = [np.searchsorted(common, scorer.ends) for scorer in scorers]
    tables = [_counts_by_unit(s, u, len(common)) for s, u in zip(scorers, units, strict=True)]
    generator = np.random.default_rng(seed)
    draws = []
    for _ in range(resamples):
        weights = np.bincount(generator.integers(len(common), size=len(common)), None, len(common))
        draws.append([_scores(table @ weights) for table in tables])
    actual = np.array([_scores(table @ np.ones(len(common))) for table in tables])
    return Samples(actual, np.array(draws), len(common))


def rank(names: list[str], scores: list[dict[str, float]], samples: Samples) -> Ranking:
    """Each score is tested on the pairs that have it, which are one family for Holm's method."""
    actual, draws = samples.actual / samples.treebanks, samples.draws / samples.treebanks
    low, high = np.quantile(draws, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2], axis=0)
    ranking = Ranking(names, scores, {name: {} for name in names})
    ranking.pairs = {pair: {} for pair in combinations(names, 2)}
    for column, score in enumerate(SCORES):
        having = [s for s in range(len(names)) if score in scores[s] or score == CHAINS]
        tested = {}
        for a, b in combinations(having, 2):
            gain = float(actual[b, column] - actual[a, column])
            tested[a, b] = gain, _p_value(gain, draws[:, b, column] - draws[:, a, column])
        adjusted = holm([p_value for _, p_value in tested.values()])
        for ((a, b), test), p_holm in zip(tested.items(), adjusted, strict=True):
            ranking.pairs[names[a], names[b]][score] = PairTest(*test, p_holm)
        for s in having:
            p_value = tested[0, s][1] if (0, s) in tested else None
            estimate = Estimate(float(low[s, column]), float(high[s, column]), p_value)
            ranking.estimates[names[s]][score] = estimate
    ranking.notes = _caveats(samples)
    return ranking


def _p_value(gain: float, drawn_gains: _Array) -> float:
    as_large = np.abs(drawn_gains - gain) >= abs(gain) - 1e-12
    return float((as_large.sum() + 1) / (len(drawn_gains) + 1))


def _caveats(samples: Samples) -> list[str]:
    resamples, pairs = len(samples.draws), comb(len(samples.actual), 2)
    caveats = []
    if samples.units < _FEWEST_UNITS:
        caveats.append(
            f"The tests and intervals are unreliable with under {_FEWEST_UNITS} stretches of text "
            f"to resample, and this has {samples.units}."
        )
    if pairs / (resamples + 1) >= LEVEL:
        caveats.append(
            f"With {resamples} resamples, no difference between {len(samples.actual)} systems "
            "can be significant. Raise --resamples."
        )
    return caveats


def _counts_by_unit(scorer: Scorer, unit_of: _Array, units: int) -> Any:
    """A sparse [3 × (metrics + chains), units]: correct, gold and system counts."""
    counts = np.concatenate(scorer.counts, dtype=float)
    rows = counts.transpose(0, 2, 1).reshape(len(counts), -1)
    stretches, columns = np.nonzero(rows)
    values = rows[stretches, columns]
    starts: dict[str, int] = {}
    cells = []
    for verdict in scorer.verdicts:
        gold, system = (starts.setdefault(n, 3 * (len(METRICS) + len(starts))) for n in verdict[:2])
        for column in [gold] * verdict.is_right + [gold + 1, system + 2]:
            cells.append((column, verdict.stretch))
    chain_columns, chain_stretches = np.array(cells, int).reshape(-1, 2).T
    places = np.r_[columns, chain_columns], unit_of[np.r_[stretches, chain_stretches]]
    shape = 3 * (len(METRICS) + len(starts)), units
    return coo_array((np.r_[values, np.ones(len(cells))], places), shape).tocsr()


def _scores(counts: _Array) -> _Array:
    correct, gold, system = counts.reshape(-1, 3).T
    f1 = 2 * correct / np.maximum(gold + system, 1)
    support = gold[len(METRICS) :]
    return np.append(f1[: len(METRICS)], f1[len(METRICS) :] @ support / max(support.sum(), 1))
