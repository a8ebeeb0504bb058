"""Confidence intervals, and a paired bootstrap test of each system against the first."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array

from udgraph.evaluation.scorer import METRICS, Scorer

CHAINS = "Compchains"
CONFIDENCE = 0.95

_Array = NDArray[Any]


class Estimate(NamedTuple):
    low: float
    high: float
    p_value: float | None
    """The chance of so large a difference from the first system, were the two equally good."""


def bootstrap(scorers: Sequence[Scorer], resamples: int, seed: int) -> list[dict[str, Estimate]]:
    """For each system, an estimate of each metric's F1, and of the weighted F1 of `CHAINS`.

    What is resampled are the stretches at whose ends every file ends a sentence.
    """
    rows = [np.array(scorer.counts, float).reshape(-1, len(METRICS), 3) for scorer in scorers]
    ends = [row[:, METRICS.index("Sentences"), 1].cumsum() for row in rows]
    common = np.array(sorted(set.intersection(*map(set, ends))))
    if not len(common):
        return [{} for _ in scorers]
    tables = [
        _counts_by_unit(row, scorer, np.searchsorted(common, end))
        for row, scorer, end in zip(rows, scorers, ends, strict=True)
    ]
    generator = np.random.default_rng(seed)
    draws = []
    for _ in range(resamples):
        weights = np.bincount(generator.integers(len(common), size=len(common)), None, len(common))
        draws.append([_scores(table @ weights) for table in tables])
    samples: _Array = np.array(draws)  # [resamples, systems, scores]
    actual = np.array([_scores(table @ np.ones(len(common))) for table in tables])
    low, high = np.quantile(samples, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2], axis=0)
    gain = actual - actual[0]
    as_large = np.abs(samples - samples[:, :1] - gain) >= np.abs(gain) - 1e-12
    p_values = (as_large.sum(axis=0) + 1) / (resamples + 1)
    return [
        {
            name: Estimate(
                float(low[s, i]), float(high[s, i]), float(p_values[s, i]) if s else None
            )
            for i, name in enumerate((*METRICS, CHAINS))
        }
        for s in range(len(scorers))
    ]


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
