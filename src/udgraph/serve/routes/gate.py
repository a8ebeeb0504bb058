"""What a request passes before its route: the check of its origin, and the limits.

The gate also drops the work of a client that hangs up, and turns errors into responses.
"""

import asyncio
import logging
import re
import traceback
from collections.abc import AsyncGenerator, Awaitable, Callable, Collection, Iterator
from contextlib import aclosing, contextmanager, suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from udgraph.errors import InputError, LimitError, ModelError, quote

_Result = TypeVar("_Result")

Lines = AsyncGenerator[bytes, None]
Handler = Callable[[Request, bytes], Awaitable[Response | Lines]]

_SMALL_REQUEST = 10_000
"""In bytes. A request this small is read in the event loop, and large ones cannot crowd it out."""
LARGE_REQUESTS = 8
"""The queue holds at most this many times `max_size` bytes."""
JSON_LINES = "application/x-ndjson"
EVERY_ORIGIN = "*"

_LONGEST_QUERY = 65_000
_CLIENT_TIMEOUT = 30
"""In seconds: how long the server waits for a client that has stopped sending or reading."""
_LINGER = 10
_PLAIN_TEXT_ERRORS = ("/", "/models", "/process")
_ORIGIN = re.compile(r"([a-z][a-z\d+.-]*)://([a-z\d_.-]+|\[[\da-f:.]+\])(:\d+)?/?")
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}
_PORT = re.compile(r"\.?(:\d*)?$")
_LOCAL_HOST = re.compile(r"(.*\.)?localhost|[\d.]*|\[[\da-f:.]+\]")
"""No other site can point these at this machine: `localhost`, and addresses in figures."""
_log = logging.getLogger("udgraph.serve")


def normalise_origin(origin: str) -> str:
    """A user's `--allow-origin`, spelled as a browser spells it in the header `Origin`."""
    if origin in (EVERY_ORIGIN, "null"):
        return origin
    if not (match := _ORIGIN.fullmatch(origin.lower())):
        raise InputError(
            f"{quote(origin)} is not an origin. Give a scheme, a host and any port, with no path, "
            "as in https://example.org or http://localhost:3000."
        )
    scheme, host, port = match.groups("")
    return f"{scheme}://{host}{'' if port == _DEFAULT_PORTS.get(scheme) else port}"


class OriginCheck:
    """ASGI middleware that keeps other sites' pages from calling the service through a browser.

    A browser names the calling page in `Origin`, or at least marks it in `Sec-Fetch-Site`. A site
    can also pass for this one by pointing its name here (DNS rebinding), which `Host` shows.
    """

    def __init__(self, app: ASGIApp, hosts: Collection[str], origins: Collection[str]) -> None:
        self._app, self._origins = app, origins
        named = (_PORT.sub("", origin.partition("://")[2]) for origin in origins)
        self._hosts = {*map(str.lower, hosts), *named}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_checked = scope["type"] == "http" and EVERY_ORIGIN not in self._origins
        if is_checked and (reason := self._objection(scope)):
            await _refuse_unread(HTTPException(403, reason), scope, receive, send)
        else:
            await self._app(scope, receive, send)

    def _objection(self, scope: Scope) -> str:
        headers = {name: value.decode("latin-1").lower() for name, value in scope["headers"]}
        host, origin = headers.get(b"host", ""), headers.get(b"origin")
        name = _PORT.sub("", host)
        if name not in self._hosts and not _LOCAL_HOST.fullmatch(name):
            return (
                f"This server does not answer to the name {quote(name)}. Use its address, "
                f"or start it with --allow-origin {quote(f'http://{host}')}."
            )
        if origin is None:
            is_link = headers.get(b"sec-fetch-dest") == "document" and scope["path"] != "/process"
            if is_link or headers.get(b"sec-fetch-site") not in ("cross-site", "same-site"):
                return ""
        elif origin in (f"http://{host}", f"https://{host}", *self._origins):
            return ""
        return (
            "A page from another origin may not call this server. "
            f"Start it with --allow-origin {quote(origin) if origin else 'ORIGIN'}."
        )


@dataclass
class Gate:
    """Bounds the size of a request, and the number and total size of those in hand."""

    max_size: int
    max_queue: int
    requests: int = 0
    """Those that have arrived whole, and are waiting or running."""
    _bytes: int = 0

    def check(self, size: int) -> None:
        if size > self.max_size:
            raise HTTPException(
                413,
                f"The request is too large: the limit is {self.max_size:,} bytes. "
                "Send the text in parts, or start the server with a higher --max-size.",
            )
        is_crowded = size > _SMALL_REQUEST and self._bytes + size > LARGE_REQUESTS * self.max_size
        if is_crowded or self.requests >= self.max_queue:
            message = "The server is busy: its queue is full. Try again in a moment."
            raise HTTPException(503, message, {"Retry-After": "1"})

    @contextmanager
    def admitted(self, size: int) -> Iterator[None]:
        self.check(size)
        self.requests, self._bytes = self.requests + 1, self._bytes + size
        try:
            yield
        finally:
            self.requests, self._bytes = self.requests - 1, self._bytes - size


