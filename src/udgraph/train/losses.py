"""The parser's loss. A word chooses only among the tags and relations of its own treebank."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
import torch
from torch import Tensor

from udgraph.networks.arrays import Array, Inputs
from udgraph.parse.convention import Convention
from udgraph.parse.tagger import Tagger, feature_of, tags_of
from udgraph.train.layers import IGNORED, IMPOSSIBLE, binary_loss, class_loss, pick
from udgraph.train.loop import DEVICE, tensors
from udgraph.train.stretches import Stretch

_TAGS_WEIGHT = 0.6
_XPOS_WEIGHT = 0.2
_LARGEST_EXPONENT = 50.0


class ParserLoss:
    def __init__(self, conventions: dict[str, Convention]) -> None:
        classes = next(iter(conventions.values())).classes
        self._tag_count, self._relation_count = len(classes["tags"]), len(classes["deprel"])
        self._choices = {name: _Choices(own.tagger) for name, own in conventions.items()}
        features = sorted({feature_of(tag) for tag in classes["tags"]})
        members = [[feature_of(tag) == name for name in features] for tag in classes["tags"]]
        self._members = torch.tensor(members, dtype=torch.float, device=DEVICE)
        # Any feature may be absent, which scores 0; UPOS, which is sorted first, may not.
        self._absence = torch.tensor([1e-20] + [1.0] * (len(features) - 1), device=DEVICE)

    def __call__(
        self,
        outputs: Sequence[Tensor],
        labeller: Callable[[dict[str, Tensor]], Tensor],
        stretches: Sequence[Stretch],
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
        self, stretches: Sequence[Stretch], conventions: Sequence[Convention], size: int, xpos: int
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

    def fill(self, classes: Array, tags: Array, stretch: Stretch) -> None:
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
