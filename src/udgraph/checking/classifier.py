"""A logistic regression that learns from a treebank, and judges each word by all the others.

Cross-validation would take several times as long. Instead, training keeps account of what each
word has added to its scores, and takes that away again, which approximates leaving it out.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from udgraph.conllu.coded import Codes

Scores = NDArray[np.float32]

_LEARNING_RATE = 0.09
_DAMPING = 0.12
"""AdaGrad's initial sum of squares, which keeps a rare feature's weight small."""
_LEAST_GRADIENT = 0.02
"""Smaller updates are skipped. Most words are easy, so this saves most of the time."""
_SECOND_EPOCH = 100_000
"""A treebank with fewer words is read twice."""
_FIRST_BATCH, _LARGEST_BATCH = 16, 512
_HASH_BITS = 21
_SURE = 0.95


def encode(templates: Sequence[Sequence[NDArray[Any]]]) -> NDArray[np.int32]:
    """[..., templates]: a feature for each combination of the codes in a template."""
    shape = np.broadcast_shapes(*(codes.shape for template in templates for codes in template))
    features = np.empty((len(templates), *shape), np.int32)
    random = np.random.default_rng(0)
    for place, template in enumerate(templates):
        # Multiply-shift hashing. The small arrays come first, which spares passes over large ones.
        total, *factors = random.integers(-(2**63), 2**63 - 1, (len(template) + 1, 1))
        for codes, factor in zip(sorted(template, key=np.size), factors, strict=True):
            total = total + codes * factor
        features[place] = total.view(np.uint64) >> (64 - _HASH_BITS)
    return np.ascontiguousarray(np.moveaxis(features, 0, -1))


class LeaveOneOut:
    """Chooses among classes, such as labels, or among options with features, such as heads.

    `features` is [words, options, templates], and `prior` holds scores to start from, as [words,
    options * classes]. Either `options` or `classes` is 1. `chosen` is the treebank's choice.
    """

    def __init__(self, features: NDArray[np.int32], chosen: Codes, prior: Scores) -> None:
        # A feature that occurs once says nothing about another word. Row 0 stands for all those.
        is_shared = np.bincount(features.ravel(), minlength=2**_HASH_BITS) > 1
        self._rows = (np.cumsum(is_shared) * is_shared).astype(np.int32)
        self._classes = prior.shape[1] // features.shape[1]
        self._weights = np.zeros((self._rows.max() + 1, self._classes), np.float32)
        self._squares = np.full(self._weights.size, _DAMPING, np.float32)
        added = np.zeros((*features.shape[:2], self._classes), np.float32)
        self.probabilities = np.empty_like(prior)
        """[words, options * classes], each from a model that has not learned from that word."""
        for epoch, batch in _batches(len(chosen)):
            rows = self._rows.take(features[batch])
            gradient = _softmax(self._scores(rows) + prior[batch])
            if epoch == 0:
                self.probabilities[batch] = gradient
            gradient[np.arange(len(batch)), chosen[batch]] -= 1
            added[batch] += self._update(rows, gradient)
        # A word that the unfinished model was already sure of needs no second look.
        unsure = np.flatnonzero(self.probabilities[np.arange(len(chosen)), chosen] < _SURE)
        for batch in np.array_split(unsure, len(unsure) // _LARGEST_BATCH + 1):
            without = prior[batch] - added[batch].reshape(prior[batch].shape)
            self.probabilities[batch] = self.predict(features[batch], without)

    def predict(self, features: NDArray[np.int32], prior: Scores | float = 0.0) -> Scores:
        return _softmax(self._scores(self._rows[features]) + prior)

    def _scores(self, rows: NDArray[np.int32]) -> Scores:
        scores: Scores = np.einsum("wotc->woc", self._weights.take(rows, axis=0))
        return scores.reshape(len(rows), rows.shape[1] * self._classes)

    def _update(self, rows: NDArray[np.int32], gradient: Scores) -> Scores:
        """Take one step of AdaGrad, and return what each word has added to its scores."""
        words, choices = np.nonzero(np.abs(gradient) > _LEAST_GRADIENT)
        options, classes = np.divmod(choices, self._classes)
        touched = rows[words, options]
        slopes = (gradient[words, choices, None] * (touched > 0)).ravel()
        places = (touched * self._classes + classes[:, None]).ravel()
        np.add.at(self._squares, places, slopes**2)
        steps = -_LEARNING_RATE * slopes / np.sqrt(self._squares[places])
        np.add.at(self._weights.ravel(), places, steps)
        is_same = rows[words] == touched[:, None]  # Two options may share a feature.
        gains = np.einsum("got,gt->go", is_same, steps.reshape(touched.shape))
        added = np.zeros((*rows.shape[:2], self._classes), np.float32)
        np.add.at(added, (words[:, None], np.arange(rows.shape[1]), classes[:, None]), gains)
        return added


def _batches(count: int) -> Iterator[tuple[int, Codes]]:
    """Each with its epoch. They start small, since the first steps are the largest."""
    random, size = np.random.default_rng(0), _FIRST_BATCH
    for epoch in range(1 + (count < _SECOND_EPOCH)):
        order = random.permutation(count)
        while len(order):
            batch, order = order[:size], order[size:]
            size = min(size + 4, _LARGEST_BATCH)
            yield epoch, batch


def _softmax(scores: Scores) -> Scores:
    weights = np.exp(np.maximum(scores - scores.max(1, keepdims=True), -30))
    probabilities: Scores = weights / weights.sum(1, keepdims=True)
    return probabilities
