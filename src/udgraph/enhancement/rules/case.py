"""Case labels: the markers and the morphological case that may extend a relation.

"sat on the mat": obl:on(sat, mat)
"""

import re
import unicodedata
from functools import lru_cache

from udgraph.conllu.graph import is_valid_label
from udgraph.enhancement.draft import Link, Node

MARKED = frozenset({"obl", "nmod", "acl", "advcl", "conj"})
MARKER_SOURCES = ("marker", "lemmas", "forms", "first", "last", "inherited")
CASE_SOURCES = ("case", "markercase", "modifiercase", "inheritedcase")

Markers = tuple[str, ...]
"""One value for each of `MARKER_SOURCES`, or none at all."""
Cases = tuple[str, ...]
"""One value for each of `CASE_SOURCES`, or none at all."""

_JOINERS = re.compile(r"(?<=\w)[-'’ .](?=\w)")
_MOST_MARKERS = 4


def label_parts(link: Link, relation: str) -> tuple[Markers, Cases]:
    """The ways to name the marker and the case of an edge with this relation."""
    if relation == "conj":
        return _spell(_conjunction(link.dependent), []), ()
    bearer = link.bearer or link.dependent
    if link.rule == "bare-relative":
        return _spell([bearer] * (bearer.word.upos == "ADP"), []), ()
    first = bearer
    while first.relation == "conj":
        first = first.head
    own = _marker_words(bearer)
    inherited = _marker_words(first) if first is not bearer else own
    return _spell(own or inherited, inherited), _cases(bearer, first, own or inherited)


def _marker_words(node: Node) -> list[Node]:
    roles = node.roles
    if "mark" not in roles:
        return roles.get("case", [])[:_MOST_MARKERS]
    words = [*roles["mark"], *roles.get("case", ())][:_MOST_MARKERS]
    return sorted(words, key=lambda word: word.id)


def _conjunction(conjunct: Node) -> list[Node]:
    """The conjunct's own conjunction, or else the next one of its coordination."""
    while conjunct.relation != "conj" and conjunct.head.original:
        conjunct = conjunct.head
    if "cc" in conjunct.roles:
        return conjunct.roles["cc"][-1:]
    later = (n for n in conjunct.head.roles.get("conj", ()) if "cc" in n.roles and n.id > conjunct.id)
    return next((node.roles["cc"][-1:] for node in later), [])


def _spell(words: list[Node], inherited: list[Node]) -> Markers:
    if not words:
        return ()
    names = [_name(word) for word in words]
    marker = _join(names)
    parts = [part for word in words for part in (word, *word.roles.get("fixed", ()))]
    return (
        marker,
        _join([_clean(part.lemma) for part in parts]),
        _join([_clean(part.word.form) for part in parts]),
        names[0],
        names[-1],
        marker if inherited is words else _join([_name(word) for word in inherited]),
    )


def _name(marker: Node) -> str:
    """A marker's lemma. A fixed expression or a deverbal marker keeps its form."""
    fixed = marker.roles.get("fixed", ())
    if fixed or marker.word.upos == "VERB":
        return _join([_clean(part.word.form) or _clean(part.lemma) for part in (marker, *fixed)])
    return _clean(marker.lemma)


def _join(names: list[str]) -> str:
    return names[0] if len(names) == 1 else "_".join(filter(None, names))


@lru_cache(maxsize=10_000)
def _clean(text: str) -> str:
    """Text as a label may hold it, or nothing if it is not made of letters."""
    text = unicodedata.normalize("NFC", _JOINERS.sub("_", text.lower()))
    return text if ":" not in text and is_valid_label(f"obl:{text}") else ""


def _cases(bearer: Node, first: Node, markers: list[Node]) -> Cases:
    modifiers = (n for role in ("nummod", "det", "amod") for n in bearer.roles.get(role, ()))
    cases = (
        _case(bearer.word.feats),
        next(filter(None, [_case(marker.word.feats) for marker in reversed(markers)]), ""),
        next(filter(None, [_case(modifier.word.feats) for modifier in modifiers]), ""),
        _case(first.word.feats),
    )
    return cases if any(cases) else ()


@lru_cache(maxsize=10_000)
def _case(feats: str) -> str:
    match = re.search(r"(?:^|\|)Case=([A-Za-z]+)(?:$|\|)", feats)
    return match[1].lower() if match else ""
