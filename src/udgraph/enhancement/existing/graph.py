"""The graph that a sentence has already, and the empty nodes of it that a new graph keeps."""

from collections import defaultdict

from udgraph.conllu import Edge, NodeId, Sentence, universal
from udgraph.conllu.graph import readable_edges
from udgraph.enhancement.draft import KEPT, Draft, Link, Node
from udgraph.enhancement.rules.relative import REF

_ARGUMENTS = frozenset({"nsubj", "csubj", "obj", "iobj", "obl"})


class ExistingGraph:
    """It answers in terms of a draft, whose empty nodes may have other IDs."""

    def __init__(self, sentence: Sentence) -> None:
        self.sentence = sentence
        self.edges = readable_edges(sentence)
        self.incoming: dict[NodeId, list[tuple[NodeId, str]]] = defaultdict(list)
        for head, dependent, label in self.edges:
            self.incoming[dependent].append((head, label))

    def has_nodes_of(self, link: Link) -> bool:
        return None not in (self.id_of(link.head), self.id_of(link.dependent))

    def label(self, link: Link) -> str | None:
        """The label between a link's nodes; of several, one with the link's relation."""
        head, dependent = self.id_of(link.head), self.id_of(link.dependent)
        edges = self.incoming.get(dependent, ()) if dependent else ()
        found = [
            label for h, label in edges if h == head and (label == REF) == (link.deprel == REF)
        ]
        alike = (label for label in found if universal(label) == universal(link.deprel))
        return next(alike, found[0]) if found else None

    def empty_head(self, word: NodeId) -> tuple[NodeId, str] | None:
        return next(((head, label) for head, label in self.incoming[word] if head[1]), None)

    def id_of(self, node: Node) -> NodeId | None:
        """An empty node of the draft is the one here that governs its dependents."""
        if not node.id[1]:
            return node.id
        edges = (self.empty_head(child.id) for child in node.children if not child.id[1])
        return next((edge[0] for edge in edges if edge), None)

    def gaps(self) -> set[NodeId]:
        """The empty nodes for elided words. Others stand for such things as dropped subjects."""
        nodes = self.sentence.empty_nodes
        promoted = {word.head for word in self.sentence.words if universal(word.deprel) == "orphan"}
        heads = {edge.head for edge in self.edges}
        gaps = [n.id for n in nodes if "CopyOf=" in n.misc or (n.upos == "VERB" and n.id in heads)]
        for word in self.sentence.words:
            above = [head for head, _ in self.incoming[word.id, 0]]
            if word.id in promoted or (word.head, 0) not in above:
                gaps += [
                    head for head, label in self.incoming[word.id, 0] if head[1] and label != REF
                ]
        found = set(gaps)
        for gap in gaps:
            for head, _ in self.incoming[gap]:
                if head[1] and head not in found:
                    found.add(head)
                    gaps.append(head)
        return found | {node.id for node in nodes if self._is_part(node.id, found)}

    def _is_part(self, node: NodeId, gaps: set[NodeId]) -> bool:
        """Whether an empty node is one more word of a gap, such as its auxiliary."""
        edges = self.incoming[node]
        return bool(edges) and all(h in gaps and universal(r) not in _ARGUMENTS for h, r in edges)

    def edges_at(self, nodes: set[NodeId]) -> list[Edge]:
        return [edge for edge in self.edges if edge.head in nodes or edge.dependent in nodes]


def reserve_places(draft: Draft) -> None:
    """Let the rules see dropped arguments, so that they give the clause no second one."""
    graph = ExistingGraph(draft.sentence)
    gaps = graph.gaps()
    for word in (word for word in draft.sentence.empty_nodes if word.id not in gaps):
        for head, label in graph.incoming[word.id]:
            if not head[1] and universal(label) in ("nsubj", "obj", "iobj"):
                Node(word.id, word).attach(draft.nodes[head[0]], label)


def keep_other_nodes(draft: Draft) -> int:
    """Add the empty nodes that are not gaps to a grown draft, with their edges, and count them."""
    if not draft.sentence.empty_nodes:
        return 0
    draft.spell_out(draft.nodes)
    graph = ExistingGraph(draft.sentence)
    gaps = graph.gaps()
    kept = {w.id: Node(w.id, w) for w in draft.sentence.empty_nodes if w.id not in gaps}
    nodes = {node.id: node for node in draft.nodes if not node.id[1]} | kept
    for node in draft.nodes:
        if node.id[1] and (old := graph.id_of(node)) in gaps:
            nodes[old] = node
    below = {edge[:2] for edge in graph.edges if edge.head in gaps and not edge.dependent[1]}
    for gap, (word, _) in sorted(below):  # Where a gap is not restored, the tree's head stands in.
        if (gap, (draft.sentence.words[word - 1].head, 0)) not in below:
            nodes.setdefault(gap, nodes[word, 0])
    draft.links += [
        Link(nodes[head], nodes[dependent], label, KEPT, label=label)
        for head, dependent, label in graph.edges_at(set(kept))
        if head in nodes and dependent in nodes
    ]
    draft.number_empty_nodes(list(kept.values()))
    return len(kept)
