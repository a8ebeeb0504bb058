"""The enhancer on the test files: python -m benchmarks.enhancer bundled|universal|valid|few

`valid N` checks only the first N sentences of each file.
"""

import gc
import re
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from itertools import dropwhile
from pathlib import Path

import udtools

import udgraph
from benchmarks.enhancer_folds import enhanced, gap_counts, percent
from recipes.profiles import (
    COMMERCIAL,
    data_of,
    general_gaps,
    treebanks,
    universal_examples,
    universal_profile,
)
from support.corpora import DATA, copied, print_table, reference, sentences_of, trees_only
from udgraph.conllu.graph import basic_edges, enhanced_edges
from udgraph.enhancement.profile import load_profile
from udgraph.evaluation.metrics.counts import Counts
from udgraph.models.catalogue import profile_names
from udgraph.train.enhancer.gaps import fit_matcher
from udgraph.train.enhancer.trainer import train_enhancer

EDEPRELS = Path(udtools.__file__).parent / "data" / "edeprels.json"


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
    rows = []
    for name in ("be_hse", "pt_porttinari"):
        gold = list(udgraph.read(next(DATA.glob(f"extra/{name}/*-test.*"))))
        outputs = copied(gold), *(enhanced(load_profile(n), gold) for n in ("universal", name))
        rows.append([name, *(percent(gold, output) for output in outputs)])
    print_table(["Treebank", "Tree copied", "`universal`", "Its profile"], rows)


def without_conjunctions(sentences):
    for sentence in sentences:
        for _, node in sentence.nodes():
            node.deps = re.sub(r":conj:[^|]*", ":conj", node.deps)
    return sentences


def universal():
    """For each language, `universal` is trained again without it."""
    gaps = {name: general_gaps(data_of(name), name) for name in COMMERCIAL}
    matcher = load_profile("universal").matcher
    examples = {name: universal_examples(data_of(name), matcher) for name in COMMERCIAL}
    profiles, rows = {}, []
    for name in treebanks():
        others = tuple(other for other in COMMERCIAL if other[:2] != name[:2])
        if others not in profiles:
            matcher = fit_matcher(gaps[other] for other in others)
            profiles[others] = universal_profile([examples[other] for other in others], matcher)
        gold = without_conjunctions(sentences_of(name, "test"))
        system = without_conjunctions(enhanced(profiles[others], gold))
        baseline = percent(gold, copied(gold), "EULAS")
        rows.append([name, baseline, percent(gold, system, "EULAS"), percent(gold, system)])
    print_table(["Treebank", "Tree's EULAS", "EULAS", "ELAS, conj unmarked"], rows, mean=True)


def valid(sentences=None):
    """The errors up to level 5 that enhancing with `--labels` adds, to treebanks' test files."""
    warnings.simplefilter("ignore", udgraph.UdgraphWarning)
    files = sorted(
        file for part in ("treebanks", "extra") for file in DATA.glob(f"{part}/*/*-test.*")
    )
    added = Counter()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "checked.conllu"
        for file in files:
            name = file.parent.name
            language = name.split("_")[0]
            profile = name if name in profile_names() else language
            trees = trees_only(list(udgraph.read(file))[: sentences and int(sentences)])
            udgraph.write(udgraph.enhance(trees, profile, labels=EDEPRELS), path)
            errors = kinds_of_error(path, language)
            if any("ENHANCED" in kind for kind in errors):
                udgraph.write(trees, path)
                errors -= kinds_of_error(path, language)
                print(name, dict(errors), flush=True)
                added += errors
            gc.collect()
    print_table(["Files", "Errors added"], [[len(files), added.total()]])


def kinds_of_error(path, language):
    command = [Path(sys.executable).with_name("udvalidate"), "--lang", language, "--max-err", "0"]
    run = subprocess.run([*command, path], capture_output=True, text=True)
    kinds = re.findall(r"\]: \[(L\d [^]]+)\]", run.stdout + run.stderr)
    return Counter(kind for kind in kinds if "WARNING" not in kind)


def few():
    """`train enhancer` on the first sentences of treebanks that `universal` never saw."""
    rows, sizes = [], (5, 20, 100)
    for name in ("bg_btb", "it_isdt", "pl_lfg", "uk_iu", "ta_ttb"):
        gold, dev = sentences_of(name, "test")[:400], sentences_of(name, "dev")
        dev = list(dropwhile(lambda s: enhanced_edges(s) == basic_edges(s), dev))
        profiles = [load_profile("universal")]
        for size in sizes:
            with tempfile.TemporaryDirectory() as folder:
                udgraph.write(dev[:size], path := f"{folder}/few.conllu")
                train_enhancer([path], [], Path(folder) / "profile", "")
                profiles.append(load_profile(Path(folder) / "profile"))
        rows.append([name, *(percent(gold, enhanced(profile, gold)) for profile in profiles)])
    print_table(["Treebank", "`universal`", *(f"{size} sentences" for size in sizes)], rows)


if __name__ == "__main__":
    gc.disable()
    runs = {"bundled": bundled, "universal": universal, "valid": valid, "few": few}
    runs[sys.argv[1]](*sys.argv[2:])
