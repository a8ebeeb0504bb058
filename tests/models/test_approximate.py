"""The quicker operators give nearly the same, and a row's result does not depend on its batch."""

import numpy as np
import pytest
from onnx import numpy_helper, parser
from onnxruntime import InferenceSession

from udgraph.models.networks.approximate import approximate

SIZE, WIDTH = 128, 16
NETWORK = f"""
<ir_version: 8, opset_import: ["" : 17, "com.microsoft" : 1]>
network (float[steps, rows, {WIDTH}] x) => (float[steps, 1, rows, {SIZE}] y)
<float root = {{1.41421356}}, float one = {{1}}, float half = {{0.5}}>
{{
    scaled = Div(x, root)
    bent = Erf(scaled)
    shifted = Add(bent, one)
    twice = Mul(x, shifted)
    states = Mul(twice, half)
    y = LSTM <hidden_size = {SIZE}> (states, W, R, B)
}}
"""


def run(model, states):
    return InferenceSession(model.SerializeToString()).run(None, {"x": states})[0]


@pytest.mark.parametrize("spread", [0.1, 0.3])
def test_an_lstm_in_integers(spread):
    random, model = np.random.default_rng(0), parser.parse_model(NETWORK)
    shapes = {"W": (1, 4 * SIZE, WIDTH), "R": (1, 4 * SIZE, SIZE), "B": (1, 8 * SIZE)}
    for name, shape in shapes.items():
        weights = random.normal(0, 0.1 if name == "R" else spread, shape).astype(np.float32)
        model.graph.initializer.append(numpy_helper.from_array(weights, name))
    states = random.normal(0, 1, (30, 4, WIDTH)).astype(np.float32)
    exact = run(model, states)
    approximate(model, [{"x": states}])
    assert {"LSTM", "Erf"}.isdisjoint(node.op_type for node in model.graph.node)
    together = run(model, states)
    assert np.abs(together - exact).mean() < 0.04 * np.abs(exact).mean()
    states[:, 1:] *= 5
    assert np.array_equal(run(model, states)[:, :, :1], together[:, :, :1])
    assert np.array_equal(run(model, states[:9, :1]), together[:9, :, :1])
