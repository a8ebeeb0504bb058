"""Writes CoNLL-U, and keeps a run in place from discarding annotation."""

import io
import os
import sys
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from math import inf
from pathlib import Path
from typing import IO, NamedTuple

from udgraph.conllu.blocks import CUT_SHORT, Block, read_blocks
from udgraph.conllu.nodes import NO_HEAD, NUMERALS, EmptyNode, MultiwordToken, Word, format_id
from udgraph.conllu.reader import parse_block, sentences_in
from udgraph.conllu.sentence import COLUMNS, Sentence
from udgraph.errors import UdgraphError, attempts, error_at, quote, wrong_type
from udgraph.files import PATH_TYPES, STANDARD_STREAM, StrPath, open_output, remove_scratch
from udgraph.outputs import Destination, is_pipe, names_folder, unless_empty

_TREE_COLUMNS = ("LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL")


class Rendered(NamedTuple):
    """A sentence as text, cheap to hand to another process. Its comments may yet change."""

    columns: tuple[str, ...] | None
    comments: list[str]
    rows: str


def write(sentences: Iterable[Sentence], path: StrPath | IO[str] = STANDARD_STREAM) -> None:
    """Write sentences as CoNLL-U, to a file or a text stream; `-` is standard output.

    An existing file is replaced only when all are written, and never by no sentences at all. A
    stream is left open.
    """
    if isinstance(sentences, PATH_TYPES):
        raise wrong_type(sentences, "sentences", "a list or stream of Sentences")
    rendered = map(render, sentences_in(sentences, "sentences"))
    if isinstance(path, PATH_TYPES):
        if path != STANDARD_STREAM and not names_folder(path):
            remove_scratch(Path(path))
        write_rendered(unless_empty(rendered, path), path)
    elif hasattr(path, "write") and not isinstance(path, io.RawIOBase | io.BufferedIOBase):
        for text in texts_of(rendered):
            path.write(text)
    else:
        raise wrong_type(path, "path", "a path or a text stream")


def render(sentence: Sentence) -> Rendered:
    return Rendered(sentence.columns, sentence.comments, _rows(sentence))


def write_output(sentences: Iterable[Rendered], output: Destination, replace: bool = False) -> None:
    """Write a command's result. Only with `replace` may a run in place change annotation."""
    if not replace and (output.may_be_input or output.follows_pipe) and os.path.isfile(output.path):
        sentences = _keeping_annotation(sentences, output)
    write_rendered(unless_empty(sentences, output.path), output.path)


def write_rendered(sentences: Iterable[Rendered], path: StrPath) -> None:
    with open_output(path) as stream:
        has_begun = False
        try:
            for text in texts_of(sentences):
                stream.write(text)
                has_begun = True
        except (UdgraphError, MemoryError):
            if has_begun and path == STANDARD_STREAM and is_pipe(sys.stdout):
                stream.write(f"{CUT_SHORT}\n")
            raise


def texts_of(sentences: Iterable[Rendered]) -> Iterator[str]:
    declared = None
    for columns, comments, rows in sentences:
        if columns != declared:
            declared = columns
            yield f"# global.columns = {' '.join(columns or COLUMNS)}\n"
        yield "\n".join([*comments, rows])


def to_conllu(sentence: Sentence) -> str:
    """A sentence's lines, with the empty line that ends it."""
    return "\n".join([*sentence.comments, _rows(sentence)])


def _rows(sentence: Sentence) -> str:
    numeral = NUMERALS.get
    lines = [
        f"{numeral(w.id, w.id)}\t{w.form}\t{w.lemma}\t{w.upos}\t{w.xpos}\t{w.feats}\t"
        f"{numeral(w.head, w.head)}\t{w.deprel}\t{w.deps}\t{w.misc}"
        for w in sentence.words
    ]
    if sentence.multiword_tokens or sentence.empty_nodes or sentence.columns:
        lines = _with_other_rows(sentence, lines)
    return "\n".join(lines) + "\n\n"


