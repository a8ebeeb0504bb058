"""Who did what to whom: each predicate of an enhanced graph, with its arguments."""

from udgraph.conllu import NodeId, Sentence, check_tree, universal
from udgraph.conllu.graph import has_graph
from udgraph.conllu.nodes import format_id
from udgraph.conllu.ranges import word_ranges
from udgraph.enhancement.enhancer import enhance
from udgraph.files import StrPath
from udgraph.framing.arguments import graph_slots, outer_subjects, understood_slots
from udgraph.framing.factuality import Factuality
from udgraph.framing.phrases import ATTRIBUTE_LABEL, Speller, phrase_words, short_form
from udgraph.framing.quotations import Quotations
from udgraph.framing.records import Argument, Frame, Origin
from udgraph.framing.roles import COMPLEMENT, SUBJECT, is_passive, with_roles
from udgraph.framing.syntax import SUBJECTS, Slot, Syntax, conjunctions, lemma, node_of
from udgraph.framing.vocabulary import vocabulary_for
from udgraph.models.catalogue import UNIVERSAL

__all__ = ["Argument", "Frame", "frames", "origin_of"]

ATTRIBUTE = "attribute"
CONDITION = "condition"

_NO_CLAUSE = frozenset({"amod", "case", "mark", "fixed", "flat", "compound", "aux", "cop"})
_NOMINAL = frozenset({"nsubj", "obj", "obl", "nmod", "appos"})
_OF_NOUNS = frozenset({"det", "compound", "amod", "nummod"})
_CLAUSES = ("ccomp", "xcomp", "csubj", "advcl")


def frames(sentence: Sentence, profile: StrPath = UNIVERSAL) -> list[Frame]:
    """A sentence's frames. One that has only a basic tree is first enhanced with `profile`.

    The profile also names the language. With `universal`, `# lang` or the words themselves do.
    """
    check_tree(sentence)
    graph = sentence if has_graph(sentence) else enhance([sentence], profile)[0]
    return _FrameReader(graph, profile).frames()


def origin_of(sentence: Sentence) -> Origin:
    document = sentence.doc_id or sentence.comment("newdoc id")
    ranges = word_ranges(sentence)
    start, end = (ranges[0][0], ranges[-1][1]) if ranges[0] and ranges[-1] else (None, None)
    return Origin(document, sentence.sent_id, sentence.text, start, end)


