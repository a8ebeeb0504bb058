"""Reads the rows of CSV and TSV files, as spreadsheets save them and as scripts write them."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from udgraph.errors import LimitError, error_at
from udgraph.files import read_lines

LONGEST_ROW = 20_000_000
"""In characters. A quotation mark that never closes would otherwise take in the whole file."""

_DELIMITERS = ",;\t|"
_ONE_COLUMN = "\x1f"
"""A delimiter that no text has. With one column, spreadsheets need not quote every comma."""
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")
_TITLE_LINES = 20
_LONGEST_HEADER = 1_000_000


class TableLayout(NamedTuple):
    columns: list[str]
    delimiter: str
    line: int
    """The header's."""
    is_spaced: bool
    """Whether a space follows each delimiter, as people type them."""


class Row(NamedTuple):
    line: int
    cells: list[str] | None
    """None if its quotation marks make no sense."""


def same_name(column: str, name: str) -> bool:
    return column.strip().casefold() == name.strip().casefold()


def find_layout(file: Path, name: str) -> TableLayout:
    """By the line that has the named column, below any titles; or else by the likeliest header."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_ROW))
    lines = islice(read_lines(file, _LONGEST_HEADER, check=False), _TITLE_LINES)
    likeliest, widths = TableLayout([], ",", 0, False), dict.fromkeys(_DELIMITERS, 0)
    for number, line in enumerate(lines, 1):
        if not likeliest.columns and _NOT_TEXT.search(line):
            raise error_at(str(file), number, "this is not UTF-8 text. Save it as CSV UTF-8.")
        if line.lower().startswith("sep="):
            continue
        options = sorted(
            (_split(line, own, number) for own in _DELIMITERS), key=_width, reverse=True
        )
        width = _width(options[0])
        # A text may have the name as a word, but only titles come before a header.
        if all(widths[own.delimiter] < width for own in options if _width(own) == width):
            for layout in options:
                if any(same_name(column, name) for column in layout.columns):
                    is_single = len(layout.columns) == 1
                    return layout._replace(delimiter=_ONE_COLUMN) if is_single else layout
            is_prose = likeliest.columns and options[0].is_spaced
            likeliest = likeliest if _width(likeliest) > 1 or is_prose else options[0]
        for layout in options:
            widths[layout.delimiter] = max(widths[layout.delimiter], _width(layout))
    return likeliest


def _split(line: str, delimiter: str, number: int) -> TableLayout:
    is_spaced = 0 < line.count(delimiter) == line.count(f"{delimiter} ")
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=is_spaced))
    return TableLayout([cell.strip() for cell in cells], delimiter, number, is_spaced)


def read_rows(file: Path, layout: TableLayout, is_tsv: bool) -> Iterator[Row]:
    """The rows below the header, without blank lines. Cells keep their line ends as they are."""
    lines = read_lines(file, LONGEST_ROW + 1, check=False, newline="")
    feed = _Feed(islice(lines, layout.line, None), str(file), layout.line + 1)
    reader = csv.reader(
        feed, delimiter=layout.delimiter, skipinitialspace=layout.is_spaced, strict=True
    )
    while True:
        cells: list[str] | None
        try:
            if (cells := next(reader, None)) is None:
                return
        except csv.Error:
            # Scripts write TSV without quoting, so a cell may open with a quotation of its own.
            first = feed.keep_first()
            is_plain = is_tsv or layout.delimiter in ("\t", _ONE_COLUMN)
            cells = first.rstrip("\r\n").split(layout.delimiter) if is_plain else None
        line = feed.end_row()
        if cells is None or len(cells) > 1 or (cells and (cells[0] == "" or cells[0].strip())):
            yield Row(line, cells)


class _Feed:
    """Lines for `csv.reader`, of which those of a bad row can be read again."""

    def __init__(self, lines: Iterable[str], source: str, line: int) -> None:
        self._lines, self._source, self._line = iter(lines), source, line
        self._again, self._taken, self._size = deque[str](), list[str](), 0

    def __iter__(self) -> "_Feed":
        return self

    def __next__(self) -> str:
        self._taken.append(line := self._again.popleft() if self._again else next(self._lines))
        self._size += len(line)
        if self._size > LONGEST_ROW:
            message = f"a row may have {LONGEST_ROW:,} characters. Look for an unclosed quote."
            raise error_at(self._source, self._line, message, LimitError)
        return line

    def keep_first(self) -> str:
        self._again.extendleft(reversed(self._taken[1:]))
        del self._taken[1:]
        return self._taken[0]

    def end_row(self) -> int:
        """The number of the row's first line."""
        first, self._line = self._line, self._line + len(self._taken)
        self._taken, self._size = [], 0
        return first


def _width(layout: TableLayout) -> int:
    return sum(map(bool, layout.columns))
