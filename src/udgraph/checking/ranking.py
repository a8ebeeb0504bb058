"""Candidate corrections, and the odds that each mends a real error."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from udgraph.conllu import NodeId

Cells = dict[tuple[NodeId, str], str]
"""New values, by node and column."""
Place = tuple[int, int]
"""The place of a sentence among all that are checked, and the ID of a word."""
Signals = dict[str, NDArray[Any]]

LEAST_ODDS = 0.02
"""A weaker candidate is not worth weighing with others."""
MOST_EXAMPLES = 3

WEIGHTS: dict[str, dict[str, float]] = {
    "HEAD": {
        "bias": -4.1,
        "found": -0.7,
        "parser found": -0.4,
        "parser rival": 0.2,
        "crosses": 0.7,
        "punctuation": -1.9,
        "passage rival": 1.0,
        "pair found": -0.1,
        "pair rival": 0.4,
        "word found": -0.2,
        "word rival": 0.1,
        "class found": -0.2,
    },
    "DEPREL": {
        "bias": -2.2,
        "found": -0.7,
        "parser found": -0.7,
        "subtype": -1.3,
        "frequency": 0.7,
        "passage found": -0.3,
        "passage rival": 1.2,
        "pair rival": 0.6,
        "word found": -0.4,
        "word rival": 0.1,
        "head found": -0.1,
        "class rival": 0.1,
    },
    "UPOS": {
        "bias": -4.6,
        "found": -1.1,
        "parser found": -0.1,
        "parser rival": 0.1,
        "frequency": 0.5,
        "passage rival": 0.2,
        "word found": -0.2,
        "word rival": 0.4,
        "class found": -0.2,
        "class rival": 0.2,
    },
    "LEMMA": {"bias": -1.6, "word found": -0.2, "word rival": 0.2},
    "FEATS": {"bias": -4.4, "word found": -1.4, "word rival": 0.5},
    "edge-label": {"bias": -3.7, "narrow": -0.2, "middling": -0.1, "broad": -0.3},
    "extra-edge": {"bias": -0.2, "broad": -0.1, "alike": -1.4, "doubt": -0.5, "parallel": -2.2},
}
"""For each group of candidates, what each signal adds to the log-odds.

`found` and `rival` are the classifier's log-probabilities of the two values. `pair found`, `word
rival` and the like grow with the number of words that have that value in the context of that name.
`narrow`, `middling` and `broad` are the logs of the rates of a deviation in a graph.
`python -m recipes.check_weights` fits them all.
"""


class Candidate(NamedTuple):
    sentence: int
    node: NodeId
    kind: str
    cells: Cells
    why: str
    examples: list[Place]
    odds: float

    @property
    def column(self) -> str:
        """That of the cell in doubt, which is the first."""
        return next(iter(self.cells))[1]


def times(count: int) -> str:
    return {0: "never", 1: "once", 2: "twice"}.get(count, f"{count:,} times")


def odds_of(group: str, signals: Mapping[str, Any]) -> Any:
    """Of one candidate, or of many if the signals are arrays."""
    weights = WEIGHTS[group]
    return np.exp(weights["bias"] + sum(w * signals[n] for n, w in weights.items() if n != "bias"))
