"""What a parser runs for one language: a back end, and then the enhancer."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple, Protocol

from udgraph.conllu import Sentence
from udgraph.conllu.treebanks import UNKNOWN_LANGUAGE
from udgraph.enhancement.enhancer import Enhancer
from udgraph.enhancement.labels.registry import Registry
from udgraph.enhancement.profile import load_profile
from udgraph.files import StrPath
from udgraph.models.catalogue import Choice


class Backend(Protocol):
    def parse_running(self, texts: Sequence[str]) -> list[list[Sentence]]:
        """The parsed sentences of each text."""

    def tokenize(self, lines: Sequence[str]) -> list[Sentence]:
        """One sentence for each line, not yet parsed."""

    def annotate(self, sentences: Sequence[Sentence]) -> None:
        """Tag, lemmatise and parse in place."""


class Stages(NamedTuple):
    backend: Backend
    enhancer: Enhancer | None
    found_language: str = ""
    language: str | None = None
    """Chosen or found."""

    def finish(self, sentences: list[Sentence]) -> list[Sentence]:
        """Record a language that the model found, and enhance in place."""
        for sentence in sentences:
            sentence.language = self.language
            if self.found_language and sentence.comment("lang") is None:
                sentence.comments.append(f"# lang = {self.found_language}")
        return list(self.enhancer.enhance(sentences)) if self.enhancer else sentences


def stage_loader(choice: Choice, profile: StrPath | None, enhance: bool) -> Callable[[str], Stages]:
    """Gives the stages for a language that the model found; or, for "", for the chosen one."""

    @cache
    def enhancer(name: str | Path, labels: frozenset[str]) -> Enhancer | None:
        registry = Registry(labels) if labels else None
        return Enhancer(load_profile(name), registry=registry) if enhance else None

    wanted = profile if profile is None or isinstance(profile, str) else Path(profile)
    chosen = enhancer(wanted or choice.profile, frozenset())
    if choice.manifest is None:
        from udgraph.parse.udpipe import UDPipeBackend

        udpipe = Stages(UDPipeBackend(choice.path), chosen, language=_known(choice.language))
        return lambda _: udpipe
    from udgraph.parse.native import NativeBackend, open_model

    model = open_model(choice.path, choice.manifest)

    @cache
    def stages(language: str) -> Stages:
        own = choice._replace(language=language or choice.language)
        backend = NativeBackend(model, own.convention)
        # Tagging errors make markers that no treebank has. A user's own profile may spell others.
        labels = frozenset(() if wanted else model.graph_labels(own.convention))
        return Stages(
            backend, enhancer(wanted or own.profile, labels), language, _known(own.language)
        )

    if not choice.tells_languages:
        stages("")  # Damage shows on loading.
    return stages


def _known(language: str) -> str | None:
    return None if language == UNKNOWN_LANGUAGE else language
