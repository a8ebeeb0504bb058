"""What `train parser --from large` gains on 200 sentences: python -m benchmarks.continuing FOLDER

Each treebank's first 200 sentences of `train` are learned, and its first 150 of `dev` scored, with
gold words. `large` never saw either treebank, nor any Hungarian.
"""

import subprocess
import sys
from pathlib import Path

import udgraph
from support.corpora import COMMAND, print_table, split_of

TREEBANKS = ["hu_szeged", "sv_lines"]
STARTS = {"From nothing": ["--preset", "large"], "`--from large`": ["--from", "large"]}
METRICS = ["LAS", "UPOS", "UFeats"]


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    rows = []
    for treebank in TREEBANKS:
        train, gold = folder / f"{treebank}-ud-train.conllu", split_of(treebank, "dev")[:150]
        udgraph.write(split_of(treebank, "train")[:200], train)
        for name, options in STARTS.items():
            model = folder / f"{treebank}{options[0]}"
            if not (model / "manifest.json").exists():
                command = [*COMMAND, "train", "parser", train, *options, "-o", model]
                subprocess.run([*command, "--segmenter-epochs", "1"], check=True, stdout=sys.stderr)
            parsed = udgraph.load(model, enhance=False).reparse(gold)
            metrics = udgraph.evaluate(gold, parsed).metrics
            rows.append([f"`{treebank}`", name, *(100 * metrics[m].f1 for m in METRICS)])
    print_table(["Treebank", "Start", *METRICS], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
