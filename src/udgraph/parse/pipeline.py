"""The one way from text to graphs. The library, the command, spaCy and the service all take it.

    choose    cut a document into passages, and tell each one's language, and so its model
    annotate  segment, tag and parse, and lemmatise
    enhance   turn each tree into a graph
    number    give each sentence its ID

The first and the last step see whole documents, and run in the main process. Those between see
batches of passages from any documents, and may run in any process.
"""

import re
from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

from udgraph.conllu import Sentence, Word
from udgraph.conllu.ranges import write_ranges
from udgraph.conllu.treebanks import UNKNOWN_LANGUAGE
from udgraph.conllu.writer import Rendered, render
from udgraph.enhancement.enhancer import EnhanceOptions, Enhancer
from udgraph.enhancement.labels.registry import Registry
from udgraph.enhancement.profile import load_profile
from udgraph.errors import LimitError, UdgraphError, error_at
from udgraph.files import StrPath
from udgraph.models.catalogue import profile_folder
from udgraph.models.choice import DEFAULT_LANGUAGE, Choice, Chooser
from udgraph.parallel import batched
from udgraph.parse.foreign import ForeignBackend, copy_trees
from udgraph.parse.text.language import LanguageTeller
from udgraph.parse.text.offsets import record_spacing
from udgraph.parse.text.passages import (
    BATCH_CHARACTERS,
    UNNUMBERED,
    Document,
    Input,
    Passage,
    passages_of,
    weight_of,
)

LONGEST_SENTENCE = 4000
"""In words. Time and memory grow with the square of a sentence's length."""

_Parsed = TypeVar("_Parsed", Sentence, Rendered)

Outcome = list[_Parsed] | UdgraphError
"""A passage's sentences, or the reason why it is refused, which spares the rest of its batch."""
Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]
"""`map`, on some cores or on a cluster."""


class Backend(Protocol):
    graph_labels: frozenset[str]
    """The enhanced labels of its training data, if that has enough to trust the list."""

    def parse_running(self, passages: Sequence[Passage]) -> list[list[Sentence]]:
        """The parsed sentences of each passage of running text."""

    def split(self, passage: Passage) -> list[Passage]:
        """Running text in the smallest parts that parse just as the whole does."""

    def tokenize(self, lines: Sequence[str]) -> list[Sentence]:
        """One sentence for each line, not yet parsed."""

    def annotate(self, sentences: Sequence[Sentence]) -> None:
        """Tag, lemmatise and parse in place."""


@dataclass(frozen=True)
class ParseOptions:
    models: tuple[StrPath, ...] = ()
    """The models to choose among. Without any, those that are installed."""
    language: str | None = None
    profile: StrPath | None = None
    enhance: bool = True
    explain: bool = False
    ranges: bool = False
    longest: int = LONGEST_SENTENCE
    """The most words that a given sentence may have."""


class _Task(NamedTuple):
    """A passage on its way, or an error in its place. None stands for a document's start."""

    number: int
    document: Document
    item: Passage | UdgraphError | None


