"""The frozen encoder that the large models share, and which training leaves unchanged.

A user has one 8-bit copy of it, which is made on first use and checked on each later one. A
model's networks read its vectors standardised and rounded to bytes.
"""

import hashlib
import json
import os
import shutil
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from udgraph.errors import UdgraphError, require_extra
from udgraph.models.hub import WEIGHTS, EncoderSource, announce
from udgraph.models.networks.encoder import Bands, Encoder
from udgraph.models.networks.runtime import Array

_CHECKSUMS = "checksums.json"
_CONVERTED_SHARE = 0.3
"""The 8-bit copy's size, at most, beside that of the original weights."""


STEPS = 24
"""How many of a byte's steps make one standard deviation."""


@dataclass(frozen=True)
class EncoderCopy:
    """All that decides the bytes of an 8-bit encoder. Models that agree in it share one copy."""

    origin: EncoderSource
    layers: int
    spreads: dict[str, Array]

    @property
    def folder(self) -> Path:
        digest = hashlib.sha256(json.dumps([self.origin.files, self.layers]).encode())
        for name in sorted(self.spreads):
            digest.update(self.spreads[name].tobytes())
        root = os.environ.get("UDGRAPH_CACHE") or user_cache_path("udgraph", appauthor=False)
        name = f"{Path(self.origin.repository).name}-{digest.hexdigest()[:12]}"
        return Path(root).expanduser() / name

    def is_ready(self) -> bool:
        try:
            noted = json.loads((self.folder / _CHECKSUMS).read_bytes())
            return bool(noted) and all(noted[n] == _checksum(self.folder / n) for n in noted)
        except (OSError, ValueError, TypeError):
            return False

    def prepare(self) -> Path:
        """The folder of a sound copy. One process makes it, and any others wait."""
        folder = self.folder
        if self.is_ready():
            return folder
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            lock = FileLock(folder.with_name(f".{folder.name}.lock"))
            try:
                held = lock.acquire(timeout=1)
            except Timeout:
                announce("waiting for another process, which is preparing the encoder.")
                held = lock.acquire()
            with held:
                if not self.is_ready():
                    self._make(folder)
        except OSError as error:
            raise UdgraphError(
                f"{folder.parent}: the encoder cannot be stored here: {error.strerror}. "
                "Free some space, or set UDGRAPH_CACHE to another folder."
            ) from error
        return folder

    def _make(self, folder: Path) -> None:
        require_extra("large", "Preparing the encoder", "onnx", "safetensors")
        from udgraph.models.networks.conversion import Checkpoint, convert

        if folder.exists():
            announce(f"the encoder in {folder} is damaged, and will be made again.")
        # A download that was cut short stays, so that the next try can go on from it.
        downloads, draft = (folder.with_name(f".{folder.name}.{n}") for n in ("download", "draft"))
        shutil.rmtree(draft, ignore_errors=True)
        spare = int(_CONVERTED_SHARE * self.origin.files[WEIGHTS]["bytes"])
        source = Checkpoint(self.origin.fetch(downloads, spare))
        try:
            draft.mkdir()
            convert(source, self.layers, self.spreads, draft)
            checksums = {path.name: _checksum(path) for path in sorted(draft.iterdir())}
            (draft / _CHECKSUMS).write_text(json.dumps(checksums))
            shutil.rmtree(folder, ignore_errors=True)
            draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        shutil.rmtree(downloads, ignore_errors=True)


def _checksum(path: Path) -> int:
    status = path.stat()
    return _read_checksum(path, status.st_size, status.st_ctime_ns)


@cache
def _read_checksum(path: Path, size: int, changed: int) -> int:
    """CRC-32 finds damage, and is quick enough to take once in every process."""
    checksum = 0
    with path.open("rb") as stream:
        while block := stream.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum


@dataclass
class FrozenEncoder:
    copy: EncoderCopy
    bands: Bands
    means: Array
    deviations: Array
    """Like `means`, [vectors of a word, width]."""

    @classmethod
    def load(cls, description: dict[str, Any], scales: Path) -> "FrozenEncoder":
        """Nothing is fetched or opened until it is used."""
        arrays = dict(np.load(scales))
        means, deviations = arrays.pop("means"), arrays.pop("deviations")
        origin = EncoderSource(*(description[key] for key in ("repository", "revision", "files")))
        bands = description["bands"]
        return cls(EncoderCopy(origin, bands[-1][1], arrays), bands, means, deviations)

    def save(self, scales: Path) -> dict[str, Any]:
        """Write the scales, and return the description that belongs in the manifest."""
        arrays: dict[str, Any] = {"means": self.means, "deviations": self.deviations}
        arrays.update(self.copy.spreads)
        np.savez_compressed(scales, **arrays)
        return asdict(self.copy.origin) | {"bands": [list(band) for band in self.bands]}

    @cached_property
    def encoder(self) -> Encoder:
        require_extra("large", "This model", "sentencepiece")
        return Encoder(self.copy.prepare(), self.bands)

    def words(self, sentences: Sequence[Sequence[str]]) -> Iterator[Array]:
        """[words, vectors of a word, width] for each sentence."""
        return (self._bytes(vectors, slice(None)) for vectors in self.encoder.words(sentences))

    def texts(self, texts: Sequence[str]) -> Iterator[tuple[Array, Array]]:
        """For each text, [pieces, width], and the piece of each character."""
        return ((self._bytes(states, 0), holders) for states, holders in self.encoder.texts(texts))

    def _bytes(self, vectors: Array, band: int | slice) -> Array:
        vectors = (vectors - self.means[band]) * (STEPS / self.deviations[band])
        return np.asarray(np.rint(vectors, out=vectors).clip(-127, 127, out=vectors), np.int8)
