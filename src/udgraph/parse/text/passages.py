"""Cuts a stream of text into passages that can be parsed apart: paragraphs, or lines."""

import io
import re
from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple
from unicodedata import normalize

from udgraph.errors import InputError, LimitError, OnInvalid, error_at, reject
from udgraph.parallel import batched
from udgraph.parse.text.offsets import Reading

LONGEST_PASSAGE = 40_000
"""In characters. A longer paragraph is cut where a sentence surely ends."""
LONGEST_LINE = 100_000
"""In characters, where a line is one sentence."""
LONGEST_SPACE = 100_000
BATCH_CHARACTERS = 30_000

_LEAST_WEIGHT = 30
_BOM = "\ufeff"
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_LINE_TOO_LONG = f"a sentence may have {LONGEST_LINE:,} characters. For running text, drop --input."
_TOO_MUCH_SPACE = re.compile(rf"(?<!\s)\s{{{LONGEST_SPACE + 1}}}")
_CONLLU_ROW = re.compile(
    r"^1(-\d+)?\t([^\t\n]*\t){6}[^\t\n]*(\t[^\t\n]*\t[^\t\n]*)?$", re.MULTILINE
)
_CUTS = (
    re.compile(r".*\b[^\W\dA-Z]{4,}[.!?।]\s+(?=[^\sa-z])", re.DOTALL),
    re.compile(r".*[.!?。！？؟।]\s+(?=\S)|.*[。！？](?=\w)", re.DOTALL),
    re.compile(r".*\S\s+(?=\S)", re.DOTALL),
)


class Input(StrEnum):
    TEXT = "text"
    LINES = "lines"
    WORDS = "words"
    CONLLU = "conllu"


class Passage(NamedTuple):
    text: str
    """With the space that follows it, and the first one with the space before it."""
    starts_paragraph: bool
    is_last: bool
    source: str
    line: int
    offset: int
    """Where it starts in its document."""
    written: str
    """The text before it was normalised."""
    language: str = ""
    """Its document's, where the model is left to find that."""


def weight_of(text: str) -> int:
    """Its share of a batch. Even an empty text has one, so that every batch ends."""
    return max(len(text), _LEAST_WEIGHT)


def passage_batches(passages: Iterable[Passage]) -> Iterator[list[Passage]]:
    return batched(passages, lambda passage: weight_of(passage.text), BATCH_CHARACTERS)


def plain_lines(text: str, newline: str | None = None) -> Iterator[str]:
    """A string's lines, without a BOM. `newline` is as for `open`."""
    if _NOT_TEXT.search(text):
        raise InputError("the text holds a NUL or a lone surrogate. Remove it.")
    return io.StringIO(text.removeprefix(_BOM), newline=newline)


def text_passages(text: str, mode: Input, on_invalid: OnInvalid | None = None) -> Iterator[Passage]:
    """A string's passages. Their offsets count a BOM, as the caller's own indices do."""
    offset = int(text.startswith(_BOM))
    return split_passages(plain_lines(text, ""), mode, "", on_invalid, offset)


def split_passages(
    lines: Iterable[str],
    mode: Input,
    source: str = "",
    on_invalid: OnInvalid | None = None,
    offset: int = 0,
) -> Iterator[Passage]:
    """`lines` keep their ends, of any kind, and a long one may come in parts."""
    reading = Reading(lines, offset)
    parts: list[str] = []
    size = length = 0  # The latter runs from the first visible character to the latest.
    space = breaks = 0  # These count since the latest visible character.
    number, start, starts_paragraph = 1, 0, True

    def passage(text: str, is_last: bool = False) -> Passage:
        if row := _CONLLU_ROW.search(text):
            raise error_at(
                source,
                start + text.lstrip()[: row.start()].count("\n"),
                "this is CoNLL-U, not plain text. Add --input conllu, or use `udgraph enhance`.",
            )
        composed = normalize("NFC", text)
        return Passage(composed, starts_paragraph, is_last, source, start, *reading.take(text))

    for line in reading.lines:
        visible = line.strip()
        indent = line.index(visible[0]) if visible else len(line)
        _check_space(space + indent, line, source, number)
        if visible and start and breaks >= (2 if mode is Input.TEXT else 1):
            yield passage("".join(parts) + line[:indent])
            line, parts, size, start, starts_paragraph = line[indent:], [], 0, 0, breaks > 1
        if visible:
            length = len(visible) + (length + space + indent if start else 0)
            start, space, breaks = start or number, len(line) - len(line.rstrip()), 0
        else:
            space += len(line)
        parts.append(line)
        size += len(line)
        if mode is not Input.TEXT and length > LONGEST_LINE:
            reject(error_at(source, number, _LINE_TOO_LONG, LimitError), on_invalid)
            while line and not line.endswith("\n"):
                line = next(reading.lines, "")
            reading.skip()
            parts, size, length, space, start = [], 0, 0, 0, 0
        while visible and mode is Input.TEXT and size > LONGEST_PASSAGE:
            text = "".join(parts)
            if not (cut := _cut(text)):
                break
            yield passage(text[:cut])
            start, starts_paragraph = start + text[:cut].lstrip().count("\n"), False
            parts, size = [text[cut:]], len(text) - cut
        if line.endswith("\n"):
            number, breaks = number + 1, breaks + 1
    if start:
        yield passage("".join(parts), is_last=True)


def _check_space(leading: int, line: str, source: str, number: int) -> None:
    if leading > LONGEST_SPACE or (len(line) > LONGEST_SPACE and _TOO_MUCH_SPACE.search(line)):
        message = f"over {LONGEST_SPACE:,} blanks in a row. Remove some."
        raise error_at(source, number, message, LimitError)


def _cut(text: str) -> int:
    """Where to end a passage, with something visible on both sides; 0 if there is no such place."""
    first = len(text) - len(text.lstrip())
    limit = min(first + LONGEST_PASSAGE, len(text.rstrip()) - 1)
    for pattern in _CUTS:
        if match := pattern.match(text, first, limit):
            return match.end()
    if limit < first + LONGEST_PASSAGE:
        return 0
    return len(text) - len(text[limit:].lstrip())
