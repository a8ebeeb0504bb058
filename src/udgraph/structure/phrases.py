"""The words of an argument, as its predicate sees them."""

from typing import NamedTuple

from udgraph.conllu import Edge, Graph, NodeId, Sentence, Word, universal
from udgraph.conllu.sentence import has_space_after
from udgraph.conllu.tree import children_of, subtree

_NEVER_WITHIN = frozenset({"cc", "orphan", "parataxis"})
_OF_THE_CLAUSE = frozenset(
    {"nsubj", "csubj", "cop", "aux", "mark", "advcl", "obl", "expl", "discourse", "ccomp", "conj"}
)
_GAP = "…"


class Phrase(NamedTuple):
    text: str
    span: tuple[int, int]
    marker: str


class Phrases:
    def __init__(self, sentence: Sentence, graph: Graph) -> None:
        self._words, self._graph = sentence.words, graph
        self._children = children_of(sentence)
        self._tokens = {w.id: (token, words) for token, words in sentence.tokens() for w in words}
        self._pairs = {edge[:2] for edge in graph.edges}

    def of(self, edge: Edge, is_clause: bool) -> Phrase:
        """The phrase under an edge's dependent. An edge from a node to itself is an attribute."""
        node = edge.dependent
        head = [] if node[1] else [self._words[node[0] - 1]]
        parts = self._remnants(node) if node[1] else self._children[node[0]]
        is_predicate = edge.head == node or any(universal(w.deprel) == "cop" for w in parts)
        words, markers = list(head), []
        for part in parts:
            relation, members = universal(part.deprel), subtree(part, self._children)
            if relation == ("mark" if is_clause else "case") and edge.head != node:
                markers += members
            elif node[1] or self._belongs(part, members, edge, is_predicate and not is_clause):
                words += members
        ids = sorted({word.id for word in words}) or [max(node[0], 1)]
        content = [n for n in ids if universal(self._words[n - 1].deprel) != "punct"] or ids
        ids = [n for n in ids if content[0] <= n <= content[-1] or self._closes(n, content, ids)]
        marker = " ".join(word.form for word in sorted(markers, key=lambda word: word.id))
        return Phrase(self._spell(ids), (ids[0], ids[-1]), marker)

    def _remnants(self, node: NodeId) -> list[Word]:
        below = (edge.dependent for edge in self._graph.outgoing(node) if not edge.dependent[1])
        words = (self._words[dependent[0] - 1] for dependent in below)
        return [w for w in words if ((w.head, 0), (w.id, 0)) not in self._pairs]

    def _belongs(self, part: Word, members: list[Word], edge: Edge, as_noun: bool) -> bool:
        relation, node = universal(part.deprel), (part.id, 0)
        if relation in _NEVER_WITHIN or (as_noun and relation in _OF_THE_CLAUSE):
            return False
        if as_noun and relation == "advmod" and self._precedes_noun_phrase(part):
            return False
        if relation == "conj" and (edge.head, node) in self._pairs:
            return False  # It is an argument in its own right.
        moved_to_gap = (edge.dependent, node) not in self._pairs and any(
            incoming.head[1] for incoming in self._graph.incoming(node)
        )
        return not moved_to_gap and all((word.id, 0) != edge.head for word in members)

    def _precedes_noun_phrase(self, adverb: Word) -> bool:
        """Whether an adverb modifies the clause, as in "is not a doctor", unlike "very tall"."""
        is_particle = adverb.upos == "PART" or "Neg" in adverb.feats
        return is_particle or abs(adverb.id - adverb.head) > 1

    def _closes(self, mark: int, content: list[int], ids: list[int]) -> bool:
        """Whether a mark at the edge is one of a pair, whose other half lies within."""
        if mark not in (content[0] - 1, content[-1] + 1):
            return False
        pair = next(
            (p for p in ("()", "[]", "“”", "«»", '""') if self._words[mark - 1].form in p), ""
        )
        inside = (self._words[n - 1].form for n in ids if content[0] < n < content[-1])
        return bool(pair) and sum(form in pair for form in inside) % 2 == 1

    def _spell(self, ids: list[int]) -> str:
        chosen, text, previous = set(ids), [], ids[0] - 1
        for number in ids:
            token, words = self._tokens[number]
            if number != previous + 1:
                text.append(f" {_GAP} ")
            previous = number
            if not all(word.id in chosen for word in words):
                text.append(self._words[number - 1].form + " ")
            elif number == words[-1].id:
                text.append(token.form + " " * has_space_after(token))
        return " ".join("".join(text).split())
