"""Adds enhancements to existing graphs, and keeps the edges that they have."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from udgraph.conllu import NodeId, Sentence, universal
from udgraph.conllu.graph import enhanced_edges, has_graph
from udgraph.enhancement.draft import KEPT, TREE, Draft, Link, Node
from udgraph.enhancement.existing.graph import ExistingGraph
from udgraph.enhancement.rules import ENHANCEMENT_OF
from udgraph.enhancement.rules.case import MARKED
from udgraph.enhancement.rules.gapping import REMNANT
from udgraph.enhancement.rules.relative import PREDICATE, REF

if TYPE_CHECKING:
    from udgraph.enhancement.enhancer import Enhancer


@dataclass(eq=False)
class _Addition:
    draft: Draft
    graph: ExistingGraph
    has_new_gaps: bool
    basic: set[str]
    """The labels of its tree."""
    new: list[Link] = field(default_factory=list)

    def is_extensible(self, label: str) -> bool:
        return universal(label) in MARKED and (":" not in label or label in self.basic)


def added_to(
    sentences: Sequence[Sentence], wanted: frozenset[str], enhancer: "Enhancer"
) -> list[Draft]:
    """The rules run with each graph as the judge of its edges, so that new ones build on those."""
    additions = {a.draft: a for a in (_start(sentence, wanted) for sentence in sentences)}

    def judge(candidates: list[tuple[Draft, Link]]) -> list[bool]:
        there = {link for draft, link in candidates if additions[draft].graph.label(link)}
        undecided = [
            (draft, link)
            for draft, link in candidates
            if link not in there and _is_wanted(link, additions[draft], wanted)
        ]
        for (draft, link), is_right in zip(undecided, enhancer.judge(undecided), strict=True):
            if is_right:
                additions[draft].new.append(link)
                there.add(link)
        return [link in there for _, link in candidates]

    enhancer.apply_rules(list(additions), judge)
    with_case = {
        addition: "case" in wanted or _has_case(addition) for addition in additions.values()
    }
    if "case" in wanted:
        for addition in additions.values():
            _include_old_edges(addition)
    for choice in (True, False):
        enhancer.label([a.draft for a in with_case if with_case[a] == choice], choice)
    for addition in additions.values():
        _merge(addition, "case" in wanted)
    return list(additions)


def _start(sentence: Sentence, wanted: frozenset[str]) -> _Addition:
    if not has_graph(sentence):
        for word in sentence.words:
            word.deps = f"{word.head}:{word.deprel}"
    enhanced_edges(sentence)  # An edge that cannot be read is refused, and not lost.
    draft, graph = Draft.of(sentence), ExistingGraph(sentence)
    has_gaps = bool(sentence.empty_nodes and graph.gaps())
    has_orphans = any(universal(edge.label) == "orphan" for edge in graph.edges)
    is_new = "gapping" in wanted and has_orphans and not has_gaps
    draft.keeps_orphans = not has_gaps and not is_new
    return _Addition(draft, graph, is_new, {word.deprel for word in sentence.words})


def _is_wanted(link: Link, addition: _Addition, wanted: frozenset[str]) -> bool:
    enhancement = ENHANCEMENT_OF[link.rule]
    if enhancement == "gapping":
        return addition.has_new_gaps
    return enhancement in wanted and (addition.has_new_gaps or addition.graph.has_nodes_of(link))


def _has_case(addition: _Addition) -> bool:
    labels = {edge.label for edge in addition.graph.edges if universal(edge.label) in MARKED}
    return not all(map(addition.is_extensible, labels))


def _include_old_edges(addition: _Addition) -> None:
    """Edges that no rule proposes need a label too."""
    draft = addition.draft
    pairs = {(link.head.id, link.dependent.id) for link in draft.links}
    draft.links += [
        Link(draft.nodes[head[0]], draft.nodes[dependent[0]], label)
        for head, dependent, label in addition.graph.edges
        if (head, dependent) not in pairs and not head[1] and not dependent[1]
        if addition.is_extensible(label)
    ]


def _merge(addition: _Addition, extends_labels: bool) -> None:
    """Leave the draft with the graph's old edges and nodes, and the new ones."""
    draft, count = addition.draft, len(addition.draft.sentence.words) + 1
    old_nodes = [Node(word.id, word) for word in draft.sentence.empty_nodes]
    nodes = {node.id: node for node in (*draft.nodes[:count], *old_nodes)}
    # By their ends, since labelling doubles an edge whose markers are coordinated.
    accepted = {(link.head, link.dependent, link.rule) for link in addition.new}
    new = [
        link
        for link in draft.links
        if (link.head, link.dependent, link.rule) in accepted
        or (addition.has_new_gaps and _is_of_gap(link))
    ]
    links = list(_old_edges(addition, nodes, new, extends_labels))
    if not addition.has_new_gaps:
        for link in new:
            link.bearer = link.bearer or link.dependent
            ends = (
                nodes[addition.graph.id_of(node) or node.id] for node in (link.head, link.dependent)
            )
            link.head, link.dependent = ends
        del draft.nodes[count:]
    taken = {(link.head, link.dependent, link.label == REF) for link in links}
    draft.links = links + [k for k in new if (k.head, k.dependent, k.label == REF) not in taken]
    draft.number_empty_nodes(old_nodes)


def _old_edges(
    addition: _Addition, nodes: dict[NodeId, Node], new: list[Link], extends_labels: bool
) -> Iterator[Link]:
    """All but the edges of the tree that a new `ref` or a new gap replaces."""
    graph = addition.graph
    copies = _promoted(addition.draft) if addition.has_new_gaps else {}
    moved = {k.dependent.id for k in new if k.deprel == REF or k.rule == PREDICATE or _is_of_gap(k)}
    grown = defaultdict(list)
    for link in (link for link in addition.draft.links if link.deprel != REF):
        grown[graph.id_of(link.head), graph.id_of(link.dependent)].append(link)
    for head, dependent, label in graph.edges:
        alike, is_basic = grown[head, dependent], (nodes[dependent].word.head, 0) == head
        if is_basic and dependent in moved and not alike and dependent not in copies:
            continue
        is_inside = is_basic and dependent not in copies
        governor = nodes[head] if is_inside else copies.get(head, nodes[head])
        if not is_basic and head in copies and universal(label) in governor.roles:
            continue  # What the promoted word shared is now a remnant's place.
        node = copies.get(dependent, nodes[dependent])
        longer = [link for link in alike if link.label.startswith(f"{label}:")]
        if extends_labels and longer and addition.is_extensible(label):
            for link in longer:
                bearer = link.bearer or link.dependent
                yield replace(link, head=governor, dependent=node, rule=TREE, bearer=bearer)
        else:
            yield Link(governor, node, label, KEPT, label=label)


def _is_of_gap(link: Link) -> bool:
    """Whether an edge is one of the tree's, as its restored gaps have changed them."""
    return link.source is None and bool(link.head.id[1] or link.dependent.id[1])


def _promoted(draft: Draft) -> dict[NodeId, Node]:
    """For each word that stood for a gap, the empty node that takes over its edges."""
    copies = {}
    for link in draft.links:
        if link.rule == REMNANT and universal(link.dependent.word.deprel) != "orphan":
            copy = link.head
            while copy.relation == "xcomp" and copy.head.id[1]:
                copy = copy.head
            copies[link.dependent.id] = copy
    return copies
