"""What every request for work passes: the limits, a watch for hang-ups, and plain errors."""

import asyncio
import logging
import traceback
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator
from contextlib import aclosing, contextmanager, suppress
from dataclasses import dataclass

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import Receive, Scope, Send

from udgraph.errors import InputError, LimitError, ModelError

Lines = AsyncGenerator[bytes, None]
Handler = Callable[[Request, bytes], Awaitable[Response | Lines]]

SMALL_REQUEST = 10_000
"""In bytes. Such a one is read on the spot, and is let in however large the others are."""
LARGE_REQUESTS = 8
"""The queue holds as many bytes as so many requests of the greatest size."""
PATIENCE = 30
"""In seconds, with a client that has stopped sending or reading."""
JSON_LINES = "application/x-ndjson"

_LONGEST_QUERY = 65_000
_LINGER = 10
_PREFLIGHT = {"Access-Control-Allow-Headers": "*", "Access-Control-Allow-Methods": "GET, POST"}
_log = logging.getLogger("udgraph.serve")


@dataclass
class Gate:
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
        is_crowded = size > SMALL_REQUEST and self._bytes + size > LARGE_REQUESTS * self.max_size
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
    errors_as_json: bool = True

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        if request.method == "OPTIONS":
            return await Response(status_code=204, headers=_PREFLIGHT)(scope, receive, send)
        try:
            body = await self._read(request)
        except ClientDisconnect:
            return None
        except HTTPException as error:
            return await _refuse_unread(self._refusal(error), receive, send)
        answer = asyncio.create_task(self._answer(request, body, send))
        hang_up = asyncio.ensure_future(receive())  # After the body, nothing else can come.
        try:
            await asyncio.wait([answer, hang_up], return_when=asyncio.FIRST_COMPLETED)
        finally:
            answer.cancel()
            hang_up.cancel()

    async def _read(self, request: Request) -> bytes:
        size, chunks = len(request.scope["query_string"]), []
        if size > _LONGEST_QUERY:
            message = f"A query may have {_LONGEST_QUERY:,} bytes. Send the text in a POST's body."
            raise HTTPException(413, message)
        self.gate.check(size + int(request.headers.get("content-length", 0)))
        try:
            async with asyncio.timeout(PATIENCE) as deadline:
                async for chunk in request.stream():
                    chunks.append(chunk)
                    self.gate.check(size := size + len(chunk))
                    deadline.reschedule(asyncio.get_running_loop().time() + PATIENCE)
        except TimeoutError:
            raise HTTPException(408, "The rest of the request did not come.") from None
        return b"".join(chunks)

    async def _answer(self, request: Request, body: bytes, send: Send) -> None:
        try:
            with self.gate.admitted(len(body) + len(request.scope["query_string"])):
                response = await self.handler(request, body)
                if not isinstance(response, Response):
                    await self._stream(response, send)
                    return
        except Exception as error:
            response = self._refusal(error)
        await response(request.scope, request.receive, send)

    async def _stream(self, lines: Lines, send: Send) -> None:
        """Once the status has gone out, an error can only be the last line."""
        headers, ending = [(b"content-type", JSON_LINES.encode())], b""
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        try:
            async with aclosing(lines):
                async for line in lines:
                    async with asyncio.timeout(PATIENCE):
                        await send({"type": "http.response.body", "body": line, "more_body": True})
        except TimeoutError:
            return
        except Exception as error:
            ending = bytes(self._refusal(error).body) + b"\n"
        await send({"type": "http.response.body", "body": ending})

    def _refusal(self, error: Exception) -> Response:
        headers = None
        if isinstance(error, HTTPException):
            status, message, headers = error.status_code, error.detail, error.headers
        elif isinstance(error, InputError | LimitError):
            status, message = 400, str(error)
        else:
            status, message = 500, "An internal error occurred. The server's log has its place."
            log_fault(error)
        if self.errors_as_json:
            return JSONResponse({"error": message}, status, headers)
        return PlainTextResponse(f"{message}\n", status, headers)


def log_fault(error: BaseException) -> None:
    """Its kind and place. Its message may quote the user's text, unless it is about a model."""
    if isinstance(error, ModelError):
        _log.error("udgraph: %s", error)
    else:
        place = getattr(error, "place", None) or "".join(traceback.format_tb(error.__traceback__))
        _log.error("udgraph: a request failed with %s:\n%s", type(error).__name__, place.rstrip())


async def _refuse_unread(response: Response, receive: Receive, send: Send) -> None:
    """Answer at once, but let the client end its upload: most would else see only a reset."""
    status, headers = response.status_code, [*response.raw_headers, (b"connection", b"close")]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": response.body, "more_body": True})
    with suppress(TimeoutError):
        async with asyncio.timeout(_LINGER):
            while (await receive()).get("more_body"):
                pass
    await send({"type": "http.response.body"})
