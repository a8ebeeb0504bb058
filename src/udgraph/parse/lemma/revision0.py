"""How the models made for revision 0 of the rules guess and spell a lemma. This must not change.

These classes stand in for those of `ranking.py` and `marks.py`.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from udgraph.parse.lemma.analogy import Analogies
from udgraph.parse.lemma.marks import marks_of
from udgraph.parse.lexicon import Entry, Lexicon

_KNOWN_LEMMA_FACTOR, _LISTED_LEMMA_FACTOR = 100.0, 3000.0
_ENDING_POWER = 0.5
_JOINERS = "#_"
_LEAST_COMPOUND_SHARE = 0.1
_SHORTEST_PART = 3
_SHORTEST_SURE_HEAD = 5


class AnalogyRanker:
    """Guesses by the endings of known words alone."""

    def __init__(self, analogies: Analogies, more_lemmas: Collection[str]) -> None:
        self._analogies, self._more_lemmas = analogies, more_lemmas

    def guess(self, form: str, feats: str, xpos: str) -> str:
        if self._analogies.is_uninflected(feats):
            return form
        votes = self._analogies.votes(form, feats)
        return max(votes, key=lambda lemma: votes[lemma] * self._appeal(lemma, feats), default=form)

    def _appeal(self, lemma: str, feats: str) -> float:
        """A guess is likelier if it is a known lemma, or at least ends as they do."""
        usual: float = self._analogies.ending_count(lemma) ** _ENDING_POWER
        if self._analogies.has_other_aspect(lemma, feats):
            return usual
        if lemma in self._more_lemmas:
            return usual * _LISTED_LEMMA_FACTOR
        return usual * (_KNOWN_LEMMA_FACTOR if lemma in self._analogies.lemmas else 1)


class PlainMarks:
    """Puts back the marks of a known lemma, and a new compound's joints. All is in lower case."""

    def __init__(self, lexicon: Lexicon) -> None:
        marks = marks_of(lexicon, _JOINERS)
        entries = [entry for entry in lexicon.entries() if entry.lemma != "_"] if marks else []
        self._removal = dict.fromkeys(map(ord, marks))
        self._joiner = next((mark for mark in marks if mark in _JOINERS), "")
        self._spellings: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
        self._first_parts: Counter[str] = Counter()
        self._heads: Counter[str] = Counter()
        self._compounding: set[str] = set()
        for entry in entries:
            self._spellings[self.bare(entry.lemma)][entry.upos, entry.lemma.lower()] += entry.times
        if self._joiner:
            self._learn_compounds(entries)

    def bare(self, word: str) -> str:
        return (word.lower().translate(self._removal) or word) if self._removal else word.lower()

    def bare_lemma(self, lemma: str, form: str, upos: str) -> str:
        return self.bare(lemma)

    def restored(self, lemma: str, form: str, upos: str, xpos: str) -> str:
        if options := self._spellings.get(lemma):
            return max(options, key=lambda option: (option[0] == upos, options[option]))[1]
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
