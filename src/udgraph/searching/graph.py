"""A sentence as Grew sees it: nodes with features, labelled edges, and metadata."""

import re
from functools import cached_property, lru_cache
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from udgraph.compchains import NO_CHAIN, compchain
from udgraph.conllu import Edge, EmptyNode, NodeId, Sentence, Word
from udgraph.conllu.graph import enhanced_edges
from udgraph.conllu.nodes import feature_map
from udgraph.conllu.treebanks import treebank_and_split
from udgraph.errors import InputError, LimitError, UdgraphError
from udgraph.searching.deadline import check_deadline
from udgraph.searching.request import ENHANCED, FILE, TREEBANK, GraphMode, label_features

MAX_STEPS = 2_000_000
"""How many candidates may be tried in one sentence, which takes a few seconds."""
ANCHOR = Word(0, "__0__")
"""The node before the first word, from which the `root` edge comes."""
FIELDS = ("form", "lemma", "upos", "xpos")
SPELLINGS = ("textform", "wordform")
COMPUTED_FEATURES = ("__id__", "__out__", "__RAW_MISC__")
COMPUTED_METADATA = ("compchain", "doc_id", FILE, TREEBANK)
IN_MISC = "__MISC__"

# In MISC, these names need the prefix. A preposition's `Case=Gen` there is the case that it takes.
_MORPHOLOGY = frozenset(
    """Abbr AdpType Animacy Aspect Case Clusivity Definite Degree Deixis Evident ExtPos Foreign
    Gender Mood NameType NounClass NumForm NumType Number Person Polarity Polite Poss PronType
    Proper Reflex Style Tense Typo Variant VerbForm Voice""".split()  # noqa: SIM905
)
_STEPS_BETWEEN_CHECKS = 2000
_LAYER = re.compile(r"(?<=[^_])__([0-9a-z]+)$")


class GraphEdge(NamedTuple):
    source: int
    target: int
    label: str


