"""The diagram of a gold sentence: gold above the words, the system below, their errors marked."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from udgraph.conllu import Sentence
from udgraph.conllu.graph import Edge
from udgraph.conllu.nodes import NodeId
from udgraph.evaluation.align import Side, Stretch
from udgraph.evaluation.collapse import CollapsedEdge, collapsed_paths
from udgraph.evaluation.metrics.counts import Unit
from udgraph.evaluation.scorer import Judgement
from udgraph.report.draw.diagram import Arc, Column, Diagram, Style, shown

_Node = tuple[int, bool, int, float, str]
"""Sorts as the columns stand: a word's first character, whether only the system has it, and its
place; for an empty node, those of the word beside it, then its rank and form."""


class Site(NamedTuple):
    """A word of one side, its attachment in the tree, or one of its edges in the graph."""

    is_gold: bool
    place: int
    item: Unit | CollapsedEdge


@dataclass
class _Stroke:
    is_gold: bool
    head: _Node | None
    dependent: _Node
    label: str
    is_wrong: bool
    sites: list[Site]
    is_added: bool = False


class Differences:
    """An edge is drawn with the gold sentence of its dependent, whatever the system's sentences.

    The tree's edges are judged as LAS judges them, and the graph's as ELAS does. A graph's edge
    shares the line of the tree's only if it extends its label and is as right or wrong.
    """

    def __init__(self, stretch: Stretch, judgement: Judgement) -> None:
        self._stretch, self._judgement = stretch, judgement
        self._nearest = stretch.nearest_gold_places()
        # An attachment that is wrong only as an argument counts against no official metric.
        self._wrong = {Site(*error[:3]) for error in judgement.errors if error.metrics}
        count = len(stretch.gold.sentences)
        self._columns: dict[_Node, Column] = {}
        self._words: list[dict[_Node, list[Site]]] = [defaultdict(list) for _ in range(count)]
        self._strokes: list[list[_Stroke]] = [[] for _ in range(count)]
        self._attachments: dict[Site, tuple[int, _Stroke]] = {}
        for side in (stretch.gold, stretch.system):
            self._add_words(side)
            tree = self._add_tree(side)
            if judgement.system_edges:
                self._add_graph(side, tree)

    def diagram(self, index: int, marked: Sequence[Sequence[Site]] = ()) -> Diagram:
        """Of one gold sentence. A shape is marked with the numbers of the lists that name it."""
        numbers: dict[Site, list[int]] = defaultdict(list)
        for number, sites in enumerate(marked):
            for site in sites:
                numbers[site].append(number)

        def marks(sites: list[Site]) -> str:
            return " ".join(str(number) for site in sites for number in numbers.get(site, ()))

        # Where the system joined sentences, its compchain may lie in a neighbouring one.
        named = (self._attachments[site] for site in numbers if site in self._attachments)
        strokes = self._strokes[index] + [stroke for owner, stroke in named if owner != index]
        words = self._words[index]
        ends = {end for stroke in strokes for end in (stroke.head, stroke.dependent) if end}
        nodes, first = sorted(ends | words.keys()), min(words)
        diagram = Diagram([])
        for node in nodes:
            column = self._columns[node]
            if node in words or node[3]:
                column = Column(column.form, column.tag, column.style, marks(words.get(node, [])))
            else:  # The word belongs to another gold sentence.
                column = Column(column.form, "earlier" if node < first else "later", Style.REPLACED)
            diagram.columns.append(column)
        place = {node: number for number, node in enumerate(nodes)}
        for s in strokes:
            right = Style.ENHANCED if s.is_added else Style.PLAIN
            style = (Style.MISSED if s.is_gold else Style.SPURIOUS) if s.is_wrong else right
            head = place[s.head] if s.head else None
            arc = Arc(head, place[s.dependent], shown(s.label), style, s.is_added, marks(s.sites))
            (diagram.above if s.is_gold else diagram.below).append(arc)
        return diagram

    def _owner(self, side: Side, place: int) -> int:
        gold = self._stretch.gold
        return gold.sentence_index(place if side.is_gold else self._nearest[place])

    def _word(self, side: Side, place: int) -> _Node:
        gold = self._stretch.gold
        if side is not gold and (partner := self._stretch.to_gold[place]) > 0:
            side, place = gold, partner
        return side.spans[place - 1][0], side is not gold, place, 0, ""

    def _node(self, side: Side, sentence: Sentence, offset: int, node: NodeId) -> _Node:
        beside = self._word(side, offset + max(node[0], 1))
        if not node[1]:
            return beside
        empty = sentence.empty_nodes[bisect_left(sentence.empty_nodes, node, key=lambda n: n.id)]
        key = *beside[:3], node[1] if node[0] else -1 / node[1], empty.form
        self._columns.setdefault(
            key, Column(f"[{shown(empty.form)}]", shown(empty.upos), Style.EMPTY)
        )
        return key

    def _add_words(self, side: Side) -> None:
        for place, word in enumerate(side.words, 1):
            node, tag = self._word(side, place), shown(word.upos)
            self._words[self._owner(side, place)][node].append(Site(side.is_gold, place, Unit.WORD))
            if column := self._columns.get(node):
                column.style = Style.PLAIN
                column.tag += f"→{tag}" * (tag != column.tag)
            else:
                style = Style.MISSED if side.is_gold else Style.SPURIOUS
                self._columns[node] = Column(shown(word.form), tag, style)

    def _add_tree(self, side: Side) -> dict[_Node, _Stroke]:
        tree = {}
        for place, (word, head) in enumerate(zip(side.words, side.heads, strict=True), 1):
            above, node = self._word(side, head) if head else None, self._word(side, place)
            site, owner = Site(side.is_gold, place, Unit.ATTACHMENT), self._owner(side, place)
            stroke = _Stroke(side.is_gold, above, node, word.deprel, site in self._wrong, [site])
            tree[node], self._attachments[site] = stroke, (owner, stroke)
            self._strokes[owner].append(stroke)
        return tree

    def _add_graph(self, side: Side, tree: dict[_Node, _Stroke]) -> None:
        for owner, stroke in self._graph_strokes(side):
            basic = tree.get(stroke.dependent)
            if (
                basic
                and (basic.head, basic.is_wrong) == (stroke.head, stroke.is_wrong)
                and f"{stroke.label}:".startswith(f"{basic.label}:")
            ):
                basic.label, basic.sites = stroke.label, basic.sites + stroke.sites
                del tree[stroke.dependent]
            else:
                self._strokes[owner].append(stroke)

    def _graph_strokes(self, side: Side) -> Iterator[tuple[int, _Stroke]]:
        """A wrong path through empty nodes is blamed on its edges that no right path uses."""
        is_gold, judgement = side.is_gold, self._judgement
        scored = judgement.gold_edges if is_gold else judgement.system_edges
        for sentence, offset in zip(side.sentences, side.offsets, strict=False):
            paths = []
            for (head, dependent, label), path in collapsed_paths(sentence):
                collapsed = head and head + offset, dependent + offset, label
                if collapsed in scored:
                    paths.append((Site(is_gold, dependent + offset, collapsed), path))
            sound = {edge for site, path in paths if site not in self._wrong for edge in path}
            blame: dict[tuple[int, Edge], list[Site]] = {}
            for site, path in paths:
                guilty = [edge for edge in path if edge not in sound] or path[-1:]
                for edge in path:
                    sites = blame.setdefault((self._owner(side, site.place), edge), [])
                    if site in self._wrong and edge in guilty:
                        sites.append(site)
            for (owner, edge), sites in blame.items():
                above = self._node(side, sentence, offset, edge.head) if any(edge.head) else None
                node = self._node(side, sentence, offset, edge.dependent)
                yield owner, _Stroke(is_gold, above, node, edge.label, bool(sites), sites, True)
