"""Parses a corpus to one stream of results, in which no two sentences share an ID."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby

from udgraph.conllu import Sentence
from udgraph.conllu.writer import Rendered
from udgraph.corpus.jobs import Document, ParseJob, Piece, Result
from udgraph.corpus.packing import Packed
from udgraph.corpus.pieces import Ticket, tickets_of
from udgraph.corpus.read.documents import Part, read_parts
from udgraph.corpus.read.inventory import Fields, list_files
from udgraph.errors import quote, warn
from udgraph.parallel import batched
from udgraph.parse.numbering import Prefixes, numbered, titled
from udgraph.parse.text.language import LanguageCheck
from udgraph.parse.text.passages import BATCH_CHARACTERS, Input

Work = Callable[[list[Piece]], list[Result]]
Mapper = Callable[[Work, Iterable[list[Piece]]], Iterator[list[Result]]]
"""`map`, on some cores or on a cluster."""


def parse_corpus(
    paths: Sequence[str], fields: Fields, job: ParseJob, mapper: Mapper
) -> Iterator[Result]:
    job.prepare()
    parts = read_parts(list_files(paths, None, fields), fields)
    return (result for _, result in parse_parts(parts, job, mapper))


def parse_parts(
    parts: Iterable[Part], job: ParseJob, mapper: Mapper, taken: Iterable[str] = ()
) -> Iterator[tuple[Part, Result]]:
    """`taken` holds the prefixes of the IDs that an earlier run gave."""
    prefixes, given = Prefixes(taken), set[str | None]()

    def sentences(done: Iterable[tuple[Ticket, Result]], notes: list[Result]) -> Iterator[Rendered]:
        for (_, document), own in groupby(done, lambda pair: (pair[0].number, pair[0].document)):
            whole = _whole(result for _, result in own)
            notes.append(whole._replace(sentences=[]))
            if document and job.mode is Input.CONLLU:
                _warn_of_repeated_ids(whole.sentences, document, given)
                yield from whole.sentences
            elif document and whole.sentences:
                named = titled(whole.sentences, document.id)
                yield from numbered(named, prefixes.claim(document.id))

    for part, done in groupby(_parsed(parts, job, mapper), lambda pair: pair[0].part):
        notes = [Result([], 0, [], part.faults)]
        packed = Packed(sentences(done, notes))
        yield part, Result.joined(notes)._replace(sentences=packed)


def _parsed(
    parts: Iterable[Part], job: ParseJob, mapper: Mapper
) -> Iterator[tuple[Ticket, Result]]:
    """Short documents share a batch, and a long one is spread over many."""
    waiting: deque[list[Ticket]] = deque()
    tickets = tickets_of(parts, job, LanguageCheck(job.prepare()))

    def batches() -> Iterator[list[Piece]]:
        for batch in batched(tickets, lambda ticket: ticket.weight, BATCH_CHARACTERS):
            waiting.append(batch)
            yield [ticket.piece for ticket in batch]

    for results in mapper(job.on_pieces, batches()):
        yield from zip(waiting.popleft(), results, strict=True)


def _whole(results: Iterable[Result]) -> Result:
    """A document's result from those of its pieces. One fault leaves all of it out."""
    notes = []

    def sentences() -> Iterator[Rendered]:
        for result in results:
            notes.append(result._replace(sentences=[]))
            yield from result.sentences

    packed = Packed(sentences())
    whole = Result.joined(notes)
    return Result([], 0, [], whole.faults[:1]) if whole.faults else whole._replace(sentences=packed)


def _warn_of_repeated_ids(
    sentences: Iterable[Rendered], document: Document, given: set[str | None]
) -> None:
    """IDs that came with the input are its owner's keys, and so are never changed."""
    names = [Sentence([], sentence.comments).sent_id for sentence in sentences]
    if repeated := [name for name in names if name and name in given]:
        warn(
            f"{document.place}: an earlier document also has the sent_id {quote(repeated[0])}. "
            "Both keep it. Rename them in the input if they must differ."
        )
    given.update(names)
