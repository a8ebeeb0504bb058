"""Measures the values that pass through an ONNX graph, to choose their scales as integers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import onnx
import onnxruntime

from udgraph.networks.arrays import Array, Inputs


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
