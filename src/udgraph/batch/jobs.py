"""The work that a process does on a batch. A job is small to send, and loads its model once."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from udgraph.conllu import Sentence
from udgraph.conllu.reader import Block, parse_block, parse_tree
from udgraph.conllu.writer import Rendered, render
from udgraph.enhancement.enhancer import Enhancer
from udgraph.enhancement.profile import load_profile
from udgraph.errors import UdgraphError
from udgraph.parse.parser import Parser, load
from udgraph.parse.passages import Input, Passage
from udgraph.parse.spacing import UNNUMBERED


class Result(NamedTuple):
    sentences: list[Rendered]
    words: int
    faults: list[str]
    """A message for each sentence or document that was passed over."""

    @classmethod
    def of(cls, sentences: Sequence[Sentence], faults: list[str]) -> "Result":
        return cls([render(s) for s in sentences], sum(len(s.words) for s in sentences), faults)


class Document(NamedTuple):
    id: str
    text: str
    place: str


@dataclass(frozen=True)
class EnhanceJob:
    profile: str
    only: tuple[str, ...] | None
    threshold: float | None
    rules_only: bool
    explain: bool
    skip_invalid: bool

    def __call__(self, blocks: list[Block]) -> Result:
        sentences, faults = _parse_blocks(blocks, self.skip_invalid, parse_tree)
        self.enhancer().enhance_checked(sentences)
        return Result.of(sentences, faults)

    @lru_cache(maxsize=1)  # noqa: B019
    def enhancer(self) -> Enhancer:
        profile = load_profile(self.profile)
        return Enhancer(profile, self.only, self.threshold, self.rules_only, self.explain)


@dataclass(frozen=True)
class ParseJob:
    model: str | None
    language: str | None
    profile: str | None
    mode: Input
    enhance: bool
    skip_invalid: bool

    def on_passages(self, passages: list[Passage]) -> Result:
        return Result.of(self._parser()._parse_passages(passages, self.mode), [])

    def on_blocks(self, blocks: list[Block]) -> Result:
        sentences, faults = _parse_blocks(blocks, self.skip_invalid, parse_block)
        for sentence in sentences:
            if sentence.comment("text") is None:
                sentence.comments.append(f"# text = {sentence.spelled_text()}")
            if sentence.sent_id is None:
                sentence.comments.insert(-1, UNNUMBERED)
        return Result.of(self._parser().reparse(sentences), faults)

    def on_documents(self, documents: list[Document]) -> Result:
        parser, total = self._parser(), Result([], 0, [])
        for document in documents:
            try:
                sentences = parser(document.text, self.mode)
            except UdgraphError as error:
                total.faults.append(f"{document.place}: {error}")
                continue
            if self.mode is not Input.CONLLU:
                _name_sentences(sentences, document.id)
            result = Result.of(sentences, [])
            total.sentences.extend(result.sentences)
            total = total._replace(words=total.words + result.words)
        return total

    @lru_cache(maxsize=1)  # noqa: B019
    def _parser(self) -> Parser:
        return load(self.model, language=self.language, profile=self.profile, enhance=self.enhance)


def numbered(sentences: Iterable[Rendered]) -> Iterator[Rendered]:
    for number, (columns, text) in enumerate(sentences, 1):
        yield columns, text.replace(f"{UNNUMBERED}\n", f"# sent_id = {number}\n", 1)


def _name_sentences(sentences: list[Sentence], document: str) -> None:
    name = re.sub(r"[\s/]", "_", document)  # The format gives a slash a meaning of its own.
    for number, sentence in enumerate(sentences, 1):
        sentence.comments[-2] = f"# sent_id = {name}-{number}"
    if sentences:
        sentences[0].comments.insert(0, f"# newdoc id = {document}")


def _parse_blocks(
    blocks: list[Block], skip_invalid: bool, parse: Callable[[Block], Sentence]
) -> tuple[list[Sentence], list[str]]:
    sentences, faults = [], []
    for block in blocks:
        try:
            sentences.append(parse(block))
        except UdgraphError as error:
            if not skip_invalid:
                raise
            faults.append(str(error))
    return sentences, faults
