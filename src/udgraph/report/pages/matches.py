"""The page of a search: the counts as a plot, and each row's sentences with the match drawn."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from udgraph.conllu.nodes import format_id
from udgraph.errors import UdgraphError, visible
from udgraph.report.draw.diagram import Arc, Diagram, Style, sentence_diagram, shown
from udgraph.report.draw.svg import inline_svg
from udgraph.report.pages.page import pack, render_page
from udgraph.report.tables.counts import OTHER, count_cells, cross_table, groups_of, summary
from udgraph.report.tables.matches import marked_tokens, sentence_name
from udgraph.searching.query import Match, Query, node_name
from udgraph.searching.request import ENHANCED
from udgraph.searching.search import MatchCounts

MOST_DRAWN = 2000
_MOST_ROWS = 200
_LONGEST_DRAWN = 300
_MARK = "match"


class MatchSample:
    """The first matches of each group. A large group gives up room when memory runs short."""

    def __init__(self) -> None:
        self.by_key: dict[tuple[str, ...], list[Match]] = defaultdict(list)
        self._sizes: Counter[tuple[str, ...]] = Counter()
        self._most_each = MOST_DRAWN
        self._held = 0

    def add(self, matches: Iterable[Match]) -> None:
        for match in matches:
            key = tuple(match.key.values())
            self._sizes[key] += 1
            if len(self.by_key[key]) < self._most_each:
                self.by_key[key].append(match)
                self._held += 1
        if self._held > 4 * MOST_DRAWN:
            largest = sorted(self.by_key, key=self._sizes.__getitem__)[-2 * _MOST_ROWS :]
            kept = {key: self.by_key[key] for key in largest}
            self._most_each = _fair_share([len(held) for held in kept.values()], 2 * MOST_DRAWN)
            self.by_key = defaultdict(list, {k: v[: self._most_each] for k, v in kept.items()})
            self._held = sum(map(len, self.by_key.values()))


def matches_page(
    query: Query, counts: MatchCounts, examples: MatchSample, hints: Sequence[str]
) -> str:
    """With two keys, a row is a value of the first, and its bar is divided by the second."""
    is_crossed = len(query.keys) == 2
    all_groups, columns = (
        cross_table(query, counts) if is_crossed else (groups_of(query, counts), [""])
    )
    groups = all_groups[:_MOST_ROWS]
    cells: dict[tuple[tuple[str, ...], str], list[Match]] = {
        (group.key, column): [] for group in groups for column in columns
    }
    for key, matches in examples.by_key.items():
        cell = (key[:1], key[1] if key[1] in columns else OTHER) if is_crossed else (key, "")
        cells.get(cell, []).extend(matches)
    most_each = _fair_share([len(matches) for matches in cells.values()], MOST_DRAWN)
    rows = [
        {
            "key": group.key or ("All",),
            "cells": count_cells(group, counts),
            "width": 100 if is_crossed else 100 * group.matches / (groups[0].matches or 1),
            "sizes": [group.parts[value] for value in columns] if is_crossed else [group.matches],
        }
        for group in groups
    ]
    data = [
        {
            "title": visible(", ".join(group.key) or "All"),
            "sizes": row["sizes"],
            "examples": pack(
                [list(map(_example, cells[group.key, value][:most_each])) for value in columns]
            ),
        }
        for group, row in zip(groups, rows, strict=True)
    ]
    return render_page(
        "matches.html",
        title="Matches",
        request=query.text.strip(),
        summary=summary(counts),
        hints=hints,
        keys=list(query.keys),
        columns=columns if is_crossed else [],
        rows=rows,
        left_out=len(all_groups) - len(groups),
        data={"rows": data, "columns": [visible(value) for value in columns]},
    )


def _fair_share(sizes: Collection[int], room: int) -> int:
    """The most that each group may keep, so that all together fit in `room`. It is at least 1."""
    fitting = bisect_right(range(room + 1), room, key=lambda most: sum(min(s, most) for s in sizes))
    return max(fitting - 1, 1)


def _example(match: Match) -> list[Any]:
    parts = marked_tokens(match, list(match.sentence.tokens()))
    text = [(visible(text), names, space) for text, names, space in parts]
    try:
        is_drawn = len(match.sentence.words) <= _LONGEST_DRAWN
        picture = inline_svg(_diagram(match)) if is_drawn else ""
    except UdgraphError:  # A request may look for sentences that are not trees.
        picture = ""
    return [visible(sentence_name(match.sentence)), text, picture]


def _diagram(match: Match) -> Diagram:
    """The sentence, with marks on the named words and on the edges that matched."""
    diagram = sentence_diagram(match.sentence)
    for parts in (diagram.columns, diagram.above):
        for part in parts:
            part.style = Style.PLAIN if part.style is Style.CHAIN else part.style
    places = {format_id(node): place for place, (node, _) in enumerate(match.sentence.nodes())}
    for name, node in match.nodes.items():
        if (place := places.get(node_name(node))) is not None:
            column = diagram.columns[place]
            column.marks, column.tag = _MARK, f"{shown(name)}: {column.tag}"
    for head, dependent, label in match.arcs:
        arc = Arc(
            places.get(format_id(head)),
            places[format_id(dependent)],
            shown(label.removeprefix(ENHANCED)),
            Style.ENHANCED,
        )
        side = diagram.below if label.startswith(ENHANCED) else diagram.above
        ends = arc.head, arc.dependent, arc.label
        drawn = next((a for a in side if (a.head, a.dependent, a.label) == ends), None)
        if drawn is None:  # The drawing leaves out an enhanced edge that only repeats the tree.
            side.append(drawn := arc)
        drawn.marks = _MARK
    return diagram
