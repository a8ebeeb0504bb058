"""A predicate's arguments: those that its graph has, and those that a reader supplies."""

from collections.abc import Iterator, Mapping

from udgraph.conllu import Edge, NodeId, Word, universal
from udgraph.conllu.nodes import feature_map
from udgraph.framing.roles import COMPLEMENT, is_animate, role_of
from udgraph.framing.syntax import (
    COMPLEMENTS,
    SUBJECTS,
    Slot,
    Syntax,
    SyntaxNode,
    feature,
    node_of,
    phrase,
)
from udgraph.framing.vocabulary import plain

_NOUNS = frozenset({"NOUN", "PROPN", "PRON", "NUM", "SYM"})
_MEASURES = frozenset({"obl:npmod", "obl:unmarked"})

KnownArguments = Mapping[NodeId, list[Slot]]
"""The slots of the predicates higher in the tree."""

_MOST_SUBJECTS = 40
"""More are not passed on, so that a list of nouns and one of verbs do not multiply."""
_LONGEST_CHAIN = 8


def graph_slots(syntax: Syntax, predicate: NodeId) -> list[Slot]:
    edges: dict[NodeId, Edge] = {}
    for edge in syntax.graph.outgoing(predicate):
        if role_of(edge.label) and not _is_no_argument(syntax, edge):
            edges.setdefault(edge.dependent, edge)
    slots = []
    for node, edge in edges.items():
        first = syntax.first_conjunct(node)
        if first != node and first in edges and is_clause(syntax, edges[first].label, first):
            continue  # One complement holds all its conjuncts.
        slots.append(Slot(edge.label, node, _markers(syntax, edge)))
        for conjunct in _unshared_conjuncts(syntax, edge):
            markers = syntax.markers(conjunct, "case") or slots[-1].markers
            slots.append(Slot(edge.label, conjunct, markers, inferred=True))
    return slots


def is_clause(syntax: Syntax, label: str, node: NodeId) -> bool:
    """Whether an argument's conjuncts belong to it. Nouns are an argument each."""
    is_noun = syntax.nodes[node].upos in _NOUNS and not syntax.children(node, "cop", *SUBJECTS)
    return role_of(label) == COMPLEMENT and not (is_noun and universal(label) == "xcomp")


def is_measure(syntax: Syntax, word: Word) -> bool:
    """As in "five years old", where it is a part of the attribute."""
    if word.deprel not in _MEASURES or syntax.words[word.head - 1].upos not in ("ADJ", "ADV"):
        return False
    between = syntax.words[max(member.id for member in syntax.subtree(word)) : word.head - 1]
    return word.id < word.head and all(w.head == word.head and w.upos == "ADV" for w in between)


def is_time_of_verb(syntax: Syntax, word: Word) -> bool:
    """As in "grow worse with time", where the tree hangs the time from the adjective."""
    above = syntax.words[word.head - 1]
    if universal(word.deprel) != "obl" or above.upos != "ADJ" or above.deprel != "xcomp":
        return False
    nouns = word, *syntax.children(node_of(word), "nmod")
    is_time = any(noun in syntax.vocabulary.times for noun in nouns)
    return is_time and not syntax.children(node_of(above), "cop")


def outer_subjects(syntax: Syntax, node: NodeId) -> list[Edge]:
    """As in "the aim is to win", where it is the copula's subject and not that of "win"."""
    edges = syntax.graph.outgoing(node) if syntax.auxiliaries(node) else []
    return [edge for edge in edges if edge.label.split(":")[1:2] == ["outer"]]


def _stranded_adposition(syntax: Syntax, predicate: NodeId) -> Word | None:
    """As in "the town Ann lives in"."""
    bare = (word for word in syntax.children(predicate, "obl") if word.upos == "ADP")
    return next((word for word in bare if not syntax.children(node_of(word), "case", "det")), None)


def _is_no_argument(syntax: Syntax, edge: Edge) -> bool:
    copulas = syntax.children(edge.head, "cop") or syntax.children(
        syntax.first_conjunct(edge.head), "cop"
    )
    if ":outer" in edge.label and copulas:
        return True
    word = syntax.word(edge.dependent)
    if word is None:
        return False
    is_stranded = word is _stranded_adposition(syntax, edge.head) if word.upos == "ADP" else False
    if syntax.is_mislabelled_marker(word) or syntax.is_partner(word):
        return True
    is_misplaced = is_measure(syntax, word) or is_time_of_verb(syntax, word)
    return (
        is_stranded or is_misplaced or _is_second_gap(syntax, edge) or _is_passed_gap(syntax, edge)
    )


