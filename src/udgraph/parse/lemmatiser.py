"""Gives a tagged word its lemma: from the lexicon, or else by analogy with the words in it."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from math import log
from unicodedata import normalize

from udgraph.parse.analogy import Analogies, likeness
from udgraph.parse.encoding import fold_typography
from udgraph.parse.lemma_marks import Marks
from udgraph.parse.lexicon import Entry, Lexicon

# In the units of a count's logarithm.
_FEATURES_WEIGHT = 6.0
_OWN_TREEBANK = 3.0
_SAME_CASE = 2.0
_LONGEST_WORD = 60
_IRREGULAR = re.compile("Typo=|Abbr=")
_NAMES = ("PROPN", "X", "SYM", "NUM")
_ALIKE = {"AUX": "VERB", "DET": "PRON", "SCONJ": "CCONJ"}
"""Parts of speech whose words have the same lemmas, and which taggers often confuse."""


class Lemmatiser:
    def __init__(self, lexicons: Sequence[Lexicon]) -> None:
        """The first lexicon sets the convention, and the others fill its gaps."""
        own, *others = ([e for e in lexicon.entries() if e.lemma != "_"] for lexicon in lexicons)
        self._entries = own + [entry for entries in others for entry in entries]
        self._marks = Marks(own)
        self._by_form: dict[str, list[tuple[Entry, bool]]] = defaultdict(list)
        for place, entry in enumerate(self._entries):
            self._by_form[_key(entry.form)].append((entry, place < len(own)))
        self._casings = _learn_casings(own)
        self._analogies = cache(self._find_analogies)
        self.lemma = lru_cache(maxsize=30_000)(self._lemma)

    def _lemma(self, form: str, upos: str, feats: str) -> str:
        if not self._entries:
            return "_"  # As in the treebank.
        if found := self._look_up(form, upos, feats):
            entry, is_own = found
            if is_own and fold_typography(entry.form) == fold_typography(form):
                return entry.lemma
            lemma = entry.lemma.lower()
            if not is_own:
                lemma = self._marks.restored(self._marks.bare(lemma), upos)
            if entry.lemma != entry.lemma.lower() and not form.islower():
                return normalize("NFC", _cased_like(lemma, entry.lemma))
        elif len(form) > _LONGEST_WORD or not any(map(str.isalpha, form)) or "://" in form:
            return form
        else:
            guess = self._analogies(_kind(upos)).guess(self._marks.bare(form), feats)
            lemma = self._marks.restored(guess, upos)
        recase = self._casings.get((upos, _shape(form)), _cased_like if upos in _NAMES else _lower)
        return normalize("NFC", " ".join(recase(lemma, form).split())) or form

    def _look_up(self, form: str, upos: str, feats: str) -> tuple[Entry, bool] | None:
        def fit(option: tuple[Entry, bool]) -> tuple[bool, float]:
            entry, is_own = option
            score = _FEATURES_WEIGHT * likeness(feats, entry.feats) + log(entry.times)
            score += _OWN_TREEBANK * is_own + _SAME_CASE * (entry.form == form)
            return entry.upos == upos, score

        options = self._by_form.get(_key(form), ())
        return max((o for o in options if _kind(o[0].upos) == _kind(upos)), key=fit, default=None)

    def _find_analogies(self, kind: str) -> Analogies:
        bare = self._marks.bare
        words = [
            (bare(entry.form), bare(entry.lemma), entry.feats)
            for entry in self._entries
            if _kind(entry.upos) == kind
            and "Typo=" not in entry.feats
            and "Abbr=" not in entry.feats
        ]
        return Analogies(words)


def _key(form: str) -> str:
    return fold_typography(form).lower()


def _kind(upos: str) -> str:
    return _ALIKE.get(upos, upos)


def _shape(form: str) -> str:
    if form == form.lower():
        return "lower"
    return "title" if form[1:] == form[1:].lower() else "upper" if form.isupper() else "mixed"


def _cased_like(lemma: str, model: str) -> str:
    """The lemma, with capitals where the model has them."""
    cased, rest = [], model
    for letter in lemma:
        if rest and rest[0].lower() == letter:
            letter, rest = rest[0], rest[1:]
        elif letter.isalpha():
            letter, rest = letter.upper() if rest[:1].isupper() else letter, rest[1:]
        cased.append(letter)
    return "".join(cased)


def _lower(lemma: str, _: str) -> str:
    return lemma


_Casing = Callable[[str, str], str]
_CASINGS: tuple[_Casing, ...] = (
    _cased_like,
    _lower,
    lambda lemma, _: lemma.capitalize(),
)


def _learn_casings(entries: list[Entry]) -> dict[tuple[str, str], _Casing]:
    """By UPOS and the form's shape: German nouns keep their capital, and English ones lose it."""
    right: dict[tuple[str, str], Counter[_Casing]] = defaultdict(Counter)
    for entry in entries:
        if (shape := _shape(entry.form)) != "lower":
            lower = entry.lemma.lower()
            right[entry.upos, shape].update(
                casing for casing in _CASINGS if casing(lower, entry.form) == entry.lemma
            )
    return {key: max(_CASINGS, key=counts.__getitem__) for key, counts in right.items()}
