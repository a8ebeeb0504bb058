"""The way from a node to its neighbours, in the tree and in the enhanced graph."""

from typing import TYPE_CHECKING, NamedTuple

from udgraph.errors import UdgraphError

if TYPE_CHECKING:
    from udgraph.conllu.nodes import EmptyNode, Word
    from udgraph.conllu.sentence import Sentence


class Dependency(NamedTuple):
    """An edge of the enhanced graph. Its `head` is None if it comes from the root."""

    head: "Word | EmptyNode | None"
    dependent: "Word | EmptyNode"
    label: str


class GraphNode:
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

        sentence = self._home()
        nodes = dict(sentence.nodes())
        return [
            Dependency(nodes.get(head), nodes[dependent], label)
            for head, dependent, label in enhanced_edges(sentence)
        ]

    def _home(self) -> "Sentence":
        if not hasattr(self, "_sentence"):
            raise UdgraphError(
                "this word knows no sentence. Give it to Sentence(...), or, if you added it to "
                "one later, call that sentence's linked()."
            )
        return self._sentence


def link(nodes: list[GraphNode], sentence: "Sentence") -> None:
    for node in nodes:
        node._sentence = sentence
