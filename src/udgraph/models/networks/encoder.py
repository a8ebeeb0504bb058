"""Runs the 8-bit copy of an encoder: it cuts words or texts into pieces, and gives vectors."""

import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from udgraph.models.hub import PIECES
from udgraph.models.networks.runtime import Array, Inputs, open_network, windows
from udgraph.parallel import batched

_START, _END = 0, 2

_UNKNOWN = 3
_WORD_START = "▁"
_MOST_WORD_PIECES = 8
_MOST_WORD_LETTERS = 40


EMBEDDINGS = "embeddings.npy"
TABLES = "tables.npz"
LAYER = "layer-{}.onnx"

Window = Sequence[int]
Bands = Sequence[Sequence[int]]
"""The first and last of each run of layers whose mean is read."""

_LONGEST_WINDOW = 256
_BATCH_PIECES = 512


class Encoder:
    def __init__(self, folder: Path, bands: Bands) -> None:
        self.pieces, self.bands = open_pieces(folder), bands
        self.embeddings = Embeddings(folder)
        self._layers = [open_network(folder / LAYER.format(n + 1)) for n in range(bands[-1][1])]

    def words(self, sentences: Sequence[Sequence[str]]) -> Iterator[Array]:
        """[words, bands + 1, width] for each sentence.

        A word has the mean of its pieces in each band. Then comes its last piece in the middle
        band, since that is where most languages inflect.
        """
        cut = [[self.pieces.of_word(form) for form in forms] for forms in sentences]
        rows = [[piece for word in words for piece in word] for words in cut]
        for words, states in zip(cut, self._read(rows, self.bands), strict=True):
            sizes = np.array([len(word) for word in words])
            ends = sizes.cumsum()
            vectors = np.empty((len(words), len(self.bands) + 1, states.shape[2]), np.float32)
            vectors[:, :-1] = states[ends - 1]
            vectors[:, -1] = vectors[:, len(self.bands) // 2]
            for back in range(2, sizes.max() + 1):
                longer = np.flatnonzero(sizes >= back)
                vectors[longer, :-1] += states[ends[longer] - back]
            vectors[:, :-1] /= sizes[:, None, None].astype(np.float32)
            yield vectors

    def texts(self, texts: Sequence[str]) -> Iterator[tuple[Array, Array]]:
        """For each text, the lowest band [pieces, width], and the piece of each character."""
        cut = [self.pieces.of_text(text) for text in texts]
        rows = self._read([pieces for pieces, _ in cut], self.bands[:1])
        return ((states[:, 0], holders) for states, (_, holders) in zip(rows, cut, strict=True))

    def _read(self, rows: Sequence[list[int]], bands: Bands) -> Iterator[Array]:
        """[pieces, bands, width] for each row. A long one is read in overlapping windows."""
        parts = (
            (row, *part) for row in rows for part in windows(len(row), self.embeddings.longest)
        )
        done: list[Array] = []
        for batch in batched(parts, lambda part: part[1].stop - part[1].start, _BATCH_PIECES):
            states, start = self._run([row[seen] for row, seen, _ in batch], bands), 1
            for row, seen, kept in batch:
                shift = start - seen.start
                done.append(states[kept.start + shift : kept.stop + shift])
                start += seen.stop - seen.start + 2
                if kept.stop == len(row):
                    yield np.concatenate(done)
                    done = []

    def _run(self, batch: Sequence[Window], bands: Bands) -> Array:
        inputs = self.embeddings(batch)
        means = np.zeros((len(bands), *inputs["states"].shape), np.float32)
        for number, layer in enumerate(self._layers[: bands[-1][1]], 1):
            (inputs["states"],) = layer(inputs)
            for mean, (first, last) in zip(means, bands, strict=True):
                if first <= number <= last:
                    mean += inputs["states"] / (last - first + 1)
        return means.swapaxes(0, 1)


class Embeddings:
    def __init__(self, folder: Path) -> None:
        self._table = np.load(folder / EMBEDDINGS, mmap_mode="r")  # Workers share its pages.
        self._tables = dict(np.load(folder / TABLES))
        self.width: int = self._table.shape[1]
        self.longest = min(len(self._tables["positions"]), _LONGEST_WINDOW) - 2

    def __call__(self, batch: Sequence[Window]) -> Inputs:
        """The first layer's input: the windows in a row, each between its start and end marks."""
        tables = self._tables
        pieces = np.array([piece for window in batch for piece in (_START, *window, _END)])
        lengths = np.array([len(window) + 2 for window in batch], np.int64)
        states = self._table[pieces] * tables["scales"][pieces]
        states += np.concatenate([tables["positions"][:length] for length in lengths])
        states -= states.mean(1, keepdims=True)
        states /= np.sqrt(np.square(states).mean(1, keepdims=True) + 1e-5)
        return {"states": states * tables["gain"] + tables["bias"], "lengths": lengths}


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
