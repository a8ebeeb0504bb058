"""A table, and its three forms: for a terminal, as TSV and as HTML. Cells are always text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from rich.cells import cell_len

from udgraph.errors import visible
from udgraph.structure.compchains import NO_CHAIN

DASH = "-"

_FORMULA_OPENINGS = ("=", "+", "-", "@")
_NUMBERS = re.compile(r"-|-[0-9.]+|-/(-|[0-9.]+)")


@dataclass
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    text_columns: int = 1
    """How many columns, from the left, hold names and not numbers."""
    keys: Sequence[str] = ()
    """For a report: the key of each row's sentences."""

    def to_text(self) -> str:
        rows = [[visible(cell) for cell in row] for row in (self.header, *self.rows)]
        widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
        rows.insert(1, ["─" * width for width in widths])
        lines = [visible(self.title)] if self.title else []
        for row in rows:
            padded = (
                pad(cell, width, right=index >= self.text_columns)
                for index, (cell, width) in enumerate(zip(row, widths, strict=True))
            )
            lines.append("  ".join(padded).rstrip())
        return "\n".join([*lines, *filter(None, [visible(self.note)])]) + "\n"

    def to_tsv(self) -> str:
        return "".join(map(tsv_line, (self.header, *self.rows)))

    def to_html(self) -> str:
        head = "".join(f"<th>{escape(cell)}</th>" for cell in self.header)
        rows = ("".join(f"<td>{escape(visible(cell))}</td>" for cell in row) for row in self.rows)
        body = "".join(f"<tr>{row}</tr>" for row in rows)
        return f"<table><caption>{escape(self.title)}</caption><tr>{head}</tr>{body}</table>"


def pad(text: str, width: int, right: bool = False) -> str:
    padding = " " * (width - cell_len(text))
    return padding + text if right else text + padding


def tsv_line(cells: Sequence[str]) -> str:
    return "\t".join(map(_spreadsheet_cell, cells)) + "\n"


def percent(fraction: float | None) -> str:
    return DASH if fraction is None else f"{100 * fraction:.2f}"


def decimal(number: float | None) -> str:
    return DASH if number is None else f"{number:.3f}"


def chain_label(name: str) -> str:
    return "∅" if name == NO_CHAIN else name


def _spreadsheet_cell(text: str) -> str:
    """A cell that a spreadsheet takes neither for a formula nor for the start of a quotation."""
    text = visible(text)
    if text.lstrip().startswith(_FORMULA_OPENINGS) and not _NUMBERS.fullmatch(text):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"' if text.startswith('"') else text
