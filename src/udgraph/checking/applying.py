"""Writes accepted corrections into a treebank's files, and leaves every other byte as it is."""

import io
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from udgraph.checking.checker import profile_for
from udgraph.checking.corrections import (
    Change,
    Corrector,
    changed,
    changes_between,
    edited,
    node_of,
    with_edges,
)
from udgraph.checking.decisions import Decision, located, read_decisions
from udgraph.checking.findings import checksum
from udgraph.checking.ranking import Cells
from udgraph.conllu import Sentence, Word, check_tree
from udgraph.conllu.blocks import split_blocks
from udgraph.conllu.nodes import format_id
from udgraph.conllu.reader import parse_tree
from udgraph.conllu.sentence import COLUMNS
from udgraph.errors import InputError, UdgraphError, accepted, attempts, error_at, expect
from udgraph.files import (
    PATH_TYPES,
    STANDARD_STREAM,
    StrPath,
    display_name,
    is_undecoded,
    open_input,
    open_output,
    undecodable,
)
from udgraph.outputs import Format, check_output, names_folder

_MOST_LISTED = 10


@dataclass
class _File:
    path: StrPath
    lines: list[str]
    """As they are, with their ends and any byte order mark."""
    sentences: list[Sentence]


def apply_decisions(
    files: StrPath | Sequence[StrPath],
    decisions: StrPath,
    output: StrPath | None = None,
    *,
    profile: StrPath | None = None,
) -> int:
    """Make the corrections that a file of decisions accepts, and return how many were made.

    The files are rewritten in place, unless `output` names a file or a folder. If the sentence of
    a decision has changed since, nothing at all is written. A correction that was made before is
    passed over. The `profile` is as for `check`: it makes a graph follow a reviewer's edit.
    """
    expect(files, (*PATH_TYPES, Sequence), "files", "a path or a list of paths")
    paths = [files] if isinstance(files, PATH_TYPES) else list(files)
    for path in (*paths, decisions):
        expect(path, PATH_TYPES, "each file", "a path")
    expect(output, (*PATH_TYPES, type(None)), "output", "a path")
    targets = _targets(paths, decisions, output)
    wanted = [decision for decision in read_decisions(decisions) if decision.is_accepted]
    treebank = [_read(path) for path in paths]
    sentences = [sentence for file in treebank for sentence in file.sentences]
    corrector = Corrector(sentences, profile_for(sentences, profile))

    due: dict[int, list[Decision]] = defaultdict(list)
    refusals = []
    for decision, sentence in located(wanted, sentences):
        if sentence and checksum(sentence) == decision.record["checksum"]:
            due[id(sentence)].append(decision)
        elif sentence is None:
            path = decision.record["path"]
            refusals.append(decision.error(f"its ID or text has changed, or {path} was not given."))
        elif not _is_applied(decision, sentence):
            refusals.append(decision.error("it has changed since this was accepted."))
    touched = set()
    for file in treebank:
        for sentence in (sentence for sentence in file.sentences if id(sentence) in due):
            try:
                _rewrite(file.lines, sentence, _corrected(sentence, due[id(sentence)], corrector))
                touched.add(id(file))
            except UdgraphError as error:
                refusals.append(error)
    if refusals:
        raise _refusal(refusals)

    # No file takes its place before all are written.
    with ExitStack() as stack:
        for file, target in zip(treebank, targets, strict=True):
            if id(file) in touched or output is not None or target == STANDARD_STREAM:
                stream = stack.enter_context(open_output(target))
                stream.writelines(file.lines)
                stream.flush()
    return sum(map(len, due.values()))


def _targets(paths: list[StrPath], decisions: StrPath, output: StrPath | None) -> list[StrPath]:
    targets = paths
    if output is not None and names_folder(output):
        if STANDARD_STREAM in paths:
            raise UdgraphError(f"{output}: standard input has no name for a folder. Name a file.")
        Path(output).mkdir(exist_ok=True)
        targets = [Path(output, Path(path).name) for path in paths]
    elif output is not None:
        if len(paths) > 1:
            raise UdgraphError(f"{output}: several files need a folder. End its name with a /.")
        targets = [output]
    if len({Path(target).resolve() for target in targets}) < len(targets):
        raise UdgraphError("two of the files would be written to one place. Give each name once.")
    for path, target in zip(paths, targets, strict=True):
        others = [other for other in (*paths, decisions) if other is not path]
        check_output(target, Format.CONLLU, others)
    return targets


def _read(path: StrPath) -> _File:
    """A sentence that cannot be read has no findings, so it only needs to be kept as it is."""
    with open_input(path) as stream:
        text = stream.read().decode(errors="surrogateescape")
    lines, name = io.StringIO(text, newline="").readlines(), display_name(path)
    if is_undecoded(text):
        number = next(number for number, line in enumerate(lines, 1) if is_undecoded(line))
        raise error_at(name, number, undecodable(None))
    blocks = split_blocks(io.StringIO(text.removeprefix("\ufeff"), newline=None), name)
    return _File(path, lines, list(accepted(attempts(parse_tree, blocks), lambda _: None)))


