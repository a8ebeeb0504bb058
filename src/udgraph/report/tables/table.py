"""A table, and its forms for a terminal, a spreadsheet and a notebook. Cells are always text."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape

from udgraph.compchains import NO_CHAIN
from udgraph.errors import visible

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
    bold: Collection[tuple[int, int]] = ()
    """The row and column of each cell that stands out. A terminal gives it a `*`."""
    totals: int = 0
    """How many rows, from the bottom, sum up the others."""
    links: Mapping[tuple[int, int], str] = field(default_factory=dict)
    """For a page: the address to which the cell at a row and a column leads."""

    def to_text(self) -> str:
        rows = [[visible(cell) for cell in row] for row in (self.header, *self.rows)]
        for column in {column for _, column in self.bold}:
            for number, row in enumerate(rows, -1):
                row[column] += "*" if (number, column) in self.bold else " "
        widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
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
        return "".join("\t".join(map(tsv_cell, row)) + "\n" for row in (self.header, *self.rows))

    def to_csv(self) -> str:
        return "".join(",".join(map(csv_cell, row)) + "\n" for row in (self.header, *self.rows))

    def to_html(self) -> str:
        head = "".join(f"<th>{escape(cell)}</th>" for cell in self.header)
        rows = ("".join(f"<td>{escape(visible(cell))}</td>" for cell in row) for row in self.rows)
        body = "".join(f"<tr>{row}</tr>" for row in rows)
        table = f"<table><caption>{escape(self.title)}</caption><tr>{head}</tr>{body}</table>"
        return f"{table}<p>{escape(visible(self.note))}</p>" if self.note else table


def pad(text: str, width: int, right: bool = False) -> str:
    padding = " " * (width - _width(text))
    return padding + text if right else text + padding


def _width(text: str) -> int:
    from rich.cells import cell_len  # A file's rows need no terminal.

    return cell_len(text)


def percent(fraction: float | None) -> str:
    return DASH if fraction is None else f"{100 * fraction:.2f}"


def decimal(number: float | None) -> str:
    return DASH if number is None else f"{number:.3f}"


def chain_label(name: str) -> str:
    return "∅" if name == NO_CHAIN else name


def tsv_cell(text: str) -> str:
    """A cell that a spreadsheet takes neither for a formula nor for the start of a quotation."""
    text = _not_formula(text)
    return _quoted(text) if text.startswith('"') else text


def csv_cell(text: str) -> str:
    """No line break needs quoting, since control characters are spelled out."""
    text = _not_formula(text)
    return _quoted(text) if "," in text or '"' in text else text


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _not_formula(text: str) -> str:
    text = text if text.isprintable() else visible(text)
    is_formula = text.lstrip().startswith(_FORMULA_OPENINGS) and not _NUMBERS.fullmatch(text)
    return f"'{text}" if is_formula else text
