"""Gives a tagged word its lemma, in the treebank's spelling.

A word that a lexicon has is looked up by its tags. For any other, `ranking.py` chooses among the
lemmas that a dictionary and known words suggest. It works on bare words, in lower case and without
the treebank's marks. `marks.py` then puts the marks back, and `_Casing` the capitals.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from itertools import chain
from math import log
from sys import intern
from unicodedata import normalize

from udgraph.conllu import Word
from udgraph.models.networks.word_pieces import fold_typography
from udgraph.parse.lemma import revision0
from udgraph.parse.lemma.analogy import Analogies, likeness
from udgraph.parse.lemma.compounds import Particles
from udgraph.parse.lemma.marks import Marks
from udgraph.parse.lemma.ranking import Ranker
from udgraph.parse.lexicon import Entry, Lexicon, form_key
from udgraph.parse.text.line_breaks import without_soft_hyphens
from udgraph.parse.word_list import Dictionary, WordList

# In the units of a count's logarithm.
_FEATURES_WEIGHT = 6.0
_MAIN_TREEBANK = 3.0
_SAME_CASE = 2.0
_SAME_XPOS = 2.5

_MOST_SLIPS = 5
_LONGEST_WORD = 60
_SAMPLE = 12_000
_FEWEST_SMALL_NAMES = 30
_NAMES = ("PROPN", "X", "SYM", "NUM")
_GROUPING = re.compile(r"(?<=\d),(?=\d{3}\b)")
_ALIKE = {"AUX": "VERB", "DET": "PRON", "SCONJ": "CCONJ"}
"""Parts of speech whose words have the same lemmas, and which taggers often confuse."""

_Option = tuple[Entry, bool]
"""An entry, and whether the first lexicon has it."""
_Way = Callable[[str, str], str]
"""Gives capitals to a lemma in lower case, from the word's form."""


