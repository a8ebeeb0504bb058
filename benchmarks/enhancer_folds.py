"""The enhancer under cross-validation: python -m benchmarks.enhancer_folds iwpt|gapping"""

import gc
import sys
from dataclasses import replace

import udgraph
from recipes.profiles import data_of, general_gaps, treebank_profile
from support.corpora import DATA, folds, print_table, trees_only
from udgraph.enhancement.enhancer import EnhanceOptions, Enhancer
from udgraph.enhancement.profile import load_profile
from udgraph.evaluation.align import align
from udgraph.evaluation.collapse import collapse
from udgraph.evaluation.metrics.counts import Counts
from udgraph.evaluation.metrics.graphs import graph_counts, without_subtypes
from udgraph.train.enhancer.gaps import fit_matcher
from udgraph.train.enhancer.learning import THRESHOLDS, learn_profile

FOLDS = 5


def enhanced(profile, sentences, **options):
    return Enhancer(profile, EnhanceOptions(**options)).enhance(trees_only(sentences))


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
        fit_matcher(
            general_gaps(side(parts[fold][0], "gold"), name) for name, parts in stretches.items()
        )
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
    """Remnants in GUM. Of the bundled profiles, only `en_gum` has learned from its gaps."""
    gold = [s for s in data_of("en_gum") + data_of("en_gumnc") if has_gap(s)]
    # Gaps are rare, so a sample of the other sentences is enough for a filter.
    plain = [sentence for sentence in data_of("en_gum") if not has_gap(sentence)][::8]
    general = replace(load_profile("universal"), edges=None)
    folded = Counts()
    for fold in range(FOLDS):
        rest = [sentence for index, sentence in enumerate(gold) if index % FOLDS != fold]
        profile, held_out = treebank_profile("en_gum", plain + rest, general), gold[fold::FOLDS]
        folded += gap_counts(held_out, enhanced(profile, held_out), is_remnant)
    totals = {"en_ewt": gap_counts(gold, enhanced(load_profile("en"), gold), is_remnant)}
    rows = [
        [name, len(gold), c.gold, 100 * c.precision, 100 * c.recall, 100 * c.f1]
        for name, c in (totals | {"en_gum, in folds": folded}).items()
    ]
    print_table(["Profile", "Sentences", "Edges", "Precision", "Recall", "F1"], rows)


def has_gap(sentence):
    return bool(sentence.empty_nodes) and any(word.deprel == "orphan" for word in sentence.words)


if __name__ == "__main__":
    gc.disable()
    {"iwpt": iwpt, "gapping": gapping}[sys.argv[1]]()
