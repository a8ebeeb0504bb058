"""The treebanks of a training run, with their languages."""

from collections.abc import Sequence
from dataclasses import dataclass

from udgraph.conllu import Sentence
from udgraph.conllu.treebanks import UNKNOWN_LANGUAGE, Treebank, hold_out, read_treebanks

LANGUAGE_DROPOUT = 0.1
"""The share of examples that a multilingual model reads without being told their language."""

_MOST_REPEATS = 2.0


@dataclass
class Corpus:
    train: list[Treebank]
    dev: list[Treebank]
    languages: list[str]
    """A language's place here is its id in the networks."""

    @classmethod
    def read(cls, train_files: Sequence[str], dev_files: Sequence[str]) -> "Corpus":
        train, dev = read_treebanks(train_files), read_treebanks(dev_files)
        if not dev:
            dev = [hold_out(treebank) for treebank in train]
        languages = sorted({treebank.language for treebank in train})
        if len(languages) > 1 and UNKNOWN_LANGUAGE not in languages:
            languages.append(UNKNOWN_LANGUAGE)
        return cls(train, dev, languages)

    def language_id(self, language: str) -> int:
        if language in self.languages:
            return self.languages.index(language)
        return self.languages.index(UNKNOWN_LANGUAGE) if len(self.languages) > 1 else 0

    def share(self, language: str, words: int | None) -> float:
        """How often each sentence of a language is read, for an epoch to hold `words` of it."""
        if words is None:
            return 1.0
        total = sum(len(sentence.words) for sentence in self.sentences(language))
        return min(words / total, _MOST_REPEATS)

    def sentences(self, language: str = UNKNOWN_LANGUAGE) -> list[Sentence]:
        """The training sentences of one language, or of all."""
        return [
            sentence
            for treebank in self.train
            if language in (treebank.language, UNKNOWN_LANGUAGE)
            for sentence in treebank.sentences
        ]
