"""The rows of the networks' tables: classes, and the features that are common enough to learn."""

from collections.abc import Iterable

import numpy as np

from udgraph.models.networks.runtime import Array
from udgraph.parse.lexicon import Lexicons
from udgraph.parse.tag.annotator import spelling_hashes
from udgraph.parse.tag.tagger import Classes, tags_of

_SPELLINGS = 120_000
_SPELLINGS_OF_A_LANGUAGE = 20_000


def collect_classes(lexicons: dict[str, Lexicons], inherited: Classes) -> Classes:
    """New classes follow the inherited ones, which keep their rows."""
    every = [own for language in lexicons.values() for own in language.values()]
    tagged = {(upos, feats, xpos) for own in every for upos, feats, xpos in own.tags}
    found = {
        "tags": {tag for upos, feats, _ in tagged for tag in tags_of(upos, feats)},
        "xpos": {xpos for _, _, xpos in tagged},
        "deprel": {relation for own in every for relation in own.relations},
        "treebanks": {name for language in lexicons.values() for name in language},
        "languages": set(lexicons),
    }
    return {
        name: [*old, *sorted(values - set(old))]
        for name, values in found.items()
        for old in [inherited.get(name, [])]
    }


def common_spellings(lexicons: dict[str, Lexicons]) -> Array:
    most = min(_SPELLINGS // len(lexicons), _SPELLINGS_OF_A_LANGUAGE)
    chosen = []
    for language, own in lexicons.items():
        words = [word for lexicon in own.values() for word in lexicon.words]
        hashes = np.array([spelling_hashes(word[0], language) for word in words], np.uint32)
        counts = np.repeat([word[3] for word in words], hashes.shape[1])
        chosen.append(commonest(hashes.ravel(), most, counts))
    return united(chosen)


def commonest(hashes: Array, most: int, counts: Array | None = None) -> Array:
    """Up to `most` of the hashes that occur more than once."""
    distinct, places = np.unique(hashes, return_inverse=True)
    totals = np.bincount(places.ravel(), counts)
    ranked = np.argsort(-totals, kind="stable")
    return distinct[ranked[: max(min(most, (totals > 1).sum()), 1)]]


def united(hashes: Iterable[Array]) -> Array:
    return np.unique(np.concatenate([*hashes]))