def _is_second_gap(syntax: Syntax, edge: Edge) -> bool:
    """An antecedent plays one part in its clause, though the graph may offer it a second."""
    if edge.label != "obl" or not syntax.is_within(edge.head, edge.dependent):
        return False
    above = syntax.words[edge.head[0] - 1].head, 0
    has_part = Edge(above, edge.dependent, "obj") in syntax.graph.incoming(edge.dependent)
    is_in_clause = syntax.is_within(above, edge.dependent) if above[0] else False
    return has_part and is_in_clause and not _stranded_adposition(syntax, edge.head)


def _is_passed_gap(syntax: Syntax, edge: Edge) -> bool:
    """In "the type that they wanted to use", the type is used and not wanted."""
    if edge.label != "obj" or not syntax.is_within(edge.head, edge.dependent):
        return False
    verb, lists = syntax.nodes[edge.head], syntax.vocabulary
    if verb in lists.addressing or verb in lists.causatives:
        return False  # "the man that they asked to leave"
    below = [node_of(word) for word in syntax.children(edge.head, "xcomp") if word.upos == "VERB"]
    return any(
        not syntax.children(node, "obj", "ccomp")
        and all(
            other.dependent != edge.dependent or universal(other.label) not in SUBJECTS
            for other in syntax.graph.outgoing(node)
        )
        for node in below
    )


def _markers(syntax: Syntax, edge: Edge) -> list[Word]:
    node, relation = edge.dependent, universal(edge.label)
    if relation in COMPLEMENTS:
        is_open = relation == "xcomp" and not syntax.children(node, "cop")  # "regard it as safe"
        return clause_markers(syntax, node) or (syntax.markers(node, "case") if is_open else [])
    if syntax.is_within(edge.head, node):
        return _antecedents_markers(syntax, edge) if relation == "obl" else []
    first = syntax.first_conjunct(node)
    if syntax.relation(first) != relation and relation != "obl":
        return []  # Its adposition belongs to its other role: "shouted to Bob to stop".
    return syntax.markers(node, "case") or syntax.markers(first, "case")


def clause_markers(syntax: Syntax, node: NodeId) -> list[Word]:
    """Those at its edges. The "to" of "what to do" stays within the clause."""
    children = () if node[1] else syntax.all_children[node[0]]
    others = (w.id for w in children if universal(w.deprel) not in ("mark", "punct", "cc"))
    inside = min(others, default=node[0])
    return [word for word in syntax.markers(node, "mark") if not inside < word.id < node[0]]


def _antecedents_markers(syntax: Syntax, edge: Edge) -> list[Word]:
    """Those of the relativiser, since those of the noun belong to the clause above."""
    if stranded := _stranded_adposition(syntax, edge.head):
        return [stranded]
    for clause in dict.fromkeys((edge.head, syntax.first_conjunct(edge.head))):
        for word in syntax.children(clause, "obl"):
            if any(e.label == "ref" for e in syntax.graph.incoming(node_of(word))):
                return syntax.markers(node_of(word), "case")
    return []


def _unshared_conjuncts(syntax: Syntax, edge: Edge) -> Iterator[NodeId]:
    """Coordinated nouns to which the graph does not extend an edge of the tree."""
    word = syntax.word(edge.dependent)
    top = word and syntax.word(syntax.first_conjunct(edge.dependent))
    if top and (top.head, 0) == edge.head and not is_clause(syntax, edge.label, edge.dependent):
        for node in map(node_of, syntax.children(edge.dependent, "conj")):
            is_noun = syntax.nodes[node].upos in _NOUNS and not syntax.children(
                node, "orphan", "cop"
            )
            if is_noun and (edge.head, node) not in syntax.pairs:
                yield node


def with_understood(
    syntax: Syntax, node: NodeId, slots: list[Slot], passive: bool, known: KnownArguments
) -> list[Slot]:
    """A predicate's slots, with those that they lack."""
    if node[1]:
        return slots
    slots = _with_extraposed_subject(syntax, node, slots)
    slots = _without_wrong_controller(syntax, node, slots, known)
    added = [*_modified_noun(syntax, node, slots, passive), *_obliques(syntax, node, slots)]
    if not any(slot.relation in SUBJECTS for slot in (*slots, *added)):
        subjects = _controllers(syntax, node, known) or _dropped_subject(syntax, node, slots)
        if len(subjects) > _MOST_SUBJECTS:
            subjects = []
        for subject in subjects:
            label = ("csubj" if subject.relation == "csubj" else "nsubj") + ":pass" * passive
            added.append(Slot(label, subject.node, inferred=True, is_dropped=subject.is_dropped))
    if (stranded := _stranded_adposition(syntax, node)) and not any(
        stranded in slot.markers for slot in (*slots, *added)
    ):
        added.append(Slot("obl", node_of(stranded)))
    return slots + added


