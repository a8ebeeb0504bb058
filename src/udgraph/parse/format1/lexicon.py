"""What a model remembers of a language's words: lemmas, and how multiword tokens expand."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from unicodedata import normalize

from udgraph.parse.encoding import fold_typography
from udgraph.parse.format1.lemmas import apply_rule

_LONGEST_ENDING = 12


@dataclass
class Lexicon:
    lemmas: dict[str, dict[str, str]] = field(default_factory=dict)
    """By UPOS and form, where the treebank leaves little doubt."""
    expansions: dict[str, list[str]] = field(default_factory=dict)
    """The words that a token's ending stands for, where they do not simply spell it."""
    spaces_in_tokens: bool = False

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
