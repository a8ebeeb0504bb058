"""Swaps an exported network's LSTMs, GELUs and attention for quicker operators, nearly as exact.

The stored weights stay as they are, for `--from`. ONNX Runtime derives the new ones on loading.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper, version_converter

from udgraph.models.networks.quantize import CONTRIBUTED, MULTIPLIED_LEVELS, Spread, measure
from udgraph.models.networks.runtime import Array, Inputs

_SMALLEST_LSTM = 128
"""A smaller one is as fast in floats."""
_OPEN = 20.0
"""A bias that saturates its gate."""
_PIN_BIASES = np.array([[_OPEN, _OPEN]] * 3 + [[_OPEN, -_OPEN]] + [[0, 0]] * 4, np.float32)
"""For two more units: ONNX has the input, output, forget and cell gate, and then each again."""
_ATTENTION_OPSET = 23

_Makers = dict[str, onnx.NodeProto]
"""The node that gives each tensor."""


def approximate(model: onnx.ModelProto, samples: Sequence[Inputs]) -> None:
    """`samples` are batches of real sentences. Without any, only the GELUs are swapped."""
    if samples and _attentions(model.graph):
        _raise_opset(model)
    graph = model.graph
    makers, attentions = _makers(graph), _attentions(graph) if samples else {}
    wanted = [node.input[0] for node in graph.node if _hidden_size(node) >= _SMALLEST_LSTM]
    wanted += [name for parts in attentions.values() for name in (parts.queries, parts.by_head)]
    spreads = measure(model, wanted, samples)
    writer = _Writer(graph)
    for node in graph.node:
        if node.op_type == "LSTM" and node.input[0] in spreads:
            writer.integer_lstm(node, spreads[node.input[0]])
        elif parts := attentions.get(node.output[0]):
            heads = len(spreads[parts.queries].mean) // len(spreads[parts.by_head].mean)
            writer.attention(parts, heads, node.output[0])
        elif states := _gelu_input(node.output[0], makers):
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


def _raise_opset(model: onnx.ModelProto) -> None:
    model.CopyFrom(version_converter.convert_version(model, _ATTENTION_OPSET))
    del model.graph.value_info[:]
    for node in model.graph.node:
        # ONNX Runtime 1.23, the last for Intel Macs, lacks the standard one of this opset.
        if node.op_type == "QuantizeLinear":
            node.domain = CONTRIBUTED


def _hidden_size(node: onnx.NodeProto) -> int:
    return int(helper.get_node_attr_value(node, "hidden_size")) if node.op_type == "LSTM" else 0


def _makers(graph: onnx.GraphProto) -> _Makers:
    return {output: node for node in graph.node for output in node.output}


def _source(name: str, makers: _Makers, *steps: tuple[str, int]) -> str:
    """Goes back from a tensor, by each operator to its input at that place, or gives nothing."""
    for operator, place in steps:
        if name not in makers or makers[name].op_type != operator:
            return ""
        name = makers[name].input[place]
    return name


def _gelu_input(output: str, makers: _Makers) -> str:
    """`x`, if the output is `x * (erf(x / √2) + 1) * 0.5`, which is how PyTorch exports a GELU."""
    return _source(output, makers, ("Mul", 0), ("Mul", 1), ("Add", 0), ("Erf", 0), ("Div", 0))


class _Attention(NamedTuple):
    queries: str
    keys: str
    values: str
    mask: str
    """[rows, 1, 1, pieces], which is added to the scores."""
    by_head: str
    """The queries, with a head's width as their last axis."""


def _attentions(graph: onnx.GraphProto) -> dict[str, _Attention]:
    """Each `softmax(queries @ keys * scale + mask) @ values` over heads, by its output."""
    makers, found = _makers(graph), {}
    parted = ("Transpose", 0), ("Reshape", 0)
    for output in makers:
        product = _source(output, makers, *reversed(parted))
        scores = _source(product, makers, ("MatMul", 0), ("Softmax", 0))
        raw = _source(scores, makers, ("Add", 0), ("Mul", 0))
        parts = _Attention(
            _source(raw, makers, ("MatMul", 0), *parted),
            _source(raw, makers, ("MatMul", 1), *parted),
            _source(product, makers, ("MatMul", 1), *parted),
            _source(scores, makers, ("Add", 1)),
            _source(raw, makers, ("MatMul", 0)),
        )
        if all(parts):
            found[output] = parts
    return found


class _Writer:
    def __init__(self, graph: onnx.GraphProto) -> None:
        self._graph = graph
        self.nodes: list[onnx.NodeProto] = []

    def attention(self, parts: _Attention, heads: int, output: str) -> None:
        """The operator reads the heads where they lie. Its mask needs a row for each piece."""
        length = self.node("Shape", parts.mask, start=3)
        mask = self.node("Expand", parts.mask, self.node("Concat", length, [1], axis=0))
        self.node(
            "Attention", *parts[:3], mask, output=output, q_num_heads=heads, kv_num_heads=heads
        )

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
        peaks = self.node("GlobalMaxPool", self.node("Abs", rows))  # The same in every opset.
        peaks = self.node("Reshape", peaks, [1, -1])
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
