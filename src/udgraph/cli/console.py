"""What the commands share at run time: their input, messages, progress and results."""

import json
import re
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from udgraph.errors import (
    DocumentError,
    OnInvalid,
    UdgraphError,
    UdgraphWarning,
    accepted,
    attempts,
    visible,
)
from udgraph.files import STANDARD_STREAM, open_output
from udgraph.outputs import Destination

if TYPE_CHECKING:
    from udgraph.conllu import Sentence
    from udgraph.conllu.writer import Rendered

_WORD_LINE = re.compile(r"(?m)^\d+\t")
_REFRESH_SECONDS = 0.2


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


def list_skipped(error: UdgraphError) -> None:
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
        yield from accepted(attempts(parse, read_blocks(path)), when_invalid(skip_invalid))


class Progress:
    """Follows a command's results: lists what is left out, and shows the rate on a terminal."""

    def __init__(self, output: Destination | None, skip_invalid: bool) -> None:
        """`output` is None for a folder."""
        self._output, self._skip_invalid = output, skip_invalid
        self._has_skipped = False
        self.faults = 0
        """How many documents were left out."""

    def follow(self, results: Iterable["Rendered | UdgraphError"]) -> Iterator["Rendered"]:
        output = self._output
        with progress_bar(output.path if output else "") as count:
            for sentence in accepted(results, self._skip):
                if count is not _ignore:
                    count(len(_WORD_LINE.findall(sentence.rows)))
                yield sentence
        if self._has_skipped and output and output.is_input:
            raise UdgraphError(
                f"{output.path}: this is the input too, and would lose what was skipped. "
                "It is left as it was. Give -o another name."
            )

    def _skip(self, error: UdgraphError) -> None:
        if isinstance(error, DocumentError):
            self.faults += 1
        elif not self._skip_invalid:
            raise error
        self._has_skipped = True
        list_skipped(error)


@contextmanager
def progress_bar(output: str) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with each number of words that are done.

    The bar is shown only on a terminal that the output does not share.
    """
    if not sys.stderr.isatty() or (output == STANDARD_STREAM and sys.stdout.isatty()):
        yield _ignore
        return
    from rich import console, progress

    columns = progress.BarColumn(), "{task.description}", progress.TimeElapsedColumn()
    with progress.Progress(
        *columns, console=console.Console(stderr=True), redirect_stdout=False, auto_refresh=False
    ) as bar:
        task, total = bar.add_task("", total=None), 0
        started = shown = time.monotonic()

        def count(words: int) -> None:
            nonlocal total, shown
            total, now = total + words, time.monotonic()
            rate = total / max(now - started, 1e-3)
            bar.update(task, description=f"{total:,} words, {rate:,.0f} a second")
            if now > shown + _REFRESH_SECONDS:
                bar.refresh()
                shown = now

        yield count


def _ignore(words: int) -> None:
    pass
