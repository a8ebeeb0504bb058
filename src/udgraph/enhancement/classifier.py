"""Gradient-boosted trees over rows that mix names and numbers."""

from collections.abc import Sequence
from functools import cached_property
from itertools import islice, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from udgraph.errors import UdgraphError, first_line

FeatureRow = tuple[Any, ...]
Vocabularies = list[dict[str, int] | None]
"""For each column, the code of each name that it knows, or None if it holds numbers."""


class Classifier:
    def __init__(self, vocabularies: Vocabularies, trees: str) -> None:
        if "end of trees" not in trees:  # The booster is read later, where it could not be blamed.
            raise ValueError("the trees are incomplete")
        self.vocabularies = vocabularies
        self.trees = trees
        """A LightGBM booster in its own text format."""

    @cached_property
    def booster(self) -> Any:
        return import_lightgbm().Booster(model_str=self.trees)

    def predict(self, rows: Sequence[FeatureRow]) -> list[float]:
        """For each row, the probability that it is right."""
        if not rows:
            return []
        return list(self.booster.predict(encode(rows, self.vocabularies), num_threads=1).tolist())


def import_lightgbm() -> Any:
    """Only when needed: it is slow to import, and many a short input needs no decision."""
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
    """[rows, columns], in which 0 stands for any unknown name.

    Each format only appends columns, so an older classifier reads the first ones.
    """
    table = np.empty((len(rows), len(vocabularies)), np.float32)
    columns = islice(zip(*rows, strict=True), len(vocabularies))
    for index, (column, codes) in enumerate(zip(columns, vocabularies, strict=True)):
        values = column if codes is None else map(codes.get, column, repeat(0))
        table[:, index] = np.fromiter(values, np.float32, len(rows))
    return table
