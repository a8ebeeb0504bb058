"""The diagram of a gold sentence: gold above the words, the system below, their errors marked."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from udgraph.conllu import Sentence
from udgraph.conllu.graph import Edge
from udgraph.conllu.nodes import NodeId
from udgraph.evaluation.align import Side, Stretch
from udgraph.evaluation.cases import TREE, WORD, Case, Site, gold_places
from udgraph.evaluation.metrics.graphs import collapsed_paths
from udgraph.evaluation.scorer import Findings
from udgraph.report.draw.diagram import Arc, Column, Diagram, Style, shown

_Node = tuple[int, bool, int, float, str]
"""Sorts as the columns stand: a word's first character, whether only the system has it, and its
place; for an empty node, those of the word beside it, then its own rank and form."""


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

    def __init__(self, stretch: Stretch, findings: Findings) -> None:
        self._stretch, self._findings = stretch, findings
        self._nearest = gold_places(stretch)
        count = len(stretch.gold.sentences)
        self._columns: dict[_Node, Column] = {}
        self._words: list[dict[_Node, list[Site]]] = [defaultdict(list) for _ in range(count)]
        self._strokes: list[list[_Stroke]] = [[] for _ in range(count)]
        for side in (stretch.gold, stretch.system):
            self._add_words(side)
            tree = self._add_tree(side)
            if findings.edges.gold or findings.edges.spurious:
                self._add_graph(side, tree)

    def diagram(self, index: int, cases: Sequence[Case]) -> Diagram:
        """Of one gold sentence. Each shape is marked with the numbers of the cases at it."""
        numbers: dict[Site, list[int]] = defaultdict(list)
        for number, case in enumerate(cases):
            for site in case.sites:
                numbers[site].append(number)

        def marks(sites: list[Site]) -> str:
            return " ".join(str(number) for site in sites for number in numbers.get(site, ()))

        words, strokes = self._words[index], self._strokes[index]
        ends = {end for stroke in strokes for end in (stroke.head, stroke.dependent) if end}
        nodes, first = sorted(ends | words.keys()), min(words)
        diagram = Diagram([])
        for node in nodes:
            column = self._columns[node]
            if node in words or node[3]:
                column = Column(column.form, column.tag, column.style, marks(words.get(node, [])))
            else:  # A head that the system took from another sentence.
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
        return bisect_left(gold.offsets, place if side is gold else self._nearest[place]) - 1

    def _word(self, side: Side, place: int) -> _Node:
        gold = self._stretch.gold
        if side is not gold and (partner := self._stretch.to_gold[place]) > 0:
            side, place = gold, partner
        return side.spans[place - 1].start, side is not gold, place, 0, ""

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
        is_gold = side is self._stretch.gold
        for place, word in enumerate(side.words, 1):
            node, tag = self._word(side, place), shown(word.upos)
            self._words[self._owner(side, place)][node].append(Site(is_gold, place, WORD))
            if column := self._columns.get(node):
                column.style = Style.PLAIN
                column.tag += f"→{tag}" * (tag != column.tag)
            else:
                style = Style.MISSED if is_gold else Style.SPURIOUS
                self._columns[node] = Column(shown(word.form), tag, style)

    def _add_tree(self, side: Side) -> dict[_Node, _Stroke]:
        is_gold, trees = side is self._stretch.gold, self._findings.trees
        wrong = set(trees.missed if is_gold else trees.spurious)
        tree = {}
        for place, (word, head) in enumerate(zip(side.words, side.heads, strict=True), 1):
            above, node = self._word(side, head) if head else None, self._word(side, place)
            sites = [Site(is_gold, place, TREE)]
            tree[node] = _Stroke(is_gold, above, node, word.deprel, place in wrong, sites)
            self._strokes[self._owner(side, place)].append(tree[node])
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
        is_gold, edges = side is self._stretch.gold, self._findings.edges
        wrong = edges.missed if is_gold else set(edges.spurious.values())
        moved = range(len(side.words) + 1) if is_gold else self._stretch.to_gold
        for sentence, offset in zip(side.sentences, side.offsets, strict=False):
            paths = []
            for (head, dependent, label), path in collapsed_paths(sentence):
                arc = head and head + offset, dependent + offset, label
                if arc in wrong or (moved[arc[0]], moved[arc[1]], label) in edges.gold:
                    paths.append((arc, path))
            sound = {edge for arc, path in paths if arc not in wrong for edge in path}
            blame: dict[tuple[int, Edge], list[Site]] = {}
            for arc, path in paths:
                guilty = [e for e in path if e not in sound] or path[-1:] if arc in wrong else ()
                for edge in path:
                    sites = blame.setdefault((self._owner(side, arc[1]), edge), [])
                    sites += [Site(is_gold, arc[1], arc)] * (edge in guilty)
            for (owner, edge), sites in blame.items():
                above = self._node(side, sentence, offset, edge.head) if any(edge.head) else None
                node = self._node(side, sentence, offset, edge.dependent)
                yield owner, _Stroke(is_gold, above, node, edge.label, bool(sites), sites, True)
