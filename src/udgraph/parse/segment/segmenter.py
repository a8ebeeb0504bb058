"""Runs the segmenter, which cuts text into tokens and words and says where sentences may end."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import NamedTuple

import numpy as np

from udgraph.models.networks.runtime import Array, Inputs, Runner, padded_stack, places_among
from udgraph.parse.segment.characters import (
    character_batch,
    feature_hashes,
    read_windows,
    shape_hashes,
    spaces_of,
)
from udgraph.parse.segment.multiword import Splitter
from udgraph.parse.text.line_breaks import Dehyphenated, break_hashes, mark_breaks

_BOUND = r"(?<=[^ ])[\p{M}\p{Emoji_Modifier}\u200d]|(?<=\u200d)[^ ]"
"""A character that no token starts with."""
_EMOJI = r"(?=[\p{Extended_Pictographic}\p{Regional_Indicator}]|[#*0-9]\ufe0f?\u20e3)\X"
_ADDRESS = re.compile(
    r"\b(https?://[\w./?=&%#~+:;,@-]{0,2000}[\w/]|[\w.+-]{1,64}@[\w-]{1,63}(\.[\w-]{1,63})+)",
    re.ASCII,
)


SURE_END = 4.0
"""In log-odds. Below it, the parser has a vote on the end of a sentence."""
PIECE_PLACES = 5
"""A character is in no piece, or inside one, or its last, its first, or its only character."""

PieceVectors = tuple[Array, Array]
"""The encoder's vectors for the pieces of a text, and the piece that holds each character."""


class Token(NamedTuple):
    form: str
    words: Sequence[str]
    """As the networks read them: without the hyphens that break a word."""
    end_odds: float
    """The log-odds that a sentence ends with this token."""


class SegmenterInput(NamedTuple):
    """A stretch of characters, as the network reads it."""

    features: Array
    pieces: PieceVectors | None
    treebank: int
    language: int

    def part(self, span: slice) -> "SegmenterInput":
        pieces = self.pieces and (self.pieces[0], self.pieces[1][span])
        return self._replace(features=self.features[span], pieces=pieces)


@dataclass
class Segmenter:
    known_features: Array
    network: Runner
    width: int
    """Of the encoder's vectors."""

    def tokenize(
        self,
        texts: Sequence[Dehyphenated],
        ids: tuple[int, int],
        splitter: Splitter,
        encode: Callable[[Sequence[str]], Iterable[PieceVectors]] | None,
    ) -> list[list[Token]]:
        """The tokens of each text. `ids` are those of the treebank and of its language."""
        rows, flat = [], [text.replace("\n", " ") for text, _, _ in texts]
        for source, pieces in zip(texts, encode(flat) if encode else repeat(None), strict=False):
            # Training rows start anywhere, so only a space tells the network that a word starts.
            features = features_of(" " + source.text, self.known_features, source.breaks)
            rows.append(
                SegmenterInput(
                    features, pieces and (pieces[0], np.insert(pieces[1], 0, pieces[1][0])), *ids
                )
            )
        outputs = ([output[1:] for output in scores] for scores in self.read(rows))
        return [
            _tokens(text, splitter, *scores) for text, scores in zip(texts, outputs, strict=True)
        ]

    def read(self, rows: Sequence[SegmenterInput]) -> list[list[Array]]:
        """For each character: the odds of a token's end, edits' scores, and a sentence's odds."""
        return read_windows(
            self.network,
            [len(row.features) for row in rows],
            lambda parts: row_batch([rows[index].part(seen) for index, seen in parts], self.width),
        )


def features_of(text: str, known: Array, breaks: Array | None = None) -> Array:
    """[characters, CHARACTER_FEATURES] for a tidy text: rows of the network's table."""
    flat = text.replace("\n", " ")
    features = places_among(known, feature_hashes(flat))
    wide = features[:, -2:]
    wide[wide == 0] = places_among(known, shape_hashes(flat)[wide == 0])
    if "\n" in text:
        mark_breaks(features, text, break_hashes(text) if breaks is None else breaks, known)
    return features


def row_batch(rows: Sequence[SegmenterInput], width: int) -> Inputs:
    """`vectors` [P, width] holds the pieces of all rows, after zeros for what is in no piece.

    `holders` and `piece_places`, [B, T], give each character's piece and its place in that.
    """
    inputs = character_batch([row.features for row in rows])
    vectors, holders, places, count = [np.zeros((1, width), np.int8)], [], [], 1
    for row in rows:
        if row.pieces:
            states, piece_of = row.pieces
            edges = np.diff(piece_of, prepend=-1, append=-1) != 0
            vectors.append(states[piece_of[0] : piece_of[-1] + 1])
            holders.append(piece_of - piece_of[0] + count)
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


def _tokens(
    source: Dehyphenated,
    splitter: Splitter,
    token_odds: Array,
    edit_scores: Array,
    sentence_odds: Array,
) -> list[Token]:
    text = source.text.replace("\n", " ")
    spaces, ends = spaces_of(text), token_odds > 0
    if not splitter.spaces_in_tokens:
        ends |= spaces[1:]
    ends &= ~spaces[:-1]
    ends[-1] = True
    _keep_addresses(text, ends)
    keep_characters(text, ends)
    places, edits = np.flatnonzero(ends), edit_scores.argmax(1).astype(np.uint8).tobytes()
    tokens: list[Token] = []
    start = 0
    for end, odds in zip((places + 1).tolist(), sentence_odds[places].tolist(), strict=True):
        start += text[start] == " "
        form = text[start:end]
        if odds > 0 and source.text.startswith("\n", end):
            odds += SURE_END  # The parser cannot see the line break, so it gets no veto.
        token_edits = edits[start:end]
        words = splitter.words(form, token_edits) if any(token_edits) else splitter.unedited(form)
        tokens.append(Token(source.written(start, end) if source.hyphens else form, words, odds))
        start = end
    return tokens


def keep_characters(text: str, ends: Array) -> None:
    """Make each emoji one token, and leave each letter its marks. `ends` flags each character."""
    if text.isascii():
        return
    import regex

    for match in regex.finditer(_BOUND, text):
        ends[match.start() - 1] = False
    for match in regex.finditer(_EMOJI, text):
        start, end = match.span()
        ends[start:end] = False
        ends[end - 1] = True
        if start and text[start - 1] != " ":
            ends[start - 1] = True


def _keep_addresses(text: str, ends: Array) -> None:
    """No token ends within a web address or an e-mail address."""
    if "@" in text or "://" in text:
        for match in _ADDRESS.finditer(text):
            ends[match.start() : match.end() - 1] = False
