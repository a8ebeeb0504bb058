"""The recipe of each bundled parser: python benchmarks/train_parsers.py NAME FOLDER

NAME is en, en-fast, multi, or en-fast-plain, which is en-fast without deepened sentences.
"""

import subprocess
import sys
from itertools import islice
from pathlib import Path

from common import COMMAND, DATA, sentences_of, treebank_file

import udgraph
from udgraph.structure.deepening import deepen

DEEPENED = {2: 500, 3: 300, 4: 200, 5: 150}
"""How many sentences of each depth."""
MULTI_DEV = [treebank_file(name, "dev") for name in ("uk_iu", "fr_sequoia")]


def english(name, folder):
    files = [treebank_file("en_ewt", "train")]
    if name != "en-fast-plain":
        train = sentences_of("en_ewt", "train")
        deepened = folder.with_name("en_ewt-deepened.conllu")
        made = (s for depth, n in DEEPENED.items() for s in islice(deepen(train, depth, 1), n))
        udgraph.write(made, deepened)
        files.append(f"en={deepened}")
    options = ["--preset", "accurate" if name == "en" else "fast", "--licence", "CC BY-SA 4.0"]
    return [*files, "--dev", treebank_file("en_ewt", "dev"), *options]


def multi():
    # pl_lfg is under the GPL, which cannot be joined with the others' non-commercial licences.
    files = sorted((DATA / "treebanks").glob("*/*.conllu.xz"))
    files = [f for f in files if "-test" not in f.name and "pl_lfg" not in f.name]
    return [
        *(file for file in files if file not in MULTI_DEV),
        *(f"--dev={file}" for file in MULTI_DEV),
        *("--encoder", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"),
        *("--layers", "8", "--epochs", "6", "--language-words", "16000", "--pieces", "68000"),
        *("--segmenter-epochs", "6", "--licence", "CC BY-NC-SA 4.0"),
    ]


if __name__ == "__main__":
    name, folder = sys.argv[1], Path(sys.argv[2])
    arguments = multi() if name == "multi" else english(name, folder)
    subprocess.run([*COMMAND, "train", "parser", *arguments, "-o", folder], check=True)
