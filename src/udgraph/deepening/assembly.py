"""Joins nested clauses into one sentence, with its tree and its enhanced graph."""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from udgraph.conllu import Edge, MultiwordToken, Sentence, Word, universal
from udgraph.conllu.graph import enhanced_edges, store_edges
from udgraph.conllu.sentence import has_space_after
from udgraph.deepening.clauses import Clause
from udgraph.deepening.grammar import Grammar

_NO_SPACE = "SpaceAfter=No"


class _Place(NamedTuple):
    """A word of a source sentence, in the new one."""

    word: Word
    source: Sentence
    origin: int
    """The level of the clause whose sentence it comes from."""
    level: int
    """The level of the clause that it now belongs to. These differ for a slot's markers."""


def assemble(clauses: list[Clause], grammar: Grammar, name: str) -> Sentence | None:
    """The sentence, or None where it would tear a multiword token or need a reflexive."""
    places = _lay_out(clauses, 0)
    if grammar.full_stop:
        places.append(_Place(grammar.full_stop, Sentence([]), -1, 0))
    ids = {(place.origin, place.word.id): index for index, place in enumerate(places, 1)}
    verbs = [ids[level, clause.verb.id] for level, clause in enumerate(clauses)]
    words = []
    for index, (word, source, origin, level) in enumerate(places, 1):
        head = ids.get((origin, word.head), verbs[level])
        opened = word.id == 1 or (origin >= 0 and source.words[word.id - 2].upos == "PUNCT")
        form = grammar.inner_form(word) if opened and word.upos != "PROPN" else word.form
        words.append(replace(word, id=index, form=form, head=head, misc="_", extra=()))
    words[verbs[0] - 1].head, words[verbs[0] - 1].deprel = 0, "root"
    for (upper, lower), clause in zip(pairwise(verbs), clauses, strict=False):
        assert clause.slot
        words[lower - 1].head, words[lower - 1].deprel = upper, clause.slot.verb.deprel
    sentence = Sentence(words)
    if not _restore_tokens(sentence, places, grammar):
        return None
    edges = _edges(sentence, clauses, ids, verbs, grammar)
    if _lacks_reflexive(words, edges):
        return None
    store_edges(sentence, edges)
    sources = (c.sentence.sent_id or f"line-{c.sentence.line}" for c in clauses)
    sentence.comments = [
        f"# sent_id = {name}",
        "# synthetic = yes",
        f"# sources = {' '.join(sources)}",
        f"# text = {sentence.spelled_text()}",
    ]
    return sentence


def _lay_out(clauses: list[Clause], level: int) -> list[_Place]:
    clause = clauses[level]
    above = clauses[level - 1].slot if level else None
    places: list[_Place] = []
    for phrase in clause.phrases:
        origin = level - 1 if above and phrase in above.markers else level
        places += [_Place(word, phrase.sentence, origin, level) for word in phrase.words]
        if not phrase.words and clause.slot:
            inner = _lay_out(clauses, level + 1)
            if separator := clause.slot.separator:
                mark = _Place(separator.head, clause.sentence, level, level + 1)
                inner.insert(0 if phrase.head.id > clause.verb.id else len(inner), mark)
            places += inner
    return places


def _restore_tokens(sentence: Sentence, places: list[_Place], grammar: Grammar) -> bool:
    """Give the new words their multiword tokens, spacing and first capital."""
    words = sentence.words
    index = 0
    while index < len(places):
        word, source, origin, _ = places[index]
        old = next((t for t in source.multiword_tokens if t.first <= word.id <= t.last), None)
        token: Word | MultiwordToken = words[index]
        size = old.last - old.first + 1 if old else 1
        if old:
            found = [(place.origin, place.word) for place in places[index : index + size]]
            if found != [(origin, w) for w in source.words[old.first - 1 : old.last]]:
                return False
            form = words[index].form[0] + old.form[1:] if old.form[0] == word.form[0] else old.form
            token = MultiwordToken(index + 1, index + size, form)
            sentence.multiword_tokens.append(token)
        index += size
        if index < len(places):
            after = places[index]
            if (after.origin, after.word.id) == (origin, word.id + size):
                spaced = has_space_after(old or word)
            else:
                spaced = after.word.upos != "PUNCT" or grammar.has_space_before(after.word)
            token.misc = "_" if spaced else _NO_SPACE
    if grammar.capitalises:
        opening, _ = next(sentence.tokens())
        for first in (words[0], opening):
            first.form = first.form[0].upper() + first.form[1:]
    return True


def _lacks_reflexive(words: list[Word], edges: list[Edge]) -> bool:
    """Whether control gave a verb one speaker as subject and object: "I want to help me"."""
    persons: dict[str, set[tuple[int, str]]] = {"nsubj": set(), "obj": set(), "iobj": set()}
    for (head, _), (dependent, _), label in edges:
        word = words[dependent - 1]
        speaks = word.feature("Person") in ("1", "2") and not word.feature("Reflex")
        if speaks and universal(label) in persons:
            persons[universal(label)].add((head, word.feature("Person")))
    return bool(persons["nsubj"] & (persons["obj"] | persons["iobj"]))


def _edges(
    sentence: Sentence,
    clauses: list[Clause],
    ids: dict[tuple[int, int], int],
    verbs: list[int],
    grammar: Grammar,
) -> list[Edge]:
    """The sources' edges within each clause, and the subjects that control passes down."""
    edges: set[tuple[int, int, str]] = set()
    subjects: list[int] = []
    for level, clause in enumerate(clauses):
        verb = verbs[level]
        source = [(h[0], d[0], label) for h, d, label in enhanced_edges(clause.sentence)]
        inner = [
            (ids[level, head], ids[level, dependent], label)
            for head, dependent, label in source
            if (level, head) in ids and (level, dependent) in ids and ids[level, dependent] != verb
        ]
        edges.update(inner)
        if sentence.words[verb - 1].deprel.startswith("xcomp"):
            edges.update((verb, subject, grammar.control_label) for subject in subjects)
        else:
            subjects = [d for h, d, label in inner if h == verb and universal(label) == "nsubj"]
        if clause.slot:
            controlled = {
                d for h, d, label in source if h == clause.slot.verb.id and "subj" in label
            }
            objects = [
                ids[level, d]
                for h, d, label in source
                if h == clause.verb.id and d in controlled and (level, d) in ids
                if universal(label) in ("obj", "iobj")
            ]
            subjects = objects or subjects
    attached = {dependent for _, dependent, _ in edges} - set(subjects)
    joined = {(head, dependent) for head, dependent, _ in edges}
    for word in sentence.words:
        replaced = word.id in attached and "ref" in word.deps
        if (word.head, word.id) not in joined and not replaced:
            edges.add((word.head, word.id, word.deprel))
    return [Edge((head, 0), (dependent, 0), label) for head, dependent, label in edges]
