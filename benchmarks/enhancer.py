"""The enhancer on the test files: python benchmarks/enhancer.py bundled|universal|valid"""

import gc
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

from common import DATA, print_table, reference, sentences_of, trees_only, udvalidate
from enhancer_folds import enhanced, gap_counts, percent
from train_profiles import COMMERCIAL, gaps_of, treebanks, universal_lessons, universal_profile

import udgraph
from udgraph.conllu.graph import basic_edges, store_edges
from udgraph.enhancement.profile import load_profile, profile_names
from udgraph.evaluation.scores import Counts
from udgraph.train.enhancer.gaps import fit_matcher


def copied(sentences):
    trees = trees_only(sentences)
    for tree in trees:
        store_edges(tree, basic_edges(tree))
    return trees


def bundled():
    rows, gaps = [], Counts()
    for row in reference("enhancer-floor.tsv"):
        name = row["treebank"]
        gold, profile = sentences_of(name, "test"), load_profile(name)
        system = enhanced(profile, gold)
        gaps += gap_counts(gold, system)
        outputs = copied(gold), enhanced(profile, gold, rules_only=True), system
        scores = [*(percent(gold, output) for output in outputs), percent(gold, system, "EULAS")]
        rows.append([name, scores[0], float(row["floor"]), *scores[1:]])
    print_table(
        ["Treebank", "Tree copied", "Floor", "Rules only", "ELAS", "EULAS"], rows, mean=True
    )
    row = [gaps.gold, 100 * gaps.precision, 100 * gaps.recall, 100 * gaps.f1]
    print_table(["Edges through empty nodes", "Precision", "Recall", "F1"], [row])


def without_conjunctions(sentences):
    for sentence in sentences:
        for _, node in sentence.nodes():
            node.deps = re.sub(r":conj:[^|]*", ":conj", node.deps)
    return sentences


def universal():
    """For each language, `universal` is trained again without it."""
    data = {name: sentences_of(name, "train", "dev") for name in COMMERCIAL}
    gaps = {name: gaps_of(sentences) for name, sentences in data.items()}
    lessons = universal_lessons(data, load_profile("universal").matcher)
    profiles, rows = {}, []
    for name in treebanks():
        others = tuple(other for other in COMMERCIAL if other[:2] != name[:2])
        if others not in profiles:
            matcher = fit_matcher(gaps[other] for other in others)
            profiles[others] = universal_profile([lessons[other] for other in others], matcher)
        gold = without_conjunctions(sentences_of(name, "test"))
        system = without_conjunctions(enhanced(profiles[others], gold))
        baseline = percent(gold, copied(gold), "EULAS")
        rows.append([name, baseline, percent(gold, system, "EULAS"), percent(gold, system)])
    print_table(["Treebank", "Tree's EULAS", "EULAS", "ELAS, conj unmarked"], rows, mean=True)


def valid():
    """The validator's errors that enhancing adds, on treebanks and on parsers' output."""
    files = [*DATA.glob("treebanks/*/*-test.*"), *DATA.glob("conll2018/*/*")]
    files = sorted(file for file in files if file.parent.name != "gold")
    added = 0
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "checked.conllu"

        def kinds_of_error(sentences):
            udgraph.write(sentences, path)
            return Counter(error.split("]: [")[-1].split("]")[0] for error in udvalidate(path))

        for file in files:
            name = re.split(r"[-.]", file.name)[0]
            profile = next(
                n for n in (name, name.split("_")[0], "universal") if n in profile_names()
            )
            trees = trees_only(udgraph.read(file))
            errors = kinds_of_error(udgraph.enhance(trees, profile))
            if errors := errors and errors - kinds_of_error(trees):
                print(file, dict(errors), flush=True)
            added += errors.total()
            gc.collect()
    print_table(["Files", "Errors added"], [[len(files), added]])


if __name__ == "__main__":
    gc.disable()
    {"bundled": bundled, "universal": universal, "valid": valid}[sys.argv[1]]()
