"""The errors and warnings that udgraph gives for a fault that its user can mend."""

import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from importlib.util import find_spec
from typing import Any, TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_QUOTE_LIMIT = 60
_CONTROLS = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


class UdgraphError(Exception):
    """A fault in the input, a model or the installation. The message states the remedy."""

    is_skippable = True
    """In a stream of sentences: whether the fault is that of one sentence, and not of them all."""


class InputError(UdgraphError):
    """A file or a text cannot be read, or is not what it should be."""


class ModelError(UdgraphError):
    """A model or a profile is missing or damaged."""


class LimitError(UdgraphError):
    """The input is well formed, but past one of the limits that bound time and memory."""


class DocumentError(InputError):
    """A document of a corpus is left out. The run goes on, and fails at its end."""


class WrongTypeError(UdgraphError, TypeError):
    """An argument has the wrong type. The message says what was expected."""


class UdgraphWarning(UserWarning):
    """The work went on, but its result may not be what was meant."""


OnInvalid = Callable[[UdgraphError], None]


def attempts(
    convert: Callable[[_Item], _Result], items: Iterable[_Item]
) -> Iterator[_Result | UdgraphError]:
    """`map`, in which an item that `convert` refuses gives its error.

    A bad sentence travels in the stream as that error, also between processes, until `accepted`.
    """
    for item in items:
        try:
            yield convert(item)
        except UdgraphError as error:
            yield error


def accepted(
    outcomes: Iterable[_Result | UdgraphError], on_invalid: OnInvalid | None = None
) -> Iterator[_Result]:
    """The sound results. An error is raised, unless there is an `on_invalid` to hear of it."""
    for outcome in outcomes:
        if not isinstance(outcome, UdgraphError):
            yield outcome
        elif on_invalid is None or not outcome.is_skippable:
            raise outcome
        else:
            on_invalid(outcome)


def expect(value: object, types: Any, name: str, expected: str) -> None:
    """Refuse an argument of a public function unless it has one of the types."""
    if not isinstance(value, types):
        raise wrong_type(value, name, expected)


def wrong_type(value: object, name: str, expected: str) -> WrongTypeError:
    found = "None" if value is None else type(value).__name__
    return WrongTypeError(f"{name} must be {expected}, not {found}.")


def warn(message: str) -> None:
    """Give a `UdgraphWarning`, which the command shows as one plain line, once a run."""
    warnings.warn(message, UdgraphWarning, stacklevel=2)


def error_at(
    source: str, line: int, message: str, kind: type[UdgraphError] = InputError
) -> UdgraphError:
    """An error that opens with `file:line:`, or with as much of that as is known."""
    place = ":".join(str(part) for part in (source, line) if part)
    return kind(f"{place}: {message}" if place else message)


def first_line(error: object) -> str:
    """Of a library's error, short enough to stand within a message of ours."""
    return str(error).strip().partition("\n")[0][:200]


def quote(text: str) -> str:
    """A user's text, made short and free of control characters, for use in a message."""
    return repr(text if len(text) <= _QUOTE_LIMIT else text[:_QUOTE_LIMIT] + "…")


def visible(text: str) -> str:
    """A user's text with its control characters spelled out, so that no terminal obeys them."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    """Refuse, with the install command, unless the modules of an optional extra are there."""
    for module in modules:
        if find_spec(module.partition(".")[0]) is None or find_spec(module) is None:
            raise UdgraphError(
                f"{purpose} needs {module}, which is not installed. "
                f'In your clone of udgraph, run: pip install ".[{extra}]"'
            )
