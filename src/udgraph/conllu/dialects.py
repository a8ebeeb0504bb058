"""CoNLL-U's relatives: CoNLL-U Plus, CoNLL-X, and files that have been through a spreadsheet."""

import re

from udgraph.conllu.sentence import COLUMNS
from udgraph.errors import error_at, quote

COMMENT_OPENINGS = ("#", '"#')

_DECLARATION = re.compile(r"#\s*global\.columns\s*=(.*)")
_QUOTED_CELL = re.compile(r'"((?:[^"]|"")+)"')
_CONLL_X_WIDTH = 8  # Without the optional PHEAD and PDEPREL.


def declared_columns(line: str, source: str, number: int) -> tuple[str, ...] | None:
    """The columns that a CoNLL-U Plus header names, if this line is one."""
    match = _DECLARATION.match(line)
    if match is None:
        return None
    columns = tuple(match[1].split())
    if not {"ID", "FORM"} <= set(columns) or len(set(columns)) < len(columns):
        raise error_at(source, number, "global.columns must name ID and FORM, and no column twice.")
    return columns


def undo_spreadsheet(lines: list[str]) -> list[str]:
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


def standard_cells(
    line: str, columns: tuple[str, ...] | None, lines: list[str]
) -> tuple[list[str], tuple[str, ...]]:
    """The ten standard cells of an irregular row, and those of its own columns.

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


def projective_columns(head: str, deprel: str, phead: str, pdeprel: str) -> str:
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
