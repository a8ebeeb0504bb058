"""A format 1 model: one class each for a word's UPOS, XPOS, whole FEATS and lemma rule."""

import zlib
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from udgraph.conllu import Word
from udgraph.networks.arrays import batches_by_size
from udgraph.parse.folder import CHARACTERS, LABELLER, LEXICON, NETWORK, SEGMENTER, Folder
from udgraph.parse.format1.lexicon import Lexicon
from udgraph.parse.format1.segmenter import Segmenter
from udgraph.parse.hyphens import Mended
from udgraph.parse.segmenter import Token
from udgraph.parse.spelling import spelling_parts
from udgraph.parse.trees import Listener, Scored, StartOdds, attach

_BATCH_PIECES = 512
_SPELLING_BUCKETS = 8192
_SPELLING_FEATURES = 6


class Model:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._segmenter = Segmenter(folder.hashes(CHARACTERS), folder.network(SEGMENTER))
        self._pieces, self._classes = folder.pieces(), folder.tables["classes"]
        self._network, self._labeller = folder.network(NETWORK), folder.network(LABELLER)
        self._lexicons: dict[str, Lexicon] = {}

    def prepare(self, language: str) -> None:
        if language not in self._lexicons:
            with self._folder.reading():
                content = self._folder.json(LEXICON.format(language))
                self._lexicons[language] = Lexicon(**content)

    def graph_labels(self, language: str) -> list[str]:
        return []

    def mend(self, text: str, _language: str) -> Mended:
        """This format knows no line breaks."""
        return Mended(text.replace("\n", " "), {})

    def tokenize(self, texts: Sequence[Mended], language: str) -> list[list[Token]]:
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


@lru_cache(maxsize=30_000)
def _spelling(form: str) -> tuple[int, ...]:
    return tuple(
        1 + zlib.crc32(part.encode(), seed) % (_SPELLING_BUCKETS - 1)
        for seed, part in enumerate(spelling_parts(form)[:_SPELLING_FEATURES])
    )
