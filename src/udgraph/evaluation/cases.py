"""Where in a stretch each error lies, and under which rows of the tables it is counted.

The scorer only counts, which is faster. A report needs the places, and finds them again here.
"""

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from udgraph.conllu import Word
from udgraph.evaluation.align import Side, Stretch
from udgraph.evaluation.metrics import trees
from udgraph.evaluation.metrics.breakdowns import (
    ENHANCEMENT,
    argument_mismatches,
    enhancement_of,
    word_mismatches,
)
from udgraph.evaluation.metrics.chains import ChainOptions, paired_chains
from udgraph.evaluation.metrics.counts import Mismatch
from udgraph.evaluation.metrics.graphs import GRAPH_METRICS, CollapsedEdge, without_subtypes
from udgraph.evaluation.scorer import Findings

WORD, TREE = "word", "tree"

_TAG_METRICS = ("UPOS", "XPOS", "UFeats", "AllTags", "Lemmas")


class Site(NamedTuple):
    """A word of one side, its edge in the tree, or one of its collapsed edges in the graph."""

    is_gold: bool
    place: int
    part: str | CollapsedEdge


class Case(NamedTuple):
    """An error, or the verdict on a compchain."""

    place: int
    """Of the gold word at which it lies."""
    keys: list[str]
    """Each is a table and its row, such as `metric/LAS`, `relation/obj` or `confusion/RX/R`."""
    sites: list[Site]
    note: tuple[str, str, str] | None = None
    """For what no edge shows: its name, the gold value and the system's."""
    is_error: bool = True


def find_cases(
    stretch: Stretch, findings: Findings, options: ChainOptions, like_udeval: bool
) -> list[Case]:
    finder = _Finder(stretch, findings)
    return [
        *finder.segmentation(),
        *finder.words(),
        *finder.graph(like_udeval),
        *finder.chains(options),
    ]


def gold_places(stretch: Stretch) -> list[int]:
    """For the root and each system word, the gold word that it matches or else starts in."""
    if stretch.is_identical:
        return list(stretch.to_gold)
    starts, spans = [span.start for span in stretch.gold.spans], stretch.system.spans
    return [p if p >= 0 else bisect_right(starts, spans[-p - 1].start) for p in stretch.to_gold]


