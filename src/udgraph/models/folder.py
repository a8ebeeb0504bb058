"""The files of a parser's model folder. All are data: loading one runs no code from it."""

import json
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from udgraph.errors import ModelError
from udgraph.files import file_digest, open_output, read_packed
from udgraph.models.manifest import Manifest, reading
from udgraph.models.networks.runtime import Array, Runner
from udgraph.models.networks.word_pieces import InputEncoder, PieceSettings

if TYPE_CHECKING:
    from udgraph.models.networks.frozen import FrozenEncoder

NETWORK = "network.onnx"
LABELLER = "labeller.onnx"
SEGMENTER = "segmenter.onnx"
CHARACTERS = "characters.npy"
SPELLINGS = "spellings.npy"
LANGUAGES = "languages.npy"
SCALES = "encoder.npz"
TABLES = "tables.json.gz"
TOKENIZER = "tokenizer.json.gz"
LEXICON = "lexicon-{}.json.gz"
DICTIONARY = "dictionary-{}.json.xz"


@dataclass
class Folder:
    """Reads a model's files, each checked against the manifest where that has checksums."""

    path: Path
    manifest: Manifest

    def reading(self) -> AbstractContextManager[None]:
        return reading(self.path)

    def checked(self, name: str) -> Path:
        with self.reading():
            if name in self.manifest.checksums and (
                file_digest(self.path / name) != self.manifest.checksums[name]
            ):
                raise ModelError(
                    f"{self.path}: this model is damaged ({name} does not match its checksum). "
                    "Copy, download or train it again."
                )
        return self.path / name

    def array(self, name: str) -> Array:
        with self.reading():
            array: Array = np.load(self.checked(name), allow_pickle=False)
            return array

    def hashes(self, name: str) -> Array:
        """A sorted array. Its order shows most damage where there is no checksum."""
        hashes = self.array(name)
        with self.reading():
            if hashes.dtype != np.uint32 or hashes.ndim != 1 or (hashes[1:] <= hashes[:-1]).any():
                raise ValueError(f"{name} does not hold sorted hashes")
        return hashes

    def text(self, name: str) -> str:
        with self.reading():
            return read_packed(self.checked(name))

    def json(self, name: str) -> Any:
        with self.reading():
            return json.loads(self.text(name))

    def network(self, name: str) -> Runner:
        from udgraph.models.networks.runtime import open_network

        with self.reading():
            return open_network(self.checked(name))

    @cached_property
    def tables(self) -> dict[str, Any]:
        return dict(self.json(TABLES))

    def pieces(self) -> InputEncoder:
        from tokenizers import Tokenizer

        with self.reading():
            tokenizer = Tokenizer.from_str(self.text(TOKENIZER))
            return InputEncoder(tokenizer, PieceSettings(**self.tables["pieces"]))

    def frozen_encoder(self) -> "FrozenEncoder | None":
        if not self.manifest.encoder:
            return None
        from udgraph.models.networks.frozen import FrozenEncoder

        with self.reading():
            return FrozenEncoder.load(self.manifest.encoder, self.checked(SCALES))


def write_json(content: object, path: Path) -> None:
    """Write a file that `Folder.json` reads."""
    with open_output(path) as stream:
        stream.write(json.dumps(content, ensure_ascii=False, separators=(",", ":")))
