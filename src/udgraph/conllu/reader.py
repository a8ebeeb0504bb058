"""Reads CoNLL-U and its relatives: CoNLL-U Plus, CoNLL-X, and what a spreadsheet saves."""

import re
from collections.abc import Iterable, Iterator
from itertools import repeat

from udgraph.conllu.blocks import COMMENT_OPENINGS, MAX_SENTENCE_LINES, Block, read_blocks
from udgraph.conllu.graph import enhanced_edges
from udgraph.conllu.nodes import NO_HEAD, NUMERALS, EmptyNode, MultiwordToken, Word
from udgraph.conllu.sentence import COLUMNS, Sentence, in_documents
from udgraph.conllu.table import WordTable
from udgraph.conllu.tree import NO_WORDS, check_tree, tree_fault
from udgraph.errors import OnInvalid, accepted, attempts, error_at, expect, quote, wrong_type
from udgraph.files import PATH_TYPES, StrPath

_COMPOUND_ID = re.compile(r"([0-9]{1,9})([-.])([0-9]{1,9})")
_QUOTED_CELL = re.compile(r'"((?:[^"]|"")+)"')
_CONLL_X_WIDTH = 8  # Without the optional PHEAD and PDEPREL.
_NUMBER = re.compile(r"0|[1-9][0-9]{0,8}")
_NUMBERS = {numeral: number for number, numeral in NUMERALS.items()}
_ROW_OPENINGS = [f"\n{number}" for number in NUMERALS if number > 0]


def read(path: StrPath, *, on_invalid: OnInvalid | None = None) -> Iterator[Sentence]:
    """Stream the sentences of a CoNLL-U, CoNLL-U Plus or CoNLL-X file; `-` is standard input.

    A sentence that is malformed or past a limit raises `UdgraphError`, or is passed to
    `on_invalid` and skipped.
    """
    expect(path, PATH_TYPES, "path", "a path")
    if on_invalid is not None and not callable(on_invalid):
        raise wrong_type(on_invalid, "on_invalid", "a function")
    sentences = in_documents(accepted(attempts(parse_block, read_blocks(path)), on_invalid))
    return (sentence.linked() for sentence in sentences)


def sentences_in(source: StrPath | Iterable[Sentence], name: str) -> Iterator[Sentence]:
    """The sentences that the argument `name` of a public function stands for."""
    if isinstance(source, PATH_TYPES):
        return in_documents(map(parse_block, read_blocks(source)))
    try:
        items = iter(source)
    except TypeError:
        raise wrong_type(source, name, "a path, or a list or stream of Sentences") from None

    def checked(item: Sentence) -> Sentence:
        expect(item, Sentence, f"each item of {name}", "a Sentence")
        return item

    return map(checked, items)


def parse_block(block: Block) -> Sentence:
    if block.fault:
        raise block.fault
    lines = _undo_spreadsheet(block.lines)
    sentence = Sentence([], [], [], [], block.columns, block.source, block.line)
    words, columns, width = sentence.words, block.columns, len(COLUMNS)
    due = 1
    for number, line in enumerate(lines, block.line):
        if not words and line[:1] == "#":
            sentence.comments.append(line)
            continue
        try:
            cells = line.split("\t")
            extra: tuple[str, ...] = ()
            if columns or len(cells) != width or not all(cells):
                cells, extra = _standard_cells(line, columns, lines)
            node_id, form, lemma, upos, xpos, feats, head, deprel, deps, misc = cells
            if _NUMBERS.get(node_id) != due and node_id != str(due):
                _add_other_node(sentence, len(words), cells, extra)
                continue
            if deps.isdigit():
                deps, misc = "_", _projective_columns(head, deprel, deps, misc)
            parent = _NUMBERS.get(head) or _head(head)
        except ValueError as fault:
            raise error_at(block.source, number, str(fault)) from None
        words.append(Word(due, form, lemma, upos, xpos, feats, parent, deprel, deps, misc, extra))
        due += 1
    _check_ranges(sentence)
    return sentence


def parse_tree(block: Block) -> Sentence:
    sentence = parse_block(block)
    check_tree(sentence)
    return sentence


def parse_graph(block: Block) -> Sentence:
    """A checked tree whose DEPS column, if it has one, can be read too."""
    sentence = parse_tree(block)
    enhanced_edges(sentence)
    return sentence


def parse_table(block: Block) -> WordTable:
    """The tree that `parse_tree` gives, by column. Only that function mends or blames a row."""
    table = _regular_table(block)
    if table is None or tree_fault(table.heads, table.deprels):
        return WordTable.of(parse_tree(block))
    return table


def _regular_table(block: Block) -> WordTable | None:
    """None unless each row has ten cells and the ID that is due."""
    lines, first = block.lines, 0
    if block.fault or block.columns or _undo_spreadsheet(lines) is not lines:
        return None
    while lines[first][0] == "#" and first + 1 < len(lines):
        first += 1
    comments, rows = lines[:first], lines[first:]
    sentence = Sentence([], comments, [], [], None, block.source, block.line)
    if not rows[-1].startswith(f"{len(rows)}\t"):
        rows = _without_other_nodes(rows, sentence)
    # Each row's first cell keeps a line break, so that the IDs also show where the rows begin.
    cells = ("\n" + "\t\n".join(rows)).split("\t")
    if len(cells) != 10 * len(rows) or cells[::10] != _ROW_OPENINGS[: len(rows)] or not all(cells):
        return None
    heads, deps = list(map(_NUMBERS.get, cells[6::10], repeat(NO_HEAD))), cells[8::10]
    if any(map(str.isdigit, deps)):  # CoNLL-X
        return None
    tags = cells[3::10], cells[4::10], cells[5::10]
    return WordTable(
        sentence, cells[1::10], cells[2::10], *tags, heads, cells[7::10], deps, cells[9::10]
    )


