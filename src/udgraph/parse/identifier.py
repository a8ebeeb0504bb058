"""Tells which of a model's languages a text is in, by naive Bayes over runs of letters."""

import re
from collections.abc import Sequence

import numpy as np

from udgraph.networks.arrays import Array

LONGEST_SAMPLE = 4000
"""In characters. More would hardly change the verdict."""

_BUCKET_BITS = 15
_LONGEST_RUN = 4
_PRIME = np.uint32(0x9E3779B1)
_STEPS = 12
"""Of a byte, in a unit of log-probability."""
_SMOOTHING = 1e-7
_NOT_WORDS = re.compile(r"\S*(?:://|@)\S*|[\d\s!-&(-/:-@\[-`{-~]")


def learn_costs(texts: Sequence[str]) -> Array:
    """[buckets, languages], from a text in each language: how surprising each run is there."""
    counts = np.array([np.bincount(_runs(text), minlength=2**_BUCKET_BITS) for text in texts])
    shares = counts / counts.sum(1, keepdims=True).clip(1)
    # A run that a small treebank lacks is not ruled out, if other languages have it.
    costs = -np.log(shares + 0.02 * shares.mean(0) + _SMOOTHING)
    return np.asarray(np.rint(_STEPS * costs.T).clip(0, 255), np.uint8)


def identify(text: str, costs: Array) -> int | None:
    """The likeliest language's column, or None for a text with no letter."""
    sample = text.lstrip()[:LONGEST_SAMPLE]
    return int(costs[_runs(sample)].sum(0).argmin()) if any(map(str.isalpha, sample)) else None


def _runs(text: str) -> Array:
    words = " ".join(_NOT_WORDS.sub(" ", text.lower()).split())
    codes = np.frombuffer(f" {words} ".encode("utf-32-le"), np.uint32)
    runs = [codes * _PRIME]
    for length in range(1, _LONGEST_RUN):
        runs.append((runs[-1][:-1] + codes[length:]) * _PRIME)
    return np.concatenate(runs) >> (32 - _BUCKET_BITS)
