"""What the parser's network learns from, and how it is scored."""

import random
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean
from typing import Any, NamedTuple

import torch
from torch import Tensor

from udgraph.conllu import Word, universal
from udgraph.networks.arrays import batches_by_size
from udgraph.parse.annotator import Annotator, WordInputs
from udgraph.parse.convention import Convention
from udgraph.train.corpus import Corpus, Part
from udgraph.train.loop import DEVICE, OVERALL, Scores, runner, tensors
from udgraph.train.losses import ParserLoss
from udgraph.train.network import ParserNetwork
from udgraph.train.recipe import NO_ENCODER, Recipe
from udgraph.train.stretches import Stretch, choose_blocks, forms, take_turn

_SMALL_WIDTH, _SMALL_ENCODER_RATE = 384, 2.5e-4  # A wider encoder needs smaller steps.
_SPELLING_RATE_FACTOR = 3
_PIECE_DROPOUT = 0.04
_SPELLING_DROPOUT = 0.2
_LEAST_BATCHES = 15
_OVERALL = {"LAS": 0.6, "UPOS": 0.2, "UFeats": 0.2}


class Example(NamedTuple):
    stretch: Stretch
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

    def batches(self, epoch: int, generator: random.Random) -> list[list[Example]]:
        keeps_layers = self.recipe.frozen and not self.recipe.shared
        batches = self._fixed_batches if keeps_layers else self._draw(epoch, generator)
        return generator.sample(batches, len(batches))

    def loss(self, batch: list[Example]) -> Tensor:
        stretches, conventions = zip(*batch, strict=True)
        inputs = tensors(self.inputs.batch([forms(own) for own in stretches], conventions))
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
    def _loss(self) -> ParserLoss:
        return ParserLoss(self.conventions)

    @cached_property
    def _fixed_batches(self) -> list[list[Example]]:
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

    def _draw(self, epoch: int, generator: random.Random) -> list[list[Example]]:
        recipe, examples = self.recipe, []
        blocks = choose_blocks(self.corpus, recipe.most_words, 0 if recipe.frozen else epoch)
        for treebank, quota in self.corpus.quotas(recipe.language_words, self.familiar).items():
            stretches = [stretch for block in blocks[treebank] for stretch in block]
            words = sum(len(sentence.words) for stretch in stretches for sentence in stretch)
            share = quota / words if recipe.language_words else 1
            chosen = take_turn(stretches, share, epoch, f"{recipe.seed} {len(self.familiar)}")
            examples += [Example(stretch, self.conventions[treebank]) for stretch in chosen]
        sizes = [self.inputs.reader.size(forms(e.stretch)) + generator.random() for e in examples]
        budget = min(recipe.batch_pieces, int(sum(sizes)) // _LEAST_BATCHES)
        return [[examples[index] for index in batch] for batch in batches_by_size(sizes, budget)]


def score_languages(
    parts: list[Part], annotate: Callable[[list[list[Word]], str], None]
) -> dict[str, Scores]:
    """Each language's accuracies, with the treebanks' own words."""
    right: dict[str, Counter[str]] = {part.language: Counter() for part in parts}
    totals: Counter[str] = Counter()
    for part in parts:
        parsed = [[Word(w.id, w.form) for w in sentence.words] for sentence in part.sentences]
        annotate(parsed, part.treebank)
        totals[part.language] += part.words
        own = right[part.language]
        for sentence, words in zip(part.sentences, parsed, strict=True):
            for gold, word in zip(sentence.words, words, strict=True):
                attached = gold.head == word.head
                own["LAS"] += attached and universal(gold.deprel) == universal(word.deprel)
                own["UAS"] += attached
                own["UPOS"] += gold.upos == word.upos
                own["UFeats"] += gold.feats == word.feats
                own["Lemmas"] += gold.lemma in (word.lemma, "_")
    return {
        code: {name: n / totals[code] for name, n in own.items()} for code, own in right.items()
    }


def mean_of(by_language: dict[str, Scores], name: str) -> float:
    return fmean(scores[name] for scores in by_language.values())
