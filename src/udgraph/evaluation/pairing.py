"""The sentences of a file as they wait to be scored, and their pairing by `sent_id`."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple
from unicodedata import normalize

from udgraph.conllu import Sentence, check_tree
from udgraph.conllu.blocks import Block, read_blocks
from udgraph.conllu.reader import parse_table, sentences_in
from udgraph.conllu.table import WordTable
from udgraph.errors import InputError, UdgraphError
from udgraph.evaluation.collapse import collapsed_cells
from udgraph.files import PATH_TYPES, StrPath

PathOrSentences = StrPath | Iterable[Sentence]

CHANGE_KINDS = ("added", "removed", "retyped")

_CONTEXT = 20


class PendingSentence:
    """A sentence that is parsed and checked only if needed, which a copy of the gold one is not."""

    __slots__ = ("_outcome", "_skip_invalid", "item")

    def __init__(self, item: Block | Sentence, skip_invalid: bool) -> None:
        self.item: Block | Sentence | WordTable = item
        self._skip_invalid = skip_invalid
        self._outcome: WordTable | UdgraphError | None = None

    @property
    def outcome(self) -> WordTable | UdgraphError:
        """The checked sentence. Its error is raised, unless invalid sentences are skipped."""
        if self._outcome is None:
            try:
                self._outcome = self.item = self._checked()
            except UdgraphError as error:
                if not self._skip_invalid:
                    raise
                self._outcome = error
        return self._outcome

    @property
    def is_valid(self) -> bool:
        return isinstance(self.outcome, WordTable)

    def is_copy_of(self, other: "PendingSentence") -> bool:
        """Whether both are still unparsed, and have the same lines."""
        first, second = self.item, other.item
        if isinstance(first, Block) and isinstance(second, Block):
            return first.lines == second.lines and first.columns == second.columns
        return False

    def characters(self) -> str:
        """Its text without spaces. Of an invalid sentence, it is what can be made out."""
        if isinstance(table := self.outcome, WordTable):
            return "".join(token_texts(table))
        if isinstance(self.item, Sentence):
            return "".join(token_texts(WordTable.of(self.item)))
        assert isinstance(self.item, Block)
        return characters("".join(_legible_forms(self.item)))

    def sent_id(self) -> str | None:
        item = self.item
        return (Sentence([], item.lines) if isinstance(item, Block) else item).sent_id

    def _checked(self) -> WordTable:
        if isinstance(self.item, Block):
            table = parse_table(self.item)
        else:
            assert isinstance(self.item, Sentence)
            check_tree(self.item)
            table = WordTable.of(self.item)
        if self._skip_invalid:
            collapsed_cells(table)  # A fault in DEPS would otherwise show only in scoring.
        return table


def pending(
    source: PathOrSentences, name: str, skip_invalid: bool = False
) -> Iterator[PendingSentence]:
    """The sentences that the argument `name` of `evaluate` stands for."""
    items = read_blocks(source) if isinstance(source, PATH_TYPES) else sentences_in(source, name)
    return (PendingSentence(item, skip_invalid) for item in items)


def characters(form: str) -> str:
    return normalize("NFC", "".join(form.split()))


def token_texts(table: WordTable) -> list[str]:
    """The `characters` of each token, which are mostly just its form."""
    forms = table.token_forms()
    whole = "".join(forms)
    return forms if characters(whole) == whole else list(map(characters, forms))


def _legible_forms(block: Block) -> Iterator[str]:
    """The tokens of a sentence that the reader refuses, so that the next one can be found."""
    column, covered = block.columns.index("FORM") if block.columns else 1, 0
    for line in block.lines:
        cells = line.split("\t") if "\t" in line else line.split()
        with suppress(ValueError, IndexError):  # A comment, an empty node or a ruined row.
            first, _, last = cells[0].partition("-")
            if int(first) > covered:
                yield cells[column]
            covered = max(covered, int(last or 0))


class SentenceChange(NamedTuple):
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
    """Fewer than `paired` where another system lacks some, since all are scored on the same."""
    changes: list[SentenceChange]
    unscored_words: int
    """Of the valid gold sentences that are not scored."""

    def ids(self, kind: str) -> list[str]:
        return [change.sent_id for change in self.changes if change.kind == kind]

    def to_json(self) -> dict[str, Any]:
        changes = {kind: self.ids(kind) for kind in CHANGE_KINDS}
        return {"paired": self.paired, "scored": self.scored} | changes

    def summary(self) -> str:
        counts = ", ".join(f"{len(self.ids(kind)):,} {kind}" for kind in CHANGE_KINDS)
        if self.scored < self.paired:
            counts += f", and {self.paired - self.scored:,} that another system lacks or retyped"
        return f"Sentences scored by their ID: {self.scored:,}. Left out: {counts}."


class IndexedFile:
    """The sentences of a file by their IDs."""

    def __init__(self, sentences: Iterable[PendingSentence]) -> None:
        self.valid: dict[str, WordTable] = {}
        self.all: dict[str, PendingSentence] = {}
        self.errors: list[UdgraphError] = []
        for entry in sentences:
            table, name = entry.outcome, entry.sent_id()
            if isinstance(table, UdgraphError):
                self.errors.append(table)
                if name:
                    self.all.setdefault(name, entry)
            elif not name:
                raise table.sentence.error("it has no `# sent_id`. Add one, or do not pair by ID.")
            elif first := self.valid.get(name):
                place = f"at line {first.sentence.line}" if first.sentence.line else "before it"
                message = f"the sentence {place} has this ID too. Change one of them."
                raise table.sentence.error(message)
            else:
                self.valid[name], self.all[name] = table, entry


def pair_by_id(
    gold: IndexedFile, systems: Sequence[IndexedFile]
) -> tuple[list[str], list[Pairing]]:
    """The IDs to score, in the gold file's order, and how each system differs from that file.

    A system's invalid sentence counts as no change, so that it is scored as wrong.
    """
    spelled = {name: gold.all[name].characters() for name in gold.valid}
    all_changes = [_changes(gold, spelled, system) for system in systems]
    changed = {change.sent_id for changes in all_changes for change in changes}
    common = [name for name in gold.valid if name not in changed]
    if not common:
        firsts = (next(iter(file.valid.values())) for file in (gold, *systems) if file.valid)
        sources = (table.sentence.source for table in firsts)
        raise InputError(
            f"{', '.join(filter(None, sources)) or 'gold, system'}: no sentence has the same ID "
            "and text in each. Give files that share their IDs, or do not pair by ID."
        )
    unscored_words = sum(len(t.forms) for name, t in gold.valid.items() if name in changed)
    pairings = []
    for changes in all_changes:
        paired = len(gold.valid) - sum(change.kind != "added" for change in changes)
        pairings.append(Pairing(paired, len(common), changes, unscored_words))
    return common, pairings


def _changes(
    gold: IndexedFile, spelled: dict[str, str], system: IndexedFile
) -> list[SentenceChange]:
    changes = [
        SentenceChange("added", name, "", _excerpt(table.sentence.text))
        for name, table in system.valid.items()
        if name not in gold.all
    ]
    for name, table in gold.valid.items():
        if name not in system.all:
            changes.append(SentenceChange("removed", name, _excerpt(table.sentence.text), ""))
        elif name in system.valid and spelled[name] != system.all[name].characters():
            texts = [version.sentence.spelled_text() for version in (table, system.valid[name])]
            start = max(len(os.path.commonprefix(texts)) - _CONTEXT, 0)
            changes.append(SentenceChange("retyped", name, *(_excerpt(t, start) for t in texts)))
    return sorted(changes, key=lambda change: CHANGE_KINDS.index(change.kind))


def _excerpt(text: str, start: int = 0) -> str:
    end = start + 2 * _CONTEXT
    return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))
