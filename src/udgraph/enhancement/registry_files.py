"""Reads the validator's `edeprels.json`, or a plain list of labels."""

import json
import re
import unicodedata
from pathlib import Path
from typing import Any

from udgraph.conllu import universal
from udgraph.conllu.graph import is_valid_label
from udgraph.conllu.tree import RELATIONS
from udgraph.enhancement.registry import Registry
from udgraph.enhancement.rules.case import MARKED
from udgraph.enhancement.rules.relative import REF
from udgraph.errors import InputError, LimitError, error_at, quote
from udgraph.files import StrPath, display_name, read_lines

_BASIC_FILE = "deprels.json"
_MOST_CHARACTERS = 50_000_000
_SEPARATORS = re.compile(r'[\s,;"]+')


def read_registry(path: StrPath, language: str | None) -> Registry:
    name, text = display_name(path), _text(path)
    if not text.lstrip().startswith(("{", "[")):
        return Registry(frozenset(_listed_labels(text, name)))
    markers = _table(text, name, "edeprels")
    if language is None:
        raise InputError(
            f"{name}: this file has the labels of many languages, and the profile is for no one "
            "language. Name it with -l, or train the profile on LANG=FILE."
        )
    try:
        own = markers.get(language, {}).items()
        labels = frozenset(f"{r}:{marker}" for marker, entry in own for r in entry["extends"])
        basic = _basic_labels(Path(path).with_name(_BASIC_FILE), language)
    except (AttributeError, KeyError, TypeError):
        raise _not_the_validators(name, "edeprels") from None
    return Registry(labels, basic, knows_relations=basic is not None)


def _basic_labels(path: Path, language: str) -> frozenset[str] | None:
    """From the file that lies beside `edeprels.json` in the validator's folder."""
    if not path.is_file():
        return None
    entries = _table(_text(path), str(path), "deprels").get(language, {})
    return frozenset(label for label, entry in entries.items() if entry["permitted"]) or None


def _text(path: StrPath) -> str:
    lines, size = [], 0
    for line in read_lines(path, _MOST_CHARACTERS + 1):
        lines.append(line)
        if (size := size + len(line)) > _MOST_CHARACTERS:
            message = f"a file of labels may have {_MOST_CHARACTERS:,} characters. Check the path."
            raise error_at(display_name(path), 0, message, LimitError)
    return "".join(lines)


def _table(text: str, name: str, key: str) -> Any:
    try:
        return json.loads(text)[key]
    except json.JSONDecodeError as error:
        message = f"this is not JSON ({error.msg}). Copy the validator's file again."
        raise error_at(name, error.lineno, message) from None
    except (KeyError, TypeError, RecursionError):
        raise _not_the_validators(name, key) from None


def _not_the_validators(name: str, key: str) -> InputError:
    return InputError(
        f"{name}: this is not the validator's {key}.json. Give that, or a list with a label a line."
    )


def _listed_labels(text: str, name: str) -> set[str]:
    """A marker without a relation extends every relation that takes one."""
    labels: set[str] = set()
    for number, line in enumerate(unicodedata.normalize("NFC", text).split("\n"), 1):
        items = [item for item in _SEPARATORS.split(line.partition("#")[0]) if item]
        is_spaced = len(items) > 1 and not re.search("[,;]", line)
        for item in items:
            has_relation = universal(item) in RELATIONS or item == REF
            if (is_spaced and not has_relation) or not is_valid_label(
                item if has_relation else f"obl:{item}"
            ):
                raise error_at(
                    name,
                    number,
                    f"{quote(line.strip())} is no label. Write one a line, in lower case: "
                    "obl:in_front_of, or in_front_of for every relation.",
                )
            labels |= {item} if has_relation else {f"{relation}:{item}" for relation in MARKED}
    return labels
