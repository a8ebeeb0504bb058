"""The network that tags, lemmatises and parses: an encoder, a BiLSTM and a biaffine scorer."""

import torch
from torch import Tensor, nn

from udgraph.parse.annotator import Classes
from udgraph.parse.encoding import SPELLING_BUCKETS
from udgraph.train.encoders import PieceEncoder
from udgraph.train.layers import IMPOSSIBLE, BiLSTM, Dropout, pick
from udgraph.train.recipe import Recipe

TAG_COLUMNS = ("upos", "xpos", "feats", "lemma")

_SPELLING_WIDTH = 64
_LEMMA_CHOICES = 8
_FARTHEST = 24


class Classifier(nn.Module):
    """A linear choice among the classes that a language uses."""

    allowed: Tensor

    def __init__(self, inputs: int, classes: int, languages: int) -> None:
        super().__init__()
        self.linear = nn.Linear(inputs, classes)
        self.is_monolingual = languages == 1
        self.register_buffer("allowed", torch.ones(languages, classes))

    def forward(self, states: Tensor, languages: Tensor) -> Tensor:
        scores: Tensor = self.linear(states)
        if self.is_monolingual:
            return scores
        return scores + (1 - self.allowed[languages]) * IMPOSSIBLE


class Labeller(nn.Module):
    """Scores the relations of arcs. It is a network of its own, since decoding comes between."""

    def __init__(self, width: int, classes: int, languages: int) -> None:
        super().__init__()
        self.classifier = Classifier(3 * width, classes, languages)

    def forward(self, dependents: Tensor, heads: Tensor, languages: Tensor) -> Tensor:
        """[..., width] twice to [..., relations]."""
        pairs = torch.cat([dependents, heads, dependents * heads], dim=-1)
        scores: Tensor = self.classifier(pairs, languages)
        return scores


class ParserNetwork(nn.Module):
    def __init__(
        self, encoder: PieceEncoder, classes: Classes, languages: int, recipe: Recipe
    ) -> None:
        super().__init__()
        self.encoder = encoder
        self.layer_weights = nn.Parameter(torch.zeros(encoder.depth))
        self.spellings = nn.Embedding(SPELLING_BUCKETS, _SPELLING_WIDTH)
        self.languages = nn.Embedding(languages, _SPELLING_WIDTH)
        nn.init.normal_(self.spellings.weight, std=0.05)
        nn.init.zeros_(self.languages.weight)
        word_width = encoder.width + _SPELLING_WIDTH
        self.norm = nn.LayerNorm(encoder.width)
        # An LSTM runs in floats, so a narrow input spares it work that integers do faster.
        self.narrow = (
            nn.Linear(word_width, recipe.lstm_input) if recipe.lstm_input else nn.Identity()
        )
        self.lstm = BiLSTM(recipe.lstm_input or word_width, recipe.lstm_size)
        width = recipe.view_size
        self.views = nn.Linear(word_width + 2 * recipe.lstm_size, 5 * width)
        self.dropout = Dropout(recipe.dropout)
        self.tags = nn.ModuleDict(
            {name: Classifier(width, len(classes[name]), languages) for name in TAG_COLUMNS}
        )
        self.biaffine = nn.Linear(width, width)
        nn.init.zeros_(self.biaffine.weight)
        self.distances = nn.Linear(width, 2 * _FARTHEST + 1)
        self.start = nn.Linear(2 * width, 1)
        self.labeller = Labeller(width, len(classes["deprel"]), languages)

    def score(self, layers: list[Tensor], inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        """From the encoder's layers, each [W, L, H], to scores for words [B, N + 1, ...]."""
        weights = (4 * self.layer_weights).softmax(0)  # The factor lets the mix move quickly.
        mixed = weights[0] * layers[0]
        for index in range(1, len(layers)):
            mixed = mixed + weights[index] * layers[index]
        encoded = pick(mixed, inputs["first_pieces"]) + pick(mixed, inputs["last_pieces"])
        languages = inputs["languages"][:, None]
        spelled = self.spellings(inputs["spellings"]).sum(2) + self.languages(languages)
        words = self.dropout(torch.cat([self.norm(encoded), 4 * spelled], dim=-1))
        # The LSTM's states are small beside the normalised words, so they are scaled up.
        context = self.dropout(2 * self.lstm(self.narrow(words), inputs["lengths"]))
        views = self.views(torch.cat([0.5 * words, context], dim=-1))
        views = self.dropout(nn.functional.leaky_relu(views, 0.1))
        tagging, dependent, head, as_dependent, as_head = views.split(
            self.biaffine.in_features, dim=-1
        )
        return {name: self.tags[name](tagging, languages) for name in TAG_COLUMNS} | {
            "start": self.start(torch.cat([tagging, dependent], dim=-1))[..., 0],
            "arcs": self._arcs(dependent, head, inputs["lengths"]),
            "as_dependent": as_dependent,
            "as_head": as_head,
        }

    def forward(self, inputs: dict[str, Tensor]) -> tuple[Tensor, ...]:
        """The outputs that `Annotator` reads."""
        scores = self.score(self.encoder(inputs), inputs)
        tags = torch.stack([scores[name].argmax(-1) for name in ("upos", "xpos", "feats")], dim=-1)
        choices = min(_LEMMA_CHOICES, int(scores["lemma"].shape[-1]))
        rest = (scores[name] for name in ("start", "arcs", "as_dependent", "as_head"))
        return tags, scores["lemma"].topk(choices).indices, *rest

    def _arcs(self, dependent: Tensor, head: Tensor, lengths: Tensor) -> Tensor:
        """[B, N + 1, N + 1]: for each dependent, the score of each head."""
        places = torch.arange(head.shape[1], device=head.device)
        offsets = places[None, :] - places[:, None]
        buckets = (offsets.clamp(-_FARTHEST, _FARTHEST) + _FARTHEST).expand(head.shape[0], -1, -1)
        scores: Tensor = (0.25 * self.biaffine(dependent) @ head.transpose(1, 2)).float()
        scores = scores + self.distances(dependent).gather(2, buckets)
        barred = (offsets == 0)[None] | (places >= lengths[:, None])[:, None]
        return torch.masked_fill(scores, barred, IMPOSSIBLE)
