"""The encoders that the students start from: MiniLM, as release 0.1.0 tuned it on EWT.

That spares each of them its first ten epochs. The weights come from this repository's history.
"""

import subprocess

import onnx
import torch
import transformers
from onnx import numpy_helper

from support.corpora import REPOSITORY
from udgraph.train.recipe import DEFAULT_ENCODER

RELEASE = "da9b131"
PREFIX = "network.encoder.transformer."
LINEAR_LAYERS = [
    *("attention.self.query", "attention.self.key", "attention.self.value"),
    *("attention.output.dense", "intermediate.dense", "output.dense"),
]


def write_encoder(model, folder):
    name = f"{RELEASE}:src/udgraph/models/parsers/{model}/network.onnx"
    graph = onnx.load_from_string(
        subprocess.check_output(["git", "show", name], cwd=REPOSITORY)
    ).graph
    stored = {t.name: torch.tensor(numpy_helper.to_array(t)) for t in graph.initializer}
    makers = {node.output[0]: node for node in graph.node}
    weights = {n.removeprefix(PREFIX): own for n, own in stored.items() if n.startswith(PREFIX)}
    depth = sum(name.endswith("attention.output.LayerNorm.weight") for name in weights)
    names = [f"encoder.layer.{layer}.{part}" for layer in range(depth) for part in LINEAR_LAYERS]
    products = (node for node in graph.node if node.op_type == "MatMulIntegerToFloat")
    for name, node in zip(names, products, strict=False):
        states, integers, _, scales, _, _, bias = node.input
        smoothing = stored[makers[makers[states].input[0]].input[1]]
        weights[f"{name}.weight"] = (stored[integers] * stored[scales]).T * smoothing
        weights[f"{name}.bias"] = stored[bias]
    lower_case = stored["network.encoder.casings.weight"][1]
    weights["embeddings.token_type_embeddings.weight"] += lower_case
    original = transformers.AutoModel.from_pretrained(DEFAULT_ENCODER)
    config = original.config
    config.num_hidden_layers = depth
    config.intermediate_size = len(weights["encoder.layer.0.intermediate.dense.bias"])
    tuned = transformers.AutoModel.from_config(config)
    tuned.load_state_dict({n: weights.get(n, original.state_dict()[n]) for n in tuned.state_dict()})
    tuned.save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(DEFAULT_ENCODER).save_pretrained(folder)
