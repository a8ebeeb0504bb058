"""Reads JSON Lines, in which each line is a document, and JSON that holds an array of them."""

import json
import re
from collections.abc import Iterator
from itertools import chain

from udgraph.corpus.read.records import record_document
from udgraph.corpus.read.source import LONGEST_DOCUMENT, TOO_LONG, InputFile
from udgraph.errors import InputError, LimitError, UdgraphError, quote
from udgraph.files import is_undecoded, plain_name, undecodable
from udgraph.parse.text.passages import Document

LONGEST_ARRAY = 200_000_000
"""In characters. An array is held whole, while JSON Lines is streamed."""

_KEYS_LISTED = 10
_OPENING = re.compile(
    r'\s*(\[\s*)?\{\s*"(?:[^"\\\n]|\\.)*"\s*:|\s*\[\s*"(?:[^"\\\n]|\\.)*"\s*,\s*"'
)
_WHOLE_OBJECT = re.compile(r"\s*\{.*\}\s*")


def is_json(source: InputFile) -> bool:
    """Whether input that has no extension to say so begins as JSON does."""
    return bool(_OPENING.match(source.opening()))


def read(source: InputFile) -> Iterator[Document | UdgraphError]:
    """The content tells the two kinds apart, since either is often saved under the other's name."""
    lines = enumerate(source.raw_lines(LONGEST_ARRAY), 1)
    filled = ((number, line) for number, line in lines if line.strip())
    if (first := next(filled, None)) is None:
        return
    if is_undecoded(first[1][:2]):
        raise source.error(undecodable(source.options.encoding), first[0])
    second = next(filled, None)
    is_named_lines = plain_name(source.path).lower().endswith((".jsonl", ".ndjson"))
    opens_value = first[1].lstrip().startswith("[") or first[1].strip() == "{"
    all_lines = chain([first], [second] if second else [], filled)
    if (is_named_lines and not opens_value) or (second and _WHOLE_OBJECT.fullmatch(first[1])):
        yield from (_line_document(source, number, line) for number, line in all_lines)
    else:
        yield from _array_documents(source, all_lines)


def _line_document(source: InputFile, number: int, line: str) -> Document | UdgraphError:
    place = f"{source.place}, line {number}"
    if len(line.rstrip("\r\n")) > LONGEST_DOCUMENT:
        return LimitError(f"{place}: {TOO_LONG}")
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        return InputError(f"{place}: this is not JSON ({error}). Put one object on each line.")
    return _document(source, number, place, record)


def _array_documents(
    source: InputFile, lines: Iterator[tuple[int, str]]
) -> Iterator[Document | UdgraphError]:
    parts, size, latest = [], 0, 0
    for number, line in lines:
        parts.append("\n" * (number - latest - 1) + line)  # So that a fault's line is the file's.
        size, latest = size + len(line), number
        if size > LONGEST_ARRAY:
            message = f"a JSON array may have {LONGEST_ARRAY:,} characters. Save it as JSON Lines."
            raise source.error(message, kind=LimitError)
    try:
        value = json.loads("".join(parts))
    except (ValueError, RecursionError) as error:
        message = f"this is not JSON ({error}). Give an array of objects, or one on each line."
        raise source.error(message) from None
    name = source.options.text_column
    if isinstance(value, dict) and name not in value:  # An API wraps its array in an object.
        arrays = [v for v in value.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
        value = next((a for a in arrays if name in a[0]), arrays[0] if arrays else value)
    items = value if isinstance(value, list) else [value]
    records = [{name: item} if isinstance(item, str) else item for item in items]
    if records and not any(isinstance(record, dict) and name in record for record in records):
        raise source.error(_no_text(name, records[0]))
    for number, record in enumerate(records, 1):
        yield _document(source, number, f"{source.place}, item {number}", record)


def _document(
    source: InputFile, number: int, place: str, record: object
) -> Document | UdgraphError:
    options = source.options
    if not isinstance(record, dict) or not isinstance(
        record.get(options.text_column, 0), str | None
    ):
        return InputError(f"{place}: {_no_text(options.text_column, record)}")
    text, name = record[options.text_column] or "", record.get(options.id_column)
    return record_document(source, number, place, text, name, map(record.get, options.kept_fields))


def _no_text(name: str, record: object) -> str:
    fields = record.items() if isinstance(record, dict) else ()
    keys = [quote(key) for key, value in fields if isinstance(value, str)][:_KEYS_LISTED]
    remedy = (
        f"Give --text-field one of: {', '.join(keys)}." if keys else "Name it with --text-field."
    )
    return f"there is no string {quote(name)}. {remedy}"
