"""A graph in the making: nodes that know their place in the tree, and the edges so far."""

from dataclasses import dataclass, field
from functools import cached_property

from udgraph.conllu import ROOT, EmptyNode, NodeId, Sentence, Word, universal
from udgraph.conllu.nodes import feature_map

TREE = "tree"
"""The rule of an edge that is copied from the basic tree."""
SUBJECTS = frozenset({"nsubj", "csubj"})

_ROOT_WORD = Word(0, "")
_NO_ROLES: dict[str, list["Node"]] = {}


class Node:
    """A word or an empty node in the tree, once its gaps are restored."""

    # Few nodes have any of these, so the class holds the defaults.
    roles: dict[str, list["Node"]] = _NO_ROLES
    """The dependents, by their relation without subtypes."""
    antecedent: "Node | None" = None
    """For a relativiser, the word that it refers to."""
    has_relativiser = False
    controller = ""
    """For an `xcomp`, whether a `subject` or an `object` has become its subject."""
    original: "Node | None" = None
    """For an empty node, the predicate that it copies."""
    copies: tuple["Node", ...] = ()

    def __init__(self, node_id: NodeId, word: Word | EmptyNode) -> None:
        self.id = node_id
        self.word = word
        self.head = self
        self.deprel = self.relation = ""
        self.place = node_id[0]

    @property
    def feats(self) -> dict[str, str]:
        return feature_map(self.word.feats)

    @property
    def lemma(self) -> str:
        return (self.word.form if self.word.lemma == "_" else self.word.lemma).lower()

    @property
    def children(self) -> list["Node"]:
        nodes = [child for group in self.roles.values() for child in group]
        return sorted(nodes, key=lambda node: node.id)

    @cached_property
    def marked_conjuncts(self) -> list["Node"]:
        """The conjuncts that have a conjunction. Ask only once the gaps are restored."""
        return [node for node in self.roles.get("conj", ()) if "cc" in node.roles]

    @property
    def has_subject(self) -> bool:
        return "nsubj" in self.roles or "csubj" in self.roles

    @property
    def is_passive(self) -> bool:
        if self.original:
            return self.original.is_passive
        auxiliaries = self.roles.get("aux", ())
        return "Voice=Pass" in self.word.feats or any(a.deprel == "aux:pass" for a in auxiliaries)

    def attach(self, head: "Node", deprel: str) -> None:
        self.head, self.deprel = head, deprel
        self.relation = relation = universal(deprel)
        if head.roles is _NO_ROLES:
            head.roles = {relation: [self]}
        else:
            head.roles.setdefault(relation, []).append(self)

    def move(self, head: "Node", deprel: str) -> None:
        siblings = self.head.roles[self.relation]
        siblings.remove(self)
        if not siblings:
            del self.head.roles[self.relation]
        self.attach(head, deprel)


@dataclass(slots=True, eq=False)
class Link:
    """An edge of the graph, or a candidate for one."""

    head: Node
    dependent: Node
    deprel: str
    """Its relation and subtype, before a label is chosen."""
    rule: str = TREE
    source: "Link | None" = None
    """The edge from which the rule derived it."""
    bearer: Node | None = None
    """The node whose marker and case go into the label, if not the dependent."""
    probability: float = 1.0
    label: str = ""

    @property
    def kind(self) -> str:
        """The class by which a profile knows whether its treebank has such edges at all."""
        return f"{self.rule} {universal((self.source or self).deprel)}"


@dataclass(slots=True, eq=False)
class Draft:
    sentence: Sentence
    nodes: list[Node]
    """The root, then each word at its id, then the empty nodes."""
    links: list[Link] = field(default_factory=list)

    @classmethod
    def of(cls, sentence: Sentence) -> "Draft":
        nodes = [Node(ROOT, _ROOT_WORD), *[Node((word.id, 0), word) for word in sentence.words]]
        for word in sentence.words:
            deprel = word.deprel
            if not word.head or deprel[:4] == "root":  # Parsers misplace this label.
                deprel = "dep" if word.head else "root"
            nodes[word.id].attach(nodes[word.head], deprel)
        return cls(sentence, nodes)
