"""From a treebank's graphs to a profile, and its score on sentences that it has not seen."""

from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace

from udgraph.conllu import Sentence, universal
from udgraph.enhancement.classifier import Classifier
from udgraph.enhancement.conventions import Conventions
from udgraph.enhancement.draft import TREE
from udgraph.enhancement.enhancer import EnhanceOptions, Enhancer
from udgraph.enhancement.features import edge_features, label_rows, label_setting
from udgraph.enhancement.gaps.matcher import GapMatcher
from udgraph.enhancement.labels.templates import Labeller, label_query
from udgraph.enhancement.profile import Profile
from udgraph.enhancement.rules.relative import RELATIVE_CLAUSE
from udgraph.evaluation.metrics.counts import Counts
from udgraph.evaluation.metrics.graphs import graph_counts
from udgraph.train.enhancer.boosting import Examples
from udgraph.train.enhancer.counting import learn_kinds, learn_labels, run_rules, tree_conventions
from udgraph.train.enhancer.gaps import adapted_matcher, gap_examples

THRESHOLDS = (0.3, 0.4, 0.5, 0.6, 0.7)

_EXAMPLES_A_TREE = 15
_OBSERVED = (
    *("usual_subtypes", "marks_relative_clauses", "keeps_relativiser_edge", "restores_gaps"),
    *("gap_moves", "copies_chains", "gap_signs"),
)
"""The conventions that stay at the guidelines' until a treebank shows otherwise."""
_BLANKED_EVERY = 5
"""Every fifth sentence is also learned without features, which many users' trees lack."""
_UNMARKED_EVERY = 2
"""Every second one is also learned with `acl` for `acl:relcl`, as many treebanks have it."""


@dataclass
class ProfileExamples:
    """One treebank's conventions and examples, before any classifier is fitted."""

    conventions: Conventions
    edges: Examples = field(default_factory=Examples)
    labels: Examples = field(default_factory=Examples)


def collect_examples(
    sentences: Sequence[Sentence], conventions: Conventions, matcher: GapMatcher
) -> ProfileExamples:
    """Completes the conventions with the kinds and labels that the graphs show."""
    oracle = run_rules(sentences, conventions, matcher, every_kind=True)
    learn_kinds(conventions, oracle)
    learn_labels(conventions, oracle)
    blanked = [_without_features(sentence) for sentence in sentences[::_BLANKED_EVERY]]
    unmarked = _with_plain_relative_clauses(sentences[1::_UNMARKED_EVERY])
    extra = run_rules([*blanked, *unmarked], conventions, matcher, every_kind=False)
    examples, kinds, labeller = (
        ProfileExamples(conventions),
        set(conventions.kinds),
        Labeller(conventions),
    )
    name = conventions.name
    for link, right in oracle.candidates + extra.candidates:
        if link.kind in kinds:
            examples.edges.add(edge_features(link, name), right)
    for link, label in oracle.labelled + extra.labelled:
        if link.rule == TREE and universal(link.deprel) not in labeller.extended:
            continue
        query = label_query(link)
        if len(choices := labeller.choices(query)) > 1:
            rows = label_rows(name, query, label_setting(link, query), choices)
            for row, choice in zip(rows, choices, strict=True):
                examples.labels.add(row, choice.label == label)
    return examples


def fit_profile(
    examples: ProfileExamples, matcher: GapMatcher, start: Classifier | None = None
) -> Profile:
    """With a filter to `start` from, the fewer the examples, the less it is changed."""
    trees = min(len(examples.edges.counts) // _EXAMPLES_A_TREE, 100) if start else 120
    edges = examples.edges.fit(trees, 16 if start else 24, start)
    return Profile(examples.conventions, matcher, edges, examples.labels.fit(trees=60, leaves=24))


def learn_profile(
    sentences: Sequence[Sentence], name: str, general: GapMatcher, start: Classifier | None = None
) -> Profile:
    """One that follows only these sentences' conventions."""
    conventions = tree_conventions(sentences, name)
    matcher = adapted_matcher(gap_examples(sentences, conventions, simulated=0), general)
    return fit_profile(collect_examples(sentences, conventions, matcher), matcher, start)


def adapt_profile(sentences: Sequence[Sentence], name: str, start: Profile) -> Profile:
    """One that departs from `start` only where the sentences show a reason."""
    observed, usual = tree_conventions(sentences, name), deepcopy(start.conventions)
    conventions = replace(
        usual,
        name=name,
        relativisers=sorted({*usual.relativisers, *observed.relativisers}),
        role_shares=usual.role_shares | observed.role_shares,
        **{key: getattr(observed, key) for key in _OBSERVED},
    )
    matcher = adapted_matcher(gap_examples(sentences, conventions, simulated=0), start.matcher)
    return fit_profile(collect_examples(sentences, conventions, matcher), matcher, start.edges)


def tune(
    folds: Iterable[tuple[Profile, Sequence[Sentence]]], thresholds: Sequence[float] = THRESHOLDS
) -> tuple[float, dict[str, float]]:
    """The threshold with the best ELAS over held-out folds, and the scores that it gives."""
    totals = {threshold: {"ELAS": Counts(), "EULAS": Counts()} for threshold in thresholds}
    for profile, gold in folds:
        for threshold, total in totals.items():
            enhancer = Enhancer(profile, EnhanceOptions(threshold=threshold))
            enhanced = enhancer.enhance(sentence.copy() for sentence in gold)
            for name, counts in graph_counts(gold, enhanced).items():
                total[name] += counts
    best = max(totals, key=lambda t: (round(totals[t]["ELAS"].f1, 4), -abs(t - 0.5)))
    return best, {name: round(counts.f1, 4) for name, counts in totals[best].items()}


def _without_features(sentence: Sentence) -> Sentence:
    copy = sentence.copy()
    for word in copy.words:
        word.feats = word.xpos = "_"
    return copy


def _with_plain_relative_clauses(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    for sentence in sentences:
        if any(word.deprel == RELATIVE_CLAUSE for word in sentence.words):
            copy = sentence.copy()
            for word in copy.words:
                word.deprel = "acl" if word.deprel == RELATIVE_CLAUSE else word.deprel
            yield copy
