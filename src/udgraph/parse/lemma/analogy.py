"""Guesses an unseen word's lemma from the known words that end as it does.

Each known word lends its edit tree (Chrupała 2008), which says how its form becomes its lemma. The
tree from "getrunken" to "trinken" drops "ge", keeps "tr", swaps "u" for "i", and keeps "nken". The
same tree makes "gesunken" into "sinken".
"""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from math import exp
from typing import NamedTuple

from udgraph.conllu.nodes import feature_map

# Tuned on development data.
_NEIGHBOURS = 12
_LETTER_WEIGHT = 1.0
_FEATURES_WEIGHT = 5.0
_KNOWN_LEMMA_FACTOR, _LISTED_LEMMA_FACTOR = 100.0, 3000.0
_LEMMA_ENDING, _RARE_ENDING, _ENDING_POWER = 3, 0.2, 0.5
_USUAL_ENDING_SHARE = 0.02
_LONGEST_ENDING = 8
_LONGEST_WORD = 40
_FEWEST_UNINFLECTED, _MOST_CHANGED_SHARE = 200, 0.025
_MOST_MIXED_SHARE = 0.15

_Pair = tuple[str, str, str]
"""A form spelled backwards, its lemma, and its FEATS."""


class Analogies:
    """For the words of one part of speech, in lower case."""

    def __init__(self, words: Sequence[tuple[str, str, str]], listed: Collection[str] = ()) -> None:
        """Each word is a form, a lemma and FEATS. More lemmas may be `listed`."""
        self._listed = listed
        self._lemmas = {lemma for _, lemma, _ in words}
        self._aspects = _lexical_aspects(words)
        self._endings = Counter(lemma[-_LEMMA_ENDING:] for lemma in self._lemmas)
        self._all = sorted(
            {
                (form[::-1], lemma, feats)
                for form, lemma, feats in words
                if len(form) <= _LONGEST_WORD
            }
        )
        self._by_feats: dict[str, list[_Pair]] = defaultdict(list)
        for pair in self._all:
            self._by_feats[pair[2]].append(pair)
        self._uninflected = {feats for feats, pairs in self._by_feats.items() if _are_lemmas(pairs)}

    def guess(self, form: str, feats: str) -> str:
        if self.is_uninflected(feats):
            return form
        votes = self.votes(form, feats)
        return max(votes, key=lambda lemma: votes[lemma] * self._appeal(lemma, feats), default=form)

    def votes(self, form: str, feats: str) -> dict[str, float]:
        """The lemmas that the nearest words suggest. A word counts more, the more it is alike."""
        backwards = form[::-1]
        votes: dict[str, float] = defaultdict(float)
        near = [*_around(self._by_feats.get(feats, []), backwards), *_around(self._all, backwards)]
        for other, lemma, other_feats in dict.fromkeys(near):
            guesses = (edited(form, tree) for tree in edit_trees(other[::-1], lemma))
            for guess in filter(None, dict.fromkeys(guesses)):
                shared = min(shared_start(backwards, other), _LONGEST_ENDING)
                weight = _LETTER_WEIGHT * shared + _FEATURES_WEIGHT * likeness(feats, other_feats)
                votes[guess] += exp(weight)
        return votes

    def is_uninflected(self, feats: str) -> bool:
        return feats in self._uninflected

    def is_known(self, lemma: str) -> bool:
        return lemma in self._lemmas or lemma in self._listed

    def fits(self, lemma: str) -> bool:
        """Whether the lemma is known with this part of speech, or ends as many such lemmas do."""
        is_usual = self._endings[lemma[-_LEMMA_ENDING:]] > _USUAL_ENDING_SHARE * len(self._lemmas)
        return is_usual or self.is_known(lemma)

    def ending_count(self, lemma: str) -> float:
        """How many known lemmas end as this one does, smoothed so that it is never 0."""
        return self._endings[lemma[-_LEMMA_ENDING:]] + _RARE_ENDING

    def has_other_aspect(self, lemma: str, feats: str) -> bool:
        """Whether the lemma is known, but as the other verb of a pair such as Slavic has."""
        aspect = feature_map(feats).get("Aspect") if lemma in self._aspects else None
        return aspect is not None and aspect not in self._aspects[lemma]

    def sample(self, feats: str | None, size: int) -> list[tuple[str, str]]:
        """Some known forms with their lemmas, from those with these FEATS or from all."""
        pairs = self._by_feats.get(feats, []) if feats else self._all
        return [(form[::-1], lemma) for form, lemma, _ in pairs[:: len(pairs) // size + 1]]

    def _appeal(self, lemma: str, feats: str) -> float:
        """A guess is likelier if it is a known lemma, or at least ends as they do."""
        usual: float = self.ending_count(lemma) ** _ENDING_POWER
        if self.has_other_aspect(lemma, feats):
            return usual
        if lemma in self._listed:
            return usual * _LISTED_LEMMA_FACTOR
        return usual * (_KNOWN_LEMMA_FACTOR if lemma in self._lemmas else 1)


@lru_cache(maxsize=50_000)
def likeness(feats: str, other: str) -> float:
    """The share of two FEATS cells' features on which they agree."""
    one, two = feature_map(feats), feature_map(other)
    return len(one.items() & two.items()) / len(one.keys() | two.keys()) if one or two else 1.0


def _lexical_aspects(words: Sequence[tuple[str, str, str]]) -> dict[str, list[str]]:
    """Each lemma's aspects where, as in Russian, they belong to a verb and not to its forms."""
    aspects: dict[str, list[str]] = defaultdict(list)
    for _, lemma, feats in words:
        if "Aspect=" in feats and (aspect := feature_map(feats).get("Aspect")):
            aspects[lemma].append(aspect)
    is_mixed = [len(set(seen)) > 1 for seen in aspects.values() if len(seen) > 1]
    return aspects if sum(is_mixed) < _MOST_MIXED_SHARE * len(is_mixed) else {}


def _are_lemmas(pairs: list[_Pair]) -> bool:
    """Whether words with these features equal their lemmas, as singular names are in English."""
    changed = sum(backwards[::-1] != lemma for backwards, lemma, _ in pairs)
    return len(pairs) >= _FEWEST_UNINFLECTED and changed < _MOST_CHANGED_SHARE * len(pairs)


def _around(pairs: list[_Pair], backwards: str) -> list[_Pair]:
    place = bisect(pairs, (backwards,))
    return pairs[max(place - _NEIGHBOURS, 0) : place + _NEIGHBOURS]


class Swap(NamedTuple):
    old: str
    new: str


class Keep(NamedTuple):
    """Keeps a word's middle, and edits so many letters before it and after it."""

    before: int
    after: int
    left: "Keep | Swap"
    right: "Keep | Swap"


_NOTHING = Swap("", "")


@lru_cache(maxsize=50_000)
def edit_trees(form: str, lemma: str) -> tuple[Keep | Swap, ...]:
    """In another word, only the top's middle may differ in length. It is the longest part that
    form and lemma share, or else the first, as the "tr" of "getrunken" and "trinken"."""
    size = shared_start(form, lemma)
    if size and 2 * size >= min(len(form), len(lemma)):  # As for most words, and found far sooner.
        return (Keep(0, len(form) - size, _NOTHING, edit_trees(form[size:], lemma[size:])[0]),)
    blocks = SequenceMatcher(None, form, lemma, False).get_matching_blocks()[:-1]
    if not blocks:
        return (Swap(form, lemma),)
    trees = []
    for start, lemma_start, size in dict.fromkeys([max(blocks, key=lambda b: b.size), blocks[0]]):
        left = edit_trees(form[:start], lemma[:lemma_start])[0]
        right = edit_trees(form[start + size :], lemma[lemma_start + size :])[0]
        trees.append(Keep(start, len(form) - start - size, left, right))
    return tuple(trees)


def shared_start(one: str, other: str) -> int:
    size = 0
    for letter, other_letter in zip(one, other, strict=False):
        if letter != other_letter:
            break
        size += 1
    return size


def edited(form: str, tree: Keep | Swap) -> str | None:
    """None where the tree does not fit the form."""
    if isinstance(tree, Swap):
        return tree.new if form == tree.old else None
    stop = len(form) - tree.after
    if stop <= tree.before:
        return None
    left, right = edited(form[: tree.before], tree.left), edited(form[stop:], tree.right)
    return None if left is None or right is None else left + form[tree.before : stop] + right
