"""Writes CoNLL-U."""

import io
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from pathlib import Path
from typing import IO, NamedTuple

from udgraph.conllu.nodes import NO_HEAD, EmptyNode, MultiwordToken, Word, format_id
from udgraph.conllu.reader import sentences_in
from udgraph.conllu.sentence import COLUMNS, Sentence
from udgraph.errors import wrong_type
from udgraph.files import PATH_TYPES, STANDARD_STREAM, StrPath, open_output, remove_scratch
from udgraph.outputs import names_folder


class Rendered(NamedTuple):
    """A sentence as text, cheap to hand to another process. Its comments may yet change."""

    columns: tuple[str, ...] | None
    comments: list[str]
    rows: str


def write(sentences: Iterable[Sentence], path: StrPath | IO[str] = STANDARD_STREAM) -> None:
    """Write sentences as CoNLL-U, to a file or a text stream; `-` is standard output.

    An existing file is replaced only when all are written. A stream is left open.
    """
    if isinstance(sentences, PATH_TYPES):
        raise wrong_type(sentences, "sentences", "a list or stream of Sentences")
    rendered = map(render, sentences_in(sentences, "sentences"))
    if isinstance(path, PATH_TYPES):
        if path != STANDARD_STREAM and not names_folder(path):
            remove_scratch(Path(path))
        write_rendered(rendered, path)
    elif hasattr(path, "write") and not isinstance(path, io.RawIOBase | io.BufferedIOBase):
        for text in texts_of(rendered):
            path.write(text)
    else:
        raise wrong_type(path, "path", "a path or a text stream")


def render(sentence: Sentence) -> Rendered:
    return Rendered(sentence.columns, sentence.comments, _rows(sentence))


def write_rendered(sentences: Iterable[Rendered], path: StrPath) -> None:
    with open_output(path) as stream:
        for text in texts_of(sentences):
            stream.write(text)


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
    ranges = {token.first: token for token in sentence.multiword_tokens}
    columns = sentence.columns
    lines: list[str] = []
    if not ranges and not columns and not sentence.empty_nodes:
        lines += [_row(w.id, "_" if w.head == NO_HEAD else w.head, w, None) for w in sentence.words]
        return "\n".join(lines) + "\n\n"
    for node_id, node in sentence.nodes():
        if isinstance(node, EmptyNode):
            lines.append(_row(format_id(node_id), node.head, node, columns))
            continue
        if token := ranges.get(node.id):
            lines.append(_row(f"{token.first}-{token.last}", token.head, token, columns))
        lines.append(_row(node.id, "_" if node.head == NO_HEAD else node.head, node, columns))
    return "\n".join(lines) + "\n\n"


def _row(
    node_id: int | str,
    head: int | str,
    node: Word | EmptyNode | MultiwordToken,
    columns: tuple[str, ...] | None,
) -> str:
    row = (
        f"{node_id}\t{node.form}\t{node.lemma}\t{node.upos}\t{node.xpos}\t{node.feats}\t"
        f"{head}\t{node.deprel}\t{node.deps}\t{node.misc}"
    )
    if columns is None:
        return row
    names = [*COLUMNS, *(name for name in columns if name not in COLUMNS)]
    cells = dict(zip_longest(names, [*row.split("\t"), *node.extra], fillvalue="_"))
    return "\t".join(cells[name] for name in columns)
