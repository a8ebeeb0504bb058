"""Spares the segmenter's network the words about which there can be no doubt.

In "She said that it was far too late.", it need not read "that it was far": a known word in lower
case, between two others, is one token and ends no sentence.
"""

import re
from collections.abc import Collection

import numpy as np

from udgraph.models.networks.runtime import Array
from udgraph.parse.lexicon import Lexicon

_LONGEST_RUN = 14
"""In words. A longer run may be several sentences that lack their marks, as in a transcript."""
_RUN = re.compile(b"(?<!\1)\1{3,%d}(?!\1)" % _LONGEST_RUN)


def plain_words(lexicons: Collection[Lexicon]) -> frozenset[str]:
    """Those of small letters that a treebank has, and that none splits."""
    forms = [row[0] for lexicon in lexicons for row in lexicon.words]
    plain = frozenset(filter(str.isalpha, filter(str.islower, forms)))
    return plain.difference(*(lexicon.expansions for lexicon in lexicons))


def skim(text: str, plain: frozenset[str]) -> Array:
    """Whether to read each character. Of a run of plain words, only the first and last are read."""
    chunks = text.split(" ")
    is_read = np.ones(len(chunks), bool)
    for run in _RUN.finditer(bytes(map(plain.__contains__, chunks))):
        is_read[run.start() + 1 : run.end() - 1] = False
    return is_read.repeat(np.fromiter(map(len, chunks), np.intp) + 1)[:-1]
