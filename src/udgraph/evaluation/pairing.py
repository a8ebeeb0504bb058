"""Pairs sentences by their `sent_id`, for files whose text or order differs."""

import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from udgraph.conllu import Sentence
from udgraph.errors import InputError
from udgraph.evaluation.align import token_texts

KINDS = ("added", "removed", "retyped")

_CONTEXT = 20


class Change(NamedTuple):
    kind: str
    sent_id: str
    before: str
    """An excerpt of the gold text; empty if the sentence was added."""
    after: str


@dataclass
class Pairing:
    """How a system's sentences differ from the gold ones. Those that differ are not scored."""

    paired: int
    scored: int
    """Fewer than `paired` where another system lacks some: all are scored on the same."""
    changes: list[Change]

    def ids(self, kind: str) -> list[str]:
        return [change.sent_id for change in self.changes if change.kind == kind]

    def to_json(self) -> dict[str, Any]:
        return {"paired": self.paired, "scored": self.scored} | {k: self.ids(k) for k in KINDS}

    def summary(self) -> str:
        counts = ", ".join(f"{len(self.ids(kind)):,} {kind}" for kind in KINDS)
        if self.scored < self.paired:
            counts += f", and {self.paired - self.scored:,} that another system lacks or retyped"
        return f"Sentences scored by their ID: {self.scored:,}. Left out: {counts}."


def pair_by_id(
    gold: Iterable[Sentence], systems: Sequence[Iterable[Sentence]], skipped: Collection[str] = ()
) -> tuple[list[Sentence], list[tuple[list[Sentence], Pairing]]]:
    """The sentences that have the same ID and text in all files, in the gold file's order.

    `skipped` is read last, so it may fill as the files are read. Its IDs count as no change.
    """
    truth, others = _by_id(gold), [_by_id(system) for system in systems]
    for name in skipped:
        for sentences in (truth, *others):
            sentences.pop(name, None)
    spelled = {name: "".join(token_texts(sentence)) for name, sentence in truth.items()}
    all_changes = [_changes(truth, spelled, other) for other in others]
    changed = {change.sent_id for changes in all_changes for change in changes}
    common = [name for name in truth if name not in changed]
    if not common:
        sources = (next(iter(s.values())).source for s in (truth, *others) if s)
        raise InputError(
            f"{', '.join(filter(None, sources)) or 'gold, system'}: no sentence has the same ID "
            "and text in each. Give files that share their IDs, or do not pair by ID."
        )
    results = []
    for other, changes in zip(others, all_changes, strict=True):
        paired = len(truth) - sum(change.kind != "added" for change in changes)
        results.append(([other[name] for name in common], Pairing(paired, len(common), changes)))
    return [truth[name] for name in common], results


def _by_id(sentences: Iterable[Sentence]) -> dict[str, Sentence]:
    found: dict[str, Sentence] = {}
    for sentence in sentences:
        if not (name := sentence.sent_id):
            raise sentence.error("it has no `# sent_id`. Add one, or do not pair by ID.")
        if name in found:
            place = f"at line {found[name].line}" if found[name].line else "before it"
            raise sentence.error(f"the sentence {place} has this ID too. Change one of them.")
        found[name] = sentence
    return found


def _changes(
    gold: dict[str, Sentence], spelled: dict[str, str], system: dict[str, Sentence]
) -> list[Change]:
    changes = [
        Change("added", name, "", _excerpt(sentence.text))
        for name, sentence in system.items()
        if name not in gold
    ]
    for name, sentence in gold.items():
        if name not in system:
            changes.append(Change("removed", name, _excerpt(sentence.text), ""))
        elif spelled[name] != "".join(token_texts(system[name])):
            texts = [sentence.spelled_text(), system[name].spelled_text()]
            start = max(len(os.path.commonprefix(texts)) - _CONTEXT, 0)
            changes.append(Change("retyped", name, *(_excerpt(text, start) for text in texts)))
    return sorted(changes, key=lambda change: KINDS.index(change.kind))


def _excerpt(text: str, start: int = 0) -> str:
    end = start + 2 * _CONTEXT
    return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))
