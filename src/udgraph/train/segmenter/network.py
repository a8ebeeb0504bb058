"""The network that finds tokens, the words within them, and the ends of sentences."""

import torch
from torch import Tensor, nn

from udgraph.models.networks.frozen import STEPS
from udgraph.parse.segment.characters import CHARACTER_FEATURES
from udgraph.parse.segment.multiword import Edit
from udgraph.parse.segment.segmenter import PIECE_PLACES
from udgraph.parse.tag.tagger import Classes
from udgraph.train.layers import BiLSTM, Dropout, Origins, table

_WIDEST_EMBEDDING = 48


class SegmenterNetwork(nn.Module):
    def __init__(self, features: int, classes: Classes, size: int, encoder_width: int) -> None:
        """`encoder_width` is 0 for a model that has no frozen encoder."""
        super().__init__()
        width = min(size, _WIDEST_EMBEDDING)
        self.encoder_width = encoder_width
        self.features = table(features + 1, width)
        self.origins = Origins(classes, width)
        if encoder_width:
            self.pieces = nn.Linear(encoder_width, width, bias=False)
            self.piece_places = nn.Embedding(PIECE_PLACES, width)
            nn.init.normal_(self.piece_places.weight, std=0.1)
        inputs = width * (2 if encoder_width else 1)
        self.lstm = BiLSTM(inputs, size)
        self.hidden = nn.Linear(2 * size + inputs, size)
        self.output = nn.Linear(size, len(Edit) + 2)
        self.dropout = Dropout(0.1)

    def forward(self, inputs: dict[str, Tensor]) -> tuple[Tensor, Tensor, Tensor]:
        """Log-odds of a token's end [B, T], scores of edits, and log-odds of a sentence's end."""
        if self.training:
            embedded = self.features(inputs["features"]).sum(2)
        else:  # ONNX Runtime adds much faster than it sums along an axis.
            embedded = self.features(inputs["features"][..., 0])
            for column in range(1, CHARACTER_FEATURES):
                embedded = embedded + self.features(inputs["features"][..., column])
        embedded = 2 * embedded + self.origins(inputs)
        if self.encoder_width:
            pieces = self.pieces(self.dropout(inputs["vectors"].float()) * (0.3 / STEPS))
            held = nn.functional.embedding(inputs["holders"], pieces)
            embedded = torch.cat([embedded, held + self.piece_places(inputs["piece_places"])], -1)
        embedded = self.dropout(embedded)
        states = torch.cat([embedded, self.lstm(embedded, inputs["lengths"])], dim=-1)
        scores = self.output(self.hidden(self.dropout(states)).relu())
        return scores[..., 0], scores[..., 1:-1], scores[..., -1]
