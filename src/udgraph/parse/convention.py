"""One treebank's way of splitting, tagging and lemmatising, which a model's output follows."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from udgraph.parse.lemma.lemmatiser import Lemmatiser
from udgraph.parse.lexicon import STRESS_MARKS, Lexicons, with_kin
from udgraph.parse.segment.multiword import Splitter
from udgraph.parse.tag.tagger import Classes, Tagger
from udgraph.parse.word_list import Dictionary

REVISION = 1
"""A model notes the revision of the rules that it was made for, so that its output never changes.

From revision 1 on, stress marks are ignored, a token is split only into words that fit, and
lemmas are ranked and spelled by newer rules than those of `lemma/revision0.py`.
"""
_MOST_STRESSED_SHARE = 0.005


@dataclass
class Convention:
    treebank: str
    language: str
    classes: Classes
    lexicons: Lexicons
    dictionary: Dictionary = field(default_factory=Dictionary)
    revision: int = REVISION

    @cached_property
    def ids(self) -> tuple[int, int]:
        """The rows of the treebank and of its language in the networks' tables."""
        classes = self.classes
        return classes["treebanks"].index(self.treebank), classes["languages"].index(self.language)

    @cached_property
    def ignores_stress(self) -> bool:
        """Whether stress marks are only a reader's aid, as in Russian, and no part of a lemma."""
        lemmas = [row[1] or row[0] for row in self.lexicons[self.treebank].words]
        marks = sum(map("".join(lemmas).count, STRESS_MARKS))
        return self.revision > 0 and marks < _MOST_STRESSED_SHARE * len(lemmas)

    @cached_property
    def splitter(self) -> Splitter:
        return Splitter(self.lexicons, self.treebank, self.dictionary, self.revision > 0)

    @cached_property
    def tagger(self) -> Tagger:
        return Tagger(self.classes, self.lexicons, self.treebank, self._is_verb_form)

    @cached_property
    def is_auxiliary(self) -> Callable[[str, str], tuple[bool, bool]]:
        """For a form and FEATS: whether its lemma is known as an auxiliary's, and as a copula's."""
        related = with_kin(self.lexicons, self.treebank, "lemmas")
        copulas = {lemma for lexicon in related for lemma in lexicon.copulas}
        auxiliaries = {entry.lemma for lexicon in related for entry in lexicon.tagged(["AUX"])}

        @lru_cache(maxsize=10_000)
        def is_known(form: str, feats: str) -> tuple[bool, bool]:
            lemma = self.lemmatiser.lemma(form, "AUX", feats)
            return lemma in auxiliaries, lemma in copulas or not copulas

        return is_known

    @cached_property
    def lemmatiser(self) -> Lemmatiser:
        related = with_kin(self.lexicons, self.treebank, "lemmas")
        return Lemmatiser(related, self.dictionary, self.revision)

    def _is_verb_form(self, form: str) -> bool:
        return bool(self.dictionary) and self.lemmatiser.is_verb_form(form)
