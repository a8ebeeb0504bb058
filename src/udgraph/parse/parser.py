"""A loaded model with its enhancer: text in, enhanced graphs out."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

from udgraph.conllu import Sentence, Word
from udgraph.conllu.reader import parse_block, split_blocks
from udgraph.enhancement.enhancer import Enhancer
from udgraph.enhancement.profile import language_profile, load_profile
from udgraph.errors import UdgraphError, error_at
from udgraph.files import StrPath
from udgraph.parallel import batched
from udgraph.parse.catalogue import Choice, choose
from udgraph.parse.passages import LONGEST_PASSAGE, Input, Passage, split_passages
from udgraph.parse.spacing import UNNUMBERED, record_spacing

LONGEST_SENTENCE = 4000
"""In words. Time and memory grow with the square of a sentence's length."""

_BATCH_WORDS = 8000
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


class Backend(Protocol):
    def parse_running(self, texts: Sequence[str]) -> list[list[Sentence]]:
        """The parsed sentences of each text."""

    def tokenize(self, lines: Sequence[str]) -> list[Sentence]:
        """One sentence for each line, not yet parsed."""

    def annotate(self, sentences: Sequence[Sentence]) -> None:
        """Tag, lemmatise and parse in place."""


class Parser:
    """Call it on text. Get one from `udgraph.load`."""

    def __init__(self, backend: Backend, enhancer: Enhancer | None) -> None:
        self._backend, self._enhancer = backend, enhancer

    def __call__(self, text: str, input: str = "text") -> list[Sentence]:
        """Parse running `text`, sentences as `lines`, lines of `words`, or `conllu`."""
        if input not in list(Input):
            raise UdgraphError(f"there is no input {input!r}. Choose from: {', '.join(Input)}.")
        if _NOT_TEXT.search(text):
            raise UdgraphError("the text holds a NUL or a lone surrogate. Remove it.")
        mode, lines = Input(input), io.StringIO(text.removeprefix("\ufeff"), newline=None)
        if mode is Input.CONLLU:
            return self.reparse(map(parse_block, split_blocks(lines)))
        batches = passage_batches(split_passages(lines, mode))
        sentences = [s for batch in batches for s in self._parse_passages(batch, mode)]
        for number, sentence in enumerate(sentences, 1):
            sentence.comments[sentence.comments.index(UNNUMBERED)] = f"# sent_id = {number}"
        return sentences

    def reparse(self, sentences: Iterable[Sentence]) -> list[Sentence]:
        """Copies that keep their words, comments and MISC, and are annotated afresh."""
        copies = [sentence.copy() for sentence in sentences]
        for sentence in copies:
            _check_length(sentence, sentence.source, sentence.line)
            sentence.empty_nodes = []
            sentence.add_columns("LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL")
            for word in sentence.words:
                word.deps = "_"
        for batch in batched(copies, lambda sentence: len(sentence.words), _BATCH_WORDS):
            self._backend.annotate(batch)
            self._enhance(batch)
        return copies

    def _parse_passages(self, passages: Sequence[Passage], mode: Input) -> list[Sentence]:
        texts = [passage.text for passage in passages]
        if mode is Input.TEXT:
            parsed = self._backend.parse_running(texts)
        else:
            lines = self._backend.tokenize(texts) if mode is Input.LINES else _split_words(texts)
            for passage, sentence in zip(passages, lines, strict=True):
                _check_length(sentence, passage.source, passage.line)
            self._backend.annotate(lines)
            parsed = [[sentence] for sentence in lines]
        for passage, sentences in zip(passages, parsed, strict=True):
            record_spacing(passage, sentences)
        return self._enhance([sentence for sentences in parsed for sentence in sentences])

    def _enhance(self, sentences: list[Sentence]) -> list[Sentence]:
        return list(self._enhancer.enhance(sentences)) if self._enhancer else sentences


def load(
    model: StrPath | None = None,
    *,
    language: str | None = None,
    profile: StrPath | None = None,
    enhance: bool = True,
) -> Parser:
    """Load an installed model, a folder, a Hugging Face repository or a `.udpipe` file.

    Without `model`, the language picks one, and that is `en` by default.
    """
    choice = choose(model, language)
    enhancer = (
        Enhancer(load_profile(profile or language_profile(choice.language))) if enhance else None
    )
    return Parser(_backend(choice), enhancer)


def passage_batches(passages: Iterable[Passage]) -> Iterator[list[Passage]]:
    return batched(passages, lambda passage: len(passage.text), LONGEST_PASSAGE * 3 // 4)


def _backend(choice: Choice) -> Backend:
    if choice.manifest is None:
        from udgraph.parse.udpipe import UDPipeBackend

        return UDPipeBackend(choice.path)
    from udgraph.parse.native import NativeBackend

    known = choice.manifest.languages
    language = choice.language if choice.language in known else known[0]
    return NativeBackend(choice.path, choice.manifest, language)


def _split_words(lines: list[str]) -> list[Sentence]:
    return [Sentence([Word(*word) for word in enumerate(line.split(), 1)]) for line in lines]


def _check_length(sentence: Sentence, source: str, line: int) -> None:
    if len(sentence.words) > LONGEST_SENTENCE:
        raise error_at(
            source,
            line,
            f"this sentence has {len(sentence.words):,} words, and the limit is "
            f"{LONGEST_SENTENCE:,}. Split it, or parse it as running text.",
        )
