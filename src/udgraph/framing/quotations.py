"""What is quoted or reported, as one complement of the verb that reports it.

Parsers often go wrong around quotation marks, and around a reporting clause that commas set off, as
in "Prices, she said, will fall". So the punctuation is trusted before the tree.
"""

from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple
from unicodedata import category

from udgraph.framing.syntax import SUBJECTS, Slot, Syntax, SyntaxNode

_DOUBLE = frozenset([*'"“”„«»「」『』', "``", "''"])
_MARKS = _DOUBLE | frozenset("‹›'‘’‚")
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
        self._syntax = syntax
        self.stretches: list[range] = []
        """The IDs in each outermost quotation, with its marks."""
        self.ends_earlier = False
        """Whether it closes a quotation that an earlier sentence opened."""
        self.runs_on = False
        """Whether it leaves a quotation open."""
        self._holders: dict[int, range] = {}
        if marks := _marks(syntax.words):
            self.stretches = _quoted_stretches(marks, len(syntax.words))
            depths = list(accumulate((1 if opens else -1 for _, opens in marks), initial=0))
            self.ends_earlier, self.runs_on = min(depths) < 0, depths[-1] > min(depths)
            self._holders = {number: ids for ids in self.stretches for number in ids}
        self._reporting = _reporting_clauses(syntax.words) if "reporting" in syntax.lists else {}

    def stretch_of(self, number: int) -> range | None:
        """The IDs of the outermost quotation that holds a word, with its marks."""
        return self._holders.get(number)

    def without_reporting(self, node: SyntaxNode, words: list[SyntaxNode]) -> list[SyntaxNode]:
        """A phrase's words, less a reporting clause that the tree has put among them."""
        for verb, clause in self._reporting.items():
            if node.id not in clause.ids and verb.parent.id == node.id:
                words = [word for word in words if word.id not in clause.ids]
        return words

    def completed(self, verb: SyntaxNode, slots: list[Slot]) -> list[Slot]:
        """A predicate's slots, with all that it reports in one of them."""
        if verb.upos != "VERB" or verb.decimal:
            return slots
        if self.stretches and (words := self._direct_speech(verb)):
            taken = {word.id for word in words}
            complements = [s for s in slots if s.relation == "ccomp" and s.node.id in taken]
            tops = (w for w in self._syntax.top_down if w.id in taken and w.upos != "PUNCT")
            head = complements[0].node if complements else next(tops, words[0])
            others = [slot for slot in slots if slot.node.decimal or slot.node.id not in taken]
            return [*others, Slot("ccomp", head, inferred=not complements, words=words)]
        if verb in self._reporting:
            return _slots_of(self._reporting[verb], slots)
        if verb.relation == "parataxis" and _is_inserted(verb, slots):
            return [*slots, Slot("ccomp", verb.parent, inferred=True, words=_around(verb))]
        return slots

    def _direct_speech(self, verb: SyntaxNode) -> list[SyntaxNode]:
        complements = verb.dependents("ccomp")
        if verb.id in self._holders or not all(map(self._is_quoted, complements)):
            return []
        reports = bool(complements) or "reporting" in verb.lists
        parts = filter(self._is_quoted, verb.dependents(*_LOOSE) if reports else ())
        stretches = {self._holders[part.id] for part in parts} | self._beside(verb, reports)
        is_inserted = verb.relation == "parataxis" and not stretches
        if is_inserted and reports and self._is_quoted(verb.parent):
            stretches.add(self._holders[verb.parent.id])
        all_words = self._syntax.words
        words = [all_words[number - 1] for stretch in stretches for number in stretch]
        for complement in complements:
            stretch = self._holders[complement.id]
            if all_words[stretch.stop - 3].upos != "PUNCT":  # It runs on past its closing mark.
                words += complement.subtree
        return words

    def _is_quoted(self, clause: SyntaxNode) -> bool:
        """Unlike the complement of `She said that it was "slow"`."""
        openers = clause.dependents(*SUBJECTS, "mark", "aux", "cop")
        return all(word.id in self._holders for word in (clause, *openers))

    def _beside(self, verb: SyntaxNode, reports: bool) -> set[range]:
        """The quotations that punctuation sets off on either side of the verb's clause."""
        words, found = self._syntax.words, set()
        before = next((ids for ids in reversed(self.stretches) if ids.stop <= verb.id), None)
        after = next((ids for ids in self.stretches if ids.start > verb.id), None)
        before = before if before and verb.id - before.stop < _FARTHEST else None
        after = after if after and after.start - verb.id < _FARTHEST else None
        between = words[
            before.stop - 1 if before else verb.id - 1 : after.start - 1 if after else verb.id
        ]
        verbs = [word for word in between if word.upos == "VERB"]
        if before and verb is verbs[0]:
            stands_alone = before.start == 1 or words[before.start - 2].upos == "PUNCT"
            ends = [word.form for word in words[max(before.stop - 4, 0) : before.stop]]
            is_closed = words[before.stop - 3].upos == "PUNCT" or ends[-1] == ","
            has_subject = "nsubj" in verb.below
            if stands_alone and ((reports and is_closed) or (has_subject and "," in ends)):
                found.add(before)
        if after and between[-1].form in _PAUSES and (found or (reports and verb is verbs[-1])):
            found.add(after)
        return found


