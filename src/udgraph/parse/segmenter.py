"""Cuts text into tokens and words, and says where its sentences may end."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import NamedTuple

import numpy as np

from udgraph.networks.arrays import Array, Inputs, Runner, padded_stack, places_among
from udgraph.parse.characters import (
    character_batch,
    feature_hashes,
    read_windows,
    shape_hashes,
    spaces_of,
)
from udgraph.parse.contractions import Splitter
from udgraph.parse.hyphens import Mended
from udgraph.parse.line_breaks import break_hashes, mark_breaks
from udgraph.parse.unbreakable import keep_addresses, keep_characters, keep_words

SURE_END = 4.0
"""In log-odds. Below it, the parser has a vote on the end of a sentence."""
PIECE_PLACES = 5
"""A character is in no piece, or inside one, or its last, its first, or its only character."""

Pieces = tuple[Array, Array]
"""The encoder's vectors for the pieces of a text, and the piece that holds each character."""


class Token(NamedTuple):
    form: str
    words: Sequence[str]
    """As the networks read them: without the hyphens that break a word."""
    end_odds: float
    """The log-odds that a sentence ends with this token."""


class Row(NamedTuple):
    """A stretch of characters, as the network reads it."""

    features: Array
    pieces: Pieces | None
    treebank: int
    language: int

    def part(self, span: slice) -> "Row":
        pieces = self.pieces and (self.pieces[0], self.pieces[1][span])
        return self._replace(features=self.features[span], pieces=pieces)


def features_of(text: str, known: Array, breaks: Array | None = None) -> Array:
    """[characters, CHARACTER_FEATURES] for a tidy text: rows of the network's table."""
    flat = text.replace("\n", " ")
    features = places_among(known, feature_hashes(flat))
    wide = features[:, -2:]
    wide[wide == 0] = places_among(known, shape_hashes(flat)[wide == 0])
    if "\n" in text:
        mark_breaks(features, text, break_hashes(text) if breaks is None else breaks, known)
    return features


def row_batch(rows: Sequence[Row], width: int) -> Inputs:
    """`vectors` [P, width] holds the pieces of all rows, after zeros for what is in no piece.

    `holders` and `piece_places`, [B, T], give each character's piece and its place in that.
    """
    inputs = character_batch([row.features for row in rows])
    vectors, holders, places, count = [np.zeros((1, width), np.int8)], [], [], 1
    for row in rows:
        if row.pieces:
            states, own = row.pieces
            edges = np.diff(own, prepend=-1, append=-1) != 0
            vectors.append(states[own[0] : own[-1] + 1])
            holders.append(own - own[0] + count)
            places.append(1 + 2 * edges[:-1] + edges[1:])
            count += len(vectors[-1])
        else:
            holders.append(np.zeros(len(row.features)))
            places.append(holders[-1])
    return inputs | {
        "vectors": np.concatenate(vectors),
        "holders": padded_stack(holders, 0),
        "piece_places": padded_stack(places, 0),
        "treebanks": np.array([row.treebank for row in rows], np.int64),
        "languages": np.array([row.language for row in rows], np.int64),
    }


@dataclass
class Segmenter:
    known_features: Array
    network: Runner
    width: int
    """Of the encoder's vectors."""

    def tokenize(
        self,
        texts: Sequence[Mended],
        ids: tuple[int, int],
        splitter: Splitter,
        encode: Callable[[Sequence[str]], Iterable[Pieces]] | None,
    ) -> list[list[Token]]:
        """The tokens of each text. `ids` are those of the treebank and of its language."""
        rows, flat = [], [text.replace("\n", " ") for text, _, _ in texts]
        for mended, own in zip(texts, encode(flat) if encode else repeat(None), strict=False):
            # Training rows start anywhere, so only a space tells the network that a word starts.
            features = features_of(" " + mended.text, self.known_features, mended.breaks)
            rows.append(Row(features, own and (own[0], np.insert(own[1], 0, own[1][0])), *ids))
        outputs = ([output[1:] for output in own] for own in self.read(rows))
        return [_tokens(text, splitter, *own) for text, own in zip(texts, outputs, strict=True)]

    def read(self, rows: Sequence[Row]) -> list[list[Array]]:
        """For each character: the odds of a token's end, edits' scores, and a sentence's odds."""
        return read_windows(
            self.network,
            [len(row.features) for row in rows],
            lambda parts: row_batch([rows[index].part(seen) for index, seen in parts], self.width),
        )


def _tokens(
    mended: Mended, splitter: Splitter, token_odds: Array, edit_scores: Array, sentence_odds: Array
) -> list[Token]:
    text = mended.text.replace("\n", " ")
    spaces, ends = spaces_of(text), token_odds > 0
    if not splitter.spaces_in_tokens:
        ends |= spaces[1:]
    ends &= ~spaces[:-1]
    ends[-1] = True
    keep_addresses(text, ends)
    keep_words(text, ends, splitter.is_whole_word)
    keep_characters(text, ends)
    places, edits = np.flatnonzero(ends), edit_scores.argmax(1).astype(np.uint8).tobytes()
    tokens: list[Token] = []
    start = 0
    for end, odds in zip((places + 1).tolist(), sentence_odds[places].tolist(), strict=True):
        start += text[start] == " "
        form = text[start:end]
        if odds > 0 and mended.text.startswith("\n", end):
            odds += SURE_END  # The parser cannot see the line break, so it gets no veto.
        own = edits[start:end]
        words = splitter.words(form, own) if any(own) else splitter.unedited(form)
        tokens.append(Token(mended.written(start, end) if mended.hyphens else form, words, odds))
        start = end
    return tokens
