"""The roles of arguments, with passives turned back into actives."""

from functools import lru_cache

from udgraph.conllu import NodeId, Word
from udgraph.framing.syntax import SUBJECTS, Slot, Syntax, SyntaxNode, feature, node_of, phrase
from udgraph.framing.vocabulary import WordSet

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
    word, lender, vocabulary = syntax.nodes[node], syntax.lender(node), syntax.vocabulary
    if word in vocabulary.deponents or _continues_active(syntax, node):
        return False
    if _has_passive_label(syntax, node):
        return True
    if vocabulary.passives and (
        any(part in vocabulary.passives for part in (word, *syntax.function_words(node)))
        or any(marker in vocabulary.passives for marker in _agent_markers(syntax, node))
    ):
        return True
    if voice := "".join(feature(part, "Voice") for part in (word, *syntax.light_verbs(node))):
        is_middle = word in vocabulary.middles and bool(syntax.children(lender, "nsubj", "obj"))
        return "Pass" in voice and not is_middle and not _is_mistagged_past(syntax, node)
    is_past_participle = (feature(word, "VerbForm"), feature(word, "Tense")) == ("Part", "Past")
    if not is_past_participle or word.upos != "VERB" or syntax.children(node, "obj"):
        return False
    auxiliaries = syntax.auxiliaries(node)
    return any(_is_passive_auxiliary(syntax, aux) for aux in auxiliaries) or (
        syntax.relation(lender) == "acl"
        and not auxiliaries
        and not syntax.children(lender, *SUBJECTS)
    )


def _continues_active(syntax: Syntax, node: NodeId) -> bool:
    """In "was taken ill, had surgery and recovered", no auxiliary reaches the last verb."""
    word, first = syntax.nodes[node], syntax.first_conjunct(node)
    if first == node or word.xpos not in syntax.vocabulary.ambiguous_participles:
        return False
    verbs = syntax.nodes[first], *(w for w in syntax.children(first, "conj") if w.id < node[0])
    is_after_finite = verbs[-1].upos == "VERB" and feature(verbs[-1], "VerbForm") == "Fin"
    has_agent = any(w.deprel == "obl:agent" for w in syntax.children(node, "obl"))
    return is_after_finite and not (has_agent or syntax.children(node, "aux", *SUBJECTS))


def _has_passive_label(syntax: Syntax, node: NodeId) -> bool:
    labelled = [edge for edge in syntax.graph.outgoing(node) if ":pass" in edge.label]
    if not labelled:
        return False
    # A shared subject may keep the label of a passive conjunct, or get it from a false `aux:pass`.
    is_finite = feature(syntax.nodes[node], "VerbForm") in ("Fin", "Inf")
    is_active = (syntax.relation(node) == "conj" and is_finite) or any(
        aux in syntax.vocabulary.active_auxiliaries for aux in syntax.auxiliaries(node)
    )
    for edge in labelled:
        word = syntax.word(edge.dependent)
        is_shared = word is not None and (word.head, 0) != node
        is_false = word is not None and word.deprel == "aux:pass"
        is_false = is_false and not _is_passive_auxiliary(syntax, syntax.nodes[edge.dependent])
        if not (is_false or (is_active and is_shared)):
            return True
    return False


def _is_passive_auxiliary(syntax: Syntax, word: SyntaxNode) -> bool:
    return word.deprel == "aux:pass" and word not in syntax.vocabulary.active_auxiliaries


def _agent_markers(syntax: Syntax, node: NodeId) -> list[Word]:
    agents = (word for word in syntax.children(node, "obl") if word.deprel == "obl:agent")
    return [marker for word in agents for marker in syntax.children(node_of(word), "case")]


def relabelled(syntax: Syntax, node: NodeId, slots: list[Slot], passive: bool) -> list[Slot]:
    """The slots, with agents and datives named as such where the treebank does not name them."""
    found = []
    for slot in slots:
        label = _better_label(syntax, node, slot, passive)
        found.append(slot._replace(label=label, graph_label=slot.label) if label else slot)
    return found


