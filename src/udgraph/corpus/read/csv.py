"""Reads CSV and TSV files, as spreadsheets save them and as scripts write them."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple, NoReturn

from udgraph.corpus.read.records import (
    TITLE_ROWS,
    find_columns,
    find_header,
    is_header,
    likeliest_header,
    missing_column,
    same_name,
)
from udgraph.corpus.read.source import InputFile
from udgraph.errors import InputError, LimitError, UdgraphError
from udgraph.files import is_undecoded, plain_name, undecodable
from udgraph.parse.text.passages import Document, Input

LONGEST_ROW = 20_000_000
"""In characters. A quotation mark that never closes would otherwise take in the whole file."""

_DELIMITERS = ",;\t|"
_ONE_COLUMN = "\x1f"
"""A delimiter that no text has. With one column, spreadsheets need not quote every comma."""
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 1_000, 1_000_000
_LONE_QUOTE = re.compile(r'[^\t"\r\n]"[^\t"\r\n]')
_NAME = re.compile(r"(?!\d)[\w.:-]+( [\w.:-]+){0,3}")


class _Layout(NamedTuple):
    delimiter: str
    columns: list[str]
    first_line: int
    """That of the first row below the header."""
    is_spaced: bool = False
    """Whether a space follows each delimiter, as people type them."""
    is_unquoted: bool = False
    """Whether the file shows that its writer did not quote cells."""


class _Row(NamedTuple):
    line: int
    next_line: int
    cells: list[str] | None
    """None if its quotation marks make no sense."""


def read(source: InputFile) -> Iterator[Document | UdgraphError]:
    """A document for each row, or the reason why that row gives none."""
    lines, sample, size = source.raw_lines(LONGEST_ROW), list[str](), 0
    while len(sample) < _SAMPLE_LINES and size < _SAMPLE_CHARACTERS and (line := next(lines, "")):
        sample.append(line)
        size += len(line)
    if not any(map(str.strip, sample)):
        return
    layout = _find_layout(sample, source) or _refuse(sample, source)
    columns, width = find_columns(layout.columns, source), len(layout.columns)
    body = islice(chain(sample, lines), layout.first_line - 1, None)
    rows = (row for row in _rows(body, layout, source) if not _is_blank(row.cells))
    for number, (line_number, _, cells) in enumerate(rows, 1):
        place = f"{source.place}, line {line_number}"
        if cells is None:
            yield InputError(
                f"{place}: a quoted cell does not end where it should. "
                'Write each " within it as "".'
            )
        elif any(map(str.strip, cells[width:] if len(cells) > columns.text else cells)):
            yield InputError(
                f"{place}: the header has {width} cells, and this row {len(cells)}. "
                'Put "…" around a text that holds the delimiter or a line break.'
            )
        else:
            yield columns.document(source, number, place, cells)


def is_table(source: InputFile) -> bool:
    """Whether input that has no extension to say so begins as a table does."""
    lines = source.opening().splitlines(keepends=True)
    options, layout = source.options, _find_layout(lines, source)
    if layout and is_header(layout.columns):
        has_ids = any(same_name(name, options.id_column) for name in layout.columns)
        is_bare = layout.first_line == 2 and layout.columns == ["text"]
        # Prose has a space after each of its commas.
        is_tight = len(layout.columns) > 1 and not layout.is_spaced
        return has_ids or is_bare or is_tight or options.text_field is not None
    delimiters = (d for d in _DELIMITERS if not _is_spaced("".join(lines[:1]), d))
    return options.mode is Input.TEXT and any(_has_columns(lines, d, source) for d in delimiters)


def _has_columns(lines: list[str], delimiter: str, source: InputFile) -> bool:
    """Whether the first line is a row of names, and the rows below it are as wide."""
    header, *rows = [row.cells for row in _sample(lines, delimiter, source) if row.cells] or [[]]
    are_names = len(header) > 1 and is_header(header) and all(map(_NAME.fullmatch, header[1:]))
    widths = set(map(len, rows[:-1] or rows))  # The last row may be cut short.
    return are_names and widths == {len(header)}


def _find_layout(lines: list[str], source: InputFile) -> _Layout | None:
    """Of the delimiters under which a header names the texts, the one that makes it widest."""
    layouts = []
    for delimiter in _likely_delimiters(lines, source):
        rows = _sample(lines, delimiter, source)
        if (number := find_header([row.cells or [] for row in rows], source)) is not None:
            line, next_line, columns = rows[number]
            header = lines[line - 1]
            is_unquoted = '"' not in header and any(map(_LONE_QUOTE.search, lines[line:]))
            is_spaced = _is_spaced(header, delimiter)
            layouts.append(_Layout(delimiter, columns or [], next_line, is_spaced, is_unquoted))

    def merit(layout: _Layout) -> tuple[bool, int, int]:
        is_likely = is_header(layout.columns) and (not layout.is_spaced or layout.first_line == 2)
        return is_likely, len(layout.columns), -layout.first_line

    best = max(layouts, key=merit, default=None)
    return best._replace(delimiter=_ONE_COLUMN) if best and len(best.columns) == 1 else best


def _likely_delimiters(lines: list[str], source: InputFile) -> Iterable[str]:
    """Under a wrong one, a text that has a column's name between its commas looks like a header."""
    return [d for d in _DELIMITERS if _has_columns(lines, d, source)] or _DELIMITERS


