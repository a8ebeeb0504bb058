"""The roles of arguments, with passives turned back into actives."""

from functools import lru_cache

from udgraph.conllu import universal
from udgraph.framing.syntax import SUBJECTS, Slot, SyntaxNode, lists_of, phrase
from udgraph.framing.vocabulary import ListName, Lists, plain

SUBJECT = "subject"
OBJECT = "object"
INDIRECT_OBJECT = "indirect_object"
COMPLEMENT = "complement"
OBLIQUE = "oblique"

ROLES = {
    "nsubj": SUBJECT,
    "csubj": SUBJECT,
    "obj": OBJECT,
    "iobj": INDIRECT_OBJECT,
    "ccomp": COMPLEMENT,
    "xcomp": COMPLEMENT,
    "obl": OBLIQUE,
}
ANIMATE: Lists = frozenset({"animates", "masculine", "feminine"})
"""The lists of words for a person or an animal."""


@lru_cache(maxsize=10_000)
def role_of(label: str) -> str:
    """The role that an edge gives its dependent, or the empty string if that is no argument."""
    relation, *subtypes = label.split(":")
    role = ROLES.get(relation, "")
    if role == SUBJECT and "pass" in subtypes:
        return OBJECT
    return SUBJECT if role == OBLIQUE and subtypes[:1] == ["agent"] else role


def is_animate(word: SyntaxNode) -> bool:
    return not ANIMATE.isdisjoint(word.lists)


def is_passive(node: SyntaxNode) -> bool:
    if "deponents" in node.lists or (node.first is not node and _continues_active(node)):
        return False
    for label, _, dependent in node.outgoing:
        if ":pass" in label and _is_true_passive_label(node, dependent):
            return True
    if "passives" in node.syntax.vocabulary.filled and _has_passive_word(node):
        return True
    voice = node.features.voice
    for word in node.light_verbs:
        voice += word.features.voice
    if voice:
        is_middle = "middles" in node.lists and node.lender.has("nsubj", "obj")
        return "Pass" in voice and not is_middle and not _is_mistagged_past(node)
    is_past_participle = node.features.verb_form == "Part" and node.features.tense == "Past"
    if not is_past_participle or node.upos != "VERB" or "obj" in node.below:
        return False
    if node.auxiliaries:
        return any(map(_is_passive_auxiliary, node.auxiliaries))
    return node.lender.relation == "acl" and not node.lender.has(*SUBJECTS)


def _continues_active(node: SyntaxNode) -> bool:
    """In "was taken ill, had surgery and recovered", no auxiliary reaches the last verb."""
    if not _is_ambiguous(node):
        return False
    verbs = node.first, *(w for w in node.first.dependents("conj") if w.id < node.id)
    is_after_finite = verbs[-1].upos == "VERB" and verbs[-1].features.verb_form == "Fin"
    return is_after_finite and not (_agents(node) or node.has("aux", *SUBJECTS))


def _is_true_passive_label(node: SyntaxNode, dependent: SyntaxNode) -> bool:
    """A shared subject may keep the label of a passive conjunct, or get it from a false one."""
    if dependent.decimal:
        return True
    if dependent.deprel == "aux:pass" and not _is_passive_auxiliary(dependent):
        return False
    if dependent.parent is node:
        return True
    is_finite = node.relation == "conj" and node.features.verb_form in ("Fin", "Inf")
    return not is_finite and "active_auxiliaries" not in lists_of(node.auxiliaries)


def _has_passive_word(node: SyntaxNode) -> bool:
    markers = [marker for word in _agents(node) for marker in word.dependents("case")]
    return "passives" in lists_of([node, *node.function_words, *markers])


def _is_passive_auxiliary(word: SyntaxNode) -> bool:
    return word.deprel == "aux:pass" and "active_auxiliaries" not in word.lists


def _agents(node: SyntaxNode) -> list[SyntaxNode]:
    return [word for word in node.dependents("obl") if word.deprel == "obl:agent"]


def _is_ambiguous(node: SyntaxNode) -> bool:
    return "ambiguous_participles" in node.syntax.vocabulary.lists_with(plain(node.word.xpos))


def _is_mistagged_past(node: SyntaxNode) -> bool:
    """Where the two look alike, a subject with no passive auxiliary says more than the tag."""
    if not _is_ambiguous(node) or any(word.deprel != "aux" for word in node.auxiliaries):
        return False
    lender = node.lender
    is_absolute = lender.relation == "advcl" and not lender.has("mark", "aux")
    return not is_absolute and any(word.deprel == "nsubj" for word in lender.dependents("nsubj"))


