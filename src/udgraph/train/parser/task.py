"""The batches, the loss and the scores of the parser's network.

In the loss, a word chooses only among the tags and relations that its treebank has.
"""

import random
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from udgraph.conllu import Word, universal
from udgraph.models.networks.runtime import Array, Inputs, batches_by_size
from udgraph.parse.convention import Convention
from udgraph.parse.tag.annotator import Annotator, WordInputs
from udgraph.parse.tag.tagger import Tagger, feature_of, tags_of
from udgraph.train.data.corpus import (
    Corpus,
    TrainingStretch,
    TrainingTreebank,
    choose_blocks,
    forms,
    take_turn,
)
from udgraph.train.layers import IGNORED, IMPOSSIBLE, binary_loss, class_loss, pick
from udgraph.train.loop import DEVICE, OVERALL, Scores, runner, tensors
from udgraph.train.parser.network import ParserNetwork
from udgraph.train.recipe import NO_ENCODER, Recipe

_TAGS_WEIGHT = 0.6
_XPOS_WEIGHT = 0.2
_LARGEST_EXPONENT = 50.0


_SMALL_WIDTH, _SMALL_ENCODER_RATE = 384, 2.5e-4  # A wider encoder needs smaller steps.
_SPELLING_RATE_FACTOR = 3
_PIECE_DROPOUT = 0.04
_SPELLING_DROPOUT = 0.2
_LEAST_BATCHES = 15
_OVERALL = {"LAS": 0.6, "UPOS": 0.2, "UFeats": 0.2}


class _ParserExample(NamedTuple):
    stretch: TrainingStretch
    convention: Convention


