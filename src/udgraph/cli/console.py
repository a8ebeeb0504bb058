"""What the commands share at run time: their input, messages, progress and results."""

import json
import sys
import time
import warnings
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from udgraph.errors import UdgraphError, UdgraphWarning, visible
from udgraph.files import STANDARD_STREAM, open_output

if TYPE_CHECKING:
    from udgraph.batch.jobs import Result
    from udgraph.conllu import Sentence
    from udgraph.conllu.writer import Rendered


def say(message: str) -> None:
    print("udgraph:", "\n".join(map(visible, message.split("\n"))), file=sys.stderr)


def show_warnings_plainly() -> None:
    """From now on, each of our warnings is one line, and is not repeated."""
    usual, shown = warnings.showwarning, set()

    def show(message: Warning | str, category: type[Warning], *rest: Any, **named: Any) -> None:
        if not issubclass(category, UdgraphWarning):
            usual(message, category, *rest, **named)
        elif str(message) not in shown:
            shown.add(str(message))
            say(str(message))

    warnings.simplefilter("always", UdgraphWarning)
    warnings.showwarning = show


def put(text: str, output: str = STANDARD_STREAM) -> None:
    with open_output(output) as stream:
        stream.write(text)


def put_json(content: Any) -> None:
    put(json.dumps(content, indent=1) + "\n")


def inputs(files: list[str] | None) -> list[str]:
    return files or [STANDARD_STREAM]


def read_trees(files: list[str] | None, skip_invalid: bool) -> Iterator["Sentence"]:
    from udgraph.conllu.reader import parse_tree, read_blocks

    for path in inputs(files):
        for block in read_blocks(path):
            try:
                yield parse_tree(block)
            except UdgraphError as error:
                if not skip_invalid:
                    raise
                say(f"skipped {error}")


class Progress:
    """Follows a stream of results: lists what was skipped, and shows the rate on a terminal."""

    def __init__(self) -> None:
        self.faults = 0

    def follow(self, results: Iterable["Result"], prints_results: bool) -> Iterator["Rendered"]:
        shares_screen = prints_results and sys.stdout.isatty()
        if sys.stderr.isatty() and not shares_screen:
            results = _with_bar(results)
        for result in results:
            for fault in result.faults:
                self.faults += 1
                say(f"skipped {fault}")
            yield from result.sentences


def _with_bar(results: Iterable["Result"]) -> Iterator["Result"]:
    from rich import console, progress

    columns = progress.BarColumn(), "{task.description}", progress.TimeElapsedColumn()
    with progress.Progress(
        *columns, console=console.Console(stderr=True), redirect_stdout=False, auto_refresh=False
    ) as bar:
        task, words, started = bar.add_task("", total=None), 0, time.monotonic()
        for result in results:
            words += result.words
            rate = words / (time.monotonic() - started)
            bar.update(task, description=f"{words:,} words, {rate:,.0f} a second", refresh=True)
            yield result
