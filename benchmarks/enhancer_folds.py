"""The enhancer under cross-validation: python benchmarks/enhancer_folds.py iwpt|gapping|filters"""

import gc
import sys
from dataclasses import replace

from common import DATA, folds, print_table, sentences_of, trees_only
from gapping_sentences import gapping_sentences
from train_profiles import COMMERCIAL, borrowing, gaps_of, own_gaps, treebanks

import udgraph
from udgraph.enhancement.enhancer import Enhancer
from udgraph.evaluation.alignment import align
from udgraph.evaluation.graphs import collapse, graph_counts, without_subtypes
from udgraph.evaluation.scores import Counts
from udgraph.train.enhancer.boosting import Examples
from udgraph.train.enhancer.gaps import fit_matcher
from udgraph.train.enhancer.learning import (
    THRESHOLDS,
    fit_profile,
    learn_profile,
    study,
    without_features,
)

FOLDS = 5


def enhanced(profile, sentences, **options):
    return list(Enhancer(profile, **options).enhance(trees_only(sentences)))


def percent(gold, system, metric="ELAS"):
    return 100 * graph_counts(gold, system)[metric].f1


def iwpt():
    """Gold and predicted trees of IWPT 2020, in folds cut where both files end a sentence."""
    stretches, predicted = {}, set()
    for path in sorted((DATA / "iwpt2020" / "gold").iterdir()):
        language, stanza = path.name.split(".")[0], path.parents[1] / "stanza" / path.name
        predicted |= {language} if stanza.exists() else set()
        aligned = align(udgraph.read(path), udgraph.read(stanza if stanza.exists() else path))
        stretches[language] = list(folds(list(aligned), FOLDS))

    def side(part, name):
        return [sentence for stretch in part for sentence in getattr(stretch, name).sentences]

    matchers = [
        fit_matcher(gaps_of(side(parts[fold][0], "gold")) for parts in stretches.values())
        for fold in range(FOLDS)
    ]
    on_gold, on_predicted = [], []
    for language, parts in stretches.items():
        gold, trees = ([side(part, name) for _, part in parts] for name in ("gold", "system"))
        profiles = [
            learn_profile(side(rest, "gold"), language, matcher)
            for (rest, _), matcher in zip(parts, matchers, strict=True)
        ]

        def run(inputs, profiles=profiles, **options):
            pairs = zip(profiles, inputs, strict=True)
            return [s for profile, part in pairs for s in enhanced(profile, part, **options)]

        truth = [sentence for part in gold for sentence in part]
        scores = [graph_counts(truth, run(gold, rules_only=only)) for only in (True, False)]
        on_gold.append([language, *(100 * c[m].f1 for c in scores for m in ("ELAS", "EULAS"))])
        if language in predicted:
            runs = {threshold: run(trees, threshold=threshold) for threshold in THRESHOLDS}
            elas = {threshold: percent(truth, system) for threshold, system in runs.items()}
            las = 100 * udgraph.evaluate(truth, runs[0.5]).metrics["LAS"].f1
            best = max(elas, key=elas.get)
            on_predicted.append([language, las, elas[0.5], las - elas[0.5], str(best), elas[best]])
        gc.collect()
    print_table(["Language", "Rules ELAS", "Rules EULAS", "ELAS", "EULAS"], on_gold, mean=True)
    header = ["Language", "LAS", "ELAS", "LAS − ELAS", "Best threshold", "ELAS there"]
    print_table(header, on_predicted, mean=True)


def gap_counts(gold, system, keep=lambda label: ">" in label):
    """Edges through empty nodes, without subtypes, for sentences with the same words."""
    total = Counts()
    for pair in zip(gold, system, strict=True):
        plain = ({(h, d, without_subtypes(label)) for h, d, label in collapse(s)} for s in pair)
        truth, found = ({arc for arc in arcs if keep(arc[2])} for arcs in plain)
        total += Counts(len(truth & found), len(truth), len(found))
    return total


def is_remnant(label):
    return label.startswith("conj>") and not label.endswith((">punct", ">cc"))


def gapping():
    """English remnants. No fold's sentences are seen by its matcher or by its profile."""
    english = sentences_of("en_ewt", "train", "dev")
    sets = {
        "en_ewt": [s for s in english + sentences_of("en_ewt", "test") if has_gap(s)],
        "model-labelled": gapping_sentences(),
    }
    foreign = [gaps_of(sentences_of(n, "train", "dev")) for n in COMMERCIAL if n != "en_ewt"]
    totals = {}
    for fold in range(FOLDS):
        held_out = {name: sentences[fold::FOLDS] for name, sentences in sets.items()}
        unseen = {id(sentence) for part in held_out.values() for sentence in part}
        rest, own = (
            [s for s in ss if id(s) not in unseen] for ss in (english, sets["model-labelled"])
        )
        matcher = fit_matcher([*foreign, gaps_of(rest), own_gaps(rest, own)])
        profile = learn_profile(rest, "en_ewt", matcher)
        for name, gold in held_out.items():
            for feats, trees in (("kept", gold), ("blanked", map(without_features, gold))):
                system = enhanced(profile, list(trees))
                counts = gap_counts(gold, system, is_remnant)
                totals[name, feats] = totals.get((name, feats), Counts()) + counts
        gc.collect()
    rows = [
        [name, len(sets[name]), feats, c.gold, 100 * c.precision, 100 * c.recall, 100 * c.f1]
        for (name, feats), c in totals.items()
    ]
    print_table(["Data", "Sentences", "FEATS", "Edges", "Precision", "Recall", "F1"], rows)


def has_gap(sentence):
    return bool(sentence.empty_nodes) and any(word.deprel == "orphan" for word in sentence.words)


def filters():
    """Three ways to fit the filter, on the last fifth of each dev file."""
    parts = {name: list(folds(sentences_of(name, "dev")))[-1] for name in treebanks()}
    matcher = fit_matcher(gaps_of(parts[name][0]) for name in COMMERCIAL)
    lessons = {name: study(rest, name, matcher) for name, (rest, _) in parts.items()}
    pooled = Examples()
    for lesson in lessons.values():
        pooled.counts.update(lesson.edges.counts)
    shared = pooled.fit(trees=400, leaves=63)
    rows = []
    for name, (_, gold) in parts.items():
        own = fit_profile(lessons[name], matcher)
        others = [lessons[other] for other in COMMERCIAL if other != name]
        profiles = own, replace(own, edges=shared), borrowing(lessons[name], others, matcher)
        rows.append([name, *(percent(gold, enhanced(profile, gold)) for profile in profiles)])
    print_table(["Treebank", "Own data", "One for all", "Own and borrowed"], rows, mean=True)


if __name__ == "__main__":
    gc.disable()
    {"iwpt": iwpt, "gapping": gapping, "filters": filters}[sys.argv[1]]()
