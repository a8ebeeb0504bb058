"""Mends a tree that breaks UD's rules, by the changes that the network minds least."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from udgraph.conllu import Word
from udgraph.conllu.tree import find_cycle
from udgraph.parse.validity import Fault, faults

_LONGEST = 250
"""In words. Time grows faster than the square of the length."""
_MOST_TRIES = 16
MOST_LOSS = 12.0
"""In log-odds. Where the network is surer, its treebank is taken to break the rule too."""


class Change(NamedTuple):
    loss: float
    word: int
    head: int
    relation: str


def repair(words: Sequence[Word], changes_for: Callable[[Word], list[Change]]) -> None:
    """`changes_for` gives the likeliest other heads and relations of a word."""
    found = faults(words) if len(words) <= _LONGEST else []
    tried: set[Fault] = set()
    while fault := next((own for own in found if own not in tried), None):
        tried.add(fault)
        culprits = (words[place - 1] for place in fault)
        changes = sorted(change for word in culprits if word.head for change in changes_for(word))
        for change in changes[:_MOST_TRIES]:
            if change.loss > MOST_LOSS:
                break
            if (left := _try(words, change, len(found))) is not None:
                found = left
                break


def _try(words: Sequence[Word], change: Change, count: int) -> list[Fault] | None:
    """Keep a change if it leaves fewer faults, and return those."""
    word = words[change.word - 1]
    before = word.head, word.deprel
    word.head, word.deprel = change.head, change.relation
    if not find_cycle([own.head for own in words]) and len(left := faults(words)) < count:
        return left
    word.head, word.deprel = before
    return None
