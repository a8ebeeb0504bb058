"""Draws diagrams as a LaTeX document of TikZ pictures, one a page."""

from collections.abc import Iterable, Iterator

from udgraph.conllu import Sentence
from udgraph.report import latex
from udgraph.report.draw.diagram import Diagram, Style, sentence_diagram
from udgraph.report.draw.layout import LABEL_SIZE, WORD_SIZE, lay_out
from udgraph.report.draw.svg import COLOURS

_POINTS_PER_PIXEL = 0.7
_WIDEST = 14_000  # In points; TeX has no larger lengths.
_LINES = {Style.CHAIN: ",thick", Style.REPLACED: ",dashed"}


def tikz_document(sentences: Iterable[Sentence]) -> str:
    diagrams = [sentence_diagram(sentence) for sentence in sentences]
    pictures = [line for diagram in diagrams for line in _picture(diagram)]
    return "\n".join([*_preamble(set("".join(pictures))), *pictures, r"\end{document}", ""])


def _preamble(characters: set[str]) -> Iterator[str]:
    yield latex.COMPILING
    yield r"\documentclass[tikz,border=4pt]{standalone}"
    yield from latex.font_setup(characters)
    for style, (light, _) in COLOURS.items():
        yield rf"\definecolor{{ud{style}}}{{HTML}}{{{light[1:].upper()}}}"
    yield r"\begin{document}"


def _picture(diagram: Diagram) -> Iterator[str]:
    layout = lay_out(diagram)
    unit = min(_POINTS_PER_PIXEL, _WIDEST / max(layout.width, layout.height))

    def point(x: float, y: float) -> str:
        return f"({x * unit:.1f}pt,{-y * unit:.1f}pt)"

    def node(options: str, x: float, y: float, size: int, text: str) -> str:
        scale = f"scale={size * unit / 10:.2f}"
        return rf"\node[{options},{scale}] at {point(x, y)} {{{latex.escape(text)}}};"

    yield r"\begin{tikzpicture}[>=stealth,inner sep=1pt]"
    yield node("anchor=west,udreplaced", 0, -8, LABEL_SIZE, diagram.caption)
    for route in layout.routes:
        corners = [(route.start_x, route.base_y), (route.start_x, route.height_y)] * (
            not route.is_root
        )
        corners += [(route.end_x, route.height_y), (route.end_x, route.base_y)]
        options = (
            f"->,rounded corners={4 * unit:.1f}pt,ud{route.style}{_LINES.get(route.style, '')}"
        )
        yield rf"\draw[{options}] {' -- '.join(point(*corner) for corner in corners)};"
    for route in layout.routes:
        x = (route.start_x + route.end_x) / 2
        yield node(f"fill=white,text=ud{route.style}", x, route.height_y, LABEL_SIZE, route.label)
    for x, column in layout.columns:
        yield node(f"anchor=base,ud{column.style}", x, layout.word_y, WORD_SIZE, column.form)
        yield node("anchor=base,udreplaced", x, layout.tag_y, LABEL_SIZE - 2, column.tag)
    yield r"\end{tikzpicture}"