def _is_inserted(verb: SyntaxNode, slots: list[Slot]) -> bool:
    """As in "Prices, she said, will fall", where the tree hangs it from what it reports."""
    is_whole_clause = verb.has("mark", "cc", "aux", "ccomp", "xcomp")
    if not verb.parent.id or is_whole_clause or not verb.has(*SUBJECTS):
        return False
    if "reporting" in verb.syntax.vocabulary.filled:
        return "reporting" in verb.lists and ("addressing" in verb.lists or "obj" not in verb.below)
    host = [word.id for word in _around(verb) if word.upos != "PUNCT"] or [verb.id]
    is_bare = all(slot.relation in (*SUBJECTS, "iobj") for slot in slots)
    return is_bare and min(host) < verb.id < max(host)


def _around(verb: SyntaxNode) -> list[SyntaxNode]:
    return [word for word in verb.parent.subtree if not word.is_within(verb)]


class _ReportingClause(NamedTuple):
    ids: range
    speaker: SyntaxNode
    host: SyntaxNode
    """The head of what is reported."""
    reported: list[SyntaxNode]


def _slots_of(clause: _ReportingClause, slots: list[Slot]) -> list[Slot]:
    kept = [slot for slot in slots if slot.node.id in clause.ids]
    if all(slot.node is not clause.speaker for slot in kept):
        kept.append(Slot("nsubj", clause.speaker, inferred=True))
    is_given = any(slot.node is clause.host and slot.relation == "ccomp" for slot in slots)
    return [*kept, Slot("ccomp", clause.host, inferred=not is_given, words=clause.reported)]


def _reporting_clauses(words: list[SyntaxNode]) -> dict[SyntaxNode, _ReportingClause]:
    """By their verbs."""
    found = {}
    for stretch in _between_commas(words):
        verbs = [word for word in stretch if word.upos == "VERB"]
        is_reporting = len(verbs) == 1 and "reporting" in verbs[0].lists
        if is_reporting and (clause := _reporting_clause(verbs[0], stretch)):
            found[verbs[0]] = clause
    return found


def _between_commas(words: list[SyntaxNode]) -> Iterator[list[SyntaxNode]]:
    """Each short stretch from a comma to the next, or to the end."""
    commas = [word.id for word in words if word.form == ","]
    end = len(words) + (words[-1].upos != "PUNCT")
    for first, last in pairwise([*commas, end]):
        if last - first <= _LONGEST_REPORTING_CLAUSE:
            yield words[first : last - 1]


def _reporting_clause(verb: SyntaxNode, words: list[SyntaxNode]) -> _ReportingClause | None:
    ids = range(words[0].id, words[-1].id + 1)
    if verb.relation in (*_SUBORDINATE, "ccomp") or any(map(_rules_out, words)):
        return None
    if any(word.id in ids for word in verb.dependents("obj", "ccomp", "xcomp", "aux")):
        return None
    speakers = [word for word in verb.dependents("nsubj") if word.id in ids] or [
        w for w in words if w.upos in _NOUNS and w.id < verb.id and w.parent.id not in ids
    ]
    host = _host(verb, ids)
    if len(speakers) != 1 or host is None:
        return None
    top = verb if host.is_within(verb) else host
    # In "…, he said, adding that…", the participle is the speaker's.
    participles = [word for word in verb.dependents("advcl") if word.id > verb.id > host.id]
    left_out = {*ids, *(word.id for part in participles for word in part.subtree)}
    reported = [word for word in top.subtree if word.id not in left_out]
    return _ReportingClause(ids, speakers[0], host, reported)


def _rules_out(word: SyntaxNode) -> bool:
    is_link = word.relation in ("mark", "cc") or word.features.pron_type in ("Rel", "Int")
    return is_link or (word.upos == "PUNCT" and word.form != "-")


def _host(verb: SyntaxNode, ids: range) -> SyntaxNode | None:
    """The clause above the verb or, if that is the root, a main clause below it."""
    above = verb.parent
    while above.id:
        if above.id not in ids and above.has(*SUBJECTS):
            return above
        above = above.parent
    if verb.parent.id:
        return None
    for word in verb.children:
        is_main = word.relation not in _SUBORDINATE and word.id not in ids
        if is_main and (word.has(*SUBJECTS) or word.relation == "ccomp"):
            return word
    return None


def _quoted_stretches(marks: list[tuple[int, bool]], length: int) -> list[range]:
    """A quotation may run over the sentence's edge."""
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


def _marks(words: list[SyntaxNode]) -> list[tuple[int, bool]]:
    """Each mark, and whether it opens. Its shape says less than the space beside it."""
    found, depth = [], 0
    for word in words:
        if word.form in _MARKS and (word.form in _DOUBLE or word.relation == "punct"):
            before = word.id == 1 or words[word.id - 2].has_space_after
            after = word.id == len(words) or word.has_space_after
            if before != after:
                opens = before
            elif word.form in ('"', "'"):
                follows_comma = word.id > 1 and words[word.id - 2].form in ",.?!"
                opens = not depth and not follows_comma
            else:
                opens = word.form == "``" or category(word.form[0]) in ("Pi", "Ps")
            depth = max(depth + (1 if opens else -1), 0)
            found.append((word.id, opens))
    return found
