"""Cuts a document into passages that can be parsed apart: paragraphs, lines or given sentences."""

import io
import json
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from itertools import pairwise
from typing import Any, NamedTuple
from unicodedata import normalize

from udgraph.conllu import Sentence
from udgraph.conllu.blocks import Block, split_blocks
from udgraph.conllu.reader import parse_block
from udgraph.errors import InputError, LimitError, UdgraphError, attempts, error_at, warn

LONGEST_PASSAGE = 40_000
"""In characters. A longer paragraph is cut where a sentence surely ends."""
LONGEST_LINE = 100_000
"""In characters, where a line is one sentence."""
LONGEST_RUNNING_SENTENCE = 250
"""In tokens. Running text with no end in sight is cut."""
LONGEST_SPACE = 100_000
BATCH_CHARACTERS = 30_000
UNNUMBERED = "# sent_id = ?"
"""Stands in for a sentence's ID while passages are parsed side by side."""

_LEAST_WEIGHT = 30
_REPLACEMENT = "\ufffd"
_BOM = "\ufeff"
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_LINE_TOO_LONG = f"a sentence may have {LONGEST_LINE:,} characters. For running text, drop --input."
_TOO_MUCH_SPACE = re.compile(rf"(?<!\s)\s{{{LONGEST_SPACE + 1}}}")
_CONLLU_ROW = re.compile(
    r"""
    ^(1(-\d+)? (\t[^\t\n]*){7} | \d{1,4} (\t[^\t\n]*){5} \t(\d+|_) \t[a-z_][^\t\n]*)
        ((\t[^\t\n]*){2})?$
    | ^\d{1,4} (\ +\S+){2} \ +([A-Z]+|_) (\ +\S+){2} \ +(\d+|_) \ +[a-z_]\S* (\ +\S+){2} \ *$
    """,
    re.MULTILINE | re.VERBOSE,
)
"""A first row, a later row with a head and a relation, or a row whose tabs have become spaces."""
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


class Document(NamedTuple):
    """One text, which has a main language and from whose start offsets count."""

    id: str
    text: str | Iterable[str]
    """A string or, for a file that is streamed, its lines."""
    place: str
    """How messages name it."""
    comments: Sequence[str] = ()
    """Lines that each of its sentences gets."""
    marks: Sequence[tuple[int, str]] = ()
    """Offsets in rising order, each with a line for the sentences from there to the next."""
    sentences: Sequence[Sentence] = ()
    """In place of a text, where the words are given."""


class Passage(NamedTuple):
    text: str
    """With the space that follows it, and the first one with the space before it."""
    input: Input
    source: str
    line: int
    starts_paragraph: bool = False
    is_last: bool = False
    offset: int = 0
    """Where it starts in its document."""
    written: str = ""
    """The text before it was normalised."""
    sentence: Sentence | None = None
    """Where the words are given. It is annotated in place."""
    tokens: Sequence[Any] | None = None
    """Where the segmenter has read the text already."""
    language: str = ""
    """The one that was told from the text. It is empty where the user named the language."""
    comments: Sequence[str] = ()
    marks: Sequence[tuple[int, str]] = ()
    """Those of its document's that apply to it."""


def weight_of(text: str) -> int:
    """Its share of a batch. Even an empty text has one, so that every batch ends."""
    return max(len(text), _LEAST_WEIGHT)


def passages_of(document: Document, mode: Input) -> Iterator[Passage | UdgraphError]:
    """A bad sentence gives its error, and a fault of the whole document raises one."""
    if document.sentences:
        return map(given_passage, document.sentences)
    text, source, offset = document.text, "", 0
    if isinstance(text, str):
        _warn_of_damage(text, document.place)
        # Offsets count a BOM, as the caller's indices into the string do.
        offset = int(text.startswith(_BOM))
        lines: Iterable[str] = plain_lines(text, None if mode is Input.CONLLU else "")
    else:
        lines, source = _watched(text, document.place), document.place
    if mode is Input.CONLLU:
        return attempts(_block_passage, split_blocks(lines, source))
    return split_passages(lines, mode, source, offset)


