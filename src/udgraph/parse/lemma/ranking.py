"""Chooses an unseen word's lemma, and the joints of a compound, with a dictionary's help.

A dictionary knows that "bat" is a form of "bitten", which no analogy shows. But it has no tags, and
it may follow another convention than the treebank. So its lemmas compete with the analogies'
guesses in a log-linear model, whose weights `recipes/lemma_weights.py` fits on held-out words.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from math import log
from operator import mul

from udgraph.parse.lemma.analogy import Analogies
from udgraph.parse.lexicon import Entry
from udgraph.parse.word_list import Dictionary

_LEMMA_WEIGHTS = {
    "votes": (0.96, 1.09),
    "no votes": (-3.23, -3.43),
    "usual ending": (0.24, 0.15),
    "unusual ending": (-0.87, -0.59),
    "in the treebank": (4.57, 4.09),
    "other aspect": (-2.57, 0.0),
    "uninflected": (1.51, 4.41),
    "listed": (0.55, 0.36),
    "listed, by trust": (0.69, 0.57),
    "listed as itself": (0.12, -0.77),
    "listed as itself too": (-2.05, 0.24),
    "listed further": (0.89, 1.04),
    "listed further, by trust": (-0.11, 0.14),
    "listed head": (0.27, 0.23),
    "some lemma": (2.23, 0.94),
    "some lemma, in the treebank": (-1.67, -1.2),
    "some form": (1.89, 1.89),
}
"""Each has a weight for verbs, and one for other words."""
_JOINT_WEIGHTS = {
    "bias": -2.5,
    "compounds of the UPOS": 0.85,
    "whole is a part": -1.68,
    "whole is listed": -0.78,
    "first in compounds": 1.28,
    "first in any compound": -0.56,
    "first in other words": -1.46,
    "first is a part": 0.92,
    "first is listed": 0.09,
    "first is a listed lemma": 0.25,
    "first is a word, by length": 0.53,
    "head in compounds": 1.24,
    "head in other words": -1.89,
    "head is a part": 0.54,
    "head is a listed lemma": 1.63,
    "head is a word, by length": 0.5,
    "both are words": 0.13,
    "letters before": 0.34,
}

_NOTATION = re.compile(r"-?\(\w+\)|[=+]")
"""What a treebank may write into a lemma, and a dictionary does not: "teh=tud", "смея-(се)"."""
_FEWEST_VOTES = -9.0
_SHORTEST_FIRST_PART, _SHORTEST_HEAD = 2, 4
_SAMPLE_OF_TAGS, _SAMPLE_OF_ALL = 30, 100
_PRIOR_AGREEMENT, _PRIOR_WORDS = 0.8, 3
_LEAST_TRUSTED = 0.7
_SHORTEST_PART, _LONGEST_PART = 2, 10

Evidence = dict[str, float]


class LemmaRanker:
    """For the words of one part of speech, in lower case."""

    def __init__(self, analogies: Analogies, dictionary: Dictionary, is_verb: bool) -> None:
        self._analogies, self._listed = analogies, lru_cache(maxsize=5000)(dictionary.lemmas)
        self._weights = {name: pair[not is_verb] for name, pair in _LEMMA_WEIGHTS.items()}
        self._is_verb = is_verb
        self._agreement = cache(self._find_agreement)

    def guess(self, form: str, feats: str) -> str:
        candidates = self.candidates(form, feats)
        # An irregular verb has no analogy, and a regular one may be near: "voy" is not of "ver".
        verbs = [lemma for lemma in self._fitting_lemmas(form, feats) if lemma != form]
        choices = list(candidates)
        if verbs and self._is_verb:
            verbs += [base for verb in verbs for base in self._listed(verb)]
            choices = [lemma for lemma in choices if _NOTATION.sub("", lemma) in verbs] or choices
        return max(choices, key=lambda lemma: _score(candidates[lemma], self._weights))

    def candidates(self, form: str, feats: str) -> dict[str, Evidence]:
        analogies, listed = self._analogies, self._listed(form)
        votes = analogies.votes(form, feats)
        most = max(votes.values(), default=1)
        # A dictionary may stop at a participle or a comparative, where the treebank goes on.
        further = [base for lemma in listed for base in self._listed(lemma) if base not in listed]
        head, compounds = (0, []) if listed else self._by_head(form)
        share = self._agreement(feats)
        trust = log(share / (1.01 - share))
        candidates = {}
        for lemma in dict.fromkeys([*votes, *listed, *further, *compounds, form]):
            plain, ending = _NOTATION.sub("", lemma), log(analogies.ending_count(lemma))
            is_listed, is_known = plain in listed, analogies.is_known(lemma)
            is_lemma = plain in self._listed(plain)
            candidates[lemma] = {
                "votes": max(log(votes[lemma] / most), _FEWEST_VOTES) if lemma in votes else 0,
                "no votes": lemma not in votes,
                "usual ending": ending,
                "unusual ending": ending < 0,
                "in the treebank": is_known,
                "other aspect": analogies.has_other_aspect(lemma, feats),
                "uninflected": lemma == form and analogies.is_uninflected(feats),
                "listed": is_listed,
                "listed, by trust": is_listed * trust,
                "listed as itself": is_listed and lemma == form,
                "listed as itself too": is_listed and lemma == form and len(listed) > 1,
                "listed further": plain in further,
                "listed further, by trust": (plain in further) * trust,
                "listed head": head * (plain in compounds),
                "some lemma": is_lemma,
                "some lemma, in the treebank": is_lemma and is_known,
                "some form": bool(self._listed(plain)),
            }
        return candidates

    def correction(self, form: str, lemma: str, feats: str) -> str | None:
        """The dictionary's lemma, where the treebank's is no word and is likely to be a slip."""
        plain = _NOTATION.sub("", lemma)
        if plain in self._listed(plain):
            return None
        return max(
            self._fitting_lemmas(form, feats), key=self._analogies.ending_count, default=None
        )

    def _fitting_lemmas(self, form: str, feats: str) -> list[str]:
        """The form's listed lemmas that fit the part of speech, if the dictionary is trusted."""
        fitting = [lemma for lemma in self._listed(form) if self._analogies.fits(lemma)]
        fitting = list(filter(self._analogies.is_known, fitting)) or fitting
        return fitting if fitting and self._agreement(feats) >= _LEAST_TRUSTED else []

    def _by_head(self, form: str) -> tuple[int, list[str]]:
        """The length of the longest listed word that ends the form, and the lemmas it gives."""
        for cut in range(_SHORTEST_FIRST_PART, len(form) - _SHORTEST_HEAD + 1):
            if lemmas := self._listed(form[cut:]):
                return min(len(form) - cut, _LONGEST_PART), [form[:cut] + head for head in lemmas]
        return 0, []

    def _find_agreement(self, feats: str | None) -> float:
        """How often the dictionary has the treebank's lemma, for words with these FEATS or any."""
        prior = self._agreement(None) if feats else _PRIOR_AGREEMENT
        sample = self._analogies.sample(feats, _SAMPLE_OF_TAGS if feats else _SAMPLE_OF_ALL)
        agreed = [
            _NOTATION.sub("", lemma) in listed
            for form, lemma in sample
            if (listed := self._listed(form))
        ]
        return (sum(agreed) + _PRIOR_WORDS * prior) / (len(agreed) + _PRIOR_WORDS)


