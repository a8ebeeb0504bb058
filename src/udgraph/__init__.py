"""Enhanced Universal Dependencies from text or trees, and scores that explain.

The names in `__init__.pyi` are the public API. Everything else may change between releases.
"""

import os
from typing import Any

import lazy_loader

from udgraph import display

__version__ = "0.3.0"
# Each name is imported on first use, so that a command pays only for what it needs.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

# ONNX Runtime reports to Microsoft unless this is set before it starts. Every worker comes by here.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def _sentence_svg(sentence: Any) -> str:
    from udgraph.report.draw.svg import sentence_svg

    return sentence_svg(sentence)


def _evaluation_html(evaluation: Any) -> str:
    from udgraph.report.tables.scores import notebook_html

    return notebook_html(evaluation)


display.renderers.update(sentence=_sentence_svg, evaluation=_evaluation_html)
