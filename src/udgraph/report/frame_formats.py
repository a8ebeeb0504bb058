"""Frames as readable text, TSV, CSV and JSON Lines."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any

from udgraph.conllu import Sentence
from udgraph.errors import visible
from udgraph.report.frame_rows import COLUMNS, Cell, rows_of
from udgraph.report.tables import Table, tsv_line
from udgraph.structure.frames import Argument, Frame, origin_of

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
