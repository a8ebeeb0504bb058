"""Words that are annotated otherwise than the same or like words elsewhere in the treebank."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from udgraph.checking.columns import CodedColumn, Codes, Columns, Numbers, joined, votes
from udgraph.checking.findings import LEAST_ODDS, Candidate
from udgraph.conllu import Sentence

VARIATION = "variation"

_ERROR_ODDS = 0.003
_MOST_ODDS = 1.5
_SMOOTHING = 2.0
_WINDOW = 2
"""Words on either side that must repeat for a passage to count as the same."""
_REPEAT_ODDS = 0.25
_REACH = 25
"""A word's possible heads are so near. A longer edge is not judged."""
_DISTANCES = np.digitize(np.arange(_REACH + 1), [2, 3, 4, 7, 12])
_MOST_KINDS = 80
_CROSSING = 6.0


class _Context(NamedTuple):
    codes: Codes
    description: str


def odd_values(c: Columns) -> Iterator[Candidate]:
    form, lemma, upos, deprel = c.form.codes, c.lemma.codes, c.upos.codes, c.deprel.codes
    word = np.where(c.lemma.among("_"), form + lemma.max(), lemma)
    placed = joined(upos, c.of_head(upos), np.sign(c.offset))
    shaped = joined(placed, c.shape, c.features("Case", "VerbForm", "Poss"))
    marker = c.of_dependent(word, "case", "mark")
    named = joined(shaped, np.where(marker > 0, marker, word))
    yield from _odd(
        *(c, c.deprel, "DEPREL"),
        _Context(upos, "words of this class"),
        _Context(placed, "words of this class, on this side of a head of that class"),
        _Context(shaped, "such phrases under such a head"),
        _Context(named, "such phrases with this word or marker"),
        _Context(joined(named, word, c.of_head(word)), "pairs of these two words"),
    )
    is_leaf = np.bincount((c.index + c.offset)[c.head > 0], minlength=len(form)) == 0
    used = joined(deprel, is_leaf.astype(np.int64), c.shape)
    yield from _odd(
        *(c, c.upos, "UPOS"),
        _Context(deprel, "words with this relation"),
        _Context(joined(used, c.xpos.codes, c.feats.codes), "words with this relation and FEATS"),
        _Context(form, "uses of this form"),
        _Context(joined(form, deprel), "uses of this form with this relation"),
    )
    tagged = joined(form, upos, c.xpos.codes)
    yield from _unshared(c, c.lemma, "LEMMA", joined(tagged, c.feats.codes))
    yield from _unshared(c, c.feats, "FEATS", joined(tagged, lemma, deprel, marker))


def _odd(c: Columns, column: CodedColumn, name: str, *contexts: _Context) -> Iterator[Candidate]:
    """Each context is narrower than the one before, which it corrects as far as it has words."""
    count = len(column.codes)
    likelihood = np.full(count, 0.1)
    strength, earlier = np.zeros(count), np.full(count, -1)
    level, rival, for_rival, others = (np.zeros(count, np.int64) for _ in range(4))
    for index, context in enumerate(contexts):
        own = votes(context.codes, column.codes)
        # The same few words in a narrower context are little further evidence.
        weight = np.where(own.others == earlier, 0.15, 1.0)
        likelihood = (weight * own.agreeing + _SMOOTHING * likelihood) / (
            weight * own.others + _SMOOTHING
        )
        share = own.for_rival / (own.others + 1.0) * (own.for_rival > own.agreeing)
        is_better = (share > 0) & (share >= 0.8 * strength)
        strength = np.where(is_better, share, strength)
        for kept, new in ((rival, own.rival), (for_rival, own.for_rival), (others, own.others)):
            kept[is_better] = new[is_better]
        level[is_better], earlier = index, own.others
    # Nobody slips into a rare value, so such a one is mostly meant.
    frequency = np.bincount(column.codes)[column.codes] / count
    odds = _tempered(
        np.sqrt(_ERROR_ODDS * np.maximum(frequency, 10 / count) / likelihood) * strength**2
    )
    is_open = c.head > 0 if name == "DEPREL" else True
    for word in np.flatnonzero((odds >= 2 * LEAST_ODDS) & is_open):
        value = column.names[rival[word]]
        if value not in ("_", "root") and column.name(word) != "_":
            why = _because(for_rival[word], others[word], contexts[level[word]].description, value)
            yield Candidate(*c.place(word), VARIATION, name, value, why, float(odds[word]))


def _tempered(odds: Numbers) -> Numbers:
    """Counts alone never make an error certain: a treebank has rare constructions."""
    return odds / (1 + odds / _MOST_ODDS)


