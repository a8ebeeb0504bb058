"""Runs the models of format 1, which the first release wrote. No other file knows that format.

Such a model chooses one class each for a word's UPOS, XPOS, whole FEATS and lemma rule. A lemma
rule is an edit: "studies" becomes "study" by lower-casing and by swapping -ies for -y.
"""

import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import lru_cache
from unicodedata import normalize

import numpy as np

from udgraph.conllu import Word
from udgraph.models.folder import CHARACTERS, LABELLER, LEXICON, NETWORK, SEGMENTER, Folder
from udgraph.models.networks.runtime import Array, Inputs, Runner, batches_by_size, places_among
from udgraph.models.networks.word_pieces import fold_typography
from udgraph.parse.segment.characters import (
    character_batch,
    feature_hashes,
    read_windows,
    spaces_of,
)
from udgraph.parse.segment.segmenter import Token, keep_characters
from udgraph.parse.tag.annotator import spelling_parts
from udgraph.parse.text.line_breaks import Dehyphenated
from udgraph.parse.tree.decoding import Listener, Scored, StartOdds, attach

_CASINGS: dict[str, Callable[[str], str]] = {
    "lower": str.lower,
    "keep": str,
    "title": str.capitalize,
    "upper": str.upper,
}
_WHOLE = "whole"


_LONGEST_ENDING = 12


_BATCH_PIECES = 512
_SPELLING_BUCKETS = 8192
_SPELLING_FEATURES = 6


class Format1Model:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._segmenter = _Format1Segmenter(folder.hashes(CHARACTERS), folder.network(SEGMENTER))
        self._pieces, self._classes = folder.pieces(), folder.tables["classes"]
        self._network, self._labeller = folder.network(NETWORK), folder.network(LABELLER)
        self._lexicons: dict[str, _Format1Lexicon] = {}

    def prepare(self, language: str) -> None:
        if language not in self._lexicons:
            with self._folder.reading():
                content = self._folder.json(LEXICON.format(language))
                self._lexicons[language] = _Format1Lexicon(**content)

    def graph_labels(self, language: str) -> list[str]:
        return []

    def dehyphenate(self, text: str, _language: str) -> Dehyphenated:
        """This format knows no line breaks."""
        return Dehyphenated(text.replace("\n", " "), {})

    def tokenize(self, texts: Sequence[Dehyphenated], language: str) -> list[list[Token]]:
        number = self._folder.manifest.languages.index(language)
        flat = [mended.text for mended in texts]
        return self._segmenter.tokenize(flat, number, self._lexicons[language])

    def annotate(
        self,
        stretches: Sequence[list[Word]],
        language: str,
        start_odds: StartOdds = None,
        listener: Listener = None,
    ) -> None:
        sizes = [self._pieces.size([word.form for word in words]) for words in stretches]
        for batch in batches_by_size(sizes, _BATCH_PIECES):
            odds = [start_odds[index] for index in batch] if start_odds else None
            self._annotate_batch([stretches[index] for index in batch], language, odds, listener)

    def _annotate_batch(
        self, stretches: list[list[Word]], language: str, odds: StartOdds, listener: Listener
    ) -> None:
        number = self._folder.manifest.languages.index(language)
        inputs = self._pieces.batch([[word.form for word in words] for words in stretches])
        spellings = np.zeros((*inputs["first_pieces"].shape, _SPELLING_FEATURES), np.int64)
        for row, words in zip(spellings, stretches, strict=True):
            row[1 : len(words) + 1] = [_spelling(word.form) for word in words]
        inputs |= {
            "spellings": spellings,
            "lengths": np.array([len(words) + 1 for words in stretches], np.int64),
            "languages": np.full(len(stretches), number, np.int64),
        }
        tags, lemma_rules, starts, arcs, as_dependent, as_head = self._network(inputs)
        words, rows, places, heads = attach(stretches, arcs, starts, odds)
        (relations,) = self._labeller(
            {
                "dependents": as_dependent[rows, places],
                "heads": as_head[rows, heads],
                "languages": np.full(len(rows), number, np.int64),
            }
        )
        classes, lexicon = self._classes, self._lexicons[language]
        rule_at = classes["lemma"].__getitem__
        for word, relation, (upos, xpos, feats), rules in zip(
            words,
            relations.argmax(axis=1).tolist(),
            tags[rows, places].tolist(),
            lemma_rules[rows, places].tolist(),
            strict=True,
        ):
            word.upos, word.xpos = classes["upos"][upos], classes["xpos"][xpos]
            word.feats = classes["feats"][feats]
            word.lemma = lexicon.lemma(word.form, word.upos, map(rule_at, rules))
            word.deprel = classes["deprel"][relation] if word.head else "root"
        if listener:
            listener(Scored(words, arcs[rows, places], relations, None))


