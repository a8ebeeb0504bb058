"""The quicker operators give nearly the same, and a row's result does not depend on its batch."""

from collections import Counter

import numpy as np
import onnx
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


def test_attention_as_one_operator(tmp_path):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    from udgraph.train.export import export
    from udgraph.train.parser.encoders import PieceEncoder

    torch.manual_seed(0)
    shape = {"hidden_size": 24, "num_attention_heads": 3, "intermediate_size": 24}
    config = transformers.BertConfig(
        vocab_size=20, num_hidden_layers=2, initializer_range=0.3, **shape
    )
    bert = transformers.AutoModel.from_config(config, attn_implementation="eager")
    encoder = PieceEncoder(bert.get_input_embeddings(), bert).eval()
    mask = (np.arange(9) < [[9], [4]]).astype(np.int64)
    places = np.array([[0, 1, 8], [9, 10, 12]])
    inputs = {"pieces": np.arange(18).reshape(2, 9), "casings": mask, "piece_mask": mask}
    inputs |= {"first_pieces": places, "last_pieces": places}
    export(encoder, inputs, path := tmp_path / "network.onnx")
    model = onnx.load(path)
    approximate(model, [inputs])
    operators = Counter(node.op_type for node in model.graph.node)
    assert (operators["Attention"], operators["Softmax"]) == (2, 1)  # That one mixes the layers.
    exact, _ = encoder({name: torch.from_numpy(array) for name, array in inputs.items()})
    found, _ = InferenceSession(model.SerializeToString()).run(None, inputs)
    assert np.allclose(found, exact.detach(), atol=0.01)
