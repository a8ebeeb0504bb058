"""The ways to match the remnants of a gapped clause to their counterparts in the full one.

Saved profiles depend on the order of the features: new ones go last, in a new profile format.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from udgraph.enhancement.classifier import FeatureRow
from udgraph.enhancement.conventions import Conventions
from udgraph.enhancement.draft import Node
from udgraph.enhancement.gaps.likeness import Likeness, look, traits

ROLES = ("nsubj", "obj", "iobj", "obl", "advmod", "csubj", "xcomp", "ccomp", "advcl")
"""What a remnant may be, in the order in which UD promotes one to head the others."""
MODIFIERS = ("nmod", "amod", "nummod", "acl")
"""What it may be where a noun is elided."""
WIDER_ROLES = (*ROLES, *MODIFIERS, "aux", "cop", "dep", "discourse")

_LONGEST_CHAIN = 4
_MOST_COUNTERPARTS = 12
_MOST_PREDICATES = 4
_NO_COUNTERPART = -2


@dataclass(slots=True, eq=False)
class Match:
    remnant: Node
    deprel: str
    counterpart: Node | None
    chain: list[Node]
    """The full clause's predicate and the `xcomp`s below it."""
    level: int
    """Which of those governs the remnant."""
    features: FeatureRow
    probability: float = 0.0


def possible_matches(
    promoted: Node,
    remnants: list[Node],
    predicate: Node | None,
    conventions: Conventions,
    roles: tuple[str, ...] = WIDER_ROLES,
) -> Iterator[Match]:
    chain = chain_of(predicate)
    is_noun = roles is WIDER_ROLES and _is_modified_noun(predicate)
    counterparts = sorted(
        (
            (node, level)
            for level, verb in enumerate(chain)
            for role in (MODIFIERS if is_noun else roles[: len(ROLES) + len(MODIFIERS)])
            for node in verb.roles.get(role, ())
            if node not in remnants
        ),
        key=lambda pair: pair[0].id,
    )[:_MOST_COUNTERPARTS]
    nodes = [node for node, _ in counterparts]
    taken = {node.relation for node in nodes}
    shown = {node: traits(node) for node in (*remnants, *nodes)}
    likeness = Likeness(promoted, remnants, nodes, predicate, conventions.name)
    for index, remnant in enumerate(remnants):
        shares = role_shares(remnant, conventions)
        own = shown[remnant]
        alike = [node for node in nodes if shown[node][:2] == own[:2]]
        rivals = [node for node in remnants[: index + 9] if shown[node][:2] == own[:2]]
        common = (
            *(remnant.word.upos, look(remnant, 1), remnant is promoted, promoted.relation),
            *(len(remnants), index, len(remnants) - index, len(alike), len(rivals)),
            *(remnant.feats.get("Case", ""), look(promoted, 1)),
        )
        for place, (node, level) in enumerate(counterparts):
            rank = len(alike) - alike.index(node) if node in alike else -9
            features = (
                *(*common, node.relation, shares.get(node.relation, 0.0), True, level),
                *(node.id < chain[0].id, len(counterparts) - place, node in chain),
                *(rank, rank - len(rivals) + rivals.index(remnant)),
                *(-1 if not (a or b) else a == b for a, b in zip(own, shown[node], strict=True)),
                *likeness.features(index, place),
            )
            yield Match(remnant, node.deprel, node, chain, level, features)
        blanks = (*[_NO_COUNTERPART] * (6 + len(own)), *likeness.features(index, None))
        for role in MODIFIERS if is_noun else roles:
            features = (*common, role, shares.get(role, 0.0), role in taken, *blanks)
            yield Match(remnant, role, None, chain, 0, features)


def _is_modified_noun(node: Node | None) -> bool:
    if node is None or node.is_predicate or node.relation == "root":
        return False
    return any(role in node.roles for role in MODIFIERS)


def chain_of(predicate: Node | None) -> list[Node]:
    chain = [predicate] if predicate else []
    while 0 < len(chain) < _LONGEST_CHAIN:
        below = [node for node in chain[-1].roles.get("xcomp", ()) if node.is_predicate]
        if not below:
            break
        chain.append(below[0])
    return chain


def role_shares(node: Node, conventions: Conventions) -> dict[str, float]:
    known = (conventions.role_shares.get(look(node, detail)) for detail in (3, 2, 1))
    return next(filter(None, known), {})


def full_clauses(promoted: Node, with_nouns: bool = True) -> list[Node | None]:
    """The predicates that a gap may copy, the nearest first, and then a noun that it may copy."""
    head = promoted.head
    later = promoted.roles.get("conj", ())
    if promoted.relation == "root":
        return [next((node for node in later if node.word.upos == "VERB"), None)]
    if "orphan" not in promoted.roles and promoted.relation not in ("conj", "parataxis"):
        return [next((node for node in later if node.word.upos in ("NOUN", "VERB")), None)]
    siblings = head.roles.get("conj", []) if promoted.relation in ("conj", "parataxis") else []
    earlier = [node for node in siblings if node.id < promoted.id and not node.id[1]]
    nodes = [*earlier[:-_MOST_PREDICATES:-1], head.original or head]
    predicates: list[Node | None] = [node for node in nodes if node.is_predicate]
    for _ in range(_MOST_PREDICATES):
        if not predicates and head.relation != "root" and (head := head.head).is_predicate:
            predicates.append(head)
    noun = nodes[-1]
    if with_nouns and _is_modified_noun(noun):
        predicates.append(noun)
    return predicates or [noun]