class _FrameReader:
    def __init__(self, sentence: Sentence, profile: StrPath) -> None:
        self._syntax = syntax = Syntax(sentence, vocabulary_for(sentence, profile))
        self._speller, self._origin = Speller(sentence), origin_of(sentence)
        self._factuality, self._conjunctions = Factuality(syntax), conjunctions(syntax)
        self._slots: dict[NodeId, list[Slot]] = {}
        self._supposed: set[NodeId] = set()
        self._quotations = quotations = Quotations(syntax)
        for node in (*map(node_of, syntax.top_down), *map(node_of, sentence.empty_nodes)):
            if self._factuality.is_condition(node) or self._goes_on_supposing(node):
                self._supposed.add(node)
            if self._is_predicate(node):
                slots = quotations.completed(node, graph_slots(syntax, node))
                slots += understood_slots(
                    syntax, node, slots, is_passive(syntax, node), self._slots
                )
                self._slots[node] = slots

    def frames(self) -> list[Frame]:
        found = {node: self._frame(node) for node in self._slots}
        for node in self._slots:
            copulas = self._syntax.children(node, "cop")
            if copulas and outer_subjects(self._syntax, node):
                found[node_of(copulas[0])] = self._copulas_frame(node_of(copulas[0]), node)
        return [found[node] for node in sorted(found)]

    def _frame(self, node: NodeId) -> Frame:
        syntax, slots, factuality = self._syntax, self._slots[node], self._factuality
        word, passive = syntax.nodes[node], is_passive(syntax, node)
        roles = with_roles(syntax, node, slots, passive)
        copulas = [w for w in syntax.auxiliaries(node) if universal(w.deprel) == "cop"]
        copulas = copulas if word.upos != "VERB" else []
        if copulas and not node[1]:
            roles.append((ATTRIBUTE, Slot(ATTRIBUTE_LABEL, node)))
        edges = syntax.graph.outgoing(node)
        particles = [syntax.nodes[e.dependent] for e in edges if e.label == "compound:prt"]
        conditions = [(CONDITION, slot) for slot in factuality.conditions(node)]
        return Frame(
            format_id(node),
            " ".join(map(lemma, (word, *particles))),
            word.form,
            lemma(copulas[-1]) if copulas else "",
            factuality.is_negated(node, slots),
            passive,
            bool(node[1]),
            self._arguments(node, roles),
            factuality.modal(node),
            factuality.mood(node),
            self._arguments(node, conditions),
            node in self._supposed,
            self._conjunctions.get(node, "") if syntax.first_conjunct(node) in self._slots else "",
            *self._range(node),
            self._origin,
        )

    def _copulas_frame(self, copula: NodeId, clause: NodeId) -> Frame:
        """For "the aim is to win", in which no other word can be the predicate."""
        syntax, word = self._syntax, self._syntax.nodes[copula]
        subjects = [Slot(edge.label, edge.dependent) for edge in outer_subjects(syntax, clause)]
        markers = [mark for mark in syntax.markers(clause, "mark") if mark.id > copula[0]]
        outer = [slot.node for slot in subjects]
        words = [
            member
            for member in syntax.subtree(syntax.words[clause[0] - 1])
            if member.id > copula[0]
            and member not in markers
            and not any(syntax.is_within(node_of(member), subject) for subject in outer)
        ]
        roles = [(SUBJECT, slot) for slot in subjects]
        roles.append((COMPLEMENT, Slot("ccomp", clause, markers, inferred=True, words=words)))
        start, end = self._range(copula)
        return Frame(
            *(format_id(copula), lemma(word), word.form, "", False, False, False),
            self._arguments(clause, roles),
            hypothetical=clause in self._supposed,
            start=start,
            end=end,
            origin=self._origin,
        )

    def _range(self, node: NodeId) -> tuple[int | None, int | None]:
        word = self._syntax.word(node)
        return self._speller.spell([word])[2:] if word else (None, None)

    def _arguments(self, predicate: NodeId, roles: list[tuple[str, Slot]]) -> tuple[Argument, ...]:
        peers = frozenset(slot.node for _, slot in roles)
        arguments = (self._argument(predicate, role, slot, peers) for role, slot in roles)
        return tuple(sorted(arguments, key=lambda argument: argument.span))

    def _argument(
        self, predicate: NodeId, role: str, slot: Slot, peers: frozenset[NodeId]
    ) -> Argument:
        syntax, node = self._syntax, slot.node
        words = phrase_words(syntax, predicate, slot, peers)
        if slot.relation not in _CLAUSES:
            words = self._quotations.without_reporting(node, words)
        text, span, start, end = self._speller.spell(words, node[0])
        first = syntax.first_conjunct(node)
        partners = [first] if first != node else map(node_of, syntax.children(node, "conj"))
        return Argument(
            role,
            slot.label,
            format_id(node),
            syntax.nodes[node].form,
            text,
            span,
            " ".join(word.form for word in slot.markers),
            format_id(node) if slot.relation in _CLAUSES and node in self._slots else None,
            self._speller.spell(short_form(syntax, slot, words), node[0]).text,
            self._conjunctions.get(node, "") if peers.intersection(partners) else "",
            slot.inferred,
            start,
            end,
        )

    def _goes_on_supposing(self, node: NodeId) -> bool:
        word = self._syntax.word(node)
        if word is None or (word.head, 0) not in self._supposed:
            return False
        return universal(word.deprel) in ("ccomp", "xcomp", "conj")

    def _is_predicate(self, node: NodeId) -> bool:
        syntax = self._syntax
        relations = {universal(edge.label) for edge in syntax.graph.outgoing(node)}
        if node[1] or relations & {*SUBJECTS, "cop", "obj", "ccomp"}:
            return True
        if syntax.nodes[node].upos != "VERB":
            is_second_attribute = syntax.relation(node) == "conj" and any(
                universal(word.deprel) == "cop" for word in syntax.auxiliaries(node)
            )
            above = syntax.words[node[0] - 1].head, 0
            is_secondary = syntax.relation(node) == "xcomp" and self._slots.get(above)
            return bool(is_second_attribute or is_secondary)
        attachments = {universal(edge.label) for edge in syntax.graph.incoming(node)}
        attachments.add(syntax.relation(syntax.first_conjunct(node)))
        return not attachments & _NO_CLAUSE and not (
            attachments <= _NOMINAL and relations & _OF_NOUNS
        )
