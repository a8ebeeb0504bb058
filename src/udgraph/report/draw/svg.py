"""Draws a diagram as SVG."""

from collections.abc import Sequence
from html import escape

from udgraph.conllu import Sentence
from udgraph.report.draw.diagram import Diagram, Style, sentence_diagram, shown
from udgraph.report.draw.layout import LABEL_SIZE, WORD_SIZE, Layout, Route, lay_out, text_width

COLOURS = {
    Style.PLAIN: ("#333333", "#d5d8dc"),
    Style.CHAIN: ("#b45309", "#fbbf24"),
    Style.ENHANCED: ("#1d4ed8", "#8ab4ff"),
    Style.REPLACED: ("#808080", "#9099a2"),
    Style.EMPTY: ("#1d4ed8", "#8ab4ff"),
    Style.MISSED: ("#047857", "#4ade80"),
    Style.SPURIOUS: ("#c81e1e", "#ff8a8a"),
}
"""On a light page, and on a dark one."""

_CORNER = 6
_CAPTION = 24


def _colour_rules(scheme: int, paper: str) -> str:
    rules = "".join(f".ud .{style}{{color:{pair[scheme]}}}" for style, pair in COLOURS.items())
    return f".ud{{background:{paper}}}.ud .label{{stroke:{paper}}}{rules}"


STYLESHEET = (
    f".ud text{{font:{WORD_SIZE}px sans-serif;fill:currentColor;text-anchor:middle;"
    "direction:ltr;unicode-bidi:plaintext}"
    ".ud path{fill:none;stroke:currentColor}"
    f".ud .label{{font-size:{LABEL_SIZE}px;stroke-width:5px;"
    "paint-order:stroke;stroke-linejoin:round;unicode-bidi:isolate}"
    f".ud .tag{{font-size:{LABEL_SIZE - 2}px}}"
    f".ud .caption{{font-size:{LABEL_SIZE}px;text-anchor:start;unicode-bidi:isolate}}"
    ".ud path.replaced{stroke-dasharray:3 3}.ud path.added{stroke-dasharray:5 3}"
    ".ud text.empty,.ud text.added{font-style:italic}"
    ".ud path.chain,.ud path.missed,.ud path.spurious{stroke-width:2}"
    ".ud text.chain,.ud text.missed,.ud text.spurious{font-weight:bold}"
    f"{_colour_rules(0, '#ffffff')}"
    f"@media(prefers-color-scheme:dark){{{_colour_rules(1, '#15181c')}}}"
)


def sentence_svg(*sentences: Sentence) -> str:
    """A picture that stands alone, with the sentences one under another."""
    drawings, width = [], 1
    for sentence in sentences:
        diagram = sentence_diagram(sentence)
        layout = lay_out(diagram)
        caption = " · ".join(filter(None, (shown(sentence.sent_id or ""), diagram.caption)))
        drawings.append((caption, layout))
        width = max(width, layout.width, text_width(caption, LABEL_SIZE) + 20)
    parts, height = [f"<style>{STYLESHEET}</style>"], 0
    for caption, layout in drawings:
        left = width - layout.width if layout.is_right_to_left else 0
        parts.append(
            f'<text class="caption replaced" x="10" y="{height + 16}">{escape(caption)}</text>'
            f'<g transform="translate({left} {height + _CAPTION})">{_shapes(layout)}</g>'
        )
        height += layout.height + _CAPTION
    is_right_to_left = all(layout.is_right_to_left for _, layout in drawings)
    return _picture(width, height, parts, is_right_to_left) + "\n"


def inline_svg(diagram: Diagram) -> str:
    """A picture for a page that has `STYLESHEET`."""
    layout = lay_out(diagram)
    return _picture(layout.width, layout.height, [_shapes(layout)], layout.is_right_to_left)


def _picture(width: int, height: int, parts: Sequence[str], is_right_to_left: bool) -> str:
    """`data-rtl` tells a page to scroll the picture from its right end."""
    direction = ' data-rtl=""' if is_right_to_left else ""
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" class="ud" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}"{direction}>{"".join(parts)}</svg>'
    )


def _shapes(layout: Layout) -> str:
    lines, texts = [], []
    for route in layout.routes:
        classes = route.style + " added" * route.is_added
        lines.append(f'<path class="{classes}"{_marks(route.marks)} d="{_path(route)}"/>')
        x = (route.start_x + route.end_x) // 2
        texts.append(_text(f"label {classes}", x, route.height_y + 3, route.label, route.marks))
    for x, column in layout.columns:
        texts.append(_text(column.style, x, layout.word_y, column.form, column.marks))
        texts.append(_text("tag replaced", x, layout.tag_y, column.tag))
    return "".join(lines + texts)


def _text(classes: str, x: int, y: int, text: str, marks: str = "") -> str:
    return f'<text class="{classes}"{_marks(marks)} x="{x}" y="{y}">{escape(text)}</text>'


def _marks(marks: str) -> str:
    return f' data-marks="{escape(marks)}"' if marks else ""


def _path(route: Route) -> str:
    out = 1 if route.height_y > route.base_y else -1
    arrow = f"V{route.base_y}m-3 {5 * out}l3 {-5 * out}l3 {5 * out}"
    if route.is_root:
        return f"M{route.end_x} {route.height_y}{arrow}"
    dx, dy = _CORNER if route.end_x > route.start_x else -_CORNER, _CORNER * out
    return (
        f"M{route.start_x} {route.base_y}V{route.height_y - dy}q0 {dy} {dx} {dy}"
        f"H{route.end_x - dx}q{dx} 0 {dx} {-dy}{arrow}"
    )
