"""Many stretches as arrays, so that a metric judges all their words or edges at once."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from udgraph.compchains import LINKS
from udgraph.conllu import universal
from udgraph.conllu.coded import CodedColumn, Codes, Mask
from udgraph.evaluation.align import Side, Stretch

_BATCH_WORDS = 8000

Difference = tuple[str, bool, int]
"""What the two sides of a stretch differ in, such as `LEMMA`, and the word where they do: whether
it is a gold one, and its place."""


class StretchBatch:
    """The columns of consecutive stretches. It keeps none of their sentences alive.

    The root comes first, and then each stretch's gold words and its system's words. A copy has
    none of the latter, since its gold words stand for both sides.
    """

    def __init__(self) -> None:
        self.heads, self.deprels, self.deps = [0], [""], ["_"]
        self.gold_places = [0]
        """As in `Stretch.to_gold` for a system's word, and 0 for a gold word."""
        self.lengths: list[int] = []
        """Of the sentences."""
        self.sizes: list[int] = []
        """For each side: its words, tokens and sentences."""
        self.differences: dict[str, list[int]] = defaultdict(list)

    @property
    def is_full(self) -> bool:
        return len(self.heads) > _BATCH_WORDS

    def add(
        self,
        stretch: Stretch,
        gold_deps: list[str],
        system_deps: list[str],
        differences: Iterable[Difference] = (),
    ) -> None:
        """The DEPS cells are as `collapsed_cells` gives them."""
        gold_start = len(self.heads) - 1
        self._add_side(stretch.gold, gold_deps)
        self.gold_places += repeat(0, len(gold_deps))
        if stretch.is_copy:
            self.sizes += 0, 0, 0
            return
        system_start = len(self.heads) - 1
        self._add_side(stretch.system, system_deps)
        self.gold_places += stretch.to_gold[1:]
        for name, is_gold, place in differences:
            self.differences[name].append(place + (gold_start if is_gold else system_start))

    def _add_side(self, side: Side, deps: list[str]) -> None:
        self.deps += deps
        tokens = len(deps)
        for table in side.tables:
            self.heads += table.heads
            self.deprels += table.deprels
            self.lengths.append(len(table.heads))
            for token in table.multiword_tokens:
                tokens -= token.last - token.first
        self.sizes += len(deps), tokens, len(side.tables)


