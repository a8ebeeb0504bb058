"""Finds the stretches of a sentence that quotation marks enclose."""

from collections.abc import Iterator, Sequence
from unicodedata import category

from udgraph.conllu import Word, universal
from udgraph.conllu.sentence import has_space_after

_DOUBLE = frozenset([*'"“”„«»「」', "``", "''"])
_SINGLE = frozenset("‹›'‘’‚")


def quoted_stretches(words: Sequence[Word]) -> list[range]:
    """The IDs in each outermost quotation, with its marks. It may run over the sentence's edge."""
    opened: list[int] = []
    stretches: list[range] = []
    for number, opens in _marks(words):
        if opens:
            opened.append(number)
        elif len(opened) > 1:
            opened.pop()
        elif opened:
            stretches.append(range(opened.pop(), number + 1))
        else:
            stretches = [range(1, number + 1)]
    return [*stretches, *(range(number, len(words) + 1) for number in opened[:1])]


def _marks(words: Sequence[Word]) -> Iterator[tuple[int, bool]]:
    """Each mark, and whether it opens. Its shape says less than the space beside it."""
    depth = 0
    for word in words:
        if word.form in _DOUBLE or (word.form in _SINGLE and universal(word.deprel) == "punct"):
            before = word.id == 1 or has_space_after(words[word.id - 2])
            after = word.id == len(words) or has_space_after(word)
            if before != after:
                opens = before
            elif word.form in ('"', "'"):
                follows_comma = word.id > 1 and words[word.id - 2].form in ",.?!"
                opens = not depth and not follows_comma
            else:
                opens = word.form == "``" or category(word.form[0]) in ("Pi", "Ps")
            depth = max(depth + (1 if opens else -1), 0)
            yield word.id, opens
