"""Reporting clauses that commas set off: "Prices, she said, will fall".

Parsers hang these from any word, or make them the root of what they interrupt.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from udgraph.conllu import Word, universal
from udgraph.structure.framing.syntax import SUBJECTS, Syntax, feature, is_listed, node_of

_LONGEST = 12
_NOUNS = ("NOUN", "PROPN", "PRON")
_SUBORDINATE = ("conj", "advcl", "csubj", "xcomp")


class Aside(NamedTuple):
    ids: range
    speaker: Word
    host: Word
    """The head of what is reported."""
    reported: list[Word]


def find_asides(syntax: Syntax) -> dict[int, Aside]:
    """By the ID of the verb."""
    found = {}
    for words in _between_commas(syntax.words):
        verbs = [word for word in words if word.upos == "VERB"]
        is_reporting = len(verbs) == 1 and is_listed(verbs[0], syntax.vocabulary.reporting)
        if is_reporting and (aside := _aside(syntax, verbs[0], words)):
            found[verbs[0].id] = aside
    return found


def _between_commas(words: list[Word]) -> Iterator[list[Word]]:
    """Each short stretch from a comma to the next, or to the end."""
    commas = [word.id for word in words if word.form == ","]
    end = len(words) + (words[-1].upos != "PUNCT")
    for first, last in pairwise([*commas, end]):
        if last - first <= _LONGEST:
            yield words[first : last - 1]


def _aside(syntax: Syntax, verb: Word, words: list[Word]) -> Aside | None:
    node, ids = node_of(verb), range(words[0].id, words[-1].id + 1)
    if syntax.relation(node) in (*_SUBORDINATE, "ccomp") or any(map(_rules_out, words)):
        return None
    if any(word.id in ids for word in syntax.own(node, "obj", "ccomp", "xcomp", "aux")):
        return None
    speakers = [word for word in syntax.own(node, "nsubj") if word.id in ids] or [
        word for word in words if word.upos in _NOUNS and word.id < verb.id and word.head not in ids
    ]
    host = _host(syntax, verb, ids)
    if len(speakers) != 1 or host is None:
        return None
    is_top = syntax.is_within(node_of(host), node)
    # In "…, he said, adding that…", the participle is the speaker's.
    own = [w for w in syntax.own(node, "advcl") if w.id > verb.id > host.id]
    left_out = {*ids, *(word.id for part in own for word in syntax.subtree(part))}
    reported = [
        word for word in syntax.subtree(verb if is_top else host) if word.id not in left_out
    ]
    return Aside(ids, speakers[0], host, reported)


def _rules_out(word: Word) -> bool:
    is_link = universal(word.deprel) in ("mark", "cc") or feature(word, "PronType") in (
        "Rel",
        "Int",
    )
    return is_link or (word.upos == "PUNCT" and word.form != "-")


def _host(syntax: Syntax, verb: Word, ids: range) -> Word | None:
    """The clause above the verb or, if that is the root, a main clause below it."""
    above = verb
    while above.head:
        above = syntax.words[above.head - 1]
        if above.id not in ids and syntax.own(node_of(above), *SUBJECTS):
            return above
    for word in () if verb.head else syntax.children[verb.id]:
        node = node_of(word)
        is_main = syntax.relation(node) not in _SUBORDINATE and word.id not in ids
        if is_main and (syntax.own(node, *SUBJECTS) or syntax.relation(node) == "ccomp"):
            return word
    return None