@dataclass(eq=False)
class Guarded:
    """A handler behind the gate, as an ASGI application."""

    gate: Gate
    handler: Handler

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        try:
            body = await self._read(request)
        except ClientDisconnect:
            return
        except HTTPException as error:
            await _refuse_unread(error, scope, receive, send)
            return
        with suppress(TimeoutError):
            async with asyncio.timeout(None) as deadline:
                watching = asyncio.create_task(_end_on_hang_up(receive, deadline))
                try:
                    await self._answer(request, body, send)
                finally:
                    watching.cancel()

    async def _read(self, request: Request) -> bytes:
        size, chunks = len(request.scope["query_string"]), []
        if size > _LONGEST_QUERY:
            message = f"A query may have {_LONGEST_QUERY:,} bytes. Send the text in a POST's body."
            raise HTTPException(413, message)
        self.gate.check(size + int(request.headers.get("content-length", 0)))
        try:
            async with asyncio.timeout(_CLIENT_TIMEOUT) as deadline:
                async for chunk in request.stream():
                    chunks.append(chunk)
                    self.gate.check(size := size + len(chunk))
                    deadline.reschedule(asyncio.get_running_loop().time() + _CLIENT_TIMEOUT)
        except TimeoutError:
            raise HTTPException(408, "The rest of the request did not come.") from None
        return b"".join(chunks)

    async def _answer(self, request: Request, body: bytes, send: Send) -> None:
        try:
            with self.gate.admitted(len(body) + len(request.scope["query_string"])):
                response = await self.handler(request, body)
                if not isinstance(response, Response):
                    await _stream(response, request.scope, send)
                    return
        except Exception as error:
            response = _refusal(error, request.scope)
        await response(request.scope, request.receive, send)


async def _end_on_hang_up(receive: Receive, deadline: asyncio.Timeout) -> None:
    await receive()  # After the body, nothing else can come.
    deadline.reschedule(0)


async def off_loop(size: int, read: Callable[..., _Result], *arguments: Any) -> _Result:
    """Reading many bytes would hold up the event loop, and a thread would slow reading few."""
    return read(*arguments) if size <= _SMALL_REQUEST else await asyncio.to_thread(read, *arguments)


async def _stream(lines: Lines, scope: Scope, send: Send) -> None:
    """Once the status has gone out, an error can only be the last line."""
    headers, ending = [(b"content-type", JSON_LINES.encode())], b""
    await send({"type": "http.response.start", "status": 200, "headers": headers})
    try:
        async with aclosing(lines):
            async for line in lines:
                async with asyncio.timeout(_CLIENT_TIMEOUT):
                    await send({"type": "http.response.body", "body": line, "more_body": True})
    except TimeoutError:
        return
    except Exception as error:
        ending = bytes(_refusal(error, scope).body) + b"\n"
    await send({"type": "http.response.body", "body": ending})


def _refusal(error: Exception, scope: Scope) -> Response:
    headers = None
    if isinstance(error, HTTPException):
        status, message, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, InputError | LimitError):
        status, message = 400, str(error)
    else:
        status, message = 500, "An internal error occurred. The server's log has its place."
        log_fault(error)
    if scope["path"] in _PLAIN_TEXT_ERRORS:
        return PlainTextResponse(f"{message}\n", status, headers)
    return JSONResponse({"error": message}, status, headers)


def log_fault(error: BaseException) -> None:
    """Log an error's type and place. Its message is left out, since it may quote a user's text."""
    if isinstance(error, ModelError):
        _log.error("udgraph: %s", error)
    else:
        place = getattr(error, "place", None) or "".join(traceback.format_tb(error.__traceback__))
        _log.error("udgraph: a request failed with %s:\n%s", type(error).__name__, place.rstrip())


async def _refuse_unread(error: Exception, scope: Scope, receive: Receive, send: Send) -> None:
    """Answer at once, but let the client end its upload, or most would see only a reset."""
    response = _refusal(error, scope)
    status, headers = response.status_code, [*response.raw_headers, (b"connection", b"close")]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": response.body, "more_body": True})
    with suppress(TimeoutError):
        async with asyncio.timeout(_LINGER):
            while (await receive()).get("more_body"):
                pass
    await send({"type": "http.response.body"})
