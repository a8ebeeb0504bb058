"""Relative clauses."""

from collections.abc import Container, Iterator

from udgraph.enhancement.conventions import Conventions
from udgraph.enhancement.draft import SUBJECTS, TREE, Draft, Link, Node

REF = "ref"
RELATIVE_CLAUSE = "acl:relcl"
PREDICATE = "predicate"

_WORD_CLASSES = frozenset({"PRON", "DET", "ADV", "SCONJ", "ADJ", "PART", "CCONJ"})
_OTHER_CLAUSES = frozenset({"advcl", "ccomp", "csubj"})
CLAUSES = _OTHER_CLAUSES | {"acl"}
_DEEPEST = 8


def relativisers(draft: Draft, conventions: Conventions) -> Iterator[Link]:
    """A relativiser, however deep in its clause, refers to the word that the clause modifies.

    "the boy whose dog barks": ref(boy, whose)
    """
    known, sure = conventions.relativisers, conventions.sure_relativisers
    for node in draft.nodes[1 : len(draft.sentence.words) + 1]:
        is_likely = node.word.upos in _WORD_CLASSES and _may_relativise(node, known)
        if not is_likely and not (sure and is_named(node, sure)):
            continue
        clause = node
        for steps in range(_DEEPEST):
            if clause.relation == "root":
                break
            is_relative = clause.relation == "acl" or clause.deprel.endswith(":relcl")
            if is_relative or (steps == 1 and clause.relation in _OTHER_CLAUSES):
                deprel = "acl" if is_relative else clause.relation
                yield Link(clause.head, node, REF, "relativiser", Link(clause.head, clause, deprel))
            if is_relative:
                break
            clause = clause.head


def antecedents(links: list[Link]) -> Iterator[Link]:
    """The antecedent plays the relativiser's part in the clause.

    "the house in which we live": obl:in(live, house)
    """
    for link in links:
        relativiser = link.dependent
        if relativiser.antecedent and link.rule == TREE:
            deprel = link.deprel
            if relativiser.relation == "advmod":
                deprel = "obl"  # A noun cannot be an adverbial modifier.
            elif relativiser.relation == "det":
                deprel = "nmod" + deprel.removeprefix("det")
            yield Link(link.head, relativiser.antecedent, deprel, "antecedent", link, relativiser)


def predicate_antecedents(links: list[Link]) -> Iterator[Link]:
    """Where the relativiser is the predicate, its subject goes to the antecedent.

    "the fool that he was": nsubj(fool, he)
    """
    for link in links:
        head = link.head
        is_subject = head.antecedent and link.rule == TREE and link.dependent.relation in SUBJECTS
        if is_subject and head.antecedent is head.head:
            yield Link(head.head, link.dependent, link.deprel, PREDICATE, link)


def bare_relatives(links: list[Link]) -> Iterator[Link]:
    """Without a relativiser, the antecedent fills a free place in the clause.

    "the book I want to read": obj(read, book)
    """
    for link in links:
        if link.deprel != RELATIVE_CLAUSE or link.rule != TREE or link.dependent.has_relativiser:
            continue
        verbs = [link.dependent]
        for verb in verbs:
            if len(verbs) < _DEEPEST:
                verbs += [*verb.roles.get("xcomp", ()), *verb.roles.get("ccomp", ())]
            stranded = next((n for n in verb.roles.get("obl", ()) if n.word.upos == "ADP"), None)
            if stranded:
                deprel = "obl"
            elif not verb.has_subject and verb.relation != "xcomp":
                deprel = "nsubj" + ":pass" * verb.is_passive
            else:
                deprel = "obl" if "obj" in verb.roles or verb.is_passive else "obj"
            yield Link(verb, link.head, deprel, "bare-relative", link, stranded or verb)


def is_named(node: Node, lemmas: Container[str]) -> bool:
    return node.lemma in lemmas or node.word.form.lower() in lemmas


def _may_relativise(node: Node, known: Container[str]) -> bool:
    feats = node.word.feats
    if "Rel" in feats or "=Int" in feats:
        return "PronType" in feats or "PartType" in feats
    if node.lemma in known:
        return True
    # Without features, a pronoun that opens a relative clause is a guess.
    clause = node.head
    return (
        node.word.upos == "PRON"
        and "PronType" not in feats
        and clause.deprel == RELATIVE_CLAUSE
        and node.id < clause.id
        and all(g[0].id >= node.id for role, g in clause.roles.items() if role != "punct")
    )
