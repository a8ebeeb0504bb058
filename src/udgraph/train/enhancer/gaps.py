"""Learns the choices about gaps, from real ones and from clauses that could have had one."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from udgraph.conllu import NodeId, Sentence, universal
from udgraph.enhancement.conventions import Conventions
from udgraph.enhancement.draft import Draft, Node
from udgraph.enhancement.existing.graph import ExistingGraph
from udgraph.enhancement.gaps import features
from udgraph.enhancement.gaps.matcher import (
    ROLES,
    WIDER_ROLES,
    GapMatcher,
    chain_of,
    full_clauses,
    possible_matches,
)
from udgraph.train.enhancer.boosting import Examples

_REAL_WEIGHT = 4
_SIMULATED = 150
_LEAST_UNMARKED = 80
"""With fewer gaps that have no `orphan`, guessing at them does more harm than good."""
_LEAST_CHAINS = 4
_LEAST_TO_ADAPT = 5


@dataclass
class Gap:
    promoted: Node
    roles: dict[Node, str]
    """The true relation of each remnant."""
    predicate: Node | None
    """That of the full clause."""
    node: NodeId = (0, 0)
    """The empty node that governs the promoted remnant."""


@dataclass
class GapExamples:
    """Examples for each classifier of a `GapMatcher`."""

    gaps: Examples = field(default_factory=Examples)
    moves: Examples = field(default_factory=Examples)
    finder: Examples = field(default_factory=Examples)
    real: int = 0


def learn_gap_conventions(sentences: Sequence[Sentence], conventions: Conventions) -> None:
    signs: Counter[str] = Counter()
    chains: Counter[bool] = Counter()
    for graph in (ExistingGraph(sentence) for sentence in sentences if sentence.empty_nodes):
        is_chain = any(h[1] and d[1] and label == "xcomp" for h, d, label in graph.edges)
        for gap in _real_gaps(graph):
            if len(gap.roles) == 1:
                signs[features.sign(gap.promoted)] += 1
            elif len(chain_of(gap.predicate)) > 1 and "xcomp" not in gap.roles.values():
                chains[is_chain] += 1
    conventions.copies_chains = chains[False] < _LEAST_CHAINS or 2 * chains[True] >= chains[False]
    if signs.total() >= _LEAST_UNMARKED:
        conventions.gap_signs = sorted(sign for sign, count in signs.items() if count > 1)


def gap_examples(
    sentences: Sequence[Sentence], conventions: Conventions, simulated: int = _SIMULATED
) -> GapExamples:
    examples, signs = GapExamples(), set(conventions.gap_signs)
    for sentence in sentences:
        promoted = set()
        if sentence.empty_nodes:
            graph = ExistingGraph(sentence)
            for gap in _real_gaps(graph):
                promoted.add(gap.promoted.id)
                if len(gap.roles) > 1 or signs:
                    for clause in full_clauses(gap.promoted):
                        weight = _REAL_WEIGHT if clause is gap.predicate else 1
                        _add_matches(
                            examples.gaps, replace(gap, predicate=clause), conventions, weight
                        )
                    _add_moves(examples, gap, graph, conventions)
                    examples.real += 1
        nodes = Draft.of(sentence).nodes if signs else []
        for node in nodes:
            if features.sign(node) in signs and "orphan" not in node.roles:
                examples.finder.add(features.finder_features(node, nodes), node.id in promoted)
    for gap in _simulated_gaps(sentences, simulated):
        _add_matches(examples.gaps, gap, conventions, 1)
    return examples


def fit_matcher(treebanks: Iterable[GapExamples]) -> GapMatcher:
    """One for any language. Where only one treebank's convention marks a gap, it finds none."""
    parts = list(treebanks)
    gaps = Examples.pooled(part.gaps for part in parts).fit(trees=180, leaves=20)
    assert gaps, "the treebanks have neither gaps nor coordinated clauses"
    moves = Examples.pooled(part.moves for part in parts).fit(trees=60, leaves=10)
    return GapMatcher(gaps, moves)


