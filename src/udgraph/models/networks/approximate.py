"""Swaps an exported network's LSTMs and GELUs for quicker operators that give nearly the same.

The stored weights stay as they are, for `--from`. ONNX Runtime derives the new ones on loading.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from udgraph.models.networks.quantize import CONTRIBUTED, MULTIPLIED_LEVELS, Spread, measure
from udgraph.models.networks.runtime import Array, Inputs

_SMALLEST_LSTM = 128
"""A smaller one is as fast in floats."""
_OPEN = 20.0
"""A bias that saturates its gate."""
_PIN_BIASES = np.array([[_OPEN, _OPEN]] * 3 + [[_OPEN, -_OPEN]] + [[0, 0]] * 4, np.float32)
"""For two more units: ONNX has the input, output, forget and cell gate, and then each again."""


def approximate(model: onnx.ModelProto, samples: Sequence[Inputs]) -> None:
    """`samples` are batches of real sentences. Without any, the LSTMs stay in floats."""
    graph = model.graph
    inputs = [node.input[0] for node in graph.node if _hidden_size(node) >= _SMALLEST_LSTM]
    spreads = measure(model, inputs, samples)
    makers = {output: node for node in graph.node for output in node.output}
    writer = _Writer(graph)
    for node in graph.node:
        if node.op_type == "LSTM" and node.input[0] in spreads:
            writer.integer_lstm(node, spreads[node.input[0]])
        elif states := _gelu_input(node, makers):
            writer.node("FastGelu", states, output=node.output[0], domain=CONTRIBUTED)
        else:
            writer.nodes.append(node)
    needed, kept = {output.name for output in graph.output}, []
    for node in reversed(writer.nodes):
        if not needed.isdisjoint(node.output):
            needed.update(node.input)
            kept.append(node)
    del graph.node[:]
    graph.node.extend(reversed(kept))


def _hidden_size(node: onnx.NodeProto) -> int:
    return int(helper.get_node_attr_value(node, "hidden_size")) if node.op_type == "LSTM" else 0


def _gelu_input(node: onnx.NodeProto, makers: dict[str, onnx.NodeProto]) -> str:
    """`x`, if the node ends `x * (erf(x / √2) + 1) * 0.5`, which is how PyTorch exports a GELU."""
    for operator, place in (("Mul", 0), ("Mul", 1), ("Add", 0), ("Erf", 0)):
        if node.op_type != operator or node.input[place] not in makers:
            return ""
        node = makers[node.input[place]]
    return str(node.input[0]) if node.op_type == "Div" else ""


class _Writer:
    def __init__(self, graph: onnx.GraphProto) -> None:
        self._graph = graph
        self.nodes: list[onnx.NodeProto] = []

    def integer_lstm(self, lstm: onnx.NodeProto, spread: Spread) -> None:
        """The operator takes its scales from the extremes of the whole batch, so those are pinned.

        Two more inputs are always 1 and -1. Two more units have every gate open, so that at each
        step they are as far from 0 as a unit can be. No weight reads any of the four.
        """
        size, (states, weights, recurrent, biases, *_) = _hidden_size(lstm), lstm.input
        peaks = np.maximum(-spread.low, spread.high).clip(1e-6)
        one, minus_one = np.float32(1), np.float32(-1)
        states = self.node("Clip", self.node("Mul", states, 1 / peaks), minus_one, one)
        for pin in (one, minus_one):
            states = self.node("Pad", states, [0, 0, 0, 0, 0, 1], pin)
        weights, scales = self._integers(self.node("Mul", weights, peaks), size)
        recurrent, recurrent_scales = self._integers(recurrent, size)
        biases = self.node("Concat", self.node("Reshape", biases, [8, size]), _PIN_BIASES, axis=1)
        zeros = np.zeros((1, 4 * (size + 2)), np.int8)
        outputs = self.node(
            "DynamicQuantizeLSTM",
            *(states, weights, recurrent, self.node("Reshape", biases, [1, -1]), "", "", "", ""),
            *(scales, zeros, recurrent_scales, zeros),
            domain=CONTRIBUTED,
            hidden_size=size + 2,
        )
        self.node("Slice", outputs, [0], [size], [-1], output=lstm.output[0])

    def _integers(self, weights: str, size: int) -> tuple[str, str]:
        """[1, 4 * size, width] to [1, width + 2, 4 * (size + 2)], and a scale for each column."""
        gates = self.node("Pad", self.node("Reshape", weights, [4, size, -1]), [0, 0, 0, 0, 2, 2])
        rows = self.node("Reshape", gates, [1, 4 * (size + 2), -1])
        columns = self.node("Transpose", rows, perm=[0, 2, 1])
        peaks = self.node("ReduceMax", self.node("Abs", columns), axes=[1], keepdims=0)
        peaks = self.node("Max", peaks, np.float32(1e-12))
        scales = self.node("Div", peaks, np.float32(MULTIPLIED_LEVELS))
        levels = self.node("Round", self.node("Div", columns, scales))
        return self.node("Cast", levels, to=TensorProto.INT8), scales

    def node(self, operator: str, *inputs: Any, output: str = "", **attributes: Any) -> str:
        """Each input is a tensor's name, or a constant."""
        names = [i if isinstance(i, str) else self._constant(np.asarray(i)) for i in inputs]
        output = output or f"approximate_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, values: Array) -> str:
        name = f"approximate_constant_{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(values, name))
        return name
