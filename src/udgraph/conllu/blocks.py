"""Cuts CoNLL-U into the lines of each sentence, within the limits on their size."""

import io
import os
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple, TypeVar

from udgraph.errors import LimitError, UdgraphError, error_at
from udgraph.files import (
    STANDARD_STREAM,
    StrPath,
    display_name,
    is_undecoded,
    open_input,
    undecodable,
)
from udgraph.parallel import batched

MAX_LINE_LENGTH = 1_000_000
MAX_SENTENCE_LINES = 20_000
MAX_SENTENCE_LENGTH = 10_000_000
COMMENT_OPENINGS = ("#", '"#')
"""A spreadsheet quotes a comment that has a comma."""
CUT_SHORT = "# udgraph stopped here with an error."
"""Ends a failed command's output in a pipe, so that the next one does not take it for whole."""

_BATCH_LINES = 2000
_LONG_LINE = 250
_DECLARATION = re.compile(r"#\s*global\.columns\s*=(.*)")
_PLAIN_SENTENCE = re.compile(r"((?:#(?!\s*global\.columns).*\n)*+[0-9].*(?:\n[0-9].*)*+)\n\n")
_CHUNK = 16_384
_LIMITS = (
    f"a line may have {MAX_LINE_LENGTH:,} characters, and a sentence {MAX_SENTENCE_LINES:,} lines "
    f"and {MAX_SENTENCE_LENGTH:,} characters. Put empty lines between sentences."
)

_Item = TypeVar("_Item")


class Block(NamedTuple):
    """The lines of one sentence, not yet parsed, which are cheap to hand to another process."""

    lines: list[str]
    source: str
    line: int
    columns: tuple[str, ...] | None
    fault: UdgraphError | None = None
    """In place of the lines, for a sentence that is past a limit."""


def read_blocks(path: StrPath) -> Iterator[Block]:
    """A pipe is read line by line, since a chunk would hold back sentences that have arrived."""
    size = _CHUNK if path != STANDARD_STREAM and os.path.isfile(path) else 0
    plain = partial(_plain_blocks, display_name(path))
    return read_chunks(path, size, plain, iter)


def read_chunks(
    path: StrPath,
    size: int,
    from_chunk: Callable[[str, int], Iterable[_Item] | None],
    from_blocks: Callable[[Iterator[Block]], Iterable[_Item]],
) -> Iterator[_Item]:
    """Read a file in chunks of about `size` characters while it is regular, and then by lines.

    `from_chunk` gets whole sentences, without the last empty line, and the number of their first
    line. From the first chunk for which it gives None, the sentences go to `from_blocks`. Two
    chunks must be too short to hold a sentence that is past a limit.
    """
    source, line, rest = display_name(path), 1, ""
    with open_input(path) as raw:
        stream = io.TextIOWrapper(raw, encoding="utf-8-sig", errors="surrogateescape")
        try:
            while chunk := stream.read(size):
                rest += chunk
                text, _, unfinished = rest.rpartition("\n\n")
                if not text or not _is_text(text) or (items := from_chunk(text, line)) is None:
                    break
                yield from items
                line, rest = line + text.count("\n") + 2, unfinished
            next_line = partial(stream.readline, MAX_LINE_LENGTH + 1)
            lines = chain(io.StringIO(rest + next_line()), iter(next_line, ""))
            yield from from_blocks(split_blocks(_decoded(lines, source, line), source, line))
        finally:
            stream.detach()  # Standard input stays open.


def block_batches(paths: Iterable[StrPath]) -> Iterator[list[Block]]:
    """The sentences of several files, in batches of the right size for one worker."""
    return batched((block for path in paths for block in read_blocks(path)), _weight, _BATCH_LINES)


def split_blocks(
    lines: Iterable[str],
    source: str = "",
    first_line: int = 1,
    columns: tuple[str, ...] | None = None,
) -> Iterator[Block]:
    """Comments that stand alone belong to the next sentence. Too long a line may come in parts.

    For a stretch from the middle of a file, give its `first_line` and the `columns` in force.
    """
    pending: list[str] = []
    number = first_line - 1
    start = size = 0
    has_rows = False
    remaining = iter(lines)
    for whole in remaining:
        number += 1
        line = whole.rstrip("\n")
        if line[:1].isdigit() or len(line) > MAX_LINE_LENGTH:
            has_rows = True
        else:
            line = line.lstrip("\ufeff")  # Files joined with `cat` keep their marks.
            if not line.strip():
                if has_rows:
                    yield Block(pending, source, start, columns)
                    pending, size, has_rows = [], 0, False
                continue
            if declared := declared_columns(line, source, number):
                columns = declared
                continue
            has_rows = has_rows or not line.startswith(COMMENT_OPENINGS)
        if not pending:
            start = number
        pending.append(line)
        size += (length := len(line))
        if (
            length > MAX_LINE_LENGTH
            or size > MAX_SENTENCE_LENGTH
            or len(pending) > MAX_SENTENCE_LINES
        ):
            yield Block([], source, start, columns, error_at(source, number, _LIMITS, LimitError))
            number += _pass_sentence(whole, remaining)
            pending, size, has_rows = [], 0, False
    if has_rows:
        yield Block(pending, source, start, columns)
    elif CUT_SHORT in pending:
        message = "the command before this one failed, so its output is incomplete. Run it again."
        raise error_at(source, start, message)
    elif pending:
        raise error_at(source, start, "no sentence follows this comment. Add one, or remove it.")


def declared_columns(line: str, source: str, number: int) -> tuple[str, ...] | None:
    """The columns that a CoNLL-U Plus header names, if this line is one."""
    match = _DECLARATION.match(line)
    if match is None:
        return None
    columns = tuple(match[1].split())
    if not {"ID", "FORM"} <= set(columns) or len(set(columns)) < len(columns):
        raise error_at(source, number, "global.columns must name ID and FORM, and no column twice.")
    return columns


def _plain_blocks(source: str, text: str, line: int) -> list[Block] | None:
    """The sentences of a chunk, or None unless each is only comments and then rows."""
    blocks, text, end = [], text + "\n\n", 0
    while sentence := _PLAIN_SENTENCE.match(text, end):
        lines, end = sentence[1].split("\n"), sentence.end()
        blocks.append(Block(lines, source, line, None))
        line += len(lines) + 1
    return blocks if end == len(text) else None


def _decoded(lines: Iterable[str], source: str, number: int) -> Iterator[str]:
    for line in lines:
        if ("\0" in line or not line.isascii()) and is_undecoded(line):
            raise error_at(source, number, undecodable(None))
        number += line[-1] == "\n"
        yield line


def _is_text(chunk: str) -> bool:
    """Encoding it finds undecoded bytes several times as fast as a pattern does."""
    try:
        return b"\0" not in chunk.encode()
    except UnicodeError:
        return False


def _pass_sentence(latest: str, remaining: Iterator[str]) -> int:
    """Read on to the next empty line, and count the lines."""
    count = 0
    for part in remaining:
        is_new_line = latest.endswith("\n") or len(latest) <= MAX_LINE_LENGTH
        count += is_new_line
        if is_new_line and not part.strip():
            break
        latest = part
    return count


def _weight(block: Block) -> int:
    """Its lines, of which a long one counts as many. A fault ends its batch, to be heard soon."""
    if block.fault:
        return _BATCH_LINES
    return max(len(block.lines), sum(map(len, block.lines)) // _LONG_LINE)
