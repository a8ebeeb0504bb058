"""Where a treebank puts capitals in lemmas: German nouns keep theirs, and English ones lose it."""

from collections import Counter, defaultdict
from collections.abc import Callable

from udgraph.parse.lexicon import Entry

_NAMES = ("PROPN", "X", "SYM", "NUM")
_FEWEST_SMALL_NAMES = 30


class Casing:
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
        way = self._ways.get((upos, _shape(form)), cased_like if upos in _NAMES else _lower)
        return way(lemma, form)


def _shape(form: str) -> str:
    if form == form.lower():
        return "lower"
    return "title" if form[1:] == form[1:].lower() else "upper" if form.isupper() else "mixed"


def cased_like(lemma: str, model: str) -> str:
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


_Way = Callable[[str, str], str]
_WAYS: tuple[_Way, ...] = (cased_like, _lower, _capitalised)
