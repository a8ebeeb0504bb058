"""Arguments that a reader supplies, and the graph lacks."""

from collections.abc import Iterator, Mapping

from udgraph.conllu import NodeId
from udgraph.framing.arguments import Slot, stranded_adposition
from udgraph.framing.syntax import SUBJECTS, Syntax, feature, is_listed, lemma, node_of

KnownArguments = Mapping[NodeId, list[Slot]]
"""The slots of the predicates higher in the tree."""

_MOST_SUBJECTS = 40
"""More are not passed on, so that a list of nouns and one of verbs do not multiply."""
_LONGEST_CHAIN = 8


def understood(
    syntax: Syntax, node: NodeId, slots: list[Slot], passive: bool, known: KnownArguments
) -> list[Slot]:
    """What a predicate's slots lack."""
    if node[1]:
        return []
    added = [*_modified_noun(syntax, node, slots, passive), *_obliques(syntax, node, slots)]
    if not any(slot.relation in SUBJECTS for slot in (*slots, *added)):
        subjects = _controllers(syntax, node, known)
        for subject in subjects if len(subjects) <= _MOST_SUBJECTS else ():
            relation = "csubj" if subject.relation == "csubj" else "nsubj"
            added.append(Slot(relation + ":pass" * passive, subject.node, inferred=True))
    if (stranded := stranded_adposition(syntax, node)) and not any(
        stranded in slot.markers for slot in (*slots, *added)
    ):
        added.append(Slot("obl", node_of(stranded)))
    return added


def _obliques(syntax: Syntax, node: NodeId, slots: list[Slot]) -> Iterator[Slot]:
    """Those that the tree hangs from an adverb ("went back to work"), or an earlier conjunct."""
    adverbs = [word for word in syntax.own(node, "advmod") if word.id > node[0]]
    found = [
        word
        for adverb in adverbs
        if syntax.nodes[node].upos == "VERB" and feature(adverb, "Degree") != "Cmp"
        for word in syntax.own(node_of(adverb), "obl")
        if word.id > adverb.id and not syntax.own(node_of(adverb), "advmod")
    ]
    if syntax.is_last_conjunct(node) and not syntax.own(node, *SUBJECTS):
        found += syntax.late_dependents(syntax.first_conjunct(node), "obl")
    for word in found:
        markers = syntax.markers(node_of(word), "case")
        if markers and all(slot.node != node_of(word) for slot in slots):
            yield Slot("obl", node_of(word), markers, inferred=True)


def _modified_noun(syntax: Syntax, node: NodeId, slots: list[Slot], passive: bool) -> list[Slot]:
    """The part that a noun plays in the clause that modifies it."""
    clause = _top_of_chain(syntax, node)
    word = syntax.words[clause[0] - 1]
    noun = (word.head, 0)
    is_relative = word.deprel.endswith(":relcl")
    if not word.head or not (is_relative or syntax.relation(clause) in ("acl", "amod")):
        return []
    if any(slot.node == noun for slot in slots):
        return []
    if stranded := stranded_adposition(syntax, node):
        return [Slot("obl", noun, [stranded], inferred=True)]
    if _has_relativiser(syntax, clause, noun):
        return []
    relations = {slot.relation for slot in slots}
    nouns = [noun, *(node_of(w) for w in syntax.own(noun, "conj") if w.id < word.id)]
    subject = [
        Slot("nsubj" + ":pass" * passive, own, inferred=True) for own in nouns[:_MOST_SUBJECTS]
    ]
    is_top = syntax.first_conjunct(node) == clause
    is_marked = bool(syntax.marker_phrase(clause)) and syntax.nodes[node].upos == "VERB"
    if is_top and relations.isdisjoint(SUBJECTS):
        is_infinitive = feature(syntax.nodes[node], "VerbForm") == "Inf"
        is_participle = syntax.is_nonfinite(node) and not (is_marked or is_infinitive)
        if is_participle or is_relative or (passive and syntax.nodes[noun].upos != "VERB"):
            return subject
    takes_object = syntax.nodes[node].upos == "VERB" and not passive
    if not takes_object or relations & {"obj", "ccomp"} or _passes_gap_on(syntax, node):
        return []
    head, vocabulary = syntax.nodes[noun], syntax.vocabulary
    if is_relative:
        is_object = not is_listed(head, vocabulary.circumstances)
    else:
        is_object = syntax.marker_phrase(clause) != "" and is_listed(head, vocabulary.things)
    is_taken = any((node_of(w), noun) in syntax.pairs for w in syntax.subtree(word))
    return [Slot("obj", noun, inferred=True)] if is_object and not is_taken else []


