"""Puts the routes together as an ASGI application, and adapts Uvicorn's HTTP to it."""

import asyncio
import json
from collections.abc import AsyncIterator, Collection, Iterator
from contextlib import asynccontextmanager
from pathlib import Path

from httptools import HttpParserError, HttpParserUpgrade, HttpRequestParser
from starlette.applications import Starlette
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from udgraph.report.draw.svg import STYLESHEET
from udgraph.serve.routes.api import JsonRoutes
from udgraph.serve.routes.gate import Gate, Guarded, OriginCheck
from udgraph.serve.routes.schemas import openapi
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
_LONGEST_URL = 65_535


def application(
    models: ServedModels,
    scheduler: Scheduler,
    gate: Gate,
    hosts: Collection[str],
    origins: Collection[str],
) -> ASGIApp:
    """`hosts` are the server's names, and `origins` those of other pages that may call it."""

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        feeding = asyncio.create_task(scheduler.run())
        yield
        feeding.cancel()

    udpipe, api = UDPipeRoutes(models, scheduler), JsonRoutes(models, scheduler, gate)
    routes = [
        Route("/process", Guarded(gate, udpipe.process), methods=["GET", "POST"]),
        Route("/models", udpipe.models, methods=["GET", "POST"]),
        *(
            Route(f"/{handler.__name__}", Guarded(gate, handler), methods=["POST"])
            for handler in (api.frames, api.enhance, api.draw, api.analyse, api.search)
        ),
        Route("/languages", api.languages),
        Route("/health", api.health),
        *_files(),
    ]
    app: ASGIApp = Starlette(routes=routes, lifespan=lifespan)
    if origins:
        app = CORSMiddleware(app, list(origins), ["GET", "POST"], allow_headers=["*"])
    return OriginCheck(app, hosts, origins)


def _files() -> Iterator[Route]:
    """The page's files are read once, so that no request's path reaches the disk."""
    files = [file for file in _PAGE.iterdir() if file.suffix in _MEDIA_TYPES]
    contents = {file.name: file.read_text("utf-8") for file in files}
    contents |= {"drawing.css": STYLESHEET, "openapi.json": json.dumps(openapi(), indent=1)}
    for name, content in contents.items():
        response = Response(content, 200, _PAGE_HEADERS, _MEDIA_TYPES[Path(name).suffix])
        yield Route("/" + name.removesuffix("index.html"), response, methods=["GET"])


class HttpProtocol(HttpToolsProtocol):
    """Uvicorn's fast protocol, with a bound on URLs, and without its fault over `Upgrade`.

    Java's HttpClient and `curl --http2` offer an upgrade to HTTP/2, which a server may ignore.
    But httptools then skips the body, so such a request is read again without the offer.
    """

    def data_received(self, data: bytes) -> None:
        self._unset_keepalive_if_required()
        while data:
            try:
                self.parser.feed_data(data)
                return
            except HttpParserError:
                self.send_400_response("Invalid HTTP request received.")
                return
            except HttpParserUpgrade as stop:
                data = self._plain_head() + data[stop.args[0] :] if self._offers_upgrade() else b""
                self.parser = HttpRequestParser(self)

    def on_url(self, url: bytes) -> None:
        # What is left of a longer URL is still too long for the gate, which says what to do.
        super().on_url(url[: _LONGEST_URL - len(self.url)])

    def on_headers_complete(self) -> None:
        if not self._offers_upgrade():
            super().on_headers_complete()

    def on_message_complete(self) -> None:
        if not self._offers_upgrade():
            super().on_message_complete()

    def _offers_upgrade(self) -> bool:
        return self.parser.should_upgrade() and b"upgrade" in dict(self.headers)

    def _plain_head(self) -> bytes:
        version = self.parser.get_http_version().encode()
        start = b"%s %s HTTP/%s" % (self.parser.get_method(), self.url, version)
        headers = (b"%s: %s" % header for header in self.headers if header[0] != b"upgrade")
        return b"\r\n".join([start, *headers, b"", b""])
