"""The service's description in OpenAPI 3.1."""

from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from udgraph import __version__
from udgraph.serve.routes import schemas
from udgraph.serve.routes.gate import JSON_LINES

_JSON = "application/json"
_READ: dict[str, tuple[str, type[BaseModel]]] = {
    "/models": ("The models, as UDPipe lists them", schemas.Models),
    "/languages": ("The models, with their languages and licences", schemas.Languages),
    "/health": ("Whether the server is up, with its load and its limits", schemas.Health),
}
_WORK: dict[str, tuple[str, type[BaseModel], type[BaseModel]]] = {
    "/frames": ("Each predicate with its arguments", schemas.Source, schemas.Frames),
    "/enhance": ("Give basic trees their enhanced graphs", schemas.Trees, schemas.Graphs),
    "/draw": ("Draw each sentence's tree and graph", schemas.Source, schemas.Drawings),
    "/analyse": (
        "All that the page shows: a line a sentence, as it is done. A late Error is the last line",
        schemas.Source,
        schemas.Analysis,
    ),
}
_PARAMETERS = {
    "data": "The text",
    "model": "A name from /models or a prefix of one, a language, or a treebank",
    "tokenizer": "Runs if present. Options, joined by ';': presegmented, ranges, normalized_spaces",
    "tagger": "Runs if present",
    "parser": "Runs if present, and gives the enhanced graph too",
    "input": "Without tokenizer: conllu (the default), horizontal or vertical",
    "output": "conllu (the default), horizontal[=paragraphs], vertical[=paragraphs] or "
    "plaintext[=normalized_spaces]",
}
_REFUSALS = {
    "400": "The input or a parameter is at fault",
    "413": "The request is too large",
    "503": "The queue is full",
}


def description() -> dict[str, Any]:
    used: list[type[BaseModel]] = [schemas.Processed, schemas.Error]
    paths: dict[str, Any] = {"/process": _process()}
    for path, (summary, result) in _READ.items():
        paths[path] = {"get": _operation(path[1:], summary, _content(result))}
        used.append(result)
    for path, (summary, given, result) in _WORK.items():
        content = _content(result, JSON_LINES if path == "/analyse" else _JSON)
        operation = _operation(path[1:], summary, content, _content(schemas.Error))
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
    rest = "Tokenise, tag and parse, as UDPipe does", _content(schemas.Processed), plain
    return {
        "get": _operation("process_query", *rest) | {"parameters": query},
        "post": _operation("process", *rest) | _body(forms),
    }


def _operation(
    name: str, summary: str, result: dict[str, Any], refusal: dict[str, Any] | None = None
) -> dict[str, Any]:
    responses = {"200": {"description": "Done", "content": result}}
    for status, cause in _REFUSALS.items() if refusal else ():
        responses[status] = {"description": cause, "content": refusal or {}}
    return {"operationId": name, "summary": summary, "responses": responses}


def _body(content: dict[str, Any]) -> dict[str, Any]:
    return {"requestBody": {"required": True, "content": content}}


def _content(schema: type[BaseModel], media_type: str = _JSON) -> dict[str, Any]:
    return {media_type: {"schema": {"$ref": f"#/components/schemas/{schema.__name__}"}}}
