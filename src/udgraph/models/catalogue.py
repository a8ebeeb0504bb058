"""The models and profiles that a name can stand for: bundled, installed, local or on the hub."""

import json
import re
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from pathlib import Path

from udgraph.conllu.treebanks import UNKNOWN_LANGUAGE
from udgraph.errors import ModelError, expect, quote
from udgraph.files import PATH_TYPES, StrPath
from udgraph.models.languages import language_codes
from udgraph.models.manifest import BUNDLED, Manifest, bundled, is_model

UNIVERSAL = "universal"
"""The profile that follows UD's guidelines, and no one treebank."""
ENTRY_POINTS = "udgraph.models"
"""Each names a package whose folder is a model."""

_CODE = re.compile(r"([a-z]{2,3})(_[a-z0-9]+)?")
_PRIVATE_USE = re.compile("q[a-t][a-z]")
"""UD has such codes for mixed languages."""


def locate(model: StrPath) -> Path:
    name, path = str(model), Path(model)
    if isinstance(model, str) and name in bundled("parser"):
        return bundled("parser")[name]
    # A user's own folder may have had its name before a package took that name.
    is_users = name in packages() and is_model(path)
    if isinstance(model, str) and not is_users and (folder := installed_models().get(name)):
        return folder
    if path.exists():
        return path
    if name in packages():
        raise ModelError(f"the model {name} is not installed. {install_advice([name])}")
    if name.count("/") == 1 and name[0] not in "./~" and path.suffix != ".udpipe":
        from udgraph.models.hub import fetch_repository

        return fetch_repository(name)
    raise ModelError(
        f"there is no model {quote(name)}. Give a folder, a .udpipe file, a Hugging Face "
        f"repository, or one of these: {', '.join(installed_models())}."
    )


def installed_models() -> dict[str, Path]:
    return bundled("parser") | _registered_models(ENTRY_POINTS)


@cache
def _registered_models(group: str) -> dict[str, Path]:
    """Listing the entry points reads every installed package's metadata, so it is done once."""
    from importlib.metadata import entry_points

    return {p.name: Path(import_module(p.module).__path__[0]) for p in entry_points(group=group)}


@cache
def packages() -> dict[str, list[str]]:
    """The models under `packages/`, installed or not, with their languages."""
    content = json.loads((BUNDLED / "packages.json").read_text("utf-8"))
    return {name: languages.split() for name, languages in content.items()}


def packaged_languages() -> set[str]:
    """The languages that one of our models knows, whether it is installed or not."""
    return {language for languages in packages().values() for language in languages}


def install_advice(names: Iterable[str]) -> str:
    commands = (f"pip install ./packages/udgraph-{name}" for name in names)
    return f"In your clone of udgraph, run: {', or '.join(commands)}"


def profile_folder(name: StrPath) -> Path:
    """A language without a profile has `universal`."""
    expect(name, PATH_TYPES, "profile", "a name or a path")
    names = profile_names()
    if isinstance(name, str) and name in names:
        return names[name]
    if Path(name).is_dir():
        return Path(name)
    if _is_other_language(name):
        return names[UNIVERSAL]
    raise ModelError(
        f"there is no profile {quote(str(name))}. Use {UNIVERSAL} or the code of any language, a "
        f"folder from `udgraph train enhancer`, or one of these: {', '.join(sorted(names))}."
    )


@cache
def profile_names() -> dict[str, Path]:
    """The bundled profiles, under their own names and those of the languages that they serve."""
    folders = bundled("profile")
    served = {
        language: folder
        for folder in folders.values()
        for language in Manifest.read(folder, "profile").settings.get("serves", ())
    }
    return served | folders


def profile_language(name: StrPath) -> str | None:
    """The one language that a profile's name stands for, if there is one."""
    folder = profile_folder(name)
    if folder != Path(name) and name != UNIVERSAL:
        return str(name).partition("_")[0]
    languages = Manifest.read(folder, "profile").languages
    return languages[0] if len(languages) == 1 and languages != [UNKNOWN_LANGUAGE] else None


def _is_other_language(name: StrPath) -> bool:
    """Whether this is the code of a language without a profile, or of one of its treebanks."""
    match = _CODE.fullmatch(name) if isinstance(name, str) else None
    if match is None or match[1] in profile_names():
        return False
    return bool(_PRIVATE_USE.fullmatch(match[1])) or match[1] in language_codes()
