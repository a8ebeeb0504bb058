"""Enhanced Universal Dependencies from text or trees, and scores that explain.

The names in `__all__` are the public API. Everything else may change between releases.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from udgraph.adapters.networkx import to_networkx
    from udgraph.adapters.pandas import to_pandas
    from udgraph.adapters.spacy.docs import to_spacy
    from udgraph.adapters.stanza import enhance_stanza
    from udgraph.checking.checker import check
    from udgraph.checking.findings import Finding
    from udgraph.compchains import compchain
    from udgraph.conllu import Dependency, EmptyNode, Sentence, Word, read, write
    from udgraph.enhancement.enhancer import enhance
    from udgraph.errors import (
        InputError,
        LimitError,
        ModelError,
        UdgraphError,
        UdgraphWarning,
        WrongTypeError,
    )
    from udgraph.evaluation.scorer import Evaluation, evaluate
    from udgraph.framing.frames import Argument, Frame, frames
    from udgraph.models.catalogue import download
    from udgraph.parse.parser import Parser, load
    from udgraph.serve.server import run_server

# ONNX Runtime reports to Microsoft unless this is set before it starts. Every worker comes by here.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

__version__ = "0.1.0"
__all__ = [
    "Argument",
    "Dependency",
    "EmptyNode",
    "Evaluation",
    "Finding",
    "Frame",
    "InputError",
    "LimitError",
    "ModelError",
    "Parser",
    "Sentence",
    "UdgraphError",
    "UdgraphWarning",
    "Word",
    "WrongTypeError",
    "check",
    "compchain",
    "download",
    "enhance",
    "enhance_stanza",
    "evaluate",
    "frames",
    "load",
    "read",
    "run_server",
    "to_networkx",
    "to_pandas",
    "to_spacy",
    "write",
]

# Imported on first use, so that a command pays only for what it needs.
_MODULES = {
    "adapters.networkx": ("to_networkx",),
    "adapters.pandas": ("to_pandas",),
    "adapters.spacy.docs": ("to_spacy",),
    "adapters.stanza": ("enhance_stanza",),
    "checking.checker": ("check",),
    "checking.findings": ("Finding",),
    "conllu": ("Dependency", "EmptyNode", "Sentence", "Word", "read", "write"),
    "enhancement.enhancer": ("enhance",),
    "errors": (
        *("InputError", "LimitError", "ModelError", "UdgraphError", "WrongTypeError"),
        "UdgraphWarning",
    ),
    "evaluation.scorer": ("Evaluation", "evaluate"),
    "models.catalogue": ("download",),
    "parse.parser": ("Parser", "load"),
    "serve.server": ("run_server",),
    "compchains": ("compchain",),
    "framing.frames": ("Argument", "Frame", "frames"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(f"udgraph.{module}"), name)
        raise AttributeError(f"module 'udgraph' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*globals(), *__all__]
