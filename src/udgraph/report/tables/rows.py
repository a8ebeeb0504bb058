"""Writes a stream of rows as TSV, CSV, Parquet or a workbook. Users' text stays text in each."""

import json
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import islice
from typing import Any

from udgraph.errors import LimitError, require_extra, visible
from udgraph.files import open_output, replacing
from udgraph.outputs import Destination, Format
from udgraph.parallel import batched
from udgraph.report.tables.table import csv_cell, tsv_cell

Cell = str | int | float | bool | None
Rows = Iterable[Sequence[Cell]]

MAX_SHEET_ROWS = 1_048_575
"""What a sheet holds below its header."""
MAX_CELL_CHARACTERS = 32_767

_LINES_A_WRITE = 200
_MOST_SPELLINGS = 2000
_CHARACTERS_A_GROUP = 20_000_000
"""Bounds the memory that a row group of Parquet needs."""
_CHARACTERS_A_CELL = 10


def write_rows(rows: Rows, columns: dict[str, type], out: Destination) -> None:
    """The header, then the rows, in the format of `out`. `columns` gives each column's type."""
    if out.format is Format.PARQUET:
        _write_parquet(rows, columns, out.path)
    elif out.format is Format.XLSX:
        _write_workbook(rows, columns, out.path)
    elif out.format is Format.CSV:
        _write_lines(rows, columns, out.path, ",", csv_cell)
    else:
        _write_lines(rows, columns, out.path, "\t", tsv_cell)


def json_line(record: object) -> str:
    """A line of JSON Lines, which is in ASCII if it has characters that a terminal would obey."""
    line = json.dumps(record, ensure_ascii=False)
    return (line if visible(line) == line else json.dumps(record)) + "\n"


def field_column(name: str, columns: Collection[str]) -> str:
    """The column for a field that `parse --keep-fields` kept, beside a table's usual `columns`."""
    return f"field::{name}" if name in columns else name


class _Spellings(dict[Cell, str]):
    """The cells of one type as a file spells them. Most of a long table's repeat one nearby."""

    def __init__(self, escape: Callable[[str], str]) -> None:
        self._escape = escape

    def __missing__(self, cell: Cell) -> str:
        if len(self) > _MOST_SPELLINGS:
            self.clear()
        if isinstance(cell, bool):
            text = "yes" if cell else "no"
        else:
            text = "" if cell is None else self._escape(str(cell))
        self[cell] = text
        return text


def _write_lines(
    rows: Rows, columns: dict[str, type], path: str, separator: str, escape: Callable[[str], str]
) -> None:
    by_type = {
        kind: _Spellings(escape) for kind in columns.values()
    }  # As keys, 1 and True are one.
    spellings = [by_type[kind] for kind in columns.values()]
    lines = (separator.join(map(dict.__getitem__, spellings, row)) for row in rows)
    with open_output(path) as stream:
        stream.write(separator.join(map(escape, columns)) + "\n")
        while batch := list(islice(lines, _LINES_A_WRITE)):
            stream.write("\n".join(batch) + "\n")


def _write_parquet(rows: Rows, columns: dict[str, type], path: str) -> None:
    require_extra("parquet", "Writing Parquet", "pyarrow")
    import pyarrow.parquet

    types = {
        str: pyarrow.string(),
        int: pyarrow.int64(),
        float: pyarrow.float64(),
        bool: pyarrow.bool_(),
    }
    schema = pyarrow.schema([(name, types[kind]) for name, kind in columns.items()])
    with (
        replacing(path) as scratch,
        open(scratch, "wb") as stream,
        pyarrow.parquet.ParquetWriter(stream, schema) as writer,
    ):
        for group in batched(rows, _size, _CHARACTERS_A_GROUP):
            writer.write_table(pyarrow.table(list(zip(*group, strict=True)), schema=schema))


def _size(row: Sequence[Cell]) -> int:
    return _CHARACTERS_A_CELL * len(row) + sum(len(cell) for cell in row if isinstance(cell, str))


def _write_workbook(rows: Rows, columns: dict[str, type], path: str) -> None:
    from xlsxwriter import Workbook

    with (
        replacing(path) as scratch,
        open(scratch, "wb") as stream,
        Workbook(stream, {"constant_memory": True, "use_zip64": True}) as workbook,
    ):
        workbook.set_properties({"author": "udgraph"})  # By this, a later run may replace it.
        sheet, bold = workbook.add_worksheet(), workbook.add_format({"bold": True})
        sheet.set_row(0, None, bold)
        sheet.freeze_panes(1, 0)
        _write_sheet_row(sheet, 0, list(columns), path)
        number = 0
        for number, row in enumerate(rows, 1):
            if number > MAX_SHEET_ROWS:
                raise _too_large(path, f"a sheet holds at most {MAX_SHEET_ROWS:,} rows")
            _write_sheet_row(sheet, number, row, path)
        sheet.autofilter(0, 0, number, len(columns) - 1)


def _write_sheet_row(sheet: Any, number: int, row: Sequence[Cell], path: str) -> None:
    for column, cell in enumerate(row):
        if isinstance(cell, bool):
            sheet.write_boolean(number, column, cell)
        elif isinstance(cell, int | float):
            sheet.write_number(number, column, cell)
        elif cell and len(cell) > MAX_CELL_CHARACTERS:
            raise _too_large(path, f"a cell holds at most {MAX_CELL_CHARACTERS:,} characters")
        elif cell and cell.startswith("<r>") and cell.endswith("</r>"):
            # XlsxWriter would take this for markup of its making, and not escape it.
            sheet.write_rich_string(number, column, cell[0], cell[1], cell[2:])
        elif cell:
            sheet.write_string(number, column, cell)


def _too_large(path: str, limit: str) -> LimitError:
    return LimitError(f"{path}: {limit}, and this table has more. Write .csv or .parquet instead.")
