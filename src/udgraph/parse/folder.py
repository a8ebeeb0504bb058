"""The files of a parser's model folder. All are data: loading one runs no code from it."""

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from udgraph.files import open_output, read_packed
from udgraph.manifest import Manifest, reading
from udgraph.parse.annotator import Annotator, Classes
from udgraph.parse.encoding import Array, InputEncoder, Inputs, PieceSettings, Runner
from udgraph.parse.lexicon import Lexicon
from udgraph.parse.segmenter import Segmenter

NETWORK = "network.onnx"
LABELLER = "labeller.onnx"
SEGMENTER = "segmenter.onnx"

_CHARACTERS = "characters.npy"
_TABLES = "tables.json.gz"
_LEXICON = "lexicon-{language}.json.gz"
_TOKENIZER = "tokenizer.json.gz"
_PROVIDERS = ("CUDAExecutionProvider", "ROCMExecutionProvider", "CPUExecutionProvider")


def save_tables(
    folder: Path,
    inputs: InputEncoder,
    classes: Classes,
    lexicons: dict[str, Lexicon],
    known_features: Array,
) -> None:
    texts = {
        _TOKENIZER: inputs.tokenizer.to_str(),
        _TABLES: json.dumps({"pieces": asdict(inputs.settings), "classes": classes}),
    }
    for language, lexicon in lexicons.items():
        texts[_LEXICON.format(language=language)] = json.dumps(vars(lexicon), ensure_ascii=False)
    for name, text in texts.items():
        with open_output(folder / name) as stream:
            stream.write(text)
    np.save(folder / _CHARACTERS, known_features)


def load_annotator(folder: Path) -> Annotator:
    with reading(folder):
        tables = json.loads(read_packed(folder / _TABLES))
        tokenizer = Tokenizer.from_str(read_packed(folder / _TOKENIZER))
        return Annotator(
            InputEncoder(tokenizer, PieceSettings(**tables["pieces"])),
            tables["classes"],
            _runner(folder / NETWORK),
            _runner(folder / LABELLER),
        )


def load_segmenter(folder: Path) -> Segmenter:
    with reading(folder):
        known_features = np.load(folder / _CHARACTERS, allow_pickle=False)
        return Segmenter(known_features, _runner(folder / SEGMENTER))


def load_lexicon(folder: Path, manifest: Manifest, language: int) -> Lexicon:
    with reading(folder):
        name = _LEXICON.format(language=manifest.languages[language])
        return Lexicon(**json.loads(read_packed(folder / name)))


def _runner(path: Path) -> Runner:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1  # -j uses processes.
    options.log_severity_level = 4
    options.enable_mem_pattern = False  # Hardly two batches have the same shape.
    available = onnxruntime.get_available_providers()
    providers = [provider for provider in _PROVIDERS if provider in available]
    # Given as bytes, a model cannot name other files of the machine as its weights.
    session = onnxruntime.InferenceSession(path.read_bytes(), options, providers=providers)
    used = [argument.name for argument in session.get_inputs()]

    def run(inputs: Inputs) -> list[Array]:
        with reading(path.parent):
            return list(session.run(None, {name: inputs[name] for name in used}))

    return run
