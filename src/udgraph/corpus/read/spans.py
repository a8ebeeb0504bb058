"""The stretches of text that a format's reader finds, and how they become a document's text."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import regex

PARAGRAPH_BREAK = "\n\n"

_ENDS_SENTENCE = regex.compile(
    r"""(?:[\p{Sentence_Terminal}…]|[—–-][”"])[\p{Pe}\p{Pf}\p{Pi}"' ]*$"""
)
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\u3001-\u303f\uff01-\uff65ー]")
_INVISIBLE = re.compile("[\0-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u200b\ufeff\ufffc\ufffe\uffff]")


class Span(NamedTuple):
    """A paragraph, or the part of one that lies on one page or in one subtitle cue."""

    text: str
    joint: str = PARAGRAPH_BREAK
    """What stands between it and the text before it."""
    mark: str = ""
    """A comment such as `# page = 3`, for the sentences that start in it."""


def assemble(spans: Iterable[Span]) -> tuple[str, tuple[tuple[int, str], ...]]:
    """The text of a document, and the offsets in it at which a new mark begins to hold."""
    parts: list[str] = []
    marks: list[tuple[int, str]] = []
    size = 0
    for text, joint, mark in spans:
        lines = (" ".join(line.split()) for line in _INVISIBLE.sub("", text).split("\n"))
        if not (text := "\n".join(filter(None, lines))):
            continue
        if parts:
            parts.append(joint)
            size += len(joint)
        if mark and (not marks or marks[-1][1] != mark):
            marks.append((size, mark))
        parts.append(text)
        size += len(text)
    return "".join(parts), tuple(marks)


def ends_sentence(text: str) -> bool:
    """Whether a text ends in a full stop or its like, or in speech that breaks off."""
    return bool(_ENDS_SENTENCE.search(text[-8:]))


def space_between(before: str, after: str) -> str:
    """What joins two wrapped lines: a space, except in scripts that are written without them."""
    return "" if _UNSPACED.match(before[-1:]) and _UNSPACED.match(after) else " "
