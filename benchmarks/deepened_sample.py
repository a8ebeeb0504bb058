"""Prints 100 deepened English sentences, each with the verdict on its grammar.

The verdicts are model-labelled. An odd meaning is no fault; a slip in the source sentence is one.
Each is filed in deepened_verdicts.tsv under a digest of its sentence. A sentence that has none
fails the run: read it, and add its line.
"""

import hashlib
import sys
from itertools import islice
from pathlib import Path

from support.corpora import read_tsv, sentences_of
from udgraph.deepening.nesting import deepen

SEED = 8
UNREAD = "unread"
VERDICTS = {
    row["sentence"]: row["verdict"]
    for row in read_tsv(Path(__file__).with_name("deepened_verdicts.tsv"))
}


def report(texts):
    keys = [hashlib.sha256(text.encode()).hexdigest()[:16] for text in texts]
    verdicts = [VERDICTS.get(key, UNREAD) for key in keys]
    for row in zip(keys, verdicts, texts, strict=True):
        print(*row, sep="\t")
    if UNREAD in verdicts:
        sys.exit(f"{verdicts.count(UNREAD)} of {len(texts)} sentences have no verdict yet.")
    print(f"{verdicts.count('sound')} of {len(texts)} are sound")


if __name__ == "__main__":
    train = sentences_of("en_ewt", "train")
    report([s.text for depth in (2, 3, 4, 5) for s in islice(deepen(train, depth, SEED), 25)])
