"""Fills the HTML templates. Whatever goes into one is escaped, unless it is marked safe there."""

import base64
import gzip
import json
from collections.abc import Iterable
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from udgraph.conllu import Sentence
from udgraph.errors import visible
from udgraph.report.draw.diagram import sentence_diagram
from udgraph.report.draw.svg import STYLESHEET, inline_svg


def render_page(template: str, **values: Any) -> str:
    templates = Environment(
        loader=PackageLoader("udgraph.report"), autoescape=True, undefined=StrictUndefined
    )
    templates.filters["visible"] = visible
    return templates.get_template(template).render(drawing_styles=STYLESHEET, **values)


def pack(content: Any) -> str:
    """Compressed JSON, for `unpack` in drawings.js."""
    text = json.dumps(content, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()


def sentences_page(sentences: Iterable[Sentence]) -> str:
    diagrams = ((sentence, sentence_diagram(sentence)) for sentence in sentences)
    drawings = ((sentence, d.caption, inline_svg(d)) for sentence, d in diagrams)
    return render_page("sentences.html", title="Sentences", drawings=drawings)
