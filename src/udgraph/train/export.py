"""Turns trained networks into the ONNX files of a model folder, and those back into weights."""

import io
import warnings
from collections.abc import Sequence
from pathlib import Path

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

from udgraph.files import replacing
from udgraph.models.networks.approximate import approximate
from udgraph.models.networks.quantize import float_weights, measure, multiplied, quantize
from udgraph.models.networks.runtime import Array, Inputs

_OPSET = 17
_PREFIX = "network."
_TRANSPOSED = ".T"


class _Positional(nn.Module):
    """The exporter hands over inputs by position; our networks take them by name."""

    def __init__(self, network: nn.Module, names: list[str]) -> None:
        super().__init__()
        self.network, self.names = network, names

    def forward(self, *values: Tensor) -> object:
        return self.network(dict(zip(self.names, values, strict=True)))


def export(network: nn.Module, example: Inputs, path: Path, samples: Sequence[Inputs] = ()) -> None:
    """With `samples`, batches of real sentences, the network will multiply in integers."""
    buffer = io.BytesIO()
    varying = {
        name: {axis: f"{name}_{axis}" for axis in range(min(array.ndim, 2))}
        for name, array in example.items()
    }
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            _Positional(network.cpu(), list(example)).eval(),
            tuple(map(torch.from_numpy, example.values())),
            buffer,  # type: ignore[arg-type]
            input_names=list(example),
            dynamic_axes=varying,
            opset_version=_OPSET,
            do_constant_folding=False,  # Weights keep their names, for `--from`.
            dynamo=False,  # The newer exporter fixes the length of an LSTM's input.
        )
    model = onnx.load_from_string(buffer.getvalue())
    _transpose_weights(model.graph)
    quantize(model, measure(model, multiplied(model), samples))
    approximate(model, samples)
    for output in model.graph.output:
        output.type.tensor_type.ClearField("shape")
    with replacing(path) as scratch:
        scratch.write_bytes(model.SerializeToString())


def exported_weights(path: Path) -> dict[str, Array]:
    """By the names that they have in PyTorch."""
    weights = float_weights(onnx.load(path, load_external_data=False))
    return {
        name.removeprefix(_PREFIX).removesuffix(_TRANSPOSED): (
            array.T if name.endswith(_TRANSPOSED) else array
        )
        for name, array in weights.items()
        if name.startswith(_PREFIX) and ":" not in name
    }


def _transpose_weights(graph: onnx.GraphProto) -> None:
    """Store a linear layer's matrix in the way that it is multiplied."""
    stored = {tensor.name: tensor for tensor in graph.initializer}
    renamed: dict[str, str] = {}
    kept = []
    for node in graph.node:
        node.input[:] = [renamed.get(name, name) for name in node.input]
        if node.op_type == "Transpose" and node.input[0] in stored:
            name = renamed[node.output[0]] = node.input[0] + _TRANSPOSED
            matrix = numpy_helper.to_array(stored[node.input[0]])
            graph.initializer.append(numpy_helper.from_array(matrix.T, name))
        else:
            kept.append(node)
    del graph.node[:]
    graph.node.extend(kept)
