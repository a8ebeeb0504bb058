"""The work that a process does on a batch. A job is small to send, and loads its model once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from udgraph.conllu import Sentence
from udgraph.conllu.blocks import Block
from udgraph.conllu.ranges import write_ranges
from udgraph.conllu.reader import parse_block
from udgraph.conllu.writer import Rendered, render
from udgraph.corpus.packing import Packed
from udgraph.errors import OnInvalid, UdgraphError, skipping
from udgraph.models.catalogue import Choice, choose, fetch
from udgraph.parse.numbering import UNNUMBERED
from udgraph.parse.parser import Parser, load
from udgraph.parse.runs import Outcome, accepted
from udgraph.parse.text.passages import Input, Passage


class Result(NamedTuple):
    sentences: list[Rendered] | Packed
    words: int
    skipped: list[str]
    """A message for each sentence that `--skip-invalid` passed over."""
    faults: list[str]
    """A message for each document that is left out, which fails the run."""

    @classmethod
    def of(cls, sentences: Iterable[Sentence], skipped: list[str]) -> "Result":
        rendered, words = [], 0
        for sentence in sentences:
            rendered.append(render(sentence))
            words += len(sentence.words)
        return cls(rendered, words, skipped, [])

    @classmethod
    def joined(cls, results: Sequence["Result"]) -> "Result":
        return cls(
            [sentence for result in results for sentence in result.sentences],
            sum(result.words for result in results),
            [message for result in results for message in result.skipped],
            [message for result in results for message in result.faults],
        )


class Document(NamedTuple):
    id: str
    text: str
    place: str


class Piece(NamedTuple):
    """A stretch of a document, or what was found wrong while it was cut."""

    place: str
    passages: Sequence[Passage] = ()
    blocks: Sequence[Block] = ()
    skipped: Sequence[str] = ()
    faults: Sequence[str] = ()


@dataclass(frozen=True)
class ParseJob:
    model: str | None
    language: str | None
    profile: str | None
    mode: Input
    enhance: bool
    skip_invalid: bool
    ranges: bool = False

    def prepare(self) -> Choice:
        """Refuse a wrong model at once, and fetch its encoder before any worker needs it."""
        choice = choose(self.model, self.language)
        fetch(choice)
        return choice

    def on_passages(self, passages: list[Passage]) -> Result:
        skipped, on_invalid = skip_listener(self.skip_invalid)
        outcomes = self._parser()._parse_passages(passages, self.mode)
        return Result.of(self._sentences(outcomes, on_invalid), skipped)

    def on_blocks(self, blocks: list[Block]) -> Result:
        skipped, on_invalid = skip_listener(self.skip_invalid)
        sentences = list(skipping(parse_block, blocks, on_invalid))
        for sentence in sentences:
            if sentence.comment("text") is None:
                sentence.comments.append(f"# text = {sentence.spelled_text()}")
            if sentence.sent_id is None:
                sentence.comments.insert(-1, UNNUMBERED)
        return Result.of(self._parser()._parse_again(sentences, on_invalid), skipped)

    def on_pieces(self, pieces: list[Piece]) -> list[Result]:
        parser, results = self._parser(), []
        passages = [passage for piece in pieces for passage in piece.passages]
        outcomes = iter(parser._parse_passages(passages, self.mode))
        for piece in pieces:
            skipped, on_invalid = skip_listener(self.skip_invalid, f"{piece.place}: ")
            skipped += piece.skipped
            sentences = self._sentences(list(islice(outcomes, len(piece.passages))), on_invalid)
            if piece.blocks:
                given = skipping(parse_block, piece.blocks, on_invalid)
                sentences = parser._parse_again(given, on_invalid)
            try:
                results.append(Result.of(sentences, skipped)._replace(faults=[*piece.faults]))
            except UdgraphError as error:
                results.append(Result([], 0, [], [f"{piece.place}: {error}"]))
        return results

    def _sentences(
        self, outcomes: Iterable[Outcome], on_invalid: OnInvalid | None
    ) -> Iterable[Sentence]:
        sentences = accepted(outcomes, on_invalid)
        return map(write_ranges, sentences) if self.ranges else sentences

    @lru_cache(maxsize=1)  # noqa: B019
    def _parser(self) -> Parser:
        return load(self.model, language=self.language, profile=self.profile, enhance=self.enhance)


def skip_listener(skip_invalid: bool, place: str = "") -> tuple[list[str], OnInvalid | None]:
    """A list of messages for the main process to show, and what fills it."""
    messages: list[str] = []
    return messages, (lambda error: messages.append(f"{place}{error}")) if skip_invalid else None
