"""What the segmenter is told of a line break: how well it fits prose that was hard-wrapped.

A wrapped line ends because the next word has no room. A headline or a list item ends sooner.
"""

import re
import zlib
from bisect import bisect
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from udgraph.networks.arrays import Array, places_among

_COLUMNS = [0, 1, 4]
"""The features of a space that those of a line break replace. They tell little else."""
_FULLNESS = (0.6, 0.85, 1.0)
_WIDTHS = (30, 48, 110)
_NEARLY_FULL = 0.85
_OPENING = re.compile(
    r"(?P<heading>#{1,6} )|(?P<bullet>[-*+•◦▪‣–] )|(?P<number>\(?(\d{1,2}|[a-z])[.)] )|(?P<none>)"
)


def tidy(text: str) -> str:
    """The text with one space between its words, or one `\\n` between its lines."""
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.splitlines())))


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
