"""Turns words into the pieces that a tuned encoder reads, for training and for parsing."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, pairwise
from typing import TYPE_CHECKING, ClassVar, NamedTuple

import numpy as np

from udgraph.models.networks.runtime import Inputs, windows

if TYPE_CHECKING:
    from tokenizers import Tokenizer

CASINGS = 6

_MAX_WORD_PIECES = 8
_MAX_WORD_LETTERS = 40
_MAX_SENTENCE_PIECES = 6000
"""Past this, each word keeps only its first pieces, since memory grows with their number."""
_TYPOGRAPHY = tuple(zip("‘’ʼ“”„‐‑", "'''\"\"\"--", strict=True))


class Translation(dict[int, str]):
    """A table for `str.translate` that fills itself."""

    def __init__(self, translate: Callable[[str], str]) -> None:
        self._translate = translate

    def __missing__(self, code: int) -> str:
        return self.setdefault(code, self._translate(chr(code)))


def fold_typography(text: str) -> str:
    """Text of the same length with plain quotation marks, as most treebanks have them."""
    if not text.isascii():
        for typeset, plain in _TYPOGRAPHY:  # `translate` is much slower on a long text.
            text = text.replace(typeset, plain)
    return text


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


class EncodedWord(NamedTuple):
    pieces: tuple[int, ...]
    casing: int


class InputEncoder:
    most_padding: ClassVar[int] = 12

    def __init__(self, tokenizer: "Tokenizer", settings: PieceSettings) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # A word that spells "[SEP]" is only a word.
        self.tokenizer = tokenizer
        self.settings = settings
        self._word = lru_cache(maxsize=30_000)(self._encode_word)

    def words(self, forms: Sequence[str]) -> list[EncodedWord]:
        words = list(map(self._word, forms))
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
        spelled, cased = zip(*chain.from_iterable(sentences), strict=True)
        counts = np.fromiter(map(len, spelled), np.intp)
        pieces, ends = np.fromiter(chain.from_iterable(spelled), np.int64), counts.cumsum()
        lengths = np.array(list(map(len, sentences)))
        # For each window: where its pieces start and stop among all, and the same for those kept.
        starts, stops, kept_starts, kept_stops = np.array(
            [
                (start + seen.start, start + seen.stop, start + kept.start, start + kept.stop)
                for start, stop in pairwise([0, *ends[lengths.cumsum() - 1].tolist()])
                for seen, kept in windows(stop - start, settings.window - 2)
            ]
        ).T[:, :, None]
        sources = starts + np.arange(-1, (stops - starts).max() + 1)
        is_piece = (starts <= sources) & (sources < stops)
        rows = np.where(is_piece, pieces.take(sources, mode="clip"), settings.padding)
        rows[:, 0], rows[sources == stops] = settings.start, settings.end
        places = np.flatnonzero((kept_starts <= sources) & (sources < kept_stops))
        first, last = np.zeros((2, len(sentences), lengths.max() + 1), np.int64)
        is_word = np.arange(lengths.max()) < lengths[:, None]
        first[:, 1:][is_word], last[:, 1:][is_word] = places[ends - counts], places[ends - 1]
        first[:, 0] = last[:, 0] = first[:, 1] - 1
        return {
            "pieces": rows,
            "casings": np.repeat(cased, counts).take(sources, mode="clip") * is_piece,
            "piece_mask": (sources <= stops).astype(np.int64),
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
    return sum([len(word.pieces) for word in words]) + 2
