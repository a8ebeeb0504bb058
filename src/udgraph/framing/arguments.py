"""A predicate's arguments: those that its graph has, and those that a reader supplies."""

from collections.abc import Mapping

from udgraph.framing.roles import ROLES, is_animate
from udgraph.framing.syntax import COMPLEMENTS, SUBJECTS, Slot, SyntaxNode, lists_of, phrase

_NOUNS = frozenset({"NOUN", "PROPN", "PRON", "NUM", "SYM"})
_MEASURES = frozenset({"obl:npmod", "obl:unmarked"})

KnownArguments = Mapping[SyntaxNode, list[Slot]]
"""The slots of the predicates higher in the tree."""

_MOST_SUBJECTS = 40
"""More are not passed on, so that a list of nouns and one of verbs do not multiply."""
_LONGEST_CHAIN = 8


def graph_slots(predicate: SyntaxNode) -> list[Slot]:
    found: dict[SyntaxNode, Slot] = {}
    for label, relation, node in predicate.outgoing:
        if relation in ROLES and node not in found and not _is_no_argument(predicate, label, node):
            found[node] = Slot(label, node, _markers(predicate, relation, node))
    slots = []
    for node, slot in found.items():
        first = node.first
        if first is not node and first in found and is_clause(found[first]):
            continue  # One complement holds all its conjuncts.
        slots.append(slot)
        if "conj" in node.below and first.parent is predicate and not is_clause(slot):
            for conjunct in _unshared_conjuncts(predicate, node):
                markers = conjunct.markers("case") or slots[-1].markers
                slots.append(Slot(slot.label, conjunct, markers, inferred=True))
    return slots


def is_clause(slot: Slot) -> bool:
    """Whether an argument's conjuncts belong to it. Nouns are an argument each."""
    if slot.relation == "xcomp":
        return slot.node.upos not in _NOUNS or slot.node.has("cop", *SUBJECTS)
    return slot.relation == "ccomp"


def is_measure(word: SyntaxNode) -> bool:
    """As in "five years old", where it is a part of the attribute."""
    above = word.parent
    if word.deprel not in _MEASURES or above.upos not in ("ADJ", "ADV"):
        return False
    between = word.syntax.words[max(member.id for member in word.subtree) : above.id - 1]
    return word.id < above.id and all(w.parent is above and w.upos == "ADV" for w in between)


def is_time_of_verb(word: SyntaxNode) -> bool:
    """As in "grow worse with time", where the tree hangs the time from the adjective."""
    above = word.parent
    if word.relation != "obl" or above.upos != "ADJ" or above.deprel != "xcomp":
        return False
    return "times" in lists_of([word, *word.dependents("nmod")]) and "cop" not in above.below


def outer_subjects(node: SyntaxNode) -> list[Slot]:
    """As in "the aim is to win", where it is the copula's subject and not that of "win"."""
    return [
        Slot(label, dependent)
        for label, _, dependent in (node.outgoing if node.auxiliaries else ())
        if ":outer" in label and label.split(":")[1] == "outer"
    ]


def _stranded_adposition(predicate: SyntaxNode) -> SyntaxNode | None:
    """As in "the town Ann lives in"."""
    for word in predicate.below.get("obl", ()):
        if word.upos == "ADP" and not word.has("case", "det"):
            return word
    return None


def _is_no_argument(predicate: SyntaxNode, label: str, node: SyntaxNode) -> bool:
    if ":outer" in label and ("cop" in predicate.below or "cop" in predicate.first.below):
        return True
    if node.decimal:
        return False
    if node.relation == "obl":
        is_stranded = node.upos == "ADP" and node is _stranded_adposition(predicate)
        if is_stranded or is_measure(node) or is_time_of_verb(node):
            return True
    elif node.is_mislabelled_marker or node.is_partner:
        return True
    if label == "obl" and predicate.is_within(node):
        return _is_second_gap(predicate, node)
    return label == "obj" and predicate.is_within(node) and _is_passed_gap(predicate, node)


