"""Reads a file of plain text, or of CoNLL-U, as one document."""

from collections.abc import Iterator

from udgraph.corpus.read.source import LONGEST_DOCUMENT, InputFile, one_line
from udgraph.errors import LimitError
from udgraph.parse.text.passages import Document, warn_of_json


def read(source: InputFile) -> Iterator[Document]:
    try:
        text = source.text(LONGEST_DOCUMENT, source.options.verbatim)
    except LimitError:
        limit = f"a document may have {LONGEST_DOCUMENT:,} characters."
        raise source.error(f"{limit} Parse it alone, into one file.", kind=LimitError) from None
    warn_of_json(text.lstrip().partition("\n")[0] + "\n", source.place)
    yield Document(one_line(source.name), text, source.place, source.options.comments())
