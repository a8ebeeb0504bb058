"""The data model, and CoNLL-U in and out."""

from udgraph.conllu.graph import ROOT, Edge, Graph
from udgraph.conllu.nodes import NO_HEAD, Dependency, EmptyNode, MultiwordToken, NodeId, Word
from udgraph.conllu.reader import read
from udgraph.conllu.sentence import Sentence
from udgraph.conllu.tree import check_tree, universal
from udgraph.conllu.writer import to_conllu, write

__all__ = [
    "NO_HEAD",
    "ROOT",
    "Dependency",
    "Edge",
    "EmptyNode",
    "Graph",
    "MultiwordToken",
    "NodeId",
    "Sentence",
    "Word",
    "check_tree",
    "read",
    "to_conllu",
    "universal",
    "write",
]
