from typing import Annotated

from typer import Option

from udgraph.cli.console import say
from udgraph.cli.licences import note_model
from udgraph.cli.options import Jobs


def serve(
    host: Annotated[
        str, Option("--host", metavar="HOST", help="0.0.0.0 lets other machines in.")
    ] = "127.0.0.1",
    port: Annotated[
        int, Option("--port", min=0, max=65535, metavar="PORT", help="0 takes any free one.")
    ] = 8001,
    models: Annotated[
        list[str] | None,
        Option(
            "-m",
            "--model",
            metavar="MODEL",
            help="Give it once for each model. By default, the installed ones that are ready.",
        ),
    ] = None,
    jobs: Jobs = 1,
    max_size: Annotated[
        int, Option(min=1, metavar="BYTES", help="A larger request gets status 413.")
    ] = 4 * 2**20,
    max_queue: Annotated[
        int, Option(min=1, metavar="N", help="With so many requests in hand, the next gets 503.")
    ] = 256,
    allow_origins: Annotated[
        list[str] | None,
        Option(
            "--allow-origin",
            metavar="ORIGIN",
            help="Let pages from this origin call the service, and answer to its host name. "
            "Give it once for each, as in https://example.org; '*' allows all.",
        ),
    ] = None,
) -> None:
    """Serve UDPipe's REST API, and a page to try the parser.

    Ctrl-C or SIGTERM stops it, once running requests are done.
    """
    from udgraph.serve.server import run_server

    for model in models or ():
        note_model(model)
    run_server(
        models or (),
        host=host,
        port=port,
        jobs=jobs,
        max_size=max_size,
        max_queue=max_queue,
        allow_origins=allow_origins or (),
        on_ready=lambda url: say(f"serving at {url} (Ctrl-C stops it)"),
    )
