"""Draws a sentence in text: a word a line, the tree to its left and the graph to its right."""

from collections import defaultdict

from rich.cells import cell_len
from rich.text import Text

from udgraph.conllu import Sentence
from udgraph.conllu.nodes import format_id
from udgraph.errors import visible
from udgraph.report.draw.diagram import Diagram, Style, sentence_diagram, stack
from udgraph.report.tables.table import pad

_UP, _DOWN, _LEFT, _RIGHT = 1, 2, 4, 8
_LINES = " │││─╯╮┤─╰╭├─┴┬┼"
"""By the sum of the directions in which a cell's lines leave it."""
_COLOURS = {
    Style.CHAIN: "bold yellow",
    Style.ENHANCED: "cyan",
    Style.EMPTY: "italic cyan",
    Style.REPLACED: "dim",
}


def sentence_text(sentence: Sentence) -> Text:
    diagram = sentence_diagram(sentence)
    ids = [format_id(node) for node, _ in sentence.nodes()]
    relations = {arc.dependent: arc for arc in diagram.above}
    added = defaultdict(list)
    for arc in diagram.below:
        head = "" if arc.head is None else f" of {diagram.columns[arc.head].form} ({ids[arc.head]})"
        added[arc.dependent].append(arc.label + head)
    labels = [relations[row].label if row in relations else "" for row in range(len(ids))]
    cells = [ids, labels, [c.tag for c in diagram.columns], [c.form for c in diagram.columns]]
    widths = [max(map(cell_len, column)) for column in cells]
    title = " · ".join(filter(None, (sentence.sent_id, diagram.caption)))
    text = Text.assemble((visible(title), "dim"), "\n", (visible(sentence.text), "bold"), "\n")
    for row, branches in enumerate(_branches(diagram)):
        column = diagram.columns[row]
        node, label, tag, form = (pad(c[row], w) for c, w in zip(cells, widths, strict=True))
        style = relations[row].style if row in relations else Style.PLAIN
        line = Text.assemble(
            branches,
            (f" {label} ", _COLOURS.get(style, "")),
            ("*" if column.style is Style.CHAIN else " ", _COLOURS[Style.CHAIN]),
            (f"{node} {tag} ", "dim"),
            (form, _COLOURS.get(column.style, "")),
            ("  + " * bool(added[row]) + ", ".join(added[row]), _COLOURS[Style.ENHANCED]),
        )
        line.rstrip()
        text.append(line).append("\n")
    return text


def _branches(diagram: Diagram) -> list[str]:
    """Each head has one upright line, from which its dependents branch off."""
    families: dict[int, list[int]] = {}
    for arc in diagram.above:
        if arc.head is not None:
            families.setdefault(arc.head, [arc.head]).append(arc.dependent)
    spans = [(min(rows), max(rows) + 1) for rows in families.values()]
    levels = stack(spans, len(diagram.columns))
    width = max(levels, default=0) + 1
    grid = [[0] * width for _ in diagram.columns]
    for rows, (first, stop), level in zip(families.values(), spans, levels, strict=True):
        lane = width - 1 - level
        for row in range(first, stop):
            grid[row][lane] |= _UP * (row > first) | _DOWN * (row < stop - 1)
        for row in rows:
            grid[row][lane] |= _RIGHT
            for cell in range(lane + 1, width):
                grid[row][cell] |= _LEFT | _RIGHT
    dependents = {arc.dependent for arc in diagram.above if arc.head is not None}
    return [
        "".join(_LINES[cell] for cell in cells) + ("▸" if row in dependents else _LINES[cells[-1]])
        for row, cells in enumerate(grid)
    ]
