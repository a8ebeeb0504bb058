"""Gives a tagged word its lemma: from the lexicon, or else by analogy with the words in it."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from math import log
from unicodedata import normalize

from udgraph.parse.analogy import Analogies, likeness
from udgraph.parse.encoding import fold_typography
from udgraph.parse.hyphens import without_soft_hyphens
from udgraph.parse.lemma_casing import Casing, cased_like
from udgraph.parse.lemma_marks import Marks
from udgraph.parse.lexicon import Entry, Lexicon, form_key
from udgraph.parse.word_list import WordList

# In the units of a count's logarithm.
_FEATURES_WEIGHT = 6.0
_OWN_TREEBANK = 3.0
_SAME_CASE = 2.0
_LONGEST_WORD = 60
_SAMPLE = 12_000
_GROUPING = re.compile(r"(?<=\d),(?=\d{3}\b)")
_ALIKE = {"AUX": "VERB", "DET": "PRON", "SCONJ": "CCONJ"}
"""Parts of speech whose words have the same lemmas, and which taggers often confuse."""


class Lemmatiser:
    def __init__(self, lexicons: Sequence[Lexicon]) -> None:
        """The first lexicon sets the convention, and the others fill its gaps."""
        self._lexicons, own = lexicons, lexicons[0]
        self._is_empty = all(row[1] == "_" for lexicon in lexicons for row in lexicon.words)
        self._marks = Marks(own)
        sample = own.words[:: len(own.words) // _SAMPLE + 1]
        self._casing = Casing(_with_lemmas(own.entries(sample)))
        grouped = [e.lemma for e in _with_lemmas(own.tagged(["NUM"])) if _GROUPING.search(e.form)]
        # Whether "1,000" has the lemma "1000".
        self._drops_grouping = 2 * sum("," not in lemma for lemma in grouped) > len(grouped)
        self._listed = WordList(lexicons)
        self._analogies = cache(self._find_analogies)
        self.lemma = lru_cache(maxsize=30_000)(self._lemma)

    def kinds(self, form: str) -> set[str]:
        """The parts of speech that a word is known to have, itself or in another inflection."""
        key = form_key(form)
        seen = {entry.upos for entry, _ in self._options(form) if "Typo=" not in entry.feats}
        return seen or self._listed.kinds(key, lambda upos: self._analogies(upos).guess(key, "_"))

    def _lemma(self, form: str, upos: str, feats: str) -> str:
        if self._is_empty:
            return "_"  # As in the treebank.
        form = without_soft_hyphens(form)
        entry, is_own = self._look_up(form, upos, feats) or (None, False)
        attested = entry.feats if entry and is_own else None
        listed = self._listed.lemma(form_key(form), upos, feats, attested)
        if entry and not listed and (is_own or not self._is_slip(entry)):
            return self._known_lemma(form, upos, entry, is_own)
        if not any(map(str.isalpha, form)):
            return _GROUPING.sub("", form) if self._drops_grouping else form
        if len(form) > _LONGEST_WORD or "://" in form:
            return form
        return self._recased(listed or self._guess(form, upos, feats), form, upos)

    def _known_lemma(self, form: str, upos: str, entry: Entry, is_own: bool) -> str:
        lemma, plain = entry.lemma.lower(), fold_typography(form)
        if is_own:  # An entry with the form's own capitals shows those of the lemma.
            if entry.form == form:
                return entry.lemma
            for other, is_also_own in self._options(form):
                is_alike = (other.upos, other.lemma.lower()) == (entry.upos, lemma)
                if is_also_own and is_alike and fold_typography(other.form) == plain:
                    return other.lemma
        else:
            lemma = self._marks.restored(self._marks.bare(lemma), upos)
        may_have_capitals = self._casing.adds_capitals or not form.islower()
        if may_have_capitals and entry.lemma != entry.lemma.lower():
            return normalize("NFC", cased_like(lemma, entry.lemma))
        return self._recased(lemma, form, upos)

    def _is_slip(self, entry: Entry) -> bool:
        """Whether another treebank's lemma is no listed word, though the guess is one."""
        listed = self._listed.lemmas(entry.upos)
        is_unlisted = bool(listed) and entry.lemma.lower() not in listed
        return is_unlisted and self._guess(entry.form, entry.upos, entry.feats) in listed

    def _guess(self, form: str, upos: str, feats: str) -> str:
        guess = self._analogies(_kind(upos)).guess(self._marks.bare(form), feats)
        return self._marks.restored(guess, upos)

    def _recased(self, lemma: str, form: str, upos: str) -> str:
        return normalize("NFC", " ".join(self._casing.apply(lemma, form, upos).split())) or form

    def _look_up(self, form: str, upos: str, feats: str) -> tuple[Entry, bool] | None:
        def fit(option: tuple[Entry, bool]) -> tuple[bool, float]:
            entry, is_own = option
            score = _FEATURES_WEIGHT * likeness(feats, entry.feats) + log(entry.times)
            score += _OWN_TREEBANK * is_own + _SAME_CASE * (entry.form == form)
            return entry.upos == upos, score

        options = [own for own in self._options(form) if _kind(own[0].upos) == _kind(upos)]
        return options[0] if len(options) == 1 else max(options, key=fit, default=None)

    def _options(self, form: str) -> list[tuple[Entry, bool]]:
        """Each entry of a form, and whether it is the treebank's own."""
        key, first = form_key(form), self._lexicons[0]
        return [
            (e, own is first) for own in self._lexicons for e in own.spelled(key) if e.lemma != "_"
        ]

    def _find_analogies(self, kind: str) -> Analogies:
        bare, kinds = self._marks.bare, [kind, *(u for u in _ALIKE if _ALIKE[u] == kind)]
        words = [
            (bare(entry.form), bare(entry.lemma), entry.feats)
            for lexicon in self._lexicons
            for entry in _with_lemmas(lexicon.tagged(kinds))
            if "Typo=" not in entry.feats and "Abbr=" not in entry.feats
        ]
        return Analogies(words, self._listed.lemmas(kind))


def _with_lemmas(entries: Iterable[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.lemma != "_"]


def _kind(upos: str) -> str:
    return _ALIKE.get(upos, upos)
