"""Lets the segmenter read a long paragraph in overlapping excerpts, and joins their tokens.

It reads any text in windows. Excerpts begin where a window does, so their tokens are the same.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from udgraph.parse.segment.segmenter import Token
from udgraph.parse.text.line_breaks import Dehyphenated

_STRIDE = 240
"""From one of the segmenter's windows to the next, in characters."""
_CONTEXT = 2 * _STRIDE
_OWN = 8 * _STRIDE
LONGEST_WHOLE = _OWN + _CONTEXT
"""A text of this length is one excerpt."""


def excerpts(whole: Dehyphenated) -> list[Dehyphenated]:
    """Each keeps the features that its line breaks have in the whole."""
    breaks, found = [match.start() for match in re.finditer("\n", whole.text)], []
    for span in _spans(whole.text):
        own = slice(bisect_left(breaks, span.start + 1), bisect_left(breaks, span.stop - 1))
        features = None if whole.breaks is None else whole.breaks[own]
        found.append(Dehyphenated(_excerpt(whole.text, span), {}, features))
    return found


def joined(whole: Dehyphenated, tokens: Sequence[list[Token]]) -> list[Token] | None:
    """None if two excerpts agree on no token's start near their seam, as within a huge word."""
    first, *others = _spans(whole.text)
    kept = dict(_placed(whole.text, first, tokens[0]))
    for span, own in zip(others, tokens[1:], strict=True):
        placed, seam = dict(_placed(whole.text, span, own)), span.start + _CONTEXT
        shared = (p for p in range(seam, seam + _STRIDE) if p in kept and p in placed)
        if (cut := next(shared, None)) is None:
            return None
        while kept.popitem()[0] > cut:
            pass
        kept |= {place: token for place, token in placed.items() if place >= cut}
    if not whole.hyphens:
        return list(kept.values())
    return [own._replace(form=whole.written(at, at + len(own.form))) for at, own in kept.items()]


def _spans(text: str) -> Iterator[slice]:
    for seam in range(0, max(len(text) - _CONTEXT, 1), _OWN):
        yield slice(max(seam - _CONTEXT, 0), min(seam + _OWN + _CONTEXT, len(text)))


def _excerpt(text: str, span: slice) -> str:
    # The segmenter takes no space at an edge, and stripping it would shift the windows.
    return re.sub(r"\A\s|\s\Z", "x", text[span])


def _placed(text: str, span: slice, tokens: list[Token]) -> Iterator[tuple[int, Token]]:
    excerpt, place = _excerpt(text, span).replace("\n", " "), 0
    for token in tokens:
        place = excerpt.index(token.form, place)
        yield span.start + place, token
        place += len(token.form)
