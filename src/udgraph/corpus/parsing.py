"""Runs the pipeline over files or a corpus, to one stream of CoNLL-U in the order of the input."""

import pickle
import zlib
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from typing import NamedTuple

from udgraph.conllu import Sentence
from udgraph.conllu.blocks import MAX_LINE_LENGTH
from udgraph.conllu.writer import Rendered
from udgraph.corpus.read.corpus import Part
from udgraph.corpus.read.source import InputFile, one_line
from udgraph.errors import DocumentError, UdgraphError, accepted, quote, warn
from udgraph.files import read_lines
from udgraph.parallel import batched
from udgraph.parse.pipeline import Mapper, Pipeline, Prefixes, numbered
from udgraph.parse.text.passages import Document, Input

_CHUNK_CHARACTERS = 200_000
_NO_DOCUMENT = Document("", "", "")
"""Keeps the place of a part that has only faults."""

Stream = Iterator[Rendered | UdgraphError]


class Compressed:
    """Sentences that wait until their document is known to be sound, in little memory."""

    def __init__(self, sentences: Iterable[Rendered] = ()) -> None:
        self._chunks = [
            zlib.compress(pickle.dumps(chunk), 1)
            for chunk in batched(sentences, lambda sentence: len(sentence.rows), _CHUNK_CHARACTERS)
        ]

    def __bool__(self) -> bool:
        return bool(self._chunks)

    def __iter__(self) -> Iterator[Rendered]:
        for chunk in self._chunks:
            yield from pickle.loads(zlib.decompress(chunk))


class ParsedPart(NamedTuple):
    part: Part
    sentences: Compressed
    errors: list[UdgraphError]
    """A `DocumentError` for each document that is left out, and any sentence that was skipped."""

    def stream(self) -> Stream:
        return chain(self.errors, self.sentences)


@dataclass(frozen=True)
class ParseJob:
    pipeline: Pipeline
    mode: Input
    mapper: Mapper
    skip_invalid: bool
    """Whether a bad sentence costs only itself, and not its document."""

    def files(self, sources: Sequence[InputFile]) -> Stream:
        """Plain files, of any size, whose sentences are numbered straight through."""
        ranges = self.pipeline.options.ranges
        documents = (Document(one_line(s.place), self._lines(s), s.place) for s in sources)
        # Each file's offsets count from its own start, so the output must say where one begins.
        is_titled = ranges and len(sources) > 1
        return numbered(
            chain.from_iterable(
                _titled(sentences, document.id) if is_titled else sentences
                for document, sentences in self._run(documents)
            )
        )

    def corpus(self, parts: Iterable[Part]) -> Stream:
        """Documents, of which each is left out whole if it is bad, and no two share a `sent_id`."""
        return chain.from_iterable(parsed.stream() for parsed in self.parts(parts))

    def parts(self, parts: Iterable[Part], taken: Iterable[str] = ()) -> Iterator[ParsedPart]:
        """`taken` holds the prefixes of the IDs that an earlier run gave."""
        prefixes, given_ids = Prefixes(taken), set[str | None]()
        waiting: deque[Part] = deque()

        def documents() -> Iterator[Document]:
            for part in parts:
                for document in part.documents or [_NO_DOCUMENT]:
                    waiting.append(part)
                    yield document

        def sentences(
            results: Iterable[tuple[Document, Stream]], errors: list[UdgraphError]
        ) -> Iterator[Rendered]:
            for document, stream in results:
                whole = self._whole(document, stream, errors)
                if self.mode is Input.CONLLU:
                    _warn_of_repeated_ids(whole, document, given_ids)
                if whole:
                    titled = whole if self.mode is Input.CONLLU else _titled(whole, document.id)
                    yield from accepted(numbered(titled, prefixes.claim(document.id)))

        for part, results in groupby(self._run(documents()), lambda _: waiting.popleft()):
            errors: list[UdgraphError] = [DocumentError(fault) for fault in part.faults]
            yield ParsedPart(part, Compressed(sentences(results, errors)), errors)

    def _lines(self, source: InputFile) -> Iterator[str]:
        if self.mode is Input.CONLLU:
            return read_lines(source.path, MAX_LINE_LENGTH + 1, encoding=source.encoding)
        return source.text_lines(source.options.verbatim)

    def _run(self, documents: Iterable[Document]) -> Iterator[tuple[Document, Stream]]:
        return self.pipeline.run(documents, self.mode, self.pipeline.render, self.mapper)

    def _whole(self, document: Document, stream: Stream, errors: list[UdgraphError]) -> Compressed:
        """A document's sentences, or none if it is bad. What went wrong is added to `errors`."""
        found: list[UdgraphError] = []

        def is_fatal(error: UdgraphError) -> bool:
            return not (self.skip_invalid and error.is_skippable)

        def sound() -> Iterator[Rendered]:
            for item in stream:
                if isinstance(item, Rendered):
                    yield item
                    continue
                found.append(item)
                if is_fatal(item):
                    return

        whole = Compressed(sound())
        if found and is_fatal(found[-1]):
            errors.append(DocumentError(f"{document.place}: {found[-1]}"))
            return Compressed()
        errors += (type(error)(f"{document.place}: {error}") for error in found)
        return whole


def _titled(sentences: Iterable[Rendered | UdgraphError], name: str) -> Stream:
    """The first sentence gets `# newdoc id`."""
    is_due = True
    for sentence in sentences:
        if is_due and isinstance(sentence, Rendered):
            sentence.comments.insert(0, f"# newdoc id = {name}")
            is_due = False
        yield sentence


def _warn_of_repeated_ids(
    sentences: Iterable[Rendered], document: Document, given: set[str | None]
) -> None:
    """IDs that came with the input are its owner's keys, and so are never changed."""
    names = [Sentence([], sentence.comments).sent_id for sentence in sentences]
    if repeated := [name for name in names if name and name != "?" and name in given]:
        warn(
            f"{document.place}: an earlier document also has the sent_id {quote(repeated[0])}. "
            "Both keep it. Rename them in the input if they must differ."
        )
    given.update(names)
