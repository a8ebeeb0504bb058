"""Layers that the segmenter and the parser share."""

import torch
from torch import Tensor, nn

from udgraph.parse.tag.tagger import Classes

IMPOSSIBLE = -1e4
IGNORED = -100
"""The target of padding and of what the treebank leaves open; PyTorch's losses skip it."""


class BiLSTM(nn.Module):
    """A bidirectional LSTM that padding cannot affect.

    Packed sequences would do the same, but they are slow on a CPU and do not export.
    """

    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()
        self.rightward = nn.LSTM(inputs, size, batch_first=True)
        self.leftward = nn.LSTM(inputs, size, batch_first=True)

    def forward(self, states: Tensor, lengths: Tensor) -> Tensor:
        """[B, T, inputs] and [B] to [B, T, 2 * size]."""
        rows = torch.arange(states.shape[0], device=states.device)[:, None] * states.shape[1]
        steps = torch.arange(states.shape[1], device=states.device)
        mirror = rows + (lengths[:, None] - 1 - steps).clamp(min=0)
        backward = pick(self.leftward(pick(states, mirror))[0], mirror)
        return torch.cat([self.rightward(states)[0], backward], dim=-1)


class Dropout(nn.Module):
    """Dropout that draws eight decisions at a time. PyTorch's takes a tenth of a step on a CPU."""

    def __init__(self, share: float) -> None:
        super().__init__()
        self.dropped = round(256 * share)

    def forward(self, states: Tensor) -> Tensor:
        if not self.training:
            return states
        size = states.numel()
        bits = torch.empty(size // 8 + 1, dtype=torch.int64, device=states.device)
        draws = bits.random_(-(2**63), None).view(torch.uint8)[:size].view(states.shape)
        return states * ((draws >= self.dropped).to(states.dtype) * (256 / (256 - self.dropped)))


class Origins(nn.Module):
    """Tells a network which treebank, and which language, each row of a batch comes from."""

    def __init__(self, classes: Classes, width: int) -> None:
        super().__init__()
        self.treebanks = nn.Embedding(len(classes["treebanks"]), width)
        self.languages = nn.Embedding(len(classes["languages"]), width)
        nn.init.normal_(self.languages.weight, std=0.03)
        nn.init.normal_(self.treebanks.weight, std=0.01)

    def forward(self, inputs: dict[str, Tensor]) -> Tensor:
        """[B, 1, width]. A row is seldom updated, so the factor lets it move quickly."""
        rows: Tensor = self.treebanks(inputs["treebanks"]) + self.languages(inputs["languages"])
        return 3 * rows[:, None]


def table(rows: int, width: int) -> nn.Embedding:
    """A large table of features, of which a step updates only the rows that it used."""
    weights = 0.02 * torch.randn(rows, width)
    weights[0] = 0  # For unknown features.
    return nn.Embedding(rows, width, padding_idx=0, sparse=True, _weight=weights)


def pick(states: Tensor, places: Tensor) -> Tensor:
    """The vectors of [B, T, H] at `places`, which count through the flattened B and T."""
    return nn.functional.embedding(places, states.flatten(0, 1))


def class_loss(scores: Tensor, targets: Tensor) -> Tensor:
    """The summed cross-entropy of scores [..., classes] for targets [...]."""
    return nn.functional.cross_entropy(scores.flatten(0, -2), targets.flatten(), reduction="sum")


def binary_loss(odds: Tensor, targets: Tensor) -> Tensor:
    known = targets != IGNORED
    return nn.functional.binary_cross_entropy_with_logits(
        odds[known], targets[known].float(), reduction="sum"
    )
