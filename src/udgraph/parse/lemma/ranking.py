"""Chooses the lemma of a word that the treebank lacks. All words here are bare.

Known words that end as it does suggest lemmas, and so do those that begin as it does. A dictionary
knows that "bat" is a form of "bitten", which no analogy shows, but it has no tags, and may follow
another convention. So all these candidates compete in a log-linear model, whose weights
`recipes/lemma_weights.py` fits on held-out words, some of which have wrong tags.
"""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from functools import cache, lru_cache
from heapq import nlargest
from math import log
from operator import mul

from udgraph.parse.lemma.analogy import ENDING, START, Analogies, shared_start
from udgraph.parse.word_list import Dictionary

_WEIGHTS = {
    "a listed form": (1.45, 1.17),
    "a listed lemma, by coverage": (0.71, 0.5),
    "a listed lemma, of a listed form": (1.24, 1.4),
    "known": (2.1, 2.83),
    "known and listed": (-2.11, -1.75),
    "known relative": (0.07, -0.5),
    "known relative, by letters": (0.74, 1.38),
    "known relative, by the rest": (0.47, -2.3),
    "known, by its forms": (1.19, 1.02),
    "letters added": (-0.68, -0.73),
    "listed": (1.64, -0.47),
    "listed as itself": (0.02, -0.57),
    "listed head": (0.46, 0.42),
    "listed relative": (0.52, -0.25),
    "listed relative, by letters": (0.57, 0.48),
    "listed relative, by the rest": (-1.2, -1.16),
    "listed without a prefix": (-0.21, -0.28),
    "listed, by trust": (0.11, 0.76),
    "listed, with no votes": (-1.03, 1.39),
    "most votes": (0.53, 0.87),
    "no votes, by the most": (-0.32, -0.44),
    "no votes, where starts change": (-1.04, -0.47),
    "start": (0.23, 0.35),
    "unchanged": (0.41, 0.52),
    "unchanged, and so tagged": (-0.28, 1.37),
    "unusual ending": (-1.67, -1.12),
    "usual long ending": (0.49, 0.47),
    "votes": (0.77, 0.62),
}
"""Each has a weight for verbs, and one for other words."""

_FEWEST_VOTES = -9.0
_MOST_GUESSES, _MOST_RELATIVES = 5, 3
_LEAST_PREFIX_CHANCE = 0.3
_SHORTEST_STEM, _SHORTEST_HEAD, _LONGEST_PART = 3, 4, 8
_LONG_ENDING = 5
_MOST_FORMS = 8
_SAMPLE_OF_TAGS, _SAMPLE_OF_ALL = 30, 100
_PRIOR_AGREEMENT, _PRIOR_WORDS = 0.8, 3
_LEAST_TRUSTED = 0.7
_USUAL_ENDING_SHARE = 0.02
_MOST_FORMS_OF_A_SLIP = 2

Evidence = dict[str, float]
_Suggestions = Iterator[tuple[str, Evidence]]


