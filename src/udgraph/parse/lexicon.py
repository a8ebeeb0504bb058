"""What a model remembers of a language's words: lemmas, and how multiword tokens expand."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from unicodedata import normalize

from udgraph.conllu import Sentence
from udgraph.parse.encoding import fold_typography
from udgraph.parse.lemmas import apply_rule

_SETTLED_SHARE = 0.9
_LONGEST_ENDING = 12


@dataclass
class Lexicon:
    lemmas: dict[str, dict[str, str]] = field(default_factory=dict)
    """By UPOS and form, where the treebank leaves little doubt."""
    expansions: dict[str, list[str]] = field(default_factory=dict)
    """The words that a token's ending stands for, where they do not simply spell it."""
    spaces_in_tokens: bool = False

    @classmethod
    def learn(cls, sentences: Iterable[Sentence]) -> "Lexicon":
        lexicon = cls()
        lemmas: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        expansions: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
        for sentence in sentences:
            for token, words in sentence.tokens():
                lexicon.spaces_in_tokens |= " " in token.form
                forms = [word.form for word in words]
                if "".join(forms) != token.form:
                    for ending, expansion in _endings(token.form, forms):
                        expansions[ending][expansion] += 1
                for word in words:
                    lemmas[word.upos, word.form][word.lemma] += 1
        for (upos, form), counts in sorted(lemmas.items()):
            lemma, count = counts.most_common(1)[0]
            if count >= _SETTLED_SHARE * counts.total() and lemma != "_":
                lexicon.lemmas.setdefault(upos, {})[form] = lemma
        for ending, options in sorted(expansions.items()):
            lexicon.expansions[ending] = list(options.most_common(1)[0][0])
        return lexicon

    def lemma(self, form: str, upos: str, rules: Iterable[str]) -> str:
        """The remembered lemma, or else the result of the first rule that fits."""
        known = self.lemmas.get(upos)
        if known and (lemma := known.get(form) or known.get(fold_typography(form))):
            return lemma
        lemma = next(filter(None, (apply_rule(rule, form) for rule in rules)), form)
        return normalize("NFC", " ".join(lemma.split())) or form

    def expand(self, token: str) -> list[str]:
        """The words of a multiword token, by its longest known ending."""
        for start in range(max(len(token) - _LONGEST_ENDING, 0), len(token)):
            words = self.expansions.get(token[start:].lower())
            if words and (first := token[:start] + words[0]):
                if token[0].isupper():
                    first = first[0].upper() + first[1:]
                return [normalize("NFC", word) for word in (first, *words[1:])]
        return [token]


def _endings(token: str, forms: list[str]) -> Iterator[tuple[str, tuple[str, ...]]]:
    token, first = token.lower(), forms[0].lower()
    shared = len(os.path.commonprefix([token, first]))
    for start in range(max(len(token) - _LONGEST_ENDING, 0), min(shared + 1, len(token))):
        yield token[start:], (first[start:], *(form.lower() for form in forms[1:]))
