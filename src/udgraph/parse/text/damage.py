"""Warns of text that can be parsed, but is probably not what its owner meant to give."""

import json
from collections.abc import Iterable, Iterator

from udgraph.errors import warn

_REPLACEMENT = "\ufffd"


def watched(lines: Iterable[str], source: str) -> Iterator[str]:
    """The lines of a file of text, with at most one warning of each kind."""
    number, is_opening, is_sound = 1, True, True
    for line in lines:
        if is_opening and line.strip():
            is_opening = False
            warn_of_json(line, source)
        if is_sound and _REPLACEMENT in line:
            is_sound = False
            warn_of_damage(line, f"{source}:{number}")
        number += line.endswith("\n")
        yield line


def warn_of_damage(text: str, place: str) -> None:
    if _REPLACEMENT in text:
        warn(
            f"{place}: U+FFFD marks a character that an earlier decoding lost. It is kept, and the "
            "UD validator rejects it. Decode the original again, or replace the mark."
        )


def warn_of_json(line: str, source: str) -> None:
    if line.lstrip().startswith("{"):
        try:
            json.loads(line)
        except (ValueError, RecursionError) as error:
            # A long line comes in parts, and the first then ends within its text.
            if line.endswith("\n") or not str(error).startswith("Unterminated string"):
                return
        warn(
            f"{source}: this looks like JSON Lines, but is parsed as plain text, braces and all. "
            "Give it as a file whose name ends in .jsonl."
        )
