"""Governors that conjuncts share."""

from collections.abc import Iterator

from udgraph.conllu import universal
from udgraph.enhancement.draft import NOMINALS, Link, Node

_UNSHARED = frozenset({"punct", "goeswith", "fixed", "ref"})
_ALTERNATIVES = (
    {"nominal": "nsubj", "clause": "csubj"},
    {"nominal": "obj", "clause": "ccomp"},
    {"nominal": "obl", "clause": "advcl", "adverb": "advmod"},
    {"nominal": "nmod", "clause": "acl", "adjective": "amod"},
)
"""Each is one function, with the relation that each category of phrase has in it."""


def shared_governors(links: list[Link]) -> Iterator[Link]:
    """Each conjunct takes the governor of the first.

    "Ann and Bob sing": nsubj(sing, Bob)
    """
    for link in links:
        if "conj" in link.dependent.roles and link.deprel not in _UNSHARED:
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


def _category(node: Node) -> str:
    upos = node.word.upos
    if node.is_predicate:
        return "nominal" if "det" in node.roles and "cop" not in node.roles else "clause"
    if upos in NOMINALS or "case" in node.roles:
        return "nominal"
    return {"ADV": "adverb", "ADJ": "adjective"}.get(upos, "")
