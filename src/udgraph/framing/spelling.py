"""The text and the offsets of some of a sentence's words."""

from collections.abc import Sequence

from udgraph.conllu import MultiwordToken, Sentence, universal
from udgraph.conllu.ranges import word_ranges
from udgraph.conllu.sentence import has_space_after
from udgraph.framing.syntax import BY_ID, SyntaxNode
from udgraph.framing.vocabulary import GAP

_PAIRS = ("()", "[]", "“”", "‘’", "«»", '""', "''")
_OPENING, _CLOSING = ({pair[side]: tuple(pair) for pair in _PAIRS} for side in (0, 1))


class Speller:
    def __init__(self, sentence: Sentence) -> None:
        self._words, self._ranges = sentence.words, word_ranges(sentence)
        self._marks = {word.id for word in self._words if universal(word.deprel) == "punct"}
        self._pieces = [
            word.form + " " if word.misc == "_" or has_space_after(word) else word.form
            for word in self._words
        ]
        """What each word adds to the text. The last word of a token adds all of that token."""
        self._tokens: dict[int, MultiwordToken] = {}
        for token in sentence.multiword_tokens:
            for number in range(token.first, token.last + 1):
                self._tokens[number], self._pieces[number - 1] = token, ""
            self._pieces[token.last - 1] = token.form + " " * has_space_after(token)

    def offsets(self, first: int, last: int) -> tuple[int | None, int | None]:
        """Of the text from one word to another, if they are known."""
        start, end = self._ranges[first - 1], self._ranges[last - 1]
        return (start[0], end[1]) if start and end else (None, None)

    def spell(self, words: Sequence[SyntaxNode], near: int = 1) -> tuple[str, int, int]:
        """The text without the punctuation at its edges, and the IDs of its first and last word.

        An elided phrase is the word `near`.
        """
        if len(words) > 1:
            ids = sorted(set(map(BY_ID, words)))
            ids = self._trimmed(ids) if self._marks and len(ids) > 1 else ids
        else:
            ids = [words[0].id if words else max(near, 1)]
        first, last = ids[0], ids[-1]
        if last - first < len(ids):
            text = self._text(first, last)
        else:
            text = f" {GAP} ".join([self._text(*run) for run in _runs(ids)])
        return " ".join(text.split()), first, last

    def _trimmed(self, ids: list[int]) -> list[int]:
        marks = self._marks
        if (ids[0] in marks or ids[-1] in marks) and not marks.issuperset(ids):
            while ids[-1] in marks:
                ids.pop()
            while ids[0] in marks:
                del ids[0]
        if ids[-1] - ids[0] >= len(ids):
            ids = self._without_strays(ids)
        before, after = ids[0] - 1, ids[-1] + 1
        if before in marks and self._completes(ids, _OPENING.get(self._words[before - 1].form)):
            ids.insert(0, before)
        if after in marks and self._completes(ids, _CLOSING.get(self._words[after - 1].form)):
            ids.append(after)
        return ids

    def _without_strays(self, ids: list[int]) -> list[int]:
        """Marks go with the words beside them, wherever the tree hangs them."""
        chosen, kept, marks = set(ids), [ids[0]], []
        for number in range(ids[0] + 1, ids[-1] + 1):
            if number in self._marks and number < ids[-1]:
                marks.append(number)
                continue
            if number in chosen:
                kept += [*marks, number] if kept[-1] == number - len(marks) - 1 else [number]
            marks = []
        return kept

    def _completes(self, ids: list[int], pair: tuple[str, ...] | None) -> bool:
        """Whether a mark at an edge is one of a pair, whose other half lies within."""
        return pair is not None and sum(self._words[n - 1].form in pair for n in ids) % 2 == 1

    def _text(self, first: int, last: int) -> str:
        """Of a token that is there only in part, the words are spelled one by one."""
        pieces = self._pieces[first - 1 : last]
        if self._tokens:
            for token in (self._tokens.get(first), self._tokens.get(last)):
                if token and (token.first < first or token.last > last):
                    for number in range(max(token.first, first), min(token.last, last) + 1):
                        pieces[number - first] = self._words[number - 1].form + " "
        return "".join(pieces)


def _runs(ids: list[int]) -> list[list[int]]:
    """The first and the last of each run of consecutive numbers."""
    runs = [[ids[0], ids[0]]]
    for number in ids[1:]:
        if number == runs[-1][1] + 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    return runs
