"""Prints the 100 deepened English sentences that were read for grammar, with the verdicts.

The verdicts are model-labelled. An odd meaning is no fault; a slip in the source sentence is one.
"""

from itertools import islice

from common import sentences_of

from udgraph.structure.deepening import deepen

SEED = 8
UNSOUND = {6, 15, 55, 82, 84, 91, 95, 96, 97}

if __name__ == "__main__":
    train = sentences_of("en_ewt", "train")
    sample = [s for depth in (2, 3, 4, 5) for s in islice(deepen(train, depth, SEED), 25)]
    for number, sentence in enumerate(sample, 1):
        print(number, "unsound" if number in UNSOUND else "sound", sentence.text, sep="\t")
    print(f"{len(sample) - len(UNSOUND)} of {len(sample)} are sound")
