"""A loaded model with its enhancer: text in, enhanced graphs out."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from udgraph.conllu import Sentence
from udgraph.conllu.blocks import split_blocks
from udgraph.conllu.reader import parse_block, sentences_in
from udgraph.enhancement.profile import profile_folder
from udgraph.errors import InputError, OnInvalid, UdgraphError, expect, skipping, wrong_type
from udgraph.files import PATH_TYPES, StrPath
from udgraph.models.catalogue import choose
from udgraph.parallel import batched
from udgraph.parse.numbering import numbered
from udgraph.parse.runs import Outcome, accepted, parse_batch, within_limit
from udgraph.parse.stages import Stages, stage_loader
from udgraph.parse.text.damage import warn_of_damage
from udgraph.parse.text.language import LanguageCheck
from udgraph.parse.text.passages import (
    BATCH_CHARACTERS,
    Input,
    Passage,
    passage_batches,
    plain_lines,
    text_passages,
    weight_of,
)

_BATCH_WORDS = 8000


class _Origin(NamedTuple):
    """The arguments of `load`, in a form that means the same in any working directory."""

    model: StrPath | None
    language: str | None
    profile: StrPath | None
    enhance: bool


class Parser:
    """Call it on text. Get one from `udgraph.load`.

    Threads may share it. A pickle holds only the arguments of `load`, so the process that opens
    it needs the same model.
    """

    def __init__(self, stages: Callable[[str], Stages], languages: LanguageCheck) -> None:
        self._stages, self._languages = stages, languages
        self._origin: _Origin | None = None

    def __call__(self, text: str, input: str = "text") -> list[Sentence]:
        """Parse running `text`, sentences as `lines`, lines of `words`, or `conllu`."""
        expect(text, str, "text", "a string")
        mode = _mode(input)
        self._watch(text, mode, "the text")
        return _finished(self._parse_text(text, mode), mode)

    def pipe(self, texts: Iterable[str], input: str = "text") -> Iterator[list[Sentence]]:
        """What a call gives for each text, in order. Short texts share a batch, which is faster.

        It reads one batch ahead. A bad text raises its error after those before it are given.
        """
        if isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
            raise wrong_type(texts, "texts", "a list or stream of strings")
        mode = _mode(input)
        named = ((f"text {number:,}", text) for number, text in enumerate(texts, 1))
        batches = batched(named, lambda pair: weight_of(str(pair[1])), BATCH_CHARACTERS)
        return chain.from_iterable(self._parse_texts(batch, mode) for batch in batches)

    def reparse(self, sentences: StrPath | Iterable[Sentence]) -> list[Sentence]:
        """Copies that keep their words, comments and MISC, and are annotated afresh."""
        copies = (sentence.copy() for sentence in sentences_in(sentences, "sentences"))
        return [sentence.linked() for sentence in self._parse_again(copies)]

    def __reduce__(self) -> tuple[Any, ...]:
        if self._origin is None:
            raise UdgraphError("only a Parser from udgraph.load can be pickled. Use that.")
        return _unpickle, tuple(self._origin)

    def _watch(self, text: str, mode: Input, name: str) -> None:
        warn_of_damage(text, name)
        if mode is not Input.CONLLU:
            self._languages.watch(text, name)

    def _parse_texts(self, texts: list[tuple[str, str]], mode: Input) -> Iterator[list[Sentence]]:
        """`texts` has each with its name. What cannot be cut here is tried alone, and fails."""
        cut: list[list[Passage]] = []
        for name, text in texts if mode is not Input.CONLLU else ():
            try:
                expect(text, str, name, "a string")
                cut.append(list(self._languages.marked(text_passages(text, mode))))
            except UdgraphError:
                break
        outcomes = self._outcomes(chain.from_iterable(cut), mode)
        for index, (name, text) in enumerate(texts):
            expect(text, str, name, "a string")
            self._watch(text, mode, name)
            try:
                if index < len(cut):
                    yield _finished(accepted(islice(outcomes, len(cut[index])), None), mode)
                else:
                    yield _finished(self._parse_text(text, mode), mode)
            except UdgraphError as error:
                raise type(error)(f"{name}: {error}") from None

    def _parse_text(
        self, text: str, mode: Input, on_invalid: OnInvalid | None = None
    ) -> Iterator[Sentence]:
        if mode is Input.CONLLU:
            given = skipping(parse_block, split_blocks(plain_lines(text)), on_invalid)
            return self._parse_again(given, on_invalid)
        passages = self._languages.marked(text_passages(text, mode, on_invalid))
        return accepted(self._outcomes(passages, mode), on_invalid)

    def _outcomes(self, passages: Iterable[Passage], mode: Input) -> Iterator[Outcome]:
        for batch in passage_batches(passages):
            yield from self._parse_passages(batch, mode)

    def _parse_passages(self, passages: Sequence[Passage], mode: Input) -> list[Outcome]:
        return parse_batch(passages, mode, self._stages)

    def _parse_again(
        self, sentences: Iterable[Sentence], on_invalid: OnInvalid | None = None
    ) -> Iterator[Sentence]:
        given = list(skipping(within_limit, sentences, on_invalid))  # Refuses before any work.
        for batch in batched(given, lambda sentence: len(sentence.words), _BATCH_WORDS):
            for sentence in batch:
                sentence.empty_nodes = []
                sentence.add_columns("LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL")
                for word in sentence.words:
                    word.deps = "_"
            forms = (word.form for sentence in batch for word in sentence.words)
            stages = self._stages(self._languages.tell(" ".join(forms)))
            stages.backend.annotate(batch)
            yield from stages.finish(batch)


def load(
    model: StrPath | None = None,
    *,
    language: str | None = None,
    profile: StrPath | None = None,
    enhance: bool = True,
) -> Parser:
    """Load an installed model, a folder, a Hugging Face repository or a `.udpipe` file.

    Without `model`, the language picks the most accurate installed one, and that is `en` by
    default. `language` may also name a treebank. Without it, a large model tells each text's.
    """
    expect(model, (*PATH_TYPES, type(None)), "model", "a name or a path")
    expect(language, str | None, "language", "a language's code, such as 'en'")
    choice = choose(model, language)
    if enhance and profile:
        profile = _anchored(profile, profile_folder(profile))
    parser = Parser(stage_loader(choice, profile, enhance), LanguageCheck(choice))
    parser._origin = _Origin(_anchored(model, choice.path), language, profile, enhance)
    return parser


def _mode(input: str) -> Input:
    expect(input, str, "input", "a string")
    if input not in list(Input):
        raise InputError(f"there is no input {input!r}. Choose from: {', '.join(Input)}.")
    return Input(input)


def _finished(sentences: Iterable[Sentence], mode: Input) -> list[Sentence]:
    return [s.linked() for s in (sentences if mode is Input.CONLLU else numbered(sentences))]


def _anchored(given: StrPath | None, found: Path) -> StrPath | None:
    """A path made absolute. A name stays one, since another machine keeps its model elsewhere."""
    return found.absolute() if given and Path(given) == found else given


def _unpickle(*arguments: Any) -> Parser:
    paths = [path for path in arguments if isinstance(path, Path) and path.exists()]
    return _load_once(arguments, tuple(path.stat().st_mtime_ns for path in paths))


@lru_cache(maxsize=2)
def _load_once(origin: tuple[Any, ...], changed: tuple[int, ...]) -> Parser:
    """A pool sends the parser again with each task. `changed` tells a retrained model apart."""
    model, language, profile, enhance = origin
    return load(model, language=language, profile=profile, enhance=enhance)
