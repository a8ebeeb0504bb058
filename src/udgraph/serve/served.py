"""The models that a server offers, under names in UDPipe's style.

They are settled at the start. A request's name is looked up among them, and so is never a path.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from udgraph.conllu.treebanks import UNKNOWN_LANGUAGE, treebank_and_split
from udgraph.errors import InputError, quote, warn
from udgraph.files import StrPath
from udgraph.models.catalogue import (
    installed_models,
    packaged_languages,
    profile_folder,
    profile_names,
)
from udgraph.models.choice import Choice, choose, rank
from udgraph.models.languages import english_name, understand
from udgraph.models.manifest import Manifest
from udgraph.parse.pipeline import ParseOptions

_RELEASE = re.compile(r"-udgraph$|-ud(-\d.*)?$|-\d{6}$")
"""What may follow the treebank in a name, as in english-ewt-ud-2.17-251125."""
_OTHER_NAME = re.compile(r"[a-z]{4,}_|[a-z]{2,3}-|.*-udgraph-")
"""Names that only start like a language: UDPipe's turkish_german, and models such as en-fast."""
_LONGEST_NAME = 200


@dataclass(frozen=True, eq=False)
class Served:
    """A model, as it parses one language by the conventions of one treebank."""

    name: str
    model: str
    source: StrPath
    """What the pipeline opens: the name of an installed model, or a folder or file."""
    treebank: str
    choice: Choice

    @property
    def language(self) -> str:
        return self.choice.language

    @cached_property
    def options(self) -> ParseOptions:
        return ParseOptions((self.source,), self.choice.treebank or self.language)

    @cached_property
    def profile(self) -> str:
        return self.choice.profile

    @property
    def licence(self) -> str:
        return self.choice.manifest.licence if self.choice.manifest else "its own licence"

    @cached_property
    def acknowledgements(self) -> list[str]:
        return [
            f"Parsed by udgraph with the model {self.model} ({self.licence})",
            f"Enhanced with the profile {self.profile} ({profile_licence(self.profile)})",
            "Treebanks by the contributors to https://universaldependencies.org",
        ]


class ServedModels:
    def __init__(self, models: Sequence[StrPath]) -> None:
        """Without `models`, it offers the installed ones that need no download."""
        self.listed: list[Served] = []
        """One for each language of each model."""
        self.mains: dict[str, Served] = {}
        """For each model, the language that it takes when a text gives no sign of one."""
        self._all: dict[str, Served] = {}
        for model, (source, choice) in (_named(models) if models else _installed()).items():
            for language in choice.languages or [_language_in_name(choice)]:
                conventions = list(_conventions(model, source, choice._replace(language=language)))
                self._all |= {served.name: served for served in conventions}
                self.listed.append(conventions[0])
                if language == choice.language or not choice.languages:
                    self.mains[model] = conventions[0]
        self.default = next(iter(self.mains.values()))
        self.languages = {served.language for served in self.listed}
        self._by_source = {
            (str(served.source), served.language, served.choice.treebank): served
            for served in self._all.values()
        }
        self._options = lru_cache(256)(self._look_up)

    def options(self, model: str = "", language: str = "") -> ParseOptions:
        """What a request's `model` and `language` mean. Without a language, it is told."""
        return self._options(model[:_LONGEST_NAME], language[:_LONGEST_NAME])

    def served_as(self, choice: Choice) -> Served:
        """The entry for a choice that the pipeline has made from these options."""
        return self._by_source[choice.name, choice.language, choice.treebank]

    def _look_up(self, model: str, language: str) -> ParseOptions:
        if model and model not in self.mains:
            served = self._all.get(model) or self._for_language(model, "")
            if served is None:
                raise InputError(
                    f"The requested model {quote(model)} does not exist. "
                    "/models lists those that do."
                )
            if not language:
                return served.options
            model = served.model
        if language:
            if served := self._for_language(language, model):
                return served.options
            lacking = f"The model {model} does not know" if model else "No model here knows"
            raise InputError(f"{lacking} the language {quote(language)}. See /languages.")
        mains = [self.mains[model]] if model else list(self.mains.values())
        if not mains[0].choice.languages:
            return mains[0].options
        return ParseOptions(tuple(served.source for served in mains))

    def _for_language(self, name: str, model: str) -> Served | None:
        """A treebank that no model has learned from stands for its language."""
        name = _RELEASE.sub("", name)
        if (variety := understand(name, self.languages)) is None:
            return None
        able = [
            served
            for served in self._all.values()
            if served.language == variety.language and model in ("", served.model)
        ]
        found = [served for served in able if served.treebank == variety.treebank]
        if not variety.treebank or not (found or _OTHER_NAME.match(name)):
            found = [served for served in able if not served.choice.treebank]
        return max(found, key=lambda served: rank(served.choice, variety), default=None)


def bundled_profile(name: str) -> str:
    """Refuses any other name, which would be taken for a folder."""
    if name not in profile_names():
        choices = ", ".join(sorted(profile_names()))
        raise InputError(f"There is no profile {quote(name)}. Choose from: {choices}.")
    return name


def profile_licence(name: str) -> str:
    return Manifest.read(profile_folder(name), "profile").licence


def _named(models: Sequence[StrPath]) -> dict[str, tuple[StrPath, Choice]]:
    found: dict[str, tuple[StrPath, Choice]] = {}
    for model in models:
        choice = choose(model, None)
        name = re.sub(r"\s+", "_", Path(model).resolve().name.removesuffix(".udpipe"))
        if name in found and found[name][1].path.resolve() != choice.path.resolve():
            raise InputError(f"two models have the name {quote(name)}. Rename one, or drop it.")
        choice.fetch()
        # A repository's name would send a request to the hub.
        found[name] = str(model) if model in installed_models() else choice.path.absolute(), choice
    return found


def _installed() -> dict[str, tuple[StrPath, Choice]]:
    found: dict[str, tuple[StrPath, Choice]] = {}
    for name in installed_models():
        if (choice := choose(name, None)).is_ready():
            found[name] = name, choice
        else:
            warn(f"{name} is not served, for lack of its encoder. Run: udgraph download {name}")
    return found


def _language_in_name(choice: Choice) -> str:
    """The name of a UDPipe model's file begins with its language."""
    variety = understand(choice.path.stem.partition("-")[0], packaged_languages())
    return variety.language if variety and not choice.manifest else UNKNOWN_LANGUAGE


def _conventions(model: str, source: StrPath, main: Choice) -> Iterator[Served]:
    """One for each treebank of the language. The first parses as `-l LANGUAGE` does."""
    spoken = "any" if main.language == UNKNOWN_LANGUAGE else english_name(main.language)
    for place, treebank in enumerate(_treebanks(main)):
        parts = re.sub(r"\W+", "_", spoken.lower()), treebank.partition("_")[2], "udgraph", model
        name = "-".join(filter(None, parts)) if main.manifest else model
        choice = main._replace(treebank=treebank) if place else main
        yield Served(name, model, source, treebank, choice)


def _treebanks(choice: Choice) -> list[str]:
    manifest, language = choice.manifest, choice.language
    if manifest is None:
        return [""]
    if manifest.treebanks:
        return [name for name, about in manifest.treebanks.items() if about["language"] == language]
    splits = (treebank_and_split(file) for file in manifest.data)
    learned = {name for name, split in splits if split and name.startswith(f"{language}_")}
    followed = profile_folder(choice.profile).name
    return sorted(learned, key=lambda name: (name != followed, name)) or [""]
