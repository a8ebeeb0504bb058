"""What UD's guidelines settle, and a filter that learned from treebanks' habits must not."""

from collections.abc import Iterator

from udgraph.conllu import universal
from udgraph.enhancement.conventions import Conventions
from udgraph.enhancement.draft import SUBJECTS, TREE, Draft, Link, Node
from udgraph.enhancement.labels.templates import family
from udgraph.enhancement.rules.control import listed_control
from udgraph.enhancement.rules.relative import PREDICATE, is_named

_LOOSE = frozenset({"conj", "flat", "parataxis", "dep", "discourse", "root", "compound"})
"""Relations that a later conjunct need not share."""
_NEW_CLAUSES = frozenset({"ccomp", "advcl", "csubj", "parataxis", "conj"})
_NOT_ARGUMENTS = frozenset({"mark", "cc", "case", "fixed", "flat", "aux", "cop", "punct"})
_SLOTS = {"nsubj": "nsubj", "csubj": "nsubj", "obj": "obj", "iobj": "iobj"}

HELD = frozenset(_SLOTS)
"""The relations of the edges that `repeated_arguments` looks for in a draft."""


def verdict(link: Link, conventions: Conventions) -> bool | None:
    """Whether a candidate is right, or None if that is for the filter to say."""
    rule, named = link.rule, conventions.sure_relativisers
    if rule == "control":
        listed = listed_control(link, conventions)
        return _controls_with_first(link, conventions) if listed is None else listed
    if rule == "relativiser" and link.kind == "relativiser acl" and is_named(link.dependent, named):
        return link.dependent.relation not in _NOT_ARGUMENTS
    if rule == "antecedent" and link.bearer and is_named(link.bearer, named):
        return True
    if not conventions.follows_guidelines or link.kind in conventions.disputed_kinds:
        return None
    if rule == "relativiser":
        return _is_relativiser(link, conventions)
    if rule == "bare-relative":
        return None if _has_free_place(link) else False
    if rule == "dependent":
        return _is_shared(link)
    if rule == "governor" and link.source and family(link.source) in ("tree", "remnant"):
        return None if universal(link.deprel) in _LOOSE else True
    return True if rule in ("antecedent", PREDICATE) else None


def repeated_arguments(candidates: list[tuple[Draft, Link]]) -> Iterator[Link]:
    """The subjects and objects of clauses that have one already, unless they are its conjuncts.

    A relative clause without a relativiser has one place for its antecedent.
    """
    for draft, link in sorted(candidates, key=lambda pair: -pair[1].probability):
        if link.rule in (PREDICATE, "displaced") or not (places := _places(link)):
            continue
        if draft.holders is None:
            draft.holders = {}
            for held in (held for held in draft.links if not held.dependent.antecedent):
                for place, holder in _places(held):
                    draft.holders.setdefault(place, set()).add(holder)
        taken = draft.holders
        if any(holder not in taken.get(place, (holder,)) for place, holder in places):
            yield link
        else:
            for place, holder in places:
                taken.setdefault(place, set()).add(holder)


def _places(link: Link) -> list[tuple[tuple[Node, str], Node]]:
    places = []
    if (slot := _SLOTS.get(universal(link.deprel))) and not link.deprel.endswith(":outer"):
        places.append(((link.head, slot), link.dependent.first_conjunct))
    if link.rule == "bare-relative":
        places.append(((link.origin.dependent, "antecedent"), link.head))
    return places


def _controls_with_first(link: Link, conventions: Conventions) -> bool | None:
    """Where the first conjunct controls, the others do: "Ann and Bob want to sing"."""
    is_conjunct = link.source and link.source.rule == "governor" and link.head.controller
    return True if is_conjunct and conventions.follows_guidelines else None


def _is_relativiser(link: Link, conventions: Conventions) -> bool | None:
    node, clause = link.dependent, link.origin.dependent
    if node.relation in _NOT_ARGUMENTS:
        return False
    kinds = node.feats.get("PronType", "")
    is_listed = node.lemma in conventions.relativisers and kinds in ("", "Int")
    is_marked = clause.deprel.endswith(":relcl")
    if not (kinds == "Rel" or (is_marked and ("Rel" in kinds or is_listed))):
        return None
    if node is clause:
        return True if "cop" in node.roles else None
    top = node
    while top.head is not clause and top.relation not in _NEW_CLAUSES:
        top = top.head
    if top.relation in _NEW_CLAUSES or (node.relation == "det" and "Rel" not in kinds):
        return None
    content = [child for child in clause.children if child.relation not in _NOT_ARGUMENTS]
    opens = node.id < clause.id and (not content or node.id <= content[0].id)
    return True if opens else None


def _has_free_place(link: Link) -> bool:
    """Whether nothing in a relative clause stands for its antecedent, or fills this place."""
    verb, antecedent, relation = link.head, link.dependent, universal(link.deprel)
    if relation == "obj" and (verb.word.upos != "VERB" or "ccomp" in verb.roles):
        return False
    if relation in SUBJECTS:
        finite = verb.roles["aux"][0] if "aux" in verb.roles else verb
        person = antecedent.feats.get("Person", "3")
        if person not in finite.feats.get("Person", person):
            return False  # The subject is dropped, and is someone else.
    if link.bearer and link.bearer.word.upos == "ADP":
        return True
    nodes = [link.origin.dependent]
    for node in nodes:
        if "Rel" in node.feats.get("PronType", "") and node.relation != "mark":
            return False
        if _may_resume(node, antecedent):
            return False
        nodes += [child for child in node.children if child.relation not in ("acl", "conj")]
    return True


def _may_resume(node: Node, antecedent: Node) -> bool:
    """Whether a word may be a resumptive pronoun: "the house that I lived in it"."""
    feats, other = node.feats, antecedent.feats
    is_personal = node.word.upos == "PRON" and feats.get("PronType", "Prs") == "Prs"
    if not is_personal or feats.get("Person", "3") != "3" or "Reflex" in feats:
        return False
    known = [name for name in ("Gender", "Number") if name in feats and name in other]
    agrees = all(other[name] in feats[name] for name in known)
    if node.relation in SUBJECTS:
        return agrees and "Gender" in known
    # Pronouns for plural things are often singular.
    fits = agrees or other.get("Number", "Sing") != "Sing"
    return fits and (node.relation in ("obj", "obl") or "Gender" in known)


def _is_shared(link: Link) -> bool | None:
    assert link.source
    conjunct, first, relation = link.head, link.source.head, universal(link.deprel)
    if relation == "aux":
        return link.source.rule == TREE and _lacks_auxiliary(conjunct, first)
    is_finite = conjunct.feats.get("VerbForm") == "Fin" or "aux" in conjunct.roles
    if family(link) == "control" and not is_finite:
        return True
    if relation == "obj" and link.source.rule == TREE and conjunct.word.upos == "VERB":
        return True if first.id < conjunct.id < link.dependent.id else None
    return None


def _lacks_auxiliary(conjunct: Node, first: Node) -> bool:
    """As "watching" does in "She was reading or watching a film"."""
    feats, other = conjunct.feats, first.feats
    if not conjunct.word.upos == first.word.upos == "VERB" or conjunct.has_subject:
        return False
    if "aux" in conjunct.roles or "mark" in conjunct.roles or feats.get("VerbForm") == "Fin":
        return False
    if "VerbForm" not in feats:
        return not feats and conjunct.word.form[-2:] == first.word.form[-2:]
    return all(feats.get(name) == other.get(name) for name in ("VerbForm", "Tense", "Voice"))
