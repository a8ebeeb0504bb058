"""Compares encoders on a treebank: trains on `train`, and scores `dev` with gold words.

python -m benchmarks.encoders TREEBANK FOLDER ENCODER[,ENCODER...] [options of `train parser`]
"""

import subprocess
import sys
from pathlib import Path

import udgraph
from support.corpora import COMMAND, print_table, sentences_of, treebank_file


def main(treebank, folder, encoders, *options):
    gold, rows = sentences_of(treebank, "dev"), []
    for encoder in encoders.split(","):
        model = Path(folder) / f"{treebank}-{Path(encoder).name}"
        data = [treebank_file(treebank, "train"), "--dev", treebank_file(treebank, "dev")]
        command = [*COMMAND, "train", "parser", *data, "--encoder", encoder, *options, "-o", model]
        subprocess.run(command, check=True)
        metrics = udgraph.evaluate(gold, udgraph.load(model, enhance=False).reparse(gold)).metrics
        rows.append([treebank, encoder, 100 * metrics["LAS"].f1, 100 * metrics["CLAS"].f1])
    print_table(["Treebank", "Encoder", "LAS", "CLAS"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
