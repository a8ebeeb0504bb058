"""Turns text into the segmenter's input arrays, in the same way for training and for parsing."""

import re
import unicodedata
import zlib
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache

import numpy as np

from udgraph.parse.encoding import Array, Inputs, fold_typography

WINDOW = 360
CHARACTER_FEATURES = 6

_RUNS = re.compile(r"[^\W\d]+|\d+|.", re.DOTALL)
_CHUNKS = re.compile(r"[^ ]+| ")
_PRIME = np.uint32(0x01000193)


class Boundary(IntEnum):
    """What ends with a character."""

    NOTHING = 0
    TOKEN = 1
    WORD = 2
    """A word within a multiword token: the "o" of "don't"."""
    CONTRACTION = 3
    """A multiword token whose words do not spell it: French "du"."""


def feature_hashes(text: str) -> Array:
    """[characters, CHARACTER_FEATURES]: each one's class, itself, and the text around it."""
    text = fold_typography(text)
    codes = np.frombuffer(text.encode("utf-32-le"), np.uint32)
    padded = np.zeros(len(codes) + 2, np.uint32)
    padded[1:-1] = codes
    hashes = np.empty((len(codes), CHARACTER_FEATURES), np.uint32)
    hashes[:, 0] = list(map(_category, text))
    hashes[:, 1] = codes
    hashes[:, 2] = codes * _PRIME + padded[2:]
    hashes[:, 3] = hashes[:, 2] * _PRIME + padded[:-2]
    for column, pattern in ((4, _RUNS), (5, _CHUNKS)):
        parts = pattern.findall(text)
        part_hashes = [zlib.crc32(part.lower().encode()) for part in parts]
        hashes[:, column] = np.repeat(part_hashes, list(map(len, parts)))
    return hashes * np.uint32(8) + np.arange(CHARACTER_FEATURES, dtype=np.uint32)


def feature_ids(text: str, known: Array) -> Array:
    """Each feature's place in the sorted array `known`, counted from 1; 0 for an unknown one."""
    hashes = feature_hashes(text)
    places = np.searchsorted(known, hashes).clip(max=len(known) - 1)
    return np.where(known[places] == hashes, places + 1, 0)


def character_batch(rows: Sequence[Array], languages: Sequence[int]) -> Inputs:
    """`features` [B, T, CHARACTER_FEATURES], `lengths` [B] and `languages` [B]."""
    return {
        "features": padded_stack(rows, 0),
        "lengths": np.array([len(row) for row in rows], np.int64),
        "languages": np.array(languages, np.int64),
    }


def padded_stack(rows: Sequence[Array], padding: int) -> Array:
    stack = np.full((len(rows), max(map(len, rows)), *rows[0].shape[1:]), padding, np.int64)
    for index, row in enumerate(rows):
        stack[index, : len(row)] = row
    return stack


@lru_cache(maxsize=4096)
def _category(character: str) -> int:
    return zlib.crc32(unicodedata.category(character).encode())
