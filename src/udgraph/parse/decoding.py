"""Finds the best tree for a matrix of arc scores."""

import numpy as np
from ufal.chu_liu_edmonds import chu_liu_edmonds

from udgraph.conllu.tree import find_cycle
from udgraph.parse.encoding import Array

_LONGEST_EXACT = 300
"""With all arcs, the search can take time cubic in the length."""
_HEADS_KEPT = 16


def best_tree(scores: Array) -> list[int]:
    """The heads of words 1 to N in the maximum spanning tree with one root.

    `scores[d, h]`, [N + 1, N + 1], is the score of the arc from `h` to `d`; 0 is the root.
    """
    heads: list[int] = scores[1:].argmax(axis=1).tolist()
    if heads.count(0) == 1 and not find_cycle(heads):
        return heads
    matrix = scores.astype(np.float64)
    # Every tree pays this toll once; no gain elsewhere could make up for paying it twice.
    matrix[:, 0] -= len(matrix) * (np.ptp(matrix) + 1)
    if len(matrix) > _LONGEST_EXACT:
        matrix[~_promising(scores)] = np.nan
    np.fill_diagonal(matrix, np.nan)
    return list(chu_liu_edmonds(matrix)[0][1:])


def _promising(scores: Array) -> Array:
    """Each word's best heads, with its neighbours and the root so that some tree remains."""
    kept = np.eye(len(scores), k=1, dtype=bool) | np.eye(len(scores), k=-1, dtype=bool)
    kept[:, 0] = True
    best = np.argpartition(scores, -_HEADS_KEPT, axis=1)[:, -_HEADS_KEPT:]
    np.put_along_axis(kept, best, True, axis=1)
    return kept