class SentenceGraph:
    """Node 0 is the anchor, a word's number is its ID, and the empty nodes come after the words.

    So a number means the same node whether the graph is built with its enhanced layer or without.
    """

    def __init__(self, sentence: Sentence, mode: GraphMode, with_enhanced: bool) -> None:
        self.sentence = sentence
        self.mode = mode
        self.with_enhanced = with_enhanced
        self.nodes: list[Word | EmptyNode] = [ANCHOR, *sentence.words]
        self.order = self.positions = list(range(len(self.nodes)))
        if with_enhanced and sentence.empty_nodes:
            self.nodes += sentence.empty_nodes
            self.order = sorted(range(len(self.nodes)), key=self.node_id)
            self.positions = sorted(range(len(self.nodes)), key=self.order.__getitem__)
        self.steps = 0
        """How many candidates the matcher has tried in this sentence."""
        self.next_checkpoint = _STEPS_BETWEEN_CHECKS
        self._columns: dict[str, list[str | None]] = {}
        self._metadata: dict[str, str | None] = {}
        self._shapes: dict[str, bool] = {}

    def check_effort(self) -> None:
        check_deadline()
        if self.steps > MAX_STEPS:
            raise self.explosion()
        self.next_checkpoint = self.steps + _STEPS_BETWEEN_CHECKS

    def explosion(self) -> UdgraphError:
        return self.sentence.error(
            "the request can be fitted to it in too many ways. Join the request's nodes with edges "
            "or with <, or describe them more narrowly.",
            kind=LimitError,
        )

    def node_id(self, node: int) -> NodeId:
        found = self.nodes[node].id
        return (found, 0) if isinstance(found, int) else found

    def public_edge(self, edge: GraphEdge) -> Edge:
        return Edge(self.node_id(edge.source), self.node_id(edge.target), edge.label)

    @cached_property
    def edges(self) -> list[GraphEdge]:
        edges = []
        if self.mode is not GraphMode.ENHANCED:
            edges = [GraphEdge(w.head, w.id, w.deprel) for w in self.sentence.words if w.head >= 0]
        if self.with_enhanced:
            numbers = {self.node_id(node): node for node in self.order}
            for head, dependent, label in dict.fromkeys(enhanced_edges(self.sentence)):
                edges.append(GraphEdge(numbers[head], numbers[dependent], ENHANCED + label))
        return edges

    @cached_property
    def outgoing(self) -> list[list[GraphEdge]]:
        lists: list[list[GraphEdge]] = [[] for _ in self.nodes]
        for edge in self.edges:
            lists[edge.source].append(edge)
        return lists

    @cached_property
    def incoming(self) -> list[list[GraphEdge]]:
        lists: list[list[GraphEdge]] = [[] for _ in self.nodes]
        for edge in self.edges:
            lists[edge.target].append(edge)
        return lists

    def plain(self, edges: list[GraphEdge]) -> list[GraphEdge]:
        """Those of the edges that a bare `X -> Y` matches."""
        if self.mode is GraphMode.TREE and self.with_enhanced:
            return [edge for edge in edges if not edge.label.startswith(ENHANCED)]
        return edges

    def reachable(self, start: int, downward: bool) -> set[int]:
        """The nodes at the other end of a path of one or more edges."""
        found: set[int] = set()
        pending = [start]
        while pending:
            for edge in self.plain((self.outgoing if downward else self.incoming)[pending.pop()]):
                if (node := edge.target if downward else edge.source) not in found:
                    found.add(node)
                    pending.append(node)
        self.steps += len(found)
        return found

    def column(self, feature: str) -> list[str | None]:
        """Each node's value of a feature, or None where it has none."""
        if (column := self._columns.get(feature)) is None:
            column = self._columns[feature] = self._read_column(feature)
        return column

    def _read_column(self, feature: str) -> list[str | None]:
        nodes = self.nodes
        if feature == "form":
            return [node.form for node in nodes]
        if feature in FIELDS:
            return [None if (value := getattr(node, feature)) == "_" else value for node in nodes]
        if feature == "__id__":
            return [str(position) for position in self.positions]
        if feature == "__out__":
            return [str(len(self.plain(edges))) for edges in self.outgoing]
        name = conllu_name(feature)
        given = [feature_map(n.feats).get(name) or misc_features(n.misc).get(name) for n in nodes]
        if feature in SPELLINGS:
            return [a or b for a, b in zip(given, self._spellings(feature), strict=True)]
        return given

    def _spellings(self, feature: str) -> list[str | None]:
        """`textform` is the token as written, on its first word. `wordform` is the word's form."""
        forms: list[str | None] = [None, *(word.form for word in self.sentence.words)]
        if feature == "textform":
            for token in self.sentence.multiword_tokens:
                others = ["_"] * (token.last - token.first)
                forms[token.first : token.last + 1] = [token.form, *others]
        of_empty_nodes = "_" if feature == "textform" else "__EMPTY__"
        return forms + [of_empty_nodes] * (len(self.nodes) - len(forms))

    def shown_label(self, edge: GraphEdge) -> str:
        return edge.label.removeprefix(ENHANCED) if self.mode is GraphMode.ENHANCED else edge.label

    def edge_feature(self, edge: GraphEdge, feature: str) -> str | None:
        if feature == "label":
            return self.shown_label(edge)
        if feature in ("length", "delta"):
            delta = self.positions[edge.target] - self.positions[edge.source]
            return str(delta if feature == "delta" else abs(delta))
        return label_features(edge.label).get(feature)

    def span(self, edge: GraphEdge) -> tuple[int, int]:
        first, second = self.positions[edge.source], self.positions[edge.target]
        return (first, second) if first < second else (second, first)

    def metadata(self, key: str) -> str | None:
        """A comment's value, a field that `parse` kept, or one of `COMPUTED_METADATA`."""
        if key not in self._metadata:
            self._metadata[key] = self._read_metadata(key)
        return self._metadata[key]

    def _read_metadata(self, key: str) -> str | None:
        sentence = self.sentence
        if key == FILE:
            return sentence.source or None
        if key == TREEBANK:
            return _treebank(sentence.source) or None
        if (value := sentence.comment(key)) is not None:
            return value
        if key == "compchain":
            try:
                return compchain(sentence) or NO_CHAIN
            except InputError:  # A request may look for sentences that are not trees.
                return None
        return sentence.doc_id if key == "doc_id" else sentence.fields.get(key)

    def has_shape(self, shape: str) -> bool:
        """Whether the graph is a `tree`, a `forest`, `cyclic` or `projective`."""
        if shape not in self._shapes:
            self._shapes[shape] = self._test_shape(shape)
        return self._shapes[shape]

    def _test_shape(self, shape: str) -> bool:
        if shape == "projective":
            return not _any_cross([self.span(edge) for edge in self.plain(self.edges)])
        count = len(self.sentence.words) + 1 if self.mode is GraphMode.TREE else len(self.nodes)
        heads = [[edge.source for edge in self.plain(edges)] for edges in self.incoming[:count]]
        try:
            TopologicalSorter(dict(enumerate(heads))).prepare()
        except CycleError:
            return shape == "cyclic"
        if shape == "cyclic" or any(len(found) > 1 for found in heads):
            return False
        return shape == "forest" or heads.count([]) == 1


@lru_cache(maxsize=100)
def _treebank(source: str) -> str:
    return treebank_and_split(source)[0]


def _any_cross(spans: list[tuple[int, int]]) -> bool:
    open_ends: list[int] = []
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        while open_ends and open_ends[-1] <= start:
            open_ends.pop()
        if open_ends and open_ends[-1] < end:
            return True
        open_ends.append(end)
    return False


@lru_cache(maxsize=1000)
def conllu_name(feature: str) -> str:
    """`Number[psor]` for Grew's `Number__psor`."""
    return _LAYER.sub(r"[\1]", str(feature))


@lru_cache(maxsize=10_000)
def misc_features(misc: str) -> dict[str, str]:
    """The features in a MISC cell. One that is not a list of `Name=Value` is kept whole."""
    if misc == "_":
        return {}
    pairs = [item.partition("=") for item in misc.split("|")]
    if not all(sign for _, sign, _ in pairs):
        return {"__RAW_MISC__": misc}
    features = {IN_MISC + name: value for name, _, value in pairs}
    return features | {n: value for n, _, value in pairs if n.partition("[")[0] not in _MORPHOLOGY}
