"""Makes the 8-bit copy of an encoder that a model will be trained on, and keeps its vectors."""

import hashlib
import json
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from udgraph.files import replacing
from udgraph.models.hub import EncoderSource
from udgraph.models.manifest import reading
from udgraph.models.networks.conversion import Checkpoint, calibrate, write_embeddings
from udgraph.models.networks.encoder import Embeddings, Encoder, open_pieces
from udgraph.models.networks.frozen import EncoderCopy, FrozenEncoder
from udgraph.models.networks.runtime import Array
from udgraph.parallel import batched

_BANDS = ((0.3, 0.4), (0.6, 0.7), (0.8, 1.0))
"""As shares of the layers that are kept."""
_BATCH_PIECES = 1000


def freeze(name: str, layers: int | None, samples: Sequence[Sequence[str]]) -> FrozenEncoder:
    """`samples` are sentences, which set the scales of the integers."""
    origin, files = EncoderSource.find(name)
    with reading(Path(name)):
        source = Checkpoint(files)
    depth = min(layers or 1000, source.config["num_hidden_layers"])
    bands = [tuple(max(round(share * depth), 1) for share in band) for band in _BANDS]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        write_embeddings(source, Path(scratch))
        embeddings, pieces = Embeddings(Path(scratch)), open_pieces(Path(scratch))
        rows = ([p for form in forms for p in pieces.of_word(form)] for forms in samples)
        batches = list(batched((row[: embeddings.longest] for row in rows), len, _BATCH_PIECES))
        copy = EncoderCopy(origin, depth, calibrate(source, depth, embeddings, batches))
    vectors = np.concatenate([*Encoder(copy.prepare(), bands).words(samples)])
    return FrozenEncoder(copy, bands, vectors.mean(0), vectors.std(0).clip(1e-4))


class VectorStore:
    """Encodes each block of text once, into a file: a corpus's vectors would not fit in memory."""

    def __init__(self, frozen: FrozenEncoder, folder: Path) -> None:
        self.frozen = frozen
        digest = hashlib.sha256(frozen.means.tobytes()).hexdigest()[:8]
        self._folder = folder / f"{frozen.copy.folder.name}-{digest}"
        self._folder.mkdir(parents=True, exist_ok=True)
        self._places: dict[tuple[str, ...], tuple[Path, int]] = {}

    def add(self, sentences: Sequence[Sequence[str]]) -> None:
        path = self._path(sentences)
        if not path.exists():
            _write(np.concatenate([*self.frozen.words(sentences)]), path)
        first = 0
        for forms in sentences:
            self._places[tuple(forms)] = path, first
            first += len(forms)

    def words(self, sentences: Sequence[Sequence[str]]) -> Iterator[Array]:
        """As the encoder gives them, for sentences that were added."""
        means = self.frozen.means
        for forms in sentences:
            path, first = self._places[tuple(forms)]
            values = np.fromfile(path, np.int8, len(forms) * means.size, offset=first * means.size)
            yield values.reshape(-1, *means.shape)

    def text(self, text: str) -> tuple[Array, Array]:
        """The vectors of a text's pieces, and the piece of each character."""
        path = self._path(text)
        if not path.exists():
            _write(next(self.frozen.texts([text]))[0], path)
        pieces, holders = self.frozen.encoder.pieces.of_text(text)
        return np.fromfile(path, np.int8).reshape(len(pieces), -1), holders

    def _path(self, content: object) -> Path:
        return self._folder / hashlib.sha256(json.dumps(content).encode()).hexdigest()[:24]


def _write(vectors: Array, path: Path) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(vectors.tobytes())
