"""The routes that take and give JSON."""

import json
from codecs import BOM_UTF8
from collections import deque
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from udgraph import __version__
from udgraph.conllu import Sentence
from udgraph.conllu.graph import has_graph
from udgraph.conllu.reader import parse_graph, parse_tree
from udgraph.conllu.writer import render, texts_of
from udgraph.enhancement.enhancer import EnhanceOptions
from udgraph.errors import InputError, LimitError, quote
from udgraph.framing.linking import Linker, link
from udgraph.framing.records import Frame
from udgraph.models.catalogue import UNIVERSAL, profile_names
from udgraph.models.languages import english_name
from udgraph.parse.pipeline import give_number
from udgraph.report.tables.frames import sentence_record
from udgraph.serve.routes import formats, schemas, views
from udgraph.serve.routes.gate import Gate, Lines, off_loop
from udgraph.serve.served import ServedModels, bundled_profile, profile_licence
from udgraph.serve.work import tasks
from udgraph.serve.work.scheduler import Scheduler

_MOST_DRAWINGS = 100

_Body = TypeVar("_Body", bound=BaseModel)
_Slices = AsyncGenerator[list[Any], None]
_Provenance = Callable[[int, Sentence], dict[str, Any]]
"""Says, for a sentence and its number, what made its analysis and how much input is done."""


@dataclass
class JsonRoutes:
    served: ServedModels
    scheduler: Scheduler
    gate: Gate

    async def health(self, request: Request) -> Response:
        gate = self.gate
        limits = {"max_queue": gate.max_queue, "max_size": gate.max_size}
        return JSONResponse(
            {"status": "ok", "version": __version__, "requests": gate.requests, **limits}
        )

    async def languages(self, request: Request) -> Response:
        return JSONResponse(self._languages.model_dump())

    async def enhance(self, request: Request, body: bytes) -> Response:
        given = _read(schemas.Trees, body)
        only = None if given.only is None else frozenset(given.only)
        options: dict[str, Any] = given.model_dump(exclude={"conllu", "profile"}) | {"only": only}
        output = formats.OutputFormat()
        task = tasks.Enhance(output, bundled_profile(given.profile), EnhanceOptions(**options))
        parse = parse_graph if given.keep else parse_tree
        trees = await off_loop(len(body), formats.read_conllu, given.conllu, "conllu", parse)
        graphs = [graph async for part in self.scheduler.map(task, trees) for graph in part]
        return JSONResponse({"conllu": output.joined(graphs)})

    async def search(self, request: Request, body: bytes) -> Response:
        given = _read(schemas.SearchRequest, body)
        read = await off_loop(len(body), formats.read_conllu, given.conllu, "conllu", parse_graph)
        task = tasks.Describe(views.SearchView(given.request, given.graph))
        return JSONResponse(await self.scheduler.run_one(task, read, is_slow=True))

    async def frames(self, request: Request, body: bytes) -> Response:
        given = _read(schemas.Source, body)
        slices, _ = await self._described(given, views.FramesView(self._profile(given)))
        linker, records = Linker(), list[str]()
        waiting = deque[tuple[str, Sentence]]()

        def write(ready: list[list[Frame]]) -> None:
            records.extend(_json(sentence_record(*waiting.popleft(), frames)) for frames in ready)

        async for part in _numbered(slices):
            for number, (sentence, reading, _) in part:
                waiting.append((sentence.sent_id or str(number), sentence))
                write(linker.add(reading))
        write(linker.finish())
        return Response(f'{{"sentences": [{", ".join(records)}]}}', media_type="application/json")

    async def draw(self, request: Request, body: bytes) -> Response:
        drawings = []
        slices, _ = await self._described(_read(schemas.Source, body), views.DrawingView())
        async with aclosing(_numbered(slices)) as parts:
            async for part in parts:
                for number, (sentence, svg) in part:
                    if number > _MOST_DRAWINGS:
                        raise LimitError(f"/draw takes {_MOST_DRAWINGS} sentences. Send fewer.")
                    name = sentence.sent_id or str(number)
                    drawings.append({"sent_id": name, "text": sentence.text, "svg": svg})
        return JSONResponse({"sentences": drawings})

    async def analyse(self, request: Request, body: bytes) -> Lines:
        given = _read(schemas.Source, body)
        view = views.PageView(self._profile(given))
        return _page_lines(*await self._described(given, view, explain=True))

    @cached_property
    def _languages(self) -> schemas.Languages:
        models = self.served
        languages = [
            schemas.ServedLanguage(
                name=served.name,
                language=served.language,
                language_name=english_name(served.language),
                model=served.model,
                is_preferred=models.options("", served.language) == served.options,
                is_non_commercial="NC" in served.licence + profile_licence(served.profile),
                acknowledgements=served.acknowledgements,
            )
            for served in models.listed
        ]
        return schemas.Languages(
            languages=languages,
            models={name: _terms(served.licence) for name, served in models.mains.items()},
            profiles={name: _terms(profile_licence(name)) for name in sorted(profile_names())},
            default_model=models.default.name,
        )

    def _profile(self, given: schemas.Source) -> str:
        """The profile for given trees, and for frames.

        Parsed sentences know their language, which under `universal` chooses the frames' words.
        """
        if given.profile or given.text is not None or not (given.model or given.language):
            return bundled_profile(given.profile or UNIVERSAL)
        pipeline = tasks.pipeline_for(self.served.options(given.model, given.language))
        return pipeline.chooser.default.profile

    async def _described(
        self, given: schemas.Source, view: tasks.View, explain: bool = False
    ) -> tuple[_Slices, _Provenance]:
        """Refuses a bad request at once. The slices then bring the view of each sentence."""
        describe = self._from_conllu if given.text is None else self._from_text
        return await describe(given, view, explain)

    async def _from_text(
        self, given: schemas.Source, view: tasks.View, explain: bool
    ) -> tuple[_Slices, _Provenance]:
        text, profile = given.text or "", bundled_profile(given.profile) if given.profile else None
        options = self.served.options(given.model, given.language)
        passages = await off_loop(len(text), formats.read_text, text, "text")
        passages = await off_loop(len(text), tasks.with_languages, options, passages)
        task = tasks.Parse(replace(options, profile=profile, explain=explain), view=view)
        length = len(text.rstrip())

        def provenance(number: int, sentence: Sentence) -> dict[str, Any]:
            choice = tasks.pipeline_for(options).choice(sentence.language or "")
            served = choice and self.served.served_as(choice)
            return _language(sentence.language) | {
                "is_foreign": served is None,
                "model": served and served.model,
                "profile": served and (profile or served.profile),
                "progress": (sentence.end or 0) / length,
            }

        return tasks.parsed(self.scheduler, task, passages), provenance

    async def _from_conllu(
        self, given: schemas.Source, view: tasks.View, explain: bool
    ) -> tuple[_Slices, _Provenance]:
        text, profile = given.conllu or "", self._profile(given)
        sentences = await off_loop(len(text), formats.read_conllu, text, "conllu", parse_graph)
        task = tasks.Enhance(view, profile, EnhanceOptions(keep=True, explain=explain))

        def provenance(number: int, sentence: Sentence) -> dict[str, Any]:
            return _language(sentence.comment("lang")) | {
                "is_foreign": False,
                "model": None,
                "profile": None if has_graph(sentences[number - 1]) else profile,
                "progress": number / len(sentences),
            }

        return self.scheduler.map(task, sentences), provenance