def given_passage(sentence: Sentence) -> Passage:
    forms = " ".join([word.form for word in sentence.words])
    return Passage(forms, Input.CONLLU, sentence.source, sentence.line, sentence=sentence)


def plain_lines(text: str, newline: str | None = None) -> Iterator[str]:
    """A string's lines, without a BOM. `newline` is as for `open`."""
    if _NOT_TEXT.search(text):
        raise InputError("the text holds a NUL or a lone surrogate. Remove it.")
    return io.StringIO(text.removeprefix(_BOM), newline=newline)


def split_passages(
    lines: Iterable[str], mode: Input, source: str = "", offset: int = 0
) -> Iterator[Passage | UdgraphError]:
    """`lines` keep their ends, of any kind, and a long one may come in parts."""
    reading = _LineReader(lines, offset)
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
        return Passage(
            composed, mode, source, start, starts_paragraph, is_last, *reading.take(text)
        )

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
            yield error_at(source, number, _LINE_TOO_LONG, LimitError)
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


def _block_passage(block: Block) -> Passage:
    sentence = parse_block(block)
    if sentence.comment("text") is None:
        sentence.comments.append(f"# text = {sentence.spelled_text()}")
    if sentence.sent_id is None:
        sentence.comments.insert(-1, UNNUMBERED)
    return given_passage(sentence)


class _LineReader:
    """Gives lines with `\\n` for any line end, and remembers how they were written."""

    def __init__(self, lines: Iterable[str], offset: int) -> None:
        self.lines = self._translated(lines)
        self._offset = offset
        self._read = self._taken = 0
        self._pairs: deque[int] = deque()
        """The places, in the lines given, of each `\\n` that stands for `\\r\\n`."""

    def take(self, text: str) -> tuple[int, str]:
        """For the next stretch of the lines: its offset, and its text with each CRLF restored."""
        cuts = [0]
        while self._pairs and self._pairs[0] < self._taken + len(text):
            cuts.append(self._pairs.popleft() - self._taken)
        written = "\r".join([text[start:end] for start, end in pairwise([*cuts, len(text)])])
        offset = self._offset
        self._taken += len(text)
        self._offset += len(written)
        return offset, written

    def skip(self) -> None:
        """Pass over all that has been read."""
        self._offset += self._read - self._taken + len(self._pairs)
        self._taken = self._read
        self._pairs.clear()

    def _translated(self, lines: Iterable[str]) -> Iterator[str]:
        follows_return = False
        for line in lines:
            if follows_return and line == "\n":  # A long line's parts may divide the pair.
                follows_return = False
                if self._taken < self._read:
                    self._pairs.append(self._read - 1)
                else:
                    self._offset += 1
                continue
            if follows_return := line.endswith("\r"):
                line = line[:-1] + "\n"
            elif line.endswith("\r\n"):
                line = line[:-2] + "\n"
                self._pairs.append(self._read + len(line) - 1)
            self._read += len(line)
            yield line


def _watched(lines: Iterable[str], source: str) -> Iterator[str]:
    """The lines of a file of text, with at most one warning of each kind."""
    number, is_opening, is_sound = 1, True, True
    for line in lines:
        if is_opening and line.strip():
            is_opening = False
            warn_of_json(line, source)
        if is_sound and _REPLACEMENT in line:
            is_sound = False
            _warn_of_damage(line, f"{source}:{number}")
        number += line.endswith("\n")
        yield line


def _warn_of_damage(text: str, place: str) -> None:
    if _REPLACEMENT in text:
        warn(
            f"{place}: U+FFFD marks a character that an earlier decoding lost. It is kept, and the "
            "UD validator rejects it. Decode the original again, or replace the mark."
        )


def warn_of_json(line: str, source: str) -> None:
    if line.lstrip().startswith("{"):
        try:
            json.loads(line)
        except (ValueError, RecursionError) as error:
            # A long line comes in parts, and the first then ends within its text.
            if line.endswith("\n") or not str(error).startswith("Unterminated string"):
                return
        warn(
            f"{source}: this looks like JSON Lines, but is parsed as plain text, braces and all. "
            "Give it as a file whose name ends in .jsonl."
        )