@dataclass
class _Format1Lexicon:
    lemmas: dict[str, dict[str, str]] = field(default_factory=dict)
    """By UPOS and form, where the treebank leaves little doubt."""
    expansions: dict[str, list[str]] = field(default_factory=dict)
    """The words that a token's ending stands for, where they do not simply spell it."""
    spaces_in_tokens: bool = False

    def lemma(self, form: str, upos: str, rules: Iterable[str]) -> str:
        """The remembered lemma, or else the result of the first rule that fits."""
        known = self.lemmas.get(upos)
        if known and (lemma := known.get(form) or known.get(fold_typography(form))):
            return lemma
        lemma = next(filter(None, (_apply_rule(rule, form) for rule in rules)), form)
        return normalize("NFC", " ".join(lemma.split())) or form

    def expand(self, token: str) -> list[str]:
        """The words of a multiword token, by its longest known ending."""
        for start in range(max(len(token) - _LONGEST_ENDING, 0), len(token)):
            words = self.expansions.get(token[start:].lower())
            if words and (first := token[:start] + words[0]):
                if token[0].isupper():
                    first = first[0].upper() + first[1:]
                return [normalize("NFC", word) for word in (first, *words[1:])]
        return [token]


def _apply_rule(rule: str, form: str) -> str | None:
    """The lemma that a rule makes of a form, or None if the rule does not fit it.

    A rule is a casing, an old and a new prefix, and an old and a new suffix, joined by tabs.
    """
    casing, old_prefix, prefix, old_suffix, suffix = rule.split("\t")
    if casing == _WHOLE:
        return suffix
    cased = _CASINGS[casing](form)
    stem = cased[len(old_prefix) : len(cased) - len(old_suffix)]
    if stem and old_prefix + stem + old_suffix == cased:
        return prefix + stem + suffix
    return None


class _Boundary(IntEnum):
    """What ends with a character."""

    NOTHING = 0
    TOKEN = 1
    WORD = 2
    """A word within a multiword token: the "o" of "don't"."""
    CONTRACTION = 3
    """A multiword token whose words do not spell it: French "du"."""


@dataclass
class _Format1Segmenter:
    known_features: Array
    network: Runner

    def tokenize(
        self, texts: Sequence[str], language: int, lexicon: _Format1Lexicon
    ) -> list[list[Token]]:
        features = [places_among(self.known_features, feature_hashes(text)) for text in texts]

        def inputs(parts: list[tuple[int, slice]]) -> Inputs:
            rows = character_batch([features[index][seen] for index, seen in parts])
            return rows | {"languages": np.full(len(parts), language, np.int64)}

        outputs = read_windows(self.network, [len(text) for text in texts], inputs)
        return [
            _tokens(text, scores.argmax(axis=-1), odds, lexicon)
            for text, (scores, odds) in zip(texts, outputs, strict=True)
        ]


def _tokens(text: str, boundaries: Array, odds: Array, lexicon: _Format1Lexicon) -> list[Token]:
    spaces = spaces_of(text)
    boundaries[spaces[:-1]] = _Boundary.NOTHING
    open_ended = boundaries == _Boundary.WORD
    if not lexicon.spaces_in_tokens:
        open_ended |= boundaries == _Boundary.NOTHING
    boundaries[open_ended & spaces[1:]] = _Boundary.TOKEN
    boundaries[-1] = _Boundary.CONTRACTION if boundaries[-1] == _Boundary.CONTRACTION else 1
    ends = boundaries > 0
    keep_characters(text, ends)
    boundaries[ends & (boundaries == _Boundary.NOTHING)] = _Boundary.TOKEN
    places = np.flatnonzero(ends)
    tokens: list[Token] = []
    words: list[str] = []
    start = 0
    for end, boundary, end_odds in zip(
        (places + 1).tolist(), boundaries[places].tolist(), odds[places].tolist(), strict=True
    ):
        words.append(text[start:end].lstrip(" "))
        start = end
        if boundary == _Boundary.WORD:
            continue
        form = "".join(words)
        if " " in form:  # A multiword token may hold no space.
            tokens += [Token(word, (word,), -np.inf) for word in words[:-1]]
            form, words = words[-1], words[-1:]
        elif boundary == _Boundary.CONTRACTION:
            words = lexicon.expand(form)
        tokens.append(Token(form, words if len(words) > 1 else (form,), end_odds))
        words = []
    return tokens


@lru_cache(maxsize=30_000)
def _spelling(form: str) -> tuple[int, ...]:
    return tuple(
        1 + zlib.crc32(part.encode(), seed) % (_SPELLING_BUCKETS - 1)
        for seed, part in enumerate(spelling_parts(form)[:_SPELLING_FEATURES])
    )