def relabel(node: SyntaxNode, slots: list[Slot], passive: bool) -> None:
    """Name agents and datives as such, where the treebank does not."""
    for slot in slots:
        if (passive or slot.relation == "obl") and (label := _better_label(node, slot, passive)):
            slot.graph_label, slot.label, slot.relation = slot.label, label, universal(label)


def _better_label(node: SyntaxNode, slot: Slot, passive: bool) -> str:
    word = slot.node
    if word.decimal or slot.relation not in ("obl", "obj", "nsubj") or ":agent" in slot.label:
        return ""
    if passive and _is_agent(node, slot):
        return "obl:agent"
    if slot.relation == "nsubj" and word.parent is node and slot.markers:
        # No subject has a preposition, though a parser may say so of "Upon it was set a face".
        is_preposed = slot.markers[0].id < word.id and slot.markers[0].upos == "ADP"
        return "obl" if is_preposed and node.upos == "VERB" and passive else ""
    if slot.relation != "obl":
        return ""
    if slot.label.startswith("obl:patient"):
        return "obj"
    if slot.label.startswith("obl:arg") and "datives" in _marking(slot):
        return "iobj"
    has_recipient = "giving" in node.lists or "addressing" in node.lists
    if has_recipient and "times" not in word.lists and word.upos != "NUM":
        return "iobj" if _marking(slot) & {"datives", "recipient_markers"} else ""
    return ""


def _is_agent(node: SyntaxNode, slot: Slot) -> bool:
    word = slot.node
    if "times" in word.lists or word.upos == "NUM" or node.is_within(word):
        return False
    # In 他被老板骂了, the auxiliary marks the noun between itself and the verb.
    auxiliaries = (aux for aux in node.dependents("aux") if "agent_markers" in aux.lists)
    if not slot.markers and any(aux.id < word.id < node.id for aux in auxiliaries):
        return True
    if slot.relation != "obl" or _agents(node):
        return False
    marking = _marking(slot)
    if "agent_markers" in marking:
        return True
    if "giving" in node.lists or "animate_agent_markers" not in marking:
        return False
    return word.features.animacy in ("Anim", "Hum") or is_animate(word)


def _marking(slot: Slot) -> Lists | set[ListName]:
    """The lists that have a noun's adposition or, if it has none, its case or its ending."""
    if not slot.markers:
        return lists_of([slot.node, *slot.node.dependents("det")])
    lists_with = slot.node.syntax.vocabulary.lists_with
    found = lists_with(phrase(slot.markers))
    return found | lists_with(slot.markers[0].plain_lemma) if len(slot.markers) == 1 else found


def with_roles(node: SyntaxNode, slots: list[Slot], passive: bool) -> list[tuple[str, Slot]]:
    relations = {slot.relation for slot in slots}
    is_addressing = "xcomp" in relations and "addressing" in node.lists
    dummies = _dummy_subjects(slots) if passive and "ccomp" in relations else ()
    roles = []
    for slot in slots:
        role = role_of(slot.label)
        if slot.relation in SUBJECTS and (not passive or "outer" in slot.label):
            role = SUBJECT
        elif slot.relation in SUBJECTS:
            is_told = slot.relation == "nsubj" and "ccomp" in relations
            is_receiver = "obj" in relations or is_told or is_addressing
            role = INDIRECT_OBJECT if is_receiver and "iobj" not in relations else OBJECT
        elif slot.relation == "ccomp" and (dummies or _is_extraposed(node, relations, passive)):
            role = OBJECT if passive else SUBJECT  # As a treebank's `csubj` would be.
        elif role == INDIRECT_OBJECT and not (is_addressing or slot.graph_label):
            role = OBJECT if _is_causative(node, relations) else role
        elif role == OBJECT and is_addressing and "iobj" not in relations:
            role = INDIRECT_OBJECT
        if slot not in dummies:
            roles.append((role, slot))
    return roles


def _dummy_subjects(slots: list[Slot]) -> list[Slot]:
    """The "It" of "It is said that", where a parser takes it for a real subject."""
    return [slot for slot in slots if slot.relation == "nsubj" and "expletives" in slot.node.lists]


def _is_extraposed(node: SyntaxNode, relations: set[str], passive: bool) -> bool:
    is_impersonal = "expl" in node.below and relations.isdisjoint(SUBJECTS)
    return is_impersonal and (passive or "cop" in node.below)


def _is_causative(node: SyntaxNode, relations: set[str]) -> bool:
    """As in "prompted him to ask", where he receives nothing."""
    is_control = "xcomp" in relations and "obj" not in relations
    has_datives = "datives" in node.syntax.vocabulary.filled
    return is_control and "causatives" in node.lists and not has_datives
