"""The roles of arguments, with passives turned back into actives."""

from functools import lru_cache

from udgraph.conllu import NodeId
from udgraph.framing.syntax import SUBJECTS, Slot, Syntax, feature, is_listed

SUBJECT = "subject"
OBJECT = "object"
INDIRECT_OBJECT = "indirect_object"
COMPLEMENT = "complement"
OBLIQUE = "oblique"

_ROLES = {
    "nsubj": SUBJECT,
    "csubj": SUBJECT,
    "obj": OBJECT,
    "iobj": INDIRECT_OBJECT,
    "ccomp": COMPLEMENT,
    "xcomp": COMPLEMENT,
    "obl": OBLIQUE,
}


@lru_cache(maxsize=10_000)
def role_of(label: str) -> str:
    """The role that an edge gives its dependent, or the empty string if that is no argument."""
    relation, *subtypes = label.split(":")
    role = _ROLES.get(relation, "")
    if role == SUBJECT and "pass" in subtypes:
        return OBJECT
    return SUBJECT if role == OBLIQUE and subtypes[:1] == ["agent"] else role


def is_passive(syntax: Syntax, node: NodeId) -> bool:
    word, lender = syntax.nodes[node], syntax.lender(node)
    # A subject that is shared with a passive conjunct may keep its label in an active clause.
    is_active = syntax.relation(node) == "conj" and feature(word, "VerbForm") in ("Fin", "Inf")
    for edge in syntax.graph.outgoing(node):
        subject = syntax.word(edge.dependent)
        if "pass" in edge.label.split(":") and not (
            is_active and subject and (subject.head, 0) != node
        ):
            return True
    if voice := feature(word, "Voice"):
        return "Pass" in voice and not _is_mistagged_past(syntax, node)
    is_past_participle = (feature(word, "VerbForm"), feature(word, "Tense")) == ("Part", "Past")
    if not is_past_participle or word.upos != "VERB" or syntax.children(node, "obj"):
        return False
    auxiliaries = syntax.auxiliaries(node)
    return any(aux.deprel == "aux:pass" for aux in auxiliaries) or (
        syntax.relation(lender) == "acl"
        and not auxiliaries
        and not syntax.children(lender, *SUBJECTS)
    )


def with_roles(
    syntax: Syntax, node: NodeId, slots: list[Slot], passive: bool
) -> list[tuple[str, Slot]]:
    relations, vocabulary = {slot.relation for slot in slots}, syntax.vocabulary
    is_addressing = "xcomp" in relations and is_listed(syntax.nodes[node], vocabulary.addressing)
    roles = []
    dummies = _dummy_subjects(syntax, slots, passive)
    is_extraposed = (
        "ccomp" in relations
        and not relations & set(SUBJECTS)
        and (
            bool(syntax.children(node, "expl")) and (passive or bool(syntax.children(node, "cop")))
        )
    )
    for slot in slots:
        role = role_of(slot.label)
        if slot.relation == "ccomp" and (dummies or is_extraposed):
            role = OBJECT if passive else SUBJECT  # As a treebank's `csubj` would be.
        elif slot.relation in SUBJECTS and (not passive or "outer" in slot.label):
            role = SUBJECT
        elif slot.relation in SUBJECTS:
            is_told = slot.relation == "nsubj" and "ccomp" in relations
            role = INDIRECT_OBJECT if "obj" in relations or is_told or is_addressing else OBJECT
        elif role == OBJECT and is_addressing and "iobj" not in relations:
            role = INDIRECT_OBJECT
        if slot not in dummies:
            roles.append((role, slot))
    return roles


def _dummy_subjects(syntax: Syntax, slots: list[Slot], passive: bool) -> list[Slot]:
    """The "It" of "It is said that", where a parser takes it for a real subject."""
    if not passive or all(slot.relation != "ccomp" for slot in slots):
        return []
    subjects = (slot for slot in slots if slot.relation == "nsubj")
    return [s for s in subjects if is_listed(syntax.nodes[s.node], syntax.vocabulary.expletives)]


def _is_mistagged_past(syntax: Syntax, node: NodeId) -> bool:
    """Where the two look alike, a subject with no passive auxiliary says more than the tag."""
    if syntax.nodes[node].xpos not in syntax.vocabulary.ambiguous_participles:
        return False
    lender = syntax.lender(node)
    if any(word.deprel != "aux" for word in syntax.auxiliaries(node)):
        return False
    is_absolute = syntax.relation(lender) == "advcl" and not syntax.children(lender, "mark", "aux")
    return not is_absolute and any(
        word.deprel == "nsubj" for word in syntax.children(lender, "nsubj")
    )
