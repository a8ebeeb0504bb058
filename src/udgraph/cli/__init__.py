"""The `udgraph` command. A command imports its work only when it runs, so that it starts fast."""

import gc
import os
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from udgraph import __version__
from udgraph.cli import (
    chains,
    check,
    deepen,
    download,
    enhance,
    evaluate,
    frames,
    models,
    parse,
    search,
    serve,
    show,
    study,
    train,
)
from udgraph.cli.console import say, show_warnings_plainly
from udgraph.errors import UdgraphError

_ONE_THREAD = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "TOKENIZERS_PARALLELISM": "false",
}
_ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000


class _Commands(TyperGroup):
    def invoke(self, context: Any) -> Any:
        try:
            return super().invoke(context)
        except BrokenPipeError:  # A reader such as `head` has seen enough, which is no failure.
            os._exit(0)


app = typer.Typer(
    cls=_Commands,
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    *(parse.parse, enhance.enhance, check.check, evaluate.evaluate, chains.chains, study.study),
    *(deepen.deepen, frames.frames, search.search, show.show, serve.serve, models.models),
    download.download,
):
    app.command()(command)
app.add_typer(train.app, name="train")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"udgraph {__version__}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Enhanced Universal Dependencies from text or trees, and scores that explain."""
    if context.invoked_subcommand != "train":
        os.environ.update(_ONE_THREAD)  # So that -j counts all the cores in use.


def main() -> None:
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)  # Words are many, and few form cycles.
    show_warnings_plainly()
    try:
        app(prog_name="udgraph")
    except UdgraphError as error:
        say(str(error))
        sys.exit(1)
    except MemoryError:
        say("out of memory. Use a lower -j, or shorter sentences.")
        sys.exit(1)
    except OSError as error:
        say(f"{error.filename or 'the output'}: {error.strerror}. Check the path and the disk.")
        os._exit(1)  # Python would try to flush standard output again.
    finally:
        gc.freeze()  # Spares the exit a last collection over everything that was imported.
