"""One treebank's way of splitting, tagging and lemmatising, which a model's output follows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

from udgraph.parse.lemma.lemmatiser import Lemmatiser
from udgraph.parse.lexicon import Lexicons, with_kin
from udgraph.parse.segment.multiword import Splitter
from udgraph.parse.tag.tagger import Classes, Tagger


@dataclass
class Convention:
    treebank: str
    language: str
    classes: Classes
    lexicons: Lexicons

    @cached_property
    def ids(self) -> tuple[int, int]:
        """The rows of the treebank and of its language in the networks' tables."""
        classes = self.classes
        return classes["treebanks"].index(self.treebank), classes["languages"].index(self.language)

    @cached_property
    def splitter(self) -> Splitter:
        return Splitter(self.lexicons, self.treebank)

    @cached_property
    def tagger(self) -> Tagger:
        return Tagger(self.classes, self.lexicons, self.treebank)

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
        return Lemmatiser(with_kin(self.lexicons, self.treebank, "lemmas"))
