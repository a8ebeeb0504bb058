"""A loaded model with its enhancer: text in, enhanced graphs out."""

import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from udgraph.conllu import Sentence, Word
from udgraph.conllu.blocks import split_blocks
from udgraph.conllu.reader import parse_block, sentences_in
from udgraph.enhancement.profile import profile_folder
from udgraph.errors import (
    InputError,
    LimitError,
    OnInvalid,
    UdgraphError,
    error_at,
    expect,
    skipping,
)
from udgraph.files import PATH_TYPES, StrPath
from udgraph.parallel import batched
from udgraph.parse.catalogue import choose
from udgraph.parse.language_check import LanguageCheck
from udgraph.parse.numbering import numbered
from udgraph.parse.passages import LONGEST_PASSAGE, Input, Passage, split_passages
from udgraph.parse.spacing import record_spacing
from udgraph.parse.stages import Stages, stage_loader
from udgraph.parse.suspicions import warn_of_damage

LONGEST_SENTENCE = 4000
"""In words. Time and memory grow with the square of a sentence's length."""

_BATCH_WORDS = 8000
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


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
        expect(input, str, "input", "a string")
        if input not in list(Input):
            raise InputError(f"there is no input {input!r}. Choose from: {', '.join(Input)}.")
        warn_of_damage(text, "the text")
        if input != Input.CONLLU:
            self._languages.watch(text, "the text")
        sentences = self._parse_text(text, Input(input))
        return [s.linked() for s in (sentences if input == Input.CONLLU else numbered(sentences))]

    def reparse(self, sentences: StrPath | Iterable[Sentence]) -> list[Sentence]:
        """Copies that keep their words, comments and MISC, and are annotated afresh."""
        copies = (sentence.copy() for sentence in sentences_in(sentences, "sentences"))
        return [sentence.linked() for sentence in self._parse_again(copies)]

    def __reduce__(self) -> tuple[Any, ...]:
        if self._origin is None:
            raise UdgraphError("only a Parser from udgraph.load can be pickled. Use that.")
        return _unpickle, tuple(self._origin)

    def _parse_text(
        self, text: str, mode: Input, on_invalid: OnInvalid | None = None
    ) -> Iterator[Sentence]:
        if _NOT_TEXT.search(text):
            raise InputError("the text holds a NUL or a lone surrogate. Remove it.")
        lines = io.StringIO(text.removeprefix("\ufeff"), newline=None)
        if mode is Input.CONLLU:
            given = skipping(parse_block, split_blocks(lines), on_invalid)
            return self._parse_again(given, on_invalid)
        passages = split_passages(lines, mode, on_invalid=on_invalid)
        batches = passage_batches(self._languages.marked(passages))
        return (s for batch in batches for s in self._parse_passages(batch, mode, on_invalid))

    def _parse_again(
        self, sentences: Iterable[Sentence], on_invalid: OnInvalid | None = None
    ) -> Iterator[Sentence]:
        accepted = list(skipping(_within_limit, sentences, on_invalid))  # Refuses before any work.
        for batch in batched(accepted, lambda sentence: len(sentence.words), _BATCH_WORDS):
            for sentence in batch:
                sentence.empty_nodes = []
                sentence.add_columns("LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL")
                for word in sentence.words:
                    word.deps = "_"
            forms = (word.form for sentence in batch for word in sentence.words)
            stages = self._stages(self._languages.tell(" ".join(forms)))
            stages.backend.annotate(batch)
            yield from stages.finish(batch)

    def _parse_passages(
        self, passages: Sequence[Passage], mode: Input, on_invalid: OnInvalid | None = None
    ) -> list[Sentence]:
        return [
            sentence
            for language, run in groupby(passages, lambda passage: passage.language)
            for sentence in _parse_run(list(run), self._stages(language), mode, on_invalid)
        ]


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


def passage_batches(passages: Iterable[Passage]) -> Iterator[list[Passage]]:
    return batched(passages, lambda passage: len(passage.text), LONGEST_PASSAGE * 3 // 4)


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


def _parse_run(
    passages: list[Passage], stages: Stages, mode: Input, on_invalid: OnInvalid | None
) -> list[Sentence]:
    texts, backend = [passage.text for passage in passages], stages.backend
    if mode is Input.TEXT:
        parsed = list(zip(passages, backend.parse_running(texts), strict=True))
    else:
        lines = backend.tokenize(texts) if mode is Input.LINES else _split_words(texts)
        parsed = list(skipping(_short_line, zip(passages, lines, strict=True), on_invalid))
        backend.annotate([sentence for _, (sentence,) in parsed])
    for passage, sentences in parsed:
        record_spacing(passage, sentences)
    return stages.finish([sentence for _, sentences in parsed for sentence in sentences])


def _split_words(lines: list[str]) -> list[Sentence]:
    return [Sentence([Word(*word) for word in enumerate(line.split(), 1)]) for line in lines]


def _short_line(line: tuple[Passage, Sentence]) -> tuple[Passage, list[Sentence]]:
    passage, sentence = line
    return passage, [_within_limit(sentence, passage)]


def _within_limit(sentence: Sentence, passage: Passage | None = None) -> Sentence:
    if len(sentence.words) > LONGEST_SENTENCE:
        place = passage or sentence
        raise error_at(
            place.source,
            place.line,
            f"this sentence has {len(sentence.words):,} words, and the limit is "
            f"{LONGEST_SENTENCE:,}. Split it, or parse it as running text.",
            LimitError,
        )
    return sentence
