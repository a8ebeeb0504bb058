"""What workers do for requests. Each class is a `Task`, which gives a list for each item.

The parsers and enhancers that a worker has open. Each is loaded when it is first needed.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain, islice
from typing import Any, NamedTuple

from udgraph.conllu import NO_HEAD, Sentence, Word
from udgraph.conllu.graph import has_graph
from udgraph.conllu.writer import Rendered
from udgraph.enhancement.enhancer import Enhancer
from udgraph.enhancement.profile import load_profile
from udgraph.errors import ModelError
from udgraph.parse.native import NativeBackend
from udgraph.parse.pipeline import Backend, _open_backend
from udgraph.parse.segment.segmenter import Token
from udgraph.parse.text.line_breaks import Dehyphenated
from udgraph.parse.text.offsets import record_spacing
from udgraph.parse.text.passages import Passage
from udgraph.serve.routes.inputs import check_length
from udgraph.serve.served import Served, is_ready

_profile = cache(load_profile)
_opened: set[str] = set()


class Enhancing(NamedTuple):
    """The arguments of an `Enhancer`. The profile is a bundled one."""

    profile: str
    only: frozenset[str] | None = None
    threshold: float | None = None
    rules_only: bool = False
    explain: bool = False


@cache
def backend(served: Served) -> Backend:
    """Those of one model share its networks."""
    if served.model not in _opened and not is_ready(served.choice):  # No request may fetch.
        raise ModelError(f"the encoder of {served.model} is gone. Start the server again.")
    _opened.add(served.model)
    return _open_backend(served.choice)


@lru_cache(maxsize=32)
def enhancer(enhancing: Enhancing) -> Enhancer:
    options = enhancing._asdict()
    return Enhancer(_profile(options.pop("profile")), **options)


_TAGS = ("lemma", "upos", "xpos", "feats")
_TREE = ("head", "deprel")
_BLANK = Word(0, "", head=NO_HEAD)


class Written(NamedTuple):
    """What a response holds of one sentence."""

    rendered: Rendered
    details: dict[str, Any]


View = Callable[[Sentence], Written]
"""Equal views must be equal objects, and able to go to another process."""


class Steps(NamedTuple):
    """Whether the tagger's columns are wanted, and the parser's."""

    tag: bool = True
    parse: bool = True

    def columns(self, is_run: bool) -> tuple[str, ...]:
        return _TAGS * (self.tag == is_run) + _TREE * (self.parse == is_run)


@dataclass(frozen=True)
class Finish:
    """Takes sentences, enhances them if asked, and writes them."""

    view: View
    enhancing: Enhancing | None
    steps: Steps = Steps()  # noqa: RUF009
    keeps_graphs: bool = False

    @property
    def kind(self) -> tuple[object, ...]:
        return type(self.view), self.enhancing is None

    def prepare(self) -> object:
        return self.enhancing and enhancer(self.enhancing)

    def __call__(self, sentences: list[Sentence]) -> list[list[Written]]:
        return [[written] for written in self.write([sentence.copy() for sentence in sentences])]

    def write(self, sentences: list[Sentence], given: Sequence[Sentence] = ()) -> Iterator[Written]:
        """In place. The columns of steps that were not asked for become those `given`, or blank."""
        if self.enhancing:
            trees = [s for s in sentences if not (self.keeps_graphs and has_graph(s))]
            enhancer(self.enhancing).enhance_checked(trees)
        if kept := self.steps.columns(is_run=False):
            originals = _words(given)
            for word in _words(sentences):
                _copy(kept, next(originals, _BLANK), word)
        return map(self.view, sentences)


@dataclass(frozen=True)
class _Parsing:
    served: Served

    @property
    def kind(self) -> tuple[object, ...]:
        return type(self), self.served

    def prepare(self) -> object:
        return backend(self.served)


@dataclass(frozen=True)
class _Whole(_Parsing):
    finish: Finish

    @property
    def kind(self) -> tuple[object, ...]:
        return type(self), self.served, self.finish.steps, self.finish.kind

    def prepare(self) -> object:
        return backend(self.served), self.finish.prepare()

    def _written(
        self, passages: list[Passage], parsed: list[list[Sentence]]
    ) -> list[list[Written]]:
        for passage, sentences in zip(passages, parsed, strict=True):
            record_spacing(passage, sentences)
        written = self.finish.write(list(chain.from_iterable(parsed)))
        return [list(islice(written, len(sentences))) for sentences in parsed]


class ParseText(_Whole):
    """Takes paragraphs. The parser always runs, since it has a vote on where sentences end."""

    def __call__(self, passages: list[Passage]) -> list[list[Written]]:
        parsed = backend(self.served).parse_running([passage.text for passage in passages])
        return self._written(passages, parsed)


class ParseLines(_Whole):
    """Takes passages that are one sentence each."""

    def __call__(self, lines: list[Passage]) -> list[list[Written]]:
        sentences = backend(self.served).tokenize([line.text for line in lines])
        for line, sentence in zip(lines, sentences, strict=True):
            check_length(len(sentence.words), line)
        if any(self.finish.steps):
            backend(self.served).annotate(sentences)
        return self._written(lines, [[sentence] for sentence in sentences])


class Annotate(_Whole):
    """Takes sentences whose words are given."""

    def __call__(self, given: list[Sentence]) -> list[list[Written]]:
        steps, sentences = self.finish.steps, [sentence.copy() for sentence in given]
        if any(steps):
            for sentence in sentences:
                sentence.add_columns(*map(str.upper, steps.columns(is_run=True)))
                if steps.parse:
                    sentence.empty_nodes = []
            backend(self.served).annotate(sentences)
        if not steps.tag:  # The graph follows the caller's tags, and ours where there are none.
            for original, word in zip(_words(given), _words(sentences), strict=True):
                if original.upos != "_":
                    _copy(_TAGS[original.lemma == "_" :], original, word)
        return [[written] for written in self.finish.write(sentences, given)]


class Mend(_Parsing):
    def __call__(self, texts: list[str]) -> list[Dehyphenated]:
        return [_native(self.served).mend(text) for text in texts]


class FindTokens(_Parsing):
    def __call__(self, texts: list[Dehyphenated]) -> list[list[Token]]:
        return _native(self.served).mended_tokens(texts)


class ParseStretches(_Parsing):
    def __call__(self, stretches: list[list[Token]]) -> list[list[Sentence]]:
        return _native(self.served).parse_stretches(stretches)


def _native(served: Served) -> NativeBackend:
    native = backend(served)
    assert isinstance(native, NativeBackend)
    return native


def _words(sentences: Iterable[Sentence]) -> Iterator[Word]:
    return (word for sentence in sentences for word in sentence.words)


def _copy(columns: Iterable[str], source: Word, target: Word) -> None:
    for column in columns:
        setattr(target, column, getattr(source, column))
