"""Where a graph contradicts its tree, as when one was edited and the other was not."""

from collections.abc import Iterator
from typing import NamedTuple

from udgraph.conllu import ROOT, NodeId, Sentence, Word, universal
from udgraph.conllu.nodes import format_id
from udgraph.enhancement.conventions import Conventions
from udgraph.enhancement.existing.graph import ExistingGraph
from udgraph.enhancement.rules.relative import REF

_CORE = frozenset({"nsubj", "obj", "iobj"})


class Misfit(NamedTuple):
    node: NodeId
    reason: str
    wrong: str = ""
    """The edge of DEPS that should go, if one is to blame."""
    missing: str = ""
    """The edge that the tree calls for."""


def misfits(sentence: Sentence, conventions: Conventions) -> list[Misfit]:
    """For a checked tree with a graph. The conventions may let a graph respell a subtype."""
    if not sentence.empty_nodes and all(_repeats_tree(word) for word in sentence.words):
        return []
    graph = ExistingGraph(sentence)
    found = [
        *_unreadable(graph),
        *(m for word in sentence.words for m in _of_word(word, graph, conventions)),
    ]
    return sorted(found, key=lambda misfit: misfit.node) or list(_unreachable(graph))[:1]


def _repeats_tree(word: Word) -> bool:
    edge = f"{word.head}:{word.deprel}"
    return word.deps == edge or (word.deps.startswith(f"{edge}:") and "|" not in word.deps)


def _unreadable(graph: ExistingGraph) -> Iterator[Misfit]:
    for node, word in graph.sentence.nodes():
        edges = graph.incoming[node]
        if word.deps != "_" and (len(edges) <= word.deps.count("|") or node in dict(edges)):
            good = {f"{format_id(head)}:{label}" for head, label in edges if head != node}
            for item in (item for item in word.deps.split("|") if item not in good):
                reason = (
                    f"DEPS of {format_id(node)} has {item}, which is no edge from another node."
                )
                yield Misfit(node, reason, item)


def _of_word(word: Word, graph: ExistingGraph, conventions: Conventions) -> Iterator[Misfit]:
    node, head, due = (word.id, 0), (word.head, 0), f"{word.head}:{word.deprel}"
    edges = graph.incoming[node]
    labels = [label for other, label in edges if other == head]
    spellings = [word.deprel, *conventions.rewrites.get(f"tree {word.deprel}", ())]
    templates = conventions.templates.get(f"tree {universal(word.deprel)}", ())
    spellings += [universal(word.deprel) for template in templates if template.startswith("bare")]
    if any(_extends(label, spelling) for label in labels for spelling in spellings):
        return
    if antecedents := [other for other, label in edges if label == REF]:
        yield from _of_relativiser(word, antecedents, graph)
        return
    if any(other[1] for other, _ in edges):
        return  # It belongs to a gap.
    above = [other for other, label in graph.incoming[head] if label == REF]
    if any(other in above for other, _ in edges):
        return  # The subject of a relativiser has gone to its antecedent.
    if universal(word.deprel) == "orphan" and edges and "orphan" not in word.deps:
        return
    alike = [(other, label) for other, label in edges if _extends(label, word.deprel)]
    blamed = [(head, label) for label in labels] or alike or edges[: len(edges) == 1]
    wrong = f"{format_id(blamed[0][0])}:{blamed[0][1]}" if blamed else ""
    reason = f"word {word.id} has {due} in the tree, but {word.deps} in DEPS."
    yield Misfit(node, reason, wrong, due)


def _extends(label: str, deprel: str) -> bool:
    return label == deprel or label.startswith(f"{deprel}:")


def _of_relativiser(
    word: Word, antecedents: list[NodeId], graph: ExistingGraph
) -> Iterator[Misfit]:
    relation = universal(word.deprel)
    edges = [edge for antecedent in antecedents for edge in graph.incoming[antecedent]]
    roles = {universal(label) for head, label in edges if head == (word.head, 0) or head[1]}
    roles |= {"nsubj"} if "csubj" in roles else set()  # The antecedent may be a clause.
    # It has another role in the clause, or none here and one from an earlier head.
    basic = {(graph.sentence.words[n[0] - 1].head, 0) for n in antecedents}
    elsewhere = {universal(label) for head, label in edges if head not in basic}
    is_stale = roles & _CORE if roles else relation in elsewhere and not _has_twin(word, graph)
    if relation not in roles and relation in (*_CORE, "obl") and is_stale:
        node, due = antecedents[0], f"{word.head}:{word.deprel}"
        wrong = next((f"{word.head}:{r}" for h, r in edges if h == (word.head, 0)), "")
        reason = f"the relativiser {word.id} has {due} in the tree, but its antecedent lacks that."
        yield Misfit(node, reason, wrong, due)


def _has_twin(word: Word, graph: ExistingGraph) -> bool:
    """Whether another word has the same place, as a resumptive pronoun may."""
    return any(
        other is not word and (other.head, other.deprel) == (word.head, word.deprel)
        for other in graph.sentence.words
    )


def _unreachable(graph: ExistingGraph) -> Iterator[Misfit]:
    below: dict[NodeId, list[NodeId]] = {}
    for head, dependent, _ in graph.edges:
        below.setdefault(head, []).append(dependent)
    reached, waiting = {ROOT}, [ROOT]
    for node in waiting:
        waiting += (fresh := set(below.get(node, ())) - reached)
        reached |= fresh
    for node, _ in graph.sentence.nodes():
        if node not in reached:
            yield Misfit(node, f"no path in DEPS leads from the root to {format_id(node)}.")
