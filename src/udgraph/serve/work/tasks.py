"""What workers do for requests. Each class is a `Task` for the scheduler."""

from collections.abc import AsyncGenerator, Callable, Iterable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby
from typing import Any, NoReturn

from udgraph.conllu import NO_HEAD, Sentence, Word
from udgraph.enhancement.enhancer import EnhanceOptions, Enhancer
from udgraph.enhancement.profile import load_profile
from udgraph.errors import InputError, ModelError, accepted
from udgraph.models.choice import Choice, Chooser
from udgraph.models.identification import LanguageIdentifier
from udgraph.models.languages import english_name
from udgraph.parse.pipeline import Backend, ParseOptions, Pipeline
from udgraph.parse.text.passages import Input, Passage, weight_of
from udgraph.serve.work.scheduler import Scheduler

LONGEST_SENTENCE = 1000
"""In words, as UDPipe 2 allows. A sentence cannot be sliced, so all requests may wait for it."""

_LONGEST_QUICK_SPLIT = 2400
"""In characters. Segmenting a longer paragraph may take more than a slice of time."""
_TAGS = ("lemma", "upos", "xpos", "feats")
_TREE = ("head", "deprel", "deps")
_BLANK = Word(0, "", head=NO_HEAD)

View = Callable[[Any], Any]
"""Makes a part of a response. Equal views must be equal objects, and picklable."""


class _ServedChooser(Chooser):
    def refusal(self, language: str) -> NoReturn:
        """Here the client is at fault, and it has neither the command's options nor its paths."""
        raise InputError(
            f"This text is in {english_name(language)}, which "
            f"{'the model does not know' if len(self.named) == 1 else 'no served model knows'}. "
            "If it is in another language, name that one."
        )


@lru_cache(maxsize=32)
def pipeline_for(options: ParseOptions) -> Pipeline:
    """The pipelines of one process share the networks of a model."""
    pipeline = Pipeline(replace(options, longest=LONGEST_SENTENCE), _forbid_download)
    pipeline.chooser = _ServedChooser(options.models, options.language)
    return pipeline


def _forbid_download(choice: Choice) -> None:
    if not choice.is_ready():
        raise ModelError(f"the encoder of {choice.name} is gone. Start the server again.")


def with_languages(options: ParseOptions, passages: list[Passage]) -> list[Passage]:
    """The passages of one request, each with its language unless the request named one."""
    pipeline = pipeline_for(options)
    return passages if pipeline.chooser.is_fixed else list(accepted(pipeline.choose(passages, "")))


def prepare_telling(options: ParseOptions) -> None:
    """Load the language identifier, which would hold up the event loop at the first doubt."""
    if not (chooser := pipeline_for(options).chooser).is_fixed:
        LanguageIdentifier(chooser).languages(["Αυτά δεν είναι αγγλικά."])


async def parsed(
    scheduler: Scheduler, task: "Parse", passages: Sequence[Passage]
) -> AsyncGenerator[list[Any], None]:
    """The task's results for each sentence in order, a slice at a time."""
    for language, group in groupby(passages, lambda passage: passage.language):
        run = replace(task, language=language)
        async for parts in _in_parts(scheduler, run, group):
            async with aclosing(scheduler.map(run, parts)) as slices:
                async for outcomes in slices:
                    yield [result for results in accepted(outcomes) for result in results]


async def _in_parts(
    scheduler: Scheduler, task: "Parse", passages: Iterable[Passage]
) -> AsyncGenerator[list[Passage], None]:
    """Runs of passages, in which a paragraph that would fill more than a slice is split."""
    split, longest = _SplitParagraphs(task.options, task.language), scheduler.slice_size(task)
    for is_long, run in groupby(
        passages, lambda p: p.input is Input.TEXT and len(p.text) > longest
    ):
        if not is_long:
            yield list(run)
            continue
        for passage in run:
            yield await scheduler.run_one(split, passage, len(passage.text) > _LONGEST_QUICK_SPLIT)


