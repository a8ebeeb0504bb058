"""Finds the model and the language that a user means."""

from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from udgraph.conllu.treebanks import UNKNOWN_LANGUAGE
from udgraph.errors import UdgraphError, quote
from udgraph.files import StrPath
from udgraph.manifest import Manifest, bundled

DEFAULT_MODEL = "en"
ENTRY_POINTS = "udgraph.models"
"""Each names a package whose folder is a model."""

MULTI = "multi"
MULTI_LANGUAGES = "ar bg cs en et fi fr it lt lv nl pl ru sk sv ta uk".split()  # noqa: SIM905
INSTALL_MULTI = "In your clone of udgraph, run: pip install ./packages/udgraph-multi"


class Choice(NamedTuple):
    path: Path
    manifest: Manifest | None
    """None for a UDPipe model."""
    language: str


def installed_models() -> dict[str, Path]:
    from importlib.metadata import entry_points

    points = entry_points(group=ENTRY_POINTS)
    return bundled("parser") | {p.name: Path(import_module(p.module).__path__[0]) for p in points}


def choose(model: StrPath | None, language: str | None) -> Choice:
    path = _locate(model or _model_for(language))
    if path.suffix == ".udpipe" and path.is_file():
        return Choice(path, None, language or UNKNOWN_LANGUAGE)
    manifest = Manifest.read(path, "parser")
    known = manifest.languages
    if language is None:
        return Choice(path, manifest, known[0] if len(known) == 1 else UNKNOWN_LANGUAGE)
    if language not in known and known != [UNKNOWN_LANGUAGE]:
        raise UdgraphError(
            f"the model {model} does not know the language {quote(language)}. "
            f"Choose another model, or one of its languages: {', '.join(known)}."
        )
    return Choice(path, manifest, language)


def _model_for(language: str | None) -> str:
    if language in (None, DEFAULT_MODEL):
        return DEFAULT_MODEL
    known = set(MULTI_LANGUAGES)
    for name, folder in installed_models().items():
        languages = Manifest.read(folder, "parser").languages
        if language in languages:
            return name
        known.update(languages)
    if language in MULTI_LANGUAGES:
        raise UdgraphError(f"-l {language} needs the model {MULTI}. {INSTALL_MULTI}")
    raise UdgraphError(
        f"no model knows the language {quote(str(language))}. Give -m a model of your own, "
        f"or choose from: {', '.join(sorted(known - {UNKNOWN_LANGUAGE}))}."
    )


def _locate(model: StrPath) -> Path:
    name, path = str(model), Path(model)
    if isinstance(model, str) and (
        folder := bundled("parser").get(name) or installed_models().get(name)
    ):
        return folder
    if path.exists():
        return path
    if name == MULTI:
        raise UdgraphError(f"the model {MULTI} is not installed. {INSTALL_MULTI}")
    if name.count("/") == 1 and name[0] not in "./~" and path.suffix != ".udpipe":
        return _download(name)
    raise UdgraphError(
        f"there is no model {quote(name)}. Give a folder, a .udpipe file, a Hugging Face "
        f"repository, or one of these: {', '.join(installed_models())}."
    )


def _download(repository: str) -> Path:
    from huggingface_hub import hf_hub_download, snapshot_download

    try:
        hf_hub_download(repository, "manifest.json")  # Refuses another kind of model at once.
        patterns = ["*.json", "*.gz", "*.onnx", "*.npy"]
        return Path(snapshot_download(repository, allow_patterns=patterns))
    except Exception as error:  # The client's errors have no common base.
        cause = str(error).strip().partition("\n")[0][:200]
        raise UdgraphError(
            f"{repository} is no folder here, and no udgraph model of that name could be fetched "
            f"from the Hugging Face hub ({cause}). Check the name and your connection."
        ) from error