def _is_applied(decision: Decision, sentence: Sentence) -> bool:
    nodes = dict(sentence.nodes())
    for (node, column), value in (decision.edits or {}).items():
        value = with_edges(value, [], []) if column == "DEPS" else value
        if node not in nodes or str(getattr(nodes[node], column.lower())) != value:
            return False
    if decision.edits is not None:
        return True
    for change in decision.intended():
        if (node := node_of(change.word)) not in nodes:
            return False
        value = str(getattr(nodes[node], change.column.lower()))
        if value != (_merged(value, change) if change.column == "DEPS" else change.suggested):
            return False
    return True


def _merged(deps: str, change: Change) -> str:
    """A DEPS cell that loses and gains the same edges as in the change."""
    found, suggested = set(change.found.split("|")), set(change.suggested.split("|"))
    return with_edges(deps, found - suggested, suggested - found)


def _corrected(sentence: Sentence, decisions: list[Decision], corrector: Corrector) -> Sentence:
    """With the changes as the reviewer saw them or, if they overlap or were edited, made anew."""
    for decision in decisions:
        _check_cells(decision, sentence)
    changes = [change for decision in decisions for change in decision.changes]
    is_apart = len({(change.word, change.column) for change in changes}) == len(changes)
    misfits = corrector.misfits(sentence)
    if is_apart and all(decision.edits is None for decision in decisions):
        copy = _checked(changed(sentence, changes), sentence, decisions)
        if corrector.misfits(copy) <= misfits:
            return copy
    base = sentence.copy()
    cells: Cells = {}
    for decision in decisions:
        for cell, value in _cells(decision, base).items():
            if cells.setdefault(cell, value) != value:
                raise decision.error(f"another decision sets {cell[1]} of that word otherwise.")
    copy = _checked(edited(base, cells), sentence, decisions)
    corrector.follow([(base, copy)])
    # A reviewer's DEPS has the last word, but for its order.
    typed = {cell: with_edges(value, [], []) for cell, value in cells.items() if cell[1] == "DEPS"}
    copy = edited(copy, typed)
    if nodes := corrector.misfits(copy) - misfits:
        raise decisions[-1].error(f"DEPS of {format_id(min(nodes))} would not fit the tree.")
    return copy


def _check_cells(decision: Decision, sentence: Sentence) -> None:
    nodes = dict(sentence.nodes())
    if not decision.changes and decision.edits is None:
        raise decision.error("this finding suggests nothing. Edit it, or correct the file by hand.")
    for node, column in [
        *((node_of(c.word), c.column) for c in decision.changes),
        *(decision.edits or ()),
    ]:
        if node not in nodes or (
            column in ("HEAD", "DEPREL") and not isinstance(nodes[node], Word)
        ):
            raise decision.error(f"it has no word {format_id(node)}.")
        if column not in (sentence.columns or COLUMNS):
            raise decision.error(f"its file has no column {column}.")


def _cells(decision: Decision, base: Sentence) -> Cells:
    """The cells that a decision sets. Edges that it only adds or removes go into `base`."""
    if decision.edits is not None:
        return decision.edits
    cells, nodes = {}, dict(base.nodes())
    for change in decision.intended():
        node = node_of(change.word)
        if change.column == "DEPS":
            nodes[node].deps = _merged(nodes[node].deps, change)
        else:
            cells[node, change.column] = change.suggested
    return cells


def _checked(copy: Sentence, original: Sentence, decisions: list[Decision]) -> Sentence:
    try:
        check_tree(copy)
    except UdgraphError as error:
        lines = ", ".join(str(decision.line) for decision in decisions)
        raise error_at(decisions[0].source, 0, f"line {lines} would give this: {error}") from None
    for was, word in zip(original.words, copy.words, strict=True):
        if (word.head == 0) != (word.deprel == "root") and was != word:
            raise decisions[-1].error("only the word whose head is 0 can be the root.")
    return copy


def _rewrite(lines: list[str], sentence: Sentence, copy: Sentence) -> None:
    columns = sentence.columns or COLUMNS
    for change in changes_between(sentence, copy):
        for number in range(sentence.line - 1, len(lines)):
            row = lines[number].rstrip("\r\n")
            cells = row.split("\t")
            is_row = len(cells) > max(map(columns.index, ("ID", change.column)))
            if is_row and cells[columns.index("ID")].strip('\ufeff"') == str(change.word):
                cells[columns.index(change.column)] = change.suggested
                lines[number] = "\t".join(cells) + lines[number][len(row) :]
                break
        else:
            raise sentence.error(f"its file has no column {change.column}.")


def _refusal(errors: list[UdgraphError]) -> UdgraphError:
    more = [f"… and {len(errors) - _MOST_LISTED:,} more."] * (len(errors) > _MOST_LISTED)
    remedy = "Nothing was written. Delete those decisions, or review their findings again."
    return InputError("\n".join([*map(str, errors[:_MOST_LISTED]), *more, remedy]))
