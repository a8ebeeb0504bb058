"""Makes the choices about a gap, with a profile's classifiers."""

from dataclasses import dataclass
from math import log

from udgraph.conllu import universal
from udgraph.enhancement.classifier import Classifier
from udgraph.enhancement.conventions import Conventions
from udgraph.enhancement.draft import Draft, Node
from udgraph.enhancement.gaps.features import (
    finder_features,
    move_features,
    moves_by_relation,
    sign,
)
from udgraph.enhancement.gaps.remnants import (
    ROLES,
    WIDER_ROLES,
    Match,
    full_clauses,
    possible_matches,
)

_ONE_A_CLAUSE = frozenset({"nsubj", "obj", "iobj", "csubj", "ccomp"})
_LEAST_FOR_A_GAP = 0.4
"""Down to here, half of the further guesses were right in folds of Latvian's training data."""
_MOST_JUDGED = 40
"""Past so many dependents of one remnant, their relations alone decide."""


@dataclass
class Matcher:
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

    def match(self, promoted: Node, remnants: list[Node], conventions: Conventions) -> list[Match]:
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
