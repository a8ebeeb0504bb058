"""The words of an argument, as its predicate sees them."""

from collections.abc import Iterator

from udgraph.conllu import NodeId, Word, universal
from udgraph.structure.framing.slots import Slot, is_clause, is_measure
from udgraph.structure.framing.syntax import Syntax, feature, is_listed, is_possessive, node_of

ATTRIBUTE_LABEL = "cop"

_NEVER_WITHIN = frozenset({"cc", "orphan", "parataxis"})
_OF_THE_CLAUSE = frozenset(
    """nsubj csubj cop aux mark advcl obl expl discourse ccomp xcomp conj vocative dislocated
    iobj""".split()  # noqa: SIM905
)
_TRIMMINGS = frozenset({"acl", "advcl", "appos", "parataxis", "list", "dislocated", "nmod", "obl"})
_SHARED = ("nmod", "acl")
_QUANTITIES = frozenset({"PRON", "DET", "NUM", "ADJ", "SYM"})


def phrase_words(
    syntax: Syntax, predicate: NodeId, slot: Slot, peers: frozenset[NodeId]
) -> list[Word]:
    """Without its marker, the predicate's own clause, and conjuncts that are among `peers`."""
    if slot.words:
        return list(slot.words)
    head = syntax.word(slot.node)
    if head is None:
        parts = _remnants(syntax, slot.node)
    elif slot.relation == "advcl" or is_clause(syntax, slot.label, slot.node):
        parts = _of_clause(syntax, head, predicate)
    else:
        parts = _of_phrase(syntax, head, predicate, slot, peers)
    left_out = {word.id for word in slot.markers}
    left_out.update(
        range(syntax.citation, len(syntax.words) + 1) if slot.node[0] < syntax.citation else ()
    )
    words = [word for part in parts for word in syntax.subtree(part) if word.id not in left_out]
    return [head, *words] if head else words


def short_form(syntax: Syntax, slot: Slot, words: list[Word]) -> list[Word]:
    """The head with what names it: no relative clause, apposition or prepositional phrase."""
    head = syntax.word(slot.node)
    if head is None:
        return words
    allowed, kept = {word.id for word in words}, [head]
    for word in kept:
        for child in syntax.children[word.id]:
            if child.id in allowed and not _is_trimming(syntax, child, word, head):
                kept.append(child)
    return kept


def _is_trimming(syntax: Syntax, word: Word, above: Word, head: Word) -> bool:
    relation = universal(word.deprel)
    if relation == "nmod":
        is_whole = above.upos in _QUANTITIES  # "Some of the caddies" would shrink to "Some".
        is_adposed = any(case.id < word.id for case in syntax.own(node_of(word), "case"))
        return not is_whole and is_adposed
    if relation == "acl" and word.id < above.id:
        return bool(syntax.children[word.id])
    return relation in _TRIMMINGS and not is_measure(syntax, word)


def _remnants(syntax: Syntax, node: NodeId) -> Iterator[Word]:
    for edge in syntax.graph.outgoing(node):
        word = syntax.word(edge.dependent)
        if word and ((word.head, 0), edge.dependent) not in syntax.pairs:
            yield word


def _of_clause(syntax: Syntax, head: Word, predicate: NodeId) -> Iterator[Word]:
    is_conjunct = universal(head.deprel) == "conj"
    # What follows a clause that stands before its verb can only be a part of the quotation.
    is_fronted = head.id < predicate[0]
    children = syntax.children[head.id]
    last = max(w.id for w in (head, *children) if w is head or not _is_loose(w))
    for part in children:
        relation = universal(part.deprel)
        if relation == "parataxis" and part.id > last and not is_fronted:
            continue
        if not (relation == "cc" and is_conjunct) and not syntax.is_within(
            predicate, node_of(part)
        ):
            yield part


def _is_loose(word: Word) -> bool:
    return universal(word.deprel) in ("parataxis", "punct")


def _of_phrase(
    syntax: Syntax, head: Word, predicate: NodeId, slot: Slot, peers: frozenset[NodeId]
) -> Iterator[Word]:
    is_attribute = slot.label == ATTRIBUTE_LABEL
    is_predicate = is_attribute or (slot.relation != "csubj" and syntax.own(slot.node, "cop"))
    first, parts = syntax.first_conjunct(slot.node), syntax.children[head.id]
    if first in peers and syntax.is_last_conjunct(slot.node):
        parts = [*parts, *syntax.late_dependents(first, *_SHARED)]
    elif peers.intersection(map(node_of, syntax.own(slot.node, "conj"))):
        late = syntax.late_dependents(slot.node, *_SHARED)
        parts = [part for part in parts if part not in late]
    for part in parts:
        relation, node = universal(part.deprel), node_of(part)
        if syntax.is_within(predicate, node):
            if part.id > head.id:
                break  # What follows the clause would not be said within it.
            continue
        is_moved_to_gap = ((part.head, 0), node) not in syntax.pairs and any(
            edge.head[1] for edge in syntax.graph.incoming(node)
        )
        if not (
            relation in _NEVER_WITHIN
            or (relation == "case" and not (is_attribute or is_possessive(part)))
            or (relation == "conj" and node in peers)
            or (is_predicate and _is_of_clause(syntax, part, head))
            or is_moved_to_gap
        ):
            yield part


def _is_of_clause(syntax: Syntax, part: Word, head: Word) -> bool:
    """Whether a dependent of a noun or adjective with a copula modifies the clause as a whole."""
    relation = universal(part.deprel)
    if relation == "advmod":  # As in "is not a doctor", unlike "very tall".
        if part.upos == "PART" or feature(part, "Polarity") == "Neg":
            return True
        if is_listed(part, syntax.vocabulary.clause_adverbs) or feature(part, "PronType") == "Neg":
            return True
        ids = [word.id for word in syntax.subtree(part)]
        if head.id in (min(ids) - 1, max(ids) + 1):
            return False
        openers = (*syntax.own(node_of(head), "det", "case"), head)
        return not min(word.id for word in openers) < part.id < head.id
    return relation in _OF_THE_CLAUSE and not is_measure(syntax, part)
