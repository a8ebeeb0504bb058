"""Matches the remnants of a gapped clause to their counterparts in the full one."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import log

from udgraph.conllu import universal
from udgraph.enhancement.classifier import Classifier, Row
from udgraph.enhancement.conventions import Conventions
from udgraph.enhancement.draft import Node

ROLES = ("nsubj", "obj", "iobj", "obl", "advmod", "csubj", "xcomp", "ccomp", "advcl")
"""What a remnant may be, in the order in which UD promotes one to head the others."""

_ONE_A_CLAUSE = frozenset({"nsubj", "obj", "iobj", "csubj", "ccomp"})
_NOMINAL = frozenset({"NOUN", "PROPN", "PRON", "NUM", "SYM", "X", "DET"})
_LONGEST_CHAIN = 4
_MOST_COUNTERPARTS = 12
_MOST_PREDICATES = 4


@dataclass(slots=True, eq=False)
class Match:
    remnant: Node
    deprel: str
    counterpart: Node | None
    chain: list[Node]
    """The full clause's predicate and the `xcomp`s below it."""
    level: int
    """Which of those governs the remnant."""
    features: Row
    probability: float = 0.0


@dataclass
class Matcher:
    classifier: Classifier

    def match(self, promoted: Node, remnants: list[Node], conventions: Conventions) -> list[Match]:
        """One match for each remnant, in the full clause that suits them best."""
        readings = []
        for predicate in full_clauses(promoted):
            options = list(possible_matches(promoted, remnants, predicate, conventions))
            scores = self.classifier.predict([option.features for option in options])
            for option, score in zip(options, scores, strict=True):
                option.probability = score
            readings.append(_assign(options))
        return max(readings, key=_fit)


def possible_matches(
    promoted: Node, remnants: list[Node], predicate: Node | None, conventions: Conventions
) -> Iterator[Match]:
    chain = [predicate] if predicate else []
    while 0 < len(chain) < _LONGEST_CHAIN:
        below = [node for node in chain[-1].roles.get("xcomp", ()) if node.word.upos == "VERB"]
        if not below:
            break
        chain.append(below[0])
    counterparts = sorted(
        (
            (node, level)
            for level, verb in enumerate(chain)
            for role in ROLES
            for node in verb.roles.get(role, ())
            if node not in remnants
        ),
        key=lambda pair: pair[0].id,
    )[:_MOST_COUNTERPARTS]
    taken = {node.relation for node, _ in counterparts}
    traits = {node: _traits(node) for node in (*remnants, *(node for node, _ in counterparts))}
    for index, remnant in enumerate(remnants):
        shares = _role_shares(remnant, conventions)
        own = traits[remnant]
        alike = [node for node, _ in counterparts if traits[node][:2] == own[:2]]
        rivals = [node for node in remnants[: index + 9] if traits[node][:2] == own[:2]]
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
                *(-1 if not (a or b) else a == b for a, b in zip(own, traits[node], strict=True)),
            )
            yield Match(remnant, node.deprel, node, chain, level, features)
        for role in ROLES:
            features = (*common, role, shares.get(role, 0.0), role in taken, *[-2] * (6 + len(own)))
            yield Match(remnant, role, None, chain, 0, features)


def look(node: Node, detail: int) -> str:
    """What a phrase shows of its role, apart from its relation. `detail` runs from 1 to 3."""
    upos, roles = node.word.upos, node.roles
    marker = next((role for role in ("case", "mark") if role in roles), "")
    if upos != "VERB" and marker == "mark" and "cop" not in roles and "orphan" in roles:
        marker = ""  # A promoted remnant holds the marker of the whole clause.
    parts = ["N" if upos in _NOMINAL else upos, marker, "subject" * node.has_subject]
    if detail > 1:
        parts += [node.feats.get("Case", ""), node.feats.get("VerbForm", "")]
    if detail > 2:
        parts.append(roles[marker][0].lemma if marker else node.lemma)
    return " ".join(parts)


def _role_shares(node: Node, conventions: Conventions) -> dict[str, float]:
    known = (conventions.role_shares.get(look(node, detail)) for detail in (3, 2, 1))
    return next(filter(None, known), {})


def _traits(node: Node) -> tuple[object, ...]:
    """What a remnant and its counterpart tend to have in common."""
    roles = node.roles
    markers = roles.get("case") or roles.get("mark") or ()
    return (
        look(node, 1),
        node.feats.get("Case"),
        node.word.upos,
        [marker.lemma for marker in markers],
        node.lemma,
        "nummod" in roles or node.word.upos in ("NUM", "SYM"),
        [determiner.lemma for determiner in roles.get("det", ())],
        node.word.form[:1].isupper(),
    )


def full_clauses(promoted: Node) -> list[Node | None]:
    """The predicates that a gap may copy, the nearest first."""
    head = promoted.head
    if promoted.relation == "root":
        later = [node for node in promoted.roles.get("conj", ()) if node.word.upos == "VERB"]
        return [later[0] if later else None]
    siblings = head.roles.get("conj", []) if promoted.relation in ("conj", "parataxis") else []
    earlier = [node for node in siblings if node.id < promoted.id and not node.id[1]]
    nodes = [*earlier[:-_MOST_PREDICATES:-1], head.original or head]
    predicates: list[Node | None] = [node for node in nodes if is_predicate(node)]
    for _ in range(_MOST_PREDICATES):
        if not predicates and head.relation != "root" and is_predicate(head := head.head):
            predicates.append(head)
    return predicates or [nodes[-1]]


def is_predicate(node: Node) -> bool:
    return node.word.upos in ("VERB", "AUX") or "cop" in node.roles or node.has_subject


def _assign(options: list[Match]) -> list[Match]:
    """The likeliest matches that use no counterpart and no core relation twice."""
    chosen: dict[Node, Match] = {}
    used: set[object] = set()
    for option in sorted(options, key=lambda option: -option.probability):
        relation = universal(option.deprel)
        needs = {option.counterpart, relation in _ONE_A_CLAUSE and (relation, option.level)}
        if option.remnant not in chosen and not needs & used:
            chosen[option.remnant] = option
            used |= needs - {None, False}
    return sorted(chosen.values(), key=lambda match: match.remnant.id)


def _fit(matches: list[Match]) -> float:
    return sum(log(m.probability + 1e-6) + (m.counterpart is not None) for m in matches)
