"""What every format's reader is given, an `InputFile`, and what it gives back, `Document`s."""

import codecs
import io
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, repeat
from unicodedata import normalize

from udgraph.conllu.sentence import FIELD_PREFIX
from udgraph.corpus.read.spans import Span, assemble
from udgraph.errors import InputError, LimitError, UdgraphError, error_at, quote
from udgraph.files import display_name, is_undecoded, open_input, read_lines, undecodable
from udgraph.parse.text.passages import LONGEST_PASSAGE, Document, Input

LONGEST_DOCUMENT = 10_000_000
"""In characters. A document is held whole, unlike a text file that is named by itself."""
TOO_LONG = f"a document may have {LONGEST_DOCUMENT:,} characters. Split it."
LARGEST_MARKUP = 50_000_000
"""In bytes once unpacked, for a format that is text and is read whole."""
LARGEST_FILE = 500_000_000
"""In bytes once unpacked, for a binary format that is read whole."""

_OPENING_CHARACTERS = 4_000


@dataclass(frozen=True)
class ReadOptions:
    text_field: str | None = None
    id_field: str | None = None
    kept_fields: tuple[str, ...] = ()
    encoding: str = "utf-8"
    mode: Input = Input.TEXT
    verbatim: bool = False
    """Whether a text file's line ends stay as they are, for offsets to count them."""

    @property
    def text_column(self) -> str:
        return "text" if self.text_field is None else self.text_field

    @property
    def id_column(self) -> str:
        return "id" if self.id_field is None else self.id_field

    def comments(self, values: Iterable[str] = ()) -> tuple[str, ...]:
        """One for each kept field. Those past the end of `values` are empty."""
        filled = chain(values, repeat(""))
        pairs = zip(self.kept_fields, filled, strict=False)
        return tuple(f"{FIELD_PREFIX}{name} = {one_line(value)}".rstrip() for name, value in pairs)


class InputFile:
    """A file or standard input, with the options for reading it."""

    def __init__(self, path: str, name: str, options: ReadOptions, is_named: bool = True) -> None:
        self.path, self.options, self.place = path, options, display_name(path)
        self.name = name
        """The ID of its document, or the stem of its documents' IDs."""
        self.is_named = is_named
        """Whether the user named it, rather than a folder that holds it."""
        self._replay: Iterator[str] | None = None

    @property
    def is_pipe(self) -> bool:
        """Whether it can be read only once."""
        return self.path == "-" or not os.path.isfile(self.path)

    @cached_property
    def encoding(self) -> str:
        """A folder may mix encodings, so a file in one that is plainly UTF-8 is read as such."""
        named = self.options.encoding
        if self.is_named or named == "utf-8":
            return named
        is_ascii = True
        for line in read_lines(self.path, LONGEST_PASSAGE, check=False):
            if is_undecoded(line):
                return named
            is_ascii = is_ascii and line.isascii()
        return named if is_ascii else "utf-8"

    def opening(self) -> str:
        """Its first few thousand characters. A pipe gives them again when it is read."""
        parts, taken, size = self._parts(), [], 0
        while size < _OPENING_CHARACTERS and (part := next(parts, "")):
            taken.append(part)
            size += len(part)
        if self.is_pipe:
            self._replay = chain(taken, parts)
        return "".join(taken)

    def raw_lines(self, longest: int) -> Iterator[str]:
        """Its lines with their ends, of which one past `longest` characters is cut short.

        A byte that cannot be decoded comes through as a lone surrogate, so that it spoils only
        the record that holds it.
        """
        line = ""
        for part in self._parts():
            if line.endswith("\r") and part != "\n":
                yield line
                line = ""
            line += part if len(line) <= longest else part[-1] * (part[-1] in "\r\n")
            if line.endswith("\n"):
                yield line
                line = ""
        if line:
            yield line

    def text_lines(self, verbatim: bool = False) -> Iterator[str]:
        """Its lines, which end in `\\n` unless `verbatim`. A long one comes in parts."""
        number, last = 1, ""
        for part in self._parts():
            if ("\0" in part or not part.isascii()) and is_undecoded(part):
                raise self.error(undecodable(self.options.encoding), number)
            is_split_end, last = last + part == "\r\n", part[-1]
            number += last in "\r\n" and not is_split_end
            if verbatim or last not in "\r\n":
                yield part
            elif not is_split_end:
                yield part.rstrip("\r\n") + "\n"

    def text(self, longest: int = LARGEST_MARKUP, verbatim: bool = False) -> str:
        text = io.StringIO(newline="")
        for line in self.text_lines(verbatim):
            text.write(line)
            if text.tell() > longest:
                message = f"a file of this kind may have {longest:,} characters. Split it."
                raise self.error(message, kind=LimitError)
        return text.getvalue()

    def data(self, largest: int = LARGEST_FILE) -> bytes:
        """All of its bytes."""
        if self._replay:  # What `opening` decoded without loss is encoded again.
            parts = (part.encode(errors="surrogateescape") for part in self._parts())
            return self._within(largest, parts)
        with open_input(self.path) as stream:
            return self._within(largest, iter(lambda: stream.read(2**20), b""))

    def document(self, spans: Iterable[Span]) -> Document:
        """The source as one document."""
        text, marks = assemble(spans)
        if len(text) > LONGEST_DOCUMENT:
            raise self.error(TOO_LONG, kind=LimitError)
        return Document(one_line(self.name), text, self.place, self.options.comments(), marks)

    def error(
        self, message: str, line: int = 0, kind: type[UdgraphError] = InputError
    ) -> UdgraphError:
        return error_at(self.place, line, message, kind)

    def _parts(self) -> Iterator[str]:
        return self._replay or read_lines(
            self.path, LONGEST_PASSAGE, check=False, newline="", encoding=self.encoding
        )

    def _within(self, largest: int, chunks: Iterable[bytes]) -> bytes:
        buffer = io.BytesIO()
        for chunk in chunks:
            buffer.write(chunk)
            if buffer.tell() > largest:
                message = f"a file of this kind may have {largest // 10**6} MB, unpacked. Split it."
                raise self.error(message, kind=LimitError)
        return buffer.getvalue()


def encoding_named(name: str) -> str:
    """Python's name for an encoding."""
    try:
        "a".encode(name)  # Python also has codecs that are not for text, such as "hex".
        return codecs.lookup(name).name.removesuffix("-sig")
    except (LookupError, ValueError):
        raise InputError(
            f"there is no encoding {quote(name)}. Give one such as cp1252, utf-16 or shift_jis."
        ) from None


def one_line(text: str) -> str:
    """A name or a value as a comment of CoNLL-U can hold it."""
    printable = text.encode(errors="replace").decode().replace("\0", " ")
    return normalize("NFC", " ".join(printable.split()))
