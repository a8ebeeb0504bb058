"""Frames as readable text, TSV and JSON Lines."""

import json
from collections.abc import Callable, Iterator
from dataclasses import asdict

from udgraph.conllu import Sentence
from udgraph.errors import visible
from udgraph.report.tables import tsv_line
from udgraph.structure.frames import Frame

TSV_HEADER = tsv_line(
    """sent_id frame predicate copula negated passive elided
    role relation head head_form marker text first last argument_frame""".split()  # noqa: SIM905
)

_FLAGS = ("negated", "passive", "elided")


def as_text(name: str, sentence: Sentence, frames: list[Frame]) -> Iterator[str]:
    yield visible(f"# {name}: {sentence.text}") + "\n"
    for frame in frames:
        flags = "".join(f", {flag}" for flag in _FLAGS if getattr(frame, flag))
        yield visible(f"{frame.copula} {frame.predicate} [{frame.id}]{flags}".lstrip()) + "\n"
        for argument in frame.arguments:
            marker = f"({argument.marker}) " if argument.marker else ""
            link = f" → [{argument.frame}]" if argument.frame else ""
            yield visible(f"  {argument.role:<16}{marker}{argument.text}{link}") + "\n"
    yield "\n"


def as_tsv(name: str, sentence: Sentence, frames: list[Frame]) -> Iterator[str]:
    """A line for each argument, and one for a predicate that has none."""
    for frame in frames:
        flags = ["yes" if getattr(frame, flag) else "no" for flag in _FLAGS]
        arguments = [
            [
                a.role,
                a.relation,
                a.head,
                a.head_form,
                a.marker,
                a.text,
                *map(str, a.span),
                a.frame or "",
            ]
            for a in frame.arguments
        ]
        for cells in arguments or [[""] * 9]:
            yield tsv_line([name, frame.id, frame.predicate, frame.copula, *flags, *cells])


def as_json(name: str, sentence: Sentence, frames: list[Frame]) -> Iterator[str]:
    record = {"sent_id": name, "text": sentence.text, "frames": [asdict(f) for f in frames]}
    line = json.dumps(record, ensure_ascii=False)
    yield (line if visible(line) == line else json.dumps(record)) + "\n"


FORMATS: dict[str, Callable[[str, Sentence, list[Frame]], Iterator[str]]] = {
    "text": as_text,
    "tsv": as_tsv,
    "jsonl": as_json,
}
