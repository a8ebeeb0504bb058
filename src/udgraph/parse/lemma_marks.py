"""What some treebanks write in lemmas and never in text: a compound's joint, or Arabic vowels."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence

from udgraph.parse.lexicon import Entry, Lexicon

_JOINERS = "#_"
_LEAST_SHARE = 0.01
_MOST_IN_FORMS = 0.2
_LEAST_COMPOUND_SHARE = 0.1
_SHORTEST_PART = 3
_SHORTEST_SURE_HEAD = 5


class Marks:
    """Lemmas are guessed without the marks, which are then put back. All is in lower case."""

    def __init__(self, lexicon: Lexicon) -> None:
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
        if self._joiner:
            self._learn_compounds(entries)

    def bare(self, word: str) -> str:
        return (word.lower().translate(self._removal) or word) if self._removal else word.lower()

    def restored(self, lemma: str, upos: str) -> str:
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
            part if own[part] else self._parted(part)
            for part, own in zip(parts, known, strict=True)
        )