def adapted_matcher(examples: GapExamples, general: GapMatcher) -> GapMatcher:
    """The general one, trained further on a treebank's gaps."""
    if examples.real < _LEAST_TO_ADAPT:
        return general
    trees = min(10 + examples.real // 4, 60)
    return GapMatcher(
        examples.gaps.fit(trees, 10, general.gaps) or general.gaps,
        examples.moves.fit(trees, 8, general.moves),
        examples.finder.fit(trees=120, leaves=12),
    )


def _add_matches(examples: Examples, gap: Gap, conventions: Conventions, weight: int) -> None:
    remnants = sorted(gap.roles, key=lambda node: node.id)
    options = list(possible_matches(gap.promoted, remnants, gap.predicate, conventions))
    right = [m for m in options if universal(m.deprel) == gap.roles[m.remnant]]
    paired = {match.remnant for match in right if match.counterpart}
    for match in options:
        is_right = match in right and bool(match.counterpart or match.remnant not in paired)
        if gap.roles[match.remnant] in WIDER_ROLES:
            examples.add(match.features, is_right, weight)


def _add_moves(
    examples: GapExamples, gap: Gap, graph: ExistingGraph, conventions: Conventions
) -> None:
    promoted, remnants = gap.promoted, sorted(gap.roles, key=lambda node: node.id)
    for node in promoted.children:
        if node.relation != "orphan":
            edges = {(head, universal(label)) for head, label in graph.incoming[node.id]}
            moves = (gap.node, node.relation) in edges or promoted.id not in dict(edges)
            examples.moves.add(features.move_features(node, remnants, conventions), moves)


def _real_gaps(graph: ExistingGraph) -> Iterator[Gap]:
    forms = {node.id: node.form.lower() for node in graph.sentence.empty_nodes}
    for promoted in Draft.of(graph.sentence).nodes:
        edges = {n: graph.empty_head(n.id) for n in (promoted, *promoted.roles.get("orphan", ()))}
        found = {node: edge for node, edge in edges.items() if edge}
        if len(found) < len(edges) or (len(found) == 1 and not _stands_for_gap(promoted, graph)):
            continue
        clauses, node = full_clauses(promoted), found[promoted][0]
        copied = (c for c in clauses if c and c.word.form.lower() == forms[node])
        roles = {remnant: universal(label) for remnant, (_, label) in found.items()}
        yield Gap(promoted, roles, next(copied, clauses[0]), node)


def _stands_for_gap(node: Node, graph: ExistingGraph) -> bool:
    """Whether an empty node has taken this word's place under its head."""
    edge, above = graph.empty_head(node.id), graph.empty_head(node.head.id)
    if not edge or node.relation == "orphan" or node.head.id in dict(graph.incoming[node.id]):
        return False
    places = (node.head.id, above and above[0])
    return any(h in places and universal(r) == node.relation for h, r in graph.incoming[edge[0]])


def _simulated_gaps(sentences: Sequence[Sentence], most: int) -> Iterator[Gap]:
    """Two clauses with like dependents show what a gap in the second would leave.

    They are coordinated, or have the same verb and are near each other in the text.
    """
    latest: dict[str, Node] = {}
    choices = random.Random(0)
    for node in (node for sentence in sentences for node in Draft.of(sentence).nodes):
        if most <= 0:
            return
        if node.word.upos != "VERB":
            continue
        is_conjunct = node.relation == "conj" and node.head.word.upos == "VERB"
        first, latest[node.lemma] = node.head if is_conjunct else latest.get(node.lemma), node
        shared = [node.roles[r][0] for r in ROLES if first and r in node.roles and r in first.roles]
        remnants = [n for n in shared if n.word.upos not in ("PRON", "PART") and not n.is_predicate]
        if len(remnants) > 2 and choices.random() < 0.5:
            del remnants[choices.randrange(len(remnants))]
        if len(remnants) > 1:
            roles = {remnant: remnant.relation for remnant in remnants[:3]}
            relation, remnants[0].relation = remnants[0].relation, "conj"
            yield Gap(remnants[0], roles, first)
            remnants[0].relation = relation
            most -= 1