def _better_label(syntax: Syntax, node: NodeId, slot: Slot, passive: bool) -> str:
    word = syntax.word(slot.node)
    if word is None or slot.relation not in ("obl", "obj", "nsubj") or ":agent" in slot.label:
        return ""
    if passive and _is_agent(syntax, node, slot, word):
        return "obl:agent"
    if slot.relation == "nsubj" and (word.head, 0) == node and slot.markers:
        # No subject has a preposition, though a parser may say so of "Upon it was set a face".
        is_preposed = slot.markers[0].id < word.id and slot.markers[0].upos == "ADP"
        return "obl" if is_preposed and syntax.nodes[node].upos == "VERB" and passive else ""
    if slot.relation != "obl":
        return ""
    if slot.label.startswith("obl:patient"):
        return "obj"
    verb, vocabulary = syntax.nodes[node], syntax.vocabulary
    if slot.label.startswith("obl:arg") and _is_marked(syntax, slot, vocabulary.datives):
        return "iobj"
    has_recipient = verb in vocabulary.giving or verb in vocabulary.addressing
    if has_recipient and word not in vocabulary.times and word.upos != "NUM":
        markers = vocabulary.datives, vocabulary.recipient_markers
        return "iobj" if any(_is_marked(syntax, slot, listed) for listed in markers) else ""
    return ""


def _is_agent(syntax: Syntax, node: NodeId, slot: Slot, word: Word) -> bool:
    vocabulary, verb = syntax.vocabulary, syntax.nodes[node]
    if word in vocabulary.times or word.upos == "NUM" or syntax.is_within(node, slot.node):
        return False
    # In 他被老板骂了, the auxiliary marks the noun between itself and the verb.
    auxiliaries = (aux for aux in syntax.children(node, "aux") if aux in vocabulary.agent_markers)
    if any(aux.id < word.id < node[0] for aux in auxiliaries) and not slot.markers:
        return True
    if slot.relation != "obl" or any(w.deprel == "obl:agent" for w in syntax.children(node, "obl")):
        return False
    if _is_marked(syntax, slot, vocabulary.agent_markers):
        return True
    if verb in vocabulary.giving or not _is_marked(syntax, slot, vocabulary.animate_agent_markers):
        return False
    return feature(word, "Animacy") in ("Anim", "Hum") or is_animate(syntax, word)


def is_animate(syntax: Syntax, word: Word) -> bool:
    """Whether the lists know a word for a person or an animal."""
    lists = syntax.vocabulary
    return word in lists.animates or word in lists.masculine or word in lists.feminine


def _is_marked(syntax: Syntax, slot: Slot, markers: WordSet) -> bool:
    """Whether the list has a noun's adposition or, if it has none, its case or its ending."""
    if not markers:
        return False
    if slot.markers:
        return phrase(slot.markers) in markers or (
            len(slot.markers) == 1 and slot.markers[0].lemma in markers
        )
    words = syntax.nodes[slot.node], *syntax.children(slot.node, "det")
    return any(word in markers for word in words)


def with_roles(
    syntax: Syntax, node: NodeId, slots: list[Slot], passive: bool
) -> list[tuple[str, Slot]]:
    relations, vocabulary = {slot.relation for slot in slots}, syntax.vocabulary
    is_addressing = "xcomp" in relations and syntax.nodes[node] in vocabulary.addressing
    is_caused = (
        "xcomp" in relations
        and "obj" not in relations
        and not (is_addressing or vocabulary.datives)
    ) and syntax.nodes[node] in vocabulary.causatives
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
            is_receiver = "obj" in relations or is_told or is_addressing
            role = INDIRECT_OBJECT if is_receiver and "iobj" not in relations else OBJECT
        elif role == INDIRECT_OBJECT and is_caused and not slot.graph_label:
            role = OBJECT  # "prompted him to ask"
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
    return [s for s in subjects if syntax.nodes[s.node] in syntax.vocabulary.expletives]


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
