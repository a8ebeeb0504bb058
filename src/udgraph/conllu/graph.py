"""The enhanced graph of a sentence, as the DEPS column holds it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple
from unicodedata import category

from udgraph.conllu.nodes import NodeId, format_id
from udgraph.conllu.sentence import Sentence
from udgraph.errors import quote

ROOT: NodeId = (0, 0)
_DEPENDENCY = re.compile(r"([0-9]{1,9})(?:\.([0-9]{1,9}))?:(.+)")
_LABEL = re.compile(r"[a-z]+(:[a-z]+)?(:[a-z*]+(_[a-z*]+)*)?(:[a-z]+)?")
_LETTERS = frozenset({"Ll", "Lm", "Lo", "Mn", "Mc", "Me"})


class Edge(NamedTuple):
    head: NodeId
    dependent: NodeId
    label: str


class Graph:
    """Labelled edges between a sentence's nodes. A node may have several heads; cycles occur."""

    def __init__(self, edges: Iterable[Edge]) -> None:
        self.edges = list(dict.fromkeys(edges))
        self._incoming: dict[NodeId, list[Edge]] = defaultdict(list)
        self._outgoing: dict[NodeId, list[Edge]] = defaultdict(list)
        for edge in self.edges:
            self._incoming[edge.dependent].append(edge)
            self._outgoing[edge.head].append(edge)

    @classmethod
    def of(cls, sentence: Sentence) -> "Graph":
        """The graph in a sentence's DEPS column. It has no edges if that column is blank."""
        return cls(enhanced_edges(sentence))

    def incoming(self, node: NodeId) -> list[Edge]:
        return self._incoming.get(node, [])

    def outgoing(self, node: NodeId) -> list[Edge]:
        return self._outgoing.get(node, [])


def has_graph(sentence: Sentence) -> bool:
    return has_edges([word.deps for word in sentence.words])


def has_edges(deps: list[str]) -> bool:
    """Whether any of these cells is filled."""
    return bool(deps) and (deps[0] != "_" or deps.count("_") < len(deps))


@lru_cache(maxsize=20_000)
def is_valid_label(label: str) -> bool:
    """Whether a label has the form `relation[:subtype][:marker][:case]`."""
    shape = (c if c.isascii() else "*" if category(c) in _LETTERS else "?" for c in label)
    return _LABEL.fullmatch("".join(shape)) is not None


def basic_edges(sentence: Sentence) -> list[Edge]:
    return [Edge((word.head, 0), (word.id, 0), word.deprel) for word in sentence.words]


def enhanced_edges(sentence: Sentence) -> list[Edge]:
    nodes = dict(sentence.nodes())
    edges = []
    for dependent, node in nodes.items():
        if node.deps == "_":
            continue
        for item in node.deps.split("|"):
            head, label = parse_dependency(item)
            if head is None or (head not in nodes and head != ROOT):
                raise sentence.error(
                    f"DEPS of node {format_id(dependent)} has {quote(item)}. "
                    "Write each edge as HEAD:LABEL, where HEAD is 0 or a node of this sentence.",
                    dependent[0],
                )
            edges.append(Edge(head, dependent, label))
    return edges


def readable_edges(sentence: Sentence) -> list[Edge]:
    """Like `enhanced_edges`, but without those that are malformed or lack their head."""
    heads = {ROOT, *(node_id for node_id, _ in sentence.nodes())}
    return [
        Edge(head, dependent, label)
        for dependent, node in sentence.nodes()
        for head, label in map(parse_dependency, node.deps.split("|"))
        if head is not None and head in heads
    ]


def store_edges(sentence: Sentence, edges: Iterable[Edge]) -> None:
    """Replace a sentence's DEPS column, in the order that the format prescribes."""
    incoming: dict[NodeId, list[tuple[NodeId, str]]] = defaultdict(list)
    for head, dependent, label in edges:
        incoming[dependent].append((head, label))
    for node_id, node in sentence.nodes():
        node.deps = deps_cell(incoming[node_id])
    sentence.add_columns("DEPS")


def deps_cell(incoming: list[tuple[NodeId, str]]) -> str:
    """The DEPS of a node with these heads and labels: sorted, and each edge once."""
    return "|".join([f"{format_id(head)}:{label}" for head, label in sorted(set(incoming))]) or "_"


@lru_cache(maxsize=20_000)
def parse_dependency(item: str) -> tuple[NodeId | None, str]:
    """The head and the label of one item of DEPS. A malformed one has no head."""
    match = _DEPENDENCY.fullmatch(item)
    return ((int(match[1]), int(match[2] or 0)), match[3]) if match else (None, "")
