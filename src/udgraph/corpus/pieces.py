"""Cuts the documents of a corpus into pieces of work, none of which is large."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from udgraph.conllu.blocks import split_blocks
from udgraph.corpus.jobs import Document, ParseJob, Piece, skip_listener
from udgraph.corpus.read.documents import Part
from udgraph.errors import UdgraphError
from udgraph.parallel import batched
from udgraph.parse.text.damage import warn_of_damage
from udgraph.parse.text.language import LanguageCheck
from udgraph.parse.text.passages import (
    BATCH_CHARACTERS,
    Input,
    passage_batches,
    plain_lines,
    text_passages,
    weight_of,
)

_BATCH_LINES = 8000


class Ticket(NamedTuple):
    """What the main process keeps of a piece while it is parsed."""

    part: Part
    number: int
    """Its document's, within the part."""
    document: Document | None
    piece: Piece
    weight: int


def tickets_of(parts: Iterable[Part], job: ParseJob, languages: LanguageCheck) -> Iterator[Ticket]:
    """At least one for each part, and for each document."""
    for part in parts:
        if not part.documents:
            yield Ticket(part, 0, None, Piece(""), weight_of(""))
        for number, document in enumerate(part.documents):
            for piece, weight in _pieces(document, job, languages):
                yield Ticket(part, number, document, piece, weight)


def _pieces(
    document: Document, job: ParseJob, languages: LanguageCheck
) -> Iterator[tuple[Piece, int]]:
    text, place = document.text, document.place
    skipped, on_invalid = skip_listener(job.skip_invalid, f"{place}: ")
    faults, is_sent = [], False
    warn_of_damage(text, place)
    try:
        if job.mode is Input.CONLLU:
            blocks = split_blocks(plain_lines(text))
            for some in batched(blocks, lambda block: len(block.lines), _BATCH_LINES):
                is_sent = True
                size = sum(len(line) for block in some for line in block.lines)
                yield Piece(place, blocks=some), min(size, BATCH_CHARACTERS)
        else:
            languages.watch(text, place)
            passages = languages.marked(text_passages(text, job.mode, on_invalid))
            for batch in passage_batches(passages):
                is_sent = True
                yield Piece(place, batch), sum(weight_of(passage.text) for passage in batch)
    except UdgraphError as error:
        faults.append(f"{place}: {error}")
    if skipped or faults or not is_sent:
        # The text is held until this comes back, so it counts though it is not sent.
        yield Piece(place, skipped=skipped, faults=faults), weight_of(text)
