"""Gives words their tags, lemmas and tree, by running the network."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from udgraph.conllu import Word
from udgraph.parse.decoding import best_tree
from udgraph.parse.encoding import Array, EncodedSentence, InputEncoder, Runner, batches_by_size
from udgraph.parse.lexicon import Lexicon

Classes = dict[str, list[str]]
"""The values that the network chooses from, for `upos`, `xpos`, `feats`, `lemma` and `deprel`."""


@dataclass
class Annotator:
    encoder: InputEncoder
    classes: Classes
    network: Runner
    labeller: Runner
    batch_pieces: int = 512

    def annotate(
        self,
        stretches: Sequence[list[Word]],
        language: int,
        lexicon: Lexicon,
        start_odds: Sequence[list[float]] | None = None,
    ) -> None:
        """Annotate stretches of words in place, each as one sentence.

        `start_odds` gives, for each word, prior log-odds that a new sentence starts there. Where
        the network's own log-odds tip them over zero, the ids and the heads start again at 1.
        """
        encoded = [self.encoder.sentence([w.form for w in words], language) for words in stretches]
        for batch in batches_by_size([stretch.size for stretch in encoded], self.batch_pieces):
            self._annotate_batch(
                [stretches[index] for index in batch],
                [encoded[index] for index in batch],
                lexicon,
                [start_odds[index] for index in batch] if start_odds else None,
            )

    def _annotate_batch(
        self,
        stretches: list[list[Word]],
        encoded: list[EncodedSentence],
        lexicon: Lexicon,
        start_odds: list[list[float]] | None,
    ) -> None:
        inputs = self.encoder.batch(encoded)
        tags, lemma_rules, starts, arcs, as_dependent, as_head = self.network(inputs)
        heads: list[int] = []
        for row, words in enumerate(stretches):
            breaks = []
            if start_odds:
                odds = starts[row, 2 : len(words) + 1] + start_odds[row][1:]
                breaks = (np.flatnonzero(odds > 0) + 1).tolist()
            for start, stop in pairwise([0, *breaks, len(words)]):
                heads += _attach(words, start, stop, arcs[row])
        is_word = np.arange(arcs.shape[1]) < inputs["lengths"][:, None]
        is_word[:, 0] = False
        rows, places = np.nonzero(is_word)
        (relations,) = self.labeller(
            {
                "dependents": as_dependent[rows, places],
                "heads": as_head[rows, heads],
                "languages": np.full(len(rows), encoded[0].language, np.int64),
            }
        )
        classes = self.classes
        rule_at = classes["lemma"].__getitem__
        for word, relation, (upos, xpos, feats), rules in zip(
            (word for words in stretches for word in words),
            relations.argmax(axis=1).tolist(),
            tags[rows, places].tolist(),
            lemma_rules[rows, places].tolist(),
            strict=True,
        ):
            word.upos, word.xpos = classes["upos"][upos], classes["xpos"][xpos]
            word.feats = classes["feats"][feats]
            word.lemma = lexicon.lemma(word.form, word.upos, map(rule_at, rules))
            word.deprel = classes["deprel"][relation] if word.head else "root"


def _attach(words: list[Word], start: int, stop: int, arcs: Array) -> list[int]:
    """Make `words[start:stop]` a tree. Returns each one's head as a place in the stretch."""
    if start:
        places = [0, *range(start + 1, stop + 1)]
        heads = best_tree(arcs[np.ix_(places, places)])
    else:
        heads = best_tree(arcs[: stop + 1, : stop + 1])
    for number, (word, head) in enumerate(zip(words[start:stop], heads, strict=True), 1):
        word.id, word.head = number, head
    return [head and head + start for head in heads] if start else heads
