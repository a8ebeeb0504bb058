"""A sentence's graph in NetworkX."""

from typing import Any

from udgraph.conllu import Sentence
from udgraph.conllu.graph import basic_edges, enhanced_edges
from udgraph.conllu.nodes import format_id
from udgraph.conllu.tree import check_tree
from udgraph.errors import require_extra


def to_networkx(sentence: Sentence) -> Any:
    """A `MultiDiGraph` of the enhanced graph, or of the tree if there is none.

    Nodes are CoNLL-U IDs as strings, with `"0"` for the root. Each edge has a `label`.
    """
    require_extra("networkx", "to_networkx", "networkx")
    import networkx

    check_tree(sentence)
    graph = networkx.MultiDiGraph(text=sentence.text)
    graph.add_node("0")
    for node, word in sentence.nodes():
        graph.add_node(
            format_id(node), form=word.form, lemma=word.lemma, upos=word.upos, feats=word.feats
        )
    for head, dependent, label in enhanced_edges(sentence) or basic_edges(sentence):
        graph.add_edge(format_id(head), format_id(dependent), label=label)
    return graph
