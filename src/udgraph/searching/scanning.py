"""Reads CoNLL-U in large chunks, and passes over the sentences whose raw text cannot match.

Parsing a sentence costs several times as much as finding a lemma in its text. Only text that is
plainly regular is treated so. From the first chunk that is not, a file goes to the usual reader,
which understands the dialects and names the faults.
"""

import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import IO, NamedTuple

from udgraph.conllu.blocks import MAX_LINE_LENGTH, Block, split_blocks
from udgraph.errors import error_at
from udgraph.files import StrPath, display_name, is_undecoded, open_input, undecodable
from udgraph.parallel import batched

_CHUNK = 1 << 17
"""In characters. Two chunks together are too short to hold a sentence that is past a limit."""
_BATCH_LINES = 4000
_NOT_A_WORD = re.compile(r"\n(?![0-9]++\t)(#\s*global\.columns|.?)")
_WORD = re.compile(r"\n[0-9]++\t")
_NEW_DOCUMENT = re.compile(r"^#\s*newdoc[^=\n]*=?(.*)", re.MULTILINE)


class Batch(NamedTuple):
    """Some sentences of one file, not yet parsed, each with the ID of its document."""

    source: str
    sentences: list[tuple[Block, str | None]]
    words_passed_over: int = 0


def scan(path: StrPath, is_wanted: Callable[[str, int], bool]) -> Iterator[Batch]:
    """`is_wanted` gets the text of a sentence and the number of its first line."""
    source = display_name(path)
    with open_input(path) as raw:
        stream = io.TextIOWrapper(raw, encoding="utf-8-sig", errors="surrogateescape")
        try:
            yield from _scan_stream(stream, source, is_wanted)
        finally:
            stream.detach()  # Standard input stays open.


def _scan_stream(
    stream: IO[str], source: str, is_wanted: Callable[[str, int], bool]
) -> Iterator[Batch]:
    line, doc_id, rest = 1, None, ""
    while chunk := stream.read(_CHUNK):
        rest += chunk
        text, _, unfinished = rest.rpartition("\n\n")
        if not (words := _count_regular_words(text)):
            break
        rest = unfinished
        wanted = []
        for sentence in text.split("\n\n"):
            doc_id = _document_of(sentence, doc_id)
            if is_wanted(sentence, line):
                wanted.append((Block(sentence.split("\n"), source, line, None), doc_id))
                words -= len(_WORD.findall("\n" + sentence))
            line += sentence.count("\n") + 2
        yield Batch(source, wanted, words)
    next_line = partial(stream.readline, MAX_LINE_LENGTH + 1)
    lines = chain(io.StringIO(rest + next_line()), iter(next_line, ""))
    blocks = split_blocks(_decoded(lines, source, line), source, line)
    for group in batched(blocks, lambda block: len(block.lines) or _BATCH_LINES, _BATCH_LINES):
        sentences = []
        for block in group:
            doc_id = _document_of("\n".join(block.lines), doc_id)
            sentences.append((block, doc_id))
        yield Batch(source, sentences)


def _count_regular_words(text: str) -> int:
    """The words of some sentences, or 0 unless each has rows of ten cells and starts at word 1."""
    text = "\n" + text
    others = Counter(_NOT_A_WORD.findall(text))
    words = text.count("\n") - others.total()
    sentences = others.pop("", 0) + 1
    others.pop("#", 0)  # What is left are multiword tokens and empty nodes.
    is_regular = (
        all(opening.isdigit() for opening in others)
        and text.count("\t") == 9 * (words + others.total())
        and text.count("\n1\t") == sentences
        and "\0" not in text
        and _is_text(text)
    )
    return words if is_regular else 0


def _is_text(text: str) -> bool:
    """Several times as quick as `is_undecoded`."""
    try:
        text.encode()
    except UnicodeError:
        return False
    return True


def _document_of(sentence: str, latest: str | None) -> str | None:
    if "newdoc" in sentence and (names := _NEW_DOCUMENT.findall(sentence)):
        return str(names[-1]).strip() or None
    return latest


def _decoded(lines: Iterable[str], source: str, number: int) -> Iterator[str]:
    for line in lines:
        if is_undecoded(line):
            raise error_at(source, number, undecodable(None))
        number += line.endswith("\n")
        yield line
