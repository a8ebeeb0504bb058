"""The labels that a language has registered, and the nearest of them to any other label.

They come from the validator's `edeprels.json`, or from a plain list.
"""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from udgraph.conllu import Sentence, universal
from udgraph.conllu.graph import is_valid_label
from udgraph.conllu.tree import RELATIONS
from udgraph.enhancement.draft import KEPT, SUBJECTS, Draft, Link
from udgraph.enhancement.rules.case import MARKED, label_parts
from udgraph.enhancement.rules.relative import REF
from udgraph.errors import InputError, LimitError, error_at, quote
from udgraph.files import StrPath, display_name, read_lines

_TELLING_WORDS = 1000
"""Trees of so many words show which subtypes a treebank does without."""
_NEAREST = {"iobj": "obl", "csubj": "nsubj"}
"""For relations that some languages do without."""
_BASIC_FILE = "deprels.json"
_MOST_CHARACTERS = 50_000_000
_SEPARATORS = re.compile(r'[\s,;"]+')


@dataclass(frozen=True)
class Registry:
    labels: frozenset[str]
    """Each is a relation with what extends it, such as `obl:na:acc`."""
    basic: frozenset[str] | None = None
    """The language's basic labels. If they are unknown, all stay."""
    knows_relations: bool = False
    """Whether `basic` is complete even for rare relations."""

    def with_labels_of(self, trees: Iterable[Sentence]) -> "Registry":
        counts = Counter(word.deprel for tree in trees for word in tree.words)
        return replace(self, basic=frozenset(counts)) if counts.total() >= _TELLING_WORDS else self

    def keep_to(self, draft: Draft) -> list[tuple[str, Link]]:
        """Back off a draft's new labels. Returns each marker that was lost, with its edge."""
        links = [link for link in draft.links if link.rule != KEPT]
        basic, lost = {word.deprel for word in draft.sentence.words}, []
        for link in (link for link in links if link.label not in basic):
            link.label, marker = self.back_off(link, basic)
            lost.append((marker, link))
        return [pair for pair in lost if pair[0]]

    def back_off(self, link: Link, in_tree: Container[str]) -> tuple[str, str]:
        """The most specific registered label for an edge, and the marker that it loses, if any."""
        label = link.label
        if label in in_tree or label == REF:
            return label, ""
        relation, *parts = label.split(":")
        ending = f":{parts.pop()}" if relation in SUBJECTS and parts[-1:] == ["xsubj"] else ""
        base = relation
        if parts and self._is_subtype(subtype := f"{relation}:{parts[0]}", link, in_tree):
            del parts[0]
            is_known = subtype in in_tree or subtype in self.labels
            base = subtype if is_known or self.basic is None or subtype in self.basic else relation
        if self.knows_relations and base not in (self.basic or ()) and base not in in_tree:
            base = _NEAREST.get(base, base)
        if not parts or ending:
            return base + ending, ""
        wanted = ":".join(parts)
        for extension in _extensions(parts, link):
            if not self.labels.isdisjoint((f"{relation}:{extension}", f"{base}:{extension}")):
                return f"{base}:{extension}", "" if extension == wanted else wanted
        return base, wanted

    def _is_subtype(self, label: str, link: Link, in_tree: Container[str]) -> bool:
        is_known = label == link.deprel or label in in_tree or label in (self.basic or ())
        return is_known or universal(label) not in MARKED


def _extensions(parts: list[str], link: Link) -> Iterator[str]:
    """A label's marker and case, and then all that is less specific or otherwise spelled."""
    yield ":".join(parts)
    spellings, known_cases = label_parts(link, universal(link.label))
    has_case = len(parts) > 1 or (parts[0] in known_cases and parts[0] not in spellings)
    case = parts[-1] if has_case else ""
    if marker := parts[0] if len(parts) > has_case else "":
        words = marker.split("_")
        whole = [marker, *(s for s in spellings[:3] if s.count("_") >= len(words) - 1)]
        shorter = [
            "_".join(words[start : start + length])
            for length in range(len(words) - 1, 0, -1)
            for start in _starts(words, length, link)
        ]
        for spelling in filter(None, dict.fromkeys([*whole, *shorter])):
            yield from (f"{spelling}:{case}", spelling) if case else (spelling,)
            yield from (f"{spelling}:{other}" for other in known_cases if other)
    if case:
        yield case


def _starts(words: list[str], length: int, link: Link) -> Iterable[int]:
    """A phrase's last marker governs its case, and a clause's first one gives its sense."""
    starts = range(len(words) - length + 1)
    return reversed(starts) if universal(link.label) in ("obl", "nmod") else starts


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
        entries = markers.get(language, {}).items()
        labels = frozenset(f"{r}:{marker}" for marker, entry in entries for r in entry["extends"])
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
