"""The one choice of a model, a language and a profile, from what a user asks for."""

import os
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from udgraph.conllu.treebanks import UNKNOWN_LANGUAGE, treebank_and_split
from udgraph.errors import ModelError, expect, quote, warn
from udgraph.files import PATH_TYPES, StrPath
from udgraph.models.catalogue import (
    UNIVERSAL,
    install_advice,
    installed_models,
    locate,
    packaged_languages,
    packages,
    profile_folder,
    profile_names,
)
from udgraph.models.languages import Variety, english_name, language_codes, understand
from udgraph.models.manifest import Manifest

DEFAULT_LANGUAGE = "en"
DEFAULT_MODEL = "en"


class Choice(NamedTuple):
    """A model, and the language in which it is to parse."""

    name: str
    """The model as the user or the catalogue names it."""
    path: Path
    manifest: Manifest | None
    """None for a UDPipe model."""
    language: str = UNKNOWN_LANGUAGE
    treebank: str = ""
    """One that the user named."""

    @property
    def languages(self) -> list[str]:
        """Those that the model is known to have learned."""
        listed = self.manifest.languages if self.manifest else []
        return [language for language in listed if language != UNKNOWN_LANGUAGE]

    @property
    def convention(self) -> str:
        """The model's name for what was chosen: a treebank or, in format 1, a language."""
        assert self.manifest
        known, treebanks = self.manifest.languages, self.manifest.treebanks
        language = self.language if self.language in known else known[0]
        main = (name for name in treebanks if treebanks[name]["language"] == language)
        return self.treebank if self.treebank in treebanks else next(main, language)

    @property
    def profile(self) -> str:
        """The treebank's or the language's, unless that would restrict a model that is free."""
        name = language_profile(
            self.treebank if self.treebank in profile_names() else self.language
        )
        is_free = self.manifest is not None and not self.manifest.non_commercial
        return UNIVERSAL if is_free and _is_non_commercial(name) else name

    def is_ready(self) -> bool:
        """Whether the model can be opened with no download."""
        from udgraph.models.folder import Folder

        encoder = self.manifest and Folder(self.path, self.manifest).frozen_encoder()
        return not encoder or encoder.copy.is_ready()

    def fetch(self) -> Path:
        """Download the model's encoder, if it has one. Returns the folder of what is needed."""
        from udgraph.models.folder import Folder

        encoder = self.manifest and Folder(self.path, self.manifest).frozen_encoder()
        return encoder.copy.prepare() if encoder else self.path


