"""Fits a classifier with LightGBM."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from udgraph.enhancement.classifier import Classifier, FeatureRow, Vocabularies
from udgraph.errors import UdgraphError, first_line

_LEAST_COUNT = 4
_MOST_NAMES = 200
_STATISTICS = re.compile(r"(?m)^(tree_sizes|split_gain|leaf_(weight|count)|internal_\w+)=.*\n")
_PARAMETERS = {
    "objective": "binary",
    "learning_rate": 0.1,
    "min_data_in_leaf": 5,
    "min_sum_hessian_in_leaf": 0.05,
    "min_data_in_bin": 1,
    "min_data_per_group": 5,
    "cat_smooth": 5,
    "cat_l2": 5,
    "max_cat_to_onehot": 8,
    "lambda_l2": 1.0,
    "feature_fraction": 0.5,
    "max_bin": 63,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
}


@dataclass
class Examples:
    counts: Counter[tuple[FeatureRow, bool]] = field(default_factory=Counter)

    def add(self, row: FeatureRow, right: bool, weight: int = 1) -> None:
        self.counts[row, right] += weight

    @classmethod
    def pooled(cls, parts: Iterable["Examples"]) -> "Examples":
        pool = cls()
        for part in parts:
            pool.counts.update(part.counts)
        return pool

    def fit(self, trees: int, leaves: int, start: Classifier | None = None) -> Classifier | None:
        """More trees after those of `start`. None are added unless some examples differ."""
        if len({right for _, right in self.counts}) < 2 or not trees:
            return start
        rows = [row for row, _ in self.counts]
        earlier = start.vocabularies if start else repeat(None)
        vocabularies: Vocabularies = list(map(_vocabulary, zip(*rows, strict=True), earlier))
        lightgbm = import_lightgbm()
        data = lightgbm.Dataset(
            encode(rows, vocabularies),
            np.array([right for _, right in self.counts]),
            weight=np.array(list(self.counts.values())),
            categorical_feature=[i for i, codes in enumerate(vocabularies) if codes is not None],
            params=_PARAMETERS,
            free_raw_data=False,
        )
        parameters = _PARAMETERS | {"num_leaves": leaves}
        first_trees = start and lightgbm.Booster(model_str=start.trees)
        booster = lightgbm.train(parameters, data, trees, init_model=first_trees)
        return Classifier(vocabularies, _compact(booster.model_to_string()))


def import_lightgbm() -> Any:
    try:
        import lightgbm
    except OSError as error:  # Its wheels link to the system's OpenMP, and do not bring one.
        cause = first_line(error)
        raise UdgraphError(
            f"LightGBM cannot be loaded ({cause}). It needs the OpenMP library. Install it: "
            "`apt install libgomp1` or `dnf install libgomp` on Linux, `brew install libomp` on "
            "macOS, or the Visual C++ Redistributable on Windows."
        ) from error
    return lightgbm


def encode(rows: Sequence[FeatureRow], vocabularies: Vocabularies) -> NDArray[np.float32]:
    """[rows, columns], with each name as its code."""
    table = np.empty((len(rows), len(vocabularies)), np.float32)
    columns = islice(zip(*rows, strict=True), len(vocabularies))
    for index, (column, codes) in enumerate(zip(columns, vocabularies, strict=True)):
        values = column if codes is None else map(codes.get, column, repeat(0))
        table[:, index] = np.fromiter(values, np.float32, len(rows))
    return table


def _vocabulary(column: tuple[object, ...], known: dict[str, int] | None) -> dict[str, int] | None:
    if not isinstance(column[0], str):
        return None
    common = [name for name, n in Counter(column).most_common(_MOST_NAMES) if n >= _LEAST_COUNT]
    names = dict.fromkeys([*(known or ()), *map(str, common)])
    return {name: code for code, name in enumerate(names, 1)}


def _compact(trees: str) -> str:
    """Without the statistics and the digits that no prediction needs, a third of the size."""
    trees = _STATISTICS.sub("", trees)
    return re.sub(
        r"(?m)^leaf_value=(.*)",
        lambda match: "leaf_value=" + " ".join(f"{float(x):.4f}" for x in match[1].split()),
        trees,
    )