def _is_second_gap(predicate: SyntaxNode, antecedent: SyntaxNode) -> bool:
    """An antecedent plays one part in its clause, though the graph may offer it a second."""
    above = predicate.parent
    has_part = ("obj", "obj", antecedent) in above.outgoing
    return has_part and above.is_within(antecedent) and not _stranded_adposition(predicate)


def _is_passed_gap(predicate: SyntaxNode, antecedent: SyntaxNode) -> bool:
    """In "the type that they wanted to use", the type is used and not wanted."""
    if "addressing" in predicate.lists or "causatives" in predicate.lists:
        return False  # "the man that they asked to leave"
    return any(
        not verb.has("obj", "ccomp") and antecedent not in verb.graph_dependents(*SUBJECTS)
        for verb in predicate.dependents("xcomp")
        if verb.upos == "VERB"
    )


def _markers(predicate: SyntaxNode, relation: str, node: SyntaxNode) -> list[SyntaxNode]:
    if relation in COMPLEMENTS:
        is_open = relation == "xcomp" and "cop" not in node.below  # "regard it as safe"
        return clause_markers(node) or (node.markers("case") if is_open else [])
    if relation == "obl" and predicate.is_within(node):
        return _antecedents_markers(predicate)
    first = node.first
    if "case" not in node.below and "case" not in first.below:
        return []
    if relation != "obl" and (first.relation != relation or predicate.is_within(node)):
        return []  # Its adposition belongs to its other role: "shouted to Bob to stop".
    return node.markers("case") or first.markers("case")


def clause_markers(node: SyntaxNode) -> list[SyntaxNode]:
    """Those at its edges. The "to" of "what to do" stays within the clause."""
    markers = node.markers("mark")
    if markers:
        for word in node.children:
            if word.relation not in ("mark", "punct", "cc"):
                return [marker for marker in markers if not word.id < marker.id < node.id]
    return markers


def _antecedents_markers(predicate: SyntaxNode) -> list[SyntaxNode]:
    """Those of the relativiser, since those of the noun belong to the clause above."""
    if stranded := _stranded_adposition(predicate):
        return [stranded]
    for clause in (predicate, predicate.first):
        for word in clause.dependents("obl"):
            if any(label == "ref" for _, label, _ in word.incoming):
                return word.markers("case")
    return []


def _unshared_conjuncts(predicate: SyntaxNode, first: SyntaxNode) -> list[SyntaxNode]:
    """Coordinated nouns to which the graph does not extend an edge of the tree."""
    return [
        node
        for node in first.below["conj"]
        if node.upos in _NOUNS and not (node.has_edge_from(predicate) or node.has("orphan", "cop"))
    ]


def with_understood(
    node: SyntaxNode, slots: list[Slot], passive: bool, known: KnownArguments
) -> list[Slot]:
    """A predicate's slots, with those that they lack."""
    if node.decimal:
        return slots
    if node.upos == "ADJ" and node.auxiliaries:
        slots = _with_extraposed_subject(node, slots)
    if node.first.first.relation == "xcomp":
        slots = _without_wrong_controller(node, slots, known)
    found = slots + _modified_noun(node, slots, passive) + _obliques(node, slots)
    for slot in found:
        if slot.relation in SUBJECTS:
            break
    else:
        found += _understood_subjects(node, slots, passive, known)
    stranded = _stranded_adposition(node)
    if stranded and not any(stranded in slot.markers for slot in found):
        found.append(Slot("obl", stranded))
    return found


def _understood_subjects(
    node: SyntaxNode, slots: list[Slot], passive: bool, known: KnownArguments
) -> list[Slot]:
    subjects = _controllers(node, known) or _dropped_subject(node, slots)
    if len(subjects) > _MOST_SUBJECTS:
        return []
    found = []
    for subject in subjects:
        label = ("csubj" if subject.relation == "csubj" else "nsubj") + ":pass" * passive
        found.append(Slot(label, subject.node, inferred=True, is_dropped=subject.is_dropped))
    return found


