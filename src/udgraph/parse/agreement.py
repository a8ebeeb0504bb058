"""How well each bundle of tags agrees with a word's place in the tree."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from udgraph.conllu import universal
from udgraph.conllu.nodes import feature_map
from udgraph.networks.arrays import Array
from udgraph.parse.validity import tags_fit

ABOVE, BELOW = "<", ">"
"""Before a relation, they name a place: the word has that relation, or a dependent of it has."""
BARRED = -100.0

Bundle = tuple[str, str]
"""UPOS and FEATS."""


class Agreement:
    """Its tables are [relations + 1, bundles], in log-odds. The last row is the root's."""

    def __init__(
        self, bundles: Sequence[Bundle], relations: list[str], clashes: dict[str, dict[str, float]]
    ) -> None:
        relations = [*relations, "root"]
        kinds = {universal(relation) for relation in relations}
        fits = {kind: [tags_fit(kind, *bundle) for bundle in bundles] for kind in kinds}
        self.barred = np.float32(BARRED) * ~np.array([fits[universal(r)] for r in relations])
        self._above, self._below = self.barred.copy(), np.zeros_like(self.barred)
        holders, names = defaultdict(list), feature_names(bundles)
        for column, (upos, feats) in enumerate(bundles if clashes else ()):
            for trait in traits(upos, feats, names[upos]):
                holders[trait].append(column)
        for row, relation in enumerate(relations):
            for side, table in ((ABOVE, self._above), (BELOW, self._below)):
                own = np.zeros(len(bundles), np.float32)
                for trait, odds in clashes.get(side + relation, {}).items():
                    # A bundle's traits go together, so only the worst of them counts.
                    own[holders[trait]] = own[holders[trait]].clip(max=odds)
                table[row] += own
            if relation == "goeswith":
                self._below[row] = [BARRED * ("Typo=Yes" not in feats) for _, feats in bundles]

    def odds(self, relations: Array, heads: Array) -> Array:
        """[words, bundles], from each word's relation and its head's row, or -1 for the root."""
        below = np.zeros((len(heads) + 1, len(self._below)), np.float32)
        below[heads, relations] = 1
        odds: Array = self._above[relations] + below[:-1] @ self._below
        return odds


def feature_names(bundles: Iterable[Bundle]) -> dict[str, set[str]]:
    """By UPOS."""
    names: dict[str, set[str]] = defaultdict(set)
    for upos, feats in bundles:
        names[upos] |= feature_map(feats).keys()
    return names


def traits(upos: str, feats: str, names: Iterable[str]) -> list[str]:
    """`VERB Voice=Pass`, or `VERB Voice=` for a verb that lacks the feature."""
    values = feature_map(feats)
    return [f"{upos} {name}={values.get(name, '')}" for name in names]
