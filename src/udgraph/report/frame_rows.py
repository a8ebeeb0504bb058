"""Frames as the rows of a table, and that table as Parquet."""

from collections.abc import Iterable, Iterator

from udgraph.batch.arrow import import_arrow
from udgraph.files import StrPath, replacing
from udgraph.parallel import batched
from udgraph.structure.framing.records import Argument, Frame, Origin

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
