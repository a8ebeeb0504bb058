"""Runs the parser's network, and gives words their tags, heads and relations from its scores."""

import re
import zlib
from array import array
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from itertools import pairwise, repeat
from typing import ClassVar, NamedTuple, Protocol

import numpy as np

from udgraph.conllu import Word, universal
from udgraph.models.networks.runtime import (
    Array,
    Inputs,
    Runner,
    batches_by_size,
    padded_join,
    padded_stack,
    places_among,
)
from udgraph.models.networks.word_pieces import Translation, plain_form
from udgraph.parse.convention import Convention
from udgraph.parse.tag.tagger import BARRED
from udgraph.parse.text.line_breaks import without_soft_hyphens
from udgraph.parse.tree.decoding import Listener, Scored, StartOdds, attach
from udgraph.parse.tree.validity import MOST_LOSS, Repair, repair

SPELLING_FEATURES = 7

_SHARED_FEATURES = 3
"""The first few mean much the same in any language."""
_REPEATS = re.compile(r"(.)(?=\1\1)")
"""All but the last two characters of a run."""
_SHAPES = Translation(
    lambda c: "X" if c.isupper() else "x" if c.isalpha() else "9" if c.isdigit() else c
)


Forms = Sequence[str]

_BATCH = 384
"""In pieces or words. The network's states then stay in the processor's cache."""
_GROUP, _GROUP_SCORES = 1600, 400_000
"""Batches are labelled together, up to so many words, and so many scores of their bundles."""
_NO_SCORE = -1e4

_OTHER_HEADS = 4
_OTHER_RELATIONS = 3
_AUXILIARY_MARGIN = 5.0
"""In log-odds. A word that is less likely an auxiliary hardly ever ends as one."""
_ORPHAN_PENALTY = 2.0
"""In log-odds. An `orphan` makes the graph invent a predicate, so a false one costs the most."""


class Reader(Protocol):
    """Turns words into what the network's lowest layer takes."""

    most_padding: ClassVar[int]
    """As much as takes the time of one more batch."""

    def size(self, forms: Forms) -> int: ...

    def batch(self, forms: Sequence[Forms]) -> Inputs: ...


@dataclass
class VectorReader:
    """For a network over a frozen encoder."""

    encode: Callable[[Sequence[Forms]], Iterable[Array]]
    most_padding: ClassVar[int] = 160  # The encoder pads nothing.

    def size(self, forms: Forms) -> int:
        return len(forms) + 1

    def batch(self, forms: Sequence[Forms]) -> Inputs:
        """`vectors` [B, N + 1, vectors of a word, width]. The root's are zeros."""
        rows = list(self.encode(forms))
        vectors = np.zeros((len(rows), max(map(len, rows)) + 1, *rows[0].shape[1:]), np.int8)
        for target, row in zip(vectors, rows, strict=True):
            target[1 : len(row) + 1] = row
        return {"vectors": vectors}


@dataclass
class WordInputs:
    """Makes the network's input, in the same way for training and for parsing."""

    reader: Reader
    known_spellings: Array

    def batch(self, forms: Sequence[Forms], conventions: Sequence[Convention]) -> Inputs:
        """Adds `spellings` [B, N + 1, SPELLING_FEATURES], and `xpos` [B, X]: the tags to score."""
        hashes = np.zeros((len(forms), max(map(len, forms)) + 1, SPELLING_FEATURES), np.uint32)
        for row, stretch, convention in zip(hashes, forms, conventions, strict=True):
            spelled = b"".join(map(_packed_spelling, stretch, repeat(convention.language)))
            row[1 : len(stretch) + 1] = np.frombuffer(spelled, (np.uint32, SPELLING_FEATURES))
        treebanks, languages = np.array([convention.ids for convention in conventions], np.int64).T
        return self.reader.batch(forms) | {
            "spellings": places_among(self.known_spellings, hashes),
            "xpos": padded_stack([convention.tagger.xpos_ids for convention in conventions], 0),
            "lengths": np.array([len(stretch) + 1 for stretch in forms], np.int64),
            "treebanks": treebanks.copy(),
            "languages": languages.copy(),
        }


