"""Tells which enhancement an edge stands for, from its place in the sentence's basic tree."""

from udgraph.conllu import universal
from udgraph.evaluation.alignment import Side
from udgraph.evaluation.graphs import Arc

COPIED = "tree"
OTHER = "other"

_FARTHEST_STEPS = 12


def enhancement_of(arc: Arc, side: Side) -> str:
    """One of `ENHANCEMENTS`, `COPIED` for an edge of the tree itself, or `OTHER`."""
    head, dependent, label = arc
    word, relation = side.words[dependent - 1], universal(label)
    if ">" in label:
        return "gapping"
    if relation == "ref":
        return "relative"
    if head == side.heads[dependent - 1]:
        if label == word.deprel:
            return COPIED
        return "case" if relation == universal(word.deprel) else OTHER
    first = _first_conjunct(dependent, side)
    if not head or (first != dependent and side.heads[first - 1] == head):
        return "governors"
    if _is_within_clause_on(head, (dependent, first), side):
        return "relative"
    is_subject = relation in ("nsubj", "csubj")
    first_head = _first_conjunct(head, side)
    if is_subject and (":xsubj" in label or _relation(first_head, side) == "xcomp"):
        return "control"
    if first_head != head or _relation(side.heads[first - 1], side) == "conj":
        return "dependents"
    if is_subject:
        return "control"
    return "governors" if first != dependent else OTHER


def _relation(place: int, side: Side) -> str:
    return universal(side.words[place - 1].deprel) if place else ""


def _first_conjunct(place: int, side: Side) -> int:
    for _ in range(_FARTHEST_STEPS):
        if _relation(place, side) != "conj" or not side.heads[place - 1]:
            break
        place = side.heads[place - 1]
    return place


def _is_within_clause_on(place: int, nouns: tuple[int, int], side: Side) -> bool:
    for _ in range(_FARTHEST_STEPS):
        if not place:
            break
        if side.heads[place - 1] in nouns:
            return _relation(place, side) == "acl" or "relcl" in side.words[place - 1].deprel
        place = side.heads[place - 1]
    return False
