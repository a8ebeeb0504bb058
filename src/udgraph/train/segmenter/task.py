"""What the segmenter's network learns from, and how it is scored."""

import random
from collections.abc import Collection
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from udgraph.models.networks.runtime import Array, batches_by_size, padded_stack
from udgraph.parse.convention import Convention
from udgraph.parse.segment.characters import feature_hashes, shape_hashes
from udgraph.parse.segment.segmenter import (
    PieceVectors,
    Segmenter,
    SegmenterInput,
    features_of,
    row_batch,
)
from udgraph.train.data.corpus import Corpus, TrainingTreebank, take_turn
from udgraph.train.data.lexicons import commonest, united
from udgraph.train.layers import IGNORED, binary_loss, class_loss
from udgraph.train.loop import OVERALL, Scores, runner, tensors
from udgraph.train.parser.freezing import VectorStore
from udgraph.train.recipe import Recipe
from udgraph.train.segmenter.network import SegmenterNetwork
from udgraph.train.segmenter.passages import (
    LabelledPassage,
    Typesetter,
    difficulty,
    has_spaces,
    one_by_one,
    passages,
)

_FEATURES, _FEATURES_OF_A_LANGUAGE = 220_000, 36_000
_MISSING_FEATURES = 150
_SHAPES_SHARE = 0.04
_HARD = 0.08
"""Above this `difficulty`, a language gets more of the work, and a frozen encoder's help."""
_HARD_FAVOUR = 4
_FIRST_FILE_FAVOUR = 3
_TYPESET_SHARE = 0.3
"""Of a file's characters in an epoch, how many more are set as documents have them."""
_ROW = 160
_BATCH_CHARACTERS = 3000
_LEAST_BATCHES = 60
_RATE_FACTOR = 3
_FEATURE_DROPOUT = (0.0, 0.02, 0.1, 0.15, 0.2, 0.3)
"""By column. The wider features are often unknown in new text, so they are often hidden."""


class _LabelledRow(NamedTuple):
    row: SegmenterInput
    targets: Array


def hard_languages(corpus: Corpus) -> list[str]:
    """Those whose words cannot be found from spaces and punctuation."""
    mains = {code: corpus.of_language(code)[0] for code in corpus.languages}
    return [code for code, name in mains.items() if difficulty(corpus.sentences(name)) > _HARD]