class JointFinder:
    """Finds where a treebank would write a compound's joints, as in "kesä#työ"."""

    def __init__(self, entries: Sequence[Entry], joiner: str, dictionary: Dictionary) -> None:
        self._dictionary = dictionary
        lemmas = sorted({(entry.lemma.lower().replace("=", ""), entry.upos) for entry in entries})
        self._words = Counter(upos for _, upos in lemmas)
        self._compounds = Counter(upos for lemma, upos in lemmas if joiner in lemma)
        self._firsts, self._heads = Counter[str](), Counter[str]()
        self._joints, self._parts = Counter[str](), set[str]()
        for lemma, _ in lemmas:
            parts = lemma.split(joiner)
            self._firsts.update(parts[:-1])
            self._heads.update(parts[1:])
            self._joints.update(part[-2:] for part in parts[:-1])
            self._parts.update(parts)
        # The same letters where the treebank has no joint.
        self._starts, self._ends, self._insides = Counter[str](), Counter[str](), Counter[str]()
        for part in self._parts:
            cuts = range(_SHORTEST_PART, len(part) - _SHORTEST_PART)
            self._starts.update([part[:cut] for cut in cuts])
            self._ends.update([part[cut:] for cut in cuts])
            self._insides.update([part[cut - 2 : cut] for cut in cuts])

    def parts(self, word: str, upos: str) -> list[str]:
        scores = {
            cut: _score(found, _JOINT_WEIGHTS) for cut, found in self.cuts(word, upos).items()
        }
        cut = max(scores, key=scores.__getitem__, default=0)
        if not cut or scores[cut] < 0:
            return [word]
        return self.parts(word[:cut], upos) + self.parts(word[cut:], upos)

    def cuts(self, word: str, upos: str) -> dict[int, Evidence]:
        """The evidence for a joint at each place. Leaving the word whole scores 0."""
        share = (self._compounds[upos] + 0.1) / (self._words[upos] + 10)
        is_part, is_listed = (
            word.replace("=", "") in self._parts,
            bool(self._dictionary.lemmas(word)),
        )
        cuts = {}
        for cut in range(_SHORTEST_PART, len(word) - _SHORTEST_PART):
            first, head = word[:cut].replace("=", ""), word[cut:].replace("=", "")
            if "=" in word[cut - 1 : cut + 1]:
                continue
            of_first, of_head = self._dictionary.lemmas(first), self._dictionary.lemmas(head)
            is_first = bool(of_first or self._firsts[first])
            is_head = head in of_head or head in self._parts
            cuts[cut] = {
                "bias": 1,
                "compounds of the UPOS": log(share),
                "whole is a part": is_part,
                "whole is listed": is_listed,
                "first in compounds": log(1 + self._firsts[first]),
                "first in any compound": first in self._firsts,
                "first in other words": log(1 + self._starts[first]),
                "first is a part": first in self._parts,
                "first is listed": bool(of_first),
                "first is a listed lemma": first in of_first,
                "first is a word, by length": is_first * min(len(first), _LONGEST_PART),
                "head in compounds": log(1 + self._heads[head]),
                "head in other words": log(1 + self._ends[head]),
                "head is a part": head in self._parts,
                "head is a listed lemma": head in of_head,
                "head is a word, by length": is_head * min(len(head), _LONGEST_PART),
                "both are words": is_first and is_head,
                "letters before": log(
                    (self._joints[first[-2:]] + 0.1) / (self._insides[first[-2:]] + 3)
                ),
            }
        return cuts


def _score(evidence: Evidence, weights: dict[str, float]) -> float:
    return float(sum(map(mul, evidence.values(), map(weights.__getitem__, evidence))))
