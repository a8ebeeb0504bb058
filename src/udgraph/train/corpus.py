"""The treebanks of a training run, with their languages."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from udgraph.conllu import Sentence
from udgraph.conllu.treebanks import UNKNOWN_LANGUAGE, Treebank, read_treebanks
from udgraph.errors import UdgraphError

LANGUAGE_DROPOUT = 0.1
"""The share of examples that a multilingual model reads without being told their language."""

_HELD_OUT_SHARE = 10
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
            dev = [_hold_out(treebank) for treebank in train]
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


def _hold_out(treebank: Treebank) -> Treebank:
    """Move a treebank's last tenth, which is still running text, into a new one."""
    if len(treebank.sentences) < 2:
        raise UdgraphError(
            f"{Path(treebank.path)}: one sentence is too few to hold some out. Add more, or --dev."
        )
    cut = -max(len(treebank.sentences) // _HELD_OUT_SHARE, 1)
    held_out = Treebank(treebank.path, treebank.language, treebank.sentences[cut:])
    del treebank.sentences[cut:]
    return held_out
