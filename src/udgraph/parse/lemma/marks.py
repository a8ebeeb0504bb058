"""The marks that some treebanks write in lemmas, and that text never has.

A *joiner* stands between the parts of a compound, as in "kesä#työ" and "op_bellen". A *note* is
anything else: an Arabic vowel, the "=" of "teh=tud", or the end of "смея-(се)". A known lemma gets
its marks back. A new one gets joints from `compounds.py`, and the notes of the lemmas most like it.
"""

import re
import unicodedata
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache, cached_property
from itertools import dropwhile, pairwise
from operator import add, not_

import numpy as np

from udgraph.models.networks.runtime import Array
from udgraph.parse.lemma.analogy import shared_start
from udgraph.parse.lemma.compounds import JointFinder
from udgraph.parse.lexicon import Entry, Lexicon
from udgraph.parse.word_list import Dictionary

_JOINERS, _OTHER_SIGNS = "#_+", "="
_LEAST_SHARE, _MOST_IN_FORMS = 0.01, 0.2
_MOST_COMPOUND_SHARE = 0.5
"""A commoner joiner sets off endings too, as in Korean, and is left to the analogies."""
_LEAST_NOTE_SHARE = 0.002
_INNER_HYPHEN = re.compile(r"(?<=\w)-(?=\w)")

# Tuned on development data. The weights are in the units of a vote's logarithm.
_LETTERS, _NEIGHBOURS = 10, 1000
_SAME_LETTER, _SAME_ENDING, _SAME_XPOS = 0.7, 0.7, 2.0
_OTHER_LETTER = 20.0
"""Times the letter's frequency, since the common letters are those of affixes and templates."""
_XPOS_LETTERS = 3
"""The start of a positional tag tells the word's class, and the rest its inflection."""
_SEEN_FACTOR = 20.0

_Pattern = tuple[str, ...]
"""What follows each of a lemma's last letters. "teh=tud" has ("=", "", "", "")."""


class Marks:
    """The lemmas that it gives are in lower case."""

    def __init__(self, lexicons: Sequence[Lexicon], dictionary: Dictionary) -> None:
        main, self._dictionary = lexicons[0], dictionary
        marks = marks_of(main, _JOINERS + _OTHER_SIGNS)
        joiner = next((mark for mark in marks if mark in _JOINERS), "")
        compounds = sum([joiner in row[1] for row in main.words]) if joiner else 0
        self.joiner = joiner if compounds < _MOST_COMPOUND_SHARE * len(main.words) else ""
        notes = [mark for mark in marks if mark not in _JOINERS]
        notes += [re.escape(note) + "$" for note in _final_notes(main)]
        self._note = re.compile("|".join(notes)) if notes else None
        alike = (other for other in lexicons[1:] if set(marks) <= set(marks_of(other, marks)))
        self._lexicons = [main, *alike] if self.joiner or notes else []
        self._guesser = cache(self._find_guesser)
        self._joins_hyphens = cache(self._find_joins_hyphens)

    def bare(self, word: str) -> str:
        """In lower case, with a plain apostrophe and no marks."""
        word = word.lower().replace("’", "'")
        return (self._unnoted(word).replace(self.joiner, "") or word) if self._lexicons else word

    def bare_lemma(self, lemma: str, form: str, upos: str) -> str:
        """A compound's first parts are as the form has them: "paardensport" for "paard_sport"."""
        is_compound = self.joiner and self.joiner in lemma
        return self.bare("".join(self.written_parts(lemma, form, upos)) if is_compound else lemma)

    def restored(self, lemma: str, form: str, upos: str, xpos: str) -> str:
        """A bare lemma with the marks that it is known to have, or else is likely to."""
        known = self.spellings.get(lemma, [])
        best = max(known, key=lambda entry: (entry.upos == upos, entry.times), default=None)
        if best and (best.upos == upos or not self._note):
            return best.lemma.lower()
        if self.joiner:
            pieces = (self.joints.parts(piece, upos) for piece in lemma.split("-"))
            lemma = "-".join(map(self.joiner.join, pieces))
            if "-" in lemma and self._joins_hyphens(upos):
                lemma = _INNER_HYPHEN.sub(self.joiner, lemma)
        if self._note:
            seen = [self._pattern(entry.lemma) for entry in known]
            notes = self._guesser(upos).guess(lemma, xpos, seen)
            start = len(lemma) - len(notes)
            lemma = lemma[:start] + "".join(map(add, lemma[start:], notes))
        return lemma.replace("'", "’") if "’" in form else lemma

    def written_parts(self, lemma: str, form: str, upos: str) -> list[str]:
        """The lemma's parts, with all but the last as the form has them."""
        parts, form, written = self._parts(lemma), form.lower(), []
        if upos == "VERB":  # What stands between its parts is inflection, as in "ingezet".
            return parts
        for part, following in pairwise(parts):
            end = form.find(following[:2], max(shared_start(form, part), len(part) - 1))
            if end < 1:
                return parts
            written.append(form[:end])
            form = form[end:]
        return [*written, parts[-1]]

    @cached_property
    def spellings(self) -> dict[str, list[Entry]]:
        """By bare lemma: an entry for each spelling and UPOS, with the count of all its forms."""
        found: dict[tuple[str, str], tuple[str, str, int]] = {}
        for lexicon in self._lexicons:
            for form, lemma, place, times in lexicon.words:
                upos, _, xpos = lexicon.tags[place]
                key = lemma or form, upos
                found[key] = form, xpos, times + found[key][2] if key in found else times
        spellings = defaultdict(list)
        for (lemma, upos), (form, xpos, times) in found.items():
            if lemma != "_":
                entry = Entry(form, lemma, upos, "_", xpos, times)
                spellings[self.bare_lemma(lemma, form, upos)].append(entry)
        return spellings

    @cached_property
    def joints(self) -> JointFinder:
        words = [
            (upos, self.written_parts(lemma, form, upos), self._parts(lemma))
            for form, lemma, upos, _, _, _ in self._entries()
        ]
        return JointFinder(words, self._dictionary)

    def _entries(self, upos: str | None = None) -> Iterable[Entry]:
        return (e for entries in self.spellings.values() for e in entries if upos in (e.upos, None))

    def _unnoted(self, word: str) -> str:
        return self._note.sub("", word) if self._note else word

    def _parts(self, lemma: str) -> list[str]:
        return self._unnoted(lemma.lower()).split(self.joiner)

    def _pattern(self, lemma: str) -> _Pattern:
        if not self._note or not self._note.search(lemma):
            return ()
        return tuple(dropwhile(not_, re.findall(f".((?:{self._note.pattern})*)", lemma)))

    def _find_guesser(self, upos: str) -> "_NoteGuesser":
        return _NoteGuesser(
            (self._unnoted(entry.lemma.lower()), entry.xpos, self._pattern(entry.lemma))
            for entry in self._entries(upos)
        )

    def _find_joins_hyphens(self, upos: str) -> bool:
        """Whether the treebank writes a compound's hyphen as a joint too."""
        kept = ["-" in e.lemma for e in self._entries(upos) if _INNER_HYPHEN.search(e.form)]
        return 2 * sum(kept) < len(kept)


