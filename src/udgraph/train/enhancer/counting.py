"""Reads a treebank's conventions off its graphs."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from udgraph.conllu import Sentence, universal
from udgraph.conllu.graph import is_valid_label
from udgraph.enhancement import ENHANCEMENTS
from udgraph.enhancement.conventions import Conventions
from udgraph.enhancement.draft import Draft, Link
from udgraph.enhancement.existing.graph import ExistingGraph
from udgraph.enhancement.gaps.features import shape
from udgraph.enhancement.gaps.matcher import ROLES, GapMatcher
from udgraph.enhancement.guidelines import verdict
from udgraph.enhancement.labels.templates import PLAIN, LabelQuery, label_query, spellings
from udgraph.enhancement.rules.case import MARKED
from udgraph.enhancement.rules.engine import RuleEngine
from udgraph.enhancement.rules.relative import REF, RELATIVE_CLAUSE
from udgraph.train.enhancer.gaps import learn_gap_conventions

GAP_MOVES = ("aux", "cc", "cop", "discourse", "expl", "mark", "parataxis", "punct", "vocative")
"""What belongs to an elided predicate, unless a treebank shows otherwise."""

_LEAST_PRECISION = 0.03
_LEAST_TEMPLATE_SHARE = 0.002
_LEAST_TO_REFUTE = 4
_LEAST_SHAPES = 5
_LEAST_SUBTYPED = 50
_MARKED_TO_PLAIN = 10

_LabelCounts = Counter[tuple[LabelQuery, str]]


def tree_conventions(sentences: Sequence[Sentence], name: str) -> Conventions:
    """The conventions that the rules need before they can run."""
    relativisers: Counter[str] = Counter()
    keeps: Counter[bool] = Counter()
    clauses: Counter[str] = Counter()
    restores: Counter[bool] = Counter()
    moves = Counter(dict.fromkeys(GAP_MOVES, 2))
    shapes: dict[str, Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        gold = ExistingGraph(sentence)
        for node in Draft.of(sentence).nodes[1:]:
            edges = gold.incoming[node.id]
            if any(label == REF for _, label in edges):
                relativisers[node.lemma] += 1
                keeps[any(label != REF for _, label in edges)] += 1
                clauses[node.head.deprel] += 1
            if node.relation == "orphan":
                restores[all(universal(label) != "orphan" for _, label in edges)] += 1
            elif "orphan" in node.head.roles and gold.empty_head(node.head.id):
                moves[node.relation] += 1 if gold.empty_head(node.id) else -1
            if node.relation in ROLES and node.head.word.upos == "VERB":
                for detail in (1, 2, 3):
                    shapes[shape(node, detail)][node.relation] += 1
    conventions = Conventions(
        name,
        usual_subtypes=_usual_subtypes(sentences),
        relativisers=sorted(relativisers),
        marks_relative_clauses=clauses[RELATIVE_CLAUSE] > _MARKED_TO_PLAIN * clauses["acl"],
        keeps_relativiser_edge=keeps[True] > keeps[False],
        restores_gaps=restores[True] >= restores[False],
        gap_moves=sorted(relation for relation, votes in moves.items() if votes > 1),
        role_shares={
            key: {role: round(count / roles.total(), 2) for role, count in roles.items()}
            for key, roles in sorted(shapes.items())
            if roles.total() >= _LEAST_SHAPES
        },
    )
    learn_gap_conventions(sentences, conventions)
    return conventions


def _usual_subtypes(sentences: Sequence[Sentence]) -> dict[str, str]:
    """Only where graphs extend the label anyway: a bare `compound` is no guess at a particle."""
    deprels = (word.deprel for sentence in sentences for word in sentence.words)
    labels = Counter(deprel for deprel in deprels if universal(deprel) in MARKED)
    relations = Counter(map(universal, labels.elements()))
    return {
        relation: label
        for label, count in sorted(labels.items())
        if (relation := universal(label)) not in labels
        and count >= _LEAST_SUBTYPED
        and 2 * count > relations[relation]
    }


@dataclass
class OracleRun:
    """What the rules did with a treebank's graphs as their judge."""

    candidates: list[tuple[Link, bool]] = field(default_factory=list)
    labelled: list[tuple[Link, str]] = field(default_factory=list)
    """The edges of the finished graphs, each with its true label."""


