"""Draws the sentences of the frames benchmark, and reads them again from their places."""

import lzma
import random
import re
from functools import cache

from support.corpora import DATA, split_of

TEXTS = DATA / "text" / "en"
TREEBANKS = {"de": "de_gsd", "es": "es_gsd", "ru": "ru_gsd", "zh": "zh_gsdsimp", "ja": "ja_gsd"}
LONGEST = 20
"""In words, for a sentence of one of those treebanks."""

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


def draw_english():
    """400 sentences for development, and 100 fresh ones."""
    names = sorted(file.name.removesuffix(".txt.xz") for file in TEXTS.glob("*.txt.xz"))
    found = [place for name in names for place in places(name)]
    development = random.Random(15).sample(found, 200)
    for seed in (26, 27):
        development += random.Random(seed).sample([p for p in found if p not in development], 100)
    return development, random.Random(28).sample([p for p in found if p not in development], 100)


@cache
def draw(language):
    """The texts of 50 sentences of a treebank's `test` file, by their IDs."""
    short = [s for s in split_of(TREEBANKS[language], "test") if len(s.words) <= LONGEST]
    return {sentence.sent_id: sentence.text for sentence in random.Random(26).sample(short, 50)}
