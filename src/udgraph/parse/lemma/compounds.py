"""Lemmas of several parts, where a treebank writes their joints: "kesä#työ" and "op_bellen".

Each place in a new word is judged by a log-linear model, whose weights `recipes/lemma_weights.py`
fits. A verb's particle may also stand apart from it, and is then found in the tree.
"""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from math import log

from udgraph.conllu import Word
from udgraph.parse.lemma.analogy import LAST_LETTER, Analogies
from udgraph.parse.lemma.ranking import Evidence, score
from udgraph.parse.lexicon import Entry, Lexicon
from udgraph.parse.word_list import Dictionary

_WEIGHTS = {
    "bias": -0.75,
    "compounds of the UPOS": 1.29,
    "first in compounds": 0.61,
    "first in other words": -0.61,
    "first in other words of the UPOS": -0.63,
    "first is a part": 0.61,
    "first is a word, by length": 0.44,
    "first is listed": 0.71,
    "first with the UPOS": 0.41,
    "head in compounds": 0.75,
    "head in other words": -1.36,
    "head is a listed lemma": 0.5,
    "head is a part": 0.72,
    "head is a word, by length": 0.48,
    "letters after": 0.42,
    "letters around": 0.5,
    "whole is a part": -1.89,
    "whole is listed": -0.87,
}
_SHORTEST_FIRST, _SHORTEST_HEAD, _LONGEST_PART = 2, 3, 10
_LEAST_APART_SHARE = 0.15

_Parts = list[str]


class JointFinder:
    def __init__(self, words: Sequence[tuple[str, _Parts, _Parts]], dictionary: Dictionary) -> None:
        """Each word is a UPOS, the parts as text has them, and the parts of the lemma."""
        self._listed = lru_cache(maxsize=5000)(dictionary.lemmas)
        compounds = [word for word in words if len(word[1]) > 1]
        self._words = Counter([upos for upos, _, _ in words])
        self._compounds = Counter([upos for upos, _, _ in compounds])
        firsts = [
            (written.rstrip("-"), part, "_", "_")
            for _, all_written, parts in compounds
            for written, part in zip(all_written[:-1], parts, strict=False)
        ]
        self._first_lemmas = Analogies(firsts)
        self._firsts = Counter([first[0] for first in firsts])
        joints = [joint for _, written, _ in compounds for joint in pairwise(written)]
        self._heads = Counter([head for _, head in joints])
        self._joints = Counter([first[-1:] + head[:1] for first, head in joints])
        self._parts = {part.rstrip("-") for _, written, _ in words for part in written}
        self._first_with = Counter([(upos, written[0]) for upos, written, _ in compounds])
        self._simple: dict[str, list[str]] = defaultdict(list)
        for word, upos in sorted([(parts[0], upos) for upos, parts, _ in words if len(parts) == 1]):
            self._simple[upos].append(word)
        self._forwards = sorted(self._parts)
        self._backwards = sorted([part[::-1] for part in self._parts])
        self._inside = lru_cache(maxsize=20_000)(" ".join([p[1:-1] for p in self._parts]).count)

    def parts(self, word: str, upos: str) -> list[str]:
        *firsts, head = self._cut(word, upos)
        return [*map(self._first_lemma, firsts), head]

    def cuts(self, word: str, upos: str) -> dict[int, Evidence]:
        """The evidence for a joint at each place. Leaving the word whole scores 0."""
        share = (self._compounds[upos] + 0.1) / (self._words[upos] + 10)
        cuts = {}
        for cut in range(_SHORTEST_FIRST, len(word) - _SHORTEST_HEAD + 1):
            first, head, across = word[:cut], word[cut:], word[cut - 1 : cut + 1]
            is_first = bool(self._firsts[first] or self._listed(first))
            is_head = head in self._parts or head in self._listed(head)
            if not (is_first or is_head or self._heads[head]):
                continue
            opened = _longer(self._forwards, head[:_SHORTEST_HEAD])
            cuts[cut] = {
                "bias": 1,
                "compounds of the UPOS": log(share),
                "whole is a part": word in self._parts,
                "whole is listed": bool(self._listed(word)),
                "first in compounds": log(1 + self._firsts[first]),
                "first in other words": log(1 + _longer(self._forwards, first)),
                "first with the UPOS": log(1 + self._first_with[upos, first]),
                "first in other words of the UPOS": log(1 + _longer(self._simple[upos], first)),
                "first is a part": first in self._parts,
                "first is a word, by length": is_first * min(len(first), _LONGEST_PART),
                "head in compounds": log(1 + self._heads[head]),
                "head in other words": log(1 + _longer(self._backwards, head[::-1])),
                "head is a part": head in self._parts,
                "head is a word, by length": is_head * min(len(head), _LONGEST_PART),
                "first is listed": bool(self._listed(first)),
                "head is a listed lemma": head in self._listed(head),
                "letters after": log((opened + 0.3) / (self._inside(head[:_SHORTEST_HEAD]) + 3)),
                "letters around": log((self._joints[across] + 0.3) / (self._inside(across) + 3)),
            }
        return cuts

    def _cut(self, word: str, upos: str) -> list[str]:
        scores = {cut: score(found, _WEIGHTS) for cut, found in self.cuts(word, upos).items()}
        cut = max(scores, key=scores.__getitem__, default=0)
        if not cut or scores[cut] < 0:
            return [word]
        return self._cut(word[:cut], upos) + self._cut(word[cut:], upos)

    def _first_lemma(self, part: str) -> str:
        """A treebank may drop what links the parts: "paardensport" is "paard_sport"."""
        votes = self._first_lemmas.votes(part, "_")
        words = [v for v in votes if v == part or v in self._parts or v in self._listed(v)]
        return max(words, key=votes.__getitem__, default=part)


