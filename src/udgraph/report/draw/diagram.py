"""What a drawing shows: a row of words, with arcs above and below it."""

import unicodedata
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import pairwise

from udgraph.compchains import NO_CHAIN, root_chain
from udgraph.conllu import ROOT, Sentence, check_tree
from udgraph.conllu.graph import basic_edges, enhanced_edges
from udgraph.conllu.table import WordTable
from udgraph.errors import LimitError, visible

MOST_NODES = 4000
_LONGEST_LABEL = 40


class Style(StrEnum):
    PLAIN = "plain"
    CHAIN = "chain"
    ENHANCED = "enhanced"
    REPLACED = "replaced"
    """A basic edge that the enhanced graph does not have."""
    EMPTY = "empty"
    MISSED = "missed"
    SPURIOUS = "spurious"


BOLD = frozenset({Style.CHAIN, Style.MISSED, Style.SPURIOUS})


@dataclass
class Column:
    form: str
    tag: str
    style: Style = Style.PLAIN
    marks: str = ""
    """What a page's script finds it by: the `data-marks` of its shapes."""


@dataclass
class Arc:
    head: int | None
    """A column's index, or None for the root."""
    dependent: int
    label: str
    style: Style = Style.PLAIN
    is_added: bool = False
    """Tells an edge of the graph from the tree's, where both lie on one side of the words."""
    marks: str = ""


@dataclass
class Diagram:
    columns: list[Column]
    above: list[Arc] = field(default_factory=list)
    below: list[Arc] = field(default_factory=list)
    caption: str = ""

    @property
    def is_right_to_left(self) -> bool:
        kinds = [unicodedata.bidirectional(c) for column in self.columns for c in column.form]
        return kinds.count("R") + kinds.count("AL") > kinds.count("L")


def drawable(sentence: Sentence) -> Sentence:
    """The sentence, unless it is too long to draw."""
    if len(sentence.words) + len(sentence.empty_nodes) > MOST_NODES:
        message = f"a drawing may have {MOST_NODES:,} words. Use --sent-id for another."
        raise sentence.error(message, kind=LimitError)
    return sentence


def sentence_diagram(sentence: Sentence) -> Diagram:
    """The tree above the words, with its compchain marked; what the graph changes, below."""
    check_tree(sentence)
    nodes = drawable(sentence).nodes()
    chain = root_chain(WordTable.of(sentence))
    on_chain = {(word, 0) for word in chain.words}
    links = set(pairwise([ROOT, *((word, 0) for word in chain.words)]))
    diagram = Diagram([], caption=f"compchain {'∅' if chain.name == NO_CHAIN else chain.name}")
    for node, word in nodes:
        style = Style.EMPTY if node[1] else Style.CHAIN if node in on_chain else Style.PLAIN
        form = f"[{word.form}]" if node[1] else word.form
        diagram.columns.append(Column(shown(form), shown(word.upos), style))
    place = {node: index for index, (node, _) in enumerate(nodes)}
    tree, graph = basic_edges(sentence), enhanced_edges(sentence)
    kept, copied = {edge[:2] for edge in graph or tree}, set(tree)
    for head, dependent, label in tree:
        pair = head, dependent
        style = Style.CHAIN if pair in links else Style.PLAIN if pair in kept else Style.REPLACED
        diagram.above.append(Arc(place.get(head), place[dependent], shown(label), style))
    for edge in graph:
        if edge not in copied:
            arc = Arc(
                place.get(edge.head), place[edge.dependent], shown(edge.label), Style.ENHANCED
            )
            diagram.below.append(arc)
    return diagram


def shown(text: str) -> str:
    return visible(text if len(text) <= _LONGEST_LABEL else text[:_LONGEST_LABEL] + "…")


def stack(spans: list[tuple[int, int]], width: int) -> list[int]:
    """A level for each half-open span of `range(width)`, so that none overlap and short lie low."""
    heights = [0] * width
    levels = [0] * len(spans)
    for index in sorted(range(len(spans)), key=lambda index: spans[index][1] - spans[index][0]):
        start, stop = spans[index]
        levels[index] = max(heights[start:stop], default=0) + 1
        heights[start:stop] = [levels[index]] * (stop - start)
    return levels
