"""What the known words that end or begin as an unseen word does tell about its lemma.

Each word with the same ending lends its edit tree (Chrupała 2008), which says how its form becomes
its lemma. The tree from "getrunken" to "trinken" drops "ge", keeps "tr", swaps "u" for "i", and
keeps "nken". The same tree makes "gesunken" into "sinken".
"""

import sys
from bisect import bisect, bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cache, cached_property, lru_cache
from math import exp
from typing import NamedTuple

from udgraph.conllu.nodes import feature_map

# Tuned on development data.
_NEIGHBOURS, _RELATIVES = 12, 6
_LETTER_WEIGHT, _FEATURES_WEIGHT, _XPOS_WEIGHT = 1.0, 5.0, 2.0
_RARE_ENDING = 0.2
_LONGEST_ENDING = 8
_LONGEST_WORD = 40
_FEWEST_UNINFLECTED, _MOST_CHANGED_SHARE = 200, 0.025
_MOST_MIXED_SHARE = 0.15
_SAMPLE_OF_START = 100
START, ENDING = 2, 3
"""So many letters are the start of a word, and the ending of a lemma."""
LAST_LETTER = chr(sys.maxunicode)

Example = tuple[str, str, str, str]
"""A form, its lemma, its FEATS and its XPOS."""


class Analogies:
    """For the words of one part of speech, in lower case."""

    def __init__(self, words: Sequence[Example]) -> None:
        self.lemmas = Counter([word[1] for word in words])
        self._aspects = _lexical_aspects(words)
        self._endings = Counter([lemma[-ENDING:] for lemma in self.lemmas])
        # Forms are kept backwards, so that words that end alike are neighbours.
        self._all = sorted(
            {
                (form[::-1], lemma, feats, xpos)
                for form, lemma, feats, xpos in words
                if len(form) <= _LONGEST_WORD
            }
        )
        self._by_feats: dict[str, list[Example]] = defaultdict(list)
        self._by_xpos: dict[str, list[Example]] = defaultdict(list)
        for word in self._all:
            self._by_feats[word[2]].append(word)
            if word[3] != "_":
                self._by_xpos[word[3]].append(word)
        self.is_uninflected = cache(self._is_uninflected)
        self._starts = lru_cache(maxsize=1000)(self._count_starts)

    def votes(self, form: str, feats: str, xpos: str = "_") -> dict[str, float]:
        """The lemmas that the nearest words suggest. A word counts more, the more it is alike."""
        backwards, near = form[::-1], []
        for words in self._by_feats.get(feats, []), self._all, self._by_xpos.get(xpos, []):
            near += _around(words, bisect(words, (backwards,)), _NEIGHBOURS)
        votes: dict[str, float] = defaultdict(float)
        ending = backwards[:_LONGEST_ENDING]
        for other, lemma, other_feats, other_xpos in dict.fromkeys(near):
            last = None
            for tree in edit_trees(other[::-1], lemma):
                if (guess := edited(form, tree)) and guess != last:
                    weight = _LETTER_WEIGHT * shared_start(ending, other)
                    weight += _FEATURES_WEIGHT * likeness(feats, other_feats)
                    votes[guess] += exp(weight + _XPOS_WEIGHT * (xpos == other_xpos != "_"))
                    last = guess
        return votes

    def relatives(self, form: str) -> dict[str, int]:
        """The lemmas with a form that starts as this one does, and the letters that they share."""
        near = _around(self._forwards, self._place(form), _RELATIVES)
        shared = sorted([(shared_start(form, word[0][::-1]), word[1]) for word in near])
        return {lemma: size for size, lemma in shared}

    def prefix(self, form: str, feats: str) -> tuple[str, float]:
        """The prefix that such a word may drop, as a negated Czech verb does, and the chance that
        its lemma starts otherwise than it does. The feature that tells most about that decides."""
        prefixes, words, changed = self._starts(form[:START])
        prior = (changed[""] + 0.05) / (words[""] + 1)
        chances = [(changed[name] + prior) / (words[name] + 1) for name in ("", *feats.split("|"))]
        fitting = (p for p in prefixes if form.startswith(p) and len(form) >= len(p) + START)
        return next(fitting, ""), max(chances, key=lambda chance: abs(chance - 0.5))

    def ending_count(self, lemma: str) -> float:
        """How many known lemmas end as this one does, smoothed so that it is never 0."""
        return self._endings[lemma[-ENDING:]] + _RARE_ENDING

    def has_other_aspect(self, lemma: str, feats: str) -> bool:
        """Whether the lemma is known, but as the other verb of a pair such as Slavic has."""
        aspect = feature_map(feats).get("Aspect") if lemma in self._aspects else None
        return aspect is not None and aspect not in self._aspects[lemma]

    def sample(self, feats: str | None, size: int) -> list[tuple[str, str]]:
        """Some known forms with their lemmas, from those with these FEATS or from all."""
        words = self._by_feats.get(feats, []) if feats else self._all
        return [(form[::-1], lemma) for form, lemma, _, _ in _spread(words, size)]

    def _is_uninflected(self, feats: str) -> bool:
        """Whether words with these features equal their lemmas, as English singular names do."""
        words = self._by_feats.get(feats, [])
        changed = sum([word[0][::-1] != word[1] for word in words])
        return len(words) >= _FEWEST_UNINFLECTED and changed < _MOST_CHANGED_SHARE * len(words)

    def _count_starts(self, start: str) -> tuple[list[str], Counter[str], Counter[str]]:
        """For words with this start: the prefixes that they drop, the longest first, how many
        have each feature, and how many of those change their start. All have the feature ""."""
        words = self._forwards[self._place(start) : self._place(start + LAST_LETTER)]
        sample = _spread(words, _SAMPLE_OF_START)
        changed = [word for word in sample if not word[1].startswith(start)]
        splits = (word[0][::-1].partition(word[1][:START]) for word in changed)
        prefixes = Counter([prefix for prefix, found, _ in splits if prefix and found])
        ranked = sorted(prefixes, key=lambda p: (prefixes[p] > 1, len(p)), reverse=True)
        return ranked, _features(sample), _features(changed)

    @cached_property
    def _forwards(self) -> list[Example]:
        """The same words, in the order of their beginnings."""
        return sorted(self._all, key=_form_of)

    def _place(self, form: str) -> int:
        return bisect_left(self._forwards, form, key=_form_of)


