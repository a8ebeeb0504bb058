"""Dependents that conjuncts share."""

from bisect import bisect_right
from collections.abc import Iterator

from udgraph.conllu import universal
from udgraph.enhancement.draft import SUBJECTS, TREE, Link, Node

_UNSHARED = frozenset({"conj", "cc", "punct", "goeswith", "fixed", "flat", "orphan", "root"})
_ONE_A_HEAD = frozenset({"obj", "iobj", "det", "case", "cop", "expl", "ccomp", "xcomp"})
_REACH = 4
"""How many conjuncts to either side a later conjunct may share with."""


def shared_dependents(links: list[Link]) -> Iterator[Link]:
    """A dependent of the first conjunct may belong to the others.

    "Ann sang and was praised": nsubj:pass(praised, Ann)
    """
    for link in links:
        if "conj" in link.head.roles and universal(link.deprel) not in _UNSHARED:
            for conjunct in link.head.roles["conj"]:
                if not conjunct.original and _has_room(conjunct, link):
                    yield _share(link, conjunct, "dependent")


def dependents_of_later_conjuncts(links: list[Link]) -> Iterator[Link]:
    """A dependent of a later conjunct may belong to its neighbours.

    "It rained, and Ann sang and danced": nsubj(danced, Ann)
    """
    for link in links:
        head = link.head
        if head.relation != "conj" or link.rule != TREE or link.dependent.relation in _UNSHARED:
            continue
        conjuncts = head.head.roles["conj"]
        after = bisect_right(conjuncts, head.id, key=lambda node: node.id)
        if link.dependent.id < head.id:
            neighbours = conjuncts[after : after + _REACH]
        else:
            neighbours = [head.head, *conjuncts[max(after - _REACH, 0) : max(after - 1, 0)]]
        for conjunct in neighbours:
            if not conjunct.original and _has_room(conjunct, link):
                yield _share(link, conjunct, "neighbour")


def shared_with_gaps(links: list[Link]) -> Iterator[Link]:
    """An elided predicate has those arguments of the full clause that no remnant replaces.

    "Ann gave tea to Bob and cake to Eve": nsubj([gave], Ann)
    """
    for link in links:
        if link.head.copies and universal(link.deprel) not in _UNSHARED:
            for copy in link.head.copies:
                leads_to_gap = link.dependent is copy or link.dependent.copies
                # A copied `xcomp` takes its subject from the copy above it.
                is_controlled = copy.relation == "xcomp" and universal(link.deprel) in SUBJECTS
                if not leads_to_gap and not is_controlled and _has_room(copy, link):
                    yield _share(link, copy, "gap-argument")


def _has_room(conjunct: Node, link: Link) -> bool:
    relation = universal(link.deprel)
    if relation in SUBJECTS:
        return not conjunct.has_subject
    return relation not in _ONE_A_HEAD or relation not in conjunct.roles


def _share(link: Link, conjunct: Node, rule: str) -> Link:
    deprel = link.deprel
    if universal(deprel) in SUBJECTS and (conjunct.is_passive or deprel.endswith(":pass")):
        # A bare participle takes its voice from the first conjunct: "was seen and heard".
        bare = conjunct.feats.get("VerbForm") == "Part" and "aux" not in conjunct.roles
        if not bare or (conjunct.is_passive and link.head.is_passive):
            deprel = universal(deprel) + ":pass" * conjunct.is_passive
    return Link(conjunct, link.dependent, deprel, rule, link, link.bearer)