@dataclass(frozen=True)
class _PipelineTask:
    """Takes passages that are all in one language."""

    options: ParseOptions
    language: str = ""

    @property
    def kind(self) -> tuple[object, ...]:
        choice = pipeline_for(self.options).choice(self.language)
        return type(self), choice and choice.name

    def size(self, passage: Passage) -> int:
        return weight_of(passage.text)


class _SplitParagraphs(_PipelineTask):
    """Cuts a paragraph into passages of about a sentence, which parse as the whole does."""

    def prepare(self) -> Backend:
        return pipeline_for(self.options).backend(self.language)

    def __call__(self, passages: list[Passage]) -> list[Any]:
        return list(map(self.prepare().split, passages))


@dataclass(frozen=True)
class Parse(_PipelineTask):
    """Takes passages through the pipeline, and gives each its sentences or their views.

    The columns of a step that was not asked for are blank, or stay as they were given.
    """

    view: View | None = None
    tagger: bool = True
    parser: bool = True

    @property
    def kind(self) -> tuple[object, ...]:
        return super().kind, self.tagger or self.parser

    def prepare(self) -> object:
        pipeline = pipeline_for(self.options)
        return pipeline.enhancer(self.language) if pipeline.choice(self.language) else None

    def __call__(self, passages: list[Passage]) -> list[Any]:
        pipeline = pipeline_for(self.options)
        copies = [p._replace(sentence=p.sentence.copy()) if p.sentence else p for p in passages]
        outcomes = pipeline.annotate(copies, words_only=not (self.tagger or self.parser))
        pairs = [
            (sentence, passage.sentence)
            for passage, outcome in zip(passages, outcomes, strict=True)
            if isinstance(outcome, list)
            for sentence in outcome
        ]
        if not self.tagger:
            for sentence, given in pairs:
                _prefer_given_tags(sentence, given)
        if self.parser:
            pipeline.enhance([sentence for sentence, _ in pairs])
        if not (self.tagger and self.parser):
            for sentence, given in pairs:
                self._undo_unasked(sentence, given)
        if (view := self.view) is None:
            return list(outcomes)
        return [list(map(view, o)) if isinstance(o, list) else o for o in outcomes]

    def _undo_unasked(self, sentence: Sentence, given: Sentence | None) -> None:
        columns = _TAGS * (not self.tagger) + _TREE * (not self.parser)
        for place, word in enumerate(sentence.words):
            _copy(columns, given.words[place] if given else _BLANK, word)
        if given and not self.parser:
            sentence.empty_nodes = given.empty_nodes


def _prefer_given_tags(sentence: Sentence, given: Sentence | None) -> None:
    """The graph follows the caller's tags, and ours where there are none."""
    if given:
        for original, word in zip(given.words, sentence.words, strict=True):
            if original.upos != "_":
                _copy(_TAGS[original.lemma == "_" :], original, word)


def _copy(columns: Iterable[str], source: Word, target: Word) -> None:
    for column in columns:
        setattr(target, column, getattr(source, column))


@dataclass(frozen=True)
class Describe:
    """Gives the view of each sentence, or of each list of sentences."""

    view: View

    @property
    def kind(self) -> tuple[object, ...]:
        return type(self), type(self.view)

    def size(self, item: Sentence | list[Sentence]) -> int:
        if isinstance(item, list):
            return sum(map(self.size, item))
        return sum(len(word.form) + 1 for word in item.words)

    def prepare(self) -> object:
        return None

    def __call__(self, items: list[Any]) -> list[Any]:
        return list(map(self.view, items))


@dataclass(frozen=True)
class Enhance(Describe):
    """Gives graphs to checked trees, and then their views."""

    profile: str
    options: EnhanceOptions

    def prepare(self) -> Enhancer:
        return _enhancer(self.profile, self.options)

    def __call__(self, trees: list[Sentence]) -> list[Any]:
        copies = [tree.copy() for tree in trees]
        self.prepare().enhance_checked(copies)
        return super().__call__(copies)


@lru_cache(maxsize=32)
def _enhancer(profile: str, options: EnhanceOptions) -> Enhancer:
    return Enhancer(load_profile(profile), options)