class _Finder:
    def __init__(self, stretch: Stretch, findings: Findings) -> None:
        self._stretch, self._findings = stretch, findings
        self._gold, self._system = stretch.gold, stretch.system
        self._nearest = gold_places(stretch)

    def _case(
        self, side: Side, place: int, part: str | CollapsedEdge, keys: list[str], *note: str
    ) -> Case:
        is_gold = side is self._gold
        at, site = place if is_gold else self._nearest[place], Site(is_gold, place, part)
        return Case(at, keys, [site], (note[0], note[1], note[2]) if note else None)

    def segmentation(self) -> Iterator[Case]:
        if self._stretch.is_identical:
            return
        gold, system = self._gold, self._system
        for side, other in ((gold, system), (system, gold)):
            tokens = {span[:2] for span in other.spans}
            for place, span in enumerate(side.spans, 1):
                if span[:2] not in tokens:
                    yield self._case(side, place, WORD, _metrics("Tokens"))
        # Within a stretch, neither side ends a sentence where the other does.
        keys = _metrics("Sentences")
        for last in gold.offsets[1:-1]:
            yield self._case(gold, last, WORD, keys, "Ends a sentence", "yes", "no")
            yield self._case(gold, last + 1, WORD, keys, "Starts a sentence", "yes", "no")
        for last in system.offsets[1:-1]:
            yield self._case(system, last + 1, WORD, keys, "Starts a sentence", "no", "yes")

    def words(self) -> Iterator[Case]:
        gold, system, to_gold = self._gold, self._system, self._stretch.to_gold
        partners = {place: own for own, place in enumerate(to_gold) if place > 0}
        missed = set(self._findings.trees.missed)
        for side, places in ((gold, missed), (system, self._findings.trees.spurious)):
            for place in sorted(places):
                own = partners.get(place, 0) if side is gold else place * (to_gold[place] > 0)
                keys = _metrics("LAS") + _rows(*word_mismatches(side, [place], side is gold))
                if not own:
                    yield self._case(side, place, WORD, _metrics("Words", *_TAG_METRICS))
                if not own or gold.heads[to_gold[own] - 1] != to_gold[system.heads[own - 1]]:
                    keys += _metrics("UAS")
                if trees.is_content(side.words[place - 1].deprel):
                    keys += _metrics("CLAS", "MLAS", "BLEX")
                yield self._case(side, place, TREE, keys)
        wrong_helpers = trees.with_wrong_function_words(self._stretch, missed)
        for place, own in partners.items():
            truth = gold.words[place - 1]
            is_counted = place not in missed and trees.is_content(truth.deprel)
            for metrics, of_content, note in _wrong_tags(truth, system.words[own - 1]):
                keys = _metrics(*metrics, *of_content * is_counted)
                yield self._case(gold, place, WORD, keys, *note)
            if place in wrong_helpers:
                yield self._case(gold, place, WORD, _metrics("MLAS"))

    def graph(self, like_udeval: bool) -> Iterator[Case]:
        edges = self._findings.edges
        still_missed, still_spurious = edges.unmatched(without_subtypes)
        for side, wrong, still_wrong in (
            (self._gold, edges.missed, set(still_missed)),
            (self._system, edges.spurious.values(), set(still_spurious)),
        ):
            for arc in sorted(wrong):
                metrics = GRAPH_METRICS if arc in still_wrong else GRAPH_METRICS[:1]
                keys = [] if like_udeval and ">" in arc[2] else _metrics(*metrics)
                keys.append(f"{ENHANCEMENT}/{enhancement_of(arc, side)}")
                yield self._case(side, arc[1], arc, keys)
        for mismatch, arc in argument_mismatches(self._stretch, self._findings.arguments):
            side = self._gold if mismatch.is_gold else self._system
            part = arc if self._findings.arguments is edges else TREE
            yield self._case(side, arc[1], part, [*_rows(mismatch), f"{mismatch.table}/all"])

    def chains(self, options: ChainOptions) -> Iterator[Case]:
        gold = self._gold
        for place, truth, found, is_right in paired_chains(self._stretch, options):
            if place < 0:
                place = self._nearest[-place]
            elif not options.every_clause:
                words = gold.sentence_at(place).words
                place += next(w.id for w in words if not w.head) - 1
            keys = [f"confusion/{truth.name}/{found.name}"]
            keys += [] if is_right else [f"chain/{n}" for n in (truth.name, found.name, "all")]
            sites = [Site(True, word, TREE) for word in truth.words] or [Site(True, place, WORD)]
            sites += [Site(False, word, TREE) for word in found.words]
            yield Case(place, keys, sites, is_error=not is_right)


def _wrong_tags(
    truth: Word, word: Word
) -> Iterator[tuple[list[str], list[str], tuple[str, str, str]]]:
    """The metrics that a column spoils, those that it spoils in a content word, and its note."""
    if truth.upos != word.upos:
        yield ["UPOS", "AllTags"], ["MLAS"], ("UPOS", truth.upos, word.upos)
    if truth.xpos != word.xpos:
        yield ["XPOS", "AllTags"], [], ("XPOS", truth.xpos, word.xpos)
    if (right := trees.scored_features(truth.feats)) != (
        given := trees.scored_features(word.feats)
    ):
        shared = set(right.split("|")) & set(given.split("|"))
        right, given = (
            "|".join(f for f in s.split("|") if f not in shared) for s in (right, given)
        )
        yield ["UFeats", "AllTags"], ["MLAS"], ("FEATS", right or "_", given or "_")
    if truth.lemma not in (word.lemma, "_"):
        yield ["Lemmas"], ["BLEX"], ("LEMMA", truth.lemma, word.lemma)


def _metrics(*names: str) -> list[str]:
    return [f"metric/{name}" for name in names]


def _rows(*mismatches: Mismatch) -> list[str]:
    return [f"{table}/{row}" for table, row, _ in mismatches]
