"""Turns words into the network's input arrays, in the same way for training and for parsing."""

import re
import unicodedata
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

Array = NDArray[Any]
Inputs = dict[str, Array]
Runner = Callable[[Inputs], Sequence[Array]]
"""A network: ONNX Runtime's when parsing, PyTorch's when training."""

CASINGS = 6
SPELLING_BUCKETS = 8192
SPELLING_FEATURES = 6

_MAX_WORD_PIECES = 8
_MAX_WORD_LETTERS = 40
_TYPOGRAPHY = str.maketrans("‘’ʼ“”„‐‑", "'''\"\"\"--")
_REPEATS = re.compile(r"(.)\1{2,}")


def fold_typography(text: str) -> str:
    """Text of the same length with plain quotation marks, as most treebanks have them."""
    return text.translate(_TYPOGRAPHY)


@dataclass(frozen=True)
class PieceSettings:
    """What an encoder expects around and within a row of pieces."""

    start: int
    end: int
    padding: int
    unknown: int
    window: int


@dataclass(frozen=True, slots=True)
class EncodedWord:
    pieces: tuple[int, ...]
    casing: int
    spelling: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class EncodedSentence:
    words: list[EncodedWord]
    language: int

    @property
    def size(self) -> int:
        return sum(len(word.pieces) for word in self.words) + 2


class InputEncoder:
    def __init__(self, tokenizer: Tokenizer, settings: PieceSettings) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # A word that spells "[SEP]" is only a word.
        self.tokenizer = tokenizer
        self.settings = settings
        self._word = lru_cache(maxsize=30_000)(self._encode_word)

    def sentence(self, forms: Sequence[str], language: int) -> EncodedSentence:
        return EncodedSentence([self._word(form) for form in forms], language)

    def batch(self, sentences: Sequence[EncodedSentence]) -> Inputs:
        """The arrays for B sentences of at most N words, read in W windows of L pieces.

        `pieces`, `casings` and `piece_mask` are [W, L]. `first_pieces` and `last_pieces`,
        [B, N + 1], point into the flattened windows; position 0 stands for the root.
        `spellings` is [B, N + 1, SPELLING_FEATURES], and `lengths` and `languages` are [B].
        """
        settings = self.settings
        width = min(max(sentence.size for sentence in sentences), settings.window)
        shape = (len(sentences), max(len(sentence.words) for sentence in sentences) + 1)
        first, last = np.zeros(shape, np.int64), np.zeros(shape, np.int64)
        spellings = np.zeros((*shape, SPELLING_FEATURES), np.int64)
        piece_rows: list[list[int]] = []
        casing_rows: list[list[int]] = []
        for row, sentence in enumerate(sentences):
            words = sentence.words
            pieces = [piece for word in words for piece in word.pieces]
            casings = [word.casing for word in words for _ in word.pieces]
            first[row, 0] = last[row, 0] = len(piece_rows) * width
            places: list[int] = []
            for seen, kept in windows(len(pieces), settings.window - 2):
                offset = len(piece_rows) * width + 1 - seen.start
                places += range(kept.start + offset, kept.stop + offset)
                padding = width - 2 - (seen.stop - seen.start)
                piece_rows.append(
                    [settings.start, *pieces[seen], settings.end] + [settings.padding] * padding
                )
                casing_rows.append([0, *casings[seen], 0] + [-1] * padding)
            position, starts, ends = 0, [], []
            for word in words:
                starts.append(places[position])
                position += len(word.pieces)
                ends.append(places[position - 1])
            span = slice(1, len(words) + 1)
            first[row, span], last[row, span] = starts, ends
            spellings[row, span] = [word.spelling for word in words]
        casing_array = np.array(casing_rows, np.int64)
        return {
            "pieces": np.array(piece_rows, np.int64),
            "casings": casing_array.clip(0),
            "piece_mask": (casing_array >= 0).astype(np.int64),
            "first_pieces": first,
            "last_pieces": last,
            "spellings": spellings,
            "lengths": np.array([len(sentence.words) + 1 for sentence in sentences], np.int64),
            "languages": np.array([sentence.language for sentence in sentences], np.int64),
        }

    def _encode_word(self, form: str) -> EncodedWord:
        if len(form) > _MAX_WORD_LETTERS:
            form = form[: _MAX_WORD_LETTERS - 10] + form[-10:]
        form = fold_typography(unicodedata.normalize("NFC", form))
        # The space makes byte-level tokenizers mark the start of a word.
        pieces = self.tokenizer.encode(" " + form, add_special_tokens=False).ids
        if len(pieces) > _MAX_WORD_PIECES:
            pieces = pieces[: _MAX_WORD_PIECES - 2] + pieces[-2:]
        return EncodedWord(tuple(pieces or [self.settings.unknown]), _casing(form), _spelling(form))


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


def _casing(form: str) -> int:
    if form.islower():
        return 1
    if form.istitle():
        return 2
    if form.isupper():
        return 3
    return 4 if form.lower() != form else 5


def _spelling(form: str) -> tuple[int, ...]:
    shape = "".join(
        "X" if c.isupper() else "x" if c.isalpha() else "9" if c.isdigit() else c for c in form
    )
    lower = form.lower()
    parts = (_REPEATS.sub(r"\1\1", shape)[:8], lower[:2], *(lower[-n:] for n in (1, 2, 3, 4)))
    return tuple(
        1 + zlib.crc32(part.encode(), seed) % (SPELLING_BUCKETS - 1)
        for seed, part in enumerate(parts)
    )
