"""Cuts text into tokens and words, and says where its sentences may end."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from udgraph.networks.arrays import Array, Inputs, Runner, places_among
from udgraph.parse.characters import (
    character_batch,
    feature_hashes,
    read_windows,
    spaces_of,
)
from udgraph.parse.format1.lexicon import Lexicon
from udgraph.parse.segmenter import Token
from udgraph.parse.unbreakable import keep_characters


class Boundary(IntEnum):
    """What ends with a character."""

    NOTHING = 0
    TOKEN = 1
    WORD = 2
    """A word within a multiword token: the "o" of "don't"."""
    CONTRACTION = 3
    """A multiword token whose words do not spell it: French "du"."""


@dataclass
class Segmenter:
    known_features: Array
    network: Runner

    def tokenize(self, texts: Sequence[str], language: int, lexicon: Lexicon) -> list[list[Token]]:
        features = [places_among(self.known_features, feature_hashes(text)) for text in texts]

        def inputs(parts: list[tuple[int, slice]]) -> Inputs:
            rows = character_batch([features[index][seen] for index, seen in parts])
            return rows | {"languages": np.full(len(parts), language, np.int64)}

        outputs = read_windows(self.network, [len(text) for text in texts], inputs)
        return [
            _tokens(text, scores.argmax(axis=-1), odds, lexicon)
            for text, (scores, odds) in zip(texts, outputs, strict=True)
        ]


def _tokens(text: str, boundaries: Array, odds: Array, lexicon: Lexicon) -> list[Token]:
    spaces = spaces_of(text)
    boundaries[spaces[:-1]] = Boundary.NOTHING
    open_ended = boundaries == Boundary.WORD
    if not lexicon.spaces_in_tokens:
        open_ended |= boundaries == Boundary.NOTHING
    boundaries[open_ended & spaces[1:]] = Boundary.TOKEN
    boundaries[-1] = Boundary.CONTRACTION if boundaries[-1] == Boundary.CONTRACTION else 1
    ends = boundaries > 0
    keep_characters(text, ends)
    boundaries[ends & (boundaries == Boundary.NOTHING)] = Boundary.TOKEN
    places = np.flatnonzero(ends)
    tokens: list[Token] = []
    words: list[str] = []
    start = 0
    for end, boundary, end_odds in zip(
        (places + 1).tolist(), boundaries[places].tolist(), odds[places].tolist(), strict=True
    ):
        words.append(text[start:end].lstrip(" "))
        start = end
        if boundary == Boundary.WORD:
            continue
        form = "".join(words)
        if " " in form:  # A multiword token may hold no space.
            tokens += [Token(word, (word,), -np.inf) for word in words[:-1]]
            form, words = words[-1], words[-1:]
        elif boundary == Boundary.CONTRACTION:
            words = lexicon.expand(form)
        tokens.append(Token(form, words if len(words) > 1 else (form,), end_odds))
        words = []
    return tokens
