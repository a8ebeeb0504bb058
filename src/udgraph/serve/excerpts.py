"""Lets the segmenter read a long paragraph in overlapping excerpts, and joins their tokens.

It reads any text in windows. Excerpts begin where a window does, so their tokens are the same.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from udgraph.parse.segmenter import Token

_STRIDE = 240
"""From one of the segmenter's windows to the next, in characters."""
_CONTEXT = 2 * _STRIDE
_OWN = 8 * _STRIDE
LONGEST_WHOLE = _OWN + _CONTEXT
"""A text of this length is one excerpt."""


class Excerpt(NamedTuple):
    start: int
    text: str


def excerpts(paragraph: str) -> list[Excerpt]:
    text, found = " ".join(paragraph.split()), []
    for seam in range(0, max(len(text) - _CONTEXT, 1), _OWN):
        start = max(seam - _CONTEXT, 0)
        own = text[start : seam + _OWN + _CONTEXT]
        # A space at the start would be stripped, and shift the windows.
        found.append(Excerpt(start, f"x{own[1:]}" if own[0] == " " else own))
    return found


def joined(parts: Sequence[Excerpt], tokens: Sequence[list[Token]]) -> list[Token] | None:
    """None if two excerpts agree on no token's start near their seam, as within a huge word."""
    whole = dict(_placed(parts[0], tokens[0]))
    for part, own in zip(parts[1:], tokens[1:], strict=True):
        placed, seam = dict(_placed(part, own)), part.start + _CONTEXT
        shared = (p for p in range(seam, seam + _STRIDE) if p in whole and p in placed)
        if (cut := next(shared, None)) is None:
            return None
        while whole.popitem()[0] > cut:
            pass
        whole |= {place: token for place, token in placed.items() if place >= cut}
    return list(whole.values())


def _placed(part: Excerpt, tokens: list[Token]) -> Iterator[tuple[int, Token]]:
    place = 0
    for token in tokens:
        place = part.text.index(token.form, place)
        yield part.start + place, token
        place += len(token.form)
