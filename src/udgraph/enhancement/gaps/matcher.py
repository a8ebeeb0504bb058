"""Matches the remnants of a gapped clause to their counterparts in the full one.

Saved profiles depend on the order of the features: new ones go last, in a new profile format.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import log

from udgraph.conllu import universal
from udgraph.enhancement.classifier import Classifier, FeatureRow
from udgraph.enhancement.conventions import Conventions
from udgraph.enhancement.draft import Draft, Node
from udgraph.enhancement.gaps.features import (
    Similarity,
    finder_features,
    move_features,
    moves_by_relation,
    shape,
    sign,
    traits,
)

ROLES = ("nsubj", "obj", "iobj", "obl", "advmod", "csubj", "xcomp", "ccomp", "advcl")
"""What a remnant may be, in the order in which UD promotes one to head the others."""
MODIFIERS = ("nmod", "amod", "nummod", "acl")
"""What it may be where a noun is elided."""
WIDER_ROLES = (*ROLES, *MODIFIERS, "aux", "cop", "dep", "discourse")

_LONGEST_CHAIN = 4
_MOST_COUNTERPARTS = 12
_MOST_PREDICATES = 4
_NO_COUNTERPART = -2
_ONE_A_CLAUSE = frozenset({"nsubj", "obj", "iobj", "csubj", "ccomp"})
_LEAST_FOR_A_GAP = 0.4
"""Down to here, half of the further guesses were right in folds of Latvian's training data."""
_MOST_JUDGED = 40
"""Past so many dependents of one remnant, their relations alone decide."""


@dataclass(slots=True, eq=False)
class RemnantMatch:
    remnant: Node
    deprel: str
    counterpart: Node | None
    chain: list[Node]
    """The full clause's predicate and the `xcomp`s below it."""
    level: int
    """Which of those governs the remnant."""
    features: FeatureRow
    probability: float = 0.0


@dataclass
class GapMatcher:
    """A profile of format 1 has only the first classifier, and knows only the roles of clauses."""

    gaps: Classifier
    moves: Classifier | None = None
    finder: Classifier | None = None

    def unmarked_gaps(self, drafts: list[Draft], conventions: Conventions) -> set[Node]:
        """The words that stand for an elided one, though no `orphan` says so."""
        if self.finder is None:
            return set()
        signs = set(conventions.gap_signs)
        found = [
            (node, draft.nodes)
            for draft in drafts
            for node in draft.nodes
            if sign(node) in signs and "orphan" not in node.roles
        ]
        scores = self.finder.predict([finder_features(node, words) for node, words in found])
        return {node for (node, _), p in zip(found, scores, strict=True) if p >= _LEAST_FOR_A_GAP}

    def match(
        self, promoted: Node, remnants: list[Node], conventions: Conventions
    ) -> list[RemnantMatch]:
        """One match for each remnant, in the full clause that suits them best."""
        readings = []
        roles = WIDER_ROLES if self.moves else ROLES
        for predicate in full_clauses(promoted, with_nouns=bool(self.moves)):
            options = list(possible_matches(promoted, remnants, predicate, conventions, roles))
            scores = self.gaps.predict([option.features for option in options])
            for option, score in zip(options, scores, strict=True):
                option.probability = score
            readings.append(_assign(options))
        return max(readings, key=_fit)

    def moving(self, promoted: Node, remnants: list[Node], conventions: Conventions) -> list[Node]:
        """The promoted remnant's dependents that belong to the elided word."""
        nodes = [node for node in promoted.children if node.relation != "orphan"]
        if self.moves is None or len(nodes) > _MOST_JUDGED:
            return [node for node in nodes if moves_by_relation(node, remnants, conventions)]
        scores = self.moves.predict([move_features(n, remnants, conventions) for n in nodes])
        return [node for node, score in zip(nodes, scores, strict=True) if score >= 0.5]


def _assign(options: list[RemnantMatch]) -> list[RemnantMatch]:
    """The likeliest matches that use no counterpart and no core relation twice."""
    chosen: dict[Node, RemnantMatch] = {}
    used: set[object] = set()
    for option in sorted(options, key=lambda option: -option.probability):
        relation = universal(option.deprel)
        needs = {option.counterpart, relation in _ONE_A_CLAUSE and (relation, option.level)}
        if option.remnant not in chosen and not needs & used:
            chosen[option.remnant] = option
            used |= needs - {None, False}
    return sorted(chosen.values(), key=lambda match: match.remnant.id)


def _fit(matches: list[RemnantMatch]) -> float:
    return sum(log(m.probability + 1e-6) + (m.counterpart is not None) for m in matches)


def possible_matches(
    promoted: Node,
    remnants: list[Node],
    predicate: Node | None,
    conventions: Conventions,
    roles: tuple[str, ...] = WIDER_ROLES,
) -> Iterator[RemnantMatch]:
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
    similarity = Similarity(promoted, remnants, nodes, predicate, conventions.name)
    for index, remnant in enumerate(remnants):
        shares = role_shares(remnant, conventions)
        its_traits = shown[remnant]
        alike = [node for node in nodes if shown[node][:2] == its_traits[:2]]
        rivals = [node for node in remnants[: index + 9] if shown[node][:2] == its_traits[:2]]
        common = (
            *(remnant.word.upos, shape(remnant, 1), remnant is promoted, promoted.relation),
            *(len(remnants), index, len(remnants) - index, len(alike), len(rivals)),
            *(remnant.feats.get("Case", ""), shape(promoted, 1)),
        )
        for place, (node, level) in enumerate(counterparts):
            rank = len(alike) - alike.index(node) if node in alike else -9
            features = (
                *(*common, node.relation, shares.get(node.relation, 0.0), True, level),
                *(node.id < chain[0].id, len(counterparts) - place, node in chain),
                *(rank, rank - len(rivals) + rivals.index(remnant)),
                *(
                    -1 if not (a or b) else a == b
                    for a, b in zip(its_traits, shown[node], strict=True)
                ),
                *similarity.features(index, place),
            )
            yield RemnantMatch(remnant, node.deprel, node, chain, level, features)
        blanks = (*[_NO_COUNTERPART] * (6 + len(its_traits)), *similarity.features(index, None))
        for role in MODIFIERS if is_noun else roles:
            features = (*common, role, shares.get(role, 0.0), role in taken, *blanks)
            yield RemnantMatch(remnant, role, None, chain, 0, features)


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
    known = (conventions.role_shares.get(shape(node, detail)) for detail in (3, 2, 1))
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
