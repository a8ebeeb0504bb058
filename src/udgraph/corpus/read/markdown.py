"""Reads the prose of a Markdown file, by way of the HTML that it stands for."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator
from itertools import zip_longest

from markdown_it import MarkdownIt
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.tasklists import tasklists_plugin
from rich.cells import cell_len

from udgraph.corpus.read.html import fragment_spans
from udgraph.corpus.read.source import LONGEST_DOCUMENT, InputFile
from udgraph.parse.text.passages import Document

_FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+) *\n(?=\S).*?\n(?:\1|\.\.\.) *$", re.S | re.M)
_DIRECTIVES = re.compile(
    r"^ *(?::::.*|\{%.*%\}|\{\{.*\}\}|\{:.*\}) *$"  # Lines for Pandoc, Jekyll, Hugo and mdBook.
    r"|^ *\$\$(?:[^$\n]|\n(?! *\n))++\$\$ *$"  # A displayed formula.
    r"|(?<=^> )\[![A-Z]+\] *$"  # GitHub's "[!NOTE]".
    r"| \{[#.][\w .#=-]+\} *$",  # A heading's attributes.
    re.MULTILINE,
)

# Pandoc's dialect, in which it writes the Word files and web pages that it converts.
_ATTRIBUTES = re.compile(r'(?<=[)`])\{(?:[#.]|\w+=")[^{}]*\}')
_STYLED = re.compile(r"\[([^\[\]]*)\]\{[#.][^{}]*\}")
_RAISED_OR_LOWERED = re.compile(r"(?<=\w)([~^])(\w{1,3})\1")
_DASH = re.compile(r"(?<=[^\s|:<!-])---(?=[^\s|:>-])")
_ROW = r"(?! *-{3,}[ -]*$) *+\S.*\n"
_ALIGNED_TABLE = re.compile(
    rf"^(?P<rule> {{0,3}}-{{5,}} *\n)?(?P<head>(?:{_ROW}){{0,9}}?)"
    r"(?P<ruler> {0,3}-{2,}+(?: +-{2,}+)++) *\n"
    rf"(?P<body>(?:{_ROW}|(?(rule) *\n|(?!)))++)(?(rule)(?P=rule)|(?:(?P=ruler) *\n)?)",
    re.MULTILINE,
)
_GRID_BORDER = r"\+[-=:+]{3,}+ *\n"
_GRID_TABLE = re.compile(rf"^{_GRID_BORDER}(?:(?:\|.*\n)++{_GRID_BORDER})+", re.MULTILINE)


def read(source: InputFile) -> Iterator[Document]:
    """CommonMark, with the commonest additions of GitHub, Pandoc and site generators."""
    renderer = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
    for plugin in (admon_plugin, deflist_plugin, footnote_plugin, tasklists_plugin):
        renderer.use(plugin)
    text = _FRONT_MATTER.sub("", source.text(LONGEST_DOCUMENT)) + "\n"
    text = _GRID_TABLE.sub(_grid_cells, _ALIGNED_TABLE.sub(_aligned_cells, text))
    text = _STYLED.sub(r"\1", _ATTRIBUTES.sub("", _DIRECTIVES.sub("", text)))
    text = _DASH.sub("—", _RAISED_OR_LOWERED.sub(r"\2", text))
    yield source.document(fragment_spans(renderer.render(text), source))


def _aligned_cells(table: re.Match[str]) -> str:
    """A table whose columns a line of dashes shows. Below a rule, a row may take several lines."""
    starts = [dashes.start() for dashes in re.finditer("-+", table["ruler"])][1:]
    body = table["body"]
    rows = re.split(r"\n *\n", body) if table["rule"] else body.splitlines()
    cells: list[list[str]] = []
    for row in (table["head"], *rows):
        columns: list[list[str]] = [[] for _ in range(len(starts) + 1)]
        for line in row.splitlines():
            width = 0
            for space, word in re.findall(r"( *)([^ ]+)", line.rstrip()):
                column = bisect(starts, width + len(space))
                width += len(space) + cell_len(word)
                if bisect(starts, width) != column:  # It is prose, and the dashes are a rule.
                    return table[0]
                columns[column].append(word)
        cells += columns
    return _as_paragraphs(map(" ".join, cells))


def _grid_cells(table: re.Match[str]) -> str:
    cells: list[tuple[str, ...]] = []
    for row in re.split(f"(?m)^{_GRID_BORDER}", table[0]):
        lines = (re.split(r"(?<!\\)\|", line) for line in row.splitlines())
        cells += zip_longest(*lines, fillvalue="")
    return _as_paragraphs("\n".join(map(str.strip, cell)) for cell in cells)


def _as_paragraphs(cells: Iterable[str]) -> str:
    return "".join(f"\n{cell}\n" for cell in cells) + "\n"
