"""One treebank's way of splitting, tagging and lemmatising, which a model's output follows."""

from dataclasses import dataclass
from functools import cached_property

from udgraph.parse.contractions import Splitter
from udgraph.parse.lemmatiser import Lemmatiser
from udgraph.parse.lexicon import Lexicons, with_kin
from udgraph.parse.tagger import Classes, Tagger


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
    def lemmatiser(self) -> Lemmatiser:
        return Lemmatiser(with_kin(self.lexicons, self.treebank, "lemmas"))
