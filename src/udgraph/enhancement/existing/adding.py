"""Adds enhancements to existing graphs, and keeps the edges that they have."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from udgraph.conllu import NodeId, Sentence, universal
from udgraph.conllu.graph import enhanced_edges, has_graph
from udgraph.enhancement.draft import TREE, Draft, Link, Node
from udgraph.enhancement.existing.known import Known
from udgraph.enhancement.pipeline import Enhancer
from udgraph.enhancement.rules import ENHANCEMENT_OF
from udgraph.enhancement.rules.case import MARKED
from udgraph.enhancement.rules.gapping import REMNANT
from udgraph.enhancement.rules.relative import PREDICATE, REF
from udgraph.enhancement.storing import KEPT


@dataclass(eq=False)
class _Addition:
    draft: Draft
    known: Known
    has_new_gaps: bool
    basic: set[str]
    """The labels of its tree."""
    new: list[Link] = field(default_factory=list)

    def is_extensible(self, label: str) -> bool:
        return universal(label) in MARKED and (":" not in label or label in self.basic)


def added_to(
    sentences: Sequence[Sentence], wanted: frozenset[str], enhancer: Enhancer
) -> list[Draft]:
    """Each graph is grown again with itself as the judge, so that new edges build on its own."""
    additions = {one.draft: one for one in (_start(s, wanted) for s in sentences)}

    def judge(candidates: list[tuple[Draft, Link]]) -> list[bool]:
        there = {link for draft, link in candidates if additions[draft].known.label(link)}
        asked = [
            (draft, link)
            for draft, link in candidates
            if link not in there and _is_wanted(link, additions[draft], wanted)
        ]
        for (draft, link), is_right in zip(asked, enhancer.judge(asked), strict=True):
            if is_right:
                additions[draft].new.append(link)
                there.add(link)
        return [link in there for _, link in candidates]

    enhancer.grow(list(additions), judge)
    with_case = {one: "case" in wanted or _has_case(one) for one in additions.values()}
    for one in additions.values() if "case" in wanted else ():
        _include_own_edges(one)
    for choice in (True, False):
        enhancer.label([one.draft for one in with_case if with_case[one] == choice], choice)
    for one in additions.values():
        _merge(one, "case" in wanted)
    return list(additions)


def _start(sentence: Sentence, wanted: frozenset[str]) -> _Addition:
    if not has_graph(sentence):
        for word in sentence.words:
            word.deps = f"{word.head}:{word.deprel}"
    enhanced_edges(sentence)  # An edge that cannot be read is refused, and not lost.
    draft, known = Draft.of(sentence), Known(sentence)
    has_gaps = bool(sentence.empty_nodes and known.gaps())
    has_orphans = any(universal(edge.label) == "orphan" for edge in known.edges)
    is_new = "gapping" in wanted and has_orphans and not has_gaps
    draft.keeps_orphans = not has_gaps and not is_new
    return _Addition(draft, known, is_new, {word.deprel for word in sentence.words})


def _is_wanted(link: Link, one: _Addition, wanted: frozenset[str]) -> bool:
    enhancement = ENHANCEMENT_OF[link.rule]
    if enhancement == "gapping":
        return one.has_new_gaps
    return enhancement in wanted and (one.has_new_gaps or one.known.knows(link))


def _has_case(one: _Addition) -> bool:
    labels = {edge.label for edge in one.known.edges if universal(edge.label) in MARKED}
    return not all(map(one.is_extensible, labels))


def _include_own_edges(one: _Addition) -> None:
    """Edges that no rule proposes need a label too."""
    draft = one.draft
    pairs = {(link.head.id, link.dependent.id) for link in draft.links}
    draft.links += [
        Link(draft.nodes[head[0]], draft.nodes[dependent[0]], label)
        for head, dependent, label in one.known.edges
        if (head, dependent) not in pairs and not head[1] and not dependent[1]
        if one.is_extensible(label)
    ]


def _merge(one: _Addition, extends_labels: bool) -> None:
    """Leave the draft with the graph's own edges and nodes, and the new ones."""
    draft, count = one.draft, len(one.draft.sentence.words) + 1
    own = [Node(word.id, word) for word in draft.sentence.empty_nodes]
    nodes = {node.id: node for node in (*draft.nodes[:count], *own)}
    # By their ends, since labelling doubles an edge whose markers are coordinated.
    accepted = {(link.head, link.dependent, link.rule) for link in one.new}
    new = [
        link
        for link in draft.links
        if (link.head, link.dependent, link.rule) in accepted
        or (one.has_new_gaps and _is_of_gap(link))
    ]
    links = list(_own_edges(one, nodes, new, extends_labels))
    if not one.has_new_gaps:
        for link in new:
            link.bearer = link.bearer or link.dependent
            ends = (nodes[one.known.id_of(node) or node.id] for node in (link.head, link.dependent))
            link.head, link.dependent = ends
        del draft.nodes[count:]
    taken = {(link.head, link.dependent, link.label == REF) for link in links}
    draft.links = links + [k for k in new if (k.head, k.dependent, k.label == REF) not in taken]
    draft.number_empty_nodes(own)


def _own_edges(
    one: _Addition, nodes: dict[NodeId, Node], new: list[Link], extends_labels: bool
) -> Iterator[Link]:
    """All but the edges of the tree that a new `ref` or a new gap replaces."""
    known = one.known
    copies = _promoted(one.draft) if one.has_new_gaps else {}
    moved = {k.dependent.id for k in new if k.deprel == REF or k.rule == PREDICATE or _is_of_gap(k)}
    grown = defaultdict(list)
    for link in (link for link in one.draft.links if link.deprel != REF):
        grown[known.id_of(link.head), known.id_of(link.dependent)].append(link)
    for head, dependent, label in known.edges:
        alike, is_basic = grown[head, dependent], (nodes[dependent].word.head, 0) == head
        if is_basic and dependent in moved and not alike and dependent not in copies:
            continue
        is_inside = is_basic and dependent not in copies
        governor = nodes[head] if is_inside else copies.get(head, nodes[head])
        if not is_basic and head in copies and universal(label) in governor.roles:
            continue  # What the promoted word shared is now a remnant's place.
        node = copies.get(dependent, nodes[dependent])
        longer = [link for link in alike if link.label.startswith(f"{label}:")]
        if extends_labels and longer and one.is_extensible(label):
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
