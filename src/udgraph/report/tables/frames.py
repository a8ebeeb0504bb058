"""Frames as readable text, as JSON Lines, and as the rows of a table."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from operator import attrgetter, itemgetter
from typing import Any

from udgraph.conllu import Sentence
from udgraph.errors import quote, visible, warn
from udgraph.files import open_output
from udgraph.framing.frames import origin_of
from udgraph.framing.records import AFFIRMED, Argument, Frame, Origin
from udgraph.outputs import Destination, Format
from udgraph.report.tables.rows import Cell, field_column, json_line, write_rows

COLUMNS: dict[str, type] = {
    **dict.fromkeys(("doc_id", "sent_id", "frame", "predicate", "factuality", "source"), str),
    **dict.fromkeys(("role", "marker", "text", "referent", "sentence"), str),
    **dict.fromkeys(("short", "name", "source_referent"), str),
    **dict.fromkeys(("negated", "question", "hypothetical"), bool),
    **dict.fromkeys(("modal", "mood", "condition", "copula"), str),
    **dict.fromkeys(("passive", "elided"), bool),
    **dict.fromkeys(("predicate_conjunction", "conjunction"), str),
    "inferred": bool,
    **dict.fromkeys(("head_form", "lemma", "upos", "person", "number"), str),
    **dict.fromkeys(("relation", "head", "argument_frame"), str),
    **dict.fromkeys(("first", "last", "start", "end", "predicate_start", "predicate_end"), int),
    **dict.fromkeys(("sentence_start", "sentence_end", "page"), int),
    "time": str,
}
"""First what a reader needs, then the grammar, and last the places. Kept fields follow these."""

_OF_ORIGIN = {
    **{name: name for name in ("doc_id", "page", "time")},
    "sentence": "text",
    "sentence_start": "start",
    "sentence_end": "end",
}
_OF_FRAME = {
    **{name: name for name in ("predicate", "factuality", "source", "source_referent")},
    **{name: name for name in ("negated", "question", "hypothetical", "passive", "elided")},
    **{name: name for name in ("modal", "mood", "copula")},
    **{f"predicate_{name}": name for name in ("conjunction", "start", "end")},
    "frame": "id",
}
_OF_ARGUMENT = {
    **{name: name for name in ("role", "marker", "text", "referent", "short", "name")},
    **{name: name for name in ("conjunction", "inferred", "head_form", "lemma", "upos")},
    **{name: name for name in ("person", "number", "relation", "head", "start", "end")},
    "argument_frame": "frame",
}
"""By column, the attribute that fills it."""
_GATHERED = [*_OF_ORIGIN, *_OF_FRAME, "sent_id", "condition", *_OF_ARGUMENT, "first", "last"]
_NO_ARGUMENT = (None,) * (len(_OF_ARGUMENT) + 2)

_origin_cells = attrgetter(*_OF_ORIGIN.values())
_frame_cells = attrgetter(*_OF_FRAME.values())
_argument_cells = attrgetter(*_OF_ARGUMENT.values())
_in_order = itemgetter(*map(_GATHERED.index, COLUMNS))

_FLAGS = ("negated", "passive", "elided", "hypothetical", "question")

_Found = Iterable[tuple[str, Sentence, list[Frame]]]


def write_frames(found: Iterable[tuple[Sentence, list[Frame]]], out: Destination) -> None:
    """A sentence that has no `sent_id` is named by its number."""
    named = (
        (sentence.sent_id or str(number), sentence, frames)
        for number, (sentence, frames) in enumerate(found, 1)
    )
    if out.format not in (Format.TEXT, Format.JSON):
        _write_table(named, out)
        return
    with open_output(out.path) as stream:
        for name, sentence, frames in named:
            if out.format is Format.JSON:
                stream.write(json_line(sentence_record(name, sentence, frames)))
            else:
                stream.writelines(visible(line) + "\n" for line in _lines(name, sentence, frames))


def _write_table(found: _Found, out: Destination) -> None:
    """The first sentence's kept fields give the last columns."""
    found = iter(found)
    first = next(found, None)
    fields = list(first[1].fields) if first else []

    def rows() -> Iterator[Sequence[Cell]]:
        for name, sentence, frames in chain([first] if first else [], found):
            for field in sorted(sentence.fields.keys() - fields):
                warn(
                    f"the field {quote(field)} gets no column, since the first sentence lacks it. "
                    "Parse all the texts with the same --keep-fields, or write .jsonl."
                )
            yield from rows_of(frames, fields, name)

    write_rows(rows(), columns_with(fields), out)


