"""A predicate's arguments as its graph has them, before any is inferred or spelled."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from udgraph.conllu import Edge, NodeId, Word, universal
from udgraph.framing.roles import COMPLEMENT, role_of
from udgraph.framing.syntax import SUBJECTS, Syntax, node_of

_NOUNS = frozenset({"NOUN", "PROPN", "PRON", "NUM", "SYM"})
_MEASURES = frozenset({"obl:npmod", "obl:unmarked"})


class Slot(NamedTuple):
    label: str
    node: NodeId
    markers: Sequence[Word] = ()
    inferred: bool = False
    words: Sequence[Word] = ()
    """Those of a quotation, which no subtree gives."""

    @property
    def relation(self) -> str:
        return universal(self.label)


def graph_slots(syntax: Syntax, predicate: NodeId) -> list[Slot]:
    edges: dict[NodeId, Edge] = {}
    for edge in syntax.graph.outgoing(predicate):
        if role_of(edge.label) and not _is_no_argument(syntax, edge):
            edges.setdefault(edge.dependent, edge)
    slots = []
    for node, edge in edges.items():
        first = syntax.first_conjunct(node)
        if first != node and first in edges and is_clause(syntax, edges[first].label, first):
            continue  # One complement holds all its conjuncts.
        slots.append(Slot(edge.label, node, _markers(syntax, edge)))
        for conjunct in _unshared_conjuncts(syntax, edge):
            markers = syntax.markers(conjunct, "case") or slots[-1].markers
            slots.append(Slot(edge.label, conjunct, markers, inferred=True))
    return slots


def is_clause(syntax: Syntax, label: str, node: NodeId) -> bool:
    """Whether an argument's conjuncts belong to it. Nouns are an argument each."""
    is_noun = syntax.nodes[node].upos in _NOUNS and not syntax.own(node, "cop", *SUBJECTS)
    return role_of(label) == COMPLEMENT and not (is_noun and universal(label) == "xcomp")


def is_measure(syntax: Syntax, word: Word) -> bool:
    """As in "five years old", where it is a part of the attribute."""
    if word.deprel not in _MEASURES or syntax.words[word.head - 1].upos not in ("ADJ", "ADV"):
        return False
    return max(member.id for member in syntax.subtree(word)) == word.head - 1


def outer_subjects(syntax: Syntax, node: NodeId) -> list[Edge]:
    """As in "the aim is to win", where it is the copula's subject and not that of "win"."""
    edges = syntax.graph.outgoing(node) if syntax.auxiliaries(node) else []
    return [edge for edge in edges if edge.label.split(":")[1:2] == ["outer"]]


def stranded_adposition(syntax: Syntax, predicate: NodeId) -> Word | None:
    """As in "the town Ann lives in"."""
    bare = (word for word in syntax.own(predicate, "obl") if word.upos == "ADP")
    return next((word for word in bare if not syntax.own(node_of(word), "case", "det")), None)


def _is_no_argument(syntax: Syntax, edge: Edge) -> bool:
    copulas = syntax.own(edge.head, "cop") or syntax.own(syntax.first_conjunct(edge.head), "cop")
    if ":outer" in edge.label and copulas:
        return True
    word = syntax.word(edge.dependent)
    if word is None:
        return False
    is_stranded = word is stranded_adposition(syntax, edge.head) if word.upos == "ADP" else False
    return is_stranded or is_measure(syntax, word) or _is_second_gap(syntax, edge)


def _is_second_gap(syntax: Syntax, edge: Edge) -> bool:
    """An antecedent plays one part in its clause, though the graph may offer it a second."""
    if edge.label != "obl" or not syntax.is_within(edge.head, edge.dependent):
        return False
    above = syntax.words[edge.head[0] - 1].head, 0
    has_part = Edge(above, edge.dependent, "obj") in syntax.graph.incoming(edge.dependent)
    is_in_clause = syntax.is_within(above, edge.dependent) if above[0] else False
    return has_part and is_in_clause and not stranded_adposition(syntax, edge.head)


def _markers(syntax: Syntax, edge: Edge) -> list[Word]:
    node, relation = edge.dependent, universal(edge.label)
    if relation in ("ccomp", "xcomp", "csubj"):
        is_open = relation == "xcomp" and not syntax.own(node, "cop")  # "regard it as safe"
        return clause_markers(syntax, node) or (syntax.markers(node, "case") if is_open else [])
    if syntax.is_within(edge.head, node):
        return _antecedents_markers(syntax, edge) if relation == "obl" else []
    first = syntax.first_conjunct(node)
    if syntax.relation(first) != relation and relation != "obl":
        return []  # Its adposition belongs to its other role: "shouted to Bob to stop".
    return syntax.markers(node, "case") or syntax.markers(first, "case")


def clause_markers(syntax: Syntax, node: NodeId) -> list[Word]:
    """Those at its edges. The "to" of "what to do" stays within the clause."""
    children = () if node[1] else syntax.children[node[0]]
    others = (w.id for w in children if universal(w.deprel) not in ("mark", "punct", "cc"))
    inside = min(others, default=node[0])
    return [word for word in syntax.markers(node, "mark") if not inside < word.id < node[0]]


def _antecedents_markers(syntax: Syntax, edge: Edge) -> list[Word]:
    """Those of the relativiser, since the noun's own belong to the clause above."""
    if stranded := stranded_adposition(syntax, edge.head):
        return [stranded]
    for clause in dict.fromkeys((edge.head, syntax.first_conjunct(edge.head))):
        for word in syntax.own(clause, "obl"):
            if any(e.label == "ref" for e in syntax.graph.incoming(node_of(word))):
                return syntax.markers(node_of(word), "case")
    return []


def _unshared_conjuncts(syntax: Syntax, edge: Edge) -> Iterator[NodeId]:
    """Coordinated nouns to which the graph does not extend an edge of the tree."""
    word = syntax.word(edge.dependent)
    top = word and syntax.word(syntax.first_conjunct(edge.dependent))
    if top and (top.head, 0) == edge.head and not is_clause(syntax, edge.label, edge.dependent):
        for node in map(node_of, syntax.own(edge.dependent, "conj")):
            is_noun = syntax.nodes[node].upos in _NOUNS and not syntax.own(node, "orphan", "cop")
            if is_noun and (edge.head, node) not in syntax.pairs:
                yield node
