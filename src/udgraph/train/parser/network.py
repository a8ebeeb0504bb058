"""The network that tags and parses: an encoder's vectors, BiLSTMs, and a biaffine scorer."""

import torch
from torch import Tensor, nn

from udgraph.models.networks.frozen import STEPS
from udgraph.parse.tag.tagger import Classes
from udgraph.train.layers import IMPOSSIBLE, BiLSTM, Dropout, Origins, table
from udgraph.train.recipe import Recipe

_SPELLING_WIDTH = 48
_XPOS_WIDTH = 48
_FARTHEST = 24


class VectorMixer(nn.Module):
    """Mixes a frozen encoder's vectors for a word: in one way for syntax, in another for tags."""

    def __init__(self, count: int, width: int) -> None:
        super().__init__()
        self.width = width
        self.weights = nn.Parameter(torch.zeros(2, count))

    def forward(self, inputs: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        weights = (4 * self.weights).softmax(1) / STEPS  # The factor lets the mix move quickly.
        vectors = inputs["vectors"].permute(2, 0, 1, 3).contiguous().float()
        with torch.autocast(vectors.device.type, enabled=False):  # So thin a product is slow there.
            syntax, tags = (weights.float() @ vectors.flatten(1)).unbind()
        return syntax.view_as(vectors[0]), tags.view_as(vectors[0])


class LabellerNetwork(nn.Module):
    """Scores the relations of arcs. It is exported apart, because it runs after decoding."""

    def __init__(self, width: int, classes: int) -> None:
        super().__init__()
        self.linear = nn.Linear(3 * width, classes)

    def forward(self, inputs: dict[str, Tensor]) -> Tensor:
        """`dependents` and `heads`, [..., width], to [..., relations]."""
        dependents, heads = inputs["dependents"], inputs["heads"]
        scores: Tensor = self.linear(torch.cat([dependents, heads, dependents * heads], dim=-1))
        return scores


class ParserNetwork(nn.Module):
    def __init__(
        self, encoder: nn.Module, width: int, classes: Classes, spellings: int, recipe: Recipe
    ) -> None:
        """`encoder` gives each word two vectors of `width`: for syntax, and for tags."""
        super().__init__()
        narrow, context, view = recipe.lstm_input or width, 2 * recipe.lstm_size, recipe.view_size
        self.encoder, self.dropout = encoder, Dropout(recipe.dropout)
        self.spellings = table(spellings + 1, _SPELLING_WIDTH)
        self.origins = Origins(classes, narrow)
        self.narrow = nn.Linear(width + _SPELLING_WIDTH, narrow)
        self.lstms = nn.ModuleList(
            BiLSTM(context if layer else narrow, recipe.lstm_size)
            for layer in range(recipe.lstm_layers)
        )
        self.tagging = nn.Linear(width + _SPELLING_WIDTH + context, view)
        self.tag_origins = Origins(classes, view)
        self.tags = nn.Linear(view, len(classes["tags"]))
        self.xpos_view = nn.Linear(view, _XPOS_WIDTH)
        self.xpos = nn.Embedding(len(classes["xpos"]), _XPOS_WIDTH)
        self.view_sizes = [view * 3 // 4] * 2 + [view // 2] * 2
        self.views = nn.Linear(narrow + context, sum(self.view_sizes))
        self.biaffine = nn.Linear(self.view_sizes[0], self.view_sizes[0])
        self.distances = nn.Linear(self.view_sizes[0], 2 * _FARTHEST + 1)
        self.start = nn.Linear(view + self.view_sizes[0], 1)
        self.labeller = LabellerNetwork(self.view_sizes[2], len(classes["deprel"]))
        nn.init.normal_(self.xpos.weight, std=0.1)
        nn.init.zeros_(self.biaffine.weight)
        nn.init.constant_(self.tags.bias, -3)  # Most words lack most features.

    def forward(self, inputs: dict[str, Tensor]) -> tuple[Tensor, ...]:
        """For words [B, N + 1]: the scores of tags, of XPOS, of a sentence's start and of arcs,
        and each word as the labeller sees a dependent and a head."""
        drop, activate = self.dropout, lambda x: self.dropout(nn.functional.leaky_relu(x, 0.1))
        for_syntax, for_tags = self.encoder(inputs)
        spelled = 4 * self.spellings(inputs["spellings"]).sum(2)
        words = self.narrow(drop(torch.cat([for_syntax, spelled], dim=-1))) + self.origins(inputs)
        # An LSTM's states are small beside the standardised words, so they are scaled up.
        context = drop(2 * self.lstms[0](words, inputs["lengths"]))
        for lstm in self.lstms[1:]:
            context = context + drop(2 * lstm(context, inputs["lengths"]))
        seen = torch.cat([drop(for_tags), spelled, context], dim=-1)
        tagging = activate(self.tagging(seen) + self.tag_origins(inputs))
        views = activate(self.views(torch.cat([0.5 * words, context], dim=-1)))
        dependent, head, as_dependent, as_head = views.split(self.view_sizes, dim=-1)
        return (
            self.tags(tagging),
            self.xpos_view(tagging) @ self.xpos(inputs["xpos"]).transpose(1, 2),
            self.start(torch.cat([tagging, dependent], dim=-1))[..., 0],
            self._arcs(dependent, head, inputs["lengths"]),
            as_dependent,
            as_head,
        )

    def _arcs(self, dependent: Tensor, head: Tensor, lengths: Tensor) -> Tensor:
        """[B, N + 1, N + 1]: for each dependent, the score of each head."""
        places = torch.arange(head.shape[1], device=head.device)
        offsets = places[None, :] - places[:, None]
        buckets = (offsets.clamp(-_FARTHEST, _FARTHEST) + _FARTHEST).expand(head.shape[0], -1, -1)
        scores: Tensor = (0.25 * self.biaffine(dependent) @ head.transpose(1, 2)).float()
        scores = scores + self.distances(dependent).gather(2, buckets)
        barred = (offsets == 0)[None] | (places >= lengths[:, None])[:, None]
        return torch.masked_fill(scores, barred, IMPOSSIBLE)
