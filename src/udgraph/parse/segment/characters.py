"""Turns text into the segmenter's input arrays, in the same way for training and for parsing."""

import re
import unicodedata
import zlib
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial

import numpy as np

from udgraph.models.networks.runtime import (
    Array,
    Inputs,
    Runner,
    batches_by_size,
    padded_stack,
    windows,
)
from udgraph.models.networks.word_pieces import Translation, fold_typography

CHARACTER_FEATURES = 6

WINDOW = 360
_MARGIN = 60
_BATCH, _MOST_PADDING = 3200, 120
_RUNS = re.compile(r"[^\W\d]+|\d+|.", re.DOTALL)
_CHUNKS = re.compile(r"[^ \0]+|.")
_LONGEST_SHAPE = 40
_LONG_REPEATS = (re.compile(r"(.{7}).+"), re.compile(r"(x|X|9{4})\1+"))
"""What a run's shape leaves out, and what a chunk's does."""
_CATEGORY_NAMES = """Cc Cf Cn Co Cs Ll Lm Lo Lt Lu Mc Me Mn Nd Nl No Pc Pd Pe Pf Pi Po Ps
Sc Sk Sm So Zl Zp Zs""".split()  # noqa: SIM905
_CATEGORY_HASHES = np.array([zlib.crc32(name.encode()) for name in _CATEGORY_NAMES], np.uint32)
_PRIME = np.uint32(0x01000193)


def feature_hashes(text: str) -> Array:
    """[characters, CHARACTER_FEATURES]: each one's class, itself, and the text around it.

    To its neighbours a NUL is the text's edge, so several texts may be hashed as one.
    """
    text = fold_typography(text)
    codes = codes_of(text)
    padded = np.zeros(len(codes) + 2, np.uint32)
    padded[1:-1] = codes
    hashes = np.empty((len(codes), CHARACTER_FEATURES), np.uint32)
    hashes[:, 0] = _CATEGORY_HASHES[np.frombuffer(text.translate(_CATEGORIES).encode(), np.uint8)]
    hashes[:, 1] = codes
    hashes[:, 2] = codes * _PRIME + padded[2:]
    hashes[:, 3] = hashes[:, 2] * _PRIME + padded[:-2]
    for column, pattern in ((4, _RUNS), (5, _CHUNKS)):
        parts = pattern.findall(text)
        part_hashes = map(zlib.crc32, map(str.encode, map(str.lower, parts)))
        hashes[:, column] = _spread(part_hashes, parts)
    return hashes * np.uint32(8) + np.arange(CHARACTER_FEATURES, dtype=np.uint32)


def shape_hashes(text: str) -> Array:
    """[characters, 2]: stand-ins for the last two features, which new text seldom has in common
    with the treebank. "713-8800" has the shapes "999" and "999-9999"."""
    shaped = text.translate(_SHAPES)
    hashes = np.empty((len(text), 2), np.uint32)
    for column, pattern in enumerate((_RUNS, _CHUNKS)):
        parts = pattern.findall(shaped)
        hashes[:, column] = _spread(map(_SHAPE_HASHES[column], parts), parts)
    return hashes


def _spread(hashes: Iterable[int], parts: list[str]) -> Array:
    """Each part's hash, once for each of its characters."""
    return np.fromiter(hashes, np.uint32).repeat(np.fromiter(map(len, parts), np.intp))


def read_windows(
    network: Runner,
    lengths: Sequence[int],
    inputs: Callable[[list[tuple[int, slice]]], Inputs],
    window: int = WINDOW,
) -> list[list[Array]]:
    """Each of the network's outputs for each text. `inputs` batches stretches of the texts."""
    parts = [
        (i, *part) for i, size in enumerate(lengths) for part in windows(size, window, _MARGIN)
    ]
    sizes = [seen.stop - seen.start for _, seen, _ in parts]
    results: list[list[Array]] = [[] for _ in lengths]
    for batch in batches_by_size(sizes, _BATCH, _MOST_PADDING):
        chosen = [parts[index] for index in batch]
        outputs = network(inputs([(index, seen) for index, seen, _ in chosen]))
        for row, (index, seen, kept) in enumerate(chosen):
            if kept == slice(0, lengths[index]):
                results[index] = [output[row, kept] for output in outputs]
                continue
            results[index] = results[index] or [
                np.empty((lengths[index], *output.shape[2:]), output.dtype) for output in outputs
            ]
            for result, output in zip(results[index], outputs, strict=True):
                result[kept] = output[row, kept.start - seen.start : kept.stop - seen.start]
    return results


def character_batch(rows: Sequence[Array]) -> Inputs:
    """`features` [B, T, CHARACTER_FEATURES] and `lengths` [B]."""
    lengths = np.array([len(row) for row in rows], np.int64)
    return {"features": padded_stack(rows, 0), "lengths": lengths}


def codes_of(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


def spaces_of(text: str) -> Array:
    """Whether each character is a space, and then True for the end of the text."""
    return np.equal(codes_of(text + " "), ord(" "))


def _shape(character: str) -> str:
    if character.isalpha():
        return "X" if character.isupper() else "x"
    return "9" if character.isdigit() else fold_typography(character)


def _shape_hash(column: int, shape: str) -> int:
    short = _LONG_REPEATS[column].sub(r"\1", shape[:_LONGEST_SHAPE])
    return zlib.crc32(short.encode(), column + 1)


_SHAPES = Translation(_shape)
_SHAPE_HASHES = [lru_cache(maxsize=5000)(partial(_shape_hash, column)) for column in (0, 1)]
_CATEGORIES = Translation(
    lambda character: chr(_CATEGORY_NAMES.index(unicodedata.category(character)))
)
