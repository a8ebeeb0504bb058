"""A sentence's tree and graph, with the questions that every step of framing asks of them."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from udgraph.conllu import EmptyNode, Graph, NodeId, Sentence, Word, universal
from udgraph.conllu.nodes import feature_map
from udgraph.conllu.tree import children_of
from udgraph.framing.vocabulary import GAP, Vocabulary, WordSet, given_names, is_spelled, plain

SUBJECTS = ("nsubj", "csubj")
COMPLEMENTS = ("ccomp", "xcomp", "csubj")

SyntaxNode = Word | EmptyNode

_FUNCTIONS = ("advmod", "aux", "cop", "cc", "mark", "compound", "flat", "fixed")
_LONGEST_GAP = 8
_LONGEST_CITATION = 30
_CITATION = re.compile(r"\(\t[^()]+\t,\t[12][0-9]{3}[a-z]?\t\)(\t\.)?$")


class Slot(NamedTuple):
    """An argument before it has a role or a text."""

    label: str
    node: NodeId
    markers: Sequence[Word] = ()
    inferred: bool = False
    words: Sequence[Word] = ()
    """Those of a quotation, which no subtree gives."""
    graph_label: str = ""
    """What the graph calls it, if `label` differs because the language's lists know better."""
    is_dropped: bool = False
    """Whether it is a subject that is not spoken. Then `node` is the verb that agrees with it."""

    @property
    def relation(self) -> str:
        return universal(self.label)


