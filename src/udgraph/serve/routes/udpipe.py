"""UDPipe's REST API: /models and /process."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from email.parser import BytesParser
from email.utils import collapse_rfc2231_value
from urllib.parse import parse_qsl

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from udgraph.errors import InputError, accepted, quote
from udgraph.parse.pipeline import ParseOptions, numbered
from udgraph.parse.text.passages import Input, Passage, given_passage
from udgraph.serve.routes import formats
from udgraph.serve.routes.gate import off_loop
from udgraph.serve.served import Served, ServedModels
from udgraph.serve.work.scheduler import Scheduler
from udgraph.serve.work.tasks import Describe, Parse, parsed, pipeline_for, with_languages

_TOKENIZER_OPTIONS = ("presegmented", "ranges", "normalized_spaces")
_INPUT_OPTIONS = {"conllu": ("v2",), "horizontal": (), "vertical": ()}
_OUTPUT_OPTIONS = {
    "conllu": ("v2",),
    "horizontal": ("paragraphs",),
    "vertical": ("paragraphs",),
    "plaintext": ("normalized_spaces",),
}
_READERS = {
    "conllu": formats.read_conllu,
    "horizontal": formats.read_horizontal,
    "vertical": formats.read_vertical,
}
_MOST_PARAMETERS = 1000
_URL_ENCODED = "application/x-www-form-urlencoded"
_MULTIPART = "multipart/form-data"


@dataclass
class UDPipeRoutes:
    served: ServedModels
    scheduler: Scheduler

    async def models(self, request: Request) -> Response:
        steps = ["tokenizer", "tagger", "parser"]
        models = {served.name: steps for served in self.served.listed}
        return JSONResponse({"models": models, "default_model": self.served.default.name})

    async def process(self, request: Request, body: bytes) -> Response:
        query, content_type = request.scope["query_string"], request.headers.get("content-type", "")
        given = await off_loop(len(body), _parameters, query, content_type, body)
        if "data" not in given:
            raise InputError("The parameter 'data' is required.")
        data, model = given["data"], given.get("model", "")
        # To UDPipe's clients `en` is a language, though it is also the name of a model.
        options = self.served.options(model, model if model in self.served.languages else "")
        tagger, parser = _is_run("tagger", given), _is_run("parser", given)
        tokenizer = _options("tokenizer", given.get("tokenizer", ""), _TOKENIZER_OPTIONS)
        output = formats.OutputFormat(
            *_format("output", given.get("output", ""), _OUTPUT_OPTIONS),
            ranges="ranges" in tokenizer,
            normalized_spaces="normalized_spaces" in tokenizer,
        )

        if "tokenizer" in given:
            source, mode = "text", Input.LINES if "presegmented" in tokenizer else Input.TEXT
            passages = await off_loop(len(data), formats.read_text, data, "data", mode)
        else:
            source, _ = _format("input", given.get("input", ""), _INPUT_OPTIONS)
            sentences = await off_loop(len(data), _READERS[source], data, "data")
            passages = await off_loop(len(data), list, map(given_passage, sentences))
        if source == "text" or tagger or parser:
            passages = await off_loop(len(data), with_languages, options, passages)
            task = Parse(options, view=output, tagger=tagger, parser=parser)
            slices = parsed(self.scheduler, task, passages)
        else:
            slices = self.scheduler.map(Describe(output), sentences)
        result = output.joined(accepted(numbered([s async for part in slices for s in part])))

        if result and output.format == "conllu" and source != "conllu":
            result = f"# newdoc\n{result}"
        if source == "text" and not data[-1:].isspace():  # MISC cannot say that nothing follows.
            result = result.removesuffix(" ")
        used = self._used(options, passages)
        credits = dict.fromkeys(line for served in used for line in served.acknowledgements)
        return JSONResponse(
            {"model": used[0].name, "acknowledgements": [*credits], "result": result}
        )

    def _used(self, options: ParseOptions, passages: list[Passage]) -> list[Served]:
        """What parsed the passages, starting with the model that had the most text."""
        sizes = Counter[str]()
        for passage in passages:
            sizes[passage.language] += len(passage.text)
        pipeline = pipeline_for(options)
        choices = [choice for code, _ in sizes.most_common() if (choice := pipeline.choice(code))]
        return [self.served.served_as(choice) for choice in choices or [pipeline.chooser.default]]


def _is_run(step: str, given: dict[str, str]) -> bool:
    """UDPipe 1 takes the value `none` for the parameter's absence."""
    if (value := given.get(step, "none")) != "none":
        _options(step, value, ())
    return value != "none"


def _format(parameter: str, value: str, known: Mapping[str, Collection[str]]) -> tuple[str, bool]:
    """A format's name, and whether it has its option."""
    name, _, options = (value or "conllu").partition("=")
    if name not in known:
        raise InputError(
            f"Unknown {parameter} format {quote(name)}. Choose from: {', '.join(known)}."
        )
    return name, bool(_options(parameter, options, known[name]))


def _options(parameter: str, value: str, known: Collection[str]) -> set[str]:
    """As in UDPipe, an option's presence counts, whatever its value."""
    found = set()
    for option in filter(None, map(str.strip, value.split(";"))):
        name, _, setting = option.partition("=")
        if name not in known or setting.startswith(("file:", "data:")):
            remedy = f"Choose from: {', '.join(known)}." if known else "Leave it out."
            raise InputError(f"The {parameter} option {quote(option)} is not supported. {remedy}")
        found.add(name)
    return found


def _parameters(query: bytes, content_type: str, body: bytes) -> dict[str, str]:
    """Of two with one name the later counts, except that the tokenizer's options add up.

    Starlette's reader is not used, since it takes even `curl -d data=café` for Latin-1.
    """
    kind = content_type.partition(";")[0].strip().lower()
    try:
        pairs = _url_encoded(query)
        if body and kind == _URL_ENCODED:
            pairs += _url_encoded(body)
        elif body and kind == _MULTIPART:
            pairs += _multipart(content_type, body)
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
    found = dict(pairs)
    if "tokenizer" in found:
        found["tokenizer"] = ";".join(value for name, value in pairs if name == "tokenizer")
    return found


def _url_encoded(content: bytes) -> list[tuple[str, str]]:
    _check_count(content.count(b"&"))
    return parse_qsl(content.decode(), keep_blank_values=True, errors="strict")


def _multipart(content_type: str, body: bytes) -> Iterator[tuple[str, str]]:
    header = f"Content-Type: {content_type}\r\n\r\n".encode("latin-1")
    if boundary := BytesParser().parsebytes(header).get_boundary():
        _check_count(body.count(b"\n--" + boundary.encode(errors="surrogateescape")))
    message = BytesParser().parsebytes(header + body)
    if message.defects or not message.is_multipart():
        raise InputError(f"Cannot parse the {_MULTIPART} payload. Check its boundary.")
    for part in message.walk():
        name = part.get_param("name", header="Content-Disposition")
        if name and isinstance(content := part.get_payload(decode=True), bytes):
            yield collapse_rfc2231_value(name), content.decode()


def _check_count(count: int) -> None:
    if count > _MOST_PARAMETERS:
        raise InputError(
            f"A request may have {_MOST_PARAMETERS:,} parameters. Is the text URL-encoded?"
        )
