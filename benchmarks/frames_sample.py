"""Draws the sentences of the frames benchmark, and reads them again from their places."""

import lzma
import random
import re
from functools import cache

from support.corpora import DATA

SEED, COUNT = 15, 200
TEXTS = DATA / "text" / "en"

# A plain rule, so that the draw owes nothing to the parser that it tests.
_END = re.compile(
    r"""(?<!\b[A-Z])(?<!\bMr)(?<!\bMrs)(?<!\bDr)(?<!\bSt)[.!?]['"’”)]*(?= +['"‘“(]*[A-Z])|$"""
)


@cache
def text_of(name):
    return lzma.decompress((TEXTS / f"{name}.txt.xz").read_bytes()).decode()


def places(name):
    """Each sentence of the paragraphs that start in a file's last tenth."""
    text = text_of(name)
    for paragraph in re.finditer(r"\S(?:.*\S)?", text):
        start = 0
        for end in _END.finditer(paragraph[0]) if paragraph.start() >= 0.9 * len(text) else ():
            if sentence := paragraph[0][start : end.end()].lstrip():
                stop = paragraph.start() + end.end()
                yield name, stop - len(sentence), stop
            start = end.end()


def draw():
    """The first half is for development, and the second is held out."""
    names = sorted(file.name.removesuffix(".txt.xz") for file in TEXTS.glob("*.txt.xz"))
    return random.Random(SEED).sample([place for name in names for place in places(name)], COUNT)