@dataclass
class ParserTask:
    network: ParserNetwork
    inputs: WordInputs
    conventions: dict[str, Convention]
    corpus: Corpus
    recipe: Recipe
    familiar: Collection[str]
    """The treebanks that the network has learned from before."""
    name: str = "parser"
    _layers: dict[int, Tensor] = field(default_factory=dict)

    def parameter_groups(self) -> list[dict[str, Any]]:
        recipe, spellings = self.recipe, self.network.spellings.weight
        encoder: Any = self.network.encoder
        is_tuned = not recipe.frozen and recipe.encoder != NO_ENCODER
        tuned = {*encoder.transformer.parameters(), encoder.casings.weight} if is_tuned else set()
        trained = [w for w in self.network.parameters() if w.requires_grad and w is not spellings]
        encoder_rate = recipe.encoder_rate
        if encoder_rate is None:
            encoder_rate = _SMALL_ENCODER_RATE * min(_SMALL_WIDTH / encoder.width, 1) ** 1.5
        return [
            {"params": [w for w in trained if w in tuned], "lr": encoder_rate},
            {"params": [w for w in trained if w not in tuned], "lr": recipe.rate},
            {"params": [spellings], "lr": _SPELLING_RATE_FACTOR * recipe.rate, "sparse": True},
        ]

    def batches(self, epoch: int, generator: random.Random) -> list[list[_ParserExample]]:
        keeps_layers = self.recipe.frozen and not self.recipe.shared
        batches = self._fixed_batches if keeps_layers else self._draw(epoch, generator)
        return generator.sample(batches, len(batches))

    def loss(self, batch: list[_ParserExample]) -> Tensor:
        stretches, conventions = zip(*batch, strict=True)
        inputs = tensors(self.inputs.batch([forms(stretch) for stretch in stretches], conventions))
        inputs["spellings"] *= torch.rand_like(inputs["spellings"].float()) > _SPELLING_DROPOUT
        if not self.recipe.shared:
            self._prepare_pieces(inputs, id(batch))
        loss = self._loss(self.network(inputs), self.network.labeller, stretches, conventions)
        return loss / self.recipe.batch_pieces

    def evaluate(self) -> Scores:
        label = runner(lambda inputs: [self.network.labeller(inputs)])
        annotator = Annotator(self.inputs, runner(self.network), label)
        by_language = score_languages(
            self.corpus.dev, lambda words, name: annotator.annotate(words, self.conventions[name])
        )
        scores = {name: mean_of(by_language, name) for name in _OVERALL}
        return scores | {OVERALL: sum(scores[name] * share for name, share in _OVERALL.items())}

    @cached_property
    def _loss(self) -> "_ParserLoss":
        return _ParserLoss(self.conventions)

    @cached_property
    def _fixed_batches(self) -> list[list[_ParserExample]]:
        """The same batches serve each epoch, so that their encoding can be kept."""
        return self._draw(0, random.Random(0))

    def _prepare_pieces(self, inputs: dict[str, Tensor], batch: int) -> None:
        reader: Any = self.inputs.reader
        encoder: Any = self.network.encoder
        if self.recipe.frozen:
            if batch not in self._layers:
                self._layers[batch] = torch.stack(encoder.eval().layers(inputs)).half().cpu()
            inputs["layers"] = self._layers[batch].to(DEVICE).float()
        else:
            is_dropped = torch.rand_like(inputs["pieces"].float()) < _PIECE_DROPOUT
            inputs["pieces"].masked_fill_(
                is_dropped & (inputs["casings"] > 0), reader.settings.unknown
            )

    def _draw(self, epoch: int, generator: random.Random) -> list[list[_ParserExample]]:
        recipe, examples = self.recipe, []
        blocks = choose_blocks(self.corpus, recipe.most_words, 0 if recipe.frozen else epoch)
        for treebank, quota in self.corpus.quotas(recipe.language_words, self.familiar).items():
            stretches = [stretch for block in blocks[treebank] for stretch in block]
            words = sum(len(sentence.words) for stretch in stretches for sentence in stretch)
            share = quota / words if recipe.language_words else 1
            chosen = take_turn(stretches, share, epoch, f"{recipe.seed} {len(self.familiar)}")
            examples += [_ParserExample(stretch, self.conventions[treebank]) for stretch in chosen]
        sizes = [self.inputs.reader.size(forms(e.stretch)) + generator.random() for e in examples]
        budget = min(recipe.batch_pieces, int(sum(sizes)) // _LEAST_BATCHES)
        return [[examples[index] for index in batch] for batch in batches_by_size(sizes, budget)]


def score_languages(
    parts: list[TrainingTreebank], annotate: Callable[[list[list[Word]], str], None]
) -> dict[str, Scores]:
    """Each language's accuracies, given the gold words."""
    right: dict[str, Counter[str]] = {part.language: Counter() for part in parts}
    totals: Counter[str] = Counter()
    for part in parts:
        parsed = [[Word(w.id, w.form) for w in sentence.words] for sentence in part.sentences]
        annotate(parsed, part.treebank)
        totals[part.language] += part.words
        counts = right[part.language]
        for sentence, words in zip(part.sentences, parsed, strict=True):
            for gold, word in zip(sentence.words, words, strict=True):
                attached = gold.head == word.head
                counts["LAS"] += attached and universal(gold.deprel) == universal(word.deprel)
                counts["UAS"] += attached
                counts["UPOS"] += gold.upos == word.upos
                counts["UFeats"] += gold.feats == word.feats
                counts["Lemmas"] += gold.lemma in (word.lemma, "_")
    return {
        code: {name: n / totals[code] for name, n in counts.items()}
        for code, counts in right.items()
    }


def mean_of(by_language: dict[str, Scores], name: str) -> float:
    return fmean(scores[name] for scores in by_language.values())


class _ParserLoss:
    def __init__(self, conventions: dict[str, Convention]) -> None:
        classes = next(iter(conventions.values())).classes
        self._tag_count, self._relation_count = len(classes["tags"]), len(classes["deprel"])
        self._choices = {
            name: _Choices(convention.tagger) for name, convention in conventions.items()
        }
        features = sorted({feature_of(tag) for tag in classes["tags"]})
        members = [[feature_of(tag) == name for name in features] for tag in classes["tags"]]
        self._members = torch.tensor(members, dtype=torch.float, device=DEVICE)
        # Any feature may be absent, which scores 0; UPOS, which is sorted first, may not.
        self._absence = torch.tensor([1e-20] + [1.0] * (len(features) - 1), device=DEVICE)

    def __call__(
        self,
        outputs: Sequence[Tensor],
        labeller: Callable[[dict[str, Tensor]], Tensor],
        stretches: Sequence[TrainingStretch],
        conventions: Sequence[Convention],
    ) -> Tensor:
        tags, xpos, starts, arcs, as_dependent, as_head = outputs
        gold = tensors(self._targets(stretches, conventions, arcs.shape[1], xpos.shape[2]))
        rows = torch.arange(len(stretches), device=DEVICE)[:, None] * arcs.shape[1]
        heads = pick(as_head, rows + gold["heads"].clamp(min=0))
        relations = labeller({"dependents": as_dependent, "heads": heads})
        with torch.autocast(DEVICE.type, enabled=False):
            tags_loss = self._tags_loss(tags.float(), gold)
        return (
            class_loss(arcs, gold["heads"])
            + class_loss(relations + gold["barred_relations"], gold["relations"])
            + binary_loss(starts, gold["starts"])
            + _TAGS_WEIGHT * tags_loss
            + _XPOS_WEIGHT * class_loss(xpos + gold["barred_xpos"], gold["xpos"])
        )

    def _tags_loss(self, scores: Tensor, gold: dict[str, Tensor]) -> Tensor:
        """The cross-entropies of a softmax for UPOS and one for each feature, all at once."""
        scores = scores.clamp(-_LARGEST_EXPONENT, _LARGEST_EXPONENT)
        totals = (scores.exp() * gold["allowed_tags"]) @ self._members + self._absence
        is_tagged = gold["tags"].any(-1)
        return (totals.log().sum(-1) * is_tagged).sum() - (scores * gold["tags"]).sum()

    def _targets(
        self,
        stretches: Sequence[TrainingStretch],
        conventions: Sequence[Convention],
        size: int,
        xpos: int,
    ) -> Inputs:
        count, columns = len(stretches), ("heads", "relations", "xpos", "starts")
        classes = np.full((count, size, len(columns)), IGNORED)
        tags = np.zeros((count, size, self._tag_count), np.float32)
        allowed_tags = np.zeros((count, 1, self._tag_count), np.float32)
        barred_relations = np.full((count, 1, self._relation_count), IMPOSSIBLE, np.float32)
        barred_xpos = np.full((count, 1, xpos), IMPOSSIBLE, np.float32)
        for row, (stretch, convention) in enumerate(zip(stretches, conventions, strict=True)):
            allowed_tags[row, 0, convention.tagger.tag_ids] = 1
            barred_relations[row, 0, convention.tagger.relation_ids] = 0
            barred_xpos[row, 0, : len(convention.tagger.xpos)] = 0
            self._choices[convention.treebank].fill(classes[row], tags[row], stretch)
        return {name: classes[..., index].copy() for index, name in enumerate(columns)} | {
            "tags": tags,
            "allowed_tags": allowed_tags,
            "barred_relations": barred_relations,
            "barred_xpos": barred_xpos,
        }


class _Choices:
    """The classes of one treebank. A synthetic sentence may have others, which teach nothing."""

    def __init__(self, tagger: Tagger) -> None:
        self._relations = dict(zip(tagger.relations, tagger.relation_ids.tolist(), strict=True))
        self._xpos = {xpos: place for place, xpos in enumerate(tagger.xpos)}
        self._tag_ids = dict(zip(tagger.tags, tagger.tag_ids.tolist(), strict=True))
        self._tags = cache(self._find_tags)

    def fill(self, classes: Array, tags: Array, stretch: TrainingStretch) -> None:
        offset = 0
        for sentence in stretch:
            for word in sentence.words:
                place = offset + word.id
                classes[place] = (
                    word.head and word.head + offset,
                    self._relations.get(word.deprel, IGNORED),
                    self._xpos.get(word.xpos, IGNORED),
                    word.id == 1 if place > 1 else IGNORED,
                )
                for tag in self._tags(word.upos, word.feats):
                    tags[place, tag] = 1
            offset += len(sentence.words)

    def _find_tags(self, upos: str, feats: str) -> list[int]:
        # A feature that a word has twice would let the loss fall without end.
        tags = {feature_of(tag): tag for tag in tags_of(upos, feats)}.values()
        return [self._tag_ids[tag] for tag in tags] if set(tags) <= self._tag_ids.keys() else []