def columns_with(fields: Sequence[str]) -> dict[str, type]:
    return COLUMNS | {field_column(name, COLUMNS): str for name in fields}


def rows_of(
    frames: Iterable[Frame], fields: Sequence[str] = (), name: str | None = None
) -> Iterator[Sequence[Cell]]:
    """A row for each argument, and one for a predicate that has none."""
    for frame in frames:
        origin = frame.origin or Origin()
        kept = tuple(map(origin.fields.get, fields)) if fields else ()
        condition = "; ".join(map(_with_marker, frame.conditions))
        shared = _origin_cells(origin) + _frame_cells(frame) + (name or origin.sent_id, condition)
        for argument in frame.arguments:
            yield _in_order(shared + _argument_cells(argument) + argument.span) + kept
        if not frame.arguments:
            yield _in_order(shared + _NO_ARGUMENT) + kept


def _with_marker(argument: Argument) -> str:
    return f"{argument.marker} {argument.text}".lstrip()


def sentence_record(name: str, sentence: Sentence, frames: list[Frame]) -> dict[str, Any]:
    """A sentence's line of JSON Lines. It has `page`, `time` and `fields` if the sentence does."""
    origin = (frames and frames[0].origin) or origin_of(sentence)
    kept = {"page": origin.page, "time": origin.time, "fields": origin.fields}
    return {
        "sent_id": name,
        "text": origin.text,
        "frames": [_frame_record(frame) for frame in frames],
        "doc_id": origin.doc_id,
        "start": origin.start,
        "end": origin.end,
        **{key: value for key, value in kept.items() if value},
    }


def _frame_record(frame: Frame) -> dict[str, Any]:
    record = {name: value for name, value in vars(frame).items() if name != "origin"}
    for name in ("arguments", "conditions"):
        record[name] = [vars(argument) | {"span": [*argument.span]} for argument in record[name]]
    return record


def _lines(name: str, sentence: Sentence, frames: list[Frame]) -> Iterator[str]:
    yield f"# {name}: {sentence.text}"
    for frame in frames:
        flags = [flag for flag in _FLAGS if getattr(frame, flag)]
        notes = "".join(f", {note}" for note in (*flags, frame.modal) if note)
        yield f"{frame.copula} {frame.predicate} [{frame.id}]{notes}".lstrip()
        joined = set()
        for argument in (*frame.arguments, *frame.conditions):
            key = argument.role, argument.conjunction
            yield _field(argument.role, _described(argument, key in joined))
            joined.add(key)
        if frame.factuality != AFFIRMED or frame.source:
            yield _field("factuality", frame.factuality)
        if frame.source:
            yield _field("source", _with_referent(frame.source, frame.source_referent))
    yield ""


def _field(name: str, value: str) -> str:
    return f"  {name:<16}{value}"


def _described(argument: Argument, is_later_conjunct: bool) -> str:
    markers = " ".join(filter(None, [argument.conjunction * is_later_conjunct, argument.marker]))
    marker = f"({markers}) " if markers else ""
    text = argument.text or f"[{argument.person} {argument.number}]".replace("[ ", "[")
    link = f" → [{argument.frame}]" if argument.frame else ""
    note = ", inferred" * argument.inferred
    return f"{marker}{_with_referent(text, argument.referent)}{link}{note}"


def _with_referent(text: str, referent: str) -> str:
    return text if referent in text else f"{text} = {referent}"