def _with_extraposed_subject(syntax: Syntax, node: NodeId, slots: list[Slot]) -> list[Slot]:
    """As in "It is hard to find work", where a parser takes the clause for an adverbial one."""
    if syntax.nodes[node].upos != "ADJ" or not syntax.auxiliaries(node):
        return slots
    first = syntax.first_conjunct(node)
    subjects = syntax.children(first, *SUBJECTS, "expl")
    clause = next((w for w in syntax.children(first, "advcl") if w.id > node[0]), None)
    if clause is None or len(subjects) != 1 or subjects[0] not in syntax.vocabulary.expletives:
        return slots
    below = node_of(clause)
    # "It is too heavy to lift" lacks an object, since "it" is what is lifted.
    is_whole = _is_infinitive(syntax, below) and bool(syntax.children(below, "obj", "ccomp"))
    if not is_whole or syntax.children(below, "nsubj"):
        return slots
    others = [slot for slot in slots if slot.relation not in SUBJECTS]
    return [*others, Slot("csubj", below, clause_markers(syntax, below), inferred=True)]


def _without_wrong_controller(
    syntax: Syntax, node: NodeId, slots: list[Slot], known: KnownArguments
) -> list[Slot]:
    """In "Sie befahl ihm zu gehen", a graph that takes "ihm" for an oblique lets "Sie" go."""
    clause = syntax.words[syntax.first_conjunct(syntax.first_conjunct(node))[0] - 1]
    above = known.get((clause.head, 0), [])
    if universal(clause.deprel) != "xcomp" or not above:
        return slots
    governor = syntax.words[clause.head - 1]
    is_listed = governor in syntax.vocabulary.object_control or _addressees(syntax, governor, above)
    is_revised = any(_changes_control(syntax, slot) for slot in above)
    if not (is_listed or is_revised) or syntax.children(node, *SUBJECTS):
        return slots
    controllers = {slot.node for slot in _controllers(syntax, node_of(clause), known)}
    return [slot for slot in slots if slot.relation not in SUBJECTS or slot.node in controllers]


def _changes_control(syntax: Syntax, slot: Slot) -> bool:
    """Whether the graph was made without this dative or subject, or with a reflexive as object."""
    if slot.relation in SUBJECTS:
        return slot.inferred
    is_dative = slot.relation == "iobj" and bool(slot.graph_label)
    return is_dative or (slot.relation == "obj" and _is_reflexive(syntax, slot))


def _is_reflexive(syntax: Syntax, slot: Slot) -> bool:
    return feature(syntax.nodes[slot.node], "Reflex") == "Yes"


def _dropped_subject(syntax: Syntax, node: NodeId, slots: list[Slot]) -> list[Slot]:
    """As in "Llegamos tarde", where the verb alone shows who arrived."""
    vocabulary = syntax.vocabulary
    if not vocabulary.drops_subjects or syntax.nodes[node] in vocabulary.subjectless:
        return []
    if any(word.deprel != "expl:pv" for word in syntax.children(node, "expl")):
        return []
    verbs = [word for word in (*syntax.auxiliaries(node), syntax.nodes[node]) if _agrees(word)]
    verb = next((word for word in verbs if agreement(word, "Person")), verbs[0] if verbs else None)
    if verb is None:
        return []
    # "Es importante que vengas" and "Было холодно" have no subject to find.
    is_third_singular = (
        agreement(verb, "Person") in ("3", "") and agreement(verb, "Number") != "Plur"
    )
    has_clause = syntax.nodes[node].upos != "VERB" and any(s.relation in COMPLEMENTS for s in slots)
    is_neuter = any(feature(word, "Gender") == "Neut" for word in verbs)
    if is_third_singular and (has_clause or is_neuter or syntax.nodes[node].upos == "ADV"):
        return []
    return [Slot("nsubj", node_of(verb), is_dropped=True)]


def _agrees(word: SyntaxNode) -> bool:
    is_finite = feature(word, "VerbForm") in ("Fin", "") or _is_past_tense(word)
    shows_subject = agreement(word, "Person") or agreement(word, "Number")
    is_verb = word.upos in ("VERB", "AUX") and not feature(word, "Case")
    return is_verb and is_finite and bool(shows_subject)


