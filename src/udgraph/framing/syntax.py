"""A sentence's tree and graph, with the questions that every step of framing asks of them."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from udgraph.conllu import EmptyNode, Graph, NodeId, Sentence, Word, universal
from udgraph.conllu.nodes import feature_map
from udgraph.conllu.tree import children_of
from udgraph.framing.vocabulary import Vocabulary

SUBJECTS = ("nsubj", "csubj")

SyntaxNode = Word | EmptyNode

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

    @property
    def relation(self) -> str:
        return universal(self.label)


class Syntax:
    def __init__(self, sentence: Sentence, vocabulary: Vocabulary) -> None:
        self.words, self.vocabulary = sentence.words, vocabulary
        self.graph, self.nodes = Graph.of(sentence), dict(sentence.nodes())
        self.all_children = children_of(sentence)
        self._by_relation: dict[tuple[NodeId, str], list[Word]] = {}
        for word in self.words:
            self._by_relation.setdefault(((word.head, 0), universal(word.deprel)), []).append(word)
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

    @cached_property
    def citation(self) -> int:
        """The ID from which the sentence is a source in brackets, such as "(Berman, 2009)."."""
        forms = [word.form for word in self.words[-_LONGEST_CITATION:]]
        match = _CITATION.search("\t".join(forms))
        return len(self.words) + 1 - (match[0].count("\t") + 1 if match else 0)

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
        found = [words for name in relations if (words := self._by_relation.get((node, name)))]
        return sorted(chain(*found), key=lambda word: word.id) if found[1:] else list(*found)

    def dependents(self, node: NodeId, *relations: str) -> list[SyntaxNode]:
        """In the graph. They are remembered, since every conjunct asks for those of the first."""
        if (key := (node, relations)) not in self._dependents:
            edges = (e for e in self.graph.outgoing(node) if universal(e.label) in relations)
            self._dependents[key] = [self.nodes[edge.dependent] for edge in edges]
        return self._dependents[key]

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
        """The conjunct whose auxiliaries this one shares, having none and no tense of its own."""
        is_finite = not node[1] and feature(self.nodes[node], "VerbForm") == "Fin"
        if is_finite or self.children(node, "aux", "cop", *SUBJECTS):
            return node
        return self.first_conjunct(node)

    def auxiliaries(self, node: NodeId) -> list[SyntaxNode]:
        return [*self.children(node, "aux", "cop")] or self.dependents(
            self.lender(node), "aux", "cop"
        )

    def is_nonfinite(self, node: NodeId) -> bool:
        forms = {feature(word, "VerbForm") for word in (self.nodes[node], *self.auxiliaries(node))}
        return "Fin" not in forms and forms != {""}

    def markers(self, node: NodeId, *relations: str) -> list[Word]:
        """Its adpositions or subordinators, with the words that are fixed to them."""
        parts = (part for part in self.children(node, *relations) if not is_possessive(part))
        words = (word for part in parts for word in self.subtree(part))
        return sorted((w for w in words if universal(w.deprel) != "punct"), key=lambda w: w.id)

    def marker_phrase(self, node: NodeId) -> str:
        """What introduces a clause, or else its first conjunct, as the vocabulary lists it."""
        words = self.markers(node, "mark", "case")
        words = words or self.markers(self.first_conjunct(node), "mark", "case")
        return " ".join(word.form.lower() for word in words)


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


def is_listed(word: SyntaxNode, words: frozenset[str]) -> bool:
    return word.lemma.lower() in words or word.form.lower().replace("’", "'") in words


def conjunctions(syntax: Syntax) -> dict[NodeId, str]:
    """A conjunct without one of its own has the next: "or" for all of "A, B or C"."""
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
    """As in "Ann but not Bob". A predicate's negation has a field of its own."""
    if syntax.nodes[node].upos not in ("NOUN", "PROPN", "PRON") or syntax.auxiliaries(node):
        return []
    return [
        word.form.lower()
        for word in syntax.children(node, "advmod")
        if feature(word, "Polarity") == "Neg" or is_listed(word, syntax.vocabulary.negators)
    ]
