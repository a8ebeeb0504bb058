"""Opens an ONNX file as a function of named arrays, and cuts input into batches and windows."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from math import inf
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from udgraph.models.manifest import reading

Array = NDArray[Any]
Inputs = dict[str, Array]
Runner = Callable[[Inputs], Sequence[Array]]
"""A network: ONNX Runtime's when parsing, PyTorch's when training."""

_MARGINS_IN_A_WINDOW = 6


def windows(length: int, size: int, margin: int = 0) -> Iterator[tuple[slice, slice]]:
    """Overlapping stretches of at most `size` to read, each with the part of it to keep."""
    margin = margin or size // _MARGINS_IN_A_WINDOW
    kept_from = 0
    while kept_from < length:
        start = max(kept_from - margin, 0)
        stop = min(start + size, length)
        kept_to = stop if stop == length else stop - margin
        yield slice(start, stop), slice(kept_from, kept_to)
        kept_from = kept_to


def batches_by_size(
    sizes: Sequence[float], budget: int, most_padding: float = inf
) -> Iterator[list[int]]:
    """Indices of items of like size, in batches whose padded size stays within `budget`.

    `most_padding` is as much as takes the time of one more batch.
    """
    batch: list[int] = []
    filled = 0.0
    for index in sorted(range(len(sizes)), key=sizes.__getitem__):
        padded = len(batch) * sizes[index]
        if batch and (padded + sizes[index] > budget or padded - filled > most_padding):
            yield batch
            batch, filled = [], 0
        batch.append(index)
        filled += sizes[index]
    if batch:
        yield batch


def padded_stack(rows: Sequence[Array], padding: int, dtype: type = np.int64) -> Array:
    shape = (len(rows), max(map(len, rows)), *rows[0].shape[1:])
    stack: Array = np.full(shape, padding, dtype)
    for index, row in enumerate(rows):
        stack[index, : len(row)] = row
    return stack


def padded_join(batches: Sequence[Array], padding: float) -> Array:
    """One batch of several, each of whose other axes is padded to the longest."""
    if len(batches) == 1:
        return batches[0]
    _, *shape = map(max, *(batch.shape for batch in batches))
    joined, start = np.full((sum(map(len, batches)), *shape), padding, batches[0].dtype), 0
    for batch in batches:
        joined[start:][tuple(map(slice, batch.shape))] = batch
        start += len(batch)
    return joined


def places_among(known: Array, hashes: Array) -> Array:
    """Each hash's place in the sorted array `known`, counted from 1; 0 for an unknown one."""
    places = known.searchsorted(hashes)
    return np.where(known.take(places, mode="clip") == hashes, places + 1, 0)


def open_network(path: Path) -> Runner:
    _share_memory()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1  # -j uses processes.
    options.log_severity_level = 4
    options.enable_mem_pattern = False  # Hardly two batches have the same shape.
    options.add_session_config_entry("session.use_env_allocators", "1")
    # Opened by its path, a file can name external weights only within its own folder.
    session = onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
    used = [argument.name for argument in session.get_inputs()]

    def run(inputs: Inputs) -> list[Array]:
        with reading(path.parent):
            return list(session.run(None, {name: inputs[name] for name in used}))

    return run


@cache
def _share_memory() -> None:
    """One pool for all networks. Each would otherwise keep the most that it ever needed."""
    onnxruntime.disable_telemetry_events()  # For a program that imported it before udgraph.
    place = onnxruntime.OrtMemoryInfo(
        "Cpu", onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, onnxruntime.OrtMemType.DEFAULT
    )
    onnxruntime.create_and_register_allocator(place, onnxruntime.OrtArenaCfg(0, -1, -1, -1))