def _with_extraposed_subject(node: SyntaxNode, slots: list[Slot]) -> list[Slot]:
    """As in "It is hard to find work", where a parser takes the clause for an adverbial one."""
    if "advcl" not in node.first.below:
        return slots
    subjects = node.first.dependents(*SUBJECTS, "expl")
    clause = next((word for word in node.first.below["advcl"] if word.id > node.id), None)
    if clause is None or len(subjects) != 1 or "expletives" not in subjects[0].lists:
        return slots
    # "It is too heavy to lift" lacks an object, since "it" is what is lifted.
    is_whole = _is_infinitive(clause) and clause.has("obj", "ccomp")
    if not is_whole or "nsubj" in clause.below:
        return slots
    others = [slot for slot in slots if slot.relation not in SUBJECTS]
    return [*others, Slot("csubj", clause, clause_markers(clause), inferred=True)]


def _without_wrong_controller(
    node: SyntaxNode, slots: list[Slot], known: KnownArguments
) -> list[Slot]:
    """In "Sie befahl ihm zu gehen", a graph that takes "ihm" for an oblique lets "Sie" go."""
    clause = node.first.first
    governor, above = clause.parent, known.get(clause.parent)
    if not above or node.has(*SUBJECTS):
        return slots
    is_listed = "object_control" in governor.lists or _addressees(governor, above)
    if not (is_listed or any(map(_changes_control, above))):
        return slots
    controllers = {slot.node for slot in _controllers(clause, known)}
    return [slot for slot in slots if slot.relation not in SUBJECTS or slot.node in controllers]


def _changes_control(slot: Slot) -> bool:
    """Whether the graph was made without this dative or subject, or with a reflexive as object."""
    if slot.relation in SUBJECTS:
        return slot.inferred
    is_dative = slot.relation == "iobj" and bool(slot.graph_label)
    return is_dative or (slot.relation == "obj" and _is_reflexive(slot))


def _is_reflexive(slot: Slot) -> bool:
    return slot.node.features.reflex == "Yes"


def _dropped_subject(node: SyntaxNode, slots: list[Slot]) -> list[Slot]:
    """As in "Llegamos tarde", where the verb alone shows who arrived."""
    if not node.syntax.vocabulary.drops_subjects or "subjectless" in node.lists:
        return []
    if any(word.deprel != "expl:pv" for word in node.dependents("expl")):
        return []
    verbs = [word for word in (*node.auxiliaries, node) if _agrees(word)]
    if not verbs:
        return []
    verb = next((word for word in verbs if word.features.subject_person), verbs[0])
    # "Es importante que vengas" and "Было холодно" have no subject to find.
    is_third_singular = (
        verb.features.subject_person in ("3", "") and verb.features.subject_number != "Plur"
    )
    has_clause = node.upos != "VERB" and any(slot.relation in COMPLEMENTS for slot in slots)
    is_neuter = any(word.features.gender == "Neut" for word in verbs)
    if is_third_singular and (has_clause or is_neuter or node.upos == "ADV"):
        return []
    return [Slot("nsubj", verb, is_dropped=True)]


def _agrees(word: SyntaxNode) -> bool:
    features = word.features
    is_finite = features.verb_form in ("Fin", "") or _is_past_tense(word)
    is_verb = word.upos in ("VERB", "AUX") and not features.case
    return is_verb and is_finite and bool(features.subject_person or features.subject_number)


def _is_past_tense(word: SyntaxNode) -> bool:
    """The Slavic past tense is a participle in form, and has a subject as a finite verb does."""
    features = word.features
    return (features.voice, features.tense, features.verb_form) == ("Act", "Past", "Part")


