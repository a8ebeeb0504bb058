"""UDPipe's REST API: /models and /process.

Reads a request's parameters from its query and its body, as UDPipe does.

Starlette's own reader takes bytes that are not UTF-8, and even `curl -d data=café`, for Latin-1.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from email.parser import BytesParser
from email.utils import collapse_rfc2231_value
from functools import partial
from urllib.parse import parse_qsl

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from udgraph.conllu import Sentence
from udgraph.errors import InputError, quote
from udgraph.parse.text.passages import Passage
from udgraph.serve.routes import inputs
from udgraph.serve.routes.udpipe_output import OPTIONS, OutputFormat
from udgraph.serve.served import ServedModels
from udgraph.serve.work.scheduler import Scheduler
from udgraph.serve.work.slices import results
from udgraph.serve.work.tasks import Annotate, Enhancing, Finish, ParseLines, ParseText, Steps

_MOST_PARAMETERS = 1000
_URL_ENCODED = "application/x-www-form-urlencoded"
_MULTIPART = "multipart/form-data"


def parameters(query: bytes, content_type: str, body: bytes) -> dict[str, str]:
    """Of two with one name the later counts, and the body comes after the query."""
    kind = content_type.partition(";")[0].strip().lower()
    try:
        found = _url_encoded(query)
        if body and kind == _URL_ENCODED:
            found |= _url_encoded(body)
        elif body and kind == _MULTIPART:
            found |= _multipart(content_type, body)
        elif body:
            raise InputError(
                f"Unsupported payload Content-Type {quote(kind)}. "
                f"Send {_URL_ENCODED} or {_MULTIPART}."
            )
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"Line {line} of a parameter is not in UTF-8. Save the text as UTF-8."
        ) from None
    return found


def _url_encoded(content: bytes) -> dict[str, str]:
    _check_count(content.count(b"&"))
    return dict(parse_qsl(content.decode(), keep_blank_values=True, errors="strict"))


def _multipart(content_type: str, body: bytes) -> dict[str, str]:
    header = f"Content-Type: {content_type}\r\n\r\n".encode("latin-1")
    if boundary := BytesParser().parsebytes(header).get_boundary():
        _check_count(body.count(b"\n--" + boundary.encode(errors="surrogateescape")))
    message = BytesParser().parsebytes(header + body)
    if message.defects or not message.is_multipart():
        raise InputError(f"Cannot parse the {_MULTIPART} payload. Check its boundary.")
    found = {}
    for part in message.walk():
        name = part.get_param("name", header="Content-Disposition")
        if name and isinstance(content := part.get_payload(decode=True), bytes):
            found[collapse_rfc2231_value(name)] = content.decode()
    return found


def _check_count(count: int) -> None:
    if count > _MOST_PARAMETERS:
        raise InputError(
            f"A request may have {_MOST_PARAMETERS:,} parameters. Is the text URL-encoded?"
        )


_TOKENIZER_OPTIONS = ("presegmented", "ranges", "normalized_spaces")
_READERS = {"conllu": inputs.conllu, "horizontal": inputs.horizontal, "vertical": inputs.vertical}
_INPUT_OPTIONS = {"conllu": ("v2",), "horizontal": (), "vertical": ()}


@dataclass
class UDPipeRoutes:
    offer: ServedModels
    scheduler: Scheduler

    async def models(self, request: Request) -> Response:
        steps = ["tokenizer", "tagger", "parser"]
        models = {served.name: steps for served in self.offer.listed}
        return JSONResponse({"models": models, "default_model": self.offer.default.name})

    async def process(self, request: Request, body: bytes) -> Response:
        query, content_type = request.scope["query_string"], request.headers.get("content-type", "")
        given = await inputs.promptly(len(body), partial(parameters, query, content_type, body))
        if "data" not in given:
            raise InputError("The parameter 'data' is required.")
        data, model = given["data"], given.get("model", "")
        served = self.offer.find(model, data)
        steps = Steps(_is_run("tagger", given), _is_run("parser", given))
        tokenizer = _options("tokenizer", given.get("tokenizer", ""), _TOKENIZER_OPTIONS)
        written = _format("output", given.get("output", ""), OPTIONS)
        output = OutputFormat(*written, "ranges" in tokenizer, "normalized_spaces" in tokenizer)

        items: Sequence[Passage] | Sequence[Sentence]
        kind: type[ParseText | ParseLines | Annotate]
        if "tokenizer" in given:
            kind, source = ParseLines if "presegmented" in tokenizer else ParseText, "text"
            read = partial(inputs.passages, data, "data", kind is ParseLines)
            items = await inputs.promptly(len(data), read)
        else:
            kind, (source, _) = Annotate, _format("input", given.get("input", ""), _INPUT_OPTIONS)
            items = await inputs.promptly(len(data), partial(_READERS[source], data, "data"))
            if source == "conllu":  # Its tags would pass for English.
                served = self.offer.find(model, _sample(items))
        enhancing = Enhancing(served.choice.profile) if steps.parse else None
        task = kind(served, Finish(output, enhancing, steps))
        slices = results(self.scheduler, task, items)
        result = output.joined([own.rendered async for sentences in slices for own in sentences])

        if result and output.format == "conllu" and source != "conllu":
            result = f"# newdoc\n{result}"
        if source == "text" and not data[-1:].isspace():  # MISC cannot say that nothing follows.
            result = result.removesuffix(" ")
        return JSONResponse(
            {"model": served.name, "acknowledgements": served.acknowledgements, "result": result}
        )


def _is_run(step: str, given: dict[str, str]) -> bool:
    """UDPipe 1 takes the value `none` for the parameter's absence."""
    if (value := given.get(step, "none")) != "none":
        _options(step, value, ())
    return value != "none"


def _format(parameter: str, value: str, known: Mapping[str, Collection[str]]) -> tuple[str, bool]:
    """Its name, and whether it has its option."""
    name, _, options = (value or "conllu").partition("=")
    if name not in known:
        raise InputError(
            f"Unknown {parameter} format {quote(name)}. Choose from: {', '.join(known)}."
        )
    return name, bool(_options(parameter, options, known[name]))


def _options(parameter: str, value: str, known: Collection[str]) -> set[str]:
    """As in UDPipe, an option's presence counts, whatever its value."""
    found = set()
    for option in filter(None, value.strip().split(";")):
        name, _, setting = option.partition("=")
        if name not in known or setting.startswith(("file:", "data:")):
            remedy = f"Choose from: {', '.join(known)}." if known else "Leave it out."
            raise InputError(f"The {parameter} option {quote(option)} is not supported. {remedy}")
        found.add(name)
    return found


def _sample(sentences: Sequence[Sentence]) -> str:
    opening = sentences[:100]
    return " ".join(word.form for sentence in opening for word in sentence.words)
