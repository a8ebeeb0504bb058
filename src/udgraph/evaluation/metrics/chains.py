"""Compchain classification: does the system give each sentence its gold chain?"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from udgraph.compchains import UNCHAINED, Chain, clause_chains, in_order, root_chain
from udgraph.evaluation.align import Side, Stretch
from udgraph.evaluation.metrics.counts import Counts


@dataclass(frozen=True)
class ChainOptions:
    exact_relations: bool = False
    same_segmentation: bool = False
    strict_chains: bool = False
    every_clause: bool = False


class ChainPair(NamedTuple):
    """The two chains of a sentence or a clause."""

    place: int
    """Of the sentence's first word or the clause's verb, as in `Stretch.to_gold`."""
    gold: Chain
    system: Chain
    is_right: bool


class ChainVerdict(NamedTuple):
    """What is kept of a `ChainPair`."""

    gold: str
    system: str
    is_right: bool
    length: int
    """Of the gold sentence, in words."""
    stretch: int
    """Its index among those that were scored."""


@dataclass
class ChainScores:
    """Scores for each chain, such as `RX`. The paper's ∅ is `none`."""

    verdicts: list[ChainVerdict]

    @cached_property
    def classes(self) -> dict[str, Counts]:
        right = Counter(verdict.gold for verdict in self.verdicts if verdict.is_right)
        gold = Counter(verdict.gold for verdict in self.verdicts)
        system = Counter(verdict.system for verdict in self.verdicts)
        return {n: Counts(right[n], gold[n], system[n]) for n in in_order([*gold, *system])}

    @cached_property
    def confusion(self) -> dict[str, dict[str, int]]:
        """How often each gold chain was given as each system chain."""
        pairs = Counter(verdict[:2] for verdict in self.verdicts)
        rows: dict[str, dict[str, int]] = {
            n: {} for n, counts in self.classes.items() if counts.gold
        }
        for (gold, system), count in pairs.items():
            rows[gold][system] = count
        return {gold: {name: row[name] for name in in_order(row)} for gold, row in rows.items()}

    @property
    def weighted_f1(self) -> float | None:
        return self.weighted("f1")

    def weighted(self, score: str) -> float | None:
        """The mean precision, recall or f1 over chains, weighted by their support."""
        total: float = sum(getattr(c, score) * c.gold for c in self.classes.values())
        return total / len(self.verdicts) if self.verdicts else None

    def to_json(self) -> dict[str, Any]:
        return {
            "sentences": len(self.verdicts),
            "weighted_f1": self.weighted_f1,
            "classes": {name: counts.to_class_json() for name, counts in self.classes.items()},
            "confusion": self.confusion,
        }


def paired_chains(stretch: Stretch, options: ChainOptions) -> list[ChainPair]:
    gold, system = stretch.gold, stretch.system
    is_split_alike = len(gold.tables) == len(system.tables) == 1
    if options.same_segmentation and not is_split_alike and not stretch.failure:
        return []
    pair = _by_clause if options.every_clause else _by_sentence
    pairs = []
    for place, truth, found in pair(stretch, options.exact_relations):
        is_right = truth.name == found.name
        if options.strict_chains:
            is_right &= truth.words == tuple(stretch.to_gold[word] for word in found.words)
        if not stretch.failure:
            pairs.append(ChainPair(place, truth, found, is_right))
        elif place > 0:
            pairs.append(ChainPair(place, truth, UNCHAINED, False))
    return pairs


def _by_sentence(stretch: Stretch, exact: bool) -> Iterator[tuple[int, Chain, Chain]]:
    """Each gold sentence goes with the system sentence that overlaps it most."""
    gold, system = stretch.gold, stretch.system
    if stretch.has_same_words:
        truth = root_chain(gold.tables[0], exact)
        yield 1, truth, truth if stretch.is_copy else root_chain(system.tables[0], exact)
        return
    found = [_root_chain(system, index, exact) for index in range(len(system.tables))]
    for index, partner in enumerate(_partners(gold, system)):
        yield gold.offsets[index] + 1, _root_chain(gold, index, exact), found[partner]


def _partners(gold: Side, system: Side) -> Iterator[int]:
    spans, first = system.sentence_spans, 0
    for start, end in gold.sentence_spans:
        while spans[first][1] <= start and first + 1 < len(spans):
            first += 1
        last = first
        while spans[last][1] < end:
            last += 1
        overlaps = [min(end, stop) - max(start, begin) for begin, stop in spans[first : last + 1]]
        yield first + overlaps.index(max(overlaps))


def _by_clause(stretch: Stretch, exact: bool) -> Iterator[tuple[int, Chain, Chain]]:
    """Chains go together if they start at the same word. One that stands alone goes with ∅."""
    gold = _clause_chains(stretch.gold, exact)
    system = {stretch.to_gold[p]: c for p, c in _clause_chains(stretch.system, exact).items()}
    for place in sorted(gold.keys() | system.keys()):
        truth, found = gold.get(place, UNCHAINED), system.get(place, UNCHAINED)
        if place in gold or found != UNCHAINED:
            yield place, truth, found


def _root_chain(side: Side, index: int, exact: bool) -> Chain:
    return _shifted(root_chain(side.tables[index], exact), side.offsets[index])


def _clause_chains(side: Side, exact: bool) -> dict[int, Chain]:
    return {
        start + offset: _shifted(chain, offset)
        for table, offset in zip(side.tables, side.offsets, strict=False)
        for start, chain in clause_chains(table, exact).items()
    }


def _shifted(chain: Chain, offset: int) -> Chain:
    return Chain(chain.name, tuple(word + offset for word in chain.words)) if offset else chain