class Particles:
    """Words that join their verb's lemma from afar: "belt" is "op_bellen" in "hij belt op"."""

    def __init__(self, lexicon: Lexicon, joiner: str) -> None:
        self._joiner = joiner
        verbs = (
            [verb for verb in lexicon.tagged(["VERB"]) if joiner in verb.lemma] if joiner else []
        )
        apart = sum(self._own_lemma(verb) != verb.lemma for verb in verbs)
        are_joined = apart > _LEAST_APART_SHARE * len(verbs)
        self._known = {verb.lemma.partition(joiner)[0] for verb in verbs if are_joined}

    def __bool__(self) -> bool:
        return bool(self._known)

    def detached(self, entry: Entry) -> Entry:
        """A particle that stood apart belonged to that sentence, and not to the form."""
        if self._known and entry.upos == "VERB" and self._joiner in entry.lemma:
            return entry._replace(lemma=self._own_lemma(entry))
        return entry

    def join(self, words: Sequence[Word]) -> None:
        """The words are those of whole sentences, with their lemmas and trees."""
        if not self:
            return
        heads = [place - word.id + word.head for place, word in enumerate(words)]
        # A particle with a dependent is a phrase, which no lemma takes in.
        governors = {head for head, word in zip(heads, words, strict=True) if word.head}
        for place, word in reversed(list(enumerate(words))):
            if word.deprel == "compound:prt" and place not in governors:
                particle, verb = word.form.lower(), words[heads[place]]
                if particle in self._known and verb.upos == "VERB":
                    verb.lemma = particle + self._joiner + verb.lemma

    def _own_lemma(self, verb: Entry) -> str:
        form, parts = verb.form.lower(), verb.lemma.split(self._joiner)
        while len(parts) > 1 and not form.startswith(parts[0].lower()):
            del parts[0]
        return self._joiner.join(parts)


def _longer(parts: list[str], start: str) -> int:
    """How many of the sorted parts begin so, and go on."""
    return bisect(parts, start + LAST_LETTER) - bisect(parts, start)
