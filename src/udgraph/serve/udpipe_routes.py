"""UDPipe's REST API: /models and /process."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from udgraph.conllu import Sentence
from udgraph.errors import InputError, quote
from udgraph.parse.identifier import LONGEST_SAMPLE
from udgraph.parse.passages import Passage
from udgraph.serve import inputs
from udgraph.serve.forms import parameters
from udgraph.serve.loading import Enhancing
from udgraph.serve.offer import Offer
from udgraph.serve.pipeline import results
from udgraph.serve.scheduler import Scheduler
from udgraph.serve.tasks import Annotate, Finish, ParseLines, ParseText, Steps
from udgraph.serve.udpipe_output import OPTIONS, Output

_TOKENIZER_OPTIONS = ("presegmented", "ranges", "normalized_spaces")
_READERS = {"conllu": inputs.conllu, "horizontal": inputs.horizontal, "vertical": inputs.vertical}
_INPUT_OPTIONS = {"conllu": ("v2",), "horizontal": (), "vertical": ()}


@dataclass
class UDPipeRoutes:
    offer: Offer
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
        output = Output(*written, "ranges" in tokenizer, "normalized_spaces" in tokenizer)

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
    opening = sentences[: LONGEST_SAMPLE // 40]
    return " ".join(word.form for sentence in opening for word in sentence.words)