def _obliques(node: SyntaxNode, slots: list[Slot]) -> list[Slot]:
    """Those that the tree hangs from an adverb ("went back to work"), or an earlier conjunct."""
    found, strays = [], []
    if node.upos == "VERB":
        for word in node.below.get("nmod", ()):
            if word.deprel == "nmod:tmod":  # The Chinese treebanks label a verb's time so.
                found.append(Slot("obl", word, graph_label=word.deprel))
        for adverb in node.below.get("advmod", ()):
            is_plain = adverb.features.degree != "Cmp" and "advmod" not in adverb.below
            if "obl" in adverb.below and adverb.id > node.id and is_plain:
                strays += [word for word in adverb.below["obl"] if word.id > adverb.id]
    for complement in node.below.get("xcomp", ()):
        strays += filter(is_time_of_verb, complement.below.get("obl", ()))
    if node.is_last_conjunct and not node.has(*SUBJECTS):
        strays += node.first.late_dependents("obl")
    for word in strays:
        markers = word.markers("case")
        if (markers or is_time_of_verb(word)) and all(slot.node is not word for slot in slots):
            found.append(Slot("obl", word, markers, inferred=True))
    return found


def _modified_noun(node: SyntaxNode, slots: list[Slot], passive: bool) -> list[Slot]:
    """The part that a noun plays in the clause that modifies it."""
    clause = _top_of_chain(node)
    noun, is_relative = clause.parent, clause.deprel.endswith(":relcl")
    if not noun.id or not (is_relative or clause.relation in ("acl", "amod")):
        return []
    if noun in [slot.node for slot in slots]:
        return []
    if stranded := _stranded_adposition(node):
        return [Slot("obl", noun, [stranded], inferred=True)]
    if _has_relativiser(clause):
        return []
    relations = {slot.relation for slot in slots}
    lacks_subject = node.first is clause and relations.isdisjoint(SUBJECTS)
    if lacks_subject and (is_relative or _modifies_its_subject(node, relations, passive)):
        nouns = [noun, *(word for word in noun.dependents("conj") if word.id < clause.id)]
        label = "nsubj" + ":pass" * passive
        return [Slot(label, each, inferred=True) for each in nouns[:_MOST_SUBJECTS]]
    takes_object = node.upos == "VERB" and not passive
    if not takes_object or relations & {"obj", "ccomp"} or _passes_gap_on(node):
        return []
    if is_relative:
        is_object = "circumstances" not in noun.lists
    else:
        is_object = bool(clause.marker_phrase) and "things" in noun.lists
    if not is_object or any(noun.has_edge_from(word) for word in clause.subtree):
        return []
    return [Slot("obj", noun, inferred=True)]


def _modifies_its_subject(node: SyntaxNode, relations: set[str], passive: bool) -> bool:
    """For a clause that has no subject and is no relative clause."""
    noun, marker = node.first.parent, node.first.marker_phrase
    is_prenominal = node.id < noun.id and not marker and _is_uninflected(node)
    if is_prenominal and relations and "circumstances" not in noun.lists:
        return True
    if passive and noun.upos != "VERB":
        return True
    if node.features.verb_form == "Inf":
        # "a man to fix the roof" lacks only a subject, unlike "a man to love".
        return "obj" in relations and is_animate(noun)
    return node.is_nonfinite and not (marker and (node.upos == "VERB" or node.auxiliaries))


def _top_of_chain(node: SyntaxNode) -> SyntaxNode:
    """For "read" in "the book I want to read", this is "want"."""
    if node.first.relation != "xcomp":
        return node.first
    for _ in range(_LONGEST_CHAIN):
        node = node.first
        if node.relation != "xcomp" or not node.parent.id:
            break
        node = node.parent
    return node


def _passes_gap_on(node: SyntaxNode) -> bool:
    return any(word.upos == "VERB" for word in node.dependents("xcomp"))


def _has_relativiser(clause: SyntaxNode) -> bool:
    if any(label == "ref" and word.is_within(clause) for label, _, word in clause.parent.outgoing):
        return True
    words = clause.dependents(*SUBJECTS, "obj", "iobj", "obl", "advmod")
    return any(word.features.pron_type in ("Rel", "Int", "Int,Rel") for word in words)


