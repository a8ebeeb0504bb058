"""Fits a classifier."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from udgraph.enhancement.classifier import Classifier, Row, Vocabularies, encode, import_lightgbm

_LEAST_COUNT = 4
_MOST_NAMES = 200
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
    counts: Counter[tuple[Row, bool]] = field(default_factory=Counter)

    def add(self, row: Row, right: bool, weight: int = 1) -> None:
        self.counts[row, right] += weight

    def fit(self, trees: int, leaves: int) -> Classifier | None:
        """None unless there are both right and wrong examples."""
        if len({right for _, right in self.counts}) < 2:
            return None
        rows = [row for row, _ in self.counts]
        vocabularies: Vocabularies = [_vocabulary(column) for column in zip(*rows, strict=True)]
        lightgbm = import_lightgbm()
        data = lightgbm.Dataset(
            encode(rows, vocabularies),
            np.array([right for _, right in self.counts]),
            weight=np.array(list(self.counts.values())),
            categorical_feature=[i for i, codes in enumerate(vocabularies) if codes is not None],
            params=_PARAMETERS,
        )
        booster = lightgbm.train(_PARAMETERS | {"num_leaves": leaves}, data, trees)
        return Classifier(vocabularies, booster.model_to_string())


def _vocabulary(column: tuple[object, ...]) -> dict[str, int] | None:
    if not isinstance(column[0], str):
        return None
    common = [name for name, n in Counter(column).most_common(_MOST_NAMES) if n >= _LEAST_COUNT]
    return {str(name): code for code, name in enumerate(common, 1)}
