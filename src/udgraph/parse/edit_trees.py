"""How a form becomes its lemma, in a way that carries over to other words (Chrupała 2008).

"gesungen" to "singen" keeps "ngen" and "s", drops "ge", and swaps "u" for "i". The same tree
makes "gelungen" into "lingen".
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


@lru_cache(maxsize=50_000)
def edit_tree(form: str, lemma: str) -> Keep | Swap:
    start, lemma_start, size = SequenceMatcher(None, form, lemma, False).find_longest_match()
    if not size:
        return Swap(form, lemma)
    left = edit_tree(form[:start], lemma[:lemma_start])
    right = edit_tree(form[start + size :], lemma[lemma_start + size :])
    return Keep(start, len(form) - start - size, left, right)


def edited(form: str, tree: Keep | Swap) -> str | None:
    """None where the tree does not fit the form."""
    if isinstance(tree, Swap):
        return tree.new if form == tree.old else None
    stop = len(form) - tree.after
    if stop <= tree.before:
        return None
    left, right = edited(form[: tree.before], tree.left), edited(form[stop:], tree.right)
    return None if left is None or right is None else left + form[tree.before : stop] + right
