"""Real errors: the cells of UD 2.2 that a later release has corrected."""

from collections import Counter
from functools import cache

import udgraph
from support.corpora import DATA
from udgraph.conllu import universal

# A treebank, a split, and a model that has not seen that split.
CORRECTED = {
    "tuning": [
        ("en_ewt", "dev", None),
        ("en_gum", "train", None),
        ("en_lines", "train", None),
        ("en_lines", "train", "en-fast"),
        ("hu_szeged", "train", None),
    ],
    "measuring": [
        ("en_ewt", "test", None),
        ("en_ewt", "test", "en"),
        ("en_gum", "dev", None),
        ("en_lines", "dev", None),
        ("en_lines", "dev", "en"),
        ("hu_szeged", "test", None),
    ],
}
MOST_SENTENCES = 2100


class Revision:
    """A file of UD 2.2 beside today's release, on the sentences that still have the same words.

    A change of convention corrects no error. So punctuation is not judged, nor is a kind of word
    of which the later release changed half or more.
    """

    def __init__(self, treebank, split):
        (path,) = DATA.glob(f"ud2.2/*/{treebank}-ud-{split}.conllu.xz")
        self.old = list(udgraph.read(path))[:MOST_SENTENCES]
        paths = [*DATA.glob(f"treebanks/{treebank}/*.xz"), *DATA.glob(f"extra/{treebank}*/*.xz")]
        today = {forms(sentence): sentence for path in paths for sentence in udgraph.read(path)}
        kept = [(old, today[forms(old)]) for old in self.old if forms(old) in today]
        self._pairs = [pair for old, new in kept for pair in zip(old.words, new.words, strict=True)]
        self._later = {id(old): new for old, new in self._pairs}
        self._rates = cache(self._rates_by_kind)

    def later(self, word):
        return self._later[id(word)]

    def is_corrected(self, word, column):
        """None for a word that cannot be judged."""
        if id(word) not in self._later or word.deprel == "punct":
            return None
        if any(self._rates(column).get(kind, 0) >= 0.5 for kind in kinds(word, column)):
            return None
        return cell(word, column) != cell(self.later(word), column)

    def rate(self, column):
        """The share of the judged cells of a column that were corrected."""
        return self._rates(column)[None]

    def _rates_by_kind(self, column):
        seen, changed = Counter(), Counter()
        verdicts = [(old, cell(old, column) != cell(new, column)) for old, new in self._pairs]
        for word, is_changed in verdicts:
            seen.update(kinds(word, column))
            changed.update(kinds(word, column) * is_changed)
        rates = {kind: changed[kind] / count for kind, count in seen.items() if count >= 5}
        judged = [
            is_changed
            for word, is_changed in verdicts
            if word.deprel != "punct" and all(rates.get(k, 0) < 0.5 for k in kinds(word, column))
        ]
        return rates | {None: sum(judged) / len(judged)}


def forms(sentence):
    return tuple(word.form for word in sentence.words)


def kinds(word, column):
    value = word.deprel if column in ("HEAD", "DEPREL", "DEPS") else cell(word, column)
    return [(value, word.upos, word.parent and word.parent.upos), (value, word.form.lower())]


def cell(word, column):
    """A relation is taken without its subtype, since releases rename those throughout."""
    if column == "DEPS":
        return {tuple(edge.split(":")[:2]) for edge in word.deps.split("|")}
    if column in ("HEAD", "DEPREL"):
        return word.head, universal(word.deprel)
    return getattr(word, column.lower())
