"""Writes CoNLL-U."""

from collections.abc import Iterable
from itertools import zip_longest

from udgraph.conllu.nodes import NO_HEAD, EmptyNode, MultiwordToken, Word, format_id
from udgraph.conllu.sentence import COLUMNS, Sentence
from udgraph.files import STANDARD_STREAM, StrPath, open_output

Rendered = tuple[tuple[str, ...] | None, str]
"""A sentence's CoNLL-U Plus columns, if it has any, and its text."""


def write(sentences: Iterable[Sentence], path: StrPath = STANDARD_STREAM) -> None:
    """Write sentences as CoNLL-U. An existing file is replaced only when all are written."""
    write_rendered(map(render, sentences), path)


def render(sentence: Sentence) -> Rendered:
    return sentence.columns, to_conllu(sentence)


def write_rendered(sentences: Iterable[Rendered], path: StrPath) -> None:
    with open_output(path) as stream:
        declared = None
        for columns, text in sentences:
            if columns != declared:
                declared = columns
                stream.write(f"# global.columns = {' '.join(columns or COLUMNS)}\n")
            stream.write(text)


def to_conllu(sentence: Sentence) -> str:
    """A sentence's lines, with the empty line that ends it."""
    ranges = {token.first: token for token in sentence.multiword_tokens}
    columns = sentence.columns
    lines = list(sentence.comments)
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
