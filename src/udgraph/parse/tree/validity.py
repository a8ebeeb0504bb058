"""Finds where a tree breaks UD's rules, and repairs it by the changes that lose the least score.

The rules are those that the official validator checks at level 3.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from udgraph.conllu import Word, universal
from udgraph.conllu.nodes import feature_map
from udgraph.conllu.tree import find_cycle

Violation = tuple[int, ...]
"""The ids of the words of which one must get another head or relation."""

_ONLY_TAGS = {
    "det": {"DET", "PRON"},
    "nummod": {"NUM", "NOUN", "SYM"},
    "advmod": {"ADV", "ADJ", "CCONJ", "DET", "PART", "SYM"},
    "expl": {"PRON", "DET", "PART"},
    "aux": {"AUX"},
    "cop": {"AUX", "PRON", "DET", "SYM"},
    "punct": {"PUNCT"},
}
_NO_MARKERS = {"PROPN", "ADJ", "PRON", "DET", "NUM", "AUX"}
_NEVER_TAGS = {
    "case": _NO_MARKERS,
    "mark": _NO_MARKERS | {"NOUN", "INTJ"},
    "cc": _NO_MARKERS | {"NOUN", "INTJ", "VERB"},
    "fixed": {"PROPN"},
}
_OF_ANY = {"goeswith", "reparandum", "conj", "punct"}
_OF_MARKERS = _OF_ANY | {"fixed", "cc", "advmod", "obl"}
_DEPENDENTS = {
    "case": _OF_MARKERS,
    "mark": _OF_MARKERS,
    "clf": _OF_MARKERS,
    "det": _OF_MARKERS | {"det", "case", "clf", "flat", "compound", "discourse", "parataxis"},
    "aux": _OF_ANY | {"fixed", "cc"},
    "cop": _OF_ANY | {"fixed", "cc"},
    "cc": _OF_ANY | {"fixed"},
    "fixed": _OF_ANY,
    "punct": {"punct"},
    "goeswith": set(),
}
"""The only relations that may hang from each kind of function word."""
_RIGHTWARD = {"conj", "fixed", "flat", "goeswith", "appos"}
_NOMINALS = {"NOUN", "PROPN", "PRON"}
_OF_NOMINALS = {"nsubj", "obj", "iobj", "obl", "vocative", "dislocated", "expl", "nmod"}
_OF_CLAUSES = {"cop", "nsubj", "csubj"}
_SINGLE = {"nsubj": "subject", "csubj": "subject", "obj": "object"}


_LONGEST = 250
"""In words. Time grows faster than the square of the length."""
_MOST_TRIES = 16
MOST_LOSS = 12.0
"""In log-odds. Where the network is surer, its treebank is taken to break the rule too."""


class Repair(NamedTuple):
    loss: float
    word: int
    head: int
    relation: str


def repair(words: Sequence[Word], changes_for: Callable[[Word], list[Repair]]) -> None:
    """`changes_for` gives the likeliest other heads and relations of a word."""
    found = violations(words) if len(words) <= _LONGEST else []
    tried: set[Violation] = set()
    while untried := [violation for violation in found if violation not in tried]:
        violation = untried[0]
        tried.add(violation)
        culprits = (words[place - 1] for place in violation)
        changes = sorted(change for word in culprits if word.head for change in changes_for(word))
        for change in changes[:_MOST_TRIES]:
            if change.loss > MOST_LOSS:
                break
            if (left := _try(words, change, len(found))) is not None:
                found = left
                break


def _try(words: Sequence[Word], change: Repair, count: int) -> list[Violation] | None:
    """Keep a change if it leaves fewer violations, and return those."""
    word = words[change.word - 1]
    before = word.head, word.deprel
    word.head, word.deprel = change.head, change.relation
    if not find_cycle([other.head for other in words]) and len(left := violations(words)) < count:
        return left
    word.head, word.deprel = before
    return None


def tags_fit(relation: str, upos: str, feats: str) -> bool:
    """Whether a word with these tags may have a relation, which is given without its subtype."""
    if relation == "goeswith":
        return (upos, feats) == ("X", "_")
    upos = feature_map(feats).get("ExtPos", upos)
    if upos == "PUNCT":
        return relation in ("punct", "root")
    return upos in _ONLY_TAGS.get(relation, (upos,)) and upos not in _NEVER_TAGS.get(relation, ())


def violations(words: Sequence[Word]) -> list[Violation]:
    """The places where the shape of a sentence's tree breaks a rule."""
    relations = ["", *[universal(word.deprel) for word in words]]
    found: list[Violation] = []
    taken: dict[tuple[int, str], int] = {}
    for word in words:
        place, head = word.id, word.head
        relation, above = relations[place], relations[head]
        if above in _DEPENDENTS and not _may_hang(word, relation, words[head - 1], above):
            found.append((place, head))
        if relation in _SINGLE and not word.deprel.endswith(":outer"):
            if (rival := taken.setdefault((head, _SINGLE[relation]), place)) != place:
                found.append((rival, place))
        elif relation in _RIGHTWARD:
            if place < head or (relation == "goeswith" and _is_apart(word, words)):
                found.append((place,))
        elif relation == "obl" and above in _OF_NOMINALS and _is_plain_nominal(head, words):
            found.append((place, head))
    if _has_crossing(words):
        found += _crossed_punctuation(words, relations)
    return found


def _may_hang(word: Word, relation: str, head: Word, above: str) -> bool:
    if relation in _DEPENDENTS[above]:
        return True
    if relation == "advmod" and above != "punct":
        return word.upos in ("PART", "ADV") and "Polarity=Neg" in word.feats
    return above == "det" and "Poss=Yes" in head.feats and relation in ("appos", "acl", "nmod")


def _is_apart(part: Word, words: Sequence[Word]) -> bool:
    between = words[part.head : part.id - 1]
    return any((word.head, word.deprel) != (part.head, part.deprel) for word in between)


def _is_plain_nominal(head: int, words: Sequence[Word]) -> bool:
    is_clause = any(w.head == head and universal(w.deprel) in _OF_CLAUSES for w in words)
    return words[head - 1].upos in _NOMINALS and not is_clause


def _has_crossing(words: Sequence[Word]) -> bool:
    open_ends = [len(words) + 1]
    spans = [(w.id, -w.head) if w.id < w.head else (w.head, -w.id) for w in words]
    for left, minus_right in sorted(spans):
        while open_ends[-1] <= left:
            open_ends.pop()
        if -minus_right > open_ends[-1]:
            return True
        open_ends.append(-minus_right)
    return False


def _crossed_punctuation(words: Sequence[Word], relations: list[str]) -> Iterator[Violation]:
    """A mark's arc may cover only its head's descendants, and no arc may leave past the mark."""
    for mark in (word for word in words if relations[word.id] == "punct"):
        low, high = sorted((mark.id, mark.head))
        if high - low == 1:
            continue
        for word in words:
            ends = word.id, word.head
            inside = [low < end < high for end in ends]
            if inside[0] == inside[1] or low <= (outer := ends[inside[0]]) <= high:
                continue
            is_over_mark = (outer > mark.id) == (mark.id > mark.head)
            if is_over_mark or (inside[0] and not _is_below(word, mark.head, words)):
                yield mark.id, word.id
                break


def _is_below(word: Word, ancestor: int, words: Sequence[Word]) -> bool:
    while word.head not in (0, ancestor):
        word = words[word.head - 1]
    return word.head == ancestor
