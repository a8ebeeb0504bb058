"""Finds the clauses of a treebank that can stand elsewhere, and strips them to their core."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from udgraph.compchains import LINKS
from udgraph.conllu import Sentence, Word, universal
from udgraph.conllu.tree import children_of, subtree

Context = Literal["main", "marked", "nonfinite"]
"""The kinds of clause whose word order may differ."""

VERB = "verb"
"""The role of the verb that heads a clause. Other roles are relations, or `mark:lemma`."""

_CORE = frozenset({"nsubj", "obj", "iobj", "expl", "aux", "compound"})
_MODIFIERS = frozenset({"obl", "advmod"})
_DISPENSABLE = frozenset(
    {"punct", "mark", "cc", "conj", "advcl", "parataxis", "discourse", "vocative"}
)
_TRANSPARENT = frozenset({"root", "ccomp", "xcomp", "conj", "parataxis", "advcl"})
"""Nothing is extracted from a clause that hangs from the root by these, unless by a wh-word."""
_BLEMISHES = ("Typo=", "Foreign=", "Abbr=", "Style=", "Mood=Imp")
_LONGEST_PHRASE = 9


@dataclass(eq=False)
class Phrase:
    role: str
    head: Word
    words: list[Word]
    sentence: Sentence


@dataclass(eq=False)
class ComplementSlot:
    """The place of a complement clause, and what its governor asks of the clause that fills it."""

    verb: Word
    markers: list[Phrase]
    separator: Phrase | None
    context: Context
    has_subject: bool

    @property
    def relation(self) -> str:
        return universal(self.verb.deprel)


@dataclass(eq=False)
class Clause:
    sentence: Sentence
    verb: Word
    phrases: list[Phrase]
    """In the order of the source, with the verb and, as a phrase with no words, the slot."""
    context: Context
    slot: ComplementSlot | None
    valency: tuple[str, ...]

    def has(self, *roles: str) -> bool:
        return any(phrase.role in roles for phrase in self.phrases)


def role_of(word: Word) -> str:
    relation = universal(word.deprel)
    return f"mark:{word.form.lower()}" if relation == "mark" else relation


def valency(verb: Word, children: list[list[Word]]) -> tuple[str, ...]:
    """A verb's lemma with its objects and complements, and the markers and form of the latter."""
    parts = [verb.lemma if verb.lemma != "_" else verb.form]
    for word in children[verb.id]:
        role = role_of(word)
        if role in ("obj", "iobj") or word.deprel == "nsubj:pass":
            parts.append("obj")
        elif role in LINKS:
            below = children[word.id]
            markers = [role_of(w) for w in below if universal(w.deprel) == "mark"]
            nonfinite = context_of(word, below) == "nonfinite"
            parts += [role, *markers, word.feature("VerbForm") if nonfinite else ""]
    return tuple(parts)


def context_of(verb: Word, dependents: list[Word]) -> Context:
    forms = {word.feature("VerbForm") for word in dependents if role_of(word) == "aux"}
    verb_form = verb.feature("VerbForm")
    if universal(verb.deprel) == "xcomp" or not (verb_form in ("", "Fin") or forms & {"", "Fin"}):
        return "nonfinite"
    return "marked" if any(universal(word.deprel) == "mark" for word in dependents) else "main"


def find_clauses(sentence: Sentence) -> Iterator[Clause]:
    """The plain declarative clauses of a sentence."""
    if sentence.empty_nodes or any(mark in sentence.text for mark in "?؟？"):
        return
    children = children_of(sentence)
    verbs = list(children[0])
    for verb in verbs:
        if _has_wh_phrase(verb, children):
            continue
        verbs += [word for word in children[verb.id] if universal(word.deprel) in _TRANSPARENT]
        if verb.upos == "VERB" and (clause := _clause(sentence, verb, children)):
            yield clause


