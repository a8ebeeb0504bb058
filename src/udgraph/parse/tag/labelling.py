"""Chooses a batch's relations and tags together, so that they agree and UD's rules hold."""

from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from udgraph.conllu import Word, universal
from udgraph.models.networks.runtime import Array, Runner
from udgraph.parse.convention import Convention
from udgraph.parse.tag.tagger import BARRED
from udgraph.parse.tree.validity import MOST_LOSS, Repair, repair

_OTHER_HEADS = 4
_OTHER_RELATIONS = 3
_AUXILIARY_MARGIN = 5.0
"""In log-odds. A word that is less likely an auxiliary hardly ever ends as one."""
_ORPHAN_DOUBT = 2.0
"""In log-odds. An `orphan` makes the graph invent a predicate, so a false one costs the most."""


class States(NamedTuple):
    """The network's view of each stretch, [B, N + 1, ...], and where each word is in it."""

    as_dependent: Array
    as_head: Array
    arcs: Array
    rows: Array
    places: Array


class Labelling:
    def __init__(
        self,
        words: list[Word],
        convention: Convention,
        states: States,
        labeller: Runner,
        tags: Array,
    ) -> None:
        """The words have their heads. `tags` is [words, all tags]."""
        self._words, self._convention, self._tagger = words, convention, convention.tagger
        self._states, self._labeller = states, labeller
        self._tag_scores = tags[:, self._tagger.tag_ids]
        self._bundle_scores = self._tagger.bundle_scores(words, self._tag_scores)
        self._no_copula: set[int] = set()
        self._ids = {name: place for place, name in enumerate([*self._tagger.relations, "root"])}
        self._doubts = _ORPHAN_DOUBT * (np.array(self._tagger.relations) == "orphan")

    def settle(self, heads: Array, xpos_scores: Array) -> Array:
        """`heads` are places in the stretches. Returns the scores of the arcs' relations."""
        words, tagger, scores = self._words, self._tagger, self._bundle_scores
        self._doubt_auxiliaries()
        best = scores.argmax(1)
        tagger.tag(words, best, xpos_scores)  # For now: some rules depend on tags.
        relation_scores = self._relation_scores(slice(None), heads)
        self._label(relation_scores, best)
        starts = [row for row, word in enumerate(words) if word.id == 1]
        for start, stop in pairwise([*starts, len(words)]):
            repair(words[start:stop], partial(self._changes, start, stop - start))
        relations = np.array([self._ids[word.deprel] for word in words])
        above = np.array([row - w.id + w.head if w.head else -1 for row, w in enumerate(words)])
        agreed = (scores + tagger.agreement.odds(relations, above)).argmax(1)
        if len(changed := np.flatnonzero(agreed != best)):
            tagger.tag([words[row] for row in changed], agreed[changed], xpos_scores[changed])
        tagger.compose(words, self._tag_scores, scores)
        return relation_scores

    def _doubt_auxiliaries(self) -> None:
        """A word is an auxiliary, or a copula, only if the treebank has its lemma as one."""
        tagger, scores = self._tagger, self._bundle_scores
        columns = np.flatnonzero(tagger.upos == "AUX")
        if len(columns):
            own = scores[:, columns]
            for row in np.flatnonzero(own.max(1) > scores.max(1) - _AUXILIARY_MARGIN).tolist():
                _, feats = tagger.bundles[columns[own[row].argmax()]]
                is_auxiliary, is_copula = self._convention.is_auxiliary(
                    self._words[row].form, feats
                )
                if not is_auxiliary:
                    scores[row, columns] -= MOST_LOSS
                elif not is_copula:
                    self._no_copula.add(row)

    def _label(self, scores: Array, best: Array) -> None:
        """Where a word's best relation does not fit its best tags, the less certain gives way."""
        relations, names = scores.argmax(1), self._tagger.relations
        misfits = np.flatnonzero(self._tagger.agreement.barred[relations, best]).tolist()
        for row in [*misfits, *(row for row in self._no_copula if names[relations[row]] == "cop")]:
            relations[row] = (scores[row] - self._tag_losses(row)).argmax()
        for word, relation in zip(self._words, relations.tolist(), strict=True):
            word.deprel = names[relation] if word.head else "root"

    def _tag_losses(self, row: int) -> Array:
        """For each relation: how much worse the word's best tags are if they must fit it."""
        scores = self._bundle_scores[row]
        losses: Array = scores.max() - (scores + self._tagger.agreement.barred[:-1]).max(1)
        if row in self._no_copula:
            losses[[universal(name) == "cop" for name in self._tagger.relations]] -= BARRED
        return losses

    def _changes(self, first: int, size: int, word: Word) -> list[Repair]:
        """Its sentence has `size` words, from the row `first` on."""
        row, states = first + word.id - 1, self._states
        offset = states.places[row] - word.id
        arcs = states.arcs[states.rows[row], states.places[row], offset : offset + size + 1]
        near = [self._words[first + word.head - 1].head, word.id - 1, word.id + 1]
        likely = (np.argsort(-arcs[1:])[:_OTHER_HEADS] + 1).tolist()
        others = [head for head in (*likely, *near) if 0 < head <= size and head != word.id]
        heads = np.array(list(dict.fromkeys([word.head, *others])))
        scores = self._relation_scores(np.full(len(heads), row), heads + offset)
        scores -= np.logaddexp.reduce(scores, axis=1, keepdims=True)
        scores += arcs[heads, None] - self._tag_losses(row)
        losses = scores[0, self._ids[word.deprel]] - scores
        return [
            Repair(own[at], word.id, head, self._tagger.relations[at])
            for head, own in zip(heads.tolist(), losses, strict=True)
            for at in np.argsort(own)[:_OTHER_RELATIONS]
            if (head, self._tagger.relations[at]) != (word.head, word.deprel)
        ]

    def _relation_scores(self, words: Array | slice, heads: Array) -> Array:
        """[words, relations]"""
        as_dependent, as_head, _, rows, places = self._states
        dependents = as_dependent[rows[words], places[words]]
        (scores,) = self._labeller({"dependents": dependents, "heads": as_head[rows[words], heads]})
        doubted: Array = scores[:, self._tagger.relation_ids] - self._doubts
        return doubted