def _is_past_tense(word: SyntaxNode) -> bool:
    """The Slavic past tense is a participle in form, and has a subject as a finite verb does."""
    return {"Voice=Act", "Tense=Past", "VerbForm=Part"} <= set(word.feats.split("|"))


def agreement(word: SyntaxNode, name: str) -> str:
    """A feature such as `Person`. Of a verb that agrees with several arguments, the subject's."""
    features = feature_map(word.feats)
    value = features.get(name) or features.get(f"{name}[erg]") or features.get(f"{name}[abs]", "")
    return "" if "," in value else value


def _obliques(syntax: Syntax, node: NodeId, slots: list[Slot]) -> Iterator[Slot]:
    """Those that the tree hangs from an adverb ("went back to work"), or an earlier conjunct."""
    adverbs = [word for word in syntax.children(node, "advmod") if word.id > node[0]]
    found = [
        word
        for adverb in adverbs
        if syntax.nodes[node].upos == "VERB" and feature(adverb, "Degree") != "Cmp"
        for word in syntax.children(node_of(adverb), "obl")
        if word.id > adverb.id and not syntax.children(node_of(adverb), "advmod")
    ]
    if syntax.nodes[node].upos == "VERB":  # The Chinese treebanks label a verb's time so.
        times = (word for word in syntax.children(node, "nmod") if word.deprel == "nmod:tmod")
        yield from (Slot("obl", node_of(word), graph_label=word.deprel) for word in times)
    for complement in syntax.children(node, "xcomp"):
        obliques = syntax.children(node_of(complement), "obl")
        found += [word for word in obliques if is_time_of_verb(syntax, word)]
    if syntax.is_last_conjunct(node) and not syntax.children(node, *SUBJECTS):
        found += syntax.late_dependents(syntax.first_conjunct(node), "obl")
    for word in found:
        markers = syntax.markers(node_of(word), "case")
        if (markers or is_time_of_verb(syntax, word)) and all(
            slot.node != node_of(word) for slot in slots
        ):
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
    if stranded := _stranded_adposition(syntax, node):
        return [Slot("obl", noun, [stranded], inferred=True)]
    if _has_relativiser(syntax, clause, noun):
        return []
    relations = {slot.relation for slot in slots}
    nouns = [noun, *(node_of(w) for w in syntax.children(noun, "conj") if w.id < word.id)]
    subject = [
        Slot("nsubj" + ":pass" * passive, each, inferred=True) for each in nouns[:_MOST_SUBJECTS]
    ]
    is_top = syntax.first_conjunct(node) == clause
    marker = syntax.marker_phrase(clause)
    is_marked = bool(marker) and bool(syntax.nodes[node].upos == "VERB" or syntax.auxiliaries(node))
    if is_top and relations.isdisjoint(SUBJECTS):
        is_infinitive = feature(syntax.nodes[node], "VerbForm") == "Inf"
        is_participle = syntax.is_nonfinite(node) and not (is_marked or is_infinitive)
        is_prenominal = node < noun and not marker and _is_uninflected(syntax, node)
        if is_prenominal and slots and syntax.nodes[noun] not in syntax.vocabulary.circumstances:
            return subject
        # "a man to fix the roof" lacks only a subject, unlike "a man to love".
        is_doer = (
            is_infinitive and "obj" in relations and is_animate(syntax, syntax.words[noun[0] - 1])
        )
        if (
            is_participle
            or is_relative
            or is_doer
            or (passive and syntax.nodes[noun].upos != "VERB")
        ):
            return subject
    takes_object = syntax.nodes[node].upos == "VERB" and not passive
    if not takes_object or relations & {"obj", "ccomp"} or _passes_gap_on(syntax, node):
        return []
    head, vocabulary = syntax.nodes[noun], syntax.vocabulary
    if is_relative:
        is_object = head not in vocabulary.circumstances
    else:
        is_object = bool(marker) and head in vocabulary.things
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
    return any(word.upos == "VERB" for word in syntax.children(node, "xcomp"))


def _has_relativiser(syntax: Syntax, clause: NodeId, noun: NodeId) -> bool:
    edges = syntax.graph.outgoing(noun)
    if any(edge.label == "ref" and syntax.is_within(edge.dependent, clause) for edge in edges):
        return True
    words = syntax.children(clause, *SUBJECTS, "obj", "iobj", "obl", "advmod")
    return any(feature(word, "PronType") in ("Rel", "Int", "Int,Rel") for word in words)


