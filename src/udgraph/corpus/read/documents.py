"""Reads a corpus, in folders, JSON Lines or tables, as parts that each become one output file."""

import io
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from udgraph.corpus.read.inventory import Fields, is_json_lines, part_name
from udgraph.corpus.read.tables import open_table
from udgraph.errors import InputError, LimitError, UdgraphError, quote, warn
from udgraph.files import StrPath, read_lines
from udgraph.parse.text.passages import Document, warn_of_json

LONGEST_DOCUMENT = 10_000_000
"""In characters. A document is held whole, unlike a file that is named by itself."""

_PART_LINES = 100
_PART_CHARACTERS = 1_000_000
_TOO_LONG = f"a document may have {LONGEST_DOCUMENT:,} characters. Parse it alone, into one file."


@dataclass(eq=False)
class Part:
    name: str
    """The path of its output, within the output folder."""
    documents: list[Document] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


class _Entry(NamedTuple):
    """A line of JSON, or a row of a table."""

    size: int
    document: Document | None = None
    fault: str = ""


def check_tables(fields: Fields) -> None:
    """Refuse a named table that lacks its columns, before an output folder is begun for it."""
    for file in sorted(fields.named_tables):
        if next(open_table(file, fields), None) is None:
            warn(f"{file}: this table has no rows. Check the export that made it.")


def read_parts(files: dict[str, Path], fields: Fields) -> Iterator[Part]:
    """`files` has each input by the stem of its output."""
    for name, file in files.items():
        if is_json_lines(file):
            lines = read_lines(file, LONGEST_DOCUMENT + 1, check=False)
            yield from _parts(_json_entries(lines, name, fields), name, "line")
        elif fields.is_table(file):
            yield from _parts(_table_entries(file, name, fields), name, "row")
        else:
            yield _text_part(file, name, fields.verbatim)


def _parts(entries: Iterable[_Entry], name: str, unit: str) -> Iterator[Part]:
    count = number = size = 0
    part = Part(part_name(name, count))
    try:
        for number, entry in enumerate(entries, 1):
            size += entry.size
            part.documents += [entry.document] if entry.document else []
            part.faults += [entry.fault] if entry.fault else []
            if number % _PART_LINES == 0 or size > _PART_CHARACTERS:
                yield part
                count, size = count + 1, 0
                part = Part(part_name(name, count))
    except (InputError, LimitError) as error:
        part.faults.append(f"all after {unit} {number} of {error}" if number else str(error))
    if part.documents or part.faults:
        yield part


def _json_entries(lines: Iterable[str], name: str, fields: Fields) -> Iterator[_Entry]:
    number, within_line = 0, False
    for line in lines:
        continues, within_line = within_line, not line.endswith("\n")
        if continues:
            continue
        number += 1
        place = f"{name}, line {number}"
        try:
            own = _json_document(line, fields, f"{name}-{number}", place) if line.strip() else None
            yield _Entry(len(line), own)
        except ValueError as fault:
            yield _Entry(len(line), fault=f"{place}: {fault}")


def _table_entries(file: Path, name: str, fields: Fields) -> Iterator[_Entry]:
    for number, record in enumerate(open_table(file, fields), 1):
        place, size = f"{file}, {record.place}", len(record.text)
        try:
            if record.fault or size > LONGEST_DOCUMENT:
                raise ValueError(record.fault or _TOO_LONG)
            yield _Entry(size, _document(record.id, f"{name}-{number}", record.text, place))
        except ValueError as fault:
            yield _Entry(size, fault=f"{place}: {fault}")


def _json_document(line: str, fields: Fields, default_id: str, place: str) -> Document:
    if len(line.rstrip("\n")) > LONGEST_DOCUMENT:
        raise ValueError(_TOO_LONG)
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"this is not JSON ({error}). Put one object on each line.") from None
    if not isinstance(record, dict) or not isinstance(record.get(fields.text), str):
        raise ValueError(f"there is no string {quote(fields.text)}. Name it with --text-field.")
    name = record.get(fields.id)
    return _document("" if name is None else str(name), default_id, record[fields.text], place)


def _document(name: str, default_id: str, text: str, place: str) -> Document:
    try:
        ((name or default_id) + text).encode()
    except UnicodeEncodeError:
        raise ValueError("this is not UTF-8 text. Save the file as UTF-8.") from None
    return Document(tidy_id(name) or default_id, text, place)


def lines_of(path: StrPath, longest: int, verbatim: bool) -> Iterator[str]:
    return read_lines(path, longest, newline="") if verbatim else read_lines(path, longest)


def _text_part(file: Path, name: str, verbatim: bool) -> Part:
    part, text, opening = Part(part_name(name)), io.StringIO(), ""
    try:
        for line in lines_of(file, LONGEST_DOCUMENT, verbatim):
            opening = opening if opening.strip() else line
            text.write(line)
            if text.tell() > LONGEST_DOCUMENT:
                raise LimitError(f"{file}: {_TOO_LONG}")
        warn_of_json(opening, str(file))
        part.documents.append(Document(tidy_id(name), text.getvalue(), str(file)))
    except UdgraphError as error:
        part.faults.append(str(error))
    return part


def tidy_id(name: str) -> str:
    printable = name.encode(errors="replace").decode().replace("\0", " ")
    return normalize("NFC", " ".join(printable.split()))
