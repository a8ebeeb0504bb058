"""The three kinds of line in a CoNLL-U sentence. A missing value is `_`, as in the file."""

from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from udgraph.errors import UdgraphError, expect

if TYPE_CHECKING:
    from udgraph.conllu.sentence import Sentence

NodeId = tuple[int, int]
"""`(5, 0)` is word 5, and `(5, 1)` is the empty node 5.1."""

Range = tuple[int, int]
"""Offsets into a text, in characters from 0. The end is excluded."""

NO_HEAD = -1
"""The head of a word that has not been parsed."""

NUMERALS = {NO_HEAD: "_"} | {number: str(number) for number in range(1000)}
"""How the usual IDs and heads are written. Looking one up is quicker than converting it."""


class Dependency(NamedTuple):
    """An edge of the enhanced graph. Its `head` is None if it comes from the root."""

    head: "Word | EmptyNode | None"
    dependent: "Word | EmptyNode"
    label: str


class _GraphNode:
    """The link to the sentence is no field, so it plays no part in equality or in `asdict`."""

    __slots__ = ("_sentence",)
    _sentence: "Sentence"

    @property
    def incoming(self) -> list[Dependency]:
        """The enhanced edges to this node. There are none where DEPS is blank."""
        return [edge for edge in self._dependencies() if edge.dependent is self]

    @property
    def outgoing(self) -> list[Dependency]:
        """The enhanced edges from this node, in the order of their dependents."""
        return [edge for edge in self._dependencies() if edge.head is self]

    def _dependencies(self) -> list[Dependency]:
        from udgraph.conllu.graph import enhanced_edges

        sentence = self._linked_sentence()
        nodes = dict(sentence.nodes())
        return [
            Dependency(nodes.get(head), nodes[dependent], label)
            for head, dependent, label in enhanced_edges(sentence)
        ]

    def _linked_sentence(self) -> "Sentence":
        if not hasattr(self, "_sentence"):
            raise UdgraphError(
                "this word knows no sentence. Give it to Sentence(...), or, if you added it to "
                "one later, call that sentence's linked()."
            )
        return self._sentence


class _Placed(_GraphNode):
    """A parser sets the range. It is no field, so it plays no part in equality or in `asdict`."""

    __slots__ = ("_range",)
    _range: Range

    def _put(self, start: int, end: int) -> None:
        self._range = start, end


@dataclass(slots=True)
class Word(_Placed):
    """A syntactic word. `extra` holds the cells of a CoNLL-U Plus file's further columns."""

    id: int
    form: str
    lemma: str = "_"
    upos: str = "_"
    xpos: str = "_"
    feats: str = "_"
    head: int = NO_HEAD
    deprel: str = "_"
    deps: str = "_"
    misc: str = "_"
    extra: tuple[str, ...] = ()

    def feature(self, name: str) -> str:
        """The value of a morphological feature, or the empty string."""
        expect(name, str, "name", "a feature's name, such as 'Case'")
        return attribute(self.feats, name)

    @property
    def start(self) -> int | None:
        """Its offset in the text that was parsed, or by `TokenRange`. None if it is unknown."""
        place = self._place()
        return place[0] if place else None

    @property
    def end(self) -> int | None:
        """The offset after its last character, so that `text[start:end]` is the word."""
        place = self._place()
        return place[1] if place else None

    def _place(self) -> Range | None:
        if hasattr(self, "_range"):
            return self._range
        from udgraph.conllu.ranges import token_ranges

        if hasattr(self, "_sentence"):
            for token in self._sentence.multiword_tokens:
                if token.first <= self.id <= token.last:
                    words = self._sentence.words[token.first - 1 : token.last]
                    return token_ranges(token, words)[self.id - token.first]
        return token_ranges(self, [self])[0]

    @property
    def parent(self) -> "Word | None":
        """The word above this one in the tree. The root has none, nor has an unparsed word."""
        words = self._linked_sentence().words
        return words[self.head - 1] if self.head > 0 else None

    @property
    def children(self) -> list["Word"]:
        """The words that hang from this one in the tree, in the order of the sentence."""
        return [word for word in self._linked_sentence().words if word.head == self.id]

    @property
    def subtree(self) -> list["Word"]:
        """This word and all below it in the tree, in the order of the sentence."""
        from udgraph.conllu.tree import children_of, subtree

        return sorted(subtree(self, children_of(self._linked_sentence())), key=lambda word: word.id)


@dataclass(slots=True)
class EmptyNode(_GraphNode):
    """An elided word, which exists only in the enhanced graph."""

    id: NodeId
    form: str = "_"
    lemma: str = "_"
    upos: str = "_"
    xpos: str = "_"
    feats: str = "_"
    head: str = "_"
    deprel: str = "_"
    deps: str = "_"
    misc: str = "_"
    extra: tuple[str, ...] = ()


@dataclass(slots=True)
class MultiwordToken:
    """A stretch of text, such as "don't", that stands for the words `first` to `last`."""

    first: int
    last: int
    form: str
    lemma: str = "_"
    upos: str = "_"
    xpos: str = "_"
    feats: str = "_"
    head: str = "_"
    deprel: str = "_"
    deps: str = "_"
    misc: str = "_"
    extra: tuple[str, ...] = ()


def link(nodes: list[_GraphNode], sentence: "Sentence") -> None:
    for node in nodes:
        node._sentence = sentence


def format_id(node: NodeId) -> str:
    return f"{node[0]}.{node[1]}" if node[1] else str(node[0])


@lru_cache(maxsize=10_000)
def feature_map(feats: str) -> dict[str, str]:
    """A FEATS cell by name. The result is shared, and must not be changed."""
    return {name: value for name, _, value in (f.partition("=") for f in feats.split("|")) if value}


def attribute(column: str, name: str) -> str:
    """The value of `name` in a FEATS or MISC cell, or the empty string."""
    if name in column:
        for item in column.split("|"):
            key, _, value = item.partition("=")
            if key == name:
                return value
    return ""


def with_attribute(column: str, name: str, value: str) -> str:
    """A MISC cell with `name` set to `value`, or removed if `value` is empty."""
    items = [] if column == "_" else column.split("|")
    items = [item for item in items if not item.startswith(f"{name}=")]
    if value:
        items.append(f"{name}={value}")
    return "|".join(items) or "_"