def marks_of(lexicon: Lexicon, signs: Sequence[str]) -> list[str]:
    """Those of the signs and of the combining marks that lemmas often have, and forms seldom."""
    rows = [row for row in lexicon.words if row[1] != "_"]
    lemmas = "".join([row[1] or row[0] for row in rows])
    forms = "".join([row[0] for row in rows])
    return [
        mark
        for mark in sorted(set(lemmas))
        if (mark in signs or unicodedata.combining(mark))
        and lemmas.count(mark) > max(forms.count(mark) / _MOST_IN_FORMS, _LEAST_SHARE * len(rows))
    ]


def _final_notes(lexicon: Lexicon) -> list[str]:
    """What lemmas often add to their forms after a hyphen."""
    added = (row[1] for row in lexicon.words if "-" in row[1] and "-" not in row[0])
    notes = Counter(lemma[lemma.rfind("-") :] for lemma in added if lemma[0] != "-")
    least = max(_LEAST_NOTE_SHARE * len(lexicon.words), 1)
    return [note for note, count in notes.items() if count > least]


class _NoteGuesser:
    """For the lemmas of one part of speech."""

    def __init__(self, lemmas: Iterable[tuple[str, str, _Pattern]]) -> None:
        """Each is a lemma without its notes, an XPOS, and the notes."""
        rows = sorted((lemma[::-1], xpos[:_XPOS_LETTERS], notes) for lemma, xpos, notes in lemmas)
        self._backwards = [row[0] for row in rows]
        self._letters = _codes(self._backwards)
        self._xpos = np.array([row[1] for row in rows], str)
        places: dict[_Pattern, int] = {(): 0}
        self._places = np.array([places.setdefault(row[2], len(places)) for row in rows], int)
        self._patterns, self._sizes = list(places), np.array([len(notes) for notes in places])
        shares = np.bincount(self._letters.ravel(), minlength=2) / max(self._letters.size, 1)
        shares[0] = shares[1:].max()  # No letter at all.
        self._costs = np.append(_OTHER_LETTER * shares, 0)
        self._totals = self._costs[self._letters].sum(1)

    def guess(self, lemma: str, xpos: str, seen: Collection[_Pattern]) -> _Pattern:
        """`seen` has the lemma's notes with other parts of speech."""
        place = bisect(self._backwards, lemma[::-1])
        near = slice(max(place - _NEIGHBOURS, 0), place + _NEIGHBOURS)
        (letters,) = _codes([lemma[::-1]])
        is_same = self._letters[near] == letters
        gains = _SAME_LETTER + 2 * self._costs.take(letters, mode="clip")
        scores = is_same @ gains - self._totals[near] + _SAME_ENDING * is_same.argmin(1)
        scores += _SAME_XPOS * (self._xpos[near] == xpos[:_XPOS_LETTERS])
        votes = np.bincount(self._places[near], np.exp(scores), len(self._patterns)).astype(float)
        votes[self._sizes > len(lemma)] = 0
        votes[[self._patterns.index(p) for p in seen if p in self._patterns]] *= _SEEN_FACTOR
        return self._patterns[votes.argmax()]


def _codes(words: list[str]) -> Array:
    """[words, _LETTERS]: the code points of each word's start, and then zeros."""
    return np.array(words, f"U{_LETTERS}").view(np.uint32).reshape(-1, _LETTERS)
