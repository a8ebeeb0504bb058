"""Case labels: the markers and the morphological case that may extend a relation.

"sat on the mat": obl:on(sat, mat)
"""

import re
import unicodedata
from bisect import bisect_right
from dataclasses import replace
from functools import lru_cache

from udgraph.conllu.graph import is_valid_label
from udgraph.enhancement.draft import Link, Node

MARKED = frozenset({"obl", "nmod", "acl", "advcl", "conj"})
MARKER_SOURCES = ("marker", "lemmas", "forms", "first", "last", "inherited", "adverb")
CASE_SOURCES = ("case", "markercase", "modifiercase", "inheritedcase")

Markers = tuple[str, ...]
"""One value for each of `MARKER_SOURCES` and then the lemmas uncleaned, or none at all."""
Cases = tuple[str, ...]
"""One value for each of `CASE_SOURCES`, or none at all."""

_JOINERS = re.compile(r"(?<=\w)[-'’ .](?=\w)")
_MOST_MARKERS = 4


def label_parts(link: Link, relation: str) -> tuple[Markers, Cases]:
    """The ways to name the marker and the case of an edge with this relation."""
    if relation == "conj":
        return _conjunctions(link.dependent), ()
    bearer = link.bearer or link.dependent
    if link.rule == "bare-relative":
        return _spell([bearer] * (bearer.word.upos == "ADP"), []), ()
    first = bearer.first_conjunct if bearer.relation == "conj" else bearer
    words = [link.marker] if link.marker else _marker_words(bearer)
    inherited = _marker_words(first) if first is not bearer else words
    adverb = _opening_adverb(bearer, words) if relation == "advcl" else None
    return _spell(words or inherited, inherited, adverb), _cases(bearer, first, words or inherited)


def other_markers(link: Link) -> list[Link]:
    """An edge more for each coordinated marker.

    "flights to and from Oslo": nmod:from(flights, Oslo), beside nmod:to
    """
    bearer = link.bearer or link.dependent
    words = _marker_words(bearer) or _marker_words(bearer.first_conjunct)
    others = [other for word in words for other in word.roles.get("conj", ())[:_MOST_MARKERS]]
    if siblings := [word for word in words[1:] if "cc" in word.roles]:
        link.marker = words[0]
    return [replace(link, marker=marker) for marker in (*others, *siblings)]


def _marker_words(node: Node) -> list[Node]:
    roles = node.roles
    if "mark" not in roles:
        return roles.get("case", [])[:_MOST_MARKERS]
    words = [*roles["mark"], *roles.get("case", ())][:_MOST_MARKERS]
    return sorted(words, key=lambda word: word.id)


def _opening_adverb(clause: Node, markers: list[Node]) -> Node | None:
    """An adverb that opens a clause as a marker would: "when", or the first word of "even if"."""
    adverbs = [
        *clause.roles.get("advmod", ()),
        *(markers[0].roles.get("advmod", ()) if markers else ()),
    ]
    if markers:
        return next((node for node in adverbs if node.place + 1 == markers[0].place), None)
    return next((n for n in adverbs if n.feats.get("PronType") in ("Int", "Rel")), None)


def _conjunctions(conjunct: Node) -> Markers:
    """The conjunct's conjunction, else the next one; `first` and `last` may look back."""
    while conjunct.relation != "conj" and conjunct.head.original:
        conjunct = conjunct.head
    if "cc" in conjunct.roles:
        conjunction = conjunct.roles["cc"][-1:]
        return _spell(conjunction, conjunction)
    marked = conjunct.head.marked_conjuncts
    if not marked:
        return ()
    after = bisect_right(marked, conjunct.id, key=lambda node: node.id)
    following = marked[after].roles["cc"][-1:] if after < len(marked) else []
    nearest = following or marked[-1].roles["cc"][-1:]
    first, last = (_name(marked[end].roles["cc"][-1]) for end in (0, -1))
    names = _spell(nearest, [])
    marker = names[0] if following else ""
    return (marker, marker, marker, first, last, "", "", names[-1])


def _spell(words: list[Node], inherited: list[Node], adverb: Node | None = None) -> Markers:
    if not words:
        return ("",) * 6 + (_name(adverb), adverb.lemma) if adverb else ()
    if len(words) == 1 and inherited is words and not adverb and not words[0].roles:
        return _spell_word(words[0].lemma, words[0].word.form, words[0].word.upos == "VERB")
    names = [_name(word) for word in words]
    marker = _join(names)
    parts = [part for word in words for part in (word, *word.roles.get("fixed", ()))]
    lemmas = [part.lemma for part in parts]
    return (
        marker,
        _join([_clean(lemma) for lemma in lemmas]),
        _join([_clean(part.word.form) for part in parts]),
        names[0],
        names[-1],
        marker if inherited is words else _join([_name(word) for word in inherited]),
        _join([_name(adverb), marker]) if adverb else marker,
        "_".join(lemmas),
    )


@lru_cache(maxsize=2000)
def _spell_word(lemma: str, form: str, is_verb: bool) -> Markers:
    """A short cut for the usual case, a marker of one word."""
    name = (is_verb and _clean(form)) or _clean(lemma)
    return name, _clean(lemma), _clean(form), name, name, name, name, lemma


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
    case = _case(bearer.word.feats)
    inherited = case if first is bearer else _case(first.word.feats)
    of_marker = of_modifier = ""
    for marker in markers:  # The last one that has a case.
        of_marker = _case(marker.word.feats) or of_marker
    for role in ("nummod", "det", "amod"):  # The first one that has.
        for modifier in bearer.roles.get(role, ()):
            of_modifier = of_modifier or _case(modifier.word.feats)
    has_any = case or of_marker or of_modifier or inherited
    return (case, of_marker, of_modifier, inherited) if has_any else ()


@lru_cache(maxsize=10_000)
def _case(feats: str) -> str:
    match = re.search(r"(?:^|\|)Case=([A-Za-z]+)(?:$|\|)", feats)
    return match[1].lower() if match else ""
