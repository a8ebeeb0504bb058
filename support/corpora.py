"""What tests, benchmarks and recipes share: the corpora, the command and the official tools."""

import csv
import io
import os
import re
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import udgraph
from udgraph.conllu import to_conllu
from udgraph.conllu.graph import basic_edges, store_edges
from udgraph.conllu.treebanks import paragraphs

REPOSITORY = Path(__file__).resolve().parents[1]
SHARED = Path(os.environ.get("UDGRAPH_SHARED", REPOSITORY.parent / "shared"))
DATA = SHARED / "data"
COMMAND = [sys.executable, "-m", "udgraph"]


def treebank_file(treebank, split):
    return DATA / "treebanks" / treebank / f"{treebank}-ud-{split}.conllu.xz"


def sentences_of(treebank, *splits):
    """The sentences of those of the splits that the treebank has here."""
    paths = [treebank_file(treebank, split) for split in splits]
    return [sentence for path in paths if path.exists() for sentence in udgraph.read(path)]


def split_of(treebank, split):
    """The sentences of one file, in `treebanks` or in `extra`."""
    (path,) = DATA.glob(f"*/{treebank}/{treebank}-ud-{split}.conllu.xz")
    return list(udgraph.read(path))


def reference(name):
    return read_tsv(SHARED / "reference" / name)


def read_tsv(path):
    with open(path, encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


def raw_text(sentences):
    """Chinese and Japanese, which have few spaces, have none between sentences."""
    spaces = sum(s.text.count(" ") for s in sentences)
    gap = " " if 4 * spaces > sum(len(s.words) for s in sentences) else ""
    return "\n\n".join(gap.join(s.text for s in group) for group in paragraphs(sentences)) + "\n"


def trees_only(sentences):
    trees = [sentence.copy() for sentence in sentences]
    for tree in trees:
        tree.empty_nodes = []
        for word in tree.words:
            word.deps = "_"
    return trees


def copied(sentences):
    trees = trees_only(sentences)
    for tree in trees:
        store_edges(tree, basic_edges(tree))
    return trees


def folds(items, count=5):
    """Each contiguous part of the items in turn, after all the rest."""
    cuts = [len(items) * index // count for index in range(count + 1)]
    for start, stop in pairwise(cuts):
        yield items[:start] + items[stop:], items[start:stop]


def udeval(gold, system):
    """The official scorer's F1 for each metric, in per cent."""
    from udtools import udeval

    files = (io.StringIO("".join(map(to_conllu, side))) for side in (gold, system))
    scores = udeval.evaluate(*(udeval.load_conllu(file, "", {}) for file in files))
    return {name: 100 * score.f1 for name, score in scores.items()}


def udvalidate(path):
    """The official validator's messages of error for a file."""
    command = [Path(sys.executable).with_name("udvalidate"), "--lang", "ud", "--level", "2"]
    run = subprocess.run([*command, "--max-err", "0", path], capture_output=True, text=True)
    errors = [line for line in (run.stdout + run.stderr).splitlines() if line.startswith("[")]
    errors = [line for line in errors if " WARNING " not in line.upper()]
    return errors or ([run.stderr] if run.returncode else [])


def valid_share(sentences, language):
    """The per cent of sentences in which the official validator finds no error, up to level 5."""
    command = [Path(sys.executable).with_name("udvalidate"), "--lang", language, "--max-err", "0"]
    text = "".join(map(to_conllu, sentences))
    run = subprocess.run(command, input=text, capture_output=True, encoding="utf-8")
    errors = re.findall(r"Sent (\S+?)\]: \[L\d (?!WARNING)", run.stdout + run.stderr)
    return 100 * (1 - len(set(errors)) / len(sentences))


def print_table(header, rows, mean=False):
    """A Markdown table. With `mean`, a last row averages each column of numbers."""
    rows = [list(row) for row in rows]
    if mean:
        columns = [
            [c for c in column if isinstance(c, float)] for column in zip(*rows, strict=True)
        ]
        rows.append(["mean", *(sum(c) / len(c) if c else "" for c in columns[1:])])
    print()
    for row in (header, ["---"] * len(header), *rows):
        cells = (f"{c:.2f}" if isinstance(c, float) else "–" if c is None else str(c) for c in row)
        print("| " + " | ".join(cells) + " |", flush=True)
