"""Makes documents of records, which are the rows of a table and the objects of a JSON file."""

import html
import json
import math
import re
from collections.abc import Iterable, Sequence
from datetime import datetime, time
from html.entities import html5
from typing import NamedTuple

from udgraph.corpus.read.source import LONGEST_DOCUMENT, TOO_LONG, InputFile, one_line
from udgraph.corpus.read.spans import ends_sentence
from udgraph.errors import InputError, LimitError, UdgraphError, quote
from udgraph.files import is_undecoded, undecodable
from udgraph.parse.text.passages import Document, Input

LONGEST_FIELD = 10_000
"""In characters. A kept field is repeated for every sentence of its document."""
TITLE_ROWS = 20
"""How many rows are searched for the header."""

_NAMES_LISTED = 40
_LONGEST_NAME = 200
_ATTRIBUTES = r"""(?:\s+[\w:-]+\s*=\s*(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+))*\s*/?>"""
_LINE_BREAK = re.compile(rf"</?br{_ATTRIBUTES}\n?", re.IGNORECASE)
_BLOCK_TAGS = re.compile(
    rf"(?:</?(?:blockquote|body|div|h[1-6r]|html|li|[ou]l|p|pre|table|tbody|thead|t[dhr])"
    rf"{_ATTRIBUTES}\s*)+",
    re.IGNORECASE,
)
_INLINE_TAG = re.compile(
    rf"</?(?:[abisu]|center|code|em|font|img|mark|small|span|strong|su[bp]|wbr){_ATTRIBUTES}",
    re.IGNORECASE,
)
_ENTITY = re.compile(r"&(?:amp;)*(#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};|\w{2,31};)")
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
_SURROGATE = re.compile("[\ud800-\udfff]")


class FieldColumns(NamedTuple):
    """Where a table has each field that is wanted."""

    text: int
    id: int | None
    kept: list[int | None]

    def document(
        self, source: InputFile, number: int, place: str, row: Sequence[object]
    ) -> Document | UdgraphError:
        """The document of a row, which may end before its empty cells."""
        text, name, *kept = (
            None if column is None or column >= len(row) else row[column]
            for column in (self.text, self.id, *self.kept)
        )
        return record_document(source, number, place, as_text(text), name, kept)


def record_document(
    source: InputFile, number: int, place: str, text: str, name: object, kept: Iterable[object]
) -> Document | UdgraphError:
    """`number` counts the records of the source, and serves as the ID if `name` is empty."""
    options, given, values = source.options, as_text(name), [*map(as_text, kept)]
    if len(text) > LONGEST_DOCUMENT:
        return LimitError(f"{place}: {TOO_LONG}")
    if any(len(value) > LONGEST_FIELD for value in values):
        return LimitError(f"{place}: a kept field may have {LONGEST_FIELD:,} characters. Drop it.")
    if any(map(_SURROGATE.search, (text, given, *values))):
        return InputError(f"{place}: {undecodable(options.encoding)}")
    if options.mode is not Input.CONLLU:
        text = without_markup(text)
    key = one_line(given) or one_line(f"{source.name}-{number}")
    return Document(key, text, place, options.comments(values))


def without_markup(text: str) -> str:
    """A cell without the tags and entities that scraping left. "<3" and "AT&T" stay."""
    text = _COLOUR_CODE.sub("", text)
    if "&" in text:
        text = _ENTITY.sub(_character, text)
    if "<" in text:
        text = _INLINE_TAG.sub("", _BLOCK_TAGS.sub("\n\n", _LINE_BREAK.sub("\n", text)))
    return text


def _character(entity: re.Match[str]) -> str:
    """What an entity stands for, even if it was escaped twice, as "&amp;quot;" was."""
    if entity[1].startswith("#") or entity[1] in html5:
        return html.unescape(f"&{entity[1]}")
    return entity[0].replace("&amp;", "&")


def as_text(value: object) -> str:
    """A cell's value as its owner would write it: 7 for 7.0, and a date without midnight."""
    match value:
        case None:
            return ""
        case float() if math.isnan(value):
            return ""
        case float() if value.is_integer():
            return str(int(value))
        case datetime() if value.time() == time() and value.tzinfo is None:
            return value.date().isoformat()
        case bytes():
            text = value.decode(errors="surrogateescape")
            return text if text.isprintable() and not is_undecoded(text) else value.hex()
        case bool() | list() | dict():
            return json.dumps(value, ensure_ascii=False, default=as_text)
    return str(value)


def same_name(column: str, name: str) -> bool:
    return column.strip().casefold() == name.strip().casefold()


def find_header(rows: Sequence[Sequence[str]], source: InputFile) -> int | None:
    """Which of a table's first rows names the column of texts. Those above it are titles."""
    options, found, widest = source.options, [], 0
    for number, row in enumerate(rows[:TITLE_ROWS]):
        width = sum(map(bool, row))
        for column, cell in enumerate(row):
            # A row of data may hold the name too, as in a column of kinds: "photo", "text".
            if same_name(cell, options.text_column) and (
                width > widest or (is_header(row) and _heads_prose(rows[number + 1 :], column))
            ):
                found.append(number)
        widest = max(widest, width)
    with_ids = (n for n in found if any(same_name(cell, options.id_column) for cell in rows[n]))
    return next(with_ids, found[0] if found else None)


def is_header(row: Sequence[str]) -> bool:
    """Whether a row could name columns: its cells are short, and are no numbers or sentences."""
    names = [cell for cell in row if cell]
    return bool(names) and not any(
        len(name) > _LONGEST_NAME or not any(map(str.isalpha, name)) or name[-1] in ".!。"
        for name in names
    )


def _heads_prose(rows: Sequence[Sequence[str]], column: int) -> bool:
    cells = [row[column] for row in rows if column < len(row) and row[column]]
    return 2 * sum(" " in cell or ends_sentence(cell) for cell in cells) >= max(len(cells), 1)


def likeliest_header(rows: Sequence[Sequence[str]]) -> Sequence[str]:
    """The columns to list when the one that was asked for is missing."""
    first = rows[:TITLE_ROWS]
    return max([*filter(is_header, first)] or first, key=lambda row: sum(map(bool, row)))


def find_columns(names: Sequence[str], source: InputFile) -> FieldColumns:
    """A table must have the columns that were asked for. One within a folder may lack kept ones."""
    options = source.options

    def find(name: str, option: str, is_required: bool) -> int | None:
        exact = [place for place, column in enumerate(names) if column == name]
        places = exact or [place for place, column in enumerate(names) if same_name(column, name)]
        if len(places) > 1:
            raise source.error(f"{len(places)} columns are named {quote(name)}. Rename one.")
        if is_required and not places:
            raise missing_column(name, option, names, source)
        return places[0] if places else None

    return FieldColumns(
        find(options.text_column, "--text-field", True) or 0,
        find(options.id_column, "--id-field", options.id_field is not None),
        [find(name, "--keep-fields", source.is_named) for name in options.kept_fields],
    )


def missing_column(name: str, option: str, names: Iterable[str], source: InputFile) -> UdgraphError:
    listed = [quote(column) for column in names if column][: _NAMES_LISTED + 1]
    listed[_NAMES_LISTED:] = ["…"] * len(listed[_NAMES_LISTED:])
    choices = ", ".join(listed)
    return source.error(f"there is no column {quote(name)}. Give {option} one of: {choices}.")
