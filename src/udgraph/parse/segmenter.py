"""Cuts text into tokens and words, and says where its sentences may end."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from udgraph.parse.characters import WINDOW, Boundary, character_batch, feature_ids
from udgraph.parse.encoding import Array, Runner, batches_by_size, windows
from udgraph.parse.lexicon import Lexicon

_BATCH_CHARACTERS = 8000
_JOINER = "\u200d"


class Token(NamedTuple):
    form: str
    words: Sequence[str]
    end_odds: float
    """The log-odds that a sentence ends with this token."""


@dataclass
class Segmenter:
    known_features: Array
    network: Runner

    def tokenize(self, texts: Sequence[str], language: int, lexicon: Lexicon) -> list[list[Token]]:
        """The tokens of each text. Every text has a visible character."""
        plain = [" ".join(text.split()) for text in texts]
        return [
            _tokens(text, boundaries, odds, lexicon)
            for text, (boundaries, odds) in zip(plain, self.predict(plain, language), strict=True)
        ]

    def predict(self, texts: Sequence[str], language: int) -> list[tuple[Array, Array]]:
        """For each character of each text, its `Boundary` and the log-odds of a sentence's end."""
        features = [feature_ids(text, self.known_features) for text in texts]
        results = [(np.empty(len(t), np.int64), np.empty(len(t), np.float32)) for t in texts]
        parts = [(i, *part) for i, text in enumerate(texts) for part in windows(len(text), WINDOW)]
        sizes = [seen.stop - seen.start for _, seen, _ in parts]
        for batch in batches_by_size(sizes, _BATCH_CHARACTERS):
            chosen = [parts[index] for index in batch]
            rows = [features[index][seen] for index, seen, _ in chosen]
            scores, odds = self.network(character_batch(rows, [language] * len(rows)))
            boundaries = scores.argmax(axis=-1)
            for row, (index, seen, kept) in enumerate(chosen):
                inner = slice(kept.start - seen.start, kept.stop - seen.start)
                results[index][0][kept] = boundaries[row, inner]
                results[index][1][kept] = odds[row, inner]
        return results


def _tokens(text: str, boundaries: Array, odds: Array, lexicon: Lexicon) -> list[Token]:
    spaces = np.frombuffer((text + " ").encode("utf-32-le"), np.uint32) == ord(" ")
    boundaries[spaces[:-1]] = Boundary.NOTHING
    open_ended = boundaries == Boundary.WORD
    if not lexicon.spaces_in_tokens:
        open_ended |= boundaries == Boundary.NOTHING
    boundaries[open_ended & spaces[1:]] = Boundary.TOKEN
    boundaries[-1] = Boundary.CONTRACTION if boundaries[-1] == Boundary.CONTRACTION else 1
    places = np.flatnonzero(boundaries)
    tokens: list[Token] = []
    words: list[str] = []
    start, is_ascii = 0, text.isascii()
    for end, boundary, end_odds in zip(
        (places + 1).tolist(), boundaries[places].tolist(), odds[places].tolist(), strict=True
    ):
        if not is_ascii and _is_within_character(text, end):
            continue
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


def _is_within_character(text: str, place: int) -> bool:
    """Whether a cut here would part a letter from its marks, or an emoji from its modifiers."""
    if place == len(text) or text[place] == " ":
        return False
    before, after = text[place - 1], text[place]
    return (
        _JOINER in (before, after)
        or "\U0001f3fb" <= after <= "\U0001f3ff"
        or unicodedata.category(after)[0] == "M"
    )
