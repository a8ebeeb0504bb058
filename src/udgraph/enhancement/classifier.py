"""Gradient-boosted trees over rows that mix names and numbers.

LightGBM fits them, and NumPy runs them: importing LightGBM takes longer than most runs do.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, repeat
from math import exp, inf
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

FeatureRow = tuple[Any, ...]
Vocabularies = list[dict[str, int] | None]
"""For each column, the code of each name that it knows, or None if it holds numbers.

The code 0 stands for any unknown name. A new format only appends columns, so an older classifier
reads the first ones.
"""

_ROWS_AT_ONCE = 16
"""The masks of so many rows fit in the processor's cache."""


class Classifier:
    def __init__(self, vocabularies: Vocabularies, trees: str) -> None:
        if "end of trees" not in trees:  # The trees are read later, where no file could be blamed.
            raise ValueError("the trees are incomplete")
        self.vocabularies = vocabularies
        self.trees = trees
        """A LightGBM booster in its text format."""

    def predict(self, rows: Sequence[FeatureRow]) -> list[float]:
        """For each row, the probability that it is right."""
        return [1 / (1 + exp(-score)) for score in self._forest.scores(rows)] if rows else []

    @cached_property
    def _forest(self) -> "_Forest":
        return _Forest(self.trees, self.vocabularies)


class _Split(NamedTuple):
    tree: int
    threshold: float
    """A number goes left if it is no greater."""
    names: int
    """A name goes left if the bit of its code is set."""
    left: int
    right: int
    """The leaves on each side, one bit each."""


class _Forest:
    """All trees at once, after QuickScorer (Lucchese et al. 2015).

    Each split rules out the leaves on the side that a value does not take. So each value of each
    column has a mask of the leaves that remain, and a row's masks leave one leaf in every tree.
    """

    def __init__(self, text: str, vocabularies: Vocabularies) -> None:
        sections = text.partition("end of trees")[0].split("\nTree=")[1:]
        trees = [dict(line.split("=") for line in s.split("\n")[1:] if line) for s in sections]
        leaves = [list(map(float, tree["leaf_value"].split())) for tree in trees]
        width = max(map(len, leaves))
        self._values = np.array([values + [0.0] * (width - len(values)) for values in leaves])
        self._first_leaves = np.arange(len(trees)) * width
        all_leaves = np.array([2 ** len(v) - 1 for v in leaves], np.min_scalar_type(2**width - 1))
        splits = defaultdict(list)
        for number, tree in enumerate(trees):
            for column, split in _splits(tree, number):
                splits[column].append(split)
        self._names: dict[int, tuple[dict[str, int], int]] = {}
        """For each column of names that is tested: the mask of each name, and of any other."""
        self._numeric: list[int] = []
        masks, count, steps, step_masks = [all_leaves[None]], 1, [], list[int]()
        for column, tests in sorted(splits.items()):
            if (vocabulary := vocabularies[column]) is None:
                ends = [*sorted({split.threshold for split in tests}), inf]
                goes_left = np.less_equal.outer(ends, [split.threshold for split in tests])
                steps += [complex(len(self._numeric), end) for end in ends]
                step_masks += range(count, count + len(ends))
                self._numeric.append(column)
            else:
                goes_left = _names_going_left(tests, len(vocabulary))
                self._names[column] = {n: count + code for n, code in vocabulary.items()}, count
            masks.append(_masks(tests, goes_left, all_leaves))
            count += len(goes_left)
        self._masks = np.concatenate(masks)
        # Complex numbers sort by their real part first, so one search serves all the columns.
        self._steps, self._step_masks = np.array(steps, complex), np.array(step_masks, np.intp)

    def scores(self, rows: Sequence[FeatureRow]) -> list[float]:
        numbers = self._mask_numbers(list(zip(*rows, strict=True)), len(rows))
        parts = (numbers[:, at : at + _ROWS_AT_ONCE] for at in range(0, len(rows), _ROWS_AT_ONCE))
        reached = np.concatenate([np.bitwise_and.reduce(self._masks.take(p, 0)) for p in parts])
        values = self._values.take(self._first_leaves + np.bitwise_count(reached - 1))
        # Unlike `sum`, this adds in LightGBM's order, whatever the size of the batch.
        return list(values.cumsum(axis=1)[:, -1].tolist())

    def _mask_numbers(self, columns: list[tuple[Any, ...]], rows: int) -> NDArray[np.intp]:
        """[masks, rows]: those that each row's values select, after the one of all leaves."""
        names = [
            map(known.get, columns[column], repeat(other))
            for column, (known, other) in self._names.items()
        ]
        of_names = np.fromiter(chain(repeat(0, rows), *names), np.intp).reshape(-1, rows)
        numbers = chain.from_iterable([columns[column] for column in self._numeric])
        # The trees were fitted on numbers of single precision.
        values = np.fromiter(numbers, np.single).astype(float).reshape(-1, rows)
        found = self._steps.searchsorted(np.arange(len(values))[:, None] + 1j * values)
        return np.concatenate([of_names, self._step_masks[found]])


def _splits(tree: dict[str, str], number: int) -> Iterator[tuple[int, _Split]]:
    """Each split of a tree, with the column that it tests."""
    columns, kinds, lefts, rights, bounds, words = (
        list(map(int, tree.get(key, "").split()))
        for key in (
            *("split_feature", "decision_type", "left_child", "right_child"),
            *("cat_boundaries", "cat_threshold"),
        )
    )
    thresholds = tree["threshold"].split()
    below = {~leaf: 1 << leaf for leaf in range(len(columns) + 1)}
    for node in reversed(range(len(columns))):  # A split comes after its parent.
        left, right = below[lefts[node]], below[rights[node]]
        below[node] = left | right
        threshold, names = float(thresholds[node]), 0
        if kinds[node] & 1:  # The split is on names, and its threshold says which set it uses.
            for word in reversed(words[bounds[int(threshold)] : bounds[int(threshold) + 1]]):
                names = names << 32 | word
        yield columns[node], _Split(number, threshold, names, left, right)


def _names_going_left(splits: list[_Split], names: int) -> NDArray[np.bool_]:
    """[codes, splits]"""
    size = names // 8 + 1
    packed = b"".join(split.names.to_bytes(size, "little") for split in splits)
    bits = np.unpackbits(np.frombuffer(packed, np.uint8).reshape(-1, size), 1, bitorder="little")
    return bits.T.astype(bool)


def _masks(
    splits: list[_Split], goes_left: NDArray[np.bool_], all_leaves: NDArray[Any]
) -> NDArray[Any]:
    """[values, trees]: the leaves that a column's splits leave to each of its values."""
    left, right = np.array([(split.left, split.right) for split in splits], all_leaves.dtype).T
    trees, starts = np.unique([split.tree for split in splits], return_index=True)
    masks = np.tile(all_leaves, (len(goes_left), 1))
    masks[:, trees] &= ~np.bitwise_or.reduceat(np.where(goes_left, right, left), starts, axis=1)
    return masks
