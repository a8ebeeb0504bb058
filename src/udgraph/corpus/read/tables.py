"""Reads the texts and IDs of a table: CSV, TSV or Parquet."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from udgraph.corpus.arrow import import_arrow
from udgraph.corpus.read.delimited import find_layout, read_rows, same_name
from udgraph.corpus.read.inventory import Fields, table_suffix
from udgraph.errors import InputError, first_line, quote

_COLUMNS_LISTED = 40
_PARQUET_ROWS = 32
_PARQUET_BUFFER = 2**20


class Record(NamedTuple):
    place: str
    """Such as `line 7`."""
    id: str = ""
    text: str = ""
    fault: str = ""


def open_table(file: Path, fields: Fields) -> Iterator[Record]:
    """A record for each row. A missing column is refused at once."""
    if table_suffix(file) == ".parquet":
        return _open_parquet(file, fields)
    layout = find_layout(file, fields.text)
    if not layout.columns:
        return iter(())
    text, key = _places(file, layout.columns, fields)

    def records() -> Iterator[Record]:
        for line, cells in read_rows(file, layout, table_suffix(file) == ".tsv"):
            if fault := _fault_of(cells, len(layout.columns), text):
                yield Record(f"line {line}", fault=fault)
            elif cells:
                cells += [""] * (len(layout.columns) - len(cells))
                yield Record(f"line {line}", "" if key is None else cells[key], cells[text])

    return records()


def _fault_of(cells: list[str] | None, width: int, text: int) -> str:
    if cells is None:
        return 'a quoted cell does not end where it should. Write each " within it as "".'
    if any(map(str.strip, cells[width:])) or (len(cells) <= text and any(map(str.strip, cells))):
        return (
            f"the header has {width} cells, and this row {len(cells)}. "
            'Put "…" around a text that holds the delimiter or a line break.'
        )
    return ""


def _places(file: Path, columns: Sequence[str], fields: Fields) -> tuple[int, int | None]:
    """Of the columns of texts and of IDs. The latter may be missing unless it was asked for."""

    def find(name: str) -> list[int]:
        exact = [place for place, column in enumerate(columns) if column == name]
        places = exact or [place for place, column in enumerate(columns) if same_name(column, name)]
        if len(places) > 1:
            raise InputError(f"{file}: {len(places)} columns are named {quote(name)}. Rename one.")
        return places

    texts, keys = find(fields.text), find(fields.id)
    if not texts or (fields.names_id and not keys):
        name, option = (fields.id, "--id-field") if texts else (fields.text, "--text-field")
        listed = [quote(column) for column in columns if column][: _COLUMNS_LISTED + 1]
        listed[_COLUMNS_LISTED:] = ["…"] * len(listed[_COLUMNS_LISTED:])
        raise InputError(
            f"{file}: there is no column {quote(name)}. Give {option} one of: {', '.join(listed)}."
        )
    return texts[0], keys[0] if keys else None


def _open_parquet(file: Path, fields: Fields) -> Iterator[Record]:
    parquet = import_arrow("Reading Parquet").parquet
    with _reading_parquet(file):
        columns = parquet.read_schema(file).names
    text, key = (None if at is None else columns[at] for at in _places(file, columns, fields))

    def rows() -> Iterator[dict[str | None, Any]]:
        wanted = [name for name in dict.fromkeys((text, key)) if name is not None]
        with (
            _reading_parquet(file),
            parquet.ParquetFile(file, buffer_size=_PARQUET_BUFFER) as table,
        ):
            for batch in table.iter_batches(_PARQUET_ROWS, columns=wanted, use_threads=False):
                yield from batch.to_pylist()

    def record(number: int, row: dict[str | None, Any]) -> Record:
        if not isinstance(row[text], str | None):
            raise InputError(
                f"{file}: the column {quote(fields.text)} holds {type(row[text]).__name__}, and "
                "no strings. Name the texts' column with --text-field."
            )
        name = row.get(key)
        return Record(f"row {number}", "" if name is None else str(name), row[text] or "")

    return (record(*numbered) for numbered in enumerate(rows(), 1))


@contextmanager
def _reading_parquet(file: Path) -> Iterator[None]:
    from pyarrow import ArrowException

    try:
        yield
    except (ArrowException, OSError, UnicodeError) as error:
        cause = first_line(error)
        raise InputError(
            f"{file}: cannot be read as Parquet ({cause}). Save it again, or correct its extension."
        ) from error