def _without_other_nodes(rows: list[str], sentence: Sentence) -> list[str]:
    """The rows of the words, once the others are added to the sentence; none if one is faulty."""
    words = []
    for row in rows:
        if "-" not in (node_id := row.partition("\t")[0]) and "." not in node_id:
            words.append(row)
            continue
        try:
            _add_other_node(sentence, len(words), [cell or "_" for cell in row.split("\t")])
        except ValueError:
            return []
    tokens = sentence.multiword_tokens
    return [] if tokens and tokens[-1].last > len(words) else words


def _head(cell: str) -> int:
    if (numeral := cell.strip()) in _NUMBERS:
        return _NUMBERS[numeral]
    if _NUMBER.fullmatch(numeral) and int(numeral) <= MAX_SENTENCE_LINES:
        return int(numeral)
    raise ValueError(f"the head {quote(cell)} is not a word's ID. Use the ID, or 0 for the root.")


def _add_other_node(
    sentence: Sentence, count: int, cells: list[str], extra: tuple[str, ...] = ()
) -> None:
    """Add the range or the empty node that follows `count` words."""
    node_id, form, lemma, upos, xpos, feats, head, deprel, deps, misc = cells
    rest = (form, lemma, upos, xpos, feats, head, deprel, deps, misc, extra)
    match = _COMPOUND_ID.fullmatch(node_id)
    if match is None:
        remedy = "Put an empty line before it." if node_id == "1" else "Number the words in order."
        raise ValueError(f"the ID is {quote(node_id)} where {count + 1} is due. {remedy}")
    left, right = int(match[1]), int(match[3])
    if match[2] == "-":
        tokens = sentence.multiword_tokens
        if left != count + 1 or right < left or (tokens and tokens[-1].last >= left):
            raise ValueError(
                f"the range {node_id} is out of place. "
                "Put it just before its first word, and let it overlap no other range."
            )
        tokens.append(MultiwordToken(left, right, *rest))
        return
    last = sentence.empty_nodes[-1].id if sentence.empty_nodes else (-1, 0)
    due = (count, last[1] + 1 if last[0] == count else 1)
    if (left, right) != due:
        raise ValueError(f"the empty node {node_id} is out of place. Number it {count}.{due[1]}.")
    sentence.empty_nodes.append(EmptyNode(due, *rest))


def _check_ranges(sentence: Sentence) -> None:
    count = len(sentence.words)
    if not count:
        raise sentence.error(NO_WORDS)
    if sentence.multiword_tokens and (token := sentence.multiword_tokens[-1]).last > count:
        raise sentence.error(
            f"the range {token.first}-{token.last} ends after the last word, {count}. Shorten it."
        )
    for word in sentence.words:
        if word.head > count:
            raise sentence.error(
                f"the head of word {word.id}, {word.head}, is out of range. Use 0 to {count}.",
                word.id,
            )


def _undo_spreadsheet(lines: list[str]) -> list[str]:
    """A sentence's lines without the padding and the quoting that a spreadsheet adds.

    A word may itself be wrapped in quotation marks, so quoting is only undone in a sentence that
    shows another sign of a spreadsheet: a padded or quoted comment, or the quoted mark `\"\"\"\"`.
    """
    first = lines[0]
    if first[0] == "#" and first[-1] != "\t":
        return lines
    if not first.startswith(COMMENT_OPENINGS) and not any('\t""""\t' in line for line in lines):
        return lines
    cleaned = ("\t".join(map(_unquote, line.split("\t"))) for line in lines)
    return [line.rstrip("\t") if line[0] == "#" else line for line in cleaned]


def _standard_cells(
    line: str, columns: tuple[str, ...] | None, lines: list[str]
) -> tuple[list[str], tuple[str, ...]]:
    """The ten standard cells of an irregular row, and those of its further columns.

    `lines` is the row's whole sentence. Raises `ValueError` with the cause if it is not a row.
    """
    names = columns or COLUMNS
    cells = line.split("\t")
    if not any(cell.strip() for cell in cells[len(names) :]):
        del cells[len(names) :]
    if not columns and len(cells) == _CONLL_X_WIDTH == lines[-1].count("\t") + 1:
        cells += ["_", "_"]
    if len(cells) != len(names):
        raise ValueError(_describe_fault(line, len(cells), len(names)))
    by_name = {name: cell or "_" for name, cell in zip(names, cells, strict=True)}
    standard = [by_name.pop(name, "_") for name in COLUMNS]
    return standard, tuple(by_name.values())


def _projective_columns(head: str, deprel: str, phead: str, pdeprel: str) -> str:
    """The MISC cell that keeps CoNLL-X's last two columns, where they say something new."""
    if phead == head and pdeprel in (deprel, "_"):
        return "_"
    return f"PHead={phead}|PDeprel={pdeprel}"


def _unquote(cell: str) -> str:
    match = _QUOTED_CELL.fullmatch(cell)
    return match[1].replace('""', '"') if match else cell


def _describe_fault(line: str, found: int, due: int) -> str:
    if line.startswith("#"):
        return "a comment stands among the words. Put an empty line before it, or move it up."
    if line.lstrip()[:1].isdigit() and found < due:
        for name, separator in (("spaces", None), ("commas", ","), ("semicolons", ";")):
            cells = line.split(separator)
            if len(cells) >= due and ("_" in cells or "root" in cells):
                return f"the columns are separated by {name}. Separate them with tabs."
    if found == 1:
        return (
            f"{quote(line)} is not a line of CoNLL-U. "
            "If this is plain text, parse it first: udgraph parse"
        )
    return f"this line has {found} columns, not {due}. Separate them by one tab; write _ for none."
