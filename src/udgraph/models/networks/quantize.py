"""Rewrites an ONNX graph to hold its weights as 8-bit integers, and to multiply in integers.

The scales of the activations are measured on samples and then fixed. Finding them while parsing
would cost a fifth of the time, and would make a sentence's parse depend on its batch.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

from udgraph.models.networks.runtime import Array, Inputs

CONTRIBUTED = "com.microsoft"
"""The domain of the operators that ONNX Runtime adds."""

_SMALLEST = 4096
_SMALLEST_FOR_KERNELS = 16_000
_LARGE_TABLE = 2_000_000
MULTIPLIED_LEVELS = 63  # Without VNNI, sums of products of full 8-bit values overflow.
_STORED_LEVELS = 127
_SMOOTHING = 0.6
"""How much of a channel's excess size moves into the weights (SmoothQuant, Xiao et al. 2023)."""


class Spread(NamedTuple):
    """For each channel of a tensor, which is its last axis."""

    low: Array
    mean: Array
    high: Array


def measure(
    model: onnx.ModelProto, names: Sequence[str], samples: Sequence[Inputs]
) -> dict[str, Spread]:
    """The spread of each named tensor, as the model reads the samples."""
    if not names or not samples:
        return {}
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3  # It would warn of each weight that is not yet dropped.
    session = onnxruntime.InferenceSession(
        model.SerializeToString(), options, providers=["CPUExecutionProvider"]
    )
    del model.graph.output[-len(names) :]
    used = [argument.name for argument in session.get_inputs()]
    seen: dict[str, list[Spread]] = {name: [] for name in names}
    for sample in samples:
        tensors = session.run(names, {name: sample[name] for name in used})
        for name, tensor in zip(names, tensors, strict=True):
            rows = tensor.reshape(-1, tensor.shape[-1])
            seen[name].append(Spread(rows.min(0), rows.mean(0), rows.max(0)))
    return {name: _pooled(spreads) for name, spreads in seen.items()}


def _pooled(spreads: list[Spread]) -> Spread:
    lows, means, highs = zip(*spreads, strict=True)
    return Spread(np.min(lows, 0), np.mean(means, 0), np.max(highs, 0))


def multiplied(model: onnx.ModelProto) -> list[str]:
    """The activations that meet a large matrix, and whose spreads `quantize` therefore needs."""
    return _Rewriter(model.graph).multiplied()


def quantize(model: onnx.ModelProto, spreads: dict[str, Spread]) -> None:
    """Without the spreads of its activations, a model shrinks but multiplies in floats."""
    _Rewriter(model.graph).rewrite(spreads)
    if all(opset.domain != CONTRIBUTED for opset in model.opset_import):
        model.opset_import.append(helper.make_opsetid(CONTRIBUTED, 1))


def float_weights(model: onnx.ModelProto) -> dict[str, Array]:
    """The weights that a quantised model computes with, under the names that they had before."""
    stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    weights = {name: array for name, array in stored.items() if array.dtype == np.float32}
    for key, array in stored.items():
        if (name := key.removesuffix(":integers")) != key:
            weights[name] = array * stored[f"{name}:scales"]
        elif (name := key.removesuffix(":corrected")) != key:
            weights[name] = array
    for node in model.graph.node:
        if node.op_type == "Identity" and node.input[0] in weights:  # Equal weights are kept once.
            weights[node.output[0]] = weights[node.input[0]]
        elif node.op_type == "MatMulIntegerToFloat":
            smoothing = stored[node.input[0].removesuffix(":bytes") + ":smoothing"]
            weights[node.input[1].removesuffix(":integers")] *= smoothing[:, None]
    return weights


def rounded(weights: Array, axis: int, levels: int = _STORED_LEVELS) -> tuple[Array, Array]:
    """Integers, and the scales by which they stand for the weights."""
    scales = (np.abs(weights).max(axis, keepdims=True) / levels).clip(1e-12).astype(np.float32)
    return np.rint(weights / scales).astype(np.int8), scales


class _Bytes(NamedTuple):
    """Activations as bytes, each of which stands for `(byte - zero) * step * divisor`."""

    name: str
    zero: str
    step: str
    divisors: Array
    means: Array


