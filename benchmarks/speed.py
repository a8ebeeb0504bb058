"""Whole processes beside their peers, in one run, on Linux.

    python -m benchmarks.speed [PART...] [--against COMMIT]

With `--against`, each part also runs with the source and the models of that commit.
"""

import argparse
import io
import os
import re
import subprocess
import sys
import tarfile
import tempfile
from functools import cache
from pathlib import Path
from unittest import mock

import udgraph
from benchmarks import service
from benchmarks.short_texts import english_texts
from support.corpora import (
    COMMAND,
    DATA,
    REPOSITORY,
    print_table,
    raw_text,
    sentences_of,
    treebank_file,
    trees_only,
)
from support.processes import run, saved
from support.serving import serving

TOOLS = Path(sys.executable).parent
UDPIPE = """
import sys
from ufal.udpipe import Model, Pipeline
model = Model.load(sys.argv[1])
pipeline = Pipeline(model, "tokenize", Pipeline.DEFAULT, Pipeline.DEFAULT, "conllu")
sys.stdout.write(pipeline.process(sys.stdin.read()))
"""
PIPE = """
import sys, udgraph
texts = sys.stdin.read().splitlines()
list(udgraph.load("en-fast").pipe(texts if sys.argv[1] == "apart" else [" ".join(texts)]))
"""
IDENTIFIER = """
from udgraph.models.choice import Chooser
from udgraph.models.identification import LanguageIdentifier
LanguageIdentifier(Chooser()).languages(["Αυτά δεν είναι αγγλικά."])
"""


@cache
def udpipe_seconds(*splits):
    text = saved("peer.txt", raw_text(sentences_of("en_ewt", *splits)))
    return run([sys.executable, "-c", UDPIPE, next(DATA.glob("udpipe/english*"))], text).cpu


def parse(corpus):
    sentences = sentences_of("en_ewt", "dev", "test")
    words, text = sum(len(s.words) for s in sentences), saved("text.txt", raw_text(sentences))
    peer = udpipe_seconds("dev", "test")
    for model in ("en-fast", "en"):
        cpu = run([*COMMAND, "parse", "-m", model], text).cpu
        rates = f"{words / cpu:,.0f} and {words / peer:,.0f} words a second"
        yield f"`parse -m {model}` against UDPipe 1", f"{peer / cpu:.2f} times as fast", rates


def large(corpus):
    sentences = sentences_of("en_ewt", "dev")
    words, text = sum(len(s.words) for s in sentences), saved("text.txt", raw_text(sentences))
    peer = udpipe_seconds("dev")
    subprocess.run([*COMMAND, "download", "large"], check=True, stdout=subprocess.DEVNULL)
    cost = run([*COMMAND, "parse", "-m", "large", "-l", "en"], text)
    rates = (
        f"{words / cost.cpu:,.0f} and {words / peer:,.0f} words a second, {cost.megabytes:.0f} MB"
    )
    yield "`parse -m large` against UDPipe 1", f"{peer / cost.cpu:.2f} times as fast", rates
    sentence = saved("one.txt", "Anna und Paul wollen singen.")
    cost = min(run([*COMMAND, "parse", "-m", "large", "-l", "de"], sentence) for _ in range(3))
    yield "One sentence with `large`", "", f"{cost.cpu:.2f} s, {cost.megabytes:.0f} MB"


def enhance(corpus):
    udgraph.write(trees_only(corpus), "trees.conllu")
    ours = run([*COMMAND, "enhance", "-l", "en"], "trees.conllu").cpu
    peer = run([TOOLS / "udapy", "-s", "ud.Basic2Enhanced"], "trees.conllu").cpu
    times = f"{ours:.1f} and {peer:.1f} s"
    yield (
        "`enhance -l en` against Udapi copying the tree",
        f"{peer / ours:.2f} times as fast",
        times,
    )


def evaluate(corpus):
    udgraph.write(corpus, "gold.conllu")
    udgraph.write(udgraph.enhance(corpus, "en"), "system.conllu")
    ours = run([*COMMAND, "evaluate", "gold.conllu", "system.conllu"])
    peer = run([TOOLS / "udeval", "-v", "gold.conllu", "system.conllu"])
    memory = ours.megabytes / peer.megabytes
    yield (
        "`evaluate` against `udeval`",
        f"{peer.cpu / ours.cpu:.2f} times as fast, {memory:.2f} of the memory",
        f"{ours.cpu:.1f} and {peer.cpu:.1f} s",
    )