def _controllers(syntax: Syntax, node: NodeId, known: KnownArguments) -> list[Slot]:
    word = syntax.words[node[0] - 1]
    relation, above = syntax.relation(node), known.get((word.head, 0), [])
    governor = syntax.words[word.head - 1]
    subjects = [slot for slot in above if slot.relation in SUBJECTS]
    objects = [slot for slot in above if slot.relation in ("obj", "iobj")]
    objects = [slot for slot in objects if not _is_reflexive(syntax, slot)]
    if relation == "conj":
        return [] if _is_apart(syntax, node) else subjects
    if relation == "xcomp":
        if governor in syntax.vocabulary.subject_control:
            return subjects
        if word.upos == "VERB" or syntax.children(node, "cop"):
            objects = [slot for slot in objects if not _is_fronted(syntax, slot, word.head)]
        datives = [slot for slot in objects if slot.relation == "iobj"]
        return datives or objects or _addressees(syntax, governor, above) or subjects
    lists = syntax.vocabulary
    is_report = relation == "ccomp" and (governor in lists.claiming or governor in lists.denying)
    if syntax.is_verbal_object(word) and (
        syntax.is_nonfinite(node) or _is_uninflected(syntax, node)
    ):
        return [slot for slot in objects if slot.relation == "iobj"] or subjects
    if (word.head, 0) in syntax.within_modals or (is_report and _is_infinitive(syntax, node)):
        return [] if objects and is_report else subjects  # "negó haber pagado"
    if relation in ("advcl", "parataxis") and word.upos == "VERB" and _is_uninflected(syntax, node):
        # In a chain of clauses, as Chinese and Japanese have, an earlier subject holds for all.
        return [slot for slot in subjects if slot.relation == "nsubj" and slot.node < node]
    if relation != "advcl" or not _shares_subject(syntax, node):
        return []
    if syntax.governs(governor, node, syntax.vocabulary.object_control) and word.id > governor.id:
        return objects or subjects
    # In "Work is necessary to win", the subject does not act.
    is_state = governor.upos != "VERB" and _is_infinitive(syntax, node)
    if is_state:
        subjects = [slot for slot in subjects if _may_act(syntax, slot)]
    if syntax.children(node_of(governor), "expl"):
        return []
    return [slot for slot in subjects if slot.relation == "nsubj"]


def _may_act(syntax: Syntax, slot: Slot) -> bool:
    word = syntax.word(slot.node)
    return word is None or word.upos != "NOUN" or is_animate(syntax, word)


def _addressees(syntax: Syntax, verb: Word, slots: list[Slot]) -> list[Slot]:
    """The obliques that control an infinitive, as in "call on Ann to act"."""
    obliques = (slot for slot in slots if slot.relation == "obl" and slot.markers)
    listed = syntax.vocabulary.object_control
    return [s for s in obliques if f"{plain(verb.lemma)} {phrase(s.markers)}" in listed]


def _is_fronted(syntax: Syntax, slot: Slot, governor: int) -> bool:
    """An antecedent seldom controls: "the book that Ann wants to read"."""
    return syntax.is_within((governor, 0), slot.node)


def _is_apart(syntax: Syntax, node: NodeId) -> bool:
    """Whether a conjunct shows that it does not share the first one's subject."""
    verbs = [
        [syntax.nodes[conjunct], *syntax.children(conjunct, "aux", "cop")]
        for conjunct in (node, syntax.first_conjunct(node))
    ]
    for name in ("Person", "Number"):
        ours, theirs = (
            {feature(w, name) for w in group if feature(w, "VerbForm") == "Fin"} - {""}
            for group in verbs
        )
        if ours and theirs and ours != theirs:
            return True
    return feature(verbs[0][0], "Mood") == "Imp" or bool(syntax.children(node, "expl", "orphan"))


def _is_infinitive(syntax: Syntax, node: NodeId) -> bool:
    words = syntax.nodes[node], *syntax.auxiliaries(node)
    return syntax.is_nonfinite(node) and any(feature(word, "VerbForm") == "Inf" for word in words)


def _is_uninflected(syntax: Syntax, node: NodeId) -> bool:
    """Whether no feature tells a finite clause from another, as in Chinese, Japanese or Korean."""
    words = syntax.nodes[node], *syntax.auxiliaries(node)
    return not any(
        feature(w, name) for w in words for name in ("VerbForm", "Person", "Tense", "Mood")
    )


def _shares_subject(syntax: Syntax, node: NodeId) -> bool:
    """Whether an adverbial clause has no subject but that of the clause above."""
    word = syntax.nodes[node]
    is_comment = word in syntax.vocabulary.impersonal and not syntax.marker_phrase(node)
    return syntax.is_nonfinite(node) and not (
        _is_past_tense(word) or is_comment or syntax.children(node, "expl")
    )
