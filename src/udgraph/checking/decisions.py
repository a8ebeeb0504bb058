"""A reviewer's decisions: how they are read, and how their words are found again."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from udgraph.checking.corrections import (
    COLUMNS,
    Change,
    edges_at_issue,
    node_of,
)
from udgraph.checking.findings import Finding, checksum
from udgraph.checking.ranking import Cells
from udgraph.conllu import Sentence
from udgraph.conllu.blocks import MAX_SENTENCE_LENGTH
from udgraph.errors import UdgraphError, error_at, quote
from udgraph.files import (
    StrPath,
    display_name,
    read_lines,
)

_MOST_LISTED = 10
_NODE = r"[0-9]{1,9}(\.[0-9]{1,9})?"
_EDGE = rf"{_NODE}:[a-z]+(:[^\0-^`{{-\x7f\s]+)*"
_FEATURE = r"[A-Z][A-Za-z0-9]*(\[[a-z0-9]+\])?=[A-Za-z0-9,]+"
_CELL = r"[^\s\ud800-\udfff\0]+( [^\s\ud800-\udfff\0]+)*"
VALUES = {
    "HEAD": r"0|[1-9][0-9]{0,8}",
    "UPOS": "ADJ|ADP|ADV|AUX|CCONJ|DET|INTJ|NOUN|NUM|PART|PRON|PROPN|PUNCT|SCONJ|SYM|VERB|X",
    "FEATS": rf"_|{_FEATURE}(\|{_FEATURE})*",
    "DEPREL": r"[a-z]+(:[a-z]+)?",
    "DEPS": rf"{_EDGE}(\|{_EDGE})*",
}
"""What a reviewer may put in a column in place of the suggestion."""
_KEYS = {"word": (int, str), "line": int} | dict.fromkeys(
    ("id", "path", "form", "column", "found", "suggested", "text", "checksum"), str
)


@dataclass
class Decision:
    record: dict[str, Any]
    """The line of the file: a finding as JSON, with its `decision`."""
    source: str
    line: int
    changes: list[Change]
    edits: Cells | None
    """The reviewer's values, if they take the place of the suggested ones."""

    @property
    def is_accepted(self) -> bool:
        return bool(self.record["decision"] == "accept")

    def error(self, message: str) -> UdgraphError:
        name = quote(self.record.get("sent_id") or self.record["text"])
        return error_at(self.source, self.line, f"sentence {name}: {message}")

    def intended(self) -> list[Change]:
        """The changes without those that only make the graph follow the tree."""
        return [change for change in self.changes if change.column != "DEPS"] or self.changes


def read_decisions(path: StrPath) -> list[Decision]:
    """Of several decisions on one finding, the last counts."""
    latest = {}
    for number, line in enumerate(read_lines(path, MAX_SENTENCE_LENGTH), 1):
        if line := line.strip("\ufeff \t\n"):
            try:
                decision = _decision(json.loads(line), display_name(path), number)
            except (json.JSONDecodeError, RecursionError):
                fault = "this is not JSON. Put one finding on each line, with its decision."
                raise error_at(display_name(path), number, fault) from None
            except ValueError as error:
                raise error_at(display_name(path), number, str(error)) from None
            latest[decision.record["id"], Path(decision.record["path"]).name] = decision
    return list(latest.values())


def _decision(record: Any, source: str, line: int) -> Decision:
    if not isinstance(record, dict) or record.get("decision") not in ("accept", "dismiss"):
        raise ValueError('give the finding a "decision", which is "accept" or "dismiss".')
    for key, types in (_KEYS | {"sent_id": (str, type(None))}).items():
        if not isinstance(record.get(key), types):  # type: ignore[arg-type]
            raise ValueError(f'"{key}" is missing or wrong. Copy the finding from `check --json`.')
    (first,), changes = _changes([record]), _changes(record.get("changes"))
    edits = _changes(record["edits"]) if "edits" in record else None
    if edits is None and first not in changes and first.suggested != first.found:
        edits = [first]  # Someone has changed "suggested" by hand.
    for edit in edits or ():
        if not re.fullmatch(VALUES.get(edit.column, _CELL), edit.suggested):
            raise ValueError(f"{quote(edit.suggested)} is no value of {edit.column}. Correct it.")
    cells = None if edits is None else {(node_of(e.word), e.column): e.suggested for e in edits}
    return Decision(record, source, line, changes, cells)