def frames(corpus):
    text = saved("text.txt", raw_text(sentences_of("en_ewt", "dev", "test")))
    Path("graphs.conllu").unlink(missing_ok=True)
    Path("facts.csv").unlink(missing_ok=True)
    peer = run([*COMMAND, "parse", "-m", "en-fast", "-o", "graphs.conllu"], text).cpu
    ours = run([*COMMAND, "frames", "graphs.conllu", "-o", "facts.csv"]).cpu
    yield (
        "`frames -o facts.csv` against `parse -m en-fast`",
        f"{peer / ours:.2f} times as fast",
        f"{ours:.1f} and {peer:.1f} s",
    )


def pipe(corpus):
    texts = saved("texts.txt", "\n".join(english_texts()))
    ours = run([sys.executable, "-c", PIPE, "apart"], texts).cpu
    for name, program in (
        ("One-sentence texts through `pipe`, against one long text", PIPE),
        ("The same, if the long text also loads the language identifier", IDENTIFIER + PIPE),
    ):
        peer = run([sys.executable, "-c", program, "joined"], texts).cpu
        yield name, f"{peer / ours:.2f} times as fast", f"{ours:.1f} and {peer:.1f} s"


def serve(corpus):
    with serving("-m", service.MODEL) as server:
        yield from service.throughput(server, sentences_of("en_ewt", "dev", "test"))


def cores(corpus):
    text = saved("text.txt", raw_text(corpus))
    one, two = (run([*COMMAND, "parse", "-m", "en-fast", "-j", n], text, 2).wall for n in "12")
    yield (
        "`-j 2` against `-j 1`",
        f"{one / two:.2f} times as fast",
        f"{two:.1f} and {one:.1f} s, wall",
    )


def growth(corpus):
    text = raw_text(sentences_of("en_ewt", "test"))
    udgraph.write(trees_only(corpus), "trees.conllu")
    for name, command, content in (
        ("`parse -m en-fast`", ["parse", "-m", "en-fast"], text + "\n"),
        ("the same as one line", ["parse", "-m", "en-fast"], " ".join(text.split()) + " "),
        ("`enhance`", ["enhance", "-l", "en"], Path("trees.conllu").read_text("utf-8")),
    ):
        small, large = (run([*COMMAND, *command], saved("input", content * n)) for n in (1, 10))
        memory = large.megabytes / small.megabytes
        yield (
            f"Ten times the input, {name}",
            f"{large.cpu / small.cpu:.1f} times the time, {memory:.2f} the memory",
            f"{large.megabytes:.0f} MB",
        )


def start(corpus):
    sentence = saved("one.txt", "Ann and Bob want to sing.")
    for name, command in (("`--help`", ["--help"]), ("One sentence with `en`", ["parse"])):
        cost = min(run([*COMMAND, *command], sentence) for _ in range(3))
        yield name, "", f"{cost.cpu:.2f} s, {cost.megabytes:.0f} MB"


def training(corpus):
    cost = run([*COMMAND, "train", "enhancer", treebank_file("en_ewt", "train"), "-o", "profile"])
    yield "`train enhancer` on 205,000 words", "", f"{cost.cpu:.0f} s"


PARTS = (parse, large, enhance, evaluate, frames, pipe, serve, cores, growth, start, training)


def source_of(commit):
    """Unpacks a commit here, and gives the PYTHONPATH with which new processes run it."""
    archive = subprocess.check_output(["git", "archive", commit, "src", "packages"], cwd=REPOSITORY)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall("other", filter="data")
    folders = [Path("other/src"), *Path("other/packages").glob("*/src")]
    return os.pathsep.join(str(folder.resolve()) for folder in folders)


def main(names, commit):
    processor = Path("/proc/cpuinfo").read_text()
    model = re.search(r"model name\s*: (.*)", processor)
    print(
        model[1] if model else "A processor", "with" if "vnni" in processor else "without", "VNNI"
    )
    corpus, rows = sentences_of("en_ewt", "train", "dev", "test"), []
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        other = commit and source_of(commit)
        for part in PARTS:
            if names and part.__name__ not in names:
                continue
            found = list(part(corpus))
            if other:
                with mock.patch.dict(os.environ, PYTHONPATH=other):
                    found = [(*a, *b[1:]) for a, b in zip(found, part(corpus), strict=True)]
            print(found, file=sys.stderr)
            rows += found
    print_table(
        ["What", "Ratio", "Measured", *([f"At {commit}", "Measured"] if commit else [])], rows
    )


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("parts", nargs="*", help=", ".join(part.__name__ for part in PARTS))
    options.add_argument("--against", metavar="COMMIT")
    arguments = options.parse_args()
    main(arguments.parts, arguments.against)