def _with_other_rows(sentence: Sentence, word_lines: list[str]) -> list[str]:
    """With empty nodes and multiword tokens in their places, and the columns of CoNLL-U Plus."""
    rows: list[tuple[str, Word | EmptyNode | MultiwordToken]]
    rows = list(zip(word_lines, sentence.words, strict=True))
    others: list[tuple[tuple[int, float], str, EmptyNode | MultiwordToken]] = [
        *((node.id, format_id(node.id), node) for node in sentence.empty_nodes),
        *(((t.first - 1, inf), f"{t.first}-{t.last}", t) for t in sentence.multiword_tokens),
    ]
    for (place, _), name, node in sorted(others, key=lambda other: other[0], reverse=True):
        cells = name, node.form, node.lemma, node.upos, node.xpos, node.feats
        rows.insert(
            place, ("\t".join((*cells, node.head, node.deprel, node.deps, node.misc)), node)
        )
    if columns := sentence.columns:
        return [_in_columns(line, node.extra, columns) for line, node in rows]
    return [line for line, _ in rows]


def _in_columns(row: str, extra: tuple[str, ...], columns: tuple[str, ...]) -> str:
    names = [*COLUMNS, *(name for name in columns if name not in COLUMNS)]
    cells = dict(zip_longest(names, [*row.split("\t"), *extra], fillvalue="_"))
    return "\t".join(cells[name] for name in columns)


def _keeping_annotation(sentences: Iterable[Rendered], output: Destination) -> Iterator[Rendered]:
    """The sentences, each compared with the one that it replaces in the output file.

    A pipe may have been fed from that file, so the trees of its sentences are protected then too,
    unless they have the plain numbers that `parse` gives to the sentences of a text.
    """
    # A DEPS column that only repeats the trees, all through the file, is no annotation.
    has_graphs = output.may_be_input and any(map(_is_enhanced, _sound_sentences(output.path)))
    stored = _sound_sentences(output.path)
    old = next(stored, None)
    remaining = iter(sentences)
    for rendered in remaining:
        yield rendered
        if old is None or (not output.may_be_input and (old.sent_id or "").isdecimal()):
            break
        new = parse_block(Block(rendered.rows.rstrip("\n").split("\n"), "", 0, rendered.columns))
        if [word.form for word in new.words] == [word.form for word in old.words]:
            _refuse_changes(old, new, with_graph=has_graphs)
            old = next(stored, None)
        elif not output.may_be_input:
            break
    yield from remaining


def _sound_sentences(path: StrPath) -> Iterator[Sentence]:
    outcomes = attempts(parse_block, read_blocks(path))
    return (outcome for outcome in outcomes if isinstance(outcome, Sentence))


def _is_enhanced(sentence: Sentence) -> bool:
    is_copy = all(word.deps in ("_", f"{word.head}:{word.deprel}") for word in sentence.words)
    return bool(sentence.empty_nodes) or not is_copy


def _refuse_changes(old: Sentence, new: Sentence, with_graph: bool) -> None:
    """A blank cell may be filled."""
    columns = (*_TREE_COLUMNS, "DEPS") if with_graph else _TREE_COLUMNS
    changes = [
        (before.id, f"{column} {quote(str(cell))} would become {quote(str(other))}")
        for before, after in zip(old.words, new.words, strict=True)
        for column in columns
        if (cell := getattr(before, column.lower())) not in ("_", NO_HEAD)
        if (other := getattr(after, column.lower())) != cell
    ]
    if with_graph and old.empty_nodes and old.empty_nodes != new.empty_nodes:
        changes.append((0, "the empty nodes would change"))
    if changes:
        word, change = changes[0]
        raise error_at(
            old.source,
            old.line_of(word),
            f"this run would discard annotation: {change}. The file is left as it was. Give -o "
            "another name, or add --replace to overwrite it. `udgraph enhance` can also leave "
            "the graphs that are there with --keep, or add to them with --add.",
            UdgraphError,
        )