def _refuse(lines: list[str], source: InputFile) -> NoReturn:
    """Say why no header was found."""
    samples = (
        [r.cells or [] for r in _sample(lines, d, source)]
        for d in _likely_delimiters(lines, source)
    )
    names = likeliest_header([likeliest_header(rows) for rows in samples if rows] or [[]])
    if is_undecoded(lines[0]) or any(map(is_undecoded, names)):
        raise source.error(undecodable(source.options.encoding), 1)
    raise missing_column(source.options.text_column, "--text-field", names, source)


def _sample(lines: list[str], delimiter: str, source: InputFile) -> list[_Row]:
    """The first rows under a delimiter, with no space around their cells."""
    rows = islice(_rows(lines, _Layout(delimiter, [], 1, is_spaced=True), source), 2 * TITLE_ROWS)
    return [
        row._replace(cells=[cell.strip() for cell in row.cells or ()])
        for row in rows
        if not lines[row.line - 1].lower().startswith("sep=")
    ]


def _is_spaced(line: str, delimiter: str) -> bool:
    return 0 < line.count(delimiter) == line.count(f"{delimiter} ")


def _is_blank(cells: list[str] | None) -> bool:
    """Whether a row is an empty line. `""` alone on a line is an empty cell."""
    return cells is not None and (not cells or (len(cells) == 1 and cells[0].isspace()))


def _rows(lines: Iterable[str], layout: _Layout, source: InputFile) -> Iterator[_Row]:
    """Cells keep their line ends as they are."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_ROW))
    # Scripts write TSV without quoting, so a quotation mark there may be part of its cell.
    is_tsv = plain_name(source.path).lower().endswith(".tsv")
    may_be_unquoted = is_tsv or layout.delimiter in ("\t", _ONE_COLUMN)
    feed = _Feed(lines, layout, source)
    reader = csv.reader(
        feed, delimiter=layout.delimiter, skipinitialspace=layout.is_spaced, strict=True
    )
    while True:
        try:
            if (cells := next(reader, None)) is None:
                return
            is_literal = may_be_unquoted and layout.is_unquoted and not feed.needs_quotes()
        except csv.Error:
            cells, is_literal = None, True
        if is_literal:
            first = feed.keep_first().rstrip("\r\n")
            cells = first.split(layout.delimiter) if may_be_unquoted else None
        yield _Row(*feed.end_row(), cells)


class _Feed:
    """Lines for `csv.reader`, of which those of a bad row can be read again."""

    def __init__(self, lines: Iterable[str], layout: _Layout, source: InputFile) -> None:
        self._lines, self._source, self._line = iter(lines), source, layout.first_line
        self._tabs = len(layout.columns) - 1 if layout.delimiter == "\t" else -1
        """How many a whole row has."""
        self._is_one_tsv_column = layout.delimiter == _ONE_COLUMN and ".tsv" in source.path.lower()
        self._is_body = bool(layout.columns)
        self._again, self._taken, self._size = deque[str](), list[str](), 0

    def __iter__(self) -> "_Feed":
        return self

    def __next__(self) -> str:
        self._taken.append(line := self._again.popleft() if self._again else next(self._lines))
        self._size += len(line)
        if len(self._taken) > 1 and line.count("\t") == self._tabs == self._taken[0].count("\t"):
            raise csv.Error("two whole rows cannot be one")
        if self._size > LONGEST_ROW and self._is_body:
            message = f"a row may have {LONGEST_ROW:,} characters. Look for an unclosed quote."
            raise self._source.error(message, self._line, LimitError)
        return line

    def needs_quotes(self) -> bool:
        """Whether the row that was just read makes sense only as one with quoted cells."""
        first = self._taken[0]
        is_whole = first.count("\t") == self._tabs or self._is_one_tsv_column
        return '""' in first or not is_whole

    def keep_first(self) -> str:
        self._again.extendleft(reversed(self._taken[1:]))
        del self._taken[1:]
        return self._taken[0]

    def end_row(self) -> tuple[int, int]:
        """The numbers of the row's first line, and of the next row's."""
        first, self._line = self._line, self._line + len(self._taken)
        self._taken, self._size = [], 0
        return first, self._line