def _top_of_chain(syntax: Syntax, node: NodeId) -> NodeId:
    """For "read" in "the book I want to read", this is "want"."""
    for _ in range(_LONGEST_CHAIN):
        node = syntax.first_conjunct(node)
        if syntax.relation(node) != "xcomp" or not syntax.words[node[0] - 1].head:
            break
        node = syntax.words[node[0] - 1].head, 0
    return node


def _passes_gap_on(syntax: Syntax, node: NodeId) -> bool:
    return any(word.upos == "VERB" for word in syntax.own(node, "xcomp"))


def _has_relativiser(syntax: Syntax, clause: NodeId, noun: NodeId) -> bool:
    edges = syntax.graph.outgoing(noun)
    if any(edge.label == "ref" and syntax.is_within(edge.dependent, clause) for edge in edges):
        return True
    words = syntax.own(clause, *SUBJECTS, "obj", "iobj", "obl", "advmod")
    return any(feature(word, "PronType") in ("Rel", "Int", "Int,Rel") for word in words)


def _controllers(syntax: Syntax, node: NodeId, known: KnownArguments) -> list[Slot]:
    word = syntax.words[node[0] - 1]
    relation, above = syntax.relation(node), known.get((word.head, 0), [])
    subjects = [slot for slot in above if slot.relation in SUBJECTS]
    objects = [slot for slot in above if slot.relation in ("obj", "iobj")]
    if relation == "conj":
        return [] if _is_apart(syntax, node) else subjects
    if relation == "xcomp":
        return [slot for slot in objects if not _is_fronted(syntax, slot, word.head)] or subjects
    if relation != "advcl" or not _shares_subject(syntax, node):
        return []
    governor = syntax.words[word.head - 1]
    pattern = f"{lemma(governor).lower()} {syntax.marker_phrase(node)}"
    if pattern in syntax.vocabulary.object_control and word.id > governor.id:
        return objects or subjects
    if syntax.own(node_of(governor), "expl"):
        return []
    return [slot for slot in subjects if slot.relation == "nsubj"]


def _is_fronted(syntax: Syntax, slot: Slot, governor: int) -> bool:
    """An antecedent seldom controls: "the book that Ann wants to read"."""
    return syntax.is_within((governor, 0), slot.node)


def _is_apart(syntax: Syntax, node: NodeId) -> bool:
    """Whether a conjunct shows that it does not share the first one's subject."""
    verbs = [
        [syntax.nodes[own], *syntax.own(own, "aux", "cop")]
        for own in (node, syntax.first_conjunct(node))
    ]
    for name in ("Person", "Number"):
        ours, theirs = (
            {feature(w, name) for w in own if feature(w, "VerbForm") == "Fin"} - {""}
            for own in verbs
        )
        if ours and theirs and ours != theirs:
            return True
    return feature(verbs[0][0], "Mood") == "Imp" or bool(syntax.own(node, "expl", "orphan"))


def _shares_subject(syntax: Syntax, node: NodeId) -> bool:
    """Whether an adverbial clause has no subject but that of the clause above."""
    word = syntax.nodes[node]
    # The Slavic past tense is such a participle, and may drop a subject of its own.
    is_past_tense = {"Voice=Act", "Tense=Past", "VerbForm=Part"} <= set(word.feats.split("|"))
    is_comment = is_listed(word, syntax.vocabulary.impersonal) and not syntax.marker_phrase(node)
    return syntax.is_nonfinite(node) and not (
        is_past_tense or is_comment or syntax.own(node, "expl")
    )
