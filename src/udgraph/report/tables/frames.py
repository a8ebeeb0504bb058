"""Frames as readable text, TSV, CSV and JSON Lines.

Frames as the rows of a table, and that table as Parquet.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any

from udgraph.conllu import Sentence
from udgraph.corpus.arrow import import_arrow
from udgraph.errors import visible
from udgraph.files import StrPath, replacing
from udgraph.framing.frames import origin_of
from udgraph.framing.records import Argument, Frame, Origin
from udgraph.parallel import batched
from udgraph.report.tables.table import Table, tsv_line

Cell = str | int | bool | None

COLUMNS: dict[str, type] = {
    **dict.fromkeys(("sent_id", "frame", "predicate", "copula"), str),
    **dict.fromkeys(("negated", "passive", "elided"), bool),
    **dict.fromkeys(("role", "relation", "head", "head_form", "marker", "text"), str),
    **dict.fromkeys(("first", "last"), int),
    **dict.fromkeys(("argument_frame", "doc_id", "sentence"), str),
    **dict.fromkeys(("start", "end"), int),
    **dict.fromkeys(("short", "conjunction"), str),
    "inferred": bool,
    **dict.fromkeys(("modal", "mood", "condition"), str),
    "hypothetical": bool,
    "predicate_conjunction": str,
    **dict.fromkeys(("predicate_start", "predicate_end", "sentence_start", "sentence_end"), int),
}
"""A new column goes last, since scripts count them."""

_ROWS_A_GROUP = 50_000
_CHARACTERS_A_ROW = 400


def rows_of(frames: Iterable[Frame], name: str | None = None) -> Iterator[list[Cell]]:
    """A row for each argument, and one for a predicate that has none."""
    for frame in frames:
        origin = frame.origin or Origin(None, None, "", None, None)
        shared: dict[str, Cell] = vars(frame) | {
            "sent_id": name or origin.sent_id,
            "frame": frame.id,
            "doc_id": origin.doc_id,
            "sentence": origin.text,
            "condition": "; ".join(map(with_marker, frame.conditions)),
            "predicate_conjunction": frame.conjunction,
            "predicate_start": frame.start,
            "predicate_end": frame.end,
            "sentence_start": origin.start,
            "sentence_end": origin.end,
            **dict.fromkeys(("start", "end", "conjunction")),
        }
        for own in map(_cells, frame.arguments) if frame.arguments else [{}]:
            cells = shared | own
            yield [cells.get(column) for column in COLUMNS]


def with_marker(argument: Argument) -> str:
    return f"{argument.marker} {argument.text}".lstrip()


def write_parquet(rows: Iterable[list[Cell]], path: StrPath) -> None:
    pyarrow = import_arrow("Writing Parquet")
    kinds = {str: pyarrow.string(), int: pyarrow.int64(), bool: pyarrow.bool_()}
    schema = pyarrow.schema([(name, kinds[kind]) for name, kind in COLUMNS.items()])
    sentence = list(COLUMNS).index("sentence")
    groups = batched(
        rows, lambda row: 1 + len(str(row[sentence])) // _CHARACTERS_A_ROW, _ROWS_A_GROUP
    )
    with (
        replacing(path) as scratch,
        open(scratch, "wb") as stream,
        pyarrow.parquet.ParquetWriter(stream, schema) as writer,
    ):
        for group in groups:
            writer.write_table(pyarrow.table(list(zip(*group, strict=True)), schema=schema))


def _cells(argument: Argument) -> dict[str, Cell]:
    first, last = argument.span
    cells = vars(argument) | {"first": first, "last": last}
    cells["argument_frame"] = cells.pop("frame")
    return cells


_FLAGS = ("negated", "passive", "elided", "hypothetical")


def as_text(name: str, sentence: Sentence, frames: list[Frame]) -> Iterator[str]:
    yield visible(f"# {name}: {sentence.text}") + "\n"
    for frame in frames:
        flags = [flag for flag in _FLAGS if getattr(frame, flag)]
        notes = "".join(f", {note}" for note in (*flags, frame.modal) if note)
        yield visible(f"{frame.copula} {frame.predicate} [{frame.id}]{notes}".lstrip()) + "\n"
        joined = set()
        for argument in (*frame.arguments, *frame.conditions):
            key = argument.role, argument.conjunction
            yield visible(_line(argument, key in joined)) + "\n"
            joined.add(key)
    yield "\n"


def _line(argument: Argument, is_later_conjunct: bool) -> str:
    markers = " ".join(filter(None, [argument.conjunction * is_later_conjunct, argument.marker]))
    marker = f"({markers}) " if markers else ""
    link = f" → [{argument.frame}]" if argument.frame else ""
    note = ", inferred" * argument.inferred
    return f"  {argument.role:<16}{marker}{argument.text}{link}{note}"


def as_tsv(name: str, sentence: Sentence, frames: list[Frame]) -> Iterator[str]:
    return (tsv_line(_spelled(row)) for row in rows_of(frames, name))


def as_csv(name: str, sentence: Sentence, frames: list[Frame]) -> Iterator[str]:
    return (_csv_line(_spelled(row)) for row in rows_of(frames, name))


def _csv_line(cells: Sequence[str]) -> str:
    return Table("", cells, []).to_csv()


def _spelled(row: list[Cell]) -> list[str]:
    return [
        ("no", "yes")[cell] if isinstance(cell, bool) else "" if cell is None else str(cell)
        for cell in row
    ]


def as_json(name: str, sentence: Sentence, frames: list[Frame]) -> Iterator[str]:
    origin = origin_of(sentence)
    record = {"sent_id": name, "text": sentence.text, "frames": [*map(_fields, frames)]}
    places = {"doc_id": origin.doc_id, "start": origin.start, "end": origin.end}
    line = json.dumps(record | places, ensure_ascii=False)
    yield (line if visible(line) == line else json.dumps(record | places)) + "\n"


def _fields(frame: Frame) -> dict[str, Any]:
    fields = asdict(replace(frame, origin=None))
    del fields["origin"]
    return fields


TSV_HEADER, CSV_HEADER = tsv_line([*COLUMNS]), _csv_line([*COLUMNS])
FORMATS: dict[str, Callable[[str, Sentence, list[Frame]], Iterator[str]]] = {
    "text": as_text,
    "tsv": as_tsv,
    "csv": as_csv,
    "jsonl": as_json,
}
