"""Learns which tags a treebank hardly ever has at a given place in the tree.

An English verb with a plain `nsubj` is not passive, though many verbs are. A Latvian one may be.
"""

from collections import Counter, defaultdict
from math import log

from udgraph.conllu import Sentence
from udgraph.conllu.tree import children_of
from udgraph.parse.agreement import ABOVE, BELOW, feature_names, traits

_FEWEST_EXPECTED = 10
_MOST_SHARE = 0.05
"""Of the words that would have a trait if their place made no difference."""


def learn_clashes(sentences: list[Sentence]) -> dict[str, dict[str, float]]:
    placed: Counter[tuple[str, str, str]] = Counter()
    for sentence in sentences:
        children = children_of(sentence)
        for word in sentence.words:
            places = {"", ABOVE + word.deprel, *(BELOW + c.deprel for c in children[word.id])}
            placed.update((place, word.upos, word.feats) for place in places)
    names = feature_names({(upos, feats) for _, upos, feats in placed})
    sizes: Counter[tuple[str, str]] = Counter()
    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for (place, upos, feats), count in placed.items():
        sizes[place, upos] += count
        counts[place, upos].update(dict.fromkeys(traits(upos, feats, names[upos]), count))
    clashes: dict[str, dict[str, float]] = defaultdict(dict)
    for place, upos in sorted(sizes):
        for trait, anywhere in sorted(counts["", upos].items()):
            expected, seen = (
                anywhere * sizes[place, upos] / sizes["", upos],
                counts[place, upos][trait],
            )
            if expected >= _FEWEST_EXPECTED and seen < _MOST_SHARE * expected:
                clashes[place][trait] = round(log((seen + 1) / (expected + 1)), 1)
    return dict(clashes)
