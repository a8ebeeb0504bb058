"""What is quoted or reported, as one complement of the verb that reports it.

Parsers often go wrong around quotation marks, and around a reporting clause that commas set off, as
in "Prices, she said, will fall". So the punctuation is trusted before the tree.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple
from unicodedata import category

from udgraph.conllu import NodeId, Word, universal
from udgraph.conllu.sentence import has_space_after
from udgraph.framing.syntax import SUBJECTS, Slot, Syntax, feature, node_of

_DOUBLE = frozenset([*'"“”„«»「」『』', "``", "''"])
_SINGLE = frozenset("‹›'‘’‚")
_LONGEST_REPORTING_CLAUSE = 12
_NOUNS = ("NOUN", "PROPN", "PRON")
_SUBORDINATE = ("conj", "advcl", "csubj", "xcomp")
_LOOSE = ("ccomp", "parataxis", "discourse", "conj", "dep", "vocative")
"""How parsers attach the parts of a quotation to its verb."""
_FARTHEST = 40
"""In words, from a quotation to its verb."""
_PAUSES = frozenset(",:—，：")


class Quotations:
    def __init__(self, syntax: Syntax) -> None:
        self._syntax, marks = syntax, list(_marks(syntax.words))
        self._stretches = _quoted_stretches(marks, len(syntax.words))
        depths = list(accumulate((1 if opens else -1 for _, opens in marks), initial=0))
        self.ends_earlier = min(depths) < 0
        """Whether it closes a quotation that an earlier sentence opened."""
        self.runs_on = depths[-1] > min(depths)
        """Whether it leaves a quotation open."""
        self._holders = {number: ids for ids in self._stretches for number in ids}
        self._reporting = _reporting_clauses(syntax)

    def stretch_of(self, number: int) -> range | None:
        """The IDs of the outermost quotation that holds a word, with its marks."""
        return self._holders.get(number)

    def without_reporting(self, node: NodeId, words: list[Word]) -> list[Word]:
        """A phrase's words, less a reporting clause that the tree has put among them."""
        for verb, clause in self._reporting.items():
            if node[0] not in clause.ids and self._syntax.words[verb - 1].head == node[0]:
                words = [word for word in words if word.id not in clause.ids]
        return words

    def completed(self, node: NodeId, slots: list[Slot]) -> list[Slot]:
        """A predicate's slots, with all that it reports in one of them."""
        syntax, verb = self._syntax, self._syntax.word(node)
        if verb is None or verb.upos != "VERB":
            return slots
        if words := self._direct_speech(verb):
            taken = {word.id for word in words}
            complements = [s for s in slots if s.relation == "ccomp" and s.node[0] in taken]
            tops = (w for w in syntax.top_down if w.id in taken and w.upos != "PUNCT")
            head = complements[0].node if complements else node_of(next(tops, words[0]))
            others = [slot for slot in slots if slot.node[1] or slot.node[0] not in taken]
            return [*others, Slot("ccomp", head, inferred=not complements, words=words)]
        if clause := self._reporting.get(verb.id):
            return _slots_of(clause, slots)
        if self._is_inserted(verb, slots):
            words = self._around(verb)
            return [*slots, Slot("ccomp", (verb.head, 0), inferred=True, words=words)]
        return slots

    def _direct_speech(self, verb: Word) -> list[Word]:
        if not self._stretches or verb.id in self._holders:
            return []
        syntax, node = self._syntax, node_of(verb)
        complements = syntax.children(node, "ccomp")
        if any(not self._is_quoted(word) for word in complements):
            return []
        reports = bool(complements) or verb in syntax.vocabulary.reporting
        parts = [
            word for word in syntax.children(node, *_LOOSE) if reports and self._is_quoted(word)
        ]
        stretches = {self._holders[part.id] for part in parts} | self._beside(verb, reports)
        is_inserted = verb.head and universal(verb.deprel) == "parataxis" and not stretches
        if is_inserted and reports and self._is_quoted(syntax.words[verb.head - 1]):
            stretches.add(self._holders[verb.head])
        words = [syntax.words[number - 1] for stretch in stretches for number in stretch]
        for complement in complements:
            stretch = self._holders[complement.id]
            if syntax.words[stretch.stop - 3].upos != "PUNCT":  # It runs on past its closing mark.
                words += syntax.subtree(complement)
        return words

    def _is_quoted(self, clause: Word) -> bool:
        """Unlike the complement of `She said that it was "slow"`."""
        openers = self._syntax.children(node_of(clause), *SUBJECTS, "mark", "aux", "cop")
        return all(word.id in self._holders for word in (clause, *openers))

    def _beside(self, verb: Word, reports: bool) -> set[range]:
        """The quotations that punctuation sets off on either side of the verb's clause."""
        words, found = self._syntax.words, set()
        before = next((ids for ids in reversed(self._stretches) if ids.stop <= verb.id), None)
        after = next((ids for ids in self._stretches if ids.start > verb.id), None)
        before = before if before and verb.id - before.stop < _FARTHEST else None
        after = after if after and after.start - verb.id < _FARTHEST else None
        between = words[
            before.stop - 1 if before else verb.id - 1 : after.start - 1 if after else verb.id
        ]
        verbs = [word for word in between if word.upos == "VERB"]
        has_subject = bool(self._syntax.children(node_of(verb), "nsubj"))
        if before and verb is verbs[0]:
            stands_alone = before.start == 1 or words[before.start - 2].upos == "PUNCT"
            ends = [word.form for word in words[max(before.stop - 4, 0) : before.stop]]
            is_closed = words[before.stop - 3].upos == "PUNCT" or ends[-1] == ","
            if stands_alone and ((reports and is_closed) or (has_subject and "," in ends)):
                found.add(before)
        if after and between[-1].form in _PAUSES and (found or (reports and verb is verbs[-1])):
            found.add(after)
        return found

    def _is_inserted(self, verb: Word, slots: list[Slot]) -> bool:
        """As in "Prices, she said, will fall", where the tree hangs it from what it reports."""
        syntax, node = self._syntax, node_of(verb)
        if not verb.head or universal(verb.deprel) != "parataxis":
            return False
        if syntax.children(node, "mark", "cc", "aux", "ccomp", "xcomp") or not syntax.children(
            node, *SUBJECTS
        ):
            return False
        if reporting := syntax.vocabulary.reporting:
            takes_hearer = verb in syntax.vocabulary.addressing
            return verb in reporting and (takes_hearer or not syntax.children(node, "obj"))
        host = [word.id for word in self._around(verb) if word.upos != "PUNCT"] or [verb.id]
        is_bare = all(slot.relation in (*SUBJECTS, "iobj") for slot in slots)
        return is_bare and min(host) < verb.id < max(host)

    def _around(self, verb: Word) -> list[Word]:
        words = self._syntax.subtree(self._syntax.words[verb.head - 1])
        return [word for word in words if not self._syntax.is_within(node_of(word), node_of(verb))]


