"""A frozen encoder as a model's small networks see it: standardised vectors of bytes."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from udgraph.errors import require_extra
from udgraph.networks.arrays import Array
from udgraph.networks.cache import EncoderCopy
from udgraph.networks.encoder import Bands, Encoder
from udgraph.networks.hub import Origin

STEPS = 24
"""How many of a byte's steps make one standard deviation."""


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
        origin = Origin(*(description[key] for key in ("repository", "revision", "files")))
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