def _clause(sentence: Sentence, verb: Word, children: list[list[Word]]) -> Clause | None:
    dependents = children[verb.id]
    complements = [word for word in dependents if universal(word.deprel) in LINKS]
    slot = _slot(sentence, complements[0], children) if len(complements) == 1 else None
    if (complements and not slot) or _is_blemished(verb) or _shares_object(verb, children):
        return None
    if verb.deprel == "parataxis" and not slot:  # It may report the clause that it hangs from.
        return None
    phrases = [Phrase(VERB, verb, [verb], sentence)]
    core = [verb.id] + [word.id for word in dependents if role_of(word) in _CORE]
    for word in dependents:
        relation = universal(word.deprel)
        if relation in LINKS:
            phrases.append(Phrase(relation, word, [], sentence))
        elif relation in _DISPENSABLE or (relation in _MODIFIERS and word.id < min(core) < verb.id):
            continue
        elif relation in _CORE | _MODIFIERS and (phrase := _phrase(sentence, word, children)):
            # Beyond the slot, a modifier would seem to belong to the inner clauses.
            if relation in _CORE or not slot or min(core) < word.id < max(core):
                phrases.append(phrase)
        else:
            return None
    phrases.sort(key=lambda phrase: phrase.head.id)
    context = context_of(verb, dependents)
    return Clause(sentence, verb, phrases, context, slot, valency(verb, children))


def _slot(sentence: Sentence, verb: Word, children: list[list[Word]]) -> ComplementSlot | None:
    dependents = children[verb.id]
    context = context_of(verb, dependents)
    roles = {role_of(word) for word in dependents}
    if verb.upos != "VERB" or _has_wh_phrase(verb, children):
        return None
    if context == "nonfinite" and ("aux" in roles or verb.feature("Voice") == "Pass"):
        return None
    if verb.feature("Mood") not in ("", "Ind", "Cnd"):
        return None
    markers = [_phrase(sentence, w, children) for w in dependents if universal(w.deprel) == "mark"]
    inner = [word.id for word in subtree(verb, children) if word.upos != "PUNCT"]
    if None in markers or min(inner) < verb.head < max(inner):
        return None
    neighbour = sentence.words[min(inner) - 2 if verb.head < verb.id else max(inner)]
    separator = Phrase("punct", neighbour, [neighbour], sentence)
    return ComplementSlot(
        verb,
        [marker for marker in markers if marker],
        separator if neighbour.upos == "PUNCT" else None,
        context,
        "nsubj" in roles,
    )


def _phrase(sentence: Sentence, head: Word, children: list[list[Word]]) -> Phrase | None:
    words = sorted(subtree(head, children), key=lambda word: word.id)
    if len(words) > _LONGEST_PHRASE or words[-1].id - words[0].id >= len(words):
        return None
    stranded = head.upos == "ADP" and universal(head.deprel) == "obl"
    if stranded or "PUNCT" in (words[0].upos, words[-1].upos) or any(map(_is_blemished, words)):
        return None
    return Phrase(role_of(head), head, words, sentence)


def _is_blemished(word: Word) -> bool:
    return (
        word.upos == "X"
        or universal(word.deprel) in ("goeswith", "reparandum", "orphan", "dep")
        or "Correct" in word.misc
        or any(blemish in word.feats for blemish in _BLEMISHES)
        or (len(word.form) > 1 and word.form.isupper() and word.upos != "PROPN")
        or (
            word.upos == "PUNCT" and unicodedata.category(word.form[0]) != "Pd" and word.form != ","
        )
    )


def _has_wh_phrase(verb: Word, children: list[list[Word]]) -> bool:
    near = [word for word in children[verb.id] if universal(word.deprel) not in _TRANSPARENT]
    near += [below for word in near for below in children[word.id]]
    return any(kind in word.feature("PronType") for word in near for kind in ("Int", "Rel"))


def _shares_object(verb: Word, children: list[list[Word]]) -> bool:
    """Whether the verb may lack an object that stands with another: "read and enjoyed it"."""
    coordinated = verb.deprel == "conj" or any(w.deprel == "conj" for w in children[verb.id])
    return coordinated and not any(role_of(word) in ("obj", *LINKS) for word in children[verb.id])
