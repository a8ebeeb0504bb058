"""Some words of a sentence as text, with their places."""

from collections.abc import Iterable
from typing import NamedTuple

from udgraph.conllu import Sentence, Word, universal
from udgraph.conllu.ranges import word_ranges
from udgraph.conllu.sentence import has_space_after
from udgraph.structure.framing.vocabulary import GAP

_PAIRS = ("()", "[]", "“”", "‘’", "«»", '""', "''")


class Spelled(NamedTuple):
    text: str
    span: tuple[int, int]
    start: int | None
    end: int | None


class Speller:
    def __init__(self, sentence: Sentence) -> None:
        self._words, self._ranges = sentence.words, word_ranges(sentence)
        self._tokens = {w.id: (token, words) for token, words in sentence.tokens() for w in words}

    def spell(self, words: Iterable[Word], near: int = 1) -> Spelled:
        """Without the punctuation at its edges. An elided phrase is the word `near`."""
        ids = sorted({word.id for word in words}) or [max(near, 1)]
        content = [n for n in ids if not self._is_punctuation(n)] or ids
        ids = [n for n in ids if content[0] <= n <= content[-1]]
        ids = self._closed(self._without_strays(ids))
        ranges = [own for number in (ids[0], ids[-1]) if (own := self._ranges[number - 1])]
        start, end = (ranges[0][0], ranges[1][1]) if len(ranges) == 2 else (None, None)
        return Spelled(self._text(ids), (ids[0], ids[-1]), start, end)

    def _is_punctuation(self, number: int) -> bool:
        return universal(self._words[number - 1].deprel) == "punct"

    def _without_strays(self, ids: list[int]) -> list[int]:
        """Marks go with the words beside them, wherever the tree hangs them."""
        chosen, kept, marks = set(ids), [ids[0]], []
        for number in range(ids[0] + 1, ids[-1] + 1):
            if self._is_punctuation(number) and number < ids[-1]:
                marks.append(number)
                continue
            if number in chosen:
                kept += [*marks, number] if kept[-1] == number - len(marks) - 1 else [number]
            marks = []
        return kept

    def _closed(self, ids: list[int]) -> list[int]:
        """With a mark at either edge that is one of a pair, whose other half lies within."""
        inside = [self._words[number - 1].form for number in ids]
        for number in (ids[0] - 1, ids[-1] + 1):
            form = self._words[number - 1].form if 0 < number <= len(self._words) else ""
            pair = next((p for p in _PAIRS if form == p[number > ids[0]]), None)
            if (
                pair
                and self._is_punctuation(number)
                and sum(own in tuple(pair) for own in inside) % 2
            ):
                ids = sorted([*ids, number])
                inside.append(form)
        return ids

    def _text(self, ids: list[int]) -> str:
        chosen, text, previous = set(ids), [], ids[0] - 1
        for number in ids:
            token, words = self._tokens[number]
            if number != previous + 1:
                text.append(f" {GAP} ")
            previous = number
            if not all(word.id in chosen for word in words):
                text.append(self._words[number - 1].form + " ")
            elif number == words[-1].id:
                text.append(token.form + " " * has_space_after(token))
        return " ".join("".join(text).split())
