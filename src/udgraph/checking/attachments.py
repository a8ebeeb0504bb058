"""Heads that the rest of the treebank would not choose for such a word."""

from collections.abc import Iterator

import numpy as np

from udgraph.checking.columns import Codes, Columns, Numbers, joined
from udgraph.checking.findings import LEAST_ODDS, Doubt
from udgraph.checking.variation import VARIATION, tempered
from udgraph.conllu import Sentence

_REACH = 25
"""A word's possible heads are so near. A longer edge is not judged."""
_DISTANCES = np.digitize(np.arange(_REACH + 1), [2, 3, 4, 7, 12])
_ERROR_ODDS = 0.003
_MOST_KINDS = 80
_CROSSING = 6.0


def odd_heads(c: Columns) -> Iterator[Doubt]:
    """Counts how often a word hangs from each kind of candidate, and compares the candidates."""
    relation, upos = _commonest(c.relation.codes), _commonest(c.upos.codes)
    kind = _commonest(joined(relation, upos))
    head_kind = _commonest(joined(upos, relation))
    sizes = (_MOST_KINDS + 1,) * 2
    coarse, fine = _Rates((*sizes, 2, 3)), _Rates((*sizes, 2, _DISTANCES[-1] + 1, 2))
    crosses = np.zeros(len(kind), bool)

    def candidates() -> Iterator[tuple[int, Codes, Codes, Codes, Codes]]:
        for side in (0, 1):
            passed = np.zeros((len(kind), upos.max() + 1), np.int8)
            words = np.flatnonzero(c.head > 0)
            for distance in range(1, _REACH + 1):
                step = distance if side else -distance
                words = words[(c.id[words] + step >= 1) & (c.id[words] + step <= c.length[words])]
                other = words + step
                is_head = c.offset[words] == step
                rank = np.minimum(passed[words, upos[other]], 2)
                passed[words, upos[other]] += 1
                keys = (
                    coarse.keys(relation[words], upos[other], side, rank),
                    fine.keys(kind[words], head_kind[other], side, _DISTANCES[distance], rank > 0),
                )
                yield step, words, is_head.astype(np.int64), *keys

    for step, words, is_head, coarse_keys, fine_keys in candidates():
        coarse.count(coarse_keys, is_head)
        fine.count(fine_keys, is_head)
        spanning = words[c.offset[words] * np.sign(step) > abs(step)]
        reach = (c.offset[spanning + step] + step) * np.sign(step)
        crosses[spanning[(reach < 0) | (reach > np.abs(c.offset[spanning]))]] = True
    own, best, rival = np.ones(len(kind)), np.zeros(len(kind)), np.zeros(len(kind), np.int64)
    for step, words, is_head, coarse_keys, fine_keys in candidates():
        rate = fine.rate(fine_keys, is_head, coarse.rate(coarse_keys, is_head, 0.05))
        own[words[is_head > 0]] = rate[is_head > 0]
        is_better = (is_head == 0) & (rate > best[words]) & (c.offset[words + step] != -step)
        best[words[is_better]], rival[words[is_better]] = rate[is_better], step
    odds = tempered(np.sqrt(_ERROR_ODDS * best / own) * best * np.where(crosses, _CROSSING, 1) / 2)
    for word in np.flatnonzero((odds >= 3 * LEAST_ODDS) & (best > 2 * own)):
        place, node = c.place(word)
        head = node[0] + int(rival[word])
        if not is_below(head, node[0], c.sentences[place]):
            why = (
                f"Elsewhere, such a word hangs from one like {head} "
                f"{best[word]:.0%} of the time, and from one like {c.head[word]} {own[word]:.0%}."
            ) + " The edge crosses another." * bool(crosses[word])
            yield Doubt(place, node, VARIATION, "HEAD", str(head), why, float(odds[word]))


def is_below(word: int, ancestor: int, sentence: Sentence) -> bool:
    while word and word != ancestor:
        word = sentence.words[word - 1].head
    return word == ancestor


def _commonest(codes: Codes) -> Codes:
    """Small codes, with the last for all rare values."""
    ranks = np.argsort(np.argsort(-np.bincount(codes), kind="stable"))
    return np.minimum(ranks[codes], _MOST_KINDS)


class _Rates:
    """How often a candidate of each kind is the head."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._shape = shape
        self._seen, self._chosen = np.zeros((2, int(np.prod(shape))))

    def keys(self, *parts: Codes | np.typing.NDArray[np.bool_] | int) -> Codes:
        keys = np.zeros(1, np.int64)
        for part, size in zip(parts, self._shape, strict=True):
            keys = keys * size + part
        return keys

    def count(self, keys: Codes, is_head: Codes) -> None:
        self._seen += np.bincount(keys, minlength=len(self._seen))
        self._chosen += np.bincount(keys, is_head, len(self._seen))

    def rate(self, keys: Codes, is_head: Codes, presumed: Numbers | float) -> Numbers:
        """Without the candidate itself."""
        rates: Numbers = (self._chosen[keys] - is_head + 2 * presumed) / (self._seen[keys] + 1)
        return rates