class _Rewriter:
    def __init__(self, graph: onnx.GraphProto) -> None:
        self.graph = graph
        floats = {
            tensor.name: numpy_helper.to_array(tensor)
            for tensor in graph.initializer
            if tensor.data_type == TensorProto.FLOAT
        }
        self.biases = {name: array for name, array in floats.items() if array.ndim == 1}
        self.weights = {n: a for n, a in floats.items() if a.ndim > 1 and a.size >= _SMALLEST}
        self.nodes: list[onnx.NodeProto] = []
        self.restored: set[str] = set()
        self.tables: dict[str, tuple[str, str]] = {}

    def multiplied(self) -> list[str]:
        """The activations that meet a large matrix."""
        return sorted({node.input[0] for node in self.graph.node if self._is_large_product(node)})

    def rewrite(self, spreads: dict[str, Spread]) -> None:
        # A linear layer is exported as a MatMul, and an Add of the bias and the product.
        sums = {
            node.input[1]: node
            for node in self.graph.node
            if node.op_type == "Add" and node.input[0] in self.biases
        }
        as_bytes: dict[str, _Bytes] = {}
        fused: set[str] = set()
        for node in self.graph.node:
            if self._is_large_product(node) and node.input[0] in spreads and node.output[0] in sums:
                states, addition = node.input[0], sums[node.output[0]]
                as_bytes[states] = as_bytes.get(states) or self._to_bytes(states, spreads[states])
                self._linear(as_bytes[states], node.input[1], addition.input[0], addition.output[0])
                fused.add(addition.output[0])
            elif node.op_type == "Gather" and self._size(node.input[0]) >= _LARGE_TABLE:
                self._look_up(node.input[0], node.input[1], node.output[0])
            elif node.output[0] not in fused:
                for name in sorted(self.weights.keys() & set(node.input) - self.restored):
                    self._restore(name)
                self.nodes.append(node)
        del self.graph.node[:]
        self.graph.node.extend(self.nodes)
        used = {name for node in self.nodes for name in node.input} - self.restored
        kept = [tensor for tensor in self.graph.initializer if tensor.name in used]
        del self.graph.initializer[:]
        self.graph.initializer.extend(kept)

    def _is_large_product(self, node: onnx.NodeProto) -> bool:
        return node.op_type == "MatMul" and self._size(node.input[1]) >= _SMALLEST_FOR_KERNELS

    def _size(self, name: str) -> int:
        return self.weights[name].size if name in self.weights else 0

    def _to_bytes(self, states: str, spread: Spread) -> _Bytes:
        peaks = np.maximum(-spread.low, spread.high)
        divisors = peaks.clip(max(np.median(peaks), 1e-6)) ** np.float32(_SMOOTHING)
        low, high = min((spread.low / divisors).min(), 0), max((spread.high / divisors).max(), 1e-6)
        step = self._constant(np.float32((high - low) / 255))
        zero = self._constant(np.uint8(np.rint(255 * -low / (high - low))))
        smooth = self._node("Mul", states, self._constant(1 / divisors, f"{states}:smoothing"))
        name = self._node("QuantizeLinear", smooth, step, zero, output=f"{states}:bytes")
        return _Bytes(name, zero, step, divisors, spread.mean)

    def _linear(self, states: _Bytes, name: str, bias_name: str, output: str) -> None:
        weights, divisors = self.weights[name], states.divisors[:, None]
        integers, scales = rounded(weights * divisors, 0, MULTIPLIED_LEVELS)
        # The bias makes up for what rounding the weights changes on average.
        bias = self.biases[bias_name] + states.means @ (weights - integers * scales / divisors)
        matrix, matrix_scales = self._store(name, integers, scales[0])
        self._node(
            "MatMulIntegerToFloat",
            *(states.name, matrix, states.step, matrix_scales),
            *(states.zero, "", self._constant(bias, f"{bias_name}:corrected")),
            output=output,
            domain=CONTRIBUTED,
        )

    def _look_up(self, name: str, places: str, output: str) -> None:
        if name not in self.tables:
            self.tables[name] = self._store(name, *rounded(self.weights[name], -1))
        integers, scales = self.tables[name]
        rows = self._node("Cast", self._node("Gather", integers, places), to=TensorProto.FLOAT)
        self._node("Mul", rows, self._node("Gather", scales, places), output=output)

    def _restore(self, name: str) -> None:
        """Store weights small, for ONNX Runtime to turn back into floats once, on loading."""
        integers, scales = self._store(name, *rounded(self.weights[name], -1))
        self._node("Mul", self._node("Cast", integers, to=TensorProto.FLOAT), scales, output=name)
        self.restored.add(name)

    def _store(self, name: str, integers: Array, scales: Array) -> tuple[str, str]:
        return self._constant(integers, f"{name}:integers"), self._constant(
            scales, f"{name}:scales"
        )

    def _node(self, operator: str, *inputs: str, output: str = "", **attributes: Any) -> str:
        output = output or f"quantized_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def _constant(self, values: Any, name: str = "") -> str:
        name = name or f"constant_{len(self.graph.initializer)}"
        self.graph.initializer.append(numpy_helper.from_array(np.asarray(values), name))
        return name
