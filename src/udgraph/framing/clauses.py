"""What a predicate's clause says by itself: negation, modality, conditions and questions."""

from collections.abc import Iterator
from functools import cached_property

from udgraph.conllu import NodeId, Word, universal
from udgraph.conllu.sentence import has_space_after
from udgraph.framing.arguments import clause_markers
from udgraph.framing.quotations import Quotations
from udgraph.framing.syntax import (
    COMPLEMENTS,
    SUBJECTS,
    Slot,
    Syntax,
    SyntaxNode,
    feature,
    lemma,
    node_of,
    phrase,
)
from udgraph.framing.vocabulary import plain

_MODAL_MOODS = frozenset({"Cnd", "Pot", "Nec"})
_QUESTION_MARKS = frozenset("?？؟")
_BEFORE_QUESTION = frozenset(".!?:;(¿…。！？：；（؟")
_JOINED = ("conj", "parataxis")


class Clauses:
    def __init__(self, syntax: Syntax, quotations: Quotations) -> None:
        self._syntax, self._vocabulary, self._quotations = syntax, syntax.vocabulary, quotations

    def is_negated(self, node: NodeId, slots: list[Slot]) -> bool:
        syntax, vocabulary = self._syntax, self._vocabulary
        is_excluded = syntax.relation(syntax.first_conjunct(node)) in ("advcl", "acl") and (
            syntax.marker_phrase(node) in vocabulary.denying_markers
        )
        return (
            is_excluded
            or phrase(syntax.markers(node, "cc")) in vocabulary.denying_markers  # "rather than go"
            or self._is_negative_predicate(syntax.nodes[node])
            or any(map(self._negates, self._inflections(node)))
            or (bool(syntax.children(node, "cop")) and self._is_negative_noun(node))
            or self._has_negative_role(node, slots)
        )

    def _inflections(self, node: NodeId) -> list[SyntaxNode]:
        """A predicate's function words, with those of its modal and those that a conjunct lends."""
        syntax, lender = self._syntax, self._syntax.lender(node)
        words = list(syntax.function_words(node))
        # "did not sing or dance" denies both; "is not rich but poor" only the first.
        is_contrast = any(word in self._vocabulary.contrasts for word in words)
        if lender != node and not node[1] and syntax.auxiliaries(node) and not is_contrast:
            words += syntax.dependents(lender, "advmod", "aux", "cop")
        modal = syntax.modal_verb(node)
        for word in [modal] if modal else syntax.trailing_modals.get(node, []):
            words += [word, *syntax.function_words(node_of(word))]
        return words

    def _is_negative_predicate(self, word: SyntaxNode) -> bool:
        is_negative = feature(word, "Polarity") == "Neg" and word.upos != "INTJ"
        is_negative = is_negative or word in self._vocabulary.negative_predicates
        return (is_negative or word in self._vocabulary.negators) and not self._is_harmless(word)

    def _negates(self, word: SyntaxNode) -> bool:
        if word.upos == "ADV" and feature(word, "Degree") and feature(word, "Polarity"):
            return False  # Czech "nedávno", recently, has the prefix and denies nothing.
        if word.upos in ("VERB", "AUX", "ADJ") and self._is_negative_predicate(word):
            return universal(word.deprel) != "advmod" or word in self._vocabulary.negators
        is_negative = (
            (feature(word, "Polarity") == "Neg" and word.upos not in ("INTJ", "NOUN"))
            or (word.upos == "ADV" and feature(word, "PronType") == "Neg")
            or word in self._vocabulary.negators
            or (universal(word.deprel) == "advmod" and node_of(word) in self._denials)
        )
        return is_negative and not self._is_harmless(word)

    def _has_negative_role(self, node: NodeId, slots: list[Slot]) -> bool:
        """As in "No shop opened". The noun must be in this clause, and not be an antecedent."""
        syntax, first = self._syntax, self._syntax.first_conjunct(node)
        roles: dict[str, list[bool]] = {}
        for slot in slots:
            word = syntax.word(syntax.first_conjunct(slot.node))
            if word is None or slot.is_dropped or (word.head, 0) not in (node, first):
                continue
            if slot.relation not in COMPLEMENTS:
                # "for no reason" denies nothing, but "to nobody" does.
                counts = slot.relation != "obl" or word.upos == "PRON" or ":agent" in slot.label
                is_negative = counts and self._is_negative_noun(slot.node)
                roles.setdefault(slot.label, []).append(is_negative)
        return any(map(all, roles.values()))

    def _is_negative_noun(self, node: NodeId) -> bool:
        syntax, head = self._syntax, self._syntax.nodes[node]
        modifiers = syntax.children(node, "det", "cc", "advmod", "amod")
        for word in (head, *modifiers):
            is_particle = word is not head and universal(word.deprel) in ("cc", "advmod")
            if is_particle:
                is_negative = self._negates(word)
            else:
                # A tagger may take a "Nadie" that opens the sentence for a name.
                is_name = word.upos == "PROPN" and (word.id != 1 or syntax.children(node, "flat"))
                is_listed = not is_name and word in self._vocabulary.negative_words
                is_noun = word.upos == "NOUN" and bool(syntax.children(node, "det"))
                is_negative = feature(word, "PronType") == "Neg" or (is_listed and not is_noun)
            if is_negative and not self._is_harmless(word):
                return True
        # The "not" of "not everyone" and "not many people" may hang from the determiner.
        below = (w for word in modifiers for w in syntax.children(node_of(word), "advmod"))
        return any(node_of(word) in self._denials and self._negates(word) for word in below)

    def _is_harmless(self, word: SyntaxNode) -> bool:
        return node_of(word) in self._not_denials

    @cached_property
    def _not_denials(self) -> set[NodeId]:
        return {node_of(w) for ws in self._syntax.find(self._vocabulary.not_denials) for w in ws}

    @cached_property
    def _denials(self) -> set[NodeId]:
        return {node_of(w) for ws in self._syntax.find(self._vocabulary.denials) for w in ws}

    def modal(self, node: NodeId) -> str:
        syntax = self._syntax
        if words := syntax.trailing_modals.get(node):
            return "".join(word.form + " " * has_space_after(word) for word in words).strip()
        above, auxiliaries = syntax.modal_verb(node), syntax.auxiliaries(node)
        is_perfect = len(auxiliaries) == 1 and feature(syntax.nodes[node], "Tense") == "Past"
        lemmas = [self._modal_lemma(word, is_perfect) for word in auxiliaries]
        particles = (word for word in syntax.function_words(node) if word not in auxiliaries)
        lemmas += [lemma(w).lower() for w in particles if w in self._vocabulary.modals]
        return " ".join(filter(None, [lemma(above).lower() if above else "", *lemmas]))

    def _modal_lemma(self, auxiliary: SyntaxNode, is_perfect: bool) -> str:
        if full := self._vocabulary.contractions.phrases.get(plain(auxiliary.form)):
            return "" if is_perfect else " ".join(full[0])  # "you'd say", unlike "you'd said"
        is_modal = (
            (auxiliary in self._vocabulary.modals and auxiliary.deprel not in ("aux:pass", "cop"))
            or feature(auxiliary, "Mood") in _MODAL_MOODS
            or feature(auxiliary, "VerbType") == "Mod"
        )
        return lemma(auxiliary).lower() if is_modal else ""

    def mood(self, node: NodeId) -> str:
        words = (*self._syntax.auxiliaries(node), self._syntax.nodes[node])
        moods = [mood for word in words if (mood := feature(word, "Mood"))]
        return next((mood for mood in moods if mood != "Ind"), moods[0] if moods else "")

    def conditions(self, node: NodeId) -> list[Slot]:
        """Those below it, and one before the first conjunct if the two share their subject."""
        syntax, first = self._syntax, self._syntax.first_conjunct(node)
        clauses = syntax.children(node, "advcl")
        if first != node and not syntax.children(node, *SUBJECTS):
            clauses += [word for word in syntax.children(first, "advcl") if word.id < first[0]]
        if modal := syntax.modal_verb(node):
            clauses += syntax.children(node_of(modal), "advcl")
        return [
            Slot(word.deprel, node_of(word), clause_markers(syntax, node_of(word)))
            for word in sorted(clauses, key=lambda word: word.id)
            if self.is_condition(node_of(word))
        ]

    def is_condition(self, node: NodeId) -> bool:
        syntax, first = self._syntax, self._syntax.first_conjunct(node)
        if syntax.relation(first) != "advcl" or node in syntax.trailing_modals:
            return False
        conditionals, marker = self._vocabulary.conditionals, syntax.marker_phrase(node)
        if marker in self._vocabulary.open_markers:
            return False  # "as if"
        if syntax.nodes[node] in self._vocabulary.attributions:
            return False  # Korean says "if one follows" for "according to".
        if marker and (marker in conditionals or marker.partition(" ")[0] in conditionals):
            return True
        particles = (*syntax.function_words(first), *syntax.children(first, "case"))
        if any(word in conditionals for word in particles):
            return True
        forms = self._vocabulary.conditional_forms
        if forms and any(word in forms for word in (syntax.nodes[node], *particles)):
            return True
        opener = self._before_subject(first)
        return (
            not marker and opener is not None and plain(opener.form) in self._vocabulary.inverting
        )

    def _before_subject(self, node: NodeId) -> Word | None:
        """The auxiliary that stands before a clause's subject, if there is one."""
        syntax = self._syntax
        subjects = syntax.children(node, *SUBJECTS, "expl")
        if not subjects:
            return None
        first = next(iter(syntax.children(node, "aux", "cop")), syntax.words[node[0] - 1])
        is_verb = first.upos in ("VERB", "AUX")
        return first if is_verb and first.id < subjects[0].id else None

    @cached_property
    def questions(self) -> set[NodeId]:
        """The main clauses of the sentence's direct questions."""
        syntax, listed = self._syntax, self._vocabulary.question_marks
        found = set()
        for word in syntax.words:
            if word.form in listed.entries or not _QUESTION_MARKS.isdisjoint(word.form[-2:]):
                found.update(self._asked_before(word))
        if not found and "!" not in syntax.words[-1].form:
            roots = syntax.all_children[0]
            found.update(node_of(word) for word in roots if self._asks_unmarked(word))
        return found

    def _asked_before(self, mark: Word) -> list[NodeId]:
        """The clauses that a question mark ends. Of several, it is those that look like one."""
        syntax, quotation = self._syntax, self._quotations.stretch_of(mark.id)
        start = mark.id
        while start > (quotation.start if quotation else 1):
            before = syntax.words[start - 2]
            is_quoted = quotation is None and self._quotations.stretch_of(before.id) is not None
            if _BEFORE_QUESTION.issuperset(before.form) and not is_quoted:
                break
            start -= 1
        ids = range(start, mark.id + 1)
        clauses = [word for word in syntax.words[start - 1 : mark.id] if word.head not in ids]
        clauses = [word for word in clauses if word.upos != "PUNCT"]
        for clause in clauses:
            clauses += [word for word in self._joined(clause) if word.id in ids]
        asking = [word for word in clauses if self._looks_asked(word) and not self._is_tag(word)]
        # Of sentences that run on, with no sign of asking, the mark ends only the last.
        loose = (w for w in clauses if w.deprel == "parataxis" and not self._is_tag(w))
        last = max((w.id for w in loose if syntax.children(node_of(w), *SUBJECTS)), default=0)
        first = min((word.id for word in asking), default=last)
        return [node_of(word) for word in clauses if word.id >= first]

    def _joined(self, clause: Word) -> Iterator[Word]:
        for word in self._syntax.children(node_of(clause), *_JOINED, "ccomp"):
            if universal(word.deprel) in _JOINED or self._is_inverted(word):
                yield word

    def _is_inverted(self, clause: Word) -> bool:
        opener = self._before_subject(node_of(clause))
        return opener is not None and opener in self._vocabulary.question_openers

    def _looks_asked(self, clause: Word) -> bool:
        below = self._syntax.all_children[clause.id]
        words = clause, *(word for word in below if universal(word.deprel) not in _JOINED)
        return self._is_inverted(clause) or any(feature(w, "PronType") == "Int" for w in words)

    def _is_tag(self, clause: Word) -> bool:
        """As in "He left, didn't he?", which asks about the clause before it."""
        return clause.upos == "AUX" and not self._syntax.children(node_of(clause), "obj", "obl")

    def _asks_unmarked(self, root: Word) -> bool:
        """Whether a sentence without a question mark asks by a particle or by its word order."""
        syntax, node, listed = self._syntax, node_of(root), self._vocabulary.question_words
        if listed:
            words = root, *syntax.function_words(node), *syntax.children(node, "discourse")
            if any(w in listed and node_of(w) not in syntax.within_modals for w in words):
                return True
        opener = self._before_subject(node)
        if opener is None or not self._is_inverted(root) or self.mood(node) == "Imp":
            return False
        before = [word for word in syntax.words[: opener.id - 1] if word.upos != "PUNCT"]
        is_first = not before and opener.upos == "AUX" and not self.is_negated(node, [])
        return is_first or (bool(before) and feature(before[0], "PronType") == "Int")
