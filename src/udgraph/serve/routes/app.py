"""Puts the routes together as an ASGI application."""

import asyncio
import json
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from pathlib import Path

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from udgraph.report.draw.svg import STYLESHEET
from udgraph.serve.routes.api import JsonRoutes
from udgraph.serve.routes.gate import Gate, Guarded
from udgraph.serve.routes.openapi import description
from udgraph.serve.routes.udpipe import UDPipeRoutes
from udgraph.serve.served import ServedModels
from udgraph.serve.work.scheduler import Scheduler

_PAGE = Path(__file__).parents[1] / "page"
_MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".json": "application/json",
    ".svg": "image/svg+xml",
}
_PAGE_HEADERS = {
    "Cache-Control": "no-cache",
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'",
}


def application(offer: ServedModels, scheduler: Scheduler, gate: Gate) -> Starlette:
    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        feeding = asyncio.create_task(scheduler.run())
        yield
        feeding.cancel()

    udpipe, own = UDPipeRoutes(offer, scheduler), JsonRoutes(offer, scheduler, gate)
    process = Guarded(gate, udpipe.process, errors_as_json=False)
    routes = [
        Route("/process", process, methods=["GET", "POST", "OPTIONS"]),
        Route("/models", udpipe.models, methods=["GET", "POST"]),
        *(
            Route(f"/{handler.__name__}", Guarded(gate, handler), methods=["POST", "OPTIONS"])
            for handler in (own.frames, own.enhance, own.draw, own.analyse)
        ),
        Route("/languages", own.languages),
        Route("/health", own.health),
        *_files(),
    ]
    return Starlette(routes=routes, lifespan=lifespan)


def _files() -> Iterator[Route]:
    """Read once, so that no request's path reaches the disk."""
    files = [file for file in _PAGE.iterdir() if file.suffix in _MEDIA_TYPES]
    contents = {file.name: file.read_text("utf-8") for file in files}
    contents |= {"drawing.css": STYLESHEET, "openapi.json": json.dumps(description(), indent=1)}
    for name, content in contents.items():
        response = Response(content, 200, _PAGE_HEADERS, _MEDIA_TYPES[Path(name).suffix])

        async def give(request: Request, response: Response = response) -> Response:
            return response

        yield Route("/" + name.removesuffix("index.html"), give)
