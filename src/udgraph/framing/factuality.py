"""Whether a sentence states an event: negation, modality and conditions."""

from collections.abc import Iterator
from functools import cached_property

from udgraph.conllu import NodeId, Word, universal
from udgraph.framing.arguments import clause_markers
from udgraph.framing.syntax import (
    SUBJECTS,
    Slot,
    Syntax,
    SyntaxNode,
    feature,
    is_listed,
    lemma,
    node_of,
)
from udgraph.framing.vocabulary import GAP

_CARRIERS = ("advmod", "aux", "cop", "cc")
_MODAL_MOODS = frozenset({"Cnd", "Pot", "Nec"})
_LONGEST_GAP = 8


class Factuality:
    def __init__(self, syntax: Syntax) -> None:
        self._syntax, self._vocabulary = syntax, syntax.vocabulary

    def is_negated(self, node: NodeId, slots: list[Slot]) -> bool:
        syntax = self._syntax
        words = [syntax.nodes[node], *syntax.dependents(node, *_CARRIERS)]
        lender = syntax.lender(node)
        # "did not sing or dance" denies both; "is not rich but poor" only the first.
        is_contrast = any(
            is_listed(w, self._vocabulary.contrasts) for w in syntax.children(node, "cc")
        )
        if lender != node and not node[1] and syntax.auxiliaries(node) and not is_contrast:
            words += syntax.dependents(lender, "advmod", "aux", "cop")
        if modal := self._modal_verb(node):
            words += [modal, *syntax.children(node_of(modal), "advmod", "aux")]
        is_excluded = syntax.relation(syntax.first_conjunct(node)) == "advcl" and (
            syntax.marker_phrase(node) in self._vocabulary.denying_markers
        )
        is_negative_noun = bool(syntax.children(node, "cop")) and self._is_negative_noun(node)
        return (
            any(map(self._negates, words))
            or is_excluded
            or is_negative_noun
            or self._has_negative_role(node, slots)
        )

    def modal(self, node: NodeId) -> str:
        above, auxiliaries = self._modal_verb(node), self._syntax.auxiliaries(node)
        is_perfect = len(auxiliaries) == 1 and feature(self._syntax.nodes[node], "Tense") == "Past"
        lemmas = (self._modal_lemma(word, is_perfect) for word in auxiliaries)
        return " ".join(filter(None, [above.lemma.lower() if above else "", *lemmas]))

    def _modal_lemma(self, auxiliary: SyntaxNode, is_perfect: bool) -> str:
        form = auxiliary.form.lower().replace("’", "'")
        for short, _, full in (entry.partition(" ") for entry in self._vocabulary.contractions):
            if form == short:
                return "" if is_perfect else full  # "you'd say", unlike "you'd said"
        is_modal = (
            is_listed(auxiliary, self._vocabulary.modals)
            or feature(auxiliary, "Mood") in _MODAL_MOODS
            or feature(auxiliary, "VerbType") == "Mod"
        )
        return lemma(auxiliary).lower() if is_modal else ""

    def mood(self, node: NodeId) -> str:
        words = (*self._syntax.auxiliaries(node), self._syntax.nodes[node])
        moods = [mood for word in words if (mood := feature(word, "Mood"))]
        return next((mood for mood in moods if mood != "Ind"), moods[0] if moods else "")

    def conditions(self, node: NodeId) -> list[Slot]:
        """Its own, and one before the first conjunct if this shares that one's subject."""
        syntax, first = self._syntax, self._syntax.first_conjunct(node)
        clauses = syntax.children(node, "advcl")
        if first != node and not syntax.children(node, *SUBJECTS):
            clauses += [word for word in syntax.children(first, "advcl") if word.id < first[0]]
        if modal := self._modal_verb(node):
            clauses += syntax.children(node_of(modal), "advcl")
        return [
            Slot(word.deprel, node_of(word), clause_markers(syntax, node_of(word)))
            for word in sorted(clauses, key=lambda word: word.id)
            if self.is_condition(node_of(word))
        ]

    def is_condition(self, node: NodeId) -> bool:
        syntax, first = self._syntax, self._syntax.first_conjunct(node)
        if syntax.relation(first) != "advcl":
            return False
        if marker := syntax.marker_phrase(node):
            conditionals = self._vocabulary.conditionals
            return marker in conditionals or marker.partition(" ")[0] in conditionals
        opening = syntax.children(first, "aux", "cop", *SUBJECTS)
        return bool(syntax.children(first, *SUBJECTS)) and (
            universal(opening[0].deprel) not in SUBJECTS
            and opening[0].form.lower() in self._vocabulary.inverting
        )

    def _modal_verb(self, node: NodeId) -> Word | None:
        """In a treebank where a modal is the head of its infinitive."""
        word = self._syntax.word(self._syntax.first_conjunct(node))
        if word is None or not word.head or universal(word.deprel) != "xcomp":
            return None
        above = self._syntax.words[word.head - 1]
        is_modal = above.upos != "NOUN" and above.lemma.lower() in self._vocabulary.modals
        return above if is_modal else None

    def _negates(self, word: SyntaxNode) -> bool:
        if node_of(word) in self._harmless:
            return False
        return (
            feature(word, "Polarity") == "Neg"
            or (word.upos == "ADV" and feature(word, "PronType") == "Neg")
            or is_listed(word, self._vocabulary.negators)
            or (node_of(word) in self._denials and universal(word.deprel) == "advmod")
        ) and word.upos != "INTJ"

    def _has_negative_role(self, node: NodeId, slots: list[Slot]) -> bool:
        """As in "No shop opened". The noun must be this clause's own, and not an antecedent."""
        syntax, first = self._syntax, self._syntax.first_conjunct(node)
        roles: dict[str, list[bool]] = {}
        for slot in slots:
            word = syntax.word(syntax.first_conjunct(slot.node))
            if word is None or slot.relation in ("ccomp", "xcomp", "csubj"):
                continue
            if (word.head, 0) in (node, first):
                # "for no reason" denies nothing, but "to nobody" does.
                counts = slot.relation != "obl" or word.upos == "PRON" or ":agent" in slot.label
                is_negative = counts and self._is_negative_noun(slot.node)
                roles.setdefault(slot.label, []).append(is_negative)
        return any(map(all, roles.values()))

    def _is_negative_noun(self, node: NodeId) -> bool:
        words = (self._syntax.nodes[node], *self._syntax.children(node, "det", "cc"))
        return any(
            node_of(word) not in self._harmless
            and (
                feature(word, "PronType") == "Neg"
                or (
                    word.upos in ("DET", "PRON")
                    and is_listed(word, self._vocabulary.negative_words)
                )
                or (universal(word.deprel) == "cc" and self._negates(word))
            )
            for word in words
        )

    @cached_property
    def _harmless(self) -> set[NodeId]:
        return set(self._within(self._vocabulary.not_denials))

    @cached_property
    def _denials(self) -> set[NodeId]:
        return set(self._within(self._vocabulary.denials))

    def _within(self, phrases: frozenset[str]) -> Iterator[NodeId]:
        """The words of each place where the sentence has one of the phrases."""
        places: dict[str, list[Word]] = {}
        for word in self._syntax.words:
            for name in {word.form.lower(), word.lemma.lower()}:
                places.setdefault(name, []).append(word)
        for first, *rest in map(str.split, phrases):
            for word in places.get(first, ()):
                yield from map(node_of, self._match(word, rest))

    def _match(self, first: Word, rest: list[str]) -> list[Word]:
        found, reach = [first], 1
        for name in rest:
            if name == GAP:
                reach = _LONGEST_GAP
                continue
            following = self._syntax.words[found[-1].id : found[-1].id + reach]
            word = next((w for w in following if is_listed(w, frozenset([name]))), None)
            if word is None or self._opens_clause(word):
                return []
            found, reach = [*found, word], 1
        return found

    def _opens_clause(self, word: Word) -> bool:
        """The "que" of "ne mange que du pain" does not; that of "ne sait que Paul part" does."""
        if feature(word, "PronType") == "Rel":
            return True
        head = (word.head, 0)
        return universal(word.deprel) == "mark" and bool(
            self._syntax.children(head, *SUBJECTS, "expl")
        )
