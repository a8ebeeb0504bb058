"""Reads CoNLL-U in large chunks, and passes over the sentences whose raw text cannot match.

Parsing a sentence costs several times as much as finding a lemma in its text. Only text that is
plainly regular is treated so. From the first chunk that is not, a file goes to the usual reader,
which understands the dialects and names the faults.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from udgraph.conllu.blocks import Block, read_chunks
from udgraph.files import StrPath, display_name
from udgraph.parallel import batched

_CHUNK = 1 << 17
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
    doc_id: str | None = None

    def from_chunk(text: str, line: int) -> list[Batch] | None:
        nonlocal doc_id
        if not (words := _count_regular_words(text)):
            return None
        wanted = []
        for sentence in text.split("\n\n"):
            doc_id = _document_of(sentence, doc_id)
            if is_wanted(sentence, line):
                wanted.append((Block(sentence.split("\n"), source, line, None), doc_id))
                words -= len(_WORD.findall("\n" + sentence))
            line += sentence.count("\n") + 2
        return [Batch(source, wanted, words)]

    def from_blocks(blocks: Iterator[Block]) -> Iterator[Batch]:
        nonlocal doc_id
        for group in batched(blocks, lambda block: len(block.lines) or _BATCH_LINES, _BATCH_LINES):
            sentences = []
            for block in group:
                doc_id = _document_of("\n".join(block.lines), doc_id)
                sentences.append((block, doc_id))
            yield Batch(source, sentences)

    return read_chunks(path, _CHUNK, from_chunk, from_blocks)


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
    )
    return words if is_regular else 0


def _document_of(sentence: str, latest: str | None) -> str | None:
    if "newdoc" in sentence and (names := _NEW_DOCUMENT.findall(sentence)):
        return str(names[-1]).strip() or None
    return latest