def _slots_of(clause: "_ReportingClause", slots: list[Slot]) -> list[Slot]:
    speaker, host = node_of(clause.speaker), node_of(clause.host)
    kept = [slot for slot in slots if slot.node[0] in clause.ids]
    if all(slot.node != speaker for slot in kept):
        kept.append(Slot("nsubj", speaker, inferred=True))
    is_given = any(slot.node == host and slot.relation == "ccomp" for slot in slots)
    return [*kept, Slot("ccomp", host, inferred=not is_given, words=clause.reported)]


class _ReportingClause(NamedTuple):
    ids: range
    speaker: Word
    host: Word
    """The head of what is reported."""
    reported: list[Word]


def _reporting_clauses(syntax: Syntax) -> dict[int, _ReportingClause]:
    """By the ID of the verb."""
    found = {}
    for words in _between_commas(syntax.words):
        verbs = [word for word in words if word.upos == "VERB"]
        is_reporting = len(verbs) == 1 and verbs[0] in syntax.vocabulary.reporting
        if is_reporting and (clause := _reporting_clause(syntax, verbs[0], words)):
            found[verbs[0].id] = clause
    return found


def _between_commas(words: list[Word]) -> Iterator[list[Word]]:
    """Each short stretch from a comma to the next, or to the end."""
    commas = [word.id for word in words if word.form == ","]
    end = len(words) + (words[-1].upos != "PUNCT")
    for first, last in pairwise([*commas, end]):
        if last - first <= _LONGEST_REPORTING_CLAUSE:
            yield words[first : last - 1]


def _reporting_clause(syntax: Syntax, verb: Word, words: list[Word]) -> _ReportingClause | None:
    node, ids = node_of(verb), range(words[0].id, words[-1].id + 1)
    if syntax.relation(node) in (*_SUBORDINATE, "ccomp") or any(map(_rules_out, words)):
        return None
    if any(word.id in ids for word in syntax.children(node, "obj", "ccomp", "xcomp", "aux")):
        return None
    speakers = [word for word in syntax.children(node, "nsubj") if word.id in ids] or [
        word for word in words if word.upos in _NOUNS and word.id < verb.id and word.head not in ids
    ]
    host = _host(syntax, verb, ids)
    if len(speakers) != 1 or host is None:
        return None
    is_top = syntax.is_within(node_of(host), node)
    # In "…, he said, adding that…", the participle is the speaker's.
    participles = [w for w in syntax.children(node, "advcl") if w.id > verb.id > host.id]
    left_out = {*ids, *(word.id for part in participles for word in syntax.subtree(part))}
    reported = [
        word for word in syntax.subtree(verb if is_top else host) if word.id not in left_out
    ]
    return _ReportingClause(ids, speakers[0], host, reported)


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
        if above.id not in ids and syntax.children(node_of(above), *SUBJECTS):
            return above
    if verb.head:
        return None
    for word in syntax.all_children[verb.id]:
        node = node_of(word)
        is_main = syntax.relation(node) not in _SUBORDINATE and word.id not in ids
        if is_main and (syntax.children(node, *SUBJECTS) or syntax.relation(node) == "ccomp"):
            return word
    return None


def _quoted_stretches(marks: list[tuple[int, bool]], length: int) -> list[range]:
    """The IDs in each outermost quotation, with its marks. It may run over the sentence's edge."""
    opened: list[int] = []
    stretches: list[range] = []
    for number, opens in marks:
        if opens:
            opened.append(number)
        elif len(opened) > 1:
            opened.pop()
        elif opened:
            stretches.append(range(opened.pop(), number + 1))
        else:
            stretches = [range(1, number + 1)]
    return [*stretches, *(range(number, length + 1) for number in opened[:1])]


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
