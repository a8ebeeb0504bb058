"""The governors and the dependents that conjuncts share."""

from bisect import bisect_right
from collections.abc import Iterator

from udgraph.conllu import universal
from udgraph.enhancement.draft import NOMINALS, SUBJECTS, TREE, Link, Node

_NO_SHARED_GOVERNOR = frozenset({"punct", "goeswith", "fixed", "ref"})
_ALTERNATIVES = (
    {"nominal": "nsubj", "clause": "csubj"},
    {"nominal": "obj", "clause": "ccomp"},
    {"nominal": "obl", "clause": "advcl", "adverb": "advmod"},
    {"nominal": "nmod", "clause": "acl", "adjective": "amod"},
)
"""Each is one function, with the relation that each category of phrase has in it."""
_UNSHARED = frozenset({"conj", "cc", "punct", "goeswith", "fixed", "flat", "orphan", "root"})
_ONE_A_HEAD = frozenset({"obj", "iobj", "det", "case", "cop", "expl", "ccomp", "xcomp"})
_REACH = 4
"""How many conjuncts to either side a later conjunct may share with."""


def shared_governors(links: list[Link]) -> Iterator[Link]:
    """Each conjunct takes the governor of the first.

    "Ann and Bob sing": nsubj(sing, Bob)
    """
    for link in links:
        if "conj" in link.dependent.roles and link.deprel not in _NO_SHARED_GOVERNOR:
            for conjunct in link.dependent.roles["conj"]:
                yield Link(link.head, conjunct, link.deprel, "governor", link, link.bearer)


def fitting_relation(link: Link) -> str:
    """A shared governor's relation, for a conjunct of another category than the first.

    "works quickly and with care": obl:with(works, care)
    """
    conjunct, relation = link.dependent, universal(link.deprel)
    category = _category(conjunct)
    if conjunct.id[1] or category == _category(conjunct.first_conjunct):
        return link.deprel
    if relation == "xcomp" and conjunct.has_subject:
        return "ccomp"
    has_adposition = "case" in conjunct.roles
    if relation == "advcl" and category != "adverb" and not has_adposition:
        return link.deprel  # A clause without its verb: "if asked and if in town".
    if relation in ("amod", "acl") and not has_adposition and not conjunct.has_subject:
        return link.deprel  # Participles and nouns modify as adjectives do.
    is_marked = "case" in conjunct.first_conjunct.roles or "det" in conjunct.roles
    if category == "adjective" and is_marked:
        category = "nominal"  # It stands for a noun: "a choice of tea or the usual".
    row = next((row for row in _ALTERNATIVES if relation in row.values()), {})
    fitting = row.get(category, relation)
    if fitting == relation:
        return link.deprel
    return fitting + ":pass" * link.deprel.endswith("subj:pass")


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


def _category(node: Node) -> str:
    upos = node.word.upos
    if node.is_predicate:
        return "nominal" if "det" in node.roles and "cop" not in node.roles else "clause"
    if upos in NOMINALS or "case" in node.roles:
        return "nominal"
    return {"ADV": "adverb", "ADJ": "adjective"}.get(upos, "")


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
