"""What goes into a network: named arrays, in padded batches and overlapping windows."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Inputs = dict[str, Array]
Runner = Callable[[Inputs], Sequence[Array]]
"""A network: ONNX Runtime's when parsing, PyTorch's when training."""


def windows(length: int, size: int) -> Iterator[tuple[slice, slice]]:
    """Overlapping stretches of at most `size` to read, each with the part of it to keep."""
    margin = size // 6
    kept_from = 0
    while kept_from < length:
        start = max(kept_from - margin, 0)
        stop = min(start + size, length)
        kept_to = stop if stop == length else stop - margin
        yield slice(start, stop), slice(kept_from, kept_to)
        kept_from = kept_to


def batches_by_size(sizes: Sequence[float], budget: int) -> Iterator[list[int]]:
    """Indices of items of like size, in batches whose padded size stays within `budget`."""
    batch: list[int] = []
    for index in sorted(range(len(sizes)), key=sizes.__getitem__):
        if batch and (len(batch) + 1) * sizes[index] > budget:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def padded_stack(rows: Sequence[Array], padding: int, dtype: type = np.int64) -> Array:
    shape = (len(rows), max(map(len, rows)), *rows[0].shape[1:])
    stack: Array = np.full(shape, padding, dtype)
    for index, row in enumerate(rows):
        stack[index, : len(row)] = row
    return stack


def places_among(known: Array, hashes: Array) -> Array:
    """Each hash's place in the sorted array `known`, counted from 1; 0 for an unknown one."""
    places = np.searchsorted(known, hashes).clip(max=len(known) - 1)
    return np.where(known[places] == hashes, places + 1, 0)