class Lemmatiser:
    def __init__(self, lexicons: Sequence[Lexicon], dictionary: Dictionary, revision: int) -> None:
        """The first lexicon sets the convention, and the others fill its gaps."""
        self._lexicons, main = lexicons, lexicons[0]
        self._dictionary, self._listed, self._revision = dictionary, WordList(lexicons), revision
        self._is_empty = all(row[1] == "_" for lexicon in lexicons for row in lexicon.words)
        self.marks = marks = Marks(lexicons, dictionary) if revision else revision0.PlainMarks(main)
        self._particles = Particles(main, marks.joiner if isinstance(marks, Marks) else "")
        sample = main.words[:: len(main.words) // _SAMPLE + 1]
        self._casing = _Casing(_with_lemmas(main.entries(sample)))
        grouped = [e.lemma for e in _with_lemmas(main.tagged(["NUM"])) if _GROUPING.search(e.form)]
        # Whether "1,000" has the lemma "1000".
        self._drops_grouping = 2 * sum("," not in lemma for lemma in grouped) > len(grouped)
        self.ranker = cache(self._find_ranker)
        self.lemma = lru_cache(maxsize=30_000)(self._lemma)

    def lemmatise(self, words: Sequence[Word]) -> None:
        """Give lemmas to the words of whole sentences, which have their tags and trees."""
        lemma, reads_xpos = self.lemma, self._revision > 0
        for word in words:
            if word.deprel == "goeswith":
                word.lemma = "_"
            else:
                word.lemma = lemma(
                    word.form, word.upos, word.feats, word.xpos if reads_xpos else "_"
                )
        self._particles.join(words)

    def kinds(self, form: str) -> set[str]:
        """The parts of speech that a word is known to have, itself or in another inflection."""
        key = form_key(form)
        seen = {entry.upos for entry, _ in self._options(form) if "Typo=" not in entry.feats}
        return seen or self._listed.kinds(key, lambda upos: self.ranker(upos).guess(key, "_", "_"))

    def is_verb_form(self, form: str) -> bool:
        """Whether the dictionary has it only as a form of the treebank's verbs."""
        ranker = self.ranker("VERB")
        return isinstance(ranker, Ranker) and ranker.is_inflection(self.marks.bare(form))

    def look_up(self, form: str, upos: str, feats: str, xpos: str) -> _Option | None:
        """Of the form's entries with such a part of speech, the one whose tags fit best."""

        def fit(option: _Option) -> tuple[bool, float]:
            entry, is_main = option
            score = _FEATURES_WEIGHT * likeness(feats, entry.feats) + log(entry.times)
            score += _MAIN_TREEBANK * is_main + _SAME_CASE * (entry.form == form)
            return entry.upos == upos, score + _SAME_XPOS * (entry.xpos == xpos != "_")

        kind = kind_of(upos)
        options = [option for option in self._options(form) if kind_of(option[0].upos) == kind]
        return options[0] if len(options) == 1 else max(options, key=fit, default=None)

    def _lemma(self, form: str, upos: str, feats: str, xpos: str = "_") -> str:
        if self._is_empty:
            return "_"  # As in the treebank.
        form = without_soft_hyphens(form)
        if form.startswith("İ") and form.istitle() and upos != "PROPN" and self._revision:
            form = "i" + form[1:]  # `lower` would leave a second dot.
        entry, is_main = self.look_up(form, upos, feats, xpos) or (None, False)
        attested = entry.feats if entry and is_main else None
        listed = self._listed.lemma(form_key(form), upos, feats, attested)
        if entry and not listed:
            entry = self._particles.detached(entry)
            if not (listed := self._correction(entry)):
                return self._known_lemma(form, upos, entry, is_main)
        if not any(map(str.isalpha, form)):
            return _GROUPING.sub("", form) if self._drops_grouping else form
        if len(form) > _LONGEST_WORD or "://" in form:
            return form
        return self._recased(listed or self._guess(form, upos, feats, xpos), form, upos)

    def _known_lemma(self, form: str, upos: str, entry: Entry, is_main: bool) -> str:
        lemma = entry.lemma.lower()
        if is_main:  # An entry with the same capitals as the form shows those of the lemma.
            if entry.form == form:
                return entry.lemma
            plain = fold_typography(form)
            for other, is_also_main in self._options(form):
                is_alike = (other.upos, other.lemma.lower()) == (entry.upos, lemma)
                if is_also_main and is_alike and fold_typography(other.form) == plain:
                    return other.lemma
        else:
            bare = self.marks.bare_lemma(lemma, entry.form, upos)
            lemma = self.marks.restored(bare, form, upos, entry.xpos)
        may_have_capitals = self._casing.adds_capitals or not form.islower()
        if may_have_capitals and entry.lemma != entry.lemma.lower():
            return normalize("NFC", _cased_like(lemma, entry.lemma))
        return self._recased(lemma, form, upos)

    def _correction(self, entry: Entry) -> str | None:
        """A treebank whose lemmas a program made has verbs such as "kannen", for "können"."""
        if not self._dictionary or kind_of(entry.upos) != "VERB" or entry.times > _MOST_SLIPS:
            return None
        form, lemma, upos, feats, xpos, _ = entry
        bare, ranker = self.marks.bare_lemma(lemma, form, upos), self.ranker("VERB")
        better = isinstance(ranker, Ranker) and ranker.correction(
            self.marks.bare(form), bare, feats
        )
        return self.marks.restored(better, form, upos, xpos) if better else None

    def _guess(self, form: str, upos: str, feats: str, xpos: str) -> str:
        bare = self.ranker(kind_of(upos)).guess(self.marks.bare(form), feats, xpos)
        return self.marks.restored(bare, form, upos, xpos)

    def _recased(self, lemma: str, form: str, upos: str) -> str:
        return normalize("NFC", " ".join(self._casing.apply(lemma, form, upos).split())) or form

    def _options(self, form: str) -> list[_Option]:
        key, first = form_key(form), self._lexicons[0]
        return [
            (e, lexicon is first)
            for lexicon in self._lexicons
            for e in lexicon.spelled(key)
            if e.lemma != "_"
        ]

    def _find_ranker(self, kind: str) -> Ranker | revision0.AnalogyRanker:
        bare, bare_lemma = self.marks.bare, self.marks.bare_lemma
        kinds = [kind, *(upos for upos in _ALIKE if _ALIKE[upos] == kind)]
        entries = chain.from_iterable(lexicon.tagged(kinds) for lexicon in self._lexicons)
        words = [
            (
                bare(form),
                intern(bare_lemma(lemma, form, kind)),
                feats,
                xpos if self._revision else "_",
            )
            for form, lemma, _, feats, xpos, _ in (
                map(self._particles.detached, entries) if self._particles else entries
            )
            if lemma != "_" and "Typo=" not in feats and "Abbr=" not in feats
        ]
        if not self._revision:
            return revision0.AnalogyRanker(Analogies(words), self._listed.lemmas(kind))
        return Ranker(Analogies(words), self._listed.lemmas(kind), self._dictionary, kind == "VERB")


def _with_lemmas(entries: Iterable[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.lemma != "_"]


def kind_of(upos: str) -> str:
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
