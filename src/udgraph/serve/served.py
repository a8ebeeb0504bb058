"""The models that a server offers, under names in UDPipe's style.

They are settled at the start. A request's name is only ever looked up among them.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from udgraph.conllu.treebanks import UNKNOWN_LANGUAGE, treebank_and_split
from udgraph.errors import InputError, quote, warn
from udgraph.files import StrPath
from udgraph.models.catalogue import installed_models, packages, profile_folder
from udgraph.models.choice import DEFAULT_MODEL, Choice, Chooser, choose, rank
from udgraph.models.folder import Folder
from udgraph.models.identification import LanguageIdentifier
from udgraph.models.languages import Variety, english_name, understand
from udgraph.models.manifest import Manifest

_RELEASE = re.compile(r"-ud(-\d+\.\d+(-\d{6})?)?$")
"""How the names of UDPipe's own models end, as in english-ewt-ud-2.15-241121."""
_LONGEST_NAME = 200


@dataclass(frozen=True)
class Served:
    """A model, as it parses one language by the ways of one treebank. Its name identifies it."""

    name: str
    model: str = field(compare=False)
    treebank: str = field(compare=False)
    choice: Choice = field(compare=False)
    licences: tuple[str, str] = field(compare=False)
    """Of the model, and of the enhancer's profile."""

    @property
    def language(self) -> str:
        return self.choice.language

    @property
    def acknowledgements(self) -> list[str]:
        return [
            f"Parsed by udgraph with the model {self.model} ({self.licences[0]})",
            f"Enhanced with the profile {self.choice.profile} ({self.licences[1]})",
            "Treebanks by the contributors to https://universaldependencies.org",
        ]


class ServedModels:
    def __init__(self, models: Sequence[StrPath]) -> None:
        """Without `models`, the installed ones that need no download."""
        self.listed: list[Served] = []
        """One for each language of each model."""
        self.all: dict[str, Served] = {}
        self._checks: dict[str, LanguageIdentifier] = {}
        self.mains: list[Served] = []
        """For each model, the language that it parses unless told otherwise."""
        for model, choice in (_named(models) if models else _installed()).items():
            languages = [
                list(_conventions(model, choice._replace(language=code)))
                for code in _languages(choice)
            ]
            listed = [conventions[0] for conventions in languages]
            main = next((own for own in listed if own.language == DEFAULT_MODEL), listed[0])
            self.listed += listed
            self.mains.append(main)
            self.all |= {own.name: own for conventions in languages for own in conventions}
            if len(choice.languages) > 1 and choice.manifest and choice.manifest.format > 1:
                self._checks[model] = LanguageIdentifier(Chooser([choice.path]))
        self.default = self.mains[0]
        self._languages = {served.language for served in self.listed}

    def find(self, name: str, text: str = "") -> Served:
        """What a request's `model` means. A model's own name may leave the language to `text`."""
        if not name:
            return self.default
        if found := len(name) <= _LONGEST_NAME and self._find(name, text):
            return found
        raise InputError(
            f"The requested model {quote(name)} does not exist. /models lists those that do."
        )

    def _find(self, name: str, text: str) -> Served | None:
        if name in self.all:
            return self.all[name]
        own = [served for served in self.listed if served.model == name]
        if name in self._checks:
            language = self._checks[name].languages([text])[0]
            return next((served for served in own if served.language == language), None)
        if len(own) == 1:
            return own[0]
        if wish := understand(_RELEASE.sub("", name), self._languages):
            able = self.all.values() if wish.treebank else self.listed
            same = [served for served in able if served.language == wish.language]
            if exact := [served for served in same if wish.treebank in ("", served.treebank)]:
                return _best(exact)
        begun = [served for served in self.all.values() if served.name.startswith(f"{name}-")]
        if own and not begun:
            raise InputError(f"The model {name} needs a language. Give one such as {own[0].name}.")
        return _best(begun) if begun else None


def is_ready(choice: Choice) -> bool:
    """Whether the model can be opened with no download."""
    frozen = choice.manifest and Folder(choice.path, choice.manifest).frozen_encoder()
    return not frozen or frozen.copy.is_ready()


def _best(rivals: list[Served]) -> Served:
    def merit(served: Served) -> tuple[object, ...]:
        return rank(served.choice._replace(name=served.model), Variety(served.language))

    return max(rivals, key=merit)


def _named(models: Sequence[StrPath]) -> dict[str, Choice]:
    choices: dict[str, Choice] = {}
    for model in models:
        choice = choose(model, None)
        name = re.sub(r"\s+", "_", Path(model).resolve().name.removesuffix(".udpipe"))
        if name in choices and choices[name].path.resolve() != choice.path.resolve():
            raise InputError(f"two models have the name {quote(name)}. Rename one, or drop it.")
        choice.fetch()
        choices[name] = choice
    return choices


def _installed() -> dict[str, Choice]:
    choices = {}
    for name, folder in installed_models().items():
        if is_ready(choice := choose(folder, None)):
            choices[name] = choice
        else:
            warn(f"{name} is not served, for lack of its encoder. Run: udgraph download {name}")
    return choices


def _languages(choice: Choice) -> list[str]:
    if choice.manifest:
        known = choice.manifest.languages
        return [code for code in known if code != UNKNOWN_LANGUAGE] or known
    codes = {code for languages in packages().values() for code in languages}
    wish = understand(choice.path.stem.partition("-")[0], codes)  # UDPipe's names begin with it.
    return [wish.language if wish else UNKNOWN_LANGUAGE]


def _conventions(model: str, main: Choice) -> Iterator[Served]:
    """One for each treebank of the language. The first parses as `-l LANGUAGE` does."""
    manifest, language = main.manifest, main.language
    spoken = "any" if language == UNKNOWN_LANGUAGE else english_name(language)
    for place, treebank in enumerate(_treebanks(main)):
        choice = main._replace(treebank=treebank) if place else main
        parts = re.sub(r"\W+", "_", spoken.lower()), treebank.partition("_")[2], "udgraph", model
        licence = Manifest.read(profile_folder(choice.profile), "profile").licence
        licences = manifest.licence if manifest else "its own licence", licence
        name = "-".join(filter(None, parts)) if manifest else model
        yield Served(name, model, treebank, choice, licences)


def _treebanks(choice: Choice) -> list[str]:
    manifest, language = choice.manifest, choice.language
    if manifest is None:
        return [""]
    if manifest.treebanks:
        return [name for name, own in manifest.treebanks.items() if own["language"] == language]
    splits = (treebank_and_split(file) for file in manifest.data)
    learned = {name for name, split in splits if split and name.startswith(f"{language}_")}
    followed = profile_folder(choice.profile).name
    return sorted(learned, key=lambda name: (name != followed, name)) or [""]
