"""Starts the service, and stops it."""

import gc
import logging
import os
import signal
import socket
import sys
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager

from udgraph.errors import InputError, UdgraphError, UdgraphWarning, expect, require_extra
from udgraph.files import PATH_TYPES, StrPath

_HEADERS = [("X-Content-Type-Options", "nosniff")]
_SWITCH_SECONDS = 0.001
"""How long the event loop may have to wait for the thread that parses, at each of its steps."""


def run_server(
    models: StrPath | Iterable[StrPath] = (),
    *,
    host: str = "127.0.0.1",
    port: int = 8001,
    jobs: int = 1,
    max_size: int = 4194304,
    max_queue: int = 256,
    allow_origins: str | Iterable[str] = (),
    on_ready: Callable[[str], object] | None = None,
) -> None:
    """Serve UDPipe's REST API, JSON routes and a page, until SIGINT or SIGTERM.

    Without `models`, it serves the installed ones that need no download. `max_size` is in bytes,
    and `max_queue` in requests. `on_ready` is given the URL; port 0 takes any free port.
    Web pages may call the service only from its own origin, or from one of `allow_origins`.
    """
    expect(models, (*PATH_TYPES, Iterable), "models", "a name or a path, or a list of them")
    expect(host, str, "host", "an address")
    expect(allow_origins, Iterable, "allow_origins", "an origin, or a list of them")
    numbers = {"port": port, "jobs": jobs, "max_size": max_size, "max_queue": max_queue}
    for name, number in numbers.items():
        expect(number, int, name, "a whole number")
        if number < (least := int(name != "port")):
            raise InputError(f"{name} must be at least {least}.")
    require_extra("serve", "The service", "httptools", "pydantic", "starlette", "uvicorn")
    import uvicorn

    from udgraph.serve.routes.app import HttpProtocol, application
    from udgraph.serve.routes.gate import Gate, normalise_origin
    from udgraph.serve.served import ServedModels
    from udgraph.serve.work.scheduler import Scheduler
    from udgraph.serve.work.tasks import Parse, prepare_telling

    named = [models] if isinstance(models, PATH_TYPES) else list(models)
    given = [allow_origins] if isinstance(allow_origins, str) else allow_origins
    origins = [normalise_origin(str(origin)) for origin in given]
    hosts = [host, machine := socket.gethostname(), f"{machine}.local"]
    with ExitStack() as stack:
        listener = stack.enter_context(_listener(host, port))
        served = ServedModels(named)
        scheduler = stack.enter_context(closing(Scheduler(jobs)))
        first = served.mains if named else [served.default.model]
        scheduler.prepare([Parse(served.options(model)) for model in first])
        prepare_telling(served.options())
        config = uvicorn.Config(
            application(served, scheduler, Gate(max_size, max_queue), hosts, origins),
            http=HttpProtocol,
            ws="none",
            lifespan="on",
            headers=_HEADERS,
            proxy_headers=False,
            access_log=False,  # A query holds the user's text.
            log_level="error",
        )
        server = uvicorn.Server(config)
        stack.enter_context(_process_settings(server.handle_exit))
        # After a second Ctrl-C, each request that is cut short would log a traceback.
        log = logging.getLogger("uvicorn.error")
        log.addFilter(unless_forced := lambda _: not server.force_exit)
        stack.callback(log.removeFilter, unless_forced)
        if on_ready:
            on_ready(_url(host, listener))
        server.run([listener])


def _listener(host: str, port: int) -> socket.socket:
    """Opened first, so that a port in use shows before any model is loaded."""
    if not host:
        raise InputError("the host is empty. For every address of this machine, give 0.0.0.0.")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, OverflowError, TypeError) as error:
        number = getattr(error, "errno", None) or 0
        cause = os.strerror(number) if number > 0 else "there is no such address"
        raise UdgraphError(
            f"cannot listen on {host}, port {port}: {cause}. Give another --host or --port."
        ) from error
    # Connections inherit this. Without it, a body waits some 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _url(host: str, listener: socket.socket) -> str:
    return f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"


@contextmanager
def _process_settings(stop: Callable[..., None]) -> Iterator[None]:
    """Uvicorn raises its signal again once it has stopped, which must not end the process."""
    is_main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if is_main else ()
    handlers = {number: signal.signal(number, stop) for number in numbers}
    interval = sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.freeze()  # What is loaded by now stays, so collections need not walk it.
    try:
        with warnings.catch_warnings(action="ignore", category=UdgraphWarning):  # They quote text.
            yield
    finally:
        gc.unfreeze()
        sys.setswitchinterval(interval)
        for number, handler in handlers.items():
            signal.signal(number, handler)