class Pipeline:
    """Threads may share it. It goes to another process as its options, and opens there again."""

    def __init__(
        self, options: ParseOptions, on_choice: Callable[[Choice], None] = lambda _: None
    ) -> None:
        """`on_choice` hears of each model and language before its first use, and may refuse it."""
        self.options, self._on_choice = options, on_choice
        self._backends: dict[str, Backend] = {}
        self._enhancers: dict[tuple[StrPath, frozenset[str]], Enhancer] = {}
        self._choices: dict[str, Choice | None] = {}

    def run(
        self,
        documents: Iterable[Document],
        mode: Input,
        parse: Callable[[list[Passage]], list[Outcome[_Parsed]]],
        mapper: Mapper = map,
    ) -> Iterator[tuple[Document, Iterator[_Parsed | UdgraphError]]]:
        """Each document in order, with its sentences, which are not yet numbered.

        `parse` is this pipeline's `parse` or `render`. Short documents share a batch, and a long
        one is spread over many. A bad sentence gives its error in its place. So does a fault of
        the whole document, which ends it and is not skippable.
        """
        waiting: deque[list[_Task]] = deque()

        def batches() -> Iterator[list[Passage]]:
            for tasks in batched(self._tasks(documents, mode), _weight, BATCH_CHARACTERS):
                waiting.append(tasks)
                yield [task.item for task in tasks if isinstance(task.item, Passage)]

        def finished() -> Iterator[tuple[_Task, Outcome[_Parsed]]]:
            for outcomes in map(iter, mapper(parse, batches())):
                for task in waiting.popleft():
                    yield (
                        task,
                        next(outcomes) if isinstance(task.item, Passage) else task.item or [],
                    )

        for _, pairs in groupby(finished(), lambda pair: pair[0].number):
            start, _ = next(pairs)
            yield start.document, _flattened(outcome for _, outcome in pairs)  # noqa: B031

    def parse(self, passages: Sequence[Passage]) -> list[Outcome[Sentence]]:
        outcomes = self.annotate(passages)
        if self.options.enhance:
            self.enhance([sentence for outcome in outcomes for sentence in _sound(outcome)])
        return outcomes

    def render(self, passages: Sequence[Passage]) -> list[Outcome[Rendered]]:
        """What `parse` gives, as text, which is cheap to hand back from another process."""
        return [
            outcome if isinstance(outcome, UdgraphError) else list(map(render, outcome))
            for outcome in self.parse(passages)
        ]

    # Choose.

    @cached_property
    def chooser(self) -> Chooser:
        return Chooser(self.options.models, self.options.language)

    def prepare(self) -> None:
        """Refuse a wrong model or profile at once, and fetch an encoder before workers need it."""
        options, found = self.options, [model.path for model in self.chooser.named]
        profile = options.profile if options.enhance else None
        # Other processes may have another working directory. A name stays one, for other machines.
        self.options = replace(
            options,
            models=tuple(map(_absolute, options.models, found)),
            profile=profile and _absolute(profile, profile_folder(profile)),
        )
        self.choice("")

    def open(self) -> None:
        """Load what the default language needs, so that any damage shows before the first text."""
        self.prepare()
        self.backend("")
        if self.options.enhance:
            self.enhancer("")

    def choice(self, language: str) -> Choice | None:
        """The model for a passage's language, or None if there is none and the text is foreign."""
        language = language or self.chooser.default.language
        if language not in self._choices:
            if choice := self.chooser.for_language(language):
                self._on_choice(choice)
                choice.fetch()
            self._choices[language] = choice
        return self._choices[language]

    def choose(
        self, passages: Iterable[Passage | UdgraphError], place: str
    ) -> Iterator[Passage | UdgraphError]:
        """One document's passages, each with its language. This loads no model."""
        return self._teller.tell(passages, place, lambda language: bool(self.choice(language)))

    @cached_property
    def _teller(self) -> LanguageTeller:
        return LanguageTeller(self.chooser)

    def _tasks(self, documents: Iterable[Document], mode: Input) -> Iterator[_Task]:
        for number, document in enumerate(documents):
            yield _Task(number, document, None)
            try:
                for item in self.choose(passages_of(document, mode), document.place):
                    yield _Task(number, document, _with_comments(item, document))
            except UdgraphError as error:
                error.is_skippable = False
                yield _Task(number, document, error)

    # Annotate.

    def annotate(
        self, passages: Sequence[Passage], words_only: bool = False
    ) -> list[Outcome[Sentence]]:
        """The trees of each passage. Those of one language go through the networks together.

        `words_only` spares the parser, except in running text, where it helps to end sentences.
        """
        groups = defaultdict(list)
        for place, passage in enumerate(passages):
            groups[passage.language, passage.input].append(place)
        outcomes: dict[int, Outcome[Sentence]] = {}
        for (language, mode), places in groups.items():
            backend, group = self.backend(language), [passages[place] for place in places]
            if mode is Input.TEXT:
                parsed: list[Outcome[Sentence]] = [*backend.parse_running(group)]
            else:
                parsed = _segment(group, backend, self.options.longest)
                if not words_only:
                    backend.annotate([s for outcome in parsed for s in _sound(outcome)])
            outcomes.update(zip(places, parsed, strict=True))
        for place, passage in enumerate(passages):
            if sentences := _sound(outcomes[place]):
                self.record(passage, sentences)
        return [outcomes[place] for place in range(len(passages))]

    def backend(self, language: str) -> Backend:
        language = language or self.chooser.default.language
        if language not in self._backends:
            self._backends[language] = _open_backend(self.choice(language))
        return self._backends[language]

    def record(self, passage: Passage, sentences: list[Sentence]) -> None:
        """Give a passage's sentences their spaces, offsets, language and comments."""
        if passage.sentence is None:
            record_spacing(passage, sentences)
        choice = self.choice(passage.language)
        language = choice.language if choice else passage.language
        # English goes without saying, unless it was told apart from a model's other languages.
        is_told_apart = passage.language and choice and len(choice.languages) > 1
        is_stated = language not in (UNKNOWN_LANGUAGE, DEFAULT_LANGUAGE) or is_told_apart
        for sentence in sentences:
            sentence.language = None if language == UNKNOWN_LANGUAGE else language
            if is_stated and sentence.comment("lang") is None:
                sentence.comments.append(f"# lang = {language}")
            sentence.comments += passage.comments
            if count := _marks_up_to(passage.marks, sentence.start or 0):
                sentence.comments.append(passage.marks[count - 1][1])
            if self.options.ranges:
                write_ranges(sentence)

    # Enhance.

    def enhance(self, sentences: Sequence[Sentence]) -> None:
        """Give graphs, in place, to trees that `annotate` has made."""
        groups = defaultdict(list)
        for sentence in sentences:
            groups[sentence.language or ""].append(sentence)
        for language, group in groups.items():
            if self.choice(language):
                self.enhancer(language).enhance_checked(group)
            else:
                copy_trees(group)

    def enhancer(self, language: str) -> Enhancer:
        choice, wanted = self.choice(language), self.options.profile
        assert choice
        # Tagging errors make markers that no treebank has. A user's profile may spell others.
        labels = frozenset() if wanted else self.backend(language).graph_labels
        if (key := (wanted or choice.profile, labels)) not in self._enhancers:
            registry = Registry(labels) if labels else None
            options = EnhanceOptions(explain=self.options.explain, registry=registry)
            self._enhancers[key] = Enhancer(load_profile(key[0]), options)
        return self._enhancers[key]

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopened, (self.options,)