@lru_cache(maxsize=50_000)
def likeness(feats: str, other: str) -> float:
    """The share of two FEATS cells' features on which they agree."""
    one, two = feature_map(feats), feature_map(other)
    return len(one.items() & two.items()) / len(one.keys() | two.keys()) if one or two else 1.0


def _lexical_aspects(words: Sequence[Example]) -> dict[str, list[str]]:
    """Each lemma's aspects where, as in Russian, they belong to a verb and not to its forms."""
    aspects: dict[str, list[str]] = defaultdict(list)
    for _, lemma, feats, _ in words:
        if "Aspect=" in feats and (aspect := feature_map(feats).get("Aspect")):
            aspects[lemma].append(aspect)
    is_mixed = [len(set(seen)) > 1 for seen in aspects.values() if len(seen) > 1]
    return aspects if sum(is_mixed) < _MOST_MIXED_SHARE * len(is_mixed) else {}


def _form_of(word: Example) -> str:
    return word[0][::-1]


def _features(words: list[Example]) -> Counter[str]:
    return Counter([name for word in words for name in ("", *word[2].split("|"))])


def _around(words: list[Example], place: int, reach: int) -> list[Example]:
    return words[max(place - reach, 0) : place + reach]


def _spread(words: list[Example], most: int) -> list[Example]:
    return words[:: len(words) // most + 1]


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
    if set(form).isdisjoint(lemma):
        return (Swap(form, lemma),)
    blocks = SequenceMatcher(None, form, lemma, False).get_matching_blocks()[:-1]
    trees = []
    for start, lemma_start, size in dict.fromkeys([max(blocks, key=lambda b: b.size), blocks[0]]):
        left = edit_trees(form[:start], lemma[:lemma_start])[0]
        right = edit_trees(form[start + size :], lemma[lemma_start + size :])[0]
        trees.append(Keep(start, len(form) - start - size, left, right))
    return tuple(trees)


def shared_start(one: str, other: str) -> int:
    size, most = 0, min(len(one), len(other))
    while size < most and one[size] == other[size]:
        size += 1
    return size


def edited(form: str, tree: Keep | Swap) -> str | None:
    """None where the tree does not fit the form."""
    if isinstance(tree, Swap):
        return tree.new if form == tree.old else None
    before, after, left, right = tree
    stop = len(form) - after
    if stop <= before:
        return None
    if left is _NOTHING and isinstance(right, Swap):  # As most trees are, so this saves two calls.
        return form[:stop] + right.new if form[stop:] == right.old else None
    start, end = edited(form[:before], left), edited(form[stop:], right)
    return None if start is None or end is None else start + form[before:stop] + end
