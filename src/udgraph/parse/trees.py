"""Gives a batch of words their heads, and parts the sentences that were read as one."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from udgraph.conllu import Word
from udgraph.networks.arrays import Array
from udgraph.parse.decoding import best_tree

StartOdds = Sequence[list[float]] | None
"""For each word of each stretch, prior log-odds that a new sentence starts there."""


class Scored(NamedTuple):
    """A batch of annotated words, with the scores from which their annotation was chosen."""

    words: list[Word]
    heads: Array
    """[words, heads]: column 0 is the root, and column `i` is word `i` of the same stretch."""
    relations: Array
    """[words, relations], for the chosen heads."""
    upos: Array | None
    """[words, tags]. Format 1 gives none."""


Listener = Callable[[Scored], None] | None


class Attached(NamedTuple):
    """Each word of a batch, with its row, its place and its head's place in the arrays."""

    words: list[Word]
    rows: Array
    places: Array
    heads: list[int]


def attach(stretches: list[list[Word]], arcs: Array, starts: Array, priors: StartOdds) -> Attached:
    """Where the network's `starts` tip the priors over zero, ids and heads start again at 1."""
    heads: list[int] = []
    for row, words in enumerate(stretches):
        breaks = []
        if priors:
            odds = starts[row, 2 : len(words) + 1] + priors[row][1:]
            breaks = (np.flatnonzero(odds > 0) + 1).tolist()
        for start, stop in pairwise([0, *breaks, len(words)]):
            heads += _tree(words, start, stop, arcs[row])
    is_word = np.arange(arcs.shape[1]) <= np.array([[len(words)] for words in stretches])
    is_word[:, 0] = False
    rows, places = np.nonzero(is_word)
    return Attached([word for words in stretches for word in words], rows, places, heads)


def _tree(words: list[Word], start: int, stop: int, arcs: Array) -> list[int]:
    """Make `words[start:stop]` a tree. Returns each one's head as a place in the stretch."""
    if start:
        places = [0, *range(start + 1, stop + 1)]
        heads = best_tree(arcs[np.ix_(places, places)])
    else:
        heads = best_tree(arcs[: stop + 1, : stop + 1])
    for number, (word, head) in enumerate(zip(words[start:stop], heads, strict=True), 1):
        word.id, word.head = number, head
    return [head and head + start for head in heads] if start else heads
