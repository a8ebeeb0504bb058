"""Writes a stream of rows as TSV, CSV, Parquet or a workbook. Users' text stays text in each."""

import json
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from udgraph.errors import LimitError, require_extra, visible
from udgraph.files import open_output, replacing
from udgraph.outputs import Destination, Format
from udgraph.parallel import batched
from udgraph.report.tables.table import Table, tsv_line

Cell = str | int | float | bool | None
Rows = Iterable[Sequence[Cell]]

MAX_SHEET_ROWS = 1_048_575
"""What a sheet holds below its header."""
MAX_CELL_CHARACTERS = 32_767

_LINES_A_WRITE = 200
_CHARACTERS_A_GROUP = 20_000_000
"""Bounds the memory that a row group of Parquet needs."""
_CHARACTERS_A_CELL = 10


def write_rows(rows: Rows, columns: dict[str, type], out: Destination) -> None:
    """The header, then the rows, in the format of `out`. `columns` gives each column's type."""
    if out.format is Format.PARQUET:
        _write_parquet(rows, columns, out.path)
    elif out.format is Format.XLSX:
        _write_workbook(rows, columns, out.path)
    else:
        spell = _csv_lines if out.format is Format.CSV else _tsv_lines
        with open_output(out.path) as stream:
            stream.write(spell([list(columns)]))
            for batch in batched(rows, lambda row: 1, _LINES_A_WRITE):
                stream.write(spell([[*map(_spelled, row)] for row in batch]))


def json_line(record: object) -> str:
    """A line of JSON Lines, which is in ASCII if it has characters that a terminal would obey."""
    line = json.dumps(record, ensure_ascii=False)
    return (line if visible(line) == line else json.dumps(record)) + "\n"


def field_column(name: str, columns: Collection[str]) -> str:
    """The column for a field that `parse --keep-fields` kept, beside a table's usual `columns`."""
    return f"field::{name}" if name in columns else name


def _spelled(cell: Cell) -> str:
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    return "" if cell is None else str(cell)


def _csv_lines(rows: list[list[str]]) -> str:
    return Table("", rows[0], rows[1:]).to_csv()


def _tsv_lines(rows: list[list[str]]) -> str:
    return "".join(map(tsv_line, rows))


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
