"""A column of many words as an array, so that what depends on a value is found once for each."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.int64]
Mask = NDArray[np.bool_]


class CodedColumn(NamedTuple):
    codes: Codes
    """For each word, the place of its value in `names`."""
    names: list[str]
    """The empty string, which stands for no value, and then the others as they first occur."""

    @classmethod
    def of(cls, values: Iterable[str]) -> "CodedColumn":
        places = defaultdict(count(1).__next__, {"": 0})
        return cls(np.fromiter(map(places.__getitem__, values), np.int64), list(places))

    def mapped(self, names: Iterable[str]) -> "CodedColumn":
        """With each name replaced by its counterpart."""
        table = CodedColumn.of(names)
        return CodedColumn(table.codes[self.codes], table.names)

    def at(self, words: Codes | Mask) -> "CodedColumn":
        return CodedColumn(self.codes[words], self.names)

    def only(self, kept: Mask) -> "CodedColumn":
        """With no value for the other words."""
        return CodedColumn(self.codes * kept, self.names)

    def satisfies(self, test: Callable[[str], object]) -> Mask:
        return np.fromiter(map(test, self.names), bool)[self.codes]

    def among(self, *names: str) -> Mask:
        return self.satisfies(names.__contains__)

    def equals(self, other: "CodedColumn") -> Mask:
        places = {name: code for code, name in enumerate(self.names)}
        translated = np.array([places.get(name, -1) for name in other.names])
        is_same: Mask = self.codes == translated[other.codes]
        return is_same

    def counts(self) -> dict[str, int]:
        """Of the values that occur."""
        counts = zip(self.names, np.bincount(self.codes).tolist(), strict=False)
        return {name: times for name, times in counts if name and times}
