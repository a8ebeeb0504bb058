"""What is quoted, as one complement of the verb that reports it."""

from udgraph.conllu import NodeId, Word, universal
from udgraph.structure.framing.asides import Aside, find_asides
from udgraph.structure.framing.quote_marks import quoted_stretches
from udgraph.structure.framing.slots import Slot
from udgraph.structure.framing.syntax import SUBJECTS, Syntax, is_listed, node_of

_LOOSE = ("ccomp", "parataxis", "discourse", "conj", "dep", "vocative")
"""How parsers attach the parts of a quotation to its verb."""
_FARTHEST = 40
"""In words, from a quotation to its verb."""
_PAUSES = frozenset(",:—")


class Quotations:
    """Marks are trusted before the tree, which parsers often get wrong around them."""

    def __init__(self, syntax: Syntax) -> None:
        self._syntax, self._stretches = syntax, quoted_stretches(syntax.words)
        self._holders = {number: own for own in self._stretches for number in own}
        self._asides = find_asides(syntax)

    def without_asides(self, node: NodeId, words: list[Word]) -> list[Word]:
        """A phrase's words, less a reporting clause that the tree has put among them."""
        for verb, aside in self._asides.items():
            if node[0] not in aside.ids and self._syntax.words[verb - 1].head == node[0]:
                words = [word for word in words if word.id not in aside.ids]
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
        if aside := self._asides.get(verb.id):
            return _slots_of(aside, slots)
        if self._is_inserted(verb, slots):
            words = self._around(verb)
            return [*slots, Slot("ccomp", (verb.head, 0), inferred=True, words=words)]
        return slots

    def _direct_speech(self, verb: Word) -> list[Word]:
        if not self._stretches or verb.id in self._holders:
            return []
        syntax, node = self._syntax, node_of(verb)
        complements = syntax.own(node, "ccomp")
        if any(not self._is_quoted(word) for word in complements):
            return []
        reports = bool(complements) or is_listed(verb, syntax.vocabulary.reporting)
        parts = [word for word in syntax.own(node, *_LOOSE) if reports and self._is_quoted(word)]
        stretches = {self._holders[part.id] for part in parts} | self._beside(verb, reports)
        is_aside = verb.head and universal(verb.deprel) == "parataxis" and not stretches
        if is_aside and reports and self._is_quoted(syntax.words[verb.head - 1]):
            stretches.add(self._holders[verb.head])
        words = [syntax.words[number - 1] for stretch in stretches for number in stretch]
        for complement in complements:
            stretch = self._holders[complement.id]
            if syntax.words[stretch.stop - 3].upos != "PUNCT":  # It runs on past its closing mark.
                words += syntax.subtree(complement)
        return words

    def _is_quoted(self, clause: Word) -> bool:
        """Unlike the complement of `She said that it was "slow"`."""
        openers = self._syntax.own(node_of(clause), *SUBJECTS, "mark", "aux", "cop")
        return all(word.id in self._holders for word in (clause, *openers))

    def _beside(self, verb: Word, reports: bool) -> set[range]:
        """The quotations that punctuation sets off on either side of the verb's clause."""
        words, found = self._syntax.words, set()
        before = next((own for own in reversed(self._stretches) if own.stop <= verb.id), None)
        after = next((own for own in self._stretches if own.start > verb.id), None)
        before = before if before and verb.id - before.stop < _FARTHEST else None
        after = after if after and after.start - verb.id < _FARTHEST else None
        between = words[
            before.stop - 1 if before else verb.id - 1 : after.start - 1 if after else verb.id
        ]
        verbs = [word for word in between if word.upos == "VERB"]
        has_subject = bool(self._syntax.own(node_of(verb), "nsubj"))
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
        if syntax.own(node, "mark", "cc", "aux", "ccomp", "xcomp") or not syntax.own(
            node, *SUBJECTS
        ):
            return False
        if reporting := syntax.vocabulary.reporting:
            takes_hearer = is_listed(verb, syntax.vocabulary.addressing)
            return is_listed(verb, reporting) and (takes_hearer or not syntax.own(node, "obj"))
        host = [word.id for word in self._around(verb) if word.upos != "PUNCT"] or [verb.id]
        is_bare = all(slot.relation in (*SUBJECTS, "iobj") for slot in slots)
        return is_bare and min(host) < verb.id < max(host)

    def _around(self, verb: Word) -> list[Word]:
        words = self._syntax.subtree(self._syntax.words[verb.head - 1])
        return [word for word in words if not self._syntax.is_within(node_of(word), node_of(verb))]


def _slots_of(aside: Aside, slots: list[Slot]) -> list[Slot]:
    speaker, host = node_of(aside.speaker), node_of(aside.host)
    own = [slot for slot in slots if slot.node[0] in aside.ids]
    if all(slot.node != speaker for slot in own):
        own.append(Slot("nsubj", speaker, inferred=True))
    is_given = any(slot.node == host and slot.relation == "ccomp" for slot in slots)
    return [*own, Slot("ccomp", host, inferred=not is_given, words=aside.reported)]
