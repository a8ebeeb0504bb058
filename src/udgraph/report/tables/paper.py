"""The file of `evaluate --table`: for a spreadsheet or, with notes on how to read it, a paper."""

import re
from collections.abc import Callable, Sequence

from rich.cells import cell_len

from udgraph.errors import visible
from udgraph.evaluation.compare import Comparison
from udgraph.outputs import Format
from udgraph.report import latex
from udgraph.report.tables.comparison import headline, result_table, scores_in
from udgraph.report.tables.table import DASH, Table, pad

# An underscore inside a word, as in en_ewt, is no emphasis.
_MARKDOWN_SIGNS = re.compile(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])")
_ONLY_ALONE = (
    "% This file compiles by itself. To \\input it, load the package booktabs.",
    # \begin{document} sets \@nodocument to \relax.
    r"\expandafter\ifx\csname @nodocument\endcsname\relax",
    r"  \def\udgraphalone#1{}\else\def\udgraphalone#1{#1}\fi",
)


def table_file(result: Comparison, scores: Sequence[str] | None, content: Format) -> str:
    """Unless `scores` says otherwise, a spreadsheet gets them all, and a paper the usual ones."""
    if content in (Format.CSV, Format.TSV):
        table = result_table(result, scores or scores_in(result), for_spreadsheet=True)
        return table.to_csv() if content is Format.CSV else table.to_tsv()
    write = markdown if content is Format.MARKDOWN else booktabs
    table = result_table(result, scores or headline(result))
    return write(table, [*result.notes(), result.signature])


def markdown(table: Table, notes: Sequence[str]) -> str:
    rows = _cells(table, _markdown_text, "**{}**")
    widths = [max(3, *map(cell_len, column)) for column in zip(*rows, strict=True)]
    is_number = [index >= table.text_columns for index in range(len(widths))]
    rule = ["-" * (w - 1) + "-:"[right] for w, right in zip(widths, is_number, strict=True)]
    rows.insert(1, rule)
    lines = ["| " + " | ".join(map(pad, row, widths, is_number)) + " |" for row in rows]
    paragraphs = (_markdown_text(visible(note)) for note in _caption(table, notes))
    return "\n\n".join(["\n".join(lines), *paragraphs]) + "\n"


def booktabs(table: Table, notes: Sequence[str]) -> str:
    """The notes are comments, since the caption is the author's to write."""
    header, *rows = _cells(table, _latex_text, r"\textbf{{{}}}")
    shape = "l" * table.text_columns + "r" * (len(header) - table.text_columns)
    body = [rf"\begin{{tabular}}{{{shape}}}", r"\toprule", " & ".join(header) + r" \\"]
    for number, row in enumerate(rows):
        if number in (0, len(rows) - table.totals):
            body.append(r"\midrule")
        elif table.text_columns > 1 and row[0] != rows[number - 1][0]:
            body.append(r"\addlinespace")
        body.append(" & ".join(row) + r" \\")
    body += [r"\bottomrule", r"\end{tabular}"]
    lines = [
        *(f"% {visible(note)}" for note in _caption(table, notes)),
        latex.COMPILING,
        *_ONLY_ALONE,
        r"\udgraphalone{\documentclass[border=4pt]{standalone}",
        r"\usepackage{booktabs}",
        *latex.font_setup(set("".join(body))),
        r"\begin{document}}%",
        *body,
        r"\udgraphalone{\end{document}}%",
    ]
    return "\n".join(lines) + "\n"


def _caption(table: Table, notes: Sequence[str]) -> list[str]:
    return [f"{table.title}. {table.note}".rstrip(), *notes]


def _cells(table: Table, escape: Callable[[str], str], bold: str) -> list[list[str]]:
    rows = [[escape(visible(cell)) for cell in row] for row in (table.header, *table.rows)]
    for row, column in table.bold:
        rows[row + 1][column] = bold.format(rows[row + 1][column])
    return rows


def _markdown_text(text: str) -> str:
    return _MARKDOWN_SIGNS.sub(r"\\\g<0>", text)


def _latex_text(text: str) -> str:
    return "--" if text == DASH else latex.escape(text)
