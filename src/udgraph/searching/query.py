"""A request with its keys, ready to find and label the matches in one sentence."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from unicodedata import normalize

from udgraph.conllu import Edge, EmptyNode, Sentence, Word
from udgraph.conllu.nodes import format_id
from udgraph.searching.deadline import check_deadline
from udgraph.searching.graph import SentenceGraph
from udgraph.searching.matcher import Binding, Matcher, as_number, reader
from udgraph.searching.request import (
    META,
    Attribute,
    EdgeBetween,
    GraphMode,
    Intervals,
    Key,
    KeyTuple,
    Pattern,
    WordOrder,
)
from udgraph.searching.syntax import parse_key, parse_request

MAX_MATCHES = 250_000
"""In one sentence."""
UNDEFINED = "__undefined__"
"""Grew's group for the matches in which a key has no value."""

_KeyReader = Callable[[SentenceGraph, Binding], str | None]


@dataclass(slots=True)
class Match:
    """One way in which a request fits a sentence. `match["V"]` is the node that it calls `V`."""

    sentence: Sentence = field(repr=False)
    nodes: dict[str, Word | EmptyNode]
    """By name, in the order of the request. The anchor is a word with the ID 0."""
    edges: dict[str, Edge]
    """The named edges. The label of an edge in DEPS starts with `E:`."""
    key: dict[str, str]
    """The value of each key that was given as `by`."""
    arcs: list[Edge] = field(repr=False)
    """All the edges that the pattern matched, with a name or without."""

    def __getitem__(self, name: str) -> Word | EmptyNode:
        return self.nodes[name]


class Query:
    """`source` is what an error calls the request, such as the name of its file."""

    def __init__(
        self,
        text: str,
        mode: GraphMode = GraphMode.TREE,
        by: Sequence[str] = (),
        source: str = "request",
    ) -> None:
        self.text, self.mode = text, mode
        self.request = parse_request(text, source)
        pattern = self.request.pattern
        self.keys = {name: parse_key(name, pattern) for name in by}
        self._matcher = Matcher(pattern, mode)
        self._matcher.refuse_explosion()
        self._filters = [
            *((Matcher(other, mode, pattern), True) for other in self.request.required),
            *((Matcher(other, mode, pattern), False) for other in self.request.excluded),
        ]
        matchers = [self._matcher, *(matcher for matcher, _ in self._filters)]
        self._with_enhanced = any(matcher.sees_enhanced for matcher in matchers)
        self.sees_enhanced = self._with_enhanced
        """Whether the request or one of the keys looks at DEPS."""
        self._key_readers = {name: self._key_reader(key) for name, key in self.keys.items()}
        self.sentence_keys = {
            name: key.features
            for name, key in self.keys.items()
            if isinstance(key, Attribute) and key.name == META
        }
        """The keys that divide the corpus itself, with the metadata that each reads."""

    def graph_of(self, sentence: Sentence) -> SentenceGraph:
        return SentenceGraph(sentence, self.mode, self._with_enhanced)

    def subcorpus(self, graph: SentenceGraph) -> tuple[str, ...]:
        """The sentence's values of the `sentence_keys`."""
        return tuple(_key_value(self._key_readers[name](graph, {})) for name in self.sentence_keys)

    def matches(self, graph: SentenceGraph, bindings: list[Binding]) -> list[Match]:
        """The `bindings` of a sentence with their keys, in the order of their nodes."""
        names, positions = self.request.pattern.nodes, graph.positions
        bindings.sort(key=lambda binding: [positions[binding[name]] for name in names])
        # A key that looks at DEPS must not add matches on empty nodes, so it gets another graph.
        has_other_graph = self.sees_enhanced and not self._with_enhanced
        for_keys = SentenceGraph(graph.sentence, self.mode, True) if has_other_graph else graph
        return [self._match(graph, for_keys, binding) for binding in bindings]

    def bindings(self, graph: SentenceGraph) -> list[Binding]:
        """The matches in their bare form, which is enough to count them."""
        found = []
        for binding in self._matcher.extend(graph, {}):
            for matcher, is_required in self._filters:
                if matcher.holds(graph, binding) != is_required:
                    break
            else:
                found.append(binding.copy())
                if len(found) > MAX_MATCHES:
                    raise graph.explosion()
        return found

    def _match(self, graph: SentenceGraph, for_keys: SentenceGraph, binding: Binding) -> Match:
        check_deadline()
        nodes = {name: graph.nodes[binding[name]] for name in self.request.pattern.nodes}
        edges = {name: graph.public_edge(e) for name, e in binding.items() if name not in nodes}
        named = {name: edge for name, edge in edges.items() if name[0] != "#"}
        key = {}
        for name, read in self._key_readers.items():
            is_whether = isinstance(self.keys[name], Pattern)
            key[name] = _key_value(read(for_keys if is_whether else graph, binding))
        return Match(graph.sentence, nodes, named, key, list(edges.values()))

    def _key_reader(self, key: Key) -> _KeyReader:
        pattern = self.request.pattern
        match key:
            case Pattern():
                matcher = Matcher(key, self.mode, pattern)
                self.sees_enhanced |= matcher.sees_enhanced
                return lambda graph, binding: "Yes" if matcher.holds(graph, binding) else "No"
            case KeyTuple(keys):
                parts = [self._key_reader(part) for part in keys]
                return lambda graph, binding: "({})".format(
                    ", ".join(_key_value(read(graph, binding)) for read in parts)
                )
            case WordOrder(names):
                return lambda graph, binding: " << ".join(
                    sorted(names, key=lambda name: graph.positions[binding[name]])
                )
            case EdgeBetween(left, right, is_either_way):
                return lambda graph, b: _link(graph, b[left], b[right], is_either_way)
            case Intervals(attribute):
                read = reader(attribute, set(pattern.edge_names))
                return lambda graph, binding: _interval(as_number(read(graph, binding)), key)
        return reader(key, set(pattern.edge_names))


def node_name(node: Word | EmptyNode) -> str:
    """Its ID as CoNLL-U writes it."""
    return str(node.id) if isinstance(node, Word) else format_id(node.id)


def _key_value(value: str | None) -> str:
    return UNDEFINED if value is None else normalize("NFC", value)


def _link(graph: SentenceGraph, left: int, right: int, is_either_way: bool) -> str:
    def labels(source: int, target: int, sign: str) -> list[str]:
        edges = graph.plain(graph.incoming[target])
        return [sign + graph.shown_label(edge) for edge in edges if edge.source == source]

    found = labels(left, right, "") + (labels(right, left, "-") if is_either_way else [])
    return "__multi__" if len(found) > 1 else found[0] if found else "__none__"


def _interval(number: float | None, intervals: Intervals) -> str | None:
    _, gap, least, most = intervals
    if number is None:
        return None
    if least is not None and number < least:
        return f"]-∞, {least:g}["
    if most is not None and number >= most:
        return f"[{most:g}, +∞["
    origin = least if least is not None else most or 0
    start = origin + gap * (round((number - origin) / gap, 9) // 1)  # 0.3 / 0.1 is just under 3.
    return f"[{start:g}, {min(start + gap, math.inf if most is None else most):g}["
