"""The words of an argument as its predicate sees them."""

from collections.abc import Collection

from udgraph.framing.arguments import is_clause, is_measure, is_time_of_verb
from udgraph.framing.names import is_linked_name
from udgraph.framing.syntax import Slot, SyntaxNode

ATTRIBUTE_LABEL = "cop"

_NEVER_WITHIN = frozenset({"cc", "orphan", "parataxis"})
_OF_THE_CLAUSE = frozenset(
    """nsubj csubj cop aux mark advcl obl expl discourse ccomp xcomp conj vocative dislocated
    iobj""".split()  # noqa: SIM905
)
_TRIMMINGS = frozenset({"acl", "advcl", "appos", "parataxis", "list", "dislocated", "nmod", "obl"})
_LOOSE = ("parataxis", "punct")
_SHARED = ("nmod", "acl")
_QUANTITIES = frozenset({"PRON", "DET", "NUM", "ADJ", "SYM"})


def phrase_words(
    predicate: SyntaxNode, slot: Slot, peers: Collection[SyntaxNode]
) -> list[SyntaxNode]:
    """Without its marker, the predicate's clause, and conjuncts that are among `peers`."""
    head, syntax = slot.node, predicate.syntax
    if slot.words:
        return list(slot.words)
    if head.decimal:
        parts = _remnants(head)
    elif not head.children and head.first is head:
        return [head]
    elif slot.relation == "advcl" or is_clause(slot):
        parts = _of_clause(head, predicate)
    else:
        parts = _of_phrase(slot, predicate, peers)
    words = []
    for part in parts:
        words += syntax.top_down[part.rank : part.end]
    if slot.markers:
        markers = set(slot.markers)
        words = [word for word in words if word not in markers]
    if head.id < syntax.citation <= len(syntax.words):
        words = [word for word in words if word.id < syntax.citation]
    return words if head.decimal else [head, *words]


def short_form(
    head: SyntaxNode, words: list[SyntaxNode], name: list[SyntaxNode]
) -> list[SyntaxNode]:
    """The head and its name, without other clauses, appositions or prepositional phrases."""
    if head.decimal:
        return words
    allowed, named, kept = set(words), set(name), [head]
    for word in kept:
        for child in word.children:
            if child in allowed and (
                child.relation not in _TRIMMINGS or child in named or _is_essential(child)
            ):
                kept.append(child)
    return kept


def _is_essential(word: SyntaxNode) -> bool:
    """Whether the short form needs a dependent of a kind that it mostly leaves out."""
    if word.relation == "nmod":
        if word.parent.upos in _QUANTITIES:
            return True  # "Some of the caddies" would shrink to "Some".
        is_adposed = "case" in word.below and word.below["case"][0].id < word.id
        return not is_adposed or is_linked_name(word)
    if word.relation == "acl":
        return word.id < word.parent.id and not word.children
    return is_measure(word)


def _remnants(node: SyntaxNode) -> list[SyntaxNode]:
    words = (word for _, _, word in node.outgoing if not word.decimal)
    return [word for word in words if not word.has_edge_from(word.parent)]


def _of_clause(head: SyntaxNode, predicate: SyntaxNode) -> list[SyntaxNode]:
    parts, last = [], len(head.syntax.words)
    # What follows a clause that stands before its verb can only be a part of the quotation.
    if "parataxis" in head.below and head.id >= predicate.id:
        last = max([head.id, *(w.id for w in head.children if w.relation not in _LOOSE)])
    for part in head.children:
        relation = part.relation
        is_outside = (
            (relation == "parataxis" and part.id > last)
            # In "He tried to smile, waving his hat", the comma ends what he tried.
            or (relation == "advcl" and head.relation == "xcomp" and _is_set_off(part))
            or (relation == "obl" and is_time_of_verb(part))
            or (relation == "cc" and head.relation == "conj")
        )
        if not (is_outside or predicate.is_within(part)):
            parts.append(part)
    return parts


