"""Mends words that a hyphen broke, so that the networks read them whole."""

import re
from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np

from udgraph.networks.arrays import Array
from udgraph.parse.line_breaks import break_hashes

SOFT_HYPHEN = "\N{SOFT HYPHEN}"

_SHORTEST_PART, _LONGEST_PART = 2, 40
_LETTERS = rf"[^\W\d_]{{1,{_LONGEST_PART}}}"
_BREAK = re.compile(rf"(?<=[^\W\d_])(?:{SOFT_HYPHEN}+\n?|[-‐]\n)(?=({_LETTERS}))")
_LAST_LETTERS = re.compile(rf"{_LETTERS}\Z")

Vocabulary = Callable[[str], Collection[str]]
"""The parts of speech that a word is known to have."""


class Mended(NamedTuple):
    text: str
    hyphens: dict[int, str]
    """Those that were taken out, by the place of the letter that follows."""
    breaks: Array | None = None
    """The features of the line breaks that are left, as they were before any line was joined."""

    def written(self, start: int, end: int) -> str:
        """A token of the text with its hyphens back, that at its end too."""
        letters = enumerate(self.text[start:end].replace("\n", " "), start + 1)
        return "".join(letter + self.hyphens.get(after, "") for after, letter in letters)


def mend(text: str, kinds: Vocabulary) -> Mended:
    """`text` is tidy. "inter-\\nnal" becomes "internal", and "well-\\nknown" "well-known"."""
    if SOFT_HYPHEN not in text and "\n" not in text:
        return Mended(text, {})
    parts: list[str] = []
    hyphens, joints, done, size = {}, set(), 0, 0
    for match in _BREAK.finditer(text):
        before = _LAST_LETTERS.search(text, max(match.start() - _LONGEST_PART, 0), match.start())
        left, right, hyphen = before[0] if before else "", match[1], match[0].removesuffix("\n")
        is_broken = SOFT_HYPHEN in hyphen or _is_one_word(left, right, kinds)
        if not is_broken and "CCONJ" in kinds(right):  # As in "pre- and post-war".
            continue
        parts.append(text[done : match.start()] + ("" if is_broken else hyphen))
        size, done = size + len(parts[-1]), match.end()
        joints.add(done)
        if is_broken:
            hyphens[size] = hyphen
    kept = np.array([match.end() not in joints for match in re.finditer("\n", text)], bool)
    return Mended("".join([*parts, text[done:]]), hyphens, break_hashes(text)[kept])


def without_soft_hyphens(form: str) -> str:
    return form.replace(SOFT_HYPHEN, "") or form


def _is_one_word(left: str, right: str, kinds: Vocabulary) -> bool:
    if right[0].isupper() and not (left + right).isupper():
        return False
    if kinds(left + right):
        return True
    if "CCONJ" in kinds(right) or min(len(left), len(right)) < _SHORTEST_PART:
        return False
    return not (kinds(left) and kinds(right))