class Syntax:
    def __init__(self, sentence: Sentence, vocabulary: Vocabulary) -> None:
        self.words, self.vocabulary = sentence.words, vocabulary
        self.graph, self.nodes = Graph.of(sentence), dict(sentence.nodes())
        self.all_children = children_of(sentence)
        self._by_relation: dict[NodeId, dict[str, list[Word]]] = {}
        for word in self.words:
            relations = self._by_relation.setdefault((word.head, 0), {})
            relations.setdefault(self._relation_of(word), []).append(word)
        self._function_words: dict[NodeId, list[SyntaxNode]] = {}
        self._dependents: dict[tuple[NodeId, tuple[str, ...]], list[SyntaxNode]] = {}
        self.pairs = {edge[:2] for edge in self.graph.edges}
        self.top_down: list[Word] = []
        """Each word, then all below it, so that a subtree is a slice."""
        waiting = list(self.all_children[0])
        while waiting:
            self.top_down.append(word := waiting.pop())
            waiting += reversed(self.all_children[word.id])
        self._ranks = {word.id: rank for rank, word in enumerate(self.top_down)}
        self._sizes = [1] * len(self.all_children)
        for word in reversed(self.top_down):
            self._sizes[word.head] += self._sizes[word.id]

    def _relation_of(self, word: Word) -> str:
        if self.is_mislabelled_marker(word):
            return "mark"
        return "dep" if self.is_partner(word) else universal(word.deprel)

    def is_partner(self, word: Word) -> bool:
        """The tree makes a conjunct of the "Gamble" of "Procter & Gamble", which is one name."""
        if word.upos != "PROPN" or word.deprel != "conj" or word.id != word.head + 2:
            return False
        first, link = self.words[word.head - 1 : word.id - 1]
        are_people = all(plain(name.form) in given_names() for name in (first, word))
        return link.form == "&" and first.upos == "PROPN" and not are_people

    @cached_property
    def citation(self) -> int:
        """The ID from which the sentence is a source in brackets, such as "(Berman, 2009)."."""
        forms = [word.form for word in self.words[-_LONGEST_CITATION:]]
        match = _CITATION.search("\t".join(forms))
        return len(self.words) + 1 - (match[0].count("\t") + 1 if match else 0)

    def is_mislabelled_marker(self, word: Word) -> bool:
        """A parser may take the "that" of "knew that she had paid" for what she paid."""
        is_object = word.upos == "SCONJ" and word.deprel == "obj"
        return is_object and universal(self.words[word.head - 1].deprel) in COMPLEMENTS

    def is_verbal_object(self, word: Word) -> bool:
        """Hindi, Turkish and Chinese trees may label a complement clause `obj`."""
        is_noun = self.children(node_of(word), "det", "amod", "nummod")
        return word.upos == "VERB" and universal(word.deprel) == "obj" and not is_noun

    def subtree(self, word: Word) -> list[Word]:
        rank = self._ranks[word.id]
        return self.top_down[rank : rank + self._sizes[word.id]]

    def is_within(self, node: NodeId, top: NodeId) -> bool:
        """Whether a word is `top` or lies below it in the tree."""
        if node[1] or top[1]:
            return False
        return 0 <= self._ranks[node[0]] - self._ranks[top[0]] < self._sizes[top[0]]

    def word(self, node: NodeId) -> Word | None:
        return None if node[1] else self.words[node[0] - 1]

    def relation(self, node: NodeId) -> str:
        """In the tree, and without subtypes."""
        return universal(self.nodes[node].deprel)

    def children(self, node: NodeId, *relations: str) -> list[Word]:
        """Dependents in the tree, which leaves out those that a conjunct shares."""
        by_relation = self._by_relation.get(node)
        if not by_relation or by_relation.keys().isdisjoint(relations):
            return []
        found = [word for name in relations if name in by_relation for word in by_relation[name]]
        return sorted(found, key=attrgetter("id")) if len(found) > 1 else found

    def dependents(self, node: NodeId, *relations: str) -> list[SyntaxNode]:
        """In the graph. They are remembered, since every conjunct asks for those of the first."""
        if (key := (node, relations)) not in self._dependents:
            edges = (e for e in self.graph.outgoing(node) if universal(e.label) in relations)
            self._dependents[key] = [self.nodes[edge.dependent] for edge in edges]
        return self._dependents[key]

    def function_words(self, node: NodeId) -> list[SyntaxNode]:
        """The words that may inflect a predicate: auxiliaries, particles, adverbs and markers."""
        if node not in self._function_words:
            self._function_words[node] = found = list(self.dependents(node, *_FUNCTIONS))
            for word in found:
                relation, below = universal(word.deprel), node_of(word)
                parts = ("fixed",) if relation == "advmod" else ("fixed", "aux", "flat", "advmod")
                is_noun = relation in ("compound", "flat") and word.upos not in ("VERB", "AUX")
                found += self.children(below, *(("fixed",) if is_noun else parts))
                if relation in ("aux", "cop"):
                    found += self.children(below, "case", "mark")
        return self._function_words[node]

    def first_conjunct(self, node: NodeId) -> NodeId:
        """The node itself, unless it is a later conjunct."""
        if word := self.word(node):
            return (word.head, 0) if word.head and universal(word.deprel) == "conj" else node
        edges = self.graph.incoming(node)
        return next((e.head for e in edges if universal(e.label) == "conj" and any(e.head)), node)

    def late_dependents(self, node: NodeId, *relations: str) -> list[Word]:
        """Those of a first conjunct that stand after the last: "stops and searches of cars"."""
        last = max((word.id for word in self.children(node, "conj")[-1:]), default=len(self.words))
        return [word for word in self.children(node, *relations) if word.id > last]

    def is_last_conjunct(self, node: NodeId) -> bool:
        first = self.first_conjunct(node)
        return first != node and [node] == [node_of(w) for w in self.children(first, "conj")[-1:]]

    def lender(self, node: NodeId) -> NodeId:
        """The conjunct whose auxiliaries this one shares, since it has none and no tense."""
        is_finite = not node[1] and feature(self.nodes[node], "VerbForm") == "Fin"
        if is_finite or self.children(node, "aux", "cop", *SUBJECTS):
            return node
        return self.first_conjunct(node)

    def auxiliaries(self, node: NodeId) -> list[SyntaxNode]:
        return [*self.children(node, "aux", "cop")] or self.dependents(
            self.lender(node), "aux", "cop"
        )

    def light_verbs(self, node: NodeId) -> list[Word]:
        """As in Turkish "satın alındı", whose first word is the head and whose second inflects."""
        parts = self.children(node, "compound")
        return [word for word in parts if word.id > node[0] and feature(word, "Tense")]

    def is_nonfinite(self, node: NodeId) -> bool:
        forms = {feature(word, "VerbForm") for word in (self.nodes[node], *self.auxiliaries(node))}
        return "Fin" not in forms and forms != {""}

    def markers(self, node: NodeId, *relations: str) -> list[Word]:
        """Its adpositions or subordinators, with the words that are fixed to them."""
        if not (heads := self.children(node, *relations)):
            return []
        endings = self.vocabulary.inflections
        parts = (
            part
            for part in heads
            if not is_possessive(part) and not (part.deprel == "mark" and part in endings)
        )
        words = (word for part in parts for word in self.subtree(part))
        return sorted((w for w in words if universal(w.deprel) != "punct"), key=lambda w: w.id)

    def marker_phrase(self, node: NodeId) -> str:
        """What introduces a clause, or else its first conjunct, as the vocabulary lists it."""
        words = self.markers(node, "mark", "case")
        return phrase(words or self.markers(self.first_conjunct(node), "mark", "case"))

    def governs(self, governor: SyntaxNode, clause: NodeId, verbs: WordSet) -> bool:
        """Whether a list has the governor together with the clause's marker, as in "stop from"."""
        marker = self.marker_phrase(clause)
        names = plain(governor.lemma), plain(governor.form)
        return bool(marker) and any(f"{name} {marker}" in verbs for name in names)

    def find(self, phrases: WordSet) -> Iterator[list[Word]]:
        """The words of each place where the sentence has one of the phrases."""
        for name in self._places.keys() & phrases.phrases.keys():
            for word in self._places[name]:
                yield from filter(None, (self._match(word, rest) for rest in phrases.phrases[name]))

    @cached_property
    def _places(self) -> dict[str, list[Word]]:
        places: dict[str, list[Word]] = {}
        for word in self.words:
            for name in {plain(word.form), plain(word.lemma)}:
                places.setdefault(name, []).append(word)
        return places

    def _match(self, first: Word, rest: list[str]) -> list[Word]:
        found, reach = [first], 1
        for pattern in rest:
            if pattern == GAP:
                reach = _LONGEST_GAP
                continue
            following = self.words[found[-1].id : found[-1].id + reach]
            word = next((word for word in following if is_spelled(word, pattern)), None)
            if word is None or (reach > 1 and self._opens_clause(word)):
                return []
            found, reach = [*found, word], 1
        return found

    def _opens_clause(self, word: Word) -> bool:
        """The "que" of "ne mange que du pain" does not; that of "ne sait que Paul part" does."""
        if feature(word, "PronType") == "Rel":
            return True
        has_subject = bool(self.children((word.head, 0), *SUBJECTS, "expl"))
        return universal(word.deprel) == "mark" and has_subject

    @cached_property
    def trailing_modals(self) -> dict[NodeId, list[Word]]:
        """By the predicate before it, each phrase that works as one modal, such as かもしれない."""
        found: dict[NodeId, list[Word]] = {}
        for words in sorted(self.find(self.vocabulary.trailing_modals), key=len):
            before = self.words[max(words[0].id - 1 - _LONGEST_GAP, 0) : words[0].id - 1]
            hosts = (w for w in reversed(before) if w.upos not in ("AUX", "SCONJ", "PART", "ADP"))
            if host := next(hosts, None):
                found[node_of(host)] = words
        return found

    @cached_property
    def within_modals(self) -> set[NodeId]:
        """The words of those phrases. The tree may make a verb of one, but it is no event."""
        return {node_of(word) for words in self.trailing_modals.values() for word in words}

    def modal_verb(self, node: NodeId) -> Word | None:
        """The modal above a verb, in a treebank that makes a modal the head of its complement."""
        word = self.word(self.first_conjunct(node))
        if word is None or not word.head or universal(word.deprel) not in COMPLEMENTS:
            return None
        above = self.words[word.head - 1]
        is_verbal = word.upos in ("VERB", "AUX") or bool(self.children(node_of(word), "cop"))
        is_modal = above.upos != "NOUN" and above in self.vocabulary.modals
        return above if is_verbal and is_modal else None


