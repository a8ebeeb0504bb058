"""One-sentence texts against one long text, in CPU time: python -m benchmarks.short_texts"""

import csv
import os
import sys
import tempfile
import time

import udgraph
from support.corpora import COMMAND, print_table, sentences_of
from support.processes import run, saved
from udgraph.models.choice import Chooser
from udgraph.models.identification import LanguageIdentifier

COUNT = 1000


def english_texts():
    """Those of `en_ewt` dev, but for the few that are taken for foreign when they stand alone."""
    languages = LanguageIdentifier(Chooser()).languages
    return [s.text for s in sentences_of("en_ewt", "dev") if languages([s.text]) == ["en"]]


def seconds(work):
    started = time.process_time()
    work()
    return time.process_time() - started


def in_python(model, texts):
    parser = udgraph.load(model)
    list(parser.pipe(texts[:50]))
    long = seconds(lambda: parser(" ".join(texts)))
    yield "`parser.pipe`", long / seconds(lambda: list(parser.pipe(texts)))
    yield "A loop of calls", long / seconds(lambda: [parser(text) for text in texts])


def by_command(model, texts):
    with open("texts.csv", "w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([text] for text in ["text", *texts])
    long, table = (
        run([*COMMAND, "parse", "-m", model, name]).cpu
        for name in (saved("text.txt", " ".join(texts)), "texts.csv")
    )
    yield "`parse` on a CSV, as a whole process", long / table


if __name__ == "__main__":
    chosen = sys.argv[1] if sys.argv[1:] else "en"
    sample = english_texts()[:COUNT]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        rows = [*in_python(chosen, sample), *by_command(chosen, sample)]
    print_table(["One-sentence texts", "Speed, against one long text"], rows)
