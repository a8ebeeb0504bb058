"""The segmenter's network, what it learns from, and how it is scored."""

import random
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from udgraph.conllu import Sentence
from udgraph.conllu.sentence import has_space_after
from udgraph.conllu.treebanks import UNKNOWN_LANGUAGE, Treebank, is_synthetic, paragraphs
from udgraph.parse.characters import (
    CHARACTER_FEATURES,
    Boundary,
    character_batch,
    feature_hashes,
    feature_ids,
    padded_stack,
)
from udgraph.parse.encoding import Array, batches_by_size
from udgraph.parse.segmenter import Segmenter
from udgraph.train.corpus import LANGUAGE_DROPOUT, Corpus
from udgraph.train.layers import IGNORED, BiLSTM, Dropout, binary_loss, class_loss
from udgraph.train.loop import Scores, runner, tensors
from udgraph.train.recipe import Recipe

_WIDEST_EMBEDDING = 48
_FEATURES_PER_LANGUAGE = 20_000
_MOST_FEATURES = 70_000
_ROW = 200
_BATCH_CHARACTERS = 3000
_LEAST_BATCHES = 60
_RATE = 6e-3
_FEATURE_DROPOUT = (0.0, 0.02, 0.1, 0.15, 0.2, 0.3)
"""By column. The wider features are often unknown in new text, so they are often hidden."""


class Passage(NamedTuple):
    text: str
    targets: Array
    """[characters, 2]: each one's `Boundary` and, if it ends a token, whether a sentence ends."""


class Row(NamedTuple):
    features: Array
    targets: Array
    language: int


