"""Finds the best trees for the network's arc scores, and parts sentences that it read as one."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from udgraph.conllu import Word
from udgraph.conllu.tree import find_cycle
from udgraph.models.networks.runtime import Array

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


def best_tree(scores: NDArray[Any]) -> list[int]:
    """The heads of words 1 to N in the maximum spanning tree with one root.

    `scores[d, h]`, [N + 1, N + 1], is the score of the arc from `h` to `d`; 0 is the root.
    """
    heads: list[int] = scores[1:].argmax(axis=1).tolist()
    if heads.count(0) == 1 and not find_cycle(heads):
        return heads
    if len(heads) == 1:
        return [0]
    matrix = scores.astype(np.float64)
    np.fill_diagonal(matrix, -np.inf)
    # The best tree under any toll on roots is the one sought, if it has one root. A low toll leaves
    # few cycles to contract, so the first just keeps all words but one from preferring the root.
    leads = np.sort(matrix[1:, 0] - matrix[1:, 1:].max(1))
    heads = _chu_liu_edmonds(matrix, max(leads[-2:].mean(), 0))
    if heads.count(0) == 1:
        return heads
    # No gain elsewhere could make up for paying this toll twice.
    return _chu_liu_edmonds(matrix, len(matrix) * (float(np.ptp(scores)) + 1))


class _Contraction(NamedTuple):
    """A cycle whose first node now stands for all of it."""

    cycle: list[int]
    heads: NDArray[np.intp]
    """Of the cycle's nodes, within the cycle."""
    entries: NDArray[np.unsignedinteger[Any]]
    """For each head outside, the place in the cycle of the node that it would take."""
    exits: NDArray[np.unsignedinteger[Any]]
    """For each dependent outside, the place in the cycle of its best head."""


def _chu_liu_edmonds(scores: NDArray[np.float64], root_toll: float) -> list[int]:
    """Follows best heads toward the root and contracts each cycle met, in quadratic time."""
    matrix = scores.copy()
    matrix[:, 0] -= root_toll
    heads = np.zeros(len(matrix), np.intp)
    contractions = []
    settled = {0}
    for start in range(1, len(matrix)):
        path: dict[int, None] = {}  # An ordered set.
        node = start
        while node not in settled:
            if node in path:
                cycle: list[int] = []
                while node in path:
                    cycle.insert(0, path.popitem()[0])
                contractions.append(_contract(matrix, cycle, heads[cycle]))
                settled.update(cycle[1:])
            path[node] = None
            heads[node] = node = int(matrix[node].argmax())
        settled.update(path)
    for cycle, inner_heads, entries, exits in reversed(contractions):
        above, below = heads[cycle[0]], np.flatnonzero(heads == cycle[0])
        heads[below] = np.array(cycle)[exits[below]]
        heads[cycle] = inner_heads
        heads[cycle[entries[above]]] = above
    return list(heads[1:].tolist())


def _contract(
    matrix: NDArray[np.float64], cycle: list[int], heads: NDArray[np.intp]
) -> _Contraction:
    gains, outward = matrix[cycle] - matrix[cycle, heads][:, None], matrix[:, cycle]
    small = np.min_scalar_type(len(cycle))
    entries, exits = gains.argmax(axis=0).astype(small), outward.argmax(axis=1).astype(small)
    matrix[:, cycle[1:]] = -np.inf
    matrix[cycle[0]], matrix[:, cycle[0]] = gains.max(axis=0), outward.max(axis=1)
    matrix[cycle[0], cycle] = -np.inf
    return _Contraction(cycle, heads, entries, exits)
