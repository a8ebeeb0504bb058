"""Reads an Excel workbook: as a table if it has a column of texts, and otherwise cell by cell."""

import re
from collections.abc import Iterator
from itertools import count, islice
from string import ascii_uppercase
from typing import Any
from zipfile import ZipFile

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from udgraph.corpus.read.office import open_package
from udgraph.corpus.read.records import (
    TITLE_ROWS,
    as_text,
    find_columns,
    find_header,
    likeliest_header,
    missing_column,
    without_markup,
)
from udgraph.corpus.read.source import InputFile
from udgraph.corpus.read.spans import Span
from udgraph.errors import LimitError, UdgraphError, quote, warn
from udgraph.parse.text.passages import Document

MOST_CELLS = 20_000_000
"""Of a sheet, from A1 to its last row and column. Calamine sets memory aside for each."""

_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c [^<>]*?\br=["']([A-Z]+)([0-9]+)["'][^<>]*(?<!/)>""")


def read(source: InputFile) -> Iterator[Document | UdgraphError]:
    """A document for each row of the sheets that have the column, or else one of all the cells."""
    with open_package(source, ".xlsx") as (data, package):
        _refuse_vast_sheets(package, source)
        workbook = CalamineWorkbook.from_filelike(data)
        sheets = [
            workbook.get_sheet_by_name(sheet.name)
            for sheet in workbook.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]
    sheets = [sheet for sheet in sheets if sheet.start]
    tops = [
        [[as_text(cell).strip() for cell in row] for _, row in islice(_rows(sheet), 2 * TITLE_ROWS)]
        for sheet in sheets
    ]
    headers = [find_header(top, source) for top in tops]
    options, numbers = source.options, count(1)
    if sheets and all(header is None for header in headers):
        if options.text_field or options.id_field or options.kept_fields:
            names = [name for top in tops for name in likeliest_header(top or [[]])]
            raise missing_column(options.text_column, "--text-field", names, source)
        warn(
            f"{source.place}: no column is named 'text', so every cell with words is parsed. "
            "To parse one column, name it with --text-field."
        )
        yield source.document(span for sheet in sheets for span in _cell_spans(sheet))
        return
    for sheet, top, header in zip(sheets, tops, headers, strict=True):
        place = f"{source.place}, sheet {quote(sheet.name)}"
        if header is None:
            warn(f"{place}: this is left out, since it has no column {quote(options.text_column)}.")
            continue
        columns = find_columns(top[header], source)
        for row_number, row in islice(_rows(sheet), header + 1, None):
            yield columns.document(source, next(numbers), f"{place}, row {row_number}", row)


def _rows(sheet: Any) -> Iterator[tuple[int, list[object]]]:
    """The rows that are not empty, with the numbers that Excel shows for them."""
    rows = enumerate(sheet.iter_rows(), 1)
    return ((number, row) for number, row in rows if any(cell != "" for cell in row))


def _cell_spans(sheet: Any) -> Iterator[Span]:
    for _, row in _rows(sheet):
        for cell in row:
            if isinstance(cell, str) and any(map(str.isalpha, cell)):
                yield from map(Span, re.split(r"\n\s*\n", without_markup(cell)))


def _refuse_vast_sheets(package: ZipFile, source: InputFile) -> None:
    for member in package.namelist():
        rows, letters = 0, b""
        for cell in _FILLED_CELL.finditer(package.read(member) if member.endswith(".xml") else b""):
            rows = max(rows, int(cell[2]))
            letters = max(letters, cell[1], key=lambda name: (len(name), name))
        columns = 0
        for letter in letters.decode():
            columns = 26 * columns + ascii_uppercase.index(letter) + 1
        if rows * columns > MOST_CELLS:
            raise source.error(
                f"a sheet may span {MOST_CELLS:,} cells, and one reaches to "
                f"{letters.decode()}{rows}. Delete the stray cells, or save it as CSV.",
                kind=LimitError,
            )
