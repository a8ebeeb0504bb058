"""All the words of a treebank as arrays, in which like contexts can be counted at once."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from udgraph.conllu import Sentence, universal
from udgraph.conllu.coded import CodedColumn, Codes, Mask
from udgraph.conllu.nodes import feature_map

Numbers = NDArray[np.float64]

_MULTIPLIER = 0x9E3779B97F4A7C15 - 2**64
_MOST_CLASSES = 100
_FUNCTION_TAGS = ("PUNCT", "ADP", "SCONJ", "CCONJ", "AUX", "PART")
_SHAPE = (("case",), ("mark",), ("cc",), ("cop", "aux"), ("nsubj", "csubj"), ("fixed",))


class Columns:
    """Each array has one item a word. A word's `index` counts through the whole treebank."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.words = words = [word for sentence in sentences for word in sentence.words]
        lengths = np.array([len(sentence.words) for sentence in sentences])
        self.index = np.arange(len(words))
        self.sentence = np.repeat(np.arange(len(sentences)), lengths)
        self.length = np.repeat(lengths, lengths)
        self.id = self.index - np.repeat(np.cumsum(lengths) - lengths, lengths) + 1
        self.head = self.indices_of(np.array([word.head for word in words]))
        """The index of the head. A root has its index here."""
        self.has_head = self.head != self.index
        self.first, self.last = self._spans()
        """The indices of the ends of the word's phrase."""
        self.form = CodedColumn.of(word.form.lower() for word in words)
        self.lemma = CodedColumn.of(word.lemma for word in words)
        self.upos = _limited(CodedColumn.of(word.upos for word in words), lambda _: "_")
        self.xpos = CodedColumn.of(word.xpos for word in words)
        self.feats = CodedColumn.of(word.feats for word in words)
        self.deprel = _limited(CodedColumn.of(word.deprel for word in words), universal)
        self.relation = self.deprel.mapped(map(universal, self.deprel.names))

        form, lemma, upos = self.form.codes, self.lemma.codes, self.upos.codes
        self.lexeme = np.where(self.lemma.among("_"), form + lemma.max(), lemma)
        """The lemma or, without one, the form."""
        self.marker = self.of_dependent(self.lexeme, "case", "mark")
        self.case = self.features("Case")
        self.word_class = hashed(upos, self.features("VerbForm", "PronType", "Poss", "NumType"))
        self.cue = np.where(self.upos.among(*_FUNCTION_TAGS), -self.lexeme, upos)
        """What a word tells about its neighbours: its tag or, for a function word, its lemma."""
        self.shape = hashed(*(self.count_dependents(*group) > 0 for group in _SHAPE))
        """Which function words and subjects a word has."""

    def indices_of(self, heads: Codes) -> Codes:
        """From a value of HEAD for each word."""
        return np.where(heads > 0, self.index + heads - self.id, self.index)

    def is_inside(self, offset: int | Codes) -> Mask:
        inside: Mask = (self.id + offset >= 1) & (self.id + offset <= self.length)
        return inside

    def at(self, codes: Codes, offset: int | Codes) -> Codes:
        """The codes of the words so far away, or 0 outside the sentence."""
        inside = self.is_inside(offset)
        return np.where(inside, codes[np.where(inside, self.index + offset, 0)], 0)

    def of_dependent(self, codes: Codes, *relations: str) -> Codes:
        """The codes of a dependent with one of the relations, or 0 where there is none."""
        found = np.zeros(len(codes), np.int64)
        dependents = self.relation.among(*relations) & self.has_head
        np.maximum.at(found, self.head[dependents], codes[dependents])
        return found

    def count_dependents(self, *relations: str) -> Codes:
        dependents = self.relation.among(*relations) & self.has_head
        return np.bincount(self.head[dependents], minlength=len(self.index))

    def features(self, *names: str) -> Codes:
        maps = map(feature_map, self.feats.names)
        return self.feats.mapped(" ".join(feats.get(n, "") for n in names) for feats in maps).codes

    def _spans(self) -> tuple[Codes, Codes]:
        """Each round doubles the depth from which the ends have been passed up."""
        first, last, ancestor = self.index.copy(), self.index.copy(), self.head
        while True:
            np.minimum.at(first, ancestor, first.copy())
            np.maximum.at(last, ancestor, last.copy())
            if not self.has_head[ancestor].any():
                return first, last
            ancestor = ancestor[ancestor]


def _limited(column: CodedColumn, replace: Callable[[str], str]) -> CodedColumn:
    """With the rarest names replaced, if there are more than a classifier can hold."""
    kept = set(np.argsort(-np.bincount(column.codes), kind="stable")[:_MOST_CLASSES].tolist())
    names = enumerate(column.names)
    return column.mapped(
        name if code in kept or not code else replace(name) for code, name in names
    )


def hashed(*columns: NDArray[Any]) -> Codes:
    """One code for each combination of values. It has 64 bits, so that none coincide."""
    state = np.ones(1, np.int64)
    for column in columns:
        state = (state + column) * _MULTIPLIER
        state ^= state >> 29
    return state


class KeyIndex:
    """Finds the words that have a key."""

    def __init__(self, keys: Codes) -> None:
        self._order = np.argsort(keys, kind="stable")
        self._sorted = keys[self._order]

    def count(self, keys: Codes) -> Codes:
        return np.searchsorted(self._sorted, keys, "right") - np.searchsorted(self._sorted, keys)

    def words(self, key: int) -> Codes:
        return self._order[self._sorted.searchsorted(key) : self._sorted.searchsorted(key, "right")]


def commonest(context: Codes, values: Codes) -> Codes:
    """For each word, the value that is the commonest in its context."""
    context = np.unique(context, return_inverse=True)[1]
    width = int(values.max()) + 1
    pairs, counts = np.unique(context * width + values, return_counts=True)
    pairs = pairs[np.lexsort((-counts, pairs // width))]
    return pairs[np.searchsorted(pairs // width, context)] % width
