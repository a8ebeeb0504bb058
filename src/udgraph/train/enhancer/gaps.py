"""Trains the matcher of remnants, on real gaps and on clauses that could have had one."""

import random
from collections.abc import Iterable, Iterator, Sequence

from udgraph.conllu import Sentence, universal
from udgraph.enhancement.conventions import Conventions
from udgraph.enhancement.draft import Draft, Node
from udgraph.enhancement.remnants import ROLES, Matcher, full_clauses, possible_matches
from udgraph.train.enhancer.boosting import Examples
from udgraph.train.enhancer.oracle import Gold

_REAL_WEIGHT = 4
_SIMULATED_PER_TREEBANK = 300

Gap = tuple[Node, dict[Node, str], Node | None]
"""The promoted remnant, the true relation of each remnant, and the full clause's predicate."""


def gap_examples(sentences: Sequence[Sentence], conventions: Conventions) -> Examples:
    examples = Examples()
    real = [gap for s in sentences if s.empty_nodes for gap in _real_gaps(s)]
    simulated = [gap for s in sentences for gap in _simulated_gaps(s)]
    random.Random(0).shuffle(simulated)
    for gaps, weight in ((real, _REAL_WEIGHT), (simulated[:_SIMULATED_PER_TREEBANK], 1)):
        for promoted, roles, predicate in gaps:
            remnants = sorted(roles, key=lambda node: node.id)
            options = list(possible_matches(promoted, remnants, predicate, conventions))
            right = [m for m in options if universal(m.deprel) == roles[m.remnant]]
            paired = {match.remnant for match in right if match.counterpart}
            for match in options:
                is_right = match in right and bool(match.counterpart or match.remnant not in paired)
                if roles[match.remnant] in ROLES:
                    examples.add(match.features, is_right, weight)
    return examples


def fit_matcher(treebanks: Iterable[Examples]) -> Matcher:
    pooled = Examples()
    for examples in treebanks:
        pooled.counts.update(examples.counts)
    classifier = pooled.fit(trees=150, leaves=15)
    assert classifier, "the treebanks have neither gaps nor coordinated clauses"
    return Matcher(classifier)


def _real_gaps(sentence: Sentence) -> Iterator[Gap]:
    gold = Gold(sentence)
    forms = {node.id: node.form.lower() for node in sentence.empty_nodes}
    for promoted in Draft.of(sentence).nodes:
        edges = {n: gold.empty_head(n.id) for n in (promoted, *promoted.roles.get("orphan", ()))}
        found = {node: edge for node, edge in edges.items() if edge}
        if len(found) == len(edges) > 1:
            clauses = full_clauses(promoted)
            copied = (c for c in clauses if c and c.word.form.lower() == forms[found[promoted][0]])
            roles = {node: universal(label) for node, (_, label) in found.items()}
            yield promoted, roles, next(copied, clauses[0])


def _simulated_gaps(sentence: Sentence) -> Iterator[Gap]:
    """Two coordinated clauses with like dependents show what a gap in the second would leave."""
    if not any(word.deprel == "conj" and word.upos == "VERB" for word in sentence.words):
        return
    for verb in Draft.of(sentence).nodes:
        first = verb.head
        if verb.relation != "conj" or not verb.word.upos == first.word.upos == "VERB":
            continue
        remnants = [
            verb.roles[role][0] for role in ROLES if role in verb.roles and role in first.roles
        ]
        remnants = [node for node in remnants if node.word.upos not in ("PRON", "PART")][:3]
        if len(remnants) > 1:
            roles = {node: node.relation for node in remnants}
            remnants[0].relation = "conj"
            yield remnants[0], roles, first
