"""The bodies of requests and responses. They check the former, and describe both in OpenAPI."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from udgraph.enhancement.rules import ENHANCEMENTS
from udgraph.framing.frames import Frame


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, use_attribute_docstrings=True)


class Source(_Body):
    """Either text to parse, or CoNLL-U, whose trees and graphs are kept."""

    text: str | None = None
    """Running text."""
    conllu: str | None = None
    """Parsed sentences. Those without a graph are enhanced."""
    model: str = ""
    """As for /process."""
    profile: str | None = None
    """A bundled profile. By default the model's or, for CoNLL-U without a model, `universal`."""

    @model_validator(mode="after")
    def _has_one(self) -> Self:
        if (self.text is None) == (self.conllu is None):
            raise ValueError("give either 'text' or 'conllu'")
        return self


class Trees(_Body):
    """Basic trees, and the options of `udgraph enhance`."""

    conllu: str
    profile: str = "universal"
    """A bundled profile: a language, a treebank or `universal`."""
    only: list[Literal[ENHANCEMENTS]] | None = None  # type: ignore[valid-type]
    """The enhancements to make."""
    keep: bool = False
    """Leave the graphs that are there."""
    threshold: Annotated[float, Field(ge=0, le=1)] | None = None
    """The least probability of an edge to keep."""
    rules_only: bool = False
    """Keep every candidate edge."""
    explain: bool = False
    """Note each edge's rule and probability in MISC."""


class Graphs(_Body):
    conllu: str


class _Sentence(_Body):
    sent_id: str
    text: str


class SentenceFrames(_Sentence):
    frames: list[Frame]
    doc_id: str | None
    start: int | None
    end: int | None
    """Like `start`, an offset into the text, in Unicode characters."""


class SentenceDrawing(_Sentence):
    svg: str
    """A whole SVG file."""


class Frames(_Body):
    sentences: list[SentenceFrames]


class Drawings(_Body):
    sentences: list[SentenceDrawing]


class AddedEdge(_Body):
    head: str
    head_form: str
    dependent: str
    dependent_form: str
    label: str
    rule: str | None
    """Null for an edge that came with the input."""
    probability: float | None
    title: str
    reason: str


class Analysis(SentenceFrames):
    conllu: str
    words: int
    svg: str
    """Needs /drawing.css. The shapes of `edges[N]` have `data-marks="edge-N"`."""
    edges: list[AddedEdge]


class Language(_Body):
    name: str
    """For the parameter `model`."""
    language: str
    language_name: str
    model: str
    is_preferred: bool
    """Whether the bare language picks this model."""
    is_non_commercial: bool
    acknowledgements: list[str]


class Languages(_Body):
    languages: list[Language]
    default_model: str


class Health(_Body):
    status: Literal["ok"]
    version: str
    requests: int
    """Waiting or running."""
    max_queue: int
    max_size: int


class Error(_Body):
    error: str
    """The cause and the remedy."""


class Models(_Body):
    models: dict[str, list[str]]
    default_model: str


class Processed(_Body):
    model: str
    acknowledgements: list[str]
    result: str