class Chooser:
    """Chooses among the models that were named or, if none was, among those that are installed."""

    def __init__(self, models: Sequence[StrPath] = (), language: str | None = None) -> None:
        language = None if language == UNKNOWN_LANGUAGE else language
        self.named = [_open(model) for model in models]
        self.is_fixed = language is not None or any(not m.languages for m in self.named[:1])
        """Whether all text is taken to be in one language, which need then not be told."""
        self.default = self._default() if language is None else self._requested(language)
        """For all text if the language is fixed, and else for text that gives no sign of one."""

    def for_language(self, language: str) -> Choice | None:
        """The choice for a language that was told from the text, or None if no model knows it."""
        if language == self.default.language:
            return self.default
        return _best(self._candidates, Variety(language))

    def refusal(self, language: str) -> str:
        """Why a text in this language cannot be parsed, and what to do about it."""
        packaged = [name for name, languages in packages().items() if language in languages]
        if self.named and _best(_installed(), Variety(language)):
            remedy = "Otherwise leave out -m, since an installed model knows it."
        elif packaged:
            step = "leave out -m, and install one" if self.named else "install one"
            remedy = f"Otherwise {step} that knows it. {install_advice(packaged[:1])}"
        else:
            remedy = "Otherwise give -m a model that knows it, as from `udgraph train parser`."
        names = ", ".join(model.name for model in self.named)
        cause = f"the model {names} does not know" if names else "no installed model knows"
        return (
            f"this text is in {english_name(language)}, which {cause}. "
            f"If it is in another language, name that with -l. {remedy}"
        )

    @cached_property
    def _candidates(self) -> list[Choice]:
        return self.named or _installed()

    def _default(self) -> Choice:
        first = self.named[0] if self.named else _open(DEFAULT_MODEL)
        known = first.languages or [UNKNOWN_LANGUAGE]
        return first._replace(language=DEFAULT_LANGUAGE if DEFAULT_LANGUAGE in known else known[0])

    def _requested(self, language: str) -> Choice:
        if not self.named and language == DEFAULT_LANGUAGE:
            return self._default()  # The installed packages are slow to list.
        first = self._candidates[0]
        if self.named and not first.languages:
            variety = understand(language, packaged_languages()) or Variety(language)
            return first._replace(language=variety.language, treebank=variety.treebank)
        known = {code for model in self._candidates for code in model.languages}
        found = understand(language, known if self.named else known | packaged_languages())
        if found is None:
            raise self._unknown(language, sorted(known))
        if (choice := _best(self._candidates, found)) is None:
            names = [name for name, codes in packages().items() if found.language in codes]
            raise ModelError(
                f"-l {language} needs the model {' or '.join(names)}. {install_advice(names)}"
            )
        learned = choice.manifest.treebanks if choice.manifest else {}
        if learned and choice.treebank not in ("", *learned):
            warn(
                f"this model did not learn from {choice.treebank}, and follows {choice.convention}."
            )
        return choice

    def _unknown(self, language: str, known: list[str]) -> ModelError:
        if self.named:
            return ModelError(
                f"the model {self.named[0].name} does not know the language {quote(language)}. "
                f"Choose another model, or one of its languages: {', '.join(known)}."
            )
        return ModelError(
            f"no model knows the language {quote(language)}. Give -m a model of your own, "
            f"or choose from: {', '.join(sorted({*known, *packaged_languages()}))}."
        )


def choose(model: StrPath | None, language: str | None) -> Choice:
    """What `-m` and `-l` mean together."""
    return Chooser([model] if model else [], language).default


def download(model: StrPath) -> Path:
    """Fetch all that a model needs, so that it then works with no network.

    Returns the folder that another machine would need: the cached encoder's, or the model's.
    """
    expect(model, PATH_TYPES, "model", "a name or a path")
    return _open(model).fetch()


def rank(model: Choice, variety: Variety) -> tuple[bool, bool, int, float]:
    """Of the models that know a language, the one with the highest rank is chosen for it."""
    if (manifest := model.manifest) is None:
        return False, False, 0, 0
    learned = manifest.treebanks or [treebank_and_split(file)[0] for file in manifest.data]
    score = manifest.language_scores.get(variety.language, 0)
    return variety.treebank in learned, model.name == DEFAULT_MODEL, min(manifest.format, 2), score


def language_profile(language: str | None) -> str:
    """The name of the profile for a language or a treebank."""
    return language if language and language in profile_names() else UNIVERSAL


def profile_meant(name: str) -> str:
    """The profile's name for what a user may type for a language, such as FR, deu or German."""
    if name in profile_names() or os.path.isdir(name):
        return name
    variety = understand(name, dict.fromkeys(sorted(language_codes())))
    return (variety.treebank or variety.language) if variety else name


@cache
def _is_non_commercial(bundled_profile: str) -> bool:
    """Remembered, since the pipeline asks for its profile with every batch."""
    return Manifest.read(profile_folder(bundled_profile), "profile").non_commercial


def _best(models: Sequence[Choice], variety: Variety) -> Choice | None:
    able = [model for model in models if variety.language in model.languages]
    best = max(able, key=lambda model: rank(model, variety), default=None)
    return best and best._replace(language=variety.language, treebank=variety.treebank)


def _open(model: StrPath) -> Choice:
    path = locate(model)
    is_udpipe = path.suffix == ".udpipe" and path.is_file()
    return Choice(str(model), path, None if is_udpipe else Manifest.read(path, "parser"))


def _installed() -> list[Choice]:
    return [_open(folder)._replace(name=name) for name, folder in installed_models().items()]
