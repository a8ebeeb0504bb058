"""Reads a Parquet file, alone or as one part of a partitioned folder."""

import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow.parquet

from udgraph.corpus.read.records import find_columns
from udgraph.corpus.read.source import InputFile
from udgraph.errors import UdgraphError, first_line, quote
from udgraph.files import plain_name
from udgraph.parse.text.passages import Document

_BATCH_ROWS = 32
_BUFFER = 2**20
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def read(source: InputFile) -> Iterator[Document | UdgraphError]:
    """A document for each row."""
    is_seekable = not source.is_pipe and plain_name(source.path) == Path(source.path).name
    file = source.path if is_seekable else io.BytesIO(source.data())
    try:
        with pyarrow.parquet.ParquetFile(file, buffer_size=_BUFFER) as table:
            yield from _documents(table, source)
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise source.error(
            f"cannot be read as Parquet ({first_line(error)}). "
            "Save it again, or correct its extension."
        ) from error


def _documents(table: Any, source: InputFile) -> Iterator[Document | UdgraphError]:
    stored = table.schema_arrow.names
    index, counted = _pandas_index(table.schema_arrow)
    partitions = _partitions(source.path)
    names = list(dict.fromkeys([*stored, *counted, *partitions]))
    columns = find_columns(names, source)
    if columns.id is None and index in names:
        columns = columns._replace(id=names.index(index))
    wanted = {
        names[place] for place in (columns.text, columns.id, *columns.kept) if place is not None
    }
    batches = table.iter_batches(_BATCH_ROWS, columns=sorted(wanted & {*stored}), use_threads=False)
    for number, row in enumerate(row for batch in batches for row in batch.to_pylist()):
        row = (
            partitions
            | {name: start + number * step for name, (start, step) in counted.items()}
            | row
        )
        cells = [row.get(name) for name in names]
        text = cells[columns.text]
        if isinstance(text, bytes):  # Impala and older Spark do not mark their strings as such.
            cells[columns.text] = text.decode(source.options.encoding, "surrogateescape")
        elif not isinstance(text, str | None):
            raise source.error(
                f"the column {quote(names[columns.text])} holds {type(text).__name__}, and no "
                "strings. Name the texts' column with --text-field."
            )
        yield columns.document(source, number + 1, f"{source.place}, row {number + 1}", cells)


def _pandas_index(schema: Any) -> tuple[str | None, dict[str, tuple[int, int]]]:
    """The name of the index, if pandas saved a single one, and its start and step if it counts.

    pandas stores no column for an index that counts, and one that also lacks a name is no ID.
    """
    levels = json.loads((schema.metadata or {}).get(b"pandas", "{}")).get("index_columns", [])
    match levels:
        case [str(name)]:
            return name, {}
        case [{"name": str(name), "start": int(start), "step": int(step)}]:
            return name, {name: (start, step)}
    return None, {}


def _partitions(path: str) -> dict[str, str | None]:
    """The columns that the names of folders such as `year=2024` stand for."""
    pairs = (folder.split("=", 1) for folder in Path(path).parent.parts if "=" in folder)
    return {
        unquote(key): None if value == _NO_PARTITION else unquote(value) for key, value in pairs
    }
