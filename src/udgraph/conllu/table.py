"""A sentence's words by column, for work that is quicker without an object for each word."""

from dataclasses import dataclass
from itertools import count

from udgraph.conllu.nodes import EmptyNode, MultiwordToken, Word
from udgraph.conllu.sentence import Sentence


@dataclass(slots=True)
class WordTable:
    """Item `i` of each column belongs to word `i + 1`. The columns must not be changed."""

    _sentence: Sentence
    """If it comes from a file, it gets its words when it is first asked for."""
    forms: list[str]
    lemmas: list[str]
    upos: list[str]
    xpos: list[str]
    feats: list[str]
    heads: list[int]
    deprels: list[str]
    deps: list[str]
    misc: list[str]

    @classmethod
    def of(cls, sentence: Sentence) -> "WordTable":
        words = sentence.words
        return cls(
            sentence,
            [word.form for word in words],
            [word.lemma for word in words],
            [word.upos for word in words],
            [word.xpos for word in words],
            [word.feats for word in words],
            [word.head for word in words],
            [word.deprel for word in words],
            [word.deps for word in words],
            [word.misc for word in words],
        )

    @property
    def sentence(self) -> Sentence:
        if not self._sentence.words:
            tags, tree = (self.upos, self.xpos, self.feats), (self.heads, self.deprels)
            columns = self.forms, self.lemmas, *tags, *tree, self.deps, self.misc
            self._sentence.words += map(Word, count(1), *columns)
        return self._sentence

    @property
    def sent_id(self) -> str | None:
        return self._sentence.sent_id

    @property
    def multiword_tokens(self) -> list[MultiwordToken]:
        return self._sentence.multiword_tokens

    @property
    def empty_nodes(self) -> list[EmptyNode]:
        return self._sentence.empty_nodes

    def token_forms(self) -> list[str]:
        forms = list(self.forms)
        for token in sorted(self.multiword_tokens, key=lambda token: -token.first):
            forms[token.first - 1 : token.last] = [token.form]
        return forms
