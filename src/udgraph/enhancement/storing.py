"""Writes a draft into its sentence, beside the empty nodes that are not gaps."""

from collections import defaultdict

from udgraph.conllu import EmptyNode, NodeId, universal
from udgraph.conllu.graph import deps_cell
from udgraph.conllu.nodes import attribute, format_id, with_attribute
from udgraph.enhancement.draft import TREE, Draft, Link, Node
from udgraph.enhancement.existing.known import Known

EXPLANATION = "EnhancedBy"
KEPT = "kept"
"""The rule of an edge that the sentence had before."""


def reserve_places(draft: Draft) -> None:
    """Let the rules see dropped arguments, so that they give the clause no second one."""
    known = Known(draft.sentence)
    gaps = known.gaps()
    for word in draft.sentence.empty_nodes:
        for head, label in known.incoming[word.id] if word.id not in gaps else ():
            if not head[1] and universal(label) in ("nsubj", "obj", "iobj"):
                Node(word.id, word).attach(draft.nodes[head[0]], label)


def keep_other_nodes(draft: Draft) -> int:
    """Add the empty nodes that are not gaps to a grown draft, with their edges, and count them."""
    if not draft.sentence.empty_nodes:
        return 0
    known = Known(draft.sentence)
    gaps = known.gaps()
    kept = {w.id: Node(w.id, w) for w in draft.sentence.empty_nodes if w.id not in gaps}
    nodes = {node.id: node for node in draft.nodes if not node.id[1]} | kept
    for node in draft.nodes:
        if node.id[1] and (old := known.id_of(node)) in gaps:
            nodes[old] = node
    below = {edge[:2] for edge in known.edges if edge.head in gaps and not edge.dependent[1]}
    for gap, (word, _) in sorted(below):  # Where a gap is not restored, the tree's head stands in.
        if (gap, (draft.sentence.words[word - 1].head, 0)) not in below:
            nodes.setdefault(gap, nodes[word, 0])
    draft.links += [
        Link(nodes[head], nodes[dependent], label, KEPT, label=label)
        for head, dependent, label in known.edges_at(set(kept))
        if head in nodes and dependent in nodes
    ]
    draft.number_empty_nodes(list(kept.values()))
    return len(kept)


def store(draft: Draft, explain: bool, keeps_notes: bool = False) -> None:
    """With `keeps_notes`, what MISC says of the edges that were there before stays."""
    sentence, nodes = draft.sentence, draft.nodes
    empty_nodes = [
        n.word for n in nodes[len(sentence.words) + 1 :] if isinstance(n.word, EmptyNode)
    ]
    sentence.empty_nodes = sorted(empty_nodes, key=lambda node: node.id)
    incoming: dict[Node, list[tuple[NodeId, str]]] = defaultdict(list)
    for link in draft.links:
        incoming[link.dependent].append((link.head.id, link.label))
    records = _explanations(draft.links) if explain else {}
    for node, edges in incoming.items():
        word = node.word
        word.deps = deps_cell(edges)
        if explain or EXPLANATION in word.misc:
            earlier = _still_true(word.misc, word.deps) if keeps_notes else []
            notes = ",".join([*earlier, *records.get(node, ())])
            word.misc = with_attribute(word.misc, EXPLANATION, notes)
    draft.release()
    if sentence.columns:
        sentence.add_columns("DEPS", *["MISC"] * explain)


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