class Ranker:
    """For one part of speech. The treebank's lemmas are *known*, and the dictionary's *listed*."""

    def __init__(
        self,
        analogies: Analogies,
        more_lemmas: Collection[str],
        dictionary: Dictionary,
        is_verb: bool,
    ) -> None:
        """`more_lemmas` come from a word list with tags, and count as both."""
        self._analogies, self._more_lemmas, self._is_verb = analogies, more_lemmas, is_verb
        self._dictionary, self._listed = dictionary, lru_cache(maxsize=2000)(dictionary.lemmas)
        self._weights = {name: pair[not is_verb] for name, pair in _WEIGHTS.items()}
        self._agreement = cache(self._find_agreement)
        self._endings = Counter([lemma[-_LONG_ENDING:] for lemma in analogies.lemmas])
        is_listed = [self._is_listed(lemma) for _, lemma in analogies.sample(None, _SAMPLE_OF_ALL)]
        self._coverage = log(len(is_listed) + 1) - log(is_listed.count(False) + 1)

    def guess(self, form: str, feats: str, xpos: str) -> str:
        candidates = self.candidates(form, feats, xpos)
        return max(candidates, key=lambda lemma: score(candidates[lemma], self._weights))

    def candidates(self, form: str, feats: str, xpos: str) -> dict[str, Evidence]:
        """Where the sources agree, there is only one."""
        analogies, listed = self._analogies, self._listed(form)
        if analogies.is_uninflected(feats) and (listed == [form] or not self._dictionary):
            return {form: {}}
        prefix, chance = analogies.prefix(form, feats)
        forms = [form, form[len(prefix) :]] if prefix and chance > _LEAST_PREFIX_CHANCE else [form]
        only = listed[0] if len(listed) == len(forms) == 1 and self._fitting(form, feats) else form
        if only != form and self._is_known(only) and not analogies.has_other_aspect(only, feats):
            return {only: {}}
        votes = self._by_ending(forms, feats, xpos)
        guesses = nlargest(_MOST_GUESSES, votes, key=votes.__getitem__)
        best = next(iter(guesses), "")
        known = list(filter(self._is_known, listed))
        if len(forms) == 1 and (best in known if known else best in listed and best != form):
            return {best: {}}
        found: dict[str, Evidence] = defaultdict(dict)
        found |= {lemma: {} for lemma in votes if lemma in guesses or self._is_known(lemma)}
        found[form] = {"unchanged": 1, "unchanged, and so tagged": analogies.is_uninflected(feats)}
        for lemma, evidence in *self._by_dictionary(forms, feats), *self._by_beginning(forms[-1]):
            found[lemma] |= evidence
        # A verb that the dictionary has gets no invented lemma. Nor does it stay as it is just
        # because the dictionary also has it as an adjective, as it has participles.
        fitting = set(self._fitting(form, feats, best) if self._is_verb else ())
        if len(forms) == 1 and fitting - {form}:
            verbs = fitting if analogies.is_uninflected(feats) else fitting - {form}
            found = {o: found[o] for o in found if o in verbs or self._is_known(o)}
        return {
            lemma: evidence
            | self._as_change(lemma, forms, votes, chance)
            | self._as_lemma(lemma, feats)
            for lemma, evidence in found.items()
        }

    def correction(self, form: str, lemma: str, feats: str) -> str | None:
        """The dictionary's lemma of a form, where the treebank's is rare and is no word."""
        if self._analogies.lemmas[lemma] > _MOST_FORMS_OF_A_SLIP or self._is_listed(lemma):
            return None
        # A slip often has the wrong mood too, so a finite form is judged as verbs are in general.
        fitting = self._fitting(form, None if "Mood=" in feats else feats)
        return max(fitting, key=self._analogies.ending_count, default=None)

    def is_inflection(self, form: str) -> bool:
        """Whether the dictionary has the form, and only for known lemmas of this part of speech."""
        listed = self._listed(form)
        return bool(listed) and all(map(self._is_known, listed))

    def _fitting(self, form: str, feats: str | None, guess: str = "") -> list[str]:
        """The form's listed lemmas that fit the part of speech, if the dictionary is trusted.

        They are known, or else end as many known lemmas do, or as the analogies' guess does.
        """
        usual = max(_USUAL_ENDING_SHARE * len(self._analogies.lemmas), 1)
        fitting = list(filter(self._is_known, self._listed(form))) or [
            lemma
            for lemma in self._listed(form)
            if self._analogies.ending_count(lemma) > usual or lemma[-ENDING:] == guess[-ENDING:]
        ]
        return fitting if fitting and self._agreement(feats) >= _LEAST_TRUSTED else []

    def _by_ending(self, forms: list[str], feats: str, xpos: str) -> dict[str, float]:
        """The analogies' votes. A word in another script takes none of the treebank's endings."""
        votes: dict[str, float] = defaultdict(float)
        scripts = {"", *map(_script, forms[0])}
        for form in forms:
            for lemma, count in self._analogies.votes(form, feats, xpos).items():
                if all(_script(new) in scripts for new in set(lemma).difference(form)):
                    votes[lemma] += count
        return votes

    def _by_dictionary(self, forms: list[str], feats: str) -> _Suggestions:
        """The form's lemmas, or else those of the longest word that ends it."""
        share = self._agreement(feats)
        evidence = {"listed": 1, "listed, by trust": log(share / (1.01 - share))}
        for lemma in self._listed(forms[0]):
            yield lemma, evidence | {"listed as itself": lemma == forms[0]}
        for form in forms[1:]:
            for lemma in self._listed(form):
                yield lemma, {"listed without a prefix": 1}
        form = forms[-1]
        for cut in () if self._listed(form) else range(1, len(form) - _SHORTEST_HEAD + 1):
            if heads := self._listed(form[cut:]):
                for head in heads:
                    yield form[:cut] + head, {"listed head": min(len(form) - cut, _LONGEST_PART)}
                break

    def _by_beginning(self, form: str) -> _Suggestions:
        """Lemmas with a form that shares much of this one's start. It tells most where the lemma
        itself shares less, since the stem changes."""
        least = min(max(len(form) / 2, _SHORTEST_STEM), _LONG_ENDING)
        ending_count = self._analogies.ending_count
        for name, source in ("listed", self._dictionary), ("known", self._analogies):
            shared = source.relatives(form)
            near = [lemma for lemma in shared if shared[lemma] >= least and ending_count(lemma) > 1]
            for lemma in nlargest(_MOST_RELATIVES, near, key=shared.__getitem__):
                more = min(max(shared[lemma] - shared_start(form, lemma), 0), _LONGEST_PART)
                evidence = {
                    f"{name} relative": more > 0,
                    f"{name} relative, by letters": more,
                    f"{name} relative, by the rest": 1 - shared[lemma] / len(form),
                }
                yield lemma, evidence

    def _as_change(
        self, lemma: str, forms: list[str], votes: dict[str, float], chance: float
    ) -> Evidence:
        """How likely the form is to turn into it. `chance` is that of a change at the start."""
        listed, most = self._listed(forms[0]), max(votes.values(), default=1)
        evidence = {
            "start": log(1 - chance if forms[0][:START] == lemma[:START] else chance),
            "a listed lemma, of a listed form": bool(listed) and self._is_listed(lemma),
        }
        if lemma in votes:
            evidence["votes"] = max(log(votes[lemma] / most), _FEWEST_VOTES)
            evidence["most votes"] = votes[lemma] == most
            return evidence
        evidence["no votes, by the most"] = log(most)
        if lemma in listed:
            evidence["listed, with no votes"] = 1
        else:
            kept = max([shared_start(form, lemma) for form in forms])
            evidence["letters added"] = min(len(lemma) - kept, _LONG_ENDING)
            evidence["no votes, where starts change"] = chance
        return evidence

    def _as_lemma(self, lemma: str, feats: str) -> Evidence:
        """How likely it is to be a lemma at all."""
        analogies, is_listed = self._analogies, self._is_listed(lemma)
        long_ending = self._endings[lemma[-_LONG_ENDING:]] + 0.2
        evidence = {
            "unusual ending": analogies.ending_count(lemma) < 1,
            "usual long ending": log(long_ending) * (len(lemma) > _LONG_ENDING),
            "a listed form": is_listed or bool(self._listed(lemma)),
            "a listed lemma, by coverage": is_listed * self._coverage,
        }
        if self._is_known(lemma) and not analogies.has_other_aspect(lemma, feats):
            evidence["known"] = 1
            evidence["known, by its forms"] = log(min(analogies.lemmas[lemma], _MOST_FORMS) or 1)
            evidence["known and listed"] = is_listed and lemma in analogies.lemmas
        return evidence

    def _is_known(self, lemma: str) -> bool:
        return lemma in self._analogies.lemmas or lemma in self._more_lemmas

    def _is_listed(self, lemma: str) -> bool:
        return lemma in self._more_lemmas or lemma in self._listed(lemma)

    def _find_agreement(self, feats: str | None) -> float:
        """How often the dictionary has the treebank's lemma, for words with these FEATS or any."""
        prior = self._agreement(None) if feats else _PRIOR_AGREEMENT
        sample = self._analogies.sample(feats, _SAMPLE_OF_TAGS if feats else _SAMPLE_OF_ALL)
        agreed = [lemma in listed for form, lemma in sample if (listed := self._listed(form))]
        return (sum(agreed) + _PRIOR_WORDS * prior) / (len(agreed) + _PRIOR_WORDS)


@lru_cache(maxsize=5000)
def _script(letter: str) -> str:
    return unicodedata.name(letter, "").partition(" ")[0] if letter.isalpha() else ""


def score(evidence: Evidence, weights: dict[str, float]) -> float:
    return float(sum(map(mul, evidence.values(), map(weights.__getitem__, evidence))))
