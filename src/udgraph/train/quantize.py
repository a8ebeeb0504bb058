"""Rewrites an ONNX graph to hold its weights as 8-bit integers, and to multiply in integers.

ONNX Runtime's own quantiser gives all activations of a batch one scale, so that a sentence's parse
would depend on its neighbours. Here each row has a scale of its own.
"""

from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from udgraph.parse.encoding import Array

_SMALLEST = 4096
_SMALLEST_FOR_KERNELS = 30_000
_LARGE_TABLE = 4_000_000
_MULTIPLIED_LEVELS = 63  # Without VNNI, sums of products of full 8-bit values overflow.
_STORED_LEVELS = 127


def quantize(model: onnx.ModelProto) -> None:
    _Rewriter(model.graph).rewrite()
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))


class _Rewriter:
    def __init__(self, graph: onnx.GraphProto) -> None:
        self.graph = graph
        self.weights = {
            tensor.name: numpy_helper.to_array(tensor)
            for tensor in graph.initializer
            if tensor.data_type == TensorProto.FLOAT and np.prod(tensor.dims) >= _SMALLEST
        }
        self.nodes: list[onnx.NodeProto] = []
        self.quantized_rows: dict[str, tuple[str, str]] = {}
        self.restored: set[str] = set()

    def rewrite(self) -> None:
        others = [tensor for tensor in self.graph.initializer if tensor.name not in self.weights]
        del self.graph.initializer[:]
        self.graph.initializer.extend(others)
        for node in self.graph.node:
            sizes = [self.weights[name].size if name in self.weights else 0 for name in node.input]
            if node.op_type == "MatMul" and sizes[1] >= _SMALLEST_FOR_KERNELS:
                self._multiply(node.input[0], self.weights[node.input[1]], node.output[0])
            elif node.op_type == "Gather" and sizes[0] >= _LARGE_TABLE:
                self._look_up(self.weights[node.input[0]], node.input[1], node.output[0])
            else:
                for name in sorted(self.weights.keys() & set(node.input) - self.restored):
                    self._restore(name)
                self.nodes.append(node)
        del self.graph.node[:]
        self.graph.node.extend(self.nodes)

    def _multiply(self, states: str, weights: Array, output: str) -> None:
        one, zero_point = self._constant(np.float32(1)), self._constant(np.uint8(128))
        if states not in self.quantized_rows:
            peak = self._node("ReduceMax", self._node("Abs", states), axes=[-1])
            peak = self._node("Add", peak, self._constant(np.float32(1e-6)))
            scale = self._node("Div", peak, self._constant(np.float32(_STORED_LEVELS)))
            scaled = self._node("Mul", states, self._node("Reciprocal", scale))
            self.quantized_rows[states] = (
                self._node("QuantizeLinear", scaled, one, zero_point),
                scale,
            )
        rows, scale = self.quantized_rows[states]
        integers, scales = _round(weights, 0, _MULTIPLIED_LEVELS)
        operands = rows, self._constant(integers), one, self._constant(scales[0]), zero_point
        product = self._node("MatMulIntegerToFloat", *operands, domain="com.microsoft")
        self._node("Mul", product, scale, output=output)

    def _look_up(self, table: Array, places: str, output: str) -> None:
        integers, scales = (self._constant(part) for part in _round(table, -1, _STORED_LEVELS))
        rows = self._node("Cast", self._node("Gather", integers, places), to=TensorProto.FLOAT)
        self._node("Mul", rows, self._node("Gather", scales, places), output=output)

    def _restore(self, name: str) -> None:
        """Store weights small, for ONNX Runtime to turn back into floats once, on loading."""
        integers, scales = _round(self.weights[name], -1, _STORED_LEVELS)
        floats = self._node("Cast", self._constant(integers), to=TensorProto.FLOAT)
        self._node("Mul", floats, self._constant(scales), output=name)
        self.restored.add(name)

    def _node(self, operator: str, *inputs: str, output: str = "", **attributes: Any) -> str:
        output = output or f"quantized_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def _constant(self, values: Any) -> str:
        name = f"constant_{len(self.graph.initializer)}"
        self.graph.initializer.append(numpy_helper.from_array(np.asarray(values), name))
        return name


def _round(weights: Array, axis: int, levels: int) -> tuple[Array, Array]:
    scales = (np.abs(weights).max(axis, keepdims=True) / levels).clip(1e-12).astype(np.float32)
    return np.rint(weights / scales).astype(np.int8), scales
