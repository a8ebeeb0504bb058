"""Collapses the empty nodes of an enhanced graph, as the IWPT shared tasks did for scoring."""

import re
from functools import lru_cache
from math import inf

from udgraph.conllu import Graph, Sentence
from udgraph.conllu.graph import Edge, has_edges
from udgraph.conllu.table import WordTable
from udgraph.errors import LimitError

CollapsedEdge = tuple[int, int, str]
"""An edge between two words: the place of its head, that of its dependent, and its label."""

_MOST_PATHS = 100_000
_HEAD_OF_EDGE = re.compile(r"(?:^|\|)([0-9]{1,9}):[^|]")


def collapsed_cells(table: WordTable) -> list[str]:
    """Each word's DEPS in the collapsed graph. A cell that cannot be read raises its error."""
    cells = table.deps
    last_head = max(map(_last_head, cells)) if has_edges(cells) else 0
    if not table.empty_nodes and last_head <= len(cells):
        return cells
    items: list[list[str]] = [[] for _ in cells]
    for head, dependent, label in collapse(table.sentence):
        items[dependent - 1].append(f"{head}:{label}")
    return ["|".join(edges) or "_" for edges in items]


def collapse(sentence: Sentence) -> list[CollapsedEdge]:
    """The graph's edges, with each path through empty nodes as one, such as `conj>nsubj`."""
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


@lru_cache(maxsize=4000)
def _last_head(deps: str) -> float:
    """Infinite unless every edge of the cell comes from the root or from a word."""
    if deps == "_":
        return 0
    heads = _HEAD_OF_EDGE.findall(deps)
    return max(map(int, heads)) if len(heads) > deps.count("|") else inf
