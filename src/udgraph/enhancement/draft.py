"""A graph in the making: nodes that know their place in the tree, and the edges so far."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field

from udgraph.conllu import ROOT, EmptyNode, NodeId, Sentence, Word, universal
from udgraph.conllu.graph import deps_cell
from udgraph.conllu.nodes import NUMERALS, attribute, feature_map, format_id, with_attribute

TREE = "tree"
"""The rule of an edge that is copied from the basic tree."""
KEPT = "kept"
"""The rule of an edge that the sentence had before."""
EXPLANATION = "EnhancedBy"
"""The attribute of MISC that names the rule of each edge."""
SUBJECTS = frozenset({"nsubj", "csubj"})
NOMINALS = frozenset({"NOUN", "PROPN", "PRON", "NUM", "SYM", "X", "DET"})

_ROOT_WORD = Word(0, "")
_NO_ROLES: dict[str, list["Node"]] = {}


class Node:
    """A word or an empty node in the tree, once its gaps are restored."""

    __slots__ = (
        *("id", "word", "place", "head", "deprel", "relation", "roles", "is_implied"),
        *("antecedent", "has_relativiser", "controller", "original", "copies", "replaced"),
        "_marked_conjuncts",
    )

    def __init__(self, node_id: NodeId, word: Word | EmptyNode) -> None:
        self.id = node_id
        self.word = word
        self.place = node_id[0]
        self.head = self
        self.deprel = self.relation = ""
        self.roles = _NO_ROLES
        """The dependents, by their relation without subtypes."""
        self.is_implied = False
        """Whether the graph repeats its basic edge, though the draft has no link for that."""
        self.antecedent: Node | None = None
        """For a relativiser, the word that it refers to."""
        self.has_relativiser = False
        self.controller = ""
        """For an `xcomp`, whether a `subject` or an `object` has become its subject."""
        self.original: Node | None = None
        """For an empty node, the predicate that it copies."""
        self.copies: tuple[Node, ...] = ()
        self.replaced: tuple[Node, ...] = ()
        """For an empty node, the phrases of the full clause that its remnants stand in for."""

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

    @property
    def marked_conjuncts(self) -> list["Node"]:
        """The conjuncts that have a conjunction. Ask only once the gaps are restored."""
        if not hasattr(self, "_marked_conjuncts"):
            self._marked_conjuncts = [n for n in self.roles.get("conj", ()) if "cc" in n.roles]
        return self._marked_conjuncts

    @property
    def has_subject(self) -> bool:
        return "nsubj" in self.roles or "csubj" in self.roles

    @property
    def is_predicate(self) -> bool:
        return self.word.upos in ("VERB", "AUX") or "cop" in self.roles or self.has_subject

    @property
    def first_conjunct(self) -> "Node":
        node = self
        while node.relation == "conj":
            node = node.head
        return node

    def phrase(self, without: Container[str] = ()) -> list["Node"]:
        """This node and all below it, except its dependents of the relations `without`."""
        nodes = [n for role, group in self.roles.items() if role not in without for n in group]
        for node in nodes:
            for group in node.roles.values():
                nodes += group
        return [self, *nodes]

    def lemma_of(self, relation: str) -> str:
        """That of the first dependent with this relation, if there is one."""
        return self.roles[relation][0].lemma if relation in self.roles else ""

    @property
    def is_passive(self) -> bool:
        if self.original:
            return self.original.is_passive
        if "Voice=Pass" in self.word.feats:
            return True
        return "aux" in self.roles and "aux:pass" in [node.deprel for node in self.roles["aux"]]

    def attach(self, head: "Node", deprel: str) -> None:
        self.head, self.deprel = head, deprel
        self.relation = relation = universal(deprel)
        if head.roles is _NO_ROLES:
            head.roles = {relation: [self]}
        elif relation in head.roles:
            head.roles[relation].append(self)
        else:
            head.roles[relation] = [self]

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
    marker: Node | None = None
    """Of coordinated markers, the one that this edge is for."""

    @property
    def origin(self) -> "Link":
        """The edge of the tree from which the rules came to this one."""
        link = self
        while link.source:
            link = link.source
        return link

    @property
    def kind(self) -> str:
        """The class by which a profile knows whether its treebank has such edges at all."""
        return f"{self.rule} {universal((self.source or self).deprel)}"


@dataclass(slots=True, eq=False)
class Draft:
    sentence: Sentence
    nodes: list[Node]
    """The root, then each word at its id, then the empty nodes."""
    relations: set[str]
    """Those of the nodes, without subtypes, and `gap` once one is restored."""
    links: list[Link] = field(default_factory=list)
    """The edges, but for those of the nodes that are `is_implied`."""
    rejected: list[Link] = field(default_factory=list)
    holders: dict[tuple[Node, str], set[Node]] | None = None
    """By clause and function, who has it. It is filled when first needed."""
    keeps_orphans: bool = False
    """Whether to leave this sentence's gaps alone, whatever the profile does."""

    @classmethod
    def of(cls, sentence: Sentence) -> "Draft":
        nodes = [Node(ROOT, _ROOT_WORD), *[Node((word.id, 0), word) for word in sentence.words]]
        for word in sentence.words:
            deprel = word.deprel
            if not word.head or ("root" in deprel and universal(deprel) == "root"):
                deprel = "dep" if word.head else "root"  # Parsers misplace this label.
            nodes[word.id].attach(nodes[word.head], deprel)
        return cls(sentence, nodes, {node.relation for node in nodes})

    def spell_out(self, nodes: Iterable[Node]) -> None:
        """Make a link for the basic edge of each of these nodes, where that was implied."""
        for node in nodes:
            if node.is_implied:
                node.is_implied = False
                self.links.append(Link(node.head, node, node.deprel, label=node.deprel))

    def number_empty_nodes(self, before: Sequence[Node] = ()) -> None:
        """Those added `before` come first at each place, and so mostly keep their ids."""
        first = len(self.sentence.words) + 1
        self.nodes[first:first] = before
        counts: Counter[int] = Counter()
        for node in self.nodes[first:]:
            assert isinstance(node.word, EmptyNode)
            counts[node.place] += 1
            node.id = node.word.id = (node.place, counts[node.place])

    def store(self, explain: bool, keeps_notes: bool = False) -> None:
        """Write the graph into its sentence. `keeps_notes` spares what MISC says of old edges."""
        sentence, nodes = self.sentence, self.nodes
        if sentence.empty_nodes or len(nodes) > len(sentence.words) + 1:
            empty_nodes = [node.word for node in nodes if isinstance(node.word, EmptyNode)]
            sentence.empty_nodes = sorted(empty_nodes, key=lambda node: node.id)
        incoming: dict[Node, list[Link]] = {}
        for link in self.links:
            incoming.setdefault(link.dependent, []).append(link)
        records = _explanations(self.links) if explain else {}
        numeral = NUMERALS.get
        for node in nodes:
            word = node.word
            if node.is_implied:
                word.deps = f"{numeral(node.head.place) or node.head.place}:{node.deprel}"
            elif (links := incoming.get(node)) is None:
                continue
            elif len(links) == 1 and not links[0].head.id[1]:
                word.deps = f"{links[0].head.place}:{links[0].label}"
            else:
                word.deps = deps_cell([(link.head.id, link.label) for link in links])
            if explain or EXPLANATION in word.misc:
                earlier = _still_true(word.misc, word.deps) if keeps_notes else []
                notes = ",".join([*earlier, *records.get(node, ())])
                word.misc = with_attribute(word.misc, EXPLANATION, notes)
        self.release()
        if sentence.columns:
            sentence.add_columns("DEPS", *["MISC"] * explain)

    def release(self) -> None:
        """Break the cycles, so that the draft is freed at once and the collector stays idle."""
        for node in self.nodes:
            del node.head
            if node.antecedent or node.original:
                node.antecedent = node.original = None
        self.nodes, self.links = [], []


def _still_true(misc: str, deps: str) -> list[str]:
    notes = attribute(misc, EXPLANATION).split(",")
    return [note for note in notes if note.partition("/")[0] in deps.split("|")]


def _explanations(links: list[Link]) -> dict[Node, list[str]]:
    records = defaultdict(list)
    for link in sorted(links, key=lambda link: (link.head.id, link.label)):
        if link.rule != KEPT and (link.rule != TREE or link.label != link.deprel):
            rule = "case" if link.rule == TREE else link.rule
            edge = f"{format_id(link.head.id)}:{link.label}"
            records[link.dependent].append(f"{edge}/{rule}/{link.probability:.2f}")
    return records