@dataclass
class Annotator:
    inputs: WordInputs
    network: Runner
    labeller: Runner

    def annotate(
        self,
        stretches: Sequence[list[Word]],
        convention: Convention,
        start_odds: StartOdds = None,
        listener: Listener = None,
    ) -> None:
        """Annotate stretches of words in place: each as one sentence, without `start_odds`."""
        forms: list[Forms] = [
            [without_soft_hyphens(word.form) for word in words] for words in stretches
        ]
        sizes = list(map(self.inputs.reader.size, forms))
        budget = max(min(_GROUP_SCORES // len(convention.tagger.bundles), _GROUP), _BATCH)
        for group in batches_by_size(sizes, budget):
            tags, xpos, starts, arcs, as_dependent, as_head = self._read(
                [forms[i] for i in group], [sizes[i] for i in group], convention
            )
            odds = [start_odds[index] for index in group] if start_odds else None
            words, rows, places, heads = attach([stretches[i] for i in group], arcs, starts, odds)
            states = _States(as_dependent, as_head, arcs, rows, places)
            labelling = _Labelling(words, convention, states, self.labeller, tags[rows, places])
            relations = labelling.settle(np.array(heads), xpos[rows, places])
            if listener:
                upos = tags[rows, places][:, convention.tagger.upos_ids]
                listener(Scored(words, arcs[rows, places], relations, upos))

    def _read(self, forms: list[Forms], sizes: list[int], convention: Convention) -> list[Array]:
        """The network's outputs for stretches in order of size, as if they were one batch."""
        batches = [
            self.inputs.batch([forms[i] for i in batch], [convention] * len(batch))
            for batch in batches_by_size(sizes, _BATCH, self.inputs.reader.most_padding)
        ]
        outputs = map(self.network, batches)
        return [padded_join(parts, _NO_SCORE) for parts in zip(*outputs, strict=True)]


class _States(NamedTuple):
    """The network's view of each stretch, [B, N + 1, ...], and where each word is in it."""

    as_dependent: Array
    as_head: Array
    arcs: Array
    rows: Array
    places: Array


class _Labelling:
    """Chooses a batch's relations and tags together, so that they agree and UD's rules hold."""

    def __init__(
        self,
        words: list[Word],
        convention: Convention,
        states: _States,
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
        self._penalties = _ORPHAN_PENALTY * (np.array(self._tagger.relations) == "orphan")

    def settle(self, heads: Array, xpos_scores: Array) -> Array:
        """`heads` are places in the stretches. Returns the scores of the arcs' relations."""
        words, tagger, scores = self._words, self._tagger, self._bundle_scores
        self._penalise_unknown_auxiliaries()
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

    def _penalise_unknown_auxiliaries(self) -> None:
        """A word is an auxiliary, or a copula, only if the treebank has its lemma as one."""
        tagger, scores = self._tagger, self._bundle_scores
        columns = np.flatnonzero(tagger.upos == "AUX")
        if len(columns):
            auxiliary = scores[:, columns]
            for row in np.flatnonzero(
                auxiliary.max(1) > scores.max(1) - _AUXILIARY_MARGIN
            ).tolist():
                _, feats = tagger.bundles[columns[auxiliary[row].argmax()]]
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
            Repair(by_relation[at], word.id, head, self._tagger.relations[at])
            for head, by_relation in zip(heads.tolist(), losses, strict=True)
            for at in np.argsort(by_relation)[:_OTHER_RELATIONS]
            if (head, self._tagger.relations[at]) != (word.head, word.deprel)
        ]

    def _relation_scores(self, words: Array | slice, heads: Array) -> Array:
        """[words, relations]"""
        as_dependent, as_head, _, rows, places = self._states
        dependents = as_dependent[rows[words], places[words]]
        (scores,) = self._labeller({"dependents": dependents, "heads": as_head[rows[words], heads]})
        penalised: Array = scores[:, self._tagger.relation_ids] - self._penalties
        return penalised


def spelling_parts(form: str) -> tuple[str, ...]:
    """What the network sees of a word's spelling: its shape, its ends, and the word itself."""
    form = plain_form(form)
    shape, lower = _REPEATS.sub("", form.translate(_SHAPES)), form.lower()
    return shape[:8], lower[:2], lower[-1:], lower[-2:], lower[-3:], lower[-4:], lower


def spelling_hashes(form: str, language: str) -> list[int]:
    return list(map(zlib.crc32, map(str.encode, spelling_parts(form)), _seeds(language)))


@cache
def _seeds(language: str) -> list[int]:
    """The hashes of what sets each feature apart from the others."""
    names = (f"{n}{language * (n >= _SHARED_FEATURES)} " for n in range(SPELLING_FEATURES))
    return [zlib.crc32(name.encode()) for name in names]


@lru_cache(maxsize=30_000)
def _packed_spelling(form: str, language: str) -> bytes:
    return array("I", spelling_hashes(form, language)).tobytes()
