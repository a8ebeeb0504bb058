"""Gives a tagged word its lemma: from the lexicon, a dictionary, or analogy with known words.

The lemma follows the treebank's spelling. Some treebanks write marks that text never has, such as
a compound's joint or Arabic vowels, and each has its habits with capitals.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from math import log
from unicodedata import normalize

from udgraph.models.networks.word_pieces import fold_typography
from udgraph.parse.lemma.analogy import Analogies, likeness
from udgraph.parse.lemma.ranking import JointFinder, LemmaRanker
from udgraph.parse.lexicon import Entry, Lexicon, form_key
from udgraph.parse.text.line_breaks import without_soft_hyphens
from udgraph.parse.word_list import Dictionary, WordList

_NAMES = ("PROPN", "X", "SYM", "NUM")
_FEWEST_SMALL_NAMES = 30


_Way = Callable[[str, str], str]


_JOINERS = "#_"
_LEAST_SHARE = 0.01
_MOST_IN_FORMS = 0.2
_LEAST_COMPOUND_SHARE = 0.1
_SHORTEST_PART = 3
_SHORTEST_SURE_HEAD = 5


# In the units of a count's logarithm.
_FEATURES_WEIGHT = 6.0
_MAIN_TREEBANK = 3.0
_SAME_CASE = 2.0
_LONGEST_WORD = 60
_SAMPLE = 12_000
_GROUPING = re.compile(r"(?<=\d),(?=\d{3}\b)")
_ALIKE = {"AUX": "VERB", "DET": "PRON", "SCONJ": "CCONJ"}
"""Parts of speech whose words have the same lemmas, and which taggers often confuse."""


class Lemmatiser:
    def __init__(self, lexicons: Sequence[Lexicon], dictionary: Dictionary) -> None:
        """The first lexicon sets the convention, and the others fill its gaps."""
        self._lexicons, main = lexicons, lexicons[0]
        self._is_empty = all(row[1] == "_" for lexicon in lexicons for row in lexicon.words)
        self._marks = _Marks(main, dictionary)
        sample = main.words[:: len(main.words) // _SAMPLE + 1]
        self._casing = _Casing(_with_lemmas(main.entries(sample)))
        grouped = [e.lemma for e in _with_lemmas(main.tagged(["NUM"])) if _GROUPING.search(e.form)]
        # Whether "1,000" has the lemma "1000".
        self._drops_grouping = 2 * sum("," not in lemma for lemma in grouped) > len(grouped)
        self._listed = WordList(lexicons)
        self._dictionary = dictionary
        self._analogies = cache(self._find_analogies)
        self._ranker = cache(
            lambda kind: LemmaRanker(self._analogies(kind), dictionary, kind == "VERB")
        )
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
        entry, is_main = self._look_up(form, upos, feats) or (None, False)
        attested = entry.feats if entry and is_main else None
        listed = self._listed.lemma(form_key(form), upos, feats, attested)
        if entry and not (listed := listed or self._correction(entry)):
            return self._known_lemma(form, upos, entry, is_main)
        if not any(map(str.isalpha, form)):
            return _GROUPING.sub("", form) if self._drops_grouping else form
        if len(form) > _LONGEST_WORD or "://" in form:
            return form
        return self._recased(listed or self._guess(form, upos, feats), form, upos)

    def _known_lemma(self, form: str, upos: str, entry: Entry, is_main: bool) -> str:
        lemma, plain = entry.lemma.lower(), fold_typography(form)
        if is_main:  # An entry with the same capitals as the form shows those of the lemma.
            if entry.form == form:
                return entry.lemma
            for other, is_also_main in self._options(form):
                is_alike = (other.upos, other.lemma.lower()) == (entry.upos, lemma)
                if is_also_main and is_alike and fold_typography(other.form) == plain:
                    return other.lemma
        else:
            lemma = self._marks.restored(self._marks.bare(lemma), upos)
        may_have_capitals = self._casing.adds_capitals or not form.islower()
        if may_have_capitals and entry.lemma != entry.lemma.lower():
            return normalize("NFC", _cased_like(lemma, entry.lemma))
        return self._recased(lemma, form, upos)

    def _correction(self, entry: Entry) -> str | None:
        """A treebank whose lemmas a program made has verbs such as "kannen", for "können"."""
        if _kind(entry.upos) != "VERB" or not self._dictionary:
            return None
        bare = self._marks.bare
        lemma = self._ranker("VERB").correction(bare(entry.form), bare(entry.lemma), entry.feats)
        return lemma and self._marks.restored(lemma, entry.upos)

    def _guess(self, form: str, upos: str, feats: str) -> str:
        guesser = self._ranker(_kind(upos)) if self._dictionary else self._analogies(_kind(upos))
        guess = guesser.guess(self._marks.bare(form), feats)
        return self._marks.restored(guess, upos)

    def _recased(self, lemma: str, form: str, upos: str) -> str:
        return normalize("NFC", " ".join(self._casing.apply(lemma, form, upos).split())) or form

    def _look_up(self, form: str, upos: str, feats: str) -> tuple[Entry, bool] | None:
        def fit(option: tuple[Entry, bool]) -> tuple[bool, float]:
            entry, is_main = option
            score = _FEATURES_WEIGHT * likeness(feats, entry.feats) + log(entry.times)
            score += _MAIN_TREEBANK * is_main + _SAME_CASE * (entry.form == form)
            return entry.upos == upos, score

        options = [option for option in self._options(form) if _kind(option[0].upos) == _kind(upos)]
        return options[0] if len(options) == 1 else max(options, key=fit, default=None)

    def _options(self, form: str) -> list[tuple[Entry, bool]]:
        """Each entry of a form, and whether the first lexicon has it."""
        key, first = form_key(form), self._lexicons[0]
        return [
            (e, lexicon is first)
            for lexicon in self._lexicons
            for e in lexicon.spelled(key)
            if e.lemma != "_"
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


class _Casing:
    """Where a treebank puts capitals in lemmas: German nouns keep theirs, English ones do not."""

    def __init__(self, entries: list[Entry]) -> None:
        right: dict[tuple[str, str], Counter[_Way]] = defaultdict(Counter)
        for form, lemma, upos, *_ in entries:
            if upos == "PROPN" or not form.islower():
                lower = lemma.lower()
                right[upos, _shape(form)].update(way for way in _WAYS if way(lower, form) == lemma)
        if right["PROPN", "lower"].total() < _FEWEST_SMALL_NAMES:
            del right["PROPN", "lower"]
        self._ways = {key: max(_WAYS, key=counts.__getitem__) for key, counts in right.items()}
        self.adds_capitals = self._ways.get(("PROPN", "lower")) is _capitalised
        """Whether "paris" has the lemma "Paris"."""

    def apply(self, lemma: str, form: str, upos: str) -> str:
        """`lemma` is in lower case."""
        way = self._ways.get((upos, _shape(form)), _cased_like if upos in _NAMES else _lower)
        return way(lemma, form)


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


def _capitalised(lemma: str, _: str) -> str:
    return lemma.capitalize()


_WAYS: tuple[_Way, ...] = (_cased_like, _lower, _capitalised)


class _Marks:
    """Lemmas are guessed without the marks, which are then put back. All is in lower case."""

    def __init__(self, lexicon: Lexicon, dictionary: Dictionary) -> None:
        rows = [row for row in lexicon.words if row[1] != "_"]
        lemmas = "".join([row[1] or row[0] for row in rows])
        forms = "".join([row[0] for row in rows])
        marks = [
            mark
            for mark in sorted(set(lemmas))
            if (mark in _JOINERS or unicodedata.combining(mark))
            and lemmas.count(mark)
            > max(forms.count(mark) / _MOST_IN_FORMS, _LEAST_SHARE * len(rows))
        ]
        entries = list(lexicon.entries(rows)) if marks else []
        self._removal = dict.fromkeys(map(ord, marks))
        self._joiner = next((mark for mark in marks if mark in _JOINERS), "")
        self._spellings: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
        self._first_parts: Counter[str] = Counter()
        self._heads: Counter[str] = Counter()
        self._compounding: set[str] = set()
        for entry in entries:
            self._spellings[self.bare(entry.lemma)][entry.upos, entry.lemma.lower()] += entry.times
        self._joints = None
        if self._joiner and dictionary:
            self._joints = JointFinder(entries, self._joiner, dictionary)
        elif self._joiner:
            self._learn_compounds(entries)

    def bare(self, word: str) -> str:
        return (word.lower().translate(self._removal) or word) if self._removal else word.lower()

    def restored(self, lemma: str, upos: str) -> str:
        if options := self._spellings.get(lemma):
            return max(options, key=lambda option: (option[0] == upos, options[option]))[1]
        if self._joints:
            words = (self._joints.parts(word, upos) for word in lemma.split("-"))
            return "-".join(map(self._joiner.join, words))
        if upos not in self._compounding:
            return lemma
        return "-".join(self._parted(part) for part in lemma.split("-"))

    def _learn_compounds(self, entries: Sequence[Entry]) -> None:
        kinds, compounds = Counter(entry.upos for entry in entries), Counter[str]()
        for entry in entries:
            *firsts, head = entry.lemma.lower().split(self._joiner)
            compounds[entry.upos] += bool(firsts)
            self._first_parts.update(dict.fromkeys(firsts, 2))
            if entry.upos in ("NOUN", "ADJ"):
                self._heads[head] += 2 if firsts else head not in self._heads
                for part in () if firsts else (head, entry.form.lower()):
                    self._first_parts[part] += part not in self._first_parts
        self._compounding = {u for u in kinds if compounds[u] > _LEAST_COMPOUND_SHARE * kinds[u]}

    def _parted(self, word: str) -> str:
        """Cut where both sides are best known as parts of compounds, if anywhere."""

        def evidence(cut: int) -> int:
            first, head = word[:cut], word[cut:]
            # A short part that no compound has is too often there by chance.
            known = (self._first_parts[first], first), (self._heads[head], head)
            return sum(len(part) * min(n, 2) - 2 * (n < 2) if n else -3 for n, part in known)

        cuts = range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1)
        cut = max(cuts, key=evidence, default=0)
        if not cut or evidence(cut) < _SHORTEST_SURE_HEAD:
            return word
        parts = (word[:cut], word[cut:])
        known = (self._first_parts, self._heads)
        return self._joiner.join(
            part if counts[part] else self._parted(part)
            for part, counts in zip(parts, known, strict=True)
        )
