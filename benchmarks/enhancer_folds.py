"""The enhancer under cross-validation: python benchmarks/enhancer_folds.py iwpt|gapping"""

import gc
import sys
from dataclasses import replace

from common import DATA, folds, print_table, sentences_of, trees_only
from gapping_sentences import gapping_sentences
from train_profiles import COMMERCIAL, data_of, general_gaps, own_gaps, treebank_profile

import udgraph
from udgraph.enhancement.enhancer import Enhancer
from udgraph.enhancement.profile import load_profile
from udgraph.evaluation.alignment import align
from udgraph.evaluation.graphs import collapse, graph_counts, without_subtypes
from udgraph.evaluation.scores import Counts
from udgraph.train.enhancer.gaps import fit_matcher
from udgraph.train.enhancer.learning import THRESHOLDS, learn_profile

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
        fit_matcher(general_gaps(side(parts[fold][0], "gold"), name) for name, parts in stretches.items())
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
    """English remnants. No fold's gaps are seen by its matcher or by its filter."""
    english, universal = data_of("en_ewt"), load_profile("universal")
    gum = data_of("en_gum")
    sets = {
        "en_ewt": [s for s in english + sentences_of("en_ewt", "test") if has_gap(s)],
        "model-labelled": gapping_sentences(),
        "en_gum": [s for s in gum + data_of("en_gumnc") if has_gap(s)],
    }
    foreign = [general_gaps(data_of(name), name) for name in COMMERCIAL if name != "en_ewt"]
    # Gaps are rare, so a sample of the other sentences is enough for a filter.
    plain = {name: [s for s in data_of(name) if not has_gap(s)][::6] for name in ("en_ewt", "en_gum")}
    totals = {}
    for fold in range(FOLDS):
        rest = {n: [s for i, s in enumerate(own) if i % FOLDS != fold] for n, own in sets.items()}
        seen = plain["en_ewt"] + rest["en_ewt"]
        lessons = [*foreign, general_gaps(seen, "en_ewt"), own_gaps(seen, rest["model-labelled"])]
        general = replace(universal, matcher=fit_matcher(lessons))
        profiles = {n: treebank_profile(n, plain[n] + rest[n], general) for n in plain}
        for name, profile in (*((name, "en_ewt") for name in sets), ("en_gum", "en_gum")):
            gold = sets[name][fold::FOLDS]
            counts = gap_counts(gold, enhanced(profiles[profile], gold), is_remnant)
            totals[name, profile] = totals.get((name, profile), Counts()) + counts
        gc.collect()
    rows = [
        [name, len(sets[name]), profile, c.gold, 100 * c.precision, 100 * c.recall, 100 * c.f1]
        for (name, profile), c in totals.items()
    ]
    print_table(["Data", "Sentences", "Profile", "Edges", "Precision", "Recall", "F1"], rows)


def has_gap(sentence):
    return bool(sentence.empty_nodes) and any(word.deprel == "orphan" for word in sentence.words)


if __name__ == "__main__":
    gc.disable()
    {"iwpt": iwpt, "gapping": gapping}[sys.argv[1]]()
