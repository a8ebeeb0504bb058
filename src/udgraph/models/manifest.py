"""The manifest of a parser model or an enhancer profile: what it is, and where it came from."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from udgraph.errors import ModelError, UdgraphError, first_line
from udgraph.files import open_output

BUNDLED = Path(__file__).parent
FORMATS = {"parser": 2, "profile": 2}
"""The newest format of each kind. Every older one must still open."""

_FILE = "manifest.json"
_OPTIONAL = ("treebanks", "language_scores", "encoder", "checksums")
_OPTIONS = {"parser": "-m", "profile": "enhance -l, or to parse --profile"}


@dataclass
class Manifest:
    kind: str
    format: int
    languages: list[str]
    data: list[str]
    licence: str
    scores: dict[str, float] = field(default_factory=dict)
    """On held-out data. Empty where nothing could be measured."""
    settings: dict[str, Any] = field(default_factory=dict)
    treebanks: dict[str, dict[str, Any]] = field(default_factory=dict)
    """A parser's conventions, each with its `language`. A language's first is its main one."""
    language_scores: dict[str, float] = field(default_factory=dict)
    """A parser's LAS on held-out data, by which `-l` chooses among the installed models."""
    encoder: dict[str, Any] = field(default_factory=dict)
    """The frozen encoder, where the model does not hold its own."""
    checksums: dict[str, str] = field(default_factory=dict)
    """The SHA-256 of each other file."""

    @property
    def non_commercial(self) -> bool:
        return "NC" in self.licence

    @classmethod
    def read(cls, folder: Path, kind: str) -> "Manifest":
        if not is_model(folder):
            raise ModelError(f"{folder}: there is no {_FILE} here. Give a folder from `train`.")
        with reading(folder):
            content = json.loads((folder / _FILE).read_text("utf-8-sig"))
            if (found := content["kind"]) != kind:
                raise ModelError(f"{folder}: this is a {found}. Give it to {_OPTIONS[found]}.")
            if content["format"] > FORMATS[kind]:
                raise ModelError(
                    f"{folder}: this {kind} has format {content['format']}, which is newer than "
                    f"this release reads ({FORMATS[kind]}). Upgrade udgraph."
                )
            return cls(**{key: content[key] for key in cls.__dataclass_fields__ if key in content})

    def write(self, folder: Path) -> None:
        content = {k: value for k, value in asdict(self).items() if value or k not in _OPTIONAL}
        with open_output(folder / _FILE) as stream:
            stream.write(json.dumps(content, ensure_ascii=False, indent=1) + "\n")


def is_model(folder: Path) -> bool:
    return (folder / _FILE).is_file()


def bundled(kind: str) -> dict[str, Path]:
    """The folders of the bundled parsers or profiles, by name."""
    return {folder.name: folder for folder in sorted((BUNDLED / f"{kind}s").iterdir())}


def file_names(paths: Iterable[str]) -> list[str]:
    return [Path(path).name for path in paths]


def prepare_folder(folder: Path) -> None:
    """Make the folder for a new model, before the time to train it is spent."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UdgraphError(f"{folder}: {error.strerror}. Give -o another folder.") from error


@contextmanager
def reading(folder: Path) -> Iterator[None]:
    """Report any failure in the block as damage to a model."""
    try:
        yield
    except UdgraphError:
        raise
    except Exception as error:  # ONNX Runtime and tokenizers raise nothing more specific.
        cause = first_line(error)
        raise ModelError(
            f"{folder}: this model is damaged ({type(error).__name__}: {cause}). "
            "Copy, download or train it again."
        ) from error