def _weight(task: _Task) -> int:
    """An error ends its batch, to be heard soon."""
    if isinstance(task.item, UdgraphError):
        return BATCH_CHARACTERS
    return weight_of(task.item.text if task.item else "")


def _with_comments(item: Passage | UdgraphError, document: Document) -> Passage | UdgraphError:
    if isinstance(item, UdgraphError) or not (document.comments or document.marks):
        return item
    first = max(_marks_up_to(document.marks, item.offset) - 1, 0)
    marks = document.marks[first : _marks_up_to(document.marks, item.offset + len(item.written))]
    return item._replace(comments=document.comments, marks=marks)


def _marks_up_to(marks: Sequence[tuple[int, str]], offset: int) -> int:
    return bisect_right(marks, offset, key=lambda mark: mark[0])


def _flattened(outcomes: Iterable[Outcome[_Parsed]]) -> Iterator[_Parsed | UdgraphError]:
    for outcome in outcomes:
        yield from [outcome] if isinstance(outcome, UdgraphError) else outcome


def _sound(outcome: Outcome[Sentence]) -> list[Sentence]:
    return [] if isinstance(outcome, UdgraphError) else outcome


def _open_backend(choice: Choice | None) -> Backend:
    if choice is None:
        return ForeignBackend()
    if choice.manifest is None:
        from udgraph.parse.udpipe import UDPipeBackend

        return UDPipeBackend(choice.path)
    from udgraph.parse.native import NativeBackend, open_model

    return NativeBackend(open_model(choice.path, choice.manifest), choice.convention)


def _segment(passages: list[Passage], backend: Backend, longest: int) -> list[Outcome[Sentence]]:
    """The words of passages that are one sentence each, and all of one kind of input."""
    if passages[0].input is Input.LINES:
        sentences = backend.tokenize([passage.text for passage in passages])
    else:
        sentences = list(map(_given_words, passages))
    return [_too_long(s, p, longest) or [s] for s, p in zip(sentences, passages, strict=True)]


def _given_words(passage: Passage) -> Sentence:
    if (sentence := passage.sentence) is None:
        return Sentence([Word(*word) for word in enumerate(passage.text.split(), 1)])
    sentence.empty_nodes = []
    sentence.add_columns("LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL")
    for word in sentence.words:
        word.deps = "_"
    return sentence


def _too_long(sentence: Sentence, passage: Passage, longest: int) -> UdgraphError | None:
    if len(sentence.words) <= longest:
        return None
    message = (
        f"this sentence has {len(sentence.words):,} words, and the limit is "
        f"{longest:,}. Split it, or parse it as running text."
    )
    return error_at(passage.source, passage.line, message, LimitError)


def _absolute(given: StrPath, found: Path) -> StrPath:
    return found.absolute() if Path(given) == found else given


def _reopened(options: ParseOptions) -> Pipeline:
    paths = [p for p in (*options.models, options.profile) if isinstance(p, Path) and p.exists()]
    return _open_once(options, tuple(path.stat().st_mtime_ns for path in paths))


@lru_cache(maxsize=8)
def _open_once(options: ParseOptions, changed: tuple[int, ...]) -> Pipeline:
    """A pool sends the pipeline again with each batch. `changed` tells a retrained model apart."""
    return Pipeline(options)


# Number.


def numbered(
    sentences: Iterable[_Parsed | UdgraphError], prefix: str = ""
) -> Iterator[_Parsed | UdgraphError]:
    """Each sentence that lacks an ID gets the prefix and its place, counted from 1."""
    number = 0
    for sentence in sentences:
        if not isinstance(sentence, UdgraphError):
            number += 1
            give_number(sentence, f"{prefix}{number}")
        yield sentence


def give_number(sentence: Sentence | Rendered, sent_id: str) -> None:
    if UNNUMBERED in (comments := sentence.comments):
        comments[comments.index(UNNUMBERED)] = f"# sent_id = {sent_id}"


class Prefixes:
    """The prefixes of `sent_id`s in a corpus, one for each document and no two alike."""

    def __init__(self, taken: Iterable[str]) -> None:
        self._claims = dict.fromkeys(taken, 1)

    def claim(self, document: str) -> str:
        name = re.sub(r"[\s/]", "_", document)  # The format gives a slash a meaning of its own.
        prefix = wanted = f"{name}-"
        while prefix in self._claims:
            self._claims[wanted] += 1
            prefix = f"{name}~{self._claims[wanted]}-"
        self._claims[prefix] = 1
        return prefix
