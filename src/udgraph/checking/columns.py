"""All the words of a treebank as arrays, in which like contexts can be counted at once."""

from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from udgraph.conllu import NodeId, Sentence, universal
from udgraph.conllu.nodes import feature_map

Codes = NDArray[np.int64]
Numbers = NDArray[np.float64]


class CodedColumn(NamedTuple):
    codes: Codes
    """For each word, the place of its value in `names`."""
    names: list[str]

    @classmethod
    def of(cls, values: Iterable[str]) -> "CodedColumn":
        places: dict[str, int] = {"": 0}
        codes = [places.setdefault(value, len(places)) for value in values]
        return cls(np.array(codes, np.int64), list(places))

    def mapped(self, names: Iterable[str]) -> "CodedColumn":
        """With each name replaced by its counterpart."""
        table = CodedColumn.of(names)
        return CodedColumn(table.codes[self.codes], table.names)

    def among(self, *names: Hashable) -> NDArray[np.bool_]:
        return np.array([name in names for name in self.names])[self.codes]

    def name(self, word: int | np.intp) -> str:
        return self.names[int(self.codes[word])]


class Columns:
    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.sentences = sentences
        words = [word for sentence in sentences for word in sentence.words]
        lengths = np.array([len(sentence.words) for sentence in sentences])
        self.index = np.arange(len(words))
        self.sentence = np.repeat(np.arange(len(sentences)), lengths)
        self.length = np.repeat(lengths, lengths)
        self.id = self.index - np.repeat(np.cumsum(lengths) - lengths, lengths) + 1
        self.head = np.array([word.head for word in words], np.int64)
        self.offset = np.where(self.head > 0, self.head - self.id, 0)
        self.form = CodedColumn.of(word.form.lower() for word in words)
        self.lemma = CodedColumn.of(word.lemma for word in words)
        self.upos = CodedColumn.of(word.upos for word in words)
        self.xpos = CodedColumn.of(word.xpos for word in words)
        self.feats = CodedColumn.of(word.feats for word in words)
        self.deprel = CodedColumn.of(word.deprel for word in words)
        self.relation = self.deprel.mapped(map(universal, self.deprel.names))

    def place(self, word: int | np.intp) -> tuple[int, NodeId]:
        return int(self.sentence[word]), (int(self.id[word]), 0)

    def at(self, codes: Codes, offset: int | Codes) -> Codes:
        """The codes of the words so far away, or 0 outside the sentence."""
        inside = (self.id + offset >= 1) & (self.id + offset <= self.length)
        return np.where(inside, codes[np.where(inside, self.index + offset, 0)], 0)

    def of_head(self, codes: Codes) -> Codes:
        return np.where(self.head > 0, codes[self.index + self.offset], 0)

    def of_dependent(self, codes: Codes, *relations: str) -> Codes:
        """The codes of a dependent with one of the relations, or 0 where there is none."""
        found = np.zeros(len(codes), np.int64)
        dependents = np.flatnonzero(self.relation.among(*relations) & (self.head > 0))
        np.maximum.at(found, dependents + self.offset[dependents], codes[dependents])
        return found

    def features(self, *names: str) -> Codes:
        maps = map(feature_map, self.feats.names)
        return self.feats.mapped(" ".join(own.get(n, "") for n in names) for own in maps).codes

    @cached_property
    def shape(self) -> Codes:
        """Which function words and subjects a word has."""
        groups = (("case",), ("mark",), ("cc",), ("cop", "aux"), ("nsubj", "csubj"), ("fixed",))
        return joined(*(np.sign(self.of_dependent(self.id, *group)) for group in groups))


def joined(*columns: Codes) -> Codes:
    """One code for each combination, from 0 without a hole."""
    codes = columns[0] - columns[0].min()
    for column in columns[1:]:
        if codes.max() >= 2**36:
            codes = np.unique(codes, return_inverse=True)[1]
        codes = codes * (np.ptp(column) + 1) + (column - column.min())
    return np.unique(codes, return_inverse=True)[1]


class Votes(NamedTuple):
    """For each word, what the other words in its context have."""

    others: Codes
    agreeing: Codes
    rival: Codes
    """The commonest value that is not the word's own."""
    for_rival: Codes


def votes(context: Codes, values: Codes) -> Votes:
    width = int(values.max()) + 1
    pairs, own, counts = np.unique(
        context * width + values, return_inverse=True, return_counts=True
    )
    contexts = pairs // width
    order = np.lexsort((-counts, contexts))
    first = np.searchsorted(contexts[order], context)
    best = order[first]
    rival = np.where(best == own, order[np.minimum(first + 1, len(order) - 1)], best)
    exists = (rival != own) & (contexts[rival] == context)
    others = np.bincount(context)[context] - 1
    return Votes(others, counts[own] - 1, pairs[rival] % width, counts[rival] * exists)
