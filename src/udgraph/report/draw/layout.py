"""Gives a diagram its coordinates, in pixels, with y growing downward."""

import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import lru_cache

from udgraph.report.draw.diagram import BOLD, Arc, Column, Diagram, Style, stack

WORD_SIZE = 15
LABEL_SIZE = 11

_MARGIN = 10
_SPACE = 14
_LEVEL = 20
_ROW = 40
_FOOT = 4
"""The distance between the ends of two arcs at one word."""
_BOLD_WIDTH = 1.15


@dataclass
class Route:
    """An arc: from a word, out to its height, across, and back to its dependent."""

    start_x: int
    end_x: int
    base_y: int
    height_y: int
    label: str
    style: Style
    is_root: bool
    is_added: bool = False
    marks: str = ""


@dataclass
class Layout:
    width: int
    height: int
    word_y: int
    tag_y: int
    columns: list[tuple[int, Column]]
    routes: list[Route]
    is_right_to_left: bool = False


def lay_out(diagram: Diagram) -> Layout:
    count = len(diagram.columns)
    levels = [_levels(arcs, count) for arcs in (diagram.above, diagram.below)]
    centres, width = _centres(diagram)
    top = _MARGIN + _LEVEL * max(levels[0], default=0)
    height = top + _ROW + _LEVEL * max(levels[1], default=0) + _MARGIN
    routes = [
        *_routes(diagram.above, levels[0], centres, top, -_LEVEL),
        *_routes(diagram.below, levels[1], centres, top + _ROW, _LEVEL),
    ]
    if is_right_to_left := diagram.is_right_to_left:
        centres = [width - x for x in centres]
        for route in routes:
            route.start_x, route.end_x = width - route.start_x, width - route.end_x
    columns = list(zip(centres, diagram.columns, strict=True))
    return Layout(width, height, top + 18, top + 33, columns, routes, is_right_to_left)


@lru_cache(maxsize=20_000)
def text_width(text: str, size: int) -> int:
    """An estimate, generous enough for any common font."""
    return round(size * sum(map(_character_width, text)))


def _character_width(character: str) -> float:
    if character.isascii():
        return (
            0.36
            if character in "ijlt.,:;'!| "
            else 0.8
            if character.isupper() or character in "mw"
            else 0.6
        )
    if unicodedata.category(character) == "Mn":
        return 0.1
    is_indic = "\u0900" <= character <= "\u0dff"
    return 1.05 if is_indic or unicodedata.east_asian_width(character) in "WF" else 0.66


def _width(text: str, size: int, style: Style) -> int:
    return round(text_width(text, size) * (_BOLD_WIDTH if style in BOLD else 1))


def _span(arc: Arc) -> tuple[int, int]:
    head = arc.dependent if arc.head is None else arc.head
    return min(head, arc.dependent), max(head, arc.dependent)


def _levels(arcs: list[Arc], count: int) -> list[int]:
    """A root's arrow comes from above all arcs, and from above another to the same word."""
    levels = stack([_span(arc) for arc in arcs], count)
    top = max(levels, default=0)
    arrows: Counter[int] = Counter()
    for index, arc in enumerate(arcs):
        if arc.head is None:
            arrows[arc.dependent] += 1
            levels[index] = top + arrows[arc.dependent]
    return levels


def _centres(diagram: Diagram) -> tuple[list[int], int]:
    """Each word as far left as its neighbour and the labels of its arcs allow."""
    reaching: dict[int, list[tuple[int, int]]] = defaultdict(list)
    root_labels: dict[int, int] = defaultdict(int)
    for arc in (*diagram.above, *diagram.below):
        left, right = _span(arc)
        width = _width(arc.label, LABEL_SIZE, arc.style)
        if left < right:
            reaching[right].append((left, width + 2 * _SPACE))
        else:  # Its label stands over one word, which must be as wide.
            root_labels[left] = max(root_labels[left], width + _SPACE)
    centres: list[int] = []
    edge = _MARGIN
    for index, column in enumerate(diagram.columns):
        form = _width(column.form, WORD_SIZE, column.style)
        half = max(form, text_width(column.tag, LABEL_SIZE - 2), root_labels[index]) // 2
        centres.append(
            max([edge + half, *(centres[left] + room for left, room in reaching[index])])
        )
        edge = centres[-1] + half + _SPACE
    return centres, edge + _MARGIN


def _routes(
    arcs: list[Arc], levels: list[int], centres: list[int], base: int, step: int
) -> list[Route]:
    ends: dict[int, list[tuple[tuple[int, int], int, int]]] = defaultdict(list)
    for index, (arc, level) in enumerate(zip(arcs, levels, strict=True)):
        head = arc.dependent if arc.head is None else arc.head
        for end, (column, other) in enumerate(((head, arc.dependent), (arc.dependent, head))):
            # Low arcs end outermost, so that arcs at one word do not cross.
            side = (other > column) - (other < column)
            if side or end:
                ends[column].append(((side, -side * level), index, end))
    xs = [[centres[arc.dependent]] * 2 for arc in arcs]
    for column, feet in ends.items():
        spacing = min(_FOOT, 2 * _SPACE / len(feet))
        for rank, (_, index, end) in enumerate(sorted(feet)):
            xs[index][end] = centres[column] + round(spacing * (rank - (len(feet) - 1) / 2))
    return [
        Route(
            end if arc.head is None else start,
            end,
            base,
            base + step * level,
            arc.label,
            arc.style,
            arc.head is None,
            arc.is_added,
            arc.marks,
        )
        for arc, level, (start, end) in zip(arcs, levels, xs, strict=True)
    ]