class SegmenterNetwork(nn.Module):
    def __init__(self, features: int, languages: int, size: int) -> None:
        super().__init__()
        width = min(size, _WIDEST_EMBEDDING)
        self.features = nn.Embedding(features + 1, width, padding_idx=0)
        self.languages = nn.Embedding(languages, width)
        with torch.no_grad():
            self.features.weight *= 0.1
            self.languages.weight *= 0.1
        self.lstm = BiLSTM(width, size)
        self.hidden = nn.Linear(2 * size + width, size)
        self.output = nn.Linear(size, len(Boundary) + 1)
        self.dropout = Dropout(0.15)

    def forward(self, inputs: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        """Scores of boundaries [B, T, 4], and log-odds of a sentence's end [B, T]."""
        embedded = self.languages(inputs["languages"])[:, None]
        if self.training:  # Each look-up costs a gradient as large as the table.
            embedded = embedded + self.features(inputs["features"]).sum(2)
        else:
            for column in range(CHARACTER_FEATURES):
                embedded = embedded + self.features(inputs["features"][..., column])
        embedded = self.dropout(embedded)
        states = torch.cat([embedded, self.lstm(embedded, inputs["lengths"])], dim=-1)
        scores = self.output(self.hidden(self.dropout(states)).relu())
        return scores[..., :-1], scores[..., -1]


class SegmenterTask:
    name = "segmenter"

    def __init__(self, corpus: Corpus, recipe: Recipe, known_features: Array | None = None) -> None:
        self.corpus, self.recipe = corpus, recipe
        self._passages = [(t.language, _passages(t)) for t in corpus.train]
        self.known_features = self._common_features() if known_features is None else known_features
        self.network = SegmenterNetwork(
            len(self.known_features),
            len(corpus.languages),
            recipe.segmenter_size,
        )

    def parameter_groups(self) -> list[dict[str, Any]]:
        return [{"params": list(self.network.parameters()), "lr": _RATE}]

    def batches(self, generator: random.Random) -> list[list[Row]]:
        rows = []
        for language, passages in self._passages:
            # Characters are cheap, so a language gives more text here than to the parser.
            share = self.corpus.share(language, 2 * (self.recipe.language_words or 0) or None)
            for text, targets in passages:
                features = feature_ids(text, self.known_features)
                first = generator.randrange(_ROW) if len(text) > _ROW else 0
                for start in range(first - _ROW if first else 0, len(text), _ROW):
                    span = slice(max(start, 0), start + _ROW)
                    for _ in range(int(share + generator.random())):
                        told = (
                            UNKNOWN_LANGUAGE if generator.random() < LANGUAGE_DROPOUT else language
                        )
                        rows.append(
                            Row(features[span], targets[span], self.corpus.language_id(told))
                        )
        sizes = [len(row.features) + generator.random() for row in rows]
        budget = min(_BATCH_CHARACTERS, int(sum(sizes)) // _LEAST_BATCHES)
        batches = [[rows[index] for index in batch] for batch in batches_by_size(sizes, budget)]
        return generator.sample(batches, len(batches))

    def loss(self, batch: list[Row]) -> Tensor:
        arrays = character_batch([row.features for row in batch], [row.language for row in batch])
        inputs = tensors(arrays | {"targets": padded_stack([r.targets for r in batch], IGNORED)})
        features = inputs["features"]
        features *= torch.rand_like(features.float()) >= features.new_tensor(
            _FEATURE_DROPOUT, dtype=torch.float
        )
        boundaries, ends = self.network(inputs)
        loss = class_loss(boundaries, inputs["targets"][..., 0])
        return (loss + binary_loss(ends, inputs["targets"][..., 1])) / _BATCH_CHARACTERS

    def evaluate(self) -> Scores:
        """F1 of the ends of words and of sentences, after their weighted mean."""
        segmenter = Segmenter(self.known_features, runner(self.network))
        counts = np.zeros((2, 2))
        for treebank in self.corpus.dev:
            passages = _passages(treebank)
            language = self.corpus.language_id(treebank.language)
            predicted = segmenter.predict([passage.text for passage in passages], language)
            for (_, gold), (boundaries, odds) in zip(passages, predicted, strict=True):
                ends = (odds > 0) & (gold[:, 1] != IGNORED)
                for index, found in enumerate((boundaries, ends)):
                    due = gold[:, index] > 0
                    right = due & (found == gold[:, index])
                    counts[index] += 2 * right.sum(), due.sum() + (found > 0).sum()
        words, sentences = (counts[:, 0] / counts[:, 1].clip(1)).tolist()
        return {
            "Ends": 0.9 * words + 0.1 * sentences,
            "Word ends": words,
            "Sentence ends": sentences,
        }

    def _common_features(self) -> Array:
        texts = (passage.text for _, passages in self._passages for passage in passages)
        hashes, counts = np.unique(
            np.concatenate([*map(feature_hashes, texts)]), return_counts=True
        )
        most = min(_FEATURES_PER_LANGUAGE * len(self.corpus.languages), _MOST_FEATURES)
        return np.sort(hashes[np.argsort(-counts, kind="stable")[: min(most, (counts > 1).sum())]])


def _passages(treebank: Treebank) -> list[Passage]:
    natural = [sentence for sentence in treebank.sentences if not is_synthetic(sentence)]
    return [_passage(paragraph) for paragraph in paragraphs(natural)]


def _passage(sentences: list[Sentence]) -> Passage:
    parts: list[str] = []
    targets: list[tuple[int, int]] = []
    inside = (Boundary.NOTHING, IGNORED)
    for sentence in sentences:
        for token, words in sentence.tokens():
            spelled = "".join(word.form for word in words) == token.form
            for form in (word.form for word in words) if spelled else (token.form,):
                parts.append(form)
                targets += [inside] * (len(form) - 1) + [(Boundary.WORD, IGNORED)]
            ends = words[-1] is sentence.words[-1]
            targets[-1] = (Boundary.TOKEN if spelled else Boundary.CONTRACTION, ends)
            if has_space_after(token):
                parts.append(" ")
                targets.append(inside)
    text = "".join(parts).removesuffix(" ")
    return Passage(text, np.array(targets[: len(text)]))