def node_of(word: SyntaxNode) -> NodeId:
    return (word.id, 0) if isinstance(word, Word) else word.id


def feature(word: SyntaxNode, name: str) -> str:
    return feature_map(word.feats).get(name, "")


def lemma(word: SyntaxNode) -> str:
    return word.form.lower() if word.lemma == "_" else word.lemma


def is_possessive(word: Word) -> bool:
    """Such a particle is a part of its phrase, as in "at McDonald's", and marks no role."""
    return (
        word.deprel == "case"
        and word.upos == "PART"
        and word.id > word.head
        and word.form[0] in "'’"
    )


def phrase(words: Sequence[Word]) -> str:
    """Some words as the lists would spell them."""
    return " ".join([plain(word.form) for word in words])


def conjunctions(syntax: Syntax) -> dict[NodeId, str]:
    """A conjunct without a conjunction has the next one: "or" for all of "A, B or C"."""
    found = {}
    for first in syntax.words:
        later, latest = syntax.children(node_of(first), "conj"), ""
        for word in reversed(later):
            node = node_of(word)
            latest = " ".join(cc.form.lower() for cc in syntax.markers(node, "cc")) or latest
            found[node] = " ".join([latest, *_negators(syntax, node)]).strip()
        if later:
            found.setdefault(node_of(first), latest)
    return found


def _negators(syntax: Syntax, node: NodeId) -> list[str]:
    """As in "Ann but not Bob". For a predicate, `negated` says this."""
    if syntax.nodes[node].upos not in ("NOUN", "PROPN", "PRON") or syntax.auxiliaries(node):
        return []
    return [
        word.form.lower()
        for word in syntax.children(node, "advmod")
        if feature(word, "Polarity") == "Neg" or word in syntax.vocabulary.negators
    ]
