"""The words that a model knows from lists, and not from its treebanks. All are in lower case.

A list with tags is small, and is stored in a treebank's lexicon. A list without tags may have
millions of forms, so it is stored as a `Dictionary` of stems and paradigms.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from os.path import commonprefix

from udgraph.conllu.nodes import feature_map
from udgraph.parse.lexicon import Lexicon

_SHORTEST_STEM = 3
"""A lemma's forms that differ within so many letters, as "bat" and "bitten", get several stems."""
_NEIGHBOURS = 4


@dataclass
class Dictionary:
    """Forms with their lemmas. It is searched as it is stored, so it needs no time to index."""

    stems: list[str] = field(default_factory=list)
    """Sorted. Each has four cells: a stem, how many of its letters the lemma drops, the letters
    that the lemma then adds, and the place of the stem's paradigm."""
    paradigms: list[str] = field(default_factory=list)
    """Each has the endings that some stems take, with a tab on either side of every ending."""

    @classmethod
    def of(cls, pairs: Iterable[tuple[str, str]]) -> "Dictionary":
        """From forms, each with a lemma. Every lemma also counts as a form."""
        groups: dict[tuple[str, str], list[str]] = defaultdict(list)
        for form, lemma in pairs:
            groups[lemma, form[:_SHORTEST_STEM]].append(form)
        for lemma in {lemma for lemma, _ in groups}:
            groups[lemma, lemma[:_SHORTEST_STEM]].append(lemma)
        rows = []
        for (lemma, _), forms in groups.items():
            stem = commonprefix(forms)
            kept = len(commonprefix([stem, lemma]))
            endings = "\t".join(["", *sorted({form[len(stem) :] for form in forms}), ""])
            rows.append((f"{stem}\t{len(stem) - kept}\t{lemma[kept:]}", endings))
        rows.sort()
        paradigms = [endings for endings, _ in Counter(row[1] for row in rows).most_common()]
        places = {endings: place for place, endings in enumerate(paradigms)}
        return cls(sorted(f"{stem}\t{places[endings]}" for stem, endings in rows), paradigms)

    def __bool__(self) -> bool:
        return bool(self.stems)

    def lemmas(self, form: str) -> list[str]:
        """The lemmas that have this form."""
        rows = map(self._row, self._stems_of(form))
        return [lemma for stem, lemma, endings in rows if f"\t{form[len(stem) :]}\t" in endings]

    def relatives(self, form: str) -> dict[str, int]:
        """The lemmas with a form that starts as this one does, and the letters that they share."""
        place = bisect_left(self.stems, form)
        near = range(max(place - _NEIGHBOURS, 0), min(place + _NEIGHBOURS, len(self.stems)))
        found: dict[str, int] = {}
        for stem, lemma, endings in map(self._row, [*self._stems_of(form), *near]):
            size = len(stem) if form.startswith(stem) else len(commonprefix([stem, form]))
            while len(stem) <= size < len(form) and "\t" + form[len(stem) : size + 1] in endings:
                size += 1
            found[lemma] = max(size, found.get(lemma, 0))
        return found

    def pairs(self) -> Iterator[tuple[str, str]]:
        """Every form, with its lemma."""
        for stem, lemma, endings in map(self._row, range(len(self.stems))):
            for ending in endings.split("\t")[1:-1]:
                yield stem + ending, lemma

    def _stems_of(self, form: str) -> list[int]:
        """The places of the stems with which the form starts."""
        stems, place, found = self.stems, 0, list[int]()
        for size in range(min(len(form), _SHORTEST_STEM), len(form) + 1):
            place = bisect_left(stems, start := form[:size], place)
            if place == len(stems) or not stems[place].startswith(start):
                break
            while place < len(stems) and stems[place].startswith(start + "\t"):
                found.append(place)
                place += 1
        return found

    def _row(self, place: int) -> tuple[str, str, str]:
        stem, dropped, added, paradigm = self.stems[place].split("\t")
        return stem, stem[: len(stem) - int(dropped)] + added, self.paradigms[int(paradigm)]


class WordList:
    def __init__(self, lexicons: Sequence[Lexicon]) -> None:
        self._lexicons = lexicons
        self._kinds = sorted({upos for lexicon in lexicons for upos in lexicon.listed_lemmas})
        self._forms: dict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)
        for form, lemma, upos, feats in (
            row for lexicon in lexicons for row in lexicon.listed_forms
        ):
            self._forms[form, upos].append((lemma, feats))
        self.lemmas = cache(self._lemmas)

    def lemma(self, form: str, upos: str, feats: str, attested: str | None) -> str | None:
        """`attested` is the FEATS of the treebank's nearest entry, which wins if it fits as well.

        So the past tense "wound" is of "wind", though the treebank has only "to wound".
        """
        options = self._forms.get((form, upos), [])
        for lemma, listed in options:
            if _holds(feats, listed):
                return None if attested is not None and _holds(attested, listed) else lemma
        is_mistagged = options and attested is None and form not in self.lemmas(upos)
        return options[0][0] if is_mistagged else None

    def places(self, form: str, bundles: Sequence[tuple[str, str]]) -> list[int]:
        """Those of the bundles of UPOS and FEATS that fit a listed form, and no listed lemma."""
        kinds = [upos for upos in self._kinds if (form, upos) in self._forms]
        if not kinds:
            return []
        return [
            place
            for place, (upos, feats) in enumerate(bundles)
            if upos in kinds and form not in self.lemmas(upos)
            if any(_holds(feats, listed) for _, listed in self._forms[form, upos])
        ]

    def kinds(self, form: str, guess: Callable[[str], str]) -> set[str]:
        """Those with which the form is listed, or else the lemma that `guess` gives it."""
        return {
            upos
            for upos in self._kinds
            if (form, upos) in self._forms or not self.lemmas(upos).isdisjoint((form, guess(upos)))
        }

    def _lemmas(self, upos: str) -> frozenset[str]:
        joined = (
            lexicon.listed_lemmas[upos]
            for lexicon in self._lexicons
            if upos in lexicon.listed_lemmas
        )
        return frozenset(lemma for lemmas in joined for lemma in lemmas.split("\t"))


def _holds(feats: str, part: str) -> bool:
    return feature_map(part).items() <= feature_map(feats).items()
