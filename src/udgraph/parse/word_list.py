"""The words that a model knows from a list, not from a treebank. All are in lower case."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache

from udgraph.conllu.nodes import feature_map
from udgraph.parse.lexicon import Lexicon


class WordList:
    def __init__(self, lexicons: Sequence[Lexicon]) -> None:
        self._lexicons = lexicons
        self._kinds = sorted({upos for own in lexicons for upos in own.listed_lemmas})
        self._forms: dict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)
        for form, lemma, upos, feats in (row for own in lexicons for row in own.listed_forms):
            self._forms[form, upos].append((lemma, feats))
        self.lemmas = cache(self._lemmas)

    def lemma(self, form: str, upos: str, feats: str, attested: str | None) -> str | None:
        """`attested` is the FEATS of the treebank's nearest entry, which wins if it fits as well.

        So the past tense "wound" is of "wind", though the treebank has only "to wound".
        """
        options = self._forms.get((form, upos), [])
        for lemma, listed in options:
            if _holds(feats, listed):
                return None if attested is not None and _holds(attested, listed) else lemma
        is_mistagged = options and attested is None and form not in self.lemmas(upos)
        return options[0][0] if is_mistagged else None

    def places(self, form: str, bundles: Sequence[tuple[str, str]]) -> list[int]:
        """Those of the bundles of UPOS and FEATS that fit a listed form, and no listed lemma."""
        kinds = [upos for upos in self._kinds if (form, upos) in self._forms]
        return [
            place
            for place, (upos, feats) in (enumerate(bundles) if kinds else ())
            if upos in kinds and form not in self.lemmas(upos)
            if any(_holds(feats, listed) for _, listed in self._forms[form, upos])
        ]

    def kinds(self, form: str, guess: Callable[[str], str]) -> set[str]:
        """Those with which the form is listed, or else the lemma that `guess` gives it."""
        return {
            upos
            for upos in self._kinds
            if (form, upos) in self._forms or not self.lemmas(upos).isdisjoint((form, guess(upos)))
        }

    def _lemmas(self, upos: str) -> frozenset[str]:
        joined = (own.listed_lemmas[upos] for own in self._lexicons if upos in own.listed_lemmas)
        return frozenset(lemma for lemmas in joined for lemma in lemmas.split("\t"))


def _holds(feats: str, part: str) -> bool:
    return feature_map(part).items() <= feature_map(feats).items()
