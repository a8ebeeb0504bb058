"""Our own routes, which take and give JSON."""

import json
from codecs import BOM_UTF8
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from udgraph import __version__
from udgraph.conllu import Sentence
from udgraph.conllu.reader import parse_graph, parse_tree
from udgraph.conllu.treebanks import UNKNOWN_LANGUAGE
from udgraph.conllu.writer import texts_of
from udgraph.errors import InputError, LimitError, quote
from udgraph.models.catalogue import UNIVERSAL, profile_names
from udgraph.models.languages import english_name
from udgraph.serve.routes import inputs, schemas, views
from udgraph.serve.routes.gate import Gate, Lines
from udgraph.serve.routes.udpipe_output import OutputFormat
from udgraph.serve.served import ServedModels
from udgraph.serve.work.scheduler import Scheduler
from udgraph.serve.work.slices import results
from udgraph.serve.work.tasks import Enhancing, Finish, ParseText, View, Written

MOST_DRAWINGS = 100

_Body = TypeVar("_Body", bound=BaseModel)
_Records = AsyncGenerator[list[str], None]


@dataclass
class JsonRoutes:
    offer: ServedModels
    scheduler: Scheduler
    gate: Gate

    async def health(self, request: Request) -> Response:
        gate = self.gate
        limits = {"max_queue": gate.max_queue, "max_size": gate.max_size}
        return JSONResponse(
            {"status": "ok", "version": __version__, "requests": gate.requests, **limits}
        )

    async def languages(self, request: Request) -> Response:
        languages = [
            schemas.Language(
                name=served.name,
                language=served.language,
                language_name=english_name(served.language),
                model=served.model,
                is_preferred=self.offer.find(served.language) == served,
                is_non_commercial=any("NC" in licence for licence in served.licences),
                acknowledgements=served.acknowledgements,
            )
            for served in self.offer.listed
        ]
        content = schemas.Languages(languages=languages, default_model=self.offer.default.name)
        return JSONResponse(content.model_dump())

    async def enhance(self, request: Request, body: bytes) -> Response:
        given = _read(schemas.Trees, body)
        only = None if given.only is None else frozenset(given.only)
        options = only, given.threshold, given.rules_only, given.explain
        enhancing = Enhancing(_bundled(given.profile), *options)
        task = Finish(OutputFormat(), enhancing, keeps_graphs=given.keep)
        parse = parse_graph if given.keep else parse_tree
        read = partial(inputs.conllu, given.conllu, "conllu", parse)
        slices = results(self.scheduler, task, await inputs.promptly(len(body), read))
        graphs = [own.rendered async for sentences in slices for own in sentences]
        return JSONResponse({"conllu": "".join(texts_of(graphs))})

    async def frames(self, request: Request, body: bytes) -> Response:
        slices = await self._records(body, views.FramesView)
        return _sentences([record async for records in slices for record in records])

    async def draw(self, request: Request, body: bytes) -> Response:
        drawings: list[str] = []
        async with aclosing(await self._records(body, lambda *_: views.Drawing())) as slices:
            async for records in slices:
                drawings += records
                if len(drawings) > MOST_DRAWINGS:
                    raise LimitError(f"/draw takes {MOST_DRAWINGS} sentences. Send fewer.")
        return _sentences(drawings)

    async def analyse(self, request: Request, body: bytes) -> Lines:
        slices = await self._records(body, views.Everything, explain=True)

        async def lines() -> Lines:
            async with aclosing(slices):
                async for records in slices:
                    yield "".join(f"{record}\n" for record in records).encode()

        return lines()

    async def _records(
        self, body: bytes, view: Callable[[str, str], View], explain: bool = False
    ) -> _Records:
        """Refuses a bad request at once. The result gives each sentence's JSON, slice by slice."""
        given = _read(schemas.Source, body)
        served = self.offer.find(given.model, given.text or "")
        follows_model = given.model or given.conllu is None
        profile = _bundled(given.profile or (served.choice.profile if follows_model else UNIVERSAL))
        language = served.language if follows_model and served.language != UNKNOWN_LANGUAGE else ""
        enhancing = Enhancing(profile, explain=explain)
        finish = Finish(view(profile, language), enhancing, keeps_graphs=True)
        if given.text is not None:
            passages = partial(inputs.passages, given.text, "text")
            items = await inputs.promptly(len(body), passages)
            return _as_json(results(self.scheduler, ParseText(served, finish), items))
        sentences = partial(inputs.conllu, given.conllu or "", "conllu", parse_graph)
        return _as_json(
            results(self.scheduler, finish, await inputs.promptly(len(body), sentences))
        )


def _read(schema: type[_Body], body: bytes) -> _Body:
    try:
        return schema.model_validate_json(body.removeprefix(BOM_UTF8))
    except ValidationError as error:
        first = error.errors()[0]
        place = f"The field {quote(str(first['loc'][0]))}" if first["loc"] else "The body"
        cause = first["msg"].removeprefix("Value error, ")
        raise InputError(f"{place} is refused: {cause}. See /openapi.json.") from None


def _bundled(profile: str) -> str:
    """Anything else would be taken for a folder."""
    if profile not in profile_names():
        choices = ", ".join(sorted(profile_names()))
        raise InputError(f"There is no profile {quote(profile)}. Choose from: {choices}.")
    return profile


async def _as_json(slices: AsyncGenerator[list[Written], None]) -> _Records:
    number = 0
    async with aclosing(slices):
        async for sentences in slices:
            yield [_record(own, place) for place, own in enumerate(sentences, number + 1)]
            number += len(sentences)


def _record(written: Written, number: int) -> str:
    rendered = written.rendered
    record: dict[str, Any] = {"sent_id": Sentence([], rendered.comments).sent_id or str(number)}
    if rendered.rows:
        record["conllu"] = "".join(texts_of([rendered]))
    return json.dumps(record | written.details, ensure_ascii=False)


def _sentences(records: list[str]) -> Response:
    return Response(f'{{"sentences": [{", ".join(records)}]}}', media_type="application/json")
