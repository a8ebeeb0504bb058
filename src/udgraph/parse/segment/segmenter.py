"""Runs the segmenter, which cuts text into tokens and words and says where sentences may end."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise, repeat
from typing import NamedTuple, Self

import numpy as np

from udgraph.models.networks.runtime import Array, Inputs, Runner, places_among
from udgraph.parse.segment.characters import (
    WINDOW,
    character_batch,
    codes_of,
    feature_hashes,
    read_windows,
    shape_hashes,
    spaces_of,
)
from udgraph.parse.segment.multiword import Splitter
from udgraph.parse.segment.skimming import skim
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

_SKIMMED_WINDOW = 800
"""Longer ones overlap less. Other models keep the length on which their output depends."""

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
        plain: frozenset[str] = frozenset(),
    ) -> list[list[Token]]:
        """The tokens of each text. `ids` are those of the treebank and of its language.

        With `plain` words, the network skims the texts. It cannot also `encode` them.
        """
        # Training rows start anywhere, so only a space tells the network that a word starts.
        joined = "".join([f" {source.text}\0" for source in texts])
        edges = np.cumsum([0, *[len(source.text) + 2 for source in texts]])
        places = np.flatnonzero(skim(joined, plain)) if plain else np.arange(len(joined))
        features = features_of(
            codes_of(joined)[places].tobytes().decode("utf-32-le"),
            self.known_features,
            np.concatenate([source.break_features() for source in texts]),
        )
        encoded = encode([s.text.replace("\n", " ") for s in texts]) if encode else repeat(None)
        bounds = places.searchsorted(edges)
        rows = [
            SegmenterInput(features[start : stop - 1], _after_space(pieces), *ids)
            for (start, stop), pieces in zip(pairwise(bounds.tolist()), encoded, strict=False)
        ]
        outputs = self.read(rows, _SKIMMED_WINDOW if plain else WINDOW)
        found = _Findings.of(outputs, np.delete(places, bounds[1:] - 1), joined, splitter)
        return [
            _tokens(source, splitter, found, start + 1)
            for source, start in zip(texts, edges.tolist(), strict=False)
        ]

    def read(self, rows: Sequence[SegmenterInput], window: int = WINDOW) -> list[list[Array]]:
        """For each character: the odds of a token's end, edits' scores, and a sentence's odds."""
        return read_windows(
            self.network,
            [len(row.features) for row in rows],
            lambda parts: row_batch([rows[index].part(seen) for index, seen in parts], self.width),
            window,
        )


def _after_space(pieces: PieceVectors | None) -> PieceVectors | None:
    return pieces and (pieces[0], np.insert(pieces[1], 0, pieces[1][0]))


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
    holders, places = np.zeros((2, *inputs["features"].shape[:2]), np.int64)
    vectors, count = [np.zeros((1, width), np.int8)], 1
    for number, row in enumerate(rows):
        if row.pieces:
            states, piece_of = row.pieces
            edges = np.diff(piece_of, prepend=-1, append=-1) != 0
            vectors.append(states[piece_of[0] : piece_of[-1] + 1])
            holders[number, : len(piece_of)] = piece_of - piece_of[0] + count
            places[number, : len(piece_of)] = 1 + 2 * edges[:-1] + edges[1:]
            count += len(vectors[-1])
    return inputs | {
        "vectors": np.concatenate(vectors),
        "holders": holders,
        "piece_places": places,
        "treebanks": np.array([row.treebank for row in rows], np.int64),
        "languages": np.array([row.language for row in rows], np.int64),
    }


class _Findings(NamedTuple):
    """For each character of a batch's texts."""

    ends: Array
    """Whether a token ends with it."""
    edits: bytes
    sentence_odds: Array

    @classmethod
    def of(cls, outputs: list[list[Array]], places: Array, text: str, splitter: Splitter) -> Self:
        """The network has read the characters at `places`."""
        token_odds, edit_scores, odds = map(np.concatenate, zip(*outputs, strict=True))
        spaces = spaces_of(text.replace("\n", " "))
        ends, edits = spaces[1:].copy(), np.zeros(len(text), np.uint8)
        sentence_odds = np.full(len(text), -np.inf, np.float32)
        ends[places], edits[places] = token_odds > 0, edit_scores.argmax(1)
        sentence_odds[places] = odds
        if not splitter.spaces_in_tokens:
            ends |= spaces[1:]
        return cls(ends & ~spaces[:-1], edits.tobytes(), sentence_odds)


def _tokens(source: Dehyphenated, splitter: Splitter, found: _Findings, first: int) -> list[Token]:
    text, span = source.text.replace("\n", " "), slice(first, first + len(source.text))
    ends, edits, sentence_odds = found.ends[span], found.edits[span], found.sentence_odds[span]
    ends[-1] = True
    _keep_addresses(text, ends)
    keep_characters(text, ends)
    (places,) = ends.nonzero()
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
