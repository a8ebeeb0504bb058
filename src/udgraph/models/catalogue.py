"""Finds the model, the language and the convention that a user means."""

import json
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from udgraph.conllu.treebanks import UNKNOWN_LANGUAGE, treebank_and_split
from udgraph.enhancement.profile import language_profile, profile_names
from udgraph.errors import ModelError, expect, first_line, quote, warn
from udgraph.files import PATH_TYPES, StrPath
from udgraph.models.folder import Folder
from udgraph.models.languages import Variety, understand
from udgraph.models.manifest import BUNDLED, Manifest, bundled, is_model

DEFAULT_MODEL = "en"
ENTRY_POINTS = "udgraph.models"
"""Each names a package whose folder is a model."""


class Choice(NamedTuple):
    path: Path
    manifest: Manifest | None
    """None for a UDPipe model."""
    language: str
    treebank: str = ""
    """One that the user named."""

    @property
    def profile(self) -> str:
        is_bundled = self.treebank in profile_names()
        return self.treebank if is_bundled else language_profile(self.language)

    @property
    def tells_languages(self) -> bool:
        """Whether the model is left to find each document's language."""
        known = self.manifest.languages if self.manifest and self.manifest.format > 1 else []
        return len(known) > 1 and self.language not in known

    @property
    def convention(self) -> str:
        """The model's own name for what was chosen: a treebank or, in format 1, a language."""
        assert self.manifest
        known, treebanks = self.manifest.languages, self.manifest.treebanks
        language = self.language if self.language in known else known[0]
        own = (name for name in treebanks if treebanks[name]["language"] == language)
        return self.treebank if self.treebank in treebanks else next(own, language)


@cache
def packages() -> dict[str, list[str]]:
    """The models under `packages/`, installed or not, with their languages."""
    content = json.loads((BUNDLED / "packages.json").read_text("utf-8"))
    return {name: languages.split() for name, languages in content.items()}


def install_advice(names: Iterable[str]) -> str:
    commands = (f"pip install ./packages/udgraph-{name}" for name in names)
    return f"In your clone of udgraph, run: {', or '.join(commands)}"


def installed_models() -> dict[str, Path]:
    from importlib.metadata import entry_points

    points = entry_points(group=ENTRY_POINTS)
    return bundled("parser") | {p.name: Path(import_module(p.module).__path__[0]) for p in points}


def choose(model: StrPath | None, language: str | None) -> Choice:
    path = locate(model or _model_for(language))
    manifest = (
        None if path.suffix == ".udpipe" and path.is_file() else Manifest.read(path, "parser")
    )
    known = manifest.languages if manifest else [UNKNOWN_LANGUAGE]
    if language is None:
        return Choice(path, manifest, known[0] if len(known) == 1 else UNKNOWN_LANGUAGE)
    if known == [UNKNOWN_LANGUAGE]:
        return Choice(path, manifest, *understand(language, _all_languages()) or Variety(language))
    wish = understand(language, known)
    if wish is None and language != UNKNOWN_LANGUAGE:
        raise ModelError(
            f"the model {model} does not know the language {quote(language)}. "
            f"Choose another model, or one of its languages: {', '.join(known)}."
        )
    choice = Choice(path, manifest, *wish or Variety(language))
    if manifest and manifest.treebanks and choice.treebank not in ("", *manifest.treebanks):
        warn(f"this model did not learn from {choice.treebank}, and follows {choice.convention}.")
    return choice


def locate(model: StrPath) -> Path:
    name, path = str(model), Path(model)
    if isinstance(model, str) and name in bundled("parser"):
        return bundled("parser")[name]
    # A user's own folder may have had its name before a package took that name.
    is_own = name != "multi" and name in packages() and is_model(path)
    if isinstance(model, str) and not is_own and (folder := installed_models().get(name)):
        return folder
    if path.exists():
        return path
    if name in packages():
        raise ModelError(f"the model {name} is not installed. {install_advice([name])}")
    if name.count("/") == 1 and name[0] not in "./~" and path.suffix != ".udpipe":
        return _from_hub(name)
    raise ModelError(
        f"there is no model {quote(name)}. Give a folder, a .udpipe file, a Hugging Face "
        f"repository, or one of these: {', '.join(installed_models())}."
    )


def download(model: StrPath) -> Path:
    """Fetch all that a model needs, so that it then works with no network.

    Returns the folder that another machine would need: the cached encoder's, or the model's own.
    """
    expect(model, PATH_TYPES, "model", "a name or a path")
    return fetch(choose(model, None))


def fetch(choice: Choice) -> Path:
    frozen = choice.manifest and Folder(choice.path, choice.manifest).frozen_encoder()
    return frozen.copy.prepare() if frozen else choice.path


def _model_for(language: str | None) -> StrPath:
    """The most accurate installed model, among those that know the treebank if one is named."""
    if language in (None, DEFAULT_MODEL):
        return DEFAULT_MODEL
    folders = installed_models()
    manifests = {name: Manifest.read(folder, "parser") for name, folder in folders.items()}
    known = _all_languages().union(*(manifest.languages for manifest in manifests.values()))
    if (wish := understand(str(language), known)) is None:
        raise ModelError(
            f"no model knows the language {quote(str(language))}. Give -m a model of your own, "
            f"or choose from: {', '.join(sorted(known - {UNKNOWN_LANGUAGE}))}."
        )
    if able := [name for name in manifests if wish.language in manifests[name].languages]:
        return folders[max(able, key=lambda name: rank(name, manifests[name], wish))]
    names = [name for name, languages in packages().items() if wish.language in languages]
    raise ModelError(f"-l {language} needs the model {' or '.join(names)}. {install_advice(names)}")


def rank(name: str, manifest: Manifest, wish: Variety) -> tuple[bool, bool, int, float]:
    """Of the models that know a language, the highest is chosen for it."""
    learned = manifest.treebanks or [treebank_and_split(file)[0] for file in manifest.data]
    score = manifest.language_scores.get(wish.language, 0)
    return wish.treebank in learned, name == DEFAULT_MODEL, min(manifest.format, 2), score


def _all_languages() -> set[str]:
    return {language for languages in packages().values() for language in languages}


def _from_hub(repository: str) -> Path:
    from huggingface_hub import hf_hub_download, snapshot_download

    try:
        hf_hub_download(repository, "manifest.json")  # Refuses another kind of model at once.
        patterns = ["*.json", "*.gz", "*.onnx", "*.npy", "*.npz"]
        return Path(snapshot_download(repository, allow_patterns=patterns))
    except Exception as error:  # The client's errors have no common base.
        cause = first_line(error)
        raise ModelError(
            f"{repository} is no folder here, and no udgraph model of that name could be fetched "
            f"from the Hugging Face hub ({cause}). Check the name and your connection."
        ) from error
