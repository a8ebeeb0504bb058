"""Prepares text with line breaks for the segmenter.

A word that a hyphen broke is joined again, so that the networks read it whole. Each other break
gets features that say how well it fits hard-wrapped prose: a wrapped line ends because the next
word has no room, while a headline or a list item ends sooner.
"""

import re
import zlib
from bisect import bisect
from collections.abc import Callable, Collection, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from udgraph.models.networks.runtime import Array, places_among

_COLUMNS = [0, 1, 4]
"""The features of a space that those of a line break replace. They tell little else."""
_NO_BREAKS = np.zeros((0, len(_COLUMNS)), np.uint32)
_FULLNESS = (0.6, 0.85, 1.0)
_WIDTHS = (30, 48, 110)
_NEARLY_FULL = 0.85
_OPENING = re.compile(
    r"(?P<heading>#{1,6} )|(?P<bullet>[-*+•◦▪‣–] )|(?P<number>\(?(\d{1,2}|[a-z])[.)] )|(?P<none>)"
)


SOFT_HYPHEN = "\N{SOFT HYPHEN}"

_SHORTEST_PART, _LONGEST_PART = 2, 40
_LETTERS = rf"[^\W\d_]{{1,{_LONGEST_PART}}}"
_BREAK = re.compile(rf"(?<=[^\W\d_])(?:{SOFT_HYPHEN}+\n?|[-‐]\n)(?=({_LETTERS}))")
_LAST_LETTERS = re.compile(rf"{_LETTERS}\Z")

WordClasses = Callable[[str], Collection[str]]
"""The parts of speech that a word is known to have."""


class Dehyphenated(NamedTuple):
    text: str
    hyphens: dict[int, str]
    """Those that were taken out, by the place of the letter that follows."""
    breaks: Array | None = None
    """The features of the line breaks that are left, as they were before any line was joined."""

    def break_features(self) -> Array:
        if self.breaks is not None:
            return self.breaks
        return break_hashes(self.text) if "\n" in self.text else _NO_BREAKS

    def written(self, start: int, end: int) -> str:
        """A token of the text with its hyphens back, that at its end too."""
        letters = enumerate(self.text[start:end].replace("\n", " "), start + 1)
        return "".join(letter + self.hyphens.get(after, "") for after, letter in letters)


def tidy(text: str) -> str:
    """The text with one space between its words, or one `\\n` between its lines."""
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.splitlines())))


def dehyphenate(text: str, kinds: WordClasses) -> Dehyphenated:
    """`text` is tidy. "inter-\\nnal" becomes "internal", and "well-\\nknown" "well-known"."""
    if SOFT_HYPHEN not in text and "\n" not in text:
        return Dehyphenated(text, {})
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
    return Dehyphenated("".join([*parts, text[done:]]), hyphens, break_hashes(text)[kept])


def without_soft_hyphens(form: str) -> str:
    return form.replace(SOFT_HYPHEN, "") or form


def _is_one_word(left: str, right: str, kinds: WordClasses) -> bool:
    if right[0].isupper() and not (left + right).isupper():
        return False
    if kinds(left + right):
        return True
    if "CCONJ" in kinds(right) or min(len(left), len(right)) < _SHORTEST_PART:
        return False
    return not (kinds(left) and kinds(right))


def break_hashes(text: str) -> Array:
    """The features of a tidy text's line breaks: [breaks, 3]."""
    hashes = [zlib.crc32(repr(feature).encode()) for feature in _features(text.split("\n"))]
    return np.array(hashes, np.uint32).reshape(-1, len(_COLUMNS))


def mark_breaks(features: Array, text: str, hashes: Array, known: Array) -> None:
    """Change the text's features in place. To a model that knows no breaks, they stay spaces."""
    cells = np.ix_([match.start() for match in re.finditer("\n", text)], _COLUMNS)
    found = places_among(known, hashes)
    features[cells] = np.where(found > 0, found, features[cells])


def _features(lines: list[str]) -> Iterator[tuple[object, ...]]:
    width = max(map(len, lines))
    fullness = [
        (len(line) + 1 + len(following.partition(" ")[0])) / (width + 1)
        for line, following in pairwise(lines)
    ]
    full = sum(share >= _NEARLY_FULL for share in fullness)
    openings = [(match := _OPENING.match(line.lstrip())) and match.lastgroup for line in lines]
    for place, share in enumerate(fullness):
        # The longest line is always full, so only the others tell whether the text is wrapped.
        others = full - (share >= _NEARLY_FULL)
        evidence = min(others, 2), 2 * others >= len(fullness) - 1
        yield "fullness", bisect(_FULLNESS, share), evidence
        yield "openings", openings[place], openings[place + 1]
        yield "width", bisect(_WIDTHS, width), share >= _NEARLY_FULL
