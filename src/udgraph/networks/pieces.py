"""Cuts words and texts into the pieces that a frozen encoder knows."""

import unicodedata
from abc import ABC, abstractmethod
from functools import lru_cache
from pathlib import Path

import numpy as np

from udgraph.networks.arrays import Array
from udgraph.networks.hub import PIECES

START, END = 0, 2

_UNKNOWN = 3
_WORD_START = "▁"
_MOST_WORD_PIECES = 8
_MOST_WORD_LETTERS = 40


class Pieces(ABC):
    def __init__(self) -> None:
        self.of_word = lru_cache(maxsize=30_000)(self._of_word)

    @abstractmethod
    def of_text(self, text: str) -> tuple[list[int], Array]:
        """The pieces of a text with single spaces, and the piece that holds each character."""

    @abstractmethod
    def _cut(self, form: str) -> list[int]: ...

    def _of_word(self, form: str) -> tuple[int, ...]:
        if len(form) > _MOST_WORD_LETTERS:
            form = form[: _MOST_WORD_LETTERS - 10] + form[-10:]
        pieces = self._cut(form)
        if len(pieces) > _MOST_WORD_PIECES:
            pieces = pieces[: _MOST_WORD_PIECES - 2] + pieces[-2:]
        return tuple(pieces) or (_UNKNOWN,)


class _SentencePieces(Pieces):
    """XLM-R's. Its ids are SentencePiece's, moved up to make room for padding."""

    def __init__(self, path: Path) -> None:
        from sentencepiece import SentencePieceProcessor

        super().__init__()
        self._model = SentencePieceProcessor(model_proto=path.read_bytes())
        self._word_start = self._model.piece_to_id(_WORD_START)

    def of_text(self, text: str) -> tuple[list[int], Array]:
        pieces = self._model.encode("".join(map(_normal_character, text)), out_type=str)
        holders = np.repeat(np.arange(len(pieces)), [len(piece) for piece in pieces])
        # The first piece opens with a space that the text lacks.
        places = np.arange(1, len(text) + 1).clip(max=len(holders) - 1)
        return [_encoder_id(self._model.piece_to_id(piece)) for piece in pieces], holders[places]

    def _cut(self, form: str) -> list[int]:
        pieces = self._model.encode(form)
        if pieces[:1] == [self._word_start] and _follows_no_space(form[0]):
            del pieces[0]
        return [_encoder_id(piece) for piece in pieces]


class _BytePieces(Pieces):
    """RoBERTa's, in which a space belongs to the piece that follows it."""

    def __init__(self, path: Path) -> None:
        from tokenizers import Tokenizer

        super().__init__()
        self._model = Tokenizer.from_file(str(path))
        self._model.encode_special_tokens = True  # A word that spells "<s>" is only a word.

    def of_text(self, text: str) -> tuple[list[int], Array]:
        cut = self._model.encode(text, add_special_tokens=False)
        ends = [end for _, end in cut.offsets]
        holders = np.searchsorted(ends, np.arange(len(text)), side="right")
        return cut.ids, holders.clip(max=len(ends) - 1)

    def _cut(self, form: str) -> list[int]:
        space = "" if form[0] in ".,;:!?)]'’”" else " "
        return list(self._model.encode(space + form, add_special_tokens=False).ids)


def open_pieces(folder: Path) -> Pieces:
    """Those of the encoder whose 8-bit copy is in the folder."""
    if (path := folder / PIECES["roberta"]).exists():
        return _BytePieces(path)
    return _SentencePieces(folder / PIECES["xlm-roberta"])


def _encoder_id(piece: int) -> int:
    return piece + 1 if piece else _UNKNOWN


def _follows_no_space(character: str) -> bool:
    """Whether a word that starts so is seldom preceded by a space: punctuation, Chinese, kana."""
    return not character.isalnum() or "\u3040" <= character <= "\u9fff"


@lru_cache(maxsize=8192)
def _normal_character(character: str) -> str:
    """One character that SentencePiece's normalisation keeps, so that places stay as they are."""
    normal = unicodedata.normalize("NFKC", character)[0]
    is_dropped = unicodedata.category(normal)[0] in "CZ" or normal in f"{_WORD_START}\ufffd"
    return "·" if is_dropped and character != " " else normal