def run_rules(
    sentences: Sequence[Sentence], conventions: Conventions, matcher: GapMatcher, every_kind: bool
) -> OracleRun:
    oracle = OracleRun()
    golds = {Draft.of(sentence): ExistingGraph(sentence) for sentence in sentences}

    def judge(candidates: list[tuple[Draft, Link]]) -> list[bool]:
        verdicts = [golds[draft].label(link) is not None for draft, link in candidates]
        for (draft, link), right in zip(candidates, verdicts, strict=True):
            if golds[draft].has_nodes_of(link):
                oracle.candidates.append((link, right))
        return verdicts

    kinds = None if every_kind else set(conventions.kinds)
    RuleEngine(conventions, matcher, ENHANCEMENTS, kinds).apply(list(golds), judge)
    for draft, gold in golds.items():
        oracle.labelled += [(link, label) for link in draft.links if (label := gold.label(link))]
    return oracle


def learn_kinds(conventions: Conventions, oracle: OracleRun) -> None:
    """Kinds that the conventions have already stay, unless the graphs often leave them out."""
    proposed: Counter[str] = Counter()
    right: Counter[str] = Counter()
    misjudged: Counter[str] = Counter()
    for link, is_right in oracle.candidates:
        for key in (link.kind, link.rule):
            proposed[key] += 1
            right[key] += is_right
        misjudged[link.kind] += verdict(link, conventions) == (not is_right)
    useful = {key for key in proposed if right[key] >= _LEAST_PRECISION * proposed[key]}
    refuted = {key for key in proposed if proposed[key] >= _LEAST_TO_REFUTE} - useful
    presumed = (kind for kind in conventions.kinds if refuted.isdisjoint((kind, kind.split()[0])))
    conventions.kinds = sorted({*presumed, *(key for key in useful if " " in key)})
    conventions.disputed_kinds = sorted(
        kind for kind, count in misjudged.items() if count > max(1, proposed[kind] / 10)
    )


def learn_labels(conventions: Conventions, oracle: OracleRun) -> None:
    """Templates that the conventions have already stay, unless others explain more."""
    is_adapting = bool(conventions.templates)
    label_counts = Counter(
        (label_query(link), label) for link, label in oracle.labelled if is_valid_label(label)
    )
    _learn_exceptions(conventions, label_counts)
    by_key: dict[str, list[tuple[list[str], int]]] = defaultdict(list)
    for (query, label), count in label_counts.items():
        names = [
            name for name, spelled in spellings(query, conventions).items() if spelled == label
        ]
        by_key[query.key].append((names, count))
    templates = conventions.templates
    for key in sorted(by_key, key=lambda key: (not key.startswith("tree"), key)):
        presumed = templates.get(key) or templates.get(f"tree {key.split()[1]}", [])
        templates[key] = _covering_templates(by_key[key], presumed if is_adapting else [])
        if templates[key] == [PLAIN] and key.startswith("tree"):
            del templates[key]


def _learn_exceptions(conventions: Conventions, label_counts: _LabelCounts) -> None:
    """Note the relations and the endings that no template gives."""
    rewrites: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    suffixes: dict[str, Counter[str]] = defaultdict(Counter)
    regular: Counter[str] = Counter()
    for (query, label), count in label_counts.items():
        if label in spellings(query, conventions).values():
            regular[query.suffix_key] += count
            continue
        marker = query.markers[-1] if query.markers else ""
        if label.startswith(f"{query.deprel}:") and (marker or query.cases):
            suffixes[query.suffix_key][label.removeprefix(f"{query.deprel}:")] += count
        parts = [part for part in label.split(":") if part not in (*query.markers, *query.cases)]
        if parts and label.startswith(":".join(parts)):
            rewrites[query.rewrite_key, ":".join(parts)][marker] += count
    for (key, relation), markers in sorted(rewrites.items()):
        # An ending that goes with one or two markers only is theirs, and no relation.
        general = "" in markers or len(markers) > 2 or not relation.startswith(f"{key.split()[1]}:")
        if general and markers.total() > 1 and relation.isascii() and "_" not in relation:
            conventions.rewrites.setdefault(key, []).append(relation)
    conventions.suffixes = {
        key: endings.most_common(1)[0][0]
        for key, endings in sorted(suffixes.items())
        if key.split(" ")[1]
        and 2 * endings.most_common(1)[0][1] > regular[key]
        and is_valid_label(f"obl:arg:{endings.most_common(1)[0][0]}")
    }


def _covering_templates(cases: list[tuple[list[str], int]], presumed: list[str]) -> list[str]:
    """The template that explains most labels, then the one that explains most of the rest…"""
    least = max(2, _LEAST_TEMPLATE_SHARE * sum(count for _, count in cases))
    chosen: list[str] = []
    while True:
        votes: Counter[str] = Counter()
        for names, count in cases:
            votes.update(dict.fromkeys(names, count))
        if not votes or (chosen and votes.most_common(1)[0][1] < least):
            return chosen or [PLAIN]
        chosen.append(max(votes, key=lambda name: (votes[name], name in presumed)))
        cases = [(names, count) for names, count in cases if chosen[-1] not in names]
