"""Chooses a word's tags from the network's scores, in one treebank's convention.

A bundle is a UPOS together with its FEATS. The tagger prefers the bundles that the treebank has,
and among them those that agree with the word's place in the tree.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np

from udgraph.conllu import Word, universal
from udgraph.conllu.nodes import feature_map
from udgraph.models.networks.runtime import Array
from udgraph.parse.lexicon import Lexicons, form_key, with_kin
from udgraph.parse.tree.validity import tags_fit
from udgraph.parse.word_list import WordList

ABOVE, BELOW = "<", ">"
"""Before a relation, they name a place: the word has that relation, or a dependent of it has."""
BARRED = -100.0

Bundle = tuple[str, str]
"""UPOS and FEATS."""


Classes = dict[str, list[str]]
"""The rows of the networks' tables: `tags` (each UPOS, and each `Feature=Value`), `xpos`,
`deprel`, `treebanks` and `languages`."""

# Bonuses in log-odds.
_SEEN_WITH_FORM = 1.5
_LISTED_AS_VERB = 5.0
_SEEN_TOGETHER = 3.0
_XPOS_SEEN_WITH_TAGS = 4.0
_LEAST_TAGGED_SHARE = 0.05


class Tagger:
    def __init__(
        self,
        classes: Classes,
        lexicons: Lexicons,
        treebank: str,
        is_verb_form: Callable[[str], bool],
    ) -> None:
        """`is_verb_form` asks a dictionary about a form that the lexicons lack."""
        self._is_verb_form = lru_cache(maxsize=30_000)(is_verb_form)
        self._tagged = with_kin(lexicons, treebank, "tags")
        self._xpos_tagged = with_kin(lexicons, treebank, "xpos")
        self.bundles = sorted(
            {(upos, feats) for lexicon in self._tagged for upos, feats, _ in lexicon.tags}
        )
        self.tags = sorted({tag for bundle in self.bundles for tag in tags_of(*bundle)})
        self.xpos = sorted({xpos for lexicon in self._xpos_tagged for _, _, xpos in lexicon.tags})
        # A small treebank may lack a rare relation, so it borrows those without a subtype.
        plain = (r for lexicon in lexicons.values() for r in lexicon.relations if ":" not in r)
        self.relations = sorted({*lexicons[treebank].relations, *plain})
        self.tag_ids = _ids(classes["tags"], self.tags)
        self.upos_ids = _ids(classes["tags"], sorted({upos for upos, _ in self.bundles}))
        self.xpos_ids = _ids(classes["xpos"], self.xpos)
        self.relation_ids = _ids(classes["deprel"], self.relations)
        self.upos = np.array([upos for upos, _ in self.bundles])
        self._listed = WordList(self._tagged)
        self._places = {bundle: place for place, bundle in enumerate(self.bundles)}
        self._bundles_of = lru_cache(maxsize=30_000)(self._find_bundles)
        self._clashes = lexicons[treebank].clashes

    @cached_property
    def agreement(self) -> "Agreement":
        return Agreement(self.bundles, self.relations, self._clashes)

    def bundle_scores(self, words: list[Word], scores: Array) -> Array:
        """[words, `tags`] to [words, `bundles`].

        A feature's absence scores 0, so a bundle's score is the sum of those of its parts.
        """
        bundle_scores: Array = scores @ self._parts
        seen = [self._bundles_of(word.form) for word in words]
        rows = np.repeat(np.arange(len(words)), [len(places) for places in seen])
        bundle_scores[rows, np.fromiter(chain.from_iterable(seen), np.intp)] += _SEEN_WITH_FORM
        unseen = [row for row, places in enumerate(seen) if not places]
        verbs = [row for row in unseen if self._is_verb_form(words[row].form)]
        bundle_scores[verbs] += self._finite_bonus
        return bundle_scores

    def tag(self, words: list[Word], best: Array, xpos_scores: Array) -> None:
        """Give each word the bundle at its place in `best`. The scores are [words, `xpos`]."""
        xpos = (xpos_scores + self._xpos_bonus[best]).argmax(1).tolist()
        for word, bundle, column in zip(words, best.tolist(), xpos, strict=True):
            word.upos, word.feats = self.bundles[bundle]
            word.xpos = self.xpos[column]

    def compose(self, words: list[Word], scores: Array, bundle_scores: Array) -> None:
        """Where no bundle of the treebank comes near, take the best value of each feature."""
        peaks = np.maximum.reduceat(scores[:, self._order], self._group_starts, axis=1)
        free = peaks[:, 0] + peaks[:, 1:].clip(0).sum(1)
        for place in np.flatnonzero(free > bundle_scores.max(1) + _SEEN_TOGETHER):
            word, row = words[place], scores[place]
            _, *values = (max(group, key=row.__getitem__) for group in self._groups)
            chosen = {self.tags[at] for at in values if row[at] > 0} & self._tags_with[word.upos]
            feats = "|".join(sorted(chosen, key=str.lower)) or "_"
            is_free_choice = self.bundles[bundle_scores[place].argmax()] == (word.upos, word.feats)
            if is_free_choice and tags_fit(universal(word.deprel), word.upos, feats):
                word.feats = feats

    @cached_property
    def _tags_with(self) -> dict[str, set[str]]:
        """By UPOS."""
        attested = defaultdict(set)
        for upos, feats in self.bundles:
            attested[upos].update(tags_of(upos, feats))
        return attested

    @cached_property
    def _groups(self) -> list[list[int]]:
        """The places in `tags` of the values of UPOS, and then of each feature."""
        groups: dict[str, list[int]] = defaultdict(list)
        for place, tag in enumerate(self.tags):
            groups[feature_of(tag)].append(place)
        return [groups[name] for name in sorted(groups)]

    @cached_property
    def _order(self) -> Array:
        return np.concatenate(self._groups)

    @cached_property
    def _group_starts(self) -> Array:
        return np.cumsum([0, *map(len, self._groups[:-1])])

    @cached_property
    def _parts(self) -> Array:
        """[tags, bundles]: 1 where the bundle holds the tag."""
        places = {tag: place for place, tag in enumerate(self.tags)}
        parts = np.zeros((len(self.tags), len(self.bundles)), np.float32)
        for column, bundle in enumerate(self.bundles):
            parts[[places[tag] for tag in tags_of(*bundle)], column] = 1
        return parts

    def _find_bundles(self, form: str) -> list[int]:
        entries = (entry for lexicon in self._tagged for entry in lexicon.spelled(form_key(form)))
        seen = [self._places[entry.upos, entry.feats] for entry in entries]
        return seen or self._listed.places(form_key(form), self.bundles)

    @cached_property
    def _finite_bonus(self) -> Array:
        """[bundles]. Only finite verbs gain, since a dictionary takes participles for verbs."""
        is_finite = [
            upos in ("VERB", "AUX") and any(sign in feats for sign in ("Mood=", "Person=", "=Fin"))
            for upos, feats in self.bundles
        ]
        return np.array(is_finite, np.float32) * np.float32(_LISTED_AS_VERB)

    @cached_property
    def _xpos_bonus(self) -> Array:
        """[bundles, xpos]"""
        rows = self._places
        columns = {xpos: place for place, xpos in enumerate(self.xpos)}
        bonus = np.zeros((len(rows), len(columns)), np.float32)
        for upos, feats, xpos in (tags for lexicon in self._xpos_tagged for tags in lexicon.tags):
            if (upos, feats) in rows:
                bonus[rows[upos, feats], columns[xpos]] = _XPOS_SEEN_WITH_TAGS
        # Where only some of a treebank's files have XPOS, its absence is no tag to choose.
        main = self._xpos_tagged[0]
        tagged = [main.tags[tags][2] != "_" for _, _, tags, _ in main.words]
        if "_" in columns and sum(tagged) > _LEAST_TAGGED_SHARE * len(tagged):
            bonus[:, columns["_"]] = 0
            bonus[bonus.any(1), columns["_"]] = -np.inf
        return bonus


class Agreement:
    """How well each bundle agrees with a word's relation, and with those of its dependents.

    The tables are [relations + 1, bundles], in log-odds. The last row is the root's.
    """

    def __init__(
        self, bundles: Sequence[Bundle], relations: list[str], clashes: dict[str, dict[str, float]]
    ) -> None:
        relations = [*relations, "root"]
        kinds = {universal(relation) for relation in relations}
        fits = {kind: [tags_fit(kind, *bundle) for bundle in bundles] for kind in kinds}
        self.barred = np.float32(BARRED) * ~np.array([fits[universal(r)] for r in relations])
        self._above, self._below = self.barred.copy(), np.zeros_like(self.barred)
        holders, names = defaultdict(list), feature_names(bundles)
        for column, (upos, feats) in enumerate(bundles):
            for trait in traits(upos, feats, names[upos]):
                holders[trait].append(column)
        for row, relation in enumerate(relations):
            for side, table in ((ABOVE, self._above), (BELOW, self._below)):
                worst = np.zeros(len(bundles), np.float32)
                for trait, odds in clashes.get(side + relation, {}).items():
                    # A bundle's traits go together, so only the worst of them counts.
                    worst[holders[trait]] = worst[holders[trait]].clip(max=odds)
                table[row] += worst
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


def tags_of(upos: str, feats: str) -> list[str]:
    return [upos, *(pair for pair in feats.split("|") if "=" in pair)]


def feature_of(tag: str) -> str:
    """`Case` for `Case=Nom`, and the empty string for a UPOS."""
    return tag.rpartition("=")[0]


def _ids(names: list[str], chosen: list[str]) -> Array:
    places = {name: place for place, name in enumerate(names)}
    return np.array([places[name] for name in chosen], np.int64)
