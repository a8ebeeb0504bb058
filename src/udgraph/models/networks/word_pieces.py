"""Turns words into the pieces that a tuned encoder reads, for training and for parsing."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from udgraph.models.networks.runtime import Inputs, windows

if TYPE_CHECKING:
    from tokenizers import Tokenizer

CASINGS = 6

_MAX_WORD_PIECES = 8
_MAX_WORD_LETTERS = 40
_MAX_SENTENCE_PIECES = 6000
"""Past this, each word keeps only its first pieces, since memory grows with their number."""
_TYPOGRAPHY = str.maketrans("‘’ʼ“”„‐‑", "'''\"\"\"--")


def fold_typography(text: str) -> str:
    """Text of the same length with plain quotation marks, as most treebanks have them."""
    return text if text.isascii() else text.translate(_TYPOGRAPHY)


def plain_form(form: str) -> str:
    """A word as the networks read it: short, composed, and with plain quotation marks."""
    if len(form) > _MAX_WORD_LETTERS:
        form = form[: _MAX_WORD_LETTERS - 10] + form[-10:]
    return fold_typography(unicodedata.normalize("NFC", form))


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


class InputEncoder:
    def __init__(self, tokenizer: "Tokenizer", settings: PieceSettings) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # A word that spells "[SEP]" is only a word.
        self.tokenizer = tokenizer
        self.settings = settings
        self._word = lru_cache(maxsize=30_000)(self._encode_word)

    def words(self, forms: Sequence[str]) -> list[EncodedWord]:
        words = [self._word(form) for form in forms]
        if _size(words) > _MAX_SENTENCE_PIECES:
            most = max(_MAX_SENTENCE_PIECES // len(words), 1)
            return [EncodedWord(word.pieces[:most], word.casing) for word in words]
        return words

    def size(self, forms: Sequence[str]) -> int:
        return _size(self.words(forms))

    def batch(self, forms: Sequence[Sequence[str]]) -> Inputs:
        """The arrays for B sentences of at most N words, read in W windows of L pieces.

        `pieces`, `casings` and `piece_mask` are [W, L]. `first_pieces` and `last_pieces`,
        [B, N + 1], point into the flattened windows; position 0 stands for the root.
        """
        settings, sentences = self.settings, [self.words(sentence) for sentence in forms]
        width = min(max(map(_size, sentences)), settings.window)
        shape = (len(sentences), max(map(len, sentences)) + 1)
        first, last = np.zeros(shape, np.int64), np.zeros(shape, np.int64)
        piece_rows: list[list[int]] = []
        casing_rows: list[list[int]] = []
        for row, words in enumerate(sentences):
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
        casing_array = np.array(casing_rows, np.int64)
        return {
            "pieces": np.array(piece_rows, np.int64),
            "casings": casing_array.clip(0),
            "piece_mask": (casing_array >= 0).astype(np.int64),
            "first_pieces": first,
            "last_pieces": last,
        }

    def _encode_word(self, form: str) -> EncodedWord:
        form = plain_form(form)
        # The space makes byte-level tokenizers mark the start of a word.
        pieces = self.tokenizer.encode(" " + form, add_special_tokens=False).ids
        if len(pieces) > _MAX_WORD_PIECES:
            pieces = pieces[: _MAX_WORD_PIECES - 2] + pieces[-2:]
        return EncodedWord(tuple(pieces or [self.settings.unknown]), _casing(form))


def _casing(form: str) -> int:
    if form.islower():
        return 1
    if form.istitle():
        return 2
    if form.isupper():
        return 3
    return 4 if form.lower() != form else 5


def _size(words: list[EncodedWord]) -> int:
    return sum(len(word.pieces) for word in words) + 2
