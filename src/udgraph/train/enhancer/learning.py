"""From a treebank's graphs to a profile, and its score on sentences that it has not seen."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from udgraph.conllu import Sentence
from udgraph.enhancement.conventions import Conventions
from udgraph.enhancement.draft import TREE
from udgraph.enhancement.enhancer import Enhancer
from udgraph.enhancement.features import edge_features, label_context, label_features
from udgraph.enhancement.labels import Labeller, question
from udgraph.enhancement.profile import Profile
from udgraph.enhancement.remnants import Matcher
from udgraph.enhancement.rules.relative import RELATIVE_CLAUSE
from udgraph.evaluation.graphs import graph_counts
from udgraph.evaluation.scores import Counts
from udgraph.train.enhancer.boosting import Examples
from udgraph.train.enhancer.counting import learn_labels, tree_conventions, useful_kinds
from udgraph.train.enhancer.oracle import run_rules

THRESHOLDS = (0.3, 0.4, 0.5, 0.6, 0.7)

_BLANKED_EVERY = 5
"""Every fifth sentence is also learned without features, which many users' trees lack."""
_UNMARKED_EVERY = 2
"""Every second one is also learned with `acl` for `acl:relcl`, as many treebanks have it."""


@dataclass
class Lesson:
    """What one treebank teaches, before any classifier is fitted."""

    conventions: Conventions
    edges: Examples = field(default_factory=Examples)
    labels: Examples = field(default_factory=Examples)


def study(sentences: Sequence[Sentence], name: str, matcher: Matcher) -> Lesson:
    conventions = tree_conventions(sentences, name)
    trial = run_rules(sentences, conventions, matcher, every_kind=True)
    conventions.kinds = useful_kinds(trial)
    learn_labels(conventions, trial)
    blanked = [without_features(sentence) for sentence in sentences[::_BLANKED_EVERY]]
    unmarked = _with_plain_relative_clauses(sentences[1::_UNMARKED_EVERY])
    extra = run_rules([*blanked, *unmarked], conventions, matcher, every_kind=False)
    lesson, kinds, labeller = Lesson(conventions), set(conventions.kinds), Labeller(conventions)
    for link, right in trial.candidates + extra.candidates:
        if link.kind in kinds:
            lesson.edges.add(edge_features(link, name), right)
    for link, label in trial.labelled + extra.labelled:
        if link.rule == TREE and labeller.is_plain(link.deprel):
            continue
        asked = question(link)
        if len(options := labeller.options(asked)) > 1:
            context = label_context(link, asked, name)
            for rank, option in enumerate(options):
                lesson.labels.add(label_features(context, option, rank), option.label == label)
    return lesson


def fit_profile(lesson: Lesson, matcher: Matcher) -> Profile:
    edges = lesson.edges.fit(trees=120, leaves=24)
    return Profile(lesson.conventions, matcher, edges, lesson.labels.fit(trees=60, leaves=24))


def learn_profile(sentences: Sequence[Sentence], name: str, matcher: Matcher) -> Profile:
    return fit_profile(study(sentences, name, matcher), matcher)


def tune(folds: Iterable[tuple[Profile, Sequence[Sentence]]]) -> tuple[float, dict[str, float]]:
    """The threshold with the best ELAS over held-out folds, and the scores that it gives."""
    totals = {threshold: {"ELAS": Counts(), "EULAS": Counts()} for threshold in THRESHOLDS}
    for profile, gold in folds:
        for threshold, total in totals.items():
            enhanced = Enhancer(profile, threshold=threshold).enhance(s.copy() for s in gold)
            for name, counts in graph_counts(gold, enhanced).items():
                total[name] += counts
    best = max(totals, key=lambda t: (round(totals[t]["ELAS"].f1, 4), -abs(t - 0.5)))
    return best, {name: round(counts.f1, 4) for name, counts in totals[best].items()}


def without_features(sentence: Sentence) -> Sentence:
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