def _is_set_off(part: SyntaxNode) -> bool:
    """Whether a phrase comes after its head and a comma, and ends all that the head governs."""
    content = [word.id for word in part.subtree if word.upos != "PUNCT"]
    if not content or part.id < part.parent.id or part.syntax.words[min(content) - 2].form != ",":
        return False
    later = (word for word in part.parent.children if word.id > part.id)
    return all(word.relation in ("punct", "advcl", "parataxis") for word in later)


def _of_phrase(
    slot: Slot, predicate: SyntaxNode, peers: Collection[SyntaxNode]
) -> list[SyntaxNode]:
    head, is_attribute = slot.node, slot.label == ATTRIBUTE_LABEL
    is_predicate = is_attribute or (slot.relation != "csubj" and "cop" in head.below)
    is_above = predicate.is_within(head)
    is_antecedent = is_above and not is_attribute and head.upos in ("NOUN", "PROPN")
    has_gaps = bool(head.syntax.empty_nodes)
    candidates, parts = head.children, []
    if head.first is not head or "conj" in head.below:
        candidates = _of_conjunct(head, is_attribute, peers)
    for part in candidates:
        relation = part.relation
        if part.rank <= predicate.rank < part.end:
            if part.id > head.id:
                break  # What follows the clause would not be said within it.
        elif not (
            relation in _NEVER_WITHIN
            or (relation == "case" and not _is_own_particle(part, head, is_attribute))
            or (relation == "conj" and part in peers)
            or (is_predicate and _is_of_clause(part, head))
            or (is_antecedent and relation == "advmod")
            or (has_gaps and _is_moved_to_gap(part))
        ):
            parts.append(part)
    return parts


def _of_conjunct(
    head: SyntaxNode, is_attribute: bool, peers: Collection[SyntaxNode]
) -> list[SyntaxNode]:
    """Its children. Those of the first conjunct that stand after the last go to the last."""
    if (is_attribute or head.first in peers) and head.is_last_conjunct:
        return head.children + head.first.late_dependents(*_SHARED)
    if is_attribute or any(word in peers for word in head.below.get("conj", ())):
        late = set(head.late_dependents(*_SHARED))
        return [part for part in head.children if part not in late]
    return head.children


def _is_own_particle(part: SyntaxNode, head: SyntaxNode, is_attribute: bool) -> bool:
    """A particle after the copula, as in 学生ではない, belongs to the copula."""
    if part.is_possessive:
        return True
    return is_attribute and not any(head.id < w.id < part.id for w in head.dependents("cop"))


def _is_moved_to_gap(part: SyntaxNode) -> bool:
    return not part.has_edge_from(part.parent) and any(head[1] for head, _, _ in part.incoming)


def _is_of_clause(part: SyntaxNode, head: SyntaxNode) -> bool:
    """Whether a dependent of a noun or adjective with a copula modifies the clause as a whole."""
    if part.relation == "nmod":  # The copula may stand between them.
        return any(part.id < word.id < head.id for word in head.dependents("cop"))
    if part.relation == "advmod":  # As in "is not a doctor", unlike "very tall".
        if part.upos == "PART" or part.features.is_negative or "clause_adverbs" in part.lists:
            return True
        ids = [word.id for word in part.subtree if word.upos != "PUNCT"] or [part.id]
        if head.id in (min(ids) - 1, max(ids) + 1):
            return False
        openers = (*head.dependents("det", "case"), head)
        # "less self-reliant" has a part of the word between the adverb and the head.
        prefixes = (word for word in head.children if word.id == max(ids) + 1 == head.id - 2)
        is_prefixed = any(head.syntax.words[word.id].form == "-" for word in prefixes)
        return not (is_prefixed or min(word.id for word in openers) < part.id < head.id)
    if part.relation not in _OF_THE_CLAUSE:
        return False
    is_relative = head.upos == "ADV" and part.deprel.endswith(":relcl")  # "is why she left"
    return not (is_relative or is_measure(part))
