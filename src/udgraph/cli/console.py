"""What the commands share at run time: their input, messages, progress and results."""

import json
import sys
import time
import warnings
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from udgraph.errors import OnInvalid, UdgraphError, UdgraphWarning, skipping, visible
from udgraph.files import STANDARD_STREAM, open_output
from udgraph.outputs import is_among

if TYPE_CHECKING:
    from udgraph.conllu import Sentence
    from udgraph.conllu.writer import Rendered
    from udgraph.corpus.jobs import Result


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


def list_skipped(error: UdgraphError | str) -> None:
    say(f"skipped {error}")


def when_invalid(skip_invalid: bool) -> OnInvalid | None:
    return list_skipped if skip_invalid else None


def read_trees(
    files: list[str] | None, skip_invalid: bool, with_graphs: bool = False
) -> Iterator["Sentence"]:
    """`with_graphs` is for a command that reads DEPS too, and so must skip what is wrong there."""
    from udgraph.conllu.blocks import read_blocks
    from udgraph.conllu.reader import parse_graph, parse_tree

    parse = parse_graph if with_graphs and skip_invalid else parse_tree
    for path in inputs(files):
        yield from skipping(parse, read_blocks(path), when_invalid(skip_invalid))


class Progress:
    """Follows a stream of results: lists what was skipped, and shows the rate on a terminal."""

    def __init__(self, paths: list[str], output: str) -> None:
        self._paths, self._output = paths, output
        self._has_skipped = False
        self.faults = 0

    def skip(self, error: UdgraphError | str) -> None:
        self._has_skipped = True
        list_skipped(error)

    def follow(self, results: Iterable["Result"]) -> Iterator["Rendered"]:
        shares_screen = self._output == STANDARD_STREAM and sys.stdout.isatty()
        if sys.stderr.isatty() and not shares_screen:
            results = _with_bar(results)
        for result in results:
            self.faults += len(result.faults)
            for message in (*result.faults, *result.skipped):
                self.skip(message)
            yield from result.sentences
        if self._has_skipped and is_among(self._output, self._paths):
            raise UdgraphError(
                f"{self._output}: this is the input too, and would lose what was skipped. "
                "It is left as it was. Give -o another name."
            )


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
