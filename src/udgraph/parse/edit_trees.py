"""How a form becomes its lemma, in a way that carries over to other words (Chrupała 2008).

"getrunken" to "trinken" drops "ge", keeps "tr", swaps "u" for "i", and keeps "nken". The same tree
makes "gesunken" into "sinken".
"""

from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple


class Swap(NamedTuple):
    old: str
    new: str


class Keep(NamedTuple):
    """Keeps a word's middle, and edits so many letters before it and after it."""

    before: int
    after: int
    left: "Keep | Swap"
    right: "Keep | Swap"


_NOTHING = Swap("", "")


@lru_cache(maxsize=50_000)
def edit_trees(form: str, lemma: str) -> tuple[Keep | Swap, ...]:
    """In another word, only the top's middle may differ in length. It is the longest part that
    form and lemma share, or else the first, as the "tr" of "getrunken" and "trinken"."""
    size = shared_start(form, lemma)
    if size and 2 * size >= min(len(form), len(lemma)):  # As for most words, and found far sooner.
        return (Keep(0, len(form) - size, _NOTHING, edit_trees(form[size:], lemma[size:])[0]),)
    blocks = SequenceMatcher(None, form, lemma, False).get_matching_blocks()[:-1]
    if not blocks:
        return (Swap(form, lemma),)
    trees = []
    for start, lemma_start, size in dict.fromkeys([max(blocks, key=lambda b: b.size), blocks[0]]):
        left = edit_trees(form[:start], lemma[:lemma_start])[0]
        right = edit_trees(form[start + size :], lemma[lemma_start + size :])[0]
        trees.append(Keep(start, len(form) - start - size, left, right))
    return tuple(trees)


def shared_start(one: str, other: str) -> int:
    size = 0
    for letter, other_letter in zip(one, other, strict=False):
        if letter != other_letter:
            break
        size += 1
    return size


def edited(form: str, tree: Keep | Swap) -> str | None:
    """None where the tree does not fit the form."""
    if isinstance(tree, Swap):
        return tree.new if form == tree.old else None
    stop = len(form) - tree.after
    if stop <= tree.before:
        return None
    left, right = edited(form[: tree.before], tree.left), edited(form[stop:], tree.right)
    return None if left is None or right is None else left + form[tree.before : stop] + right
