"""Collapses the empty nodes of an enhanced graph, as the IWPT shared tasks did for scoring."""

from functools import lru_cache

from udgraph.conllu import Graph, Sentence
from udgraph.conllu.graph import Edge
from udgraph.errors import LimitError

CollapsedEdge = tuple[int, int, str]
"""An edge between two words: the place of its head, that of its dependent, and its label."""

_MOST_PATHS = 100_000
_OUT_OF_RANGE = 10**9


def collapse(sentence: Sentence) -> list[CollapsedEdge]:
    """The graph's edges, with each path through empty nodes as one, such as `conj>nsubj`."""
    if not sentence.empty_nodes:
        found = [(h, word.id, label) for word in sentence.words for h, label in _cell(word.deps)]
        if not found or max(found)[0] <= len(sentence.words):
            return found
    return [edge for edge, _ in collapsed_paths(sentence)]


def collapsed_paths(sentence: Sentence) -> list[tuple[CollapsedEdge, tuple[Edge, ...]]]:
    """Each collapsed edge, with the edges of the graph that it stands for, from the top."""
    graph = Graph.of(sentence)
    paths: list[tuple[Edge, ...]] = [(edge,) for edge in graph.edges if not edge.dependent[1]]
    for path in paths:
        if len(paths) > _MOST_PATHS:
            message = "too many paths run through its empty nodes. Check their edges."
            raise sentence.error(message, kind=LimitError)
        if path[0].head[1]:
            passed = {edge.head for edge in path}
            paths += [(e, *path) for e in graph.incoming(path[0].head) if e.head not in passed]
    return [
        ((path[0].head[0], path[-1].dependent[0], ">".join([e.label for e in path])), path)
        for path in paths
        if not path[0].head[1]
    ]


@lru_cache(maxsize=20_000)
def _cell(deps: str) -> list[tuple[int, str]]:
    """A plain DEPS cell. Anything else gets a head out of range, and so the careful reading."""
    items = (item.partition(":") for item in deps.split("|") if deps != "_")
    return [
        (int(head) if head.isdecimal() and label and len(head) < 9 else _OUT_OF_RANGE, label)
        for head, _, label in items
    ]
