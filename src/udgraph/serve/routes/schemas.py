"""The bodies of requests and responses, and the OpenAPI 3.1 description that is made from them."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator
from pydantic.json_schema import models_json_schema

from udgraph import __version__
from udgraph.enhancement import ENHANCEMENTS
from udgraph.framing.records import Frame
from udgraph.searching.request import GraphMode
from udgraph.serve.routes.gate import JSON_LINES

_JSON = "application/json"
_PARAMETERS = {
    "data": "The text",
    "model": "A model, a name from /models or from UDPipe, a language, or a treebank",
    "tokenizer": "Runs if present. Options, joined by ';': presegmented, ranges, normalized_spaces",
    "tagger": "Runs if present",
    "parser": "Runs if present, and gives the enhanced graph too",
    "input": "Without tokenizer: conllu (the default), horizontal or vertical",
    "output": "conllu (the default), horizontal[=paragraphs], vertical[=paragraphs] or "
    "plaintext[=normalized_spaces]",
}
_REFUSALS = {
    "400": "The input or a parameter is at fault",
    "403": "The origin or the host name is not allowed",
    "413": "The request is too large",
    "503": "The queue is full",
}


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, use_attribute_docstrings=True)


class Source(_Body):
    """Either text to parse, or CoNLL-U, whose trees and graphs are kept."""

    text: str | None = None
    """Running text."""
    conllu: str | None = None
    """Parsed sentences. Those without a graph are enhanced."""
    model: str = ""
    """As for /process. By default, the best served model for each paragraph's language."""
    language: str = ""
    """A language or a treebank. By default it is told from each paragraph of the text."""
    profile: str | None = None
    """A bundled profile. By default the language's, or `universal` if that is not known."""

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


class SearchRequest(_Body):
    """A request in Grew's language, and the sentences to search."""

    request: str
    conllu: str
    graph: GraphMode = GraphMode.TREE
    """The edges that a label without `E:` matches."""


class FoundMatch(_Body):
    sentence: int
    """Its sentence's place in the input, counted from 0."""
    nodes: dict[str, str]
    """The ID of each named node."""
    edges: list[list[str]]
    """The head, the dependent and the label of each matched edge."""


class SearchResult(_Body):
    matches: int
    sentences: int
    """How many have a match."""
    found: list[FoundMatch]
    """The first 1,000 matches."""
    hints: list[str]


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
    page: int | None = None
    time: str | None = None
    fields: dict[str, str] = {}
    """Like `page` and `time`, it is there if the comments of given CoNLL-U have it."""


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
    """Needs /drawing.css. `data-marks` is `edge-N` on `edges[N]`, and `node-ID` on a word."""
    edges: list[AddedEdge]
    compchain: str | None
    language: str | None
    language_name: str | None
    is_foreign: bool
    """Whether it was left unparsed, because no model that was allowed knows its language."""
    model: str | None
    """Null if no model parsed it."""
    profile: str | None
    """Null if the enhancer did not run."""
    revised_frames: dict[str, list[Frame]]
    """Final frames that replace those of this line or an earlier one, counted from 1."""
    progress: float
    """The share of the input that is done. It is 1 on the last line, and on no other."""


class ServedLanguage(_Body):
    name: str
    """For the parameter `model`."""
    language: str
    language_name: str
    model: str
    is_preferred: bool
    """Whether the bare language picks this model."""
    is_non_commercial: bool
    acknowledgements: list[str]


class Terms(_Body):
    licence: str
    is_non_commercial: bool


class Languages(_Body):
    languages: list[ServedLanguage]
    models: dict[str, Terms]
    profiles: dict[str, Terms]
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


_GET_ROUTES: dict[str, tuple[str, type[BaseModel]]] = {
    "/models": ("The models, as UDPipe lists them", Models),
    "/languages": ("The models, with their languages and licences", Languages),
    "/health": ("Whether the server is up, with its load and its limits", Health),
}
_POST_ROUTES: dict[str, tuple[str, type[BaseModel], type[BaseModel]]] = {
    "/frames": ("Each predicate with its arguments", Source, Frames),
    "/enhance": ("Give basic trees their enhanced graphs", Trees, Graphs),
    "/draw": ("Draw each sentence's tree and graph", Source, Drawings),
    "/search": ("Find a construction in parsed sentences", SearchRequest, SearchResult),
    "/analyse": (
        "All that the page shows: a line a sentence, as it is done. A late Error is the last line",
        Source,
        Analysis,
    ),
}


def openapi() -> dict[str, Any]:
    used: list[type[BaseModel]] = [Processed, Error]
    paths: dict[str, Any] = {"/process": _process()}
    for path, (summary, result) in _GET_ROUTES.items():
        paths[path] = {"get": _operation(path[1:], summary, _content(result))}
        used.append(result)
    for path, (summary, given, result) in _POST_ROUTES.items():
        content = _content(result, JSON_LINES if path == "/analyse" else _JSON)
        operation = _operation(path[1:], summary, content, _content(Error))
        paths[path] = {"post": operation | _body(_content(given))}
        used += given, result
    _, definitions = models_json_schema(
        [(schema, "validation") for schema in used], ref_template="#/components/schemas/{model}"
    )
    components = definitions["$defs"]
    del components["Origin"], components["Frame"]["properties"]["origin"]  # Only Python has it.
    return {
        "openapi": "3.1.0",
        "info": {"title": "udgraph", "version": __version__},
        "paths": paths,
        "components": {"schemas": components},
    }


def _process() -> dict[str, Any]:
    fields = {name: {"type": "string", "description": text} for name, text in _PARAMETERS.items()}
    form = {"schema": {"type": "object", "properties": fields, "required": ["data"]}}
    forms = dict.fromkeys(("application/x-www-form-urlencoded", "multipart/form-data"), form)
    query = [
        {"name": name, "in": "query", "required": name == "data", "schema": field}
        for name, field in fields.items()
    ]
    plain = {"text/plain": {"schema": {"type": "string"}}}
    rest = "Tokenise, tag and parse, as UDPipe does", _content(Processed), plain
    return {
        "get": _operation("process_query", *rest) | {"parameters": query},
        "post": _operation("process", *rest) | _body(forms),
    }


def _operation(
    name: str, summary: str, result: dict[str, Any], refusal: dict[str, Any] | None = None
) -> dict[str, Any]:
    responses = {"200": {"description": "Done", "content": result}}
    if refusal:
        for status, cause in _REFUSALS.items():
            responses[status] = {"description": cause, "content": refusal}
    return {"operationId": name, "summary": summary, "responses": responses}


def _body(content: dict[str, Any]) -> dict[str, Any]:
    return {"requestBody": {"required": True, "content": content}}


def _content(schema: type[BaseModel], media_type: str = _JSON) -> dict[str, Any]:
    return {media_type: {"schema": {"$ref": f"#/components/schemas/{schema.__name__}"}}}