def _unshared(c: Columns, column: CodedColumn, name: str, context: Codes) -> Iterator[Candidate]:
    own = votes(context, column.codes)
    share = own.for_rival / (own.others + 1.0)
    odds = _tempered(0.1 * np.sqrt(own.for_rival) * share**4 / (1.0 + own.agreeing) ** 2)
    for word in np.flatnonzero((odds >= 5 * LEAST_ODDS) & (own.for_rival > 1)):
        if (value := column.names[own.rival[word]]) != "_":
            why = _because(own.for_rival[word], own.others[word], "such uses of this form", value)
            yield Candidate(*c.place(word), VARIATION, name, value, why, float(odds[word]))


def varied_repeats(c: Columns) -> Iterator[Candidate]:
    """The same word between the same neighbours, with another head, label or tag."""
    passage = joined(*(c.at(c.form.codes, step) for step in range(-_WINDOW, _WINDOW + 1)))
    is_inside = (np.abs(c.offset) <= _WINDOW) & ((c.head > 0) | (c.length <= 2 * _WINDOW + 1))
    outside = 2 * _WINDOW + 1
    head = np.where(is_inside, c.offset + _WINDOW, outside)
    for name, values, context, names in (
        ("UPOS", c.upos.codes, passage, c.upos.names),
        ("DEPREL", c.deprel.codes, joined(passage, head), c.deprel.names),
        ("HEAD", head, passage, []),
    ):
        own = votes(context, values)
        odds = _REPEAT_ODDS * own.for_rival**2 / (1.0 + own.agreeing) ** 2
        is_doubtful = own.for_rival > own.agreeing
        is_doubtful &= {"DEPREL": is_inside, "HEAD": own.rival != outside}.get(name, True)
        for word in np.flatnonzero(is_doubtful):
            rival = int(own.rival[word])
            value = names[rival] if names else str(c.id[word] + rival - _WINDOW)
            value = "0" if not names and rival == _WINDOW else value
            shown = value if names else "that head"
            why = _because(own.for_rival[word], own.others[word], "repeats of this passage", shown)
            yield Candidate(
                *c.place(word), VARIATION, name, value, why, min(float(odds[word]), 9.0)
            )


def _because(count: int, others: int, description: str, value: str) -> str:
    verb = "has" if count == 1 else "have"
    return f"Of the other {description}, {count:,} in {others:,} {verb} {value}."


def odd_heads(c: Columns) -> Iterator[Candidate]:
    """Counts how often a word hangs from each kind of candidate, and compares the candidates."""
    relation, upos = _commonest(c.relation.codes), _commonest(c.upos.codes)
    kind = _commonest(joined(relation, upos))
    head_kind = _commonest(joined(upos, relation))
    sizes = (_MOST_KINDS + 1,) * 2
    coarse, fine = _Rates((*sizes, 2, 3)), _Rates((*sizes, 2, _DISTANCES[-1] + 1, 2))
    crosses = np.zeros(len(kind), bool)

    def options() -> Iterator[tuple[int, Codes, Codes, Codes, Codes]]:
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

    for step, words, is_head, coarse_keys, fine_keys in options():
        coarse.count(coarse_keys, is_head)
        fine.count(fine_keys, is_head)
        spanning = words[c.offset[words] * np.sign(step) > abs(step)]
        reach = (c.offset[spanning + step] + step) * np.sign(step)
        crosses[spanning[(reach < 0) | (reach > np.abs(c.offset[spanning]))]] = True
    own, best, rival = np.ones(len(kind)), np.zeros(len(kind)), np.zeros(len(kind), np.int64)
    for step, words, is_head, coarse_keys, fine_keys in options():
        rate = fine.rate(fine_keys, is_head, coarse.rate(coarse_keys, is_head, 0.05))
        own[words[is_head > 0]] = rate[is_head > 0]
        is_better = (is_head == 0) & (rate > best[words]) & (c.offset[words + step] != -step)
        best[words[is_better]], rival[words[is_better]] = rate[is_better], step
    odds = _tempered(np.sqrt(_ERROR_ODDS * best / own) * best * np.where(crosses, _CROSSING, 1) / 2)
    for word in np.flatnonzero((odds >= 3 * LEAST_ODDS) & (best > 2 * own)):
        place, node = c.place(word)
        head = node[0] + int(rival[word])
        if not is_below(head, node[0], c.sentences[place]):
            why = (
                f"Elsewhere, such a word hangs from one like {head} "
                f"{best[word]:.0%} of the time, and from one like {c.head[word]} {own[word]:.0%}."
            ) + " The edge crosses another." * bool(crosses[word])
            yield Candidate(place, node, VARIATION, "HEAD", str(head), why, float(odds[word]))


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
