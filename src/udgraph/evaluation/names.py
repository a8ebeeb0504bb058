"""Short, distinct names for systems, from their paths."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from udgraph.conllu.treebanks import treebank_and_split
from udgraph.files import STANDARD_STREAM, plain_name

_Parts = tuple[str, ...]


def system_names(paths: Sequence[str], gold: str) -> list[str]:
    """The last part of each path that tells it from the others, or as many parts as it takes."""
    parts = [_parts(path, gold) for path in paths]
    distinct = set(parts)
    telling = {own: _without_shared_end(own, distinct) for own in distinct}
    names = []
    for own in parts:
        others = distinct - {own}
        name = telling[own][-1]
        if any(telling[other][-1] == name for other in others):
            length = max(_shared_end(own, other) for other in others) + 1
            name = "/".join(own[-length:])
        names.append(name)
    return _numbered(names)


def _parts(path: str, gold: str) -> _Parts:
    if path == STANDARD_STREAM:
        return ("stdin",)
    whole = Path(os.path.abspath(path))
    if os.path.isdir(whole):
        return whole.parts
    # In `udpipe/en_ewt.conllu`, the file is named for the treebank and the folder for the system.
    if (
        treebank_and_split(whole)[0] == treebank_and_split(gold)[0]
        and whole.parent != Path(os.path.abspath(gold)).parent
    ):
        return whole.parent.parts
    name = plain_name(whole)
    return (*whole.parent.parts, Path(name).stem if ".conll" in Path(name).suffix.lower() else name)


def _shared_end(first: _Parts, second: _Parts) -> int:
    pairs = enumerate(zip(reversed(first), reversed(second), strict=False))
    return next((count for count, (a, b) in pairs if a != b), min(len(first), len(second)))


def _without_shared_end(own: _Parts, everyone: set[_Parts]) -> _Parts:
    shared = max((_shared_end(own, other) for other in everyone - {own}), default=0)
    return own[: len(own) - shared] or own


def _numbered(names: list[str]) -> list[str]:
    """A file that is given twice is `name` and then `name~2`."""
    taken, seen, numbered = set(names), Counter[str](), []
    for name in names:
        seen[name] += 1
        while seen[name] > 1 and f"{name}~{seen[name]}" in taken:
            seen[name] += 1
        numbered.append(name if seen[name] == 1 else f"{name}~{seen[name]}")
    return numbered
