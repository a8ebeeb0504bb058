"""Gives words their tags and their tree, by running the network.

What the network sees of a word's spelling: its shape, its ends, and the word itself.
"""

import re
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol

import numpy as np

from udgraph.conllu import Word
from udgraph.models.networks.runtime import (
    Array,
    Inputs,
    Runner,
    batches_by_size,
    padded_stack,
    places_among,
)
from udgraph.models.networks.word_pieces import plain_form
from udgraph.parse.convention import Convention
from udgraph.parse.tag.labelling import Labelling, States
from udgraph.parse.text.line_breaks import without_soft_hyphens
from udgraph.parse.tree.decoding import Listener, Scored, StartOdds, attach

SPELLING_FEATURES = 7

_SHARED_FEATURES = 3
"""The first few mean much the same in any language."""
_REPEATS = re.compile(r"(.)\1{2,}")


def spelling_parts(form: str) -> tuple[str, ...]:
    form = plain_form(form)
    shape = "".join(
        "X" if c.isupper() else "x" if c.isalpha() else "9" if c.isdigit() else c for c in form
    )
    lower = form.lower()
    endings = (lower[-length:] for length in (1, 2, 3, 4))
    return _REPEATS.sub(r"\1\1", shape)[:8], lower[:2], *endings, lower


@lru_cache(maxsize=30_000)
def spelling_hashes(form: str, language: str) -> tuple[int, ...]:
    return tuple(
        zlib.crc32(f"{column}{language * (column >= _SHARED_FEATURES)} {part}".encode())
        for column, part in enumerate(spelling_parts(form))
    )


Forms = Sequence[str]

_BATCH = 512


class Reader(Protocol):
    """Turns words into what the network's lowest layer takes."""

    def size(self, forms: Forms) -> int: ...

    def batch(self, forms: Sequence[Forms]) -> Inputs: ...


@dataclass
class VectorReader:
    """For a network over a frozen encoder."""

    encode: Callable[[Sequence[Forms]], Iterable[Array]]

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
        for row, own, convention in zip(hashes, forms, conventions, strict=True):
            row[1 : len(own) + 1] = [spelling_hashes(form, convention.language) for form in own]
        treebanks, languages = np.array([own.ids for own in conventions], np.int64).T
        return self.reader.batch(forms) | {
            "spellings": places_among(self.known_spellings, hashes),
            "xpos": padded_stack([own.tagger.xpos_ids for own in conventions], 0),
            "lengths": np.array([len(own) + 1 for own in forms], np.int64),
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
        forms = [[without_soft_hyphens(word.form) for word in words] for words in stretches]
        for batch in batches_by_size([self.inputs.reader.size(own) for own in forms], _BATCH):
            inputs = self.inputs.batch([forms[i] for i in batch], [convention] * len(batch))
            tags, xpos, starts, arcs, as_dependent, as_head = self.network(inputs)
            odds = [start_odds[index] for index in batch] if start_odds else None
            words, rows, places, heads = attach([stretches[i] for i in batch], arcs, starts, odds)
            states = States(as_dependent, as_head, arcs, rows, places)
            labelling = Labelling(words, convention, states, self.labeller, tags[rows, places])
            relations = labelling.settle(np.array(heads), xpos[rows, places])
            if listener:
                upos = tags[rows, places][:, convention.tagger.upos_ids]
                listener(Scored(words, arcs[rows, places], relations, upos))