def _controllers(node: SyntaxNode, known: KnownArguments) -> list[Slot]:
    relation, governor, above = node.relation, node.parent, known.get(node.parent)
    if not above:
        return []
    subjects = [slot for slot in above if slot.relation in SUBJECTS]
    if relation == "conj":
        return subjects if subjects and not _is_apart(node) else []
    objects = [s for s in above if s.relation in ("obj", "iobj") and not _is_reflexive(s)]
    if relation == "xcomp":
        if "subject_control" in governor.lists:
            return subjects
        if node.upos == "VERB" or "cop" in node.below:
            # An antecedent seldom controls: "the book that Ann wants to read".
            objects = [slot for slot in objects if not governor.is_within(slot.node)]
        datives = [slot for slot in objects if slot.relation == "iobj"]
        return datives or objects or _addressees(governor, above) or subjects
    if node.is_verbal_object and (node.is_nonfinite or _is_uninflected(node)):
        return [slot for slot in objects if slot.relation == "iobj"] or subjects
    is_report = relation == "ccomp" and bool(governor.lists & {"claiming", "denying"})
    if governor in node.syntax.within_modals or (is_report and _is_infinitive(node)):
        return [] if objects and is_report else subjects  # "negó haber pagado"
    if relation in ("advcl", "parataxis") and node.upos == "VERB" and _is_uninflected(node):
        # In a chain of clauses, as Chinese and Japanese have, an earlier subject holds for all.
        return [slot for slot in subjects if slot.relation == "nsubj" and slot.node.id < node.id]
    if relation != "advcl" or not _shares_subject(node):
        return []
    if node.id > governor.id and "object_control" in governor.lists_with_marker(node):
        return objects or subjects
    if "expl" in governor.below:
        return []
    # In "Work is necessary to win", the subject does not act.
    if governor.upos != "VERB" and _is_infinitive(node):
        subjects = [slot for slot in subjects if _may_act(slot.node)]
    return [slot for slot in subjects if slot.relation == "nsubj"]


def _may_act(node: SyntaxNode) -> bool:
    return bool(node.decimal) or node.upos != "NOUN" or is_animate(node)


def _addressees(verb: SyntaxNode, slots: list[Slot]) -> list[Slot]:
    """The obliques that control an infinitive, as in "call on Ann to act"."""
    lists_with = verb.syntax.vocabulary.lists_with
    return [
        slot
        for slot in slots
        if slot.relation == "obl" and slot.markers
        if "object_control" in lists_with(f"{verb.plain_lemma} {phrase(slot.markers)}")
    ]


def _is_apart(node: SyntaxNode) -> bool:
    """Whether a conjunct shows that it does not share the first one's subject."""
    if node.features.mood == "Imp" or node.has("expl", "orphan"):
        return True
    pairs = zip(_finite_agreement(node), _finite_agreement(node.first), strict=True)
    return any(ours and theirs and ours != theirs for ours, theirs in pairs)


def _finite_agreement(node: SyntaxNode) -> tuple[set[str], set[str]]:
    """The persons and the numbers that the finite verbs of a clause show."""
    words = node, *node.dependents("aux", "cop")
    finite = [word.features for word in words if word.features.verb_form == "Fin"]
    return {f.person for f in finite if f.person}, {f.number for f in finite if f.number}


def _is_infinitive(node: SyntaxNode) -> bool:
    words = node, *node.auxiliaries
    return node.is_nonfinite and any(word.features.verb_form == "Inf" for word in words)


def _is_uninflected(node: SyntaxNode) -> bool:
    """Whether no feature tells a finite clause from another, as in Chinese, Japanese or Korean."""
    for word in (node, *node.auxiliaries):
        features = word.features
        if features.verb_form or features.person or features.tense or features.mood:
            return False
    return True


def _shares_subject(node: SyntaxNode) -> bool:
    """Whether an adverbial clause has no subject but that of the clause above."""
    is_comment = "impersonal" in node.lists and not node.marker_phrase
    return node.is_nonfinite and not (_is_past_tense(node) or is_comment or "expl" in node.below)