def _changes(items: Any) -> list[Change]:
    try:
        changes = [Change(i["word"], i["column"], i["found"], i["suggested"]) for i in items]
        is_sound = all(
            re.fullmatch(_NODE, str(change.word))
            and change.column in COLUMNS
            and isinstance(change.found, str)
            and re.fullmatch(
                VALUES["HEAD"] if change.column == "HEAD" else "[^\t\r\n]+", change.suggested
            )
            for change in changes
        )
    except (TypeError, KeyError):
        is_sound = False
    if not is_sound:
        raise ValueError(
            'a change is missing or wrong. Each needs "word", "column", "found" and "suggested".'
        )
    return changes


def located(
    decisions: Sequence[Decision], sentences: Iterable[Sentence], loosely: bool = False
) -> Iterator[tuple[Decision, Sentence | None]]:
    """Each decision with the sentence that has its ID and its text, wherever that has moved.

    `loosely`, one of the two will do, as after renumbering or a corrected spelling, and a decision
    may then come twice.
    """
    if not decisions:
        return
    by_text: dict[str, list[Sentence]] = defaultdict(list)
    by_id: dict[str | None, list[Sentence]] = defaultdict(list)
    for sentence in sentences:
        by_text[sentence.text].append(sentence)
        by_id[sentence.sent_id].append(sentence)
    taken = set()
    for decision in decisions:
        record = decision.record
        name, cell = record.get("sent_id"), (record["word"], record["column"])
        alike = [sentence for sentence in by_text[record["text"]] if sentence.sent_id == name]
        groups = [alike]
        if loosely and not alike:
            groups = [by_text[record["text"]], by_id[name] if name else []]
        for group in groups:
            free = [sentence for sentence in group if (id(sentence), cell) not in taken] or group
            best = min(free, key=partial(_distance, record), default=None)
            taken.add((id(best), cell))
            yield decision, best


def _distance(record: dict[str, Any], sentence: Sentence) -> tuple[bool, bool, bool, int]:
    return (
        Path(sentence.source).name != Path(record["path"]).name,
        sentence.source != record["path"],
        checksum(sentence) != record["checksum"],
        abs(sentence.line_of(node_of(record["word"])[0]) - record["line"]),
    )


class Dismissals:
    """The cells that a reviewer has found right. Each stays so while it keeps its value."""

    def __init__(self, decisions: Iterable[Decision], sentences: Iterable[Sentence]) -> None:
        self._records: dict[int, list[dict[str, Any]]] = defaultdict(list)
        dismissed = [decision for decision in decisions if not decision.is_accepted]
        for decision, sentence in located(dismissed, sentences, loosely=True):
            self._records[id(sentence)].append(decision.record)

    def cover(self, finding: Finding) -> bool:
        return any(_is_same(finding, record) for record in self._records[id(finding.sentence)])


def _is_same(finding: Finding, record: dict[str, Any]) -> bool:
    if (finding.form, finding.column) != (record["form"], record["column"]):
        return False
    # A word that was split or joined has shifted the IDs, which HEAD and DEPS hold too.
    place = node_of(record["word"])
    twins = [node for node, word in finding.sentence.nodes() if word.form == finding.form]
    if node_of(finding.word) != min(
        twins, key=lambda node: (node != place, abs(node[0] - place[0]))
    ):
        return False
    if finding.column == "DEPS":
        return _labels_at_issue(vars(finding)) == _labels_at_issue(record)
    if finding.column == "HEAD":
        shift = node_of(finding.word)[0] - place[0]
        return record["found"] in (finding.found, str(int(finding.found) - shift))
    return bool(finding.found == record["found"])


def _labels_at_issue(record: dict[str, Any]) -> set[str]:
    edges = edges_at_issue(record["found"], record["suggested"])
    return {edge.partition(":")[2] for edge in edges}
