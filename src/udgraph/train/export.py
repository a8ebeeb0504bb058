"""Turns trained networks into the ONNX files of a model folder."""

import io
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from udgraph.files import replacing
from udgraph.parse.characters import CHARACTER_FEATURES, character_batch
from udgraph.parse.encoding import InputEncoder, Inputs
from udgraph.parse.folder import LABELLER, NETWORK, SEGMENTER
from udgraph.train.network import ParserNetwork
from udgraph.train.quantize import quantize
from udgraph.train.segmenter_task import SegmenterNetwork

_OPSET = 17
_AXES = {
    "pieces": "WL",
    "casings": "WL",
    "piece_mask": "WL",
    "first_pieces": "BN",
    "last_pieces": "BN",
    "spellings": "BN",
    "features": "BN",
}
"""The axes of each input whose size varies. Any other input varies in its first axis, B."""


class _Positional(nn.Module):
    """The exporter hands over inputs by position; our networks take them by name."""

    def __init__(self, network: nn.Module, names: list[str], as_keywords: bool) -> None:
        super().__init__()
        self.network, self.names, self.as_keywords = network, names, as_keywords

    def forward(self, *values: Tensor) -> object:
        inputs = dict(zip(self.names, values, strict=True))
        return self.network(**inputs) if self.as_keywords else self.network(inputs)


def export_parser(
    network: ParserNetwork, inputs: InputEncoder, folder: Path, samples: Sequence[Inputs]
) -> None:
    """`samples` are batches of real sentences, which set the scales of the integers."""
    example = inputs.batch([inputs.sentence(["a"] * size, 0) for size in (5, 3)])
    _export(network, example, folder / NETWORK, samples)
    states = np.zeros((3, network.biaffine.in_features), np.float32)
    arcs: Inputs = {"dependents": states, "heads": states + 1, "languages": np.zeros(3, np.int64)}
    _export(network.labeller, arcs, folder / LABELLER, as_keywords=True)


def export_segmenter(network: SegmenterNetwork, folder: Path) -> None:
    rows = [np.zeros((size, CHARACTER_FEATURES)) for size in (5, 3)]
    _export(network, character_batch(rows, [0, 0]), folder / SEGMENTER)


def _export(
    network: nn.Module,
    example: Inputs,
    path: Path,
    samples: Sequence[Inputs] = (),
    as_keywords: bool = False,
) -> None:
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            _Positional(network.cpu(), list(example), as_keywords).eval(),
            tuple(map(torch.from_numpy, example.values())),
            buffer,  # type: ignore[arg-type]
            input_names=list(example),
            dynamic_axes={name: dict(enumerate(_AXES.get(name, "B"))) for name in example},
            opset_version=_OPSET,
            dynamo=False,  # The newer exporter fixes the length of an LSTM's input.
        )
    model = onnx.load_from_string(buffer.getvalue())
    quantize(model, samples)
    for output in model.graph.output:
        output.type.tensor_type.ClearField("shape")
    with replacing(path) as scratch:
        scratch.write_bytes(model.SerializeToString())
