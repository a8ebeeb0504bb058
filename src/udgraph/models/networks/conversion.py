"""Turns the hub's files of an XLM-R or RoBERTa encoder into the 8-bit files that `Encoder` runs."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

from udgraph.models.hub import CONFIG, PIECES, WEIGHTS
from udgraph.models.networks.encoder import EMBEDDINGS, LAYER, TABLES, Embeddings, Window
from udgraph.models.networks.quantize import (
    CONTRIBUTED,
    Spread,
    measure,
    multiplied,
    quantize,
    rounded,
)
from udgraph.models.networks.runtime import Array

_ROWS_AT_ONCE = 10_000
_OPSET, _IR_VERSION = 17, 8


class Checkpoint:
    """An encoder as the hub has it. Its weights are read a few at a time, to spare memory."""

    def __init__(self, files: dict[str, Path]) -> None:
        self.files = files
        self.config = json.loads(files[CONFIG].read_text("utf-8"))
        with safe_open(files[WEIGHTS], "numpy") as weights:
            self._names = {name.removeprefix("roberta."): name for name in weights.keys()}  # noqa: SIM118

    def weights(self, name: str, rows: slice = slice(None)) -> Array:
        with safe_open(self.files[WEIGHTS], "numpy") as weights:
            return np.array(weights.get_slice(self._names[name])[rows], np.float32)


def convert(source: Checkpoint, layers: int, spreads: dict[str, Array], folder: Path) -> None:
    """`spreads` come from `calibrate`."""
    write_embeddings(source, folder)
    for number in range(1, layers + 1):
        model = _layer(source, number)
        quantize(model, {name: Spread(*spreads[f"{number}.{name}"]) for name in multiplied(model)})
        (folder / LAYER.format(number)).write_bytes(model.SerializeToString())


def calibrate(
    source: Checkpoint, layers: int, embeddings: Embeddings, batches: Sequence[Sequence[Window]]
) -> dict[str, Array]:
    """The spread of the activations within each layer, as it reads the batches in floats."""
    from onnxruntime import InferenceSession

    samples = [embeddings(windows) for windows in batches]
    spreads = {}
    for number in range(1, layers + 1):
        model = _layer(source, number)
        for name, spread in measure(model, multiplied(model), samples).items():
            spreads[f"{number}.{name}"] = np.array(spread)
        session = InferenceSession(model.SerializeToString(), providers=["CPUExecutionProvider"])
        samples = [sample | {"states": session.run(None, sample)[0]} for sample in samples]
    return spreads


def write_embeddings(source: Checkpoint, folder: Path) -> None:
    count, width = source.config["vocab_size"], source.config["hidden_size"]
    table, scales = np.empty((count, width), np.int8), np.empty((count, 1), np.float32)
    for start in range(0, count, _ROWS_AT_ONCE):
        rows = slice(start, min(start + _ROWS_AT_ONCE, count))
        table[rows], scales[rows] = rounded(
            source.weights("embeddings.word_embeddings.weight", rows), -1
        )
    np.save(folder / EMBEDDINGS, table)
    positions = source.weights("embeddings.position_embeddings.weight")
    np.savez(
        folder / TABLES,
        scales=scales,
        positions=positions[source.config["pad_token_id"] + 1 :]
        + source.weights("embeddings.token_type_embeddings.weight")[0],
        gain=source.weights("embeddings.LayerNorm.weight"),
        bias=source.weights("embeddings.LayerNorm.bias"),
    )
    pieces = PIECES[source.config["model_type"]]
    shutil.copyfile(source.files[pieces], folder / pieces)


def _layer(source: Checkpoint, number: int) -> onnx.ModelProto:
    """One layer, from `states` [pieces, width] of windows in a row, and their `lengths`."""
    nodes: list[onnx.NodeProto] = []
    constants: list[TensorProto] = []

    def constant(name: str, values: Array) -> str:
        constants.append(numpy_helper.from_array(values, name))
        return name

    def node(operator: str, inputs: list[str], output: str, **attributes: Any) -> str:
        nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def weights(name: str) -> Array:
        return source.weights(f"encoder.layer.{number - 1}.{name}")

    def linear(states: str, output: str, *parts: str) -> str:
        matrix = np.concatenate([weights(f"{part}.weight") for part in parts]).T
        bias = np.concatenate([weights(f"{part}.bias") for part in parts])
        product = node("MatMul", [states, constant(f"{output}.weight", matrix)], f"{output}.raw")
        return node("Add", [constant(f"{output}.bias", bias), product], output)

    def add_and_norm(states: str, skipped: str, output: str, part: str) -> str:
        scales = [constant(f"{output}.{n}", weights(f"{part}.{n}")) for n in ("weight", "bias")]
        total = node("Add", [states, skipped], f"{output}.raw")
        return node(
            "LayerNormalization", [total, *scales], output, epsilon=source.config["layer_norm_eps"]
        )

    views = linear("states", "views", *(f"attention.self.{n}" for n in ("query", "key", "value")))
    # Each window attends by itself, unpadded, so that its result never depends on its batch.
    apart = node("SplitToSequence", [views, "lengths"], "apart")
    attended = node("SequenceMap", [apart], "attended", body=_attention(source))
    joined = node("ConcatFromSequence", [attended], "joined", axis=0)
    mixed = linear(joined, "mixed", "attention.output.dense")
    middle = add_and_norm(mixed, "states", "middle", "attention.output.LayerNorm")
    wide = node("Gelu", [linear(middle, "wide", "intermediate.dense")], "bent", domain=CONTRIBUTED)
    result = add_and_norm(
        linear(wide, "narrow", "output.dense"), middle, "next", "output.LayerNorm"
    )
    lengths = helper.make_tensor_value_info("lengths", TensorProto.INT64, [None])
    graph = helper.make_graph(
        nodes, "layer", [_matrix("states"), lengths], [_matrix(result)], constants
    )
    opsets = [helper.make_opsetid("", _OPSET), helper.make_opsetid(CONTRIBUTED, 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)


def _attention(source: Checkpoint) -> onnx.GraphProto:
    nodes = [
        helper.make_node("Constant", [], ["first_axis"], value_ints=[0]),
        helper.make_node("Unsqueeze", ["window", "first_axis"], ["row"]),
        helper.make_node("Split", ["row"], ["query", "key", "value"], axis=2),
        helper.make_node(
            "MultiHeadAttention",
            ["query", "key", "value"],
            ["attended_row"],
            domain=CONTRIBUTED,
            num_heads=source.config["num_attention_heads"],
        ),
        helper.make_node("Squeeze", ["attended_row", "first_axis"], ["attended_window"]),
    ]
    return helper.make_graph(nodes, "attention", [_matrix("window")], [_matrix("attended_window")])


def _matrix(name: str) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, None])
