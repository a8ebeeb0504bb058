"""The statistics of a study: correlation, logistic regression and seriation."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import optimize, special
from scipy.cluster import hierarchy


class LengthEffect(NamedTuple):
    slope: float
    """The change in the log-odds of a right chain, for a unit of log length."""
    auc: float


def r_squared(xs: Sequence[float | None], ys: Sequence[float | None]) -> float | None:
    """Over the pairs that have both values; None if they are too few, or do not vary."""
    pairs = np.array([pair for pair in zip(xs, ys, strict=True) if None not in pair], float)
    if len(pairs) < 3 or not np.ptp(pairs, axis=0).all():
        return None
    return float(np.corrcoef(pairs.T)[0, 1] ** 2)


def length_effect(lengths: Sequence[int], right: Sequence[bool]) -> LengthEffect | None:
    """A logistic regression of correctness on log length; None unless both vary."""
    if len(set(right)) < 2 or len(set(lengths)) < 2:
        return None
    x, y = np.log(lengths), np.array(right)
    signs = np.where(y, 1, -1)
    fit = optimize.minimize(lambda w: -special.log_expit(signs * (w[0] + w[1] * x)).mean(), [0, 0])
    scores = fit.x[1] * x
    wrong = np.sort(scores[~y])
    beaten = sum(np.searchsorted(wrong, scores[y], side).mean() for side in ("left", "right")) / 2
    return LengthEffect(float(fit.x[1]), float(beaten / len(wrong)))


def seriate(rows: dict[str, list[float | None]]) -> list[str]:
    """The rows' names, in an order in which similar rows are neighbours."""
    names = list(rows)
    if len(names) < 3:
        return names
    values = np.ma.masked_invalid(np.array(list(rows.values()), float))
    filled = (values - values.mean(axis=0)).filled(0)
    tree = hierarchy.linkage(filled, "average", optimal_ordering=True)
    return [names[index] for index in hierarchy.leaves_list(tree)]
