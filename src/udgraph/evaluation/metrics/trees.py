"""The official scores of tags, lemmas and basic trees.

Most words are right in every column, so each score starts from all aligned words and subtracts.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from udgraph.conllu import Word, universal
from udgraph.conllu.tree import RELATIONS
from udgraph.evaluation.align import Side, Stretch
from udgraph.evaluation.metrics.counts import Triple

TREE_METRICS = ("UPOS", "XPOS", "UFeats", "AllTags", "Lemmas", "UAS", "LAS", "CLAS", "MLAS", "BLEX")

_FUNCTIONAL = frozenset({"aux", "cop", "mark", "det", "clf", "case", "cc"})
_CONTENT = RELATIONS - _FUNCTIONAL - {"punct"}
_SCORED_FEATURES = frozenset(
    """PronType NumType Poss Reflex Foreign Abbr Gender Animacy Number Case Definite Degree
    VerbForm Mood Tense Aspect Voice Evident Polarity Person Polite""".split()  # noqa: SIM905
)


class TreeComparison(NamedTuple):
    counts: list[Triple]
    """In the order of `TREE_METRICS`."""
    missed: list[int]
    """The places of the gold words that count against LAS."""
    spurious: list[int]
    """The same for the system's words."""


def compare_trees(stretch: Stretch) -> TreeComparison:
    gold, system, to_gold = stretch.gold, stretch.system, stretch.to_gold
    gold_content = _count_content(gold.words)
    if stretch.is_copy:
        counts = [(len(gold.words),) * 3] * 7 + [(gold_content,) * 3] * 3
        return TreeComparison(counts, [], [])
    aligned, missed, spurious, differing = _differences(stretch)
    right_content = gold_content - _count_content([gold.words[place - 1] for place in missed])
    upos = xpos = feats = tags = lemmas = heads = arcs = wrong_lemmas = 0
    wrong_morphology = set()
    suspects = missed + [to_gold[place] for place in spurious]
    for own_place in differing:
        place = to_gold[own_place]
        truth, word = gold.words[place - 1], system.words[own_place - 1]
        bad_upos, bad_xpos = truth.upos != word.upos, truth.xpos != word.xpos
        bad_feats = truth.feats != word.feats and scored_features(truth.feats) != scored_features(
            word.feats
        )
        bad_lemma = truth.lemma not in (word.lemma, "_")
        bad_head = gold.heads[place - 1] != to_gold[system.heads[own_place - 1]]
        relation = universal(truth.deprel)
        upos, xpos, feats = upos + bad_upos, xpos + bad_xpos, feats + bad_feats
        tags += bad_upos or bad_xpos or bad_feats
        lemmas, heads = lemmas + bad_lemma, heads + bad_head
        if bad_head or relation != universal(word.deprel):
            arcs += 1
            right_content -= relation in _CONTENT
            missed.append(place)
            spurious.append(own_place)
        elif relation in _CONTENT:
            wrong_lemmas += bad_lemma
            if bad_upos or bad_feats:
                wrong_morphology.add(place)
        elif relation in _FUNCTIONAL and (bad_upos or bad_feats):
            suspects.append(place)
    if suspects or missed:
        wrong_morphology |= with_wrong_function_words(stretch, set(missed))
    system_content = right_content + _count_content([system.words[p - 1] for p in spurious])
    sizes = len(gold.words), len(system.words)
    counts = [(aligned - n, *sizes) for n in (upos, xpos, feats, tags, lemmas, heads, arcs)]
    for wrong in (0, len(wrong_morphology), wrong_lemmas):
        counts.append((right_content - wrong, gold_content, system_content))
    return TreeComparison(counts, missed, spurious)


def _differences(stretch: Stretch) -> tuple[int, list[int], list[int], list[int]]:
    """How many words align; each side's unaligned places; the system places worth a look."""
    gold, system = stretch.gold.words, stretch.system.words
    if stretch.is_identical:
        differing = [
            a.id
            for a, b in zip(gold, system, strict=True)
            if a.head != b.head
            or a.deprel != b.deprel
            or a.upos != b.upos
            or a.xpos != b.xpos
            or a.feats != b.feats
            or a.lemma != b.lemma
        ]
        return len(gold), [], [], differing
    aligned = [own for own, place in enumerate(stretch.to_gold) if place > 0]
    missed = sorted(set(range(1, len(gold) + 1)).difference(stretch.to_gold))
    return len(aligned), missed, [-place for place in stretch.to_gold if place < 0], aligned


def with_wrong_function_words(stretch: Stretch, misattached: set[int]) -> set[int]:
    """The gold content words, attached rightly, whose function words differ in the system."""
    gold = _function_words(stretch.gold, range(len(stretch.gold.words) + 1))
    system = _function_words(stretch.system, stretch.to_gold)
    return {
        head
        for head in (gold.keys() | system.keys()) - misattached
        if head > 0
        and gold[head] != system[head]
        and is_content(stretch.gold.words[head - 1].deprel)
    }


def _function_words(side: Side, to_gold: Sequence[int]) -> dict[int, list[object]]:
    by_head: dict[int, list[object]] = defaultdict(list)
    for place, word in enumerate(side.words, 1):
        if (relation := universal(word.deprel)) in _FUNCTIONAL:
            traits = to_gold[place], relation, word.upos, scored_features(word.feats)
            by_head[to_gold[side.heads[place - 1]]].append(traits)
    return by_head


def _count_content(words: list[Word]) -> int:
    return sum([is_content(word.deprel) for word in words])


@lru_cache(maxsize=1000)
def is_content(deprel: str) -> bool:
    return universal(deprel) in _CONTENT


@lru_cache(maxsize=10_000)
def scored_features(feats: str) -> str:
    return "|".join(sorted(f for f in feats.split("|") if f.partition("=")[0] in _SCORED_FEATURES))