def _read(schema: type[_Body], body: bytes) -> _Body:
    try:
        return schema.model_validate_json(body.removeprefix(BOM_UTF8))
    except ValidationError as error:
        first = error.errors()[0]
        place = f"The field {quote(str(first['loc'][0]))}" if first["loc"] else "The body"
        cause = first["msg"].removeprefix("Value error, ")
        raise InputError(f"{place} is refused: {cause}. See /openapi.json.") from None


def _terms(licence: str) -> schemas.Terms:
    return schemas.Terms(licence=licence, is_non_commercial="NC" in licence)


def _language(code: str | None) -> dict[str, Any]:
    return {"language": code, "language_name": code and english_name(code)}


def _json(record: dict[str, Any]) -> str:
    return json.dumps(record, ensure_ascii=False)


async def _numbered(slices: _Slices) -> AsyncGenerator[list[tuple[int, Any]], None]:
    """Each view, which starts with its sentence, comes with that sentence's number."""
    count = 0
    async with aclosing(slices):
        async for part in slices:
            numbered = list(enumerate(part, count + 1))
            for number, (sentence, *_) in numbered:
                give_number(sentence, str(number))
            count += len(part)
            yield numbered


async def _page_lines(slices: _Slices, provenance: _Provenance) -> Lines:
    """A line cannot wait for the rest of its document, so its frames know only its slice.

    Where the document then gives other referents or speakers, a later line revises the frames.
    """
    linker, sent = Linker(), deque[tuple[int, Sentence, list[Frame]]]()
    async with aclosing(_numbered(slices)) as parts:
        async for part in parts:
            lines, linked = [], link(view.reading for _, view in part)
            for (number, (sentence, reading, details)), frames in zip(part, linked, strict=True):
                record = sentence_record(sentence.sent_id or str(number), sentence, frames)
                record |= details | provenance(number, sentence)
                record["conllu"] = "".join(texts_of([render(sentence)]))
                revised = record["revised_frames"] = {}
                sent.append((number, sentence, frames))
                ready = linker.add(reading)
                if record["progress"] == 1:
                    ready += linker.finish()
                for final in ready:
                    earlier, about, first = sent.popleft()
                    if final != first:
                        revised[earlier] = sentence_record("", about, final)["frames"]
                lines.append(f"{_json(record)}\n")
            yield "".join(lines).encode()
