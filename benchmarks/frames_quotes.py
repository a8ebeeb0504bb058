"""How often a quotation is its verb's whole complement."""

import random
import re

import udgraph
from benchmarks.frames_sample import TEXTS, text_of
from support.corpora import print_table

COUNT = 150
QUOTED = re.compile(
    r"""(?m)^["“]([^"“”.?!\n]+)[,?!]["”] """
    r"""(?:said [A-Z]\w+|(?:he|she|[A-Z]\w+) (?:said|added|asked))"""
    r"""[^"“”.?!\n]*\."""
)


def quotations():
    """Paragraphs that open with one quoted sentence and its speaker, outside the last tenths."""
    texts = (text_of(file.name.removesuffix(".txt.xz")) for file in sorted(TEXTS.glob("*.xz")))
    found = [match for text in texts for match in QUOTED.finditer(text, 0, len(text) * 9 // 10)]
    return [(match[0], match[1]) for match in random.Random(1).sample(found, COUNT)]


def letters(text):
    return "".join(filter(str.isalnum, text))


def is_whole(sentences, quotation):
    frames = (frame for sentence in sentences for frame in udgraph.frames(sentence))
    complements = (a for frame in frames for a in frame.arguments if a.role == "complement")
    return letters(quotation) in [letters(argument.text) for argument in complements]


if __name__ == "__main__":
    texts, quoted = zip(*quotations(), strict=True)
    whole = sum(map(is_whole, udgraph.load("en").pipe(texts), quoted))
    print_table(["Quotations", "Whole"], [[COUNT, whole]])