class Words:
    """Each array has one item for each word of a batch, and words are named by their index."""

    def __init__(self, batch: StretchBatch) -> None:
        self._batch = batch
        sizes, lengths = np.array(batch.sizes).reshape(-1, 3), np.array(batch.lengths)
        self.sizes = sizes.reshape(-1, 2, 3)
        """[stretches, (gold, system), (words, tokens, sentences)]"""
        self.is_copy: Mask = self.sizes[:, 1, 2] == 0
        """For each stretch."""
        self.index = index = np.arange(len(batch.heads))
        self.side = _spread(np.arange(len(sizes)), sizes[:, 0])
        """Twice its stretch, and one more for a system's word."""
        self.stretch = self.side // 2
        self.is_gold: Mask = (self.side % 2 == 0) & (index > 0)
        side_starts = np.cumsum(sizes[:, 0]) - sizes[:, 0]
        self.place = index - side_starts[self.side]
        """Within its side of the stretch, from 1."""
        self.start = _spread(np.cumsum(lengths) - lengths, lengths)
        """The index just before its sentence's first word."""
        self.length = _spread(lengths, lengths)
        """That of its sentence."""
        self.head = self.indices(np.fromiter(batch.heads, np.int64), index)
        self.deprel = CodedColumn.of(batch.deprels)
        self.relation = self.deprel.mapped(map(universal, self.deprel.names))

        places = np.fromiter(batch.gold_places, np.int64)
        self.to_gold = np.where(places > 0, places + side_starts[2 * self.stretch], index)
        """The gold word that it is or matches. A system's word without one has its own index."""
        self.partner = self.to_gold.copy()
        """The word of the other side that it matches, or else itself."""
        self.partner[self.to_gold[places > 0]] = index[places > 0]
        self.is_aligned: Mask = (self.partner != index) | self.is_copy[self.stretch] | (index == 0)
        self.depth = self._depths()
        """How many complement clauses it lies within."""

    def indices(self, ids: Codes, beside: Codes) -> Codes:
        """Of the words with these IDs, or of the root, in the sentences of the words `beside`."""
        return np.where(ids > 0, ids + self.start[beside], 0)

    def differ_in(self, name: str) -> Mask:
        """The words at which a `Difference` of this name lies."""
        mask = np.zeros(len(self.index), bool)
        mask[self._batch.differences.get(name, [])] = True
        return mask

    def count(self, words: Codes | Mask) -> Codes:
        """[stretches, (gold, system)]: how many of these words each side has."""
        return np.bincount(self.side[words], minlength=2 * len(self.sizes)).reshape(-1, 2)

    def graph(self) -> "Edges":
        """The enhanced edges. Each distinct cell of DEPS is read once."""
        cells = CodedColumn.of(self._batch.deps)
        items = [cell.split("|") if cell not in ("", "_") else [] for cell in cells.names]
        parts = [item.partition(":") for item in chain.from_iterable(items)]
        ids = np.array([int(part[0]) for part in parts], np.int64)
        labels = CodedColumn.of([part[2] for part in parts])
        sizes = np.array(list(map(len, items)))
        counts = sizes[cells.codes]
        dependents = np.repeat(self.index, counts)
        shifts = np.cumsum(sizes)[cells.codes] - np.cumsum(counts)
        chosen = np.arange(len(dependents)) + shifts[dependents]
        return self._edges(self.indices(ids[chosen], dependents), dependents, labels.at(chosen))

    def tree(self, dependents: Mask) -> "Edges":
        """The basic edges of some words."""
        return self._edges(
            self.head[dependents], self.index[dependents], self.deprel.at(dependents)
        )

    def _edges(self, heads: Codes, dependents: Codes, labels: CodedColumn) -> "Edges":
        ranks = np.argsort(np.argsort(np.array(labels.names, object)))
        # An edge from the root sorts as if its head stood just before its side.
        tops = np.where(heads > 0, heads, dependents - self.place[dependents])
        keys = (tops * len(self.index) + dependents) * len(ranks) + ranks[labels.codes]
        order = np.unique(keys, return_index=True)[1]
        return Edges(self, heads[order], dependents[order], labels.at(order))

    def _depths(self) -> Codes:
        """Pointer jumping: each round doubles the number of ancestors that a sum takes in."""
        depths, above = self.relation.among(*LINKS).astype(np.int64), self.head
        while above.any():
            depths, above = depths + depths[above], above[above]
        return depths


class Edges(NamedTuple):
    """Those of both sides, each once. They are sorted by side, head, dependent and label."""

    words: Words
    head: Codes
    dependent: Codes
    label: CodedColumn

    def unmatched(self, among: Mask, simplify: Callable[[str], str] = str) -> Mask:
        """Which of some edges are left over, when those of the two sides are matched one to one.

        Edges match if they join aligned words, and their labels are the same once simplified.
        """
        words, chosen = self.words, np.flatnonzero(among)
        head, dependent = self.head[chosen], self.dependent[chosen]
        labels = self.label.at(chosen).mapped(map(simplify, self.label.names))
        ends = words.to_gold[dependent] * len(words.index) + words.to_gold[head]
        keys = (ends * len(labels.names) + labels.codes) * 2 + words.is_gold[dependent]
        order = np.argsort(keys, kind="stable")
        # In each run of like edges, the system's stand before the gold ones. They pair off from
        # where the two meet, so an edge's partner is its mirror image about that point.
        keys = keys[order]
        mirror = 2 * np.searchsorted(keys, keys | 1) - 1 - np.arange(len(keys))
        is_left = np.zeros(len(among), bool)
        is_left[chosen[order]] = np.append(keys, -1)[mirror.clip(-1, len(keys))] != keys ^ 1
        return is_left

    def spelled(self, chosen: Codes) -> list[tuple[int, int, str]]:
        """Some of them, with the places that their words have in their stretch."""
        place, names = self.words.place, self.label.names
        labels = [names[code] for code in self.label.codes[chosen].tolist()]
        heads, dependents = place[self.head[chosen]], place[self.dependent[chosen]]
        return list(zip(heads.tolist(), dependents.tolist(), labels, strict=True))


def _spread(values: Codes, counts: Codes) -> Codes:
    """Each value for so many words, after a 0 for the root."""
    return np.append(0, np.repeat(values, counts))
