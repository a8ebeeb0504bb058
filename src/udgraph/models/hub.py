"""The files of a frozen encoder: which ones a model was trained on, and how to fetch them."""

import json
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from udgraph.errors import ModelError, UdgraphError, first_line
from udgraph.files import file_digest
from udgraph.models.manifest import reading

CONFIG = "config.json"
PIECES = {"xlm-roberta": "sentencepiece.bpe.model", "roberta": "tokenizer.json"}
"""The file of word pieces, for each type of encoder that can be frozen and shared."""
WEIGHTS = "model.safetensors"


@dataclass(frozen=True)
class EncoderSource:
    """An encoder, as a model's manifest names it."""

    repository: str
    """On the Hugging Face hub; or a folder, where there is no revision."""
    revision: str | None
    files: dict[str, dict[str, Any]]
    """The `sha256` and the `bytes` of each."""

    @classmethod
    def find(cls, name: str) -> tuple["EncoderSource", dict[str, Path]]:
        """The encoder that a repository or a folder holds today, with its files."""
        config = _locate(name, CONFIG)
        with reading(Path(name)):
            family = json.loads(config.read_bytes())["model_type"]
        if family not in PIECES:
            raise ModelError(
                f"--preset large needs an encoder of the type {' or '.join(PIECES)}, not {name}."
            )
        paths = {file: _locate(name, file) for file in (CONFIG, PIECES[family], WEIGHTS)}
        files = {file: _fingerprint(path) for file, path in paths.items()}
        if Path(name).is_dir():
            return cls(str(Path(name).resolve()), None, files), paths
        return cls(name, config.parent.name, files), paths

    def fetch(self, scratch: Path, spare_bytes: int) -> dict[str, Path]:
        """The checked files. Those that the machine lacks are downloaded into `scratch`."""
        paths = {file: path for file in self.files if (path := self._sound_copy(file))}
        missing = [file for file in self.files if file not in paths]
        if missing and not self.revision:
            raise ModelError(
                f"{Path(self.repository, missing[0])} is missing, or is not the file that this "
                "model was trained on. Put that file back."
            )
        size = sum(self.files[file]["bytes"] for file in missing)
        _check_space(scratch.parent, size + spare_bytes)
        if missing:
            announce(
                f"fetching the encoder {self.repository} ({_in_words(size)}) from the "
                f"Hugging Face hub, once. An 8-bit copy will stay in {scratch.parent}."
            )
        for file in missing:
            paths[file] = _download(self.repository, file, self.revision, scratch)
            if _fingerprint(paths[file]) != self.files[file]:
                paths[file].unlink()
                raise ModelError(
                    f"{file} of {self.repository} does not match the model's manifest. "
                    "Try again; if that fails, check your proxy and HF_ENDPOINT."
                )
        return paths

    def _sound_copy(self, file: str) -> Path | None:
        from huggingface_hub import try_to_load_from_cache

        if self.revision:
            path = Path(str(try_to_load_from_cache(self.repository, file, revision=self.revision)))
        else:
            path = Path(self.repository, file)
        return path if path.is_file() and _fingerprint(path) == self.files[file] else None


def announce(message: str) -> None:
    """Of a wait that a library's caller must see too, so it is no warning to be filtered."""
    print(f"udgraph: {message}", file=sys.stderr)


def _locate(name: str, file: str) -> Path:
    path = Path(name, file) if Path(name).is_dir() else _download(name, file)
    if not path.is_file():
        raise ModelError(f"{name}: there is no {file}. Give --encoder XLM-R or RoBERTa.")
    return path


def _download(
    repository: str, file: str, revision: str | None = None, folder: Path | None = None
) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(repository, file, revision=revision, local_dir=folder))
    except Exception as error:  # The client's errors have no common base.
        if isinstance(error, OSError) and error.strerror:
            raise  # The disk's fault, not the network's.
        cause = first_line(error)
        raise ModelError(
            f"{file} of the encoder {repository} could not be fetched from the Hugging Face hub "
            f"({cause}). Check your connection. For a machine with no network, run `udgraph "
            "download MODEL` on another, and copy the folder that it names into UDGRAPH_CACHE."
        ) from error


def _check_space(folder: Path, needed: int) -> None:
    if (free := shutil.disk_usage(folder).free) < needed:
        raise UdgraphError(
            f"{folder}: preparing the encoder needs {_in_words(needed)}, and {_in_words(free)} "
            "is free. Free some space, or set UDGRAPH_CACHE to a folder on another disk."
        )


def _fingerprint(path: Path) -> dict[str, Any]:
    return {"sha256": file_digest(path), "bytes": path.stat().st_size}


def _in_words(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"
