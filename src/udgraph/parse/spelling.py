"""What the network sees of a word's spelling: its shape, its ends, and the word itself."""

import re
import zlib
from functools import lru_cache

from udgraph.parse.encoding import plain_form

SPELLING_FEATURES = 7

_SHARED_FEATURES = 3
"""The first few mean much the same in any language."""
_REPEATS = re.compile(r"(.)\1{2,}")


def spelling_parts(form: str) -> tuple[str, ...]:
    form = plain_form(form)
    shape = "".join(
        "X" if c.isupper() else "x" if c.isalpha() else "9" if c.isdigit() else c for c in form
    )
    lower = form.lower()
    endings = (lower[-length:] for length in (1, 2, 3, 4))
    return _REPEATS.sub(r"\1\1", shape)[:8], lower[:2], *endings, lower


@lru_cache(maxsize=30_000)
def spelling_hashes(form: str, language: str) -> tuple[int, ...]:
    return tuple(
        zlib.crc32(f"{column}{language * (column >= _SHARED_FEATURES)} {part}".encode())
        for column, part in enumerate(spelling_parts(form))
    )