class SegmenterTask:
    name = "segmenter"

    def __init__(
        self,
        corpus: Corpus,
        conventions: dict[str, Convention],
        recipe: Recipe,
        store: VectorStore | None,
        hard: list[str],
        inherited: list[Array],
        familiar: Collection[str],
    ) -> None:
        """A model that is continued has `inherited` features, and `familiar` treebanks."""
        self.corpus, self.conventions, self.recipe = corpus, conventions, recipe
        self._store, self.hard, self._familiar = store, hard, familiar
        self._passages = [self._chosen_passages(part) for part in corpus.train]
        self._to_typeset = [self._typesetter(part) for part in corpus.train]
        is_rehearsal = inherited and recipe.rehearsed_words
        new = self._missing_features(united(inherited)) if is_rehearsal else self._features()
        self.known_features = united([*inherited, *new])
        self.width = store.frozen.means.shape[1] if store else 0
        classes = next(iter(conventions.values())).classes
        self.network = SegmenterNetwork(
            len(self.known_features), classes, recipe.segmenter_size, self.width
        )
        self._examples: list[list[_LabelledRow]] = []

    def parameter_groups(self) -> list[dict[str, Any]]:
        features, rate = self.network.features.weight, _RATE_FACTOR * self.recipe.rate
        return [
            {"params": [w for w in self.network.parameters() if w is not features], "lr": rate},
            {"params": [features], "lr": 2 * rate, "sparse": True},
        ]

    def batches(self, epoch: int, generator: random.Random) -> list[list[_LabelledRow]]:
        self._examples = self._examples or [
            self._encode(part, texts)
            for part, texts in zip(self.corpus.train, self._passages, strict=True)
        ]
        rows = []
        for part, examples, typesetter in zip(
            self.corpus.train, self._examples, self._to_typeset, strict=True
        ):
            total = max(sum(len(example.targets) for example in examples), 1)
            share = self._characters(part) / total if self.recipe.language_words else 1
            chosen = take_turn(examples, share, epoch, str(len(self._familiar)))
            if typesetter:
                more = typesetter.passages(int(_TYPESET_SHARE * share * total), generator)
                chosen += self._encode(part, list(more))
            for row, targets in chosen:
                first = -generator.randrange(_ROW) if len(targets) > _ROW else 0
                spans = (slice(max(at, 0), at + _ROW) for at in range(first, len(targets), _ROW))
                rows += [_LabelledRow(row.part(span), targets[span]) for span in spans]
        sizes = [len(example.targets) + generator.random() for example in rows]
        budget = min(_BATCH_CHARACTERS, int(sum(sizes)) // _LEAST_BATCHES)
        batches = [[rows[index] for index in batch] for batch in batches_by_size(sizes, budget)]
        return generator.sample(batches, len(batches))

    def loss(self, batch: list[_LabelledRow]) -> Tensor:
        arrays = row_batch([example.row for example in batch], self.width)
        inputs = tensors(arrays | {"targets": padded_stack([e.targets for e in batch], IGNORED)})
        features = inputs["features"]
        dropout = features.new_tensor(_FEATURE_DROPOUT, dtype=torch.float)
        features *= torch.rand_like(features.float()) >= dropout
        token_ends, edits, sentence_ends = self.network(inputs)
        gold = inputs["targets"].unbind(-1)
        loss = binary_loss(token_ends, gold[0]) + class_loss(edits, gold[1])
        return (loss + binary_loss(sentence_ends, gold[2])) / _BATCH_CHARACTERS

    def evaluate(self) -> Scores:
        segmenter = Segmenter(self.known_features, runner(self.network), self.width)
        scores = [self._score(part, segmenter) for part in self.corpus.dev]
        words, sentences = map(fmean, zip(*scores, strict=True))
        overall = 0.9 * words + 0.1 * sentences
        return {"Word ends": words, "Sentence ends": sentences, OVERALL: overall}

    def _score(self, part: TrainingTreebank, segmenter: Segmenter) -> list[float]:
        """F1 of the ends of words, and of sentences."""
        counts, gold = np.zeros((2, 2)), passages(part.sentences)
        rows = [example.row for example in self._encode(part, gold)]
        for passage, (tokens, edits, sentences) in zip(gold, segmenter.read(rows), strict=True):
            due = passage.targets
            words = (tokens > 0) + 2 * edits.argmax(1), due[:, 0] + 2 * due[:, 1]
            ends = (sentences > 0) & (due[:, 2] != IGNORED), due[:, 2] > 0
            for count, (found, wanted) in zip(counts, (words, ends), strict=True):
                right = (found == wanted) & (wanted > 0)
                count += 2 * right.sum(), np.count_nonzero(found) + np.count_nonzero(wanted)
        return list(map(float, counts[:, 0] / counts[:, 1].clip(1)))

    def _characters(self, part: TrainingTreebank) -> float:
        """How many a file adds to an epoch. A treebank's first file is the most trusted."""
        same = [other for other in self.corpus.train if other.treebank == part.treebank]
        claims = [o.words * (_FIRST_FILE_FAVOUR if o is same[0] else 1) for o in same]
        share = next(c for o, c in zip(same, claims, strict=True) if o is part) / sum(claims)
        words = (self.recipe.language_words or 0) * self._favour(part.language)
        return self.corpus.quotas(words, self._familiar, repeats=4)[part.treebank] * share * 4

    def _favour(self, language: str) -> int:
        return _HARD_FAVOUR if language in self.hard else 1

    def _chosen_passages(self, part: TrainingTreebank) -> list[LabelledPassage]:
        """All of them, unless encoding would cost more than `most_words` allows."""
        most = self.recipe.most_words
        if not (most and self._store and part.language in self.hard):
            return passages(part.sentences)
        share = self.corpus.quotas(3 * most, repeats=1)[part.treebank] / part.words
        return passages(part.sentences[: int(share * len(part.sentences)) + 1])

    def _typesetter(self, part: TrainingTreebank) -> Typesetter | None:
        """None where lines may break anywhere, or where new text would have to be encoded."""
        if part.language in self.hard or not has_spaces(part.sentences):
            return None
        sentences = one_by_one(part.sentences)
        return Typesetter(sentences) if sentences else None

    def _features(self) -> list[Array]:
        typeset = (hashes for one in filter(None, self._to_typeset) for hashes in one.features())
        return [*map(self._common_features, self.corpus.languages), *typeset]

    def _missing_features(self, known: Array) -> list[Array]:
        """Only a few, since a rehearsal is a sample of the text that gave the known ones."""
        found = (feature_hashes(self._text(language)) for language in self.corpus.languages)
        return [commonest(hashes[~np.isin(hashes, known)], _MISSING_FEATURES) for hashes in found]

    def _text(self, language: str) -> str:
        pairs = zip(self.corpus.train, self._passages, strict=True)
        return " ".join(p.text for part, texts in pairs if part.language == language for p in texts)

    def _common_features(self, language: str) -> Array:
        claims = {code: self._favour(code) ** 1.5 for code in self.corpus.languages}
        most = min(_FEATURES * claims[language] / sum(claims.values()), _FEATURES_OF_A_LANGUAGE)
        text = self._text(language)[: 100 * int(most)]
        shapes = commonest(shape_hashes(text), int(most * _SHAPES_SHARE))
        return united([commonest(feature_hashes(text), int(most)), shapes])

    def _encode(self, part: TrainingTreebank, texts: list[LabelledPassage]) -> list[_LabelledRow]:
        ids = self.conventions[part.treebank].ids
        examples = []
        for text, targets in texts:
            pieces: PieceVectors | None = None
            if self._store and part.language in self.hard:
                pieces = self._store.text(text)
            features = features_of(text, self.known_features).astype(np.int32)
            examples.append(_LabelledRow(SegmenterInput(features, pieces, *ids), targets))
        return examples
