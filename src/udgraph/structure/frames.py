"""Who did what to whom: each predicate of an enhanced graph, with its arguments."""

from dataclasses import dataclass

from udgraph.conllu import EmptyNode, Graph, NodeId, Sentence, Word, check_tree, universal
from udgraph.conllu.graph import Edge, has_graph
from udgraph.conllu.nodes import feature_map, format_id
from udgraph.enhancement.enhancer import enhance
from udgraph.enhancement.profile import UNIVERSAL
from udgraph.files import StrPath
from udgraph.structure.phrases import Phrases
from udgraph.structure.roles import COMPLEMENT, INDIRECT_OBJECT, OBJECT, SUBJECT, role_of

ATTRIBUTE = "attribute"

_SUBJECTS = ("nsubj", "csubj")
_NEGATORS = frozenset({"not", "n't", "never", "nor", "neither"})
"""English treebanks long gave these no feature."""
_NO_CLAUSE = frozenset({"amod", "case", "mark", "fixed", "flat", "compound", "aux", "cop"})


@dataclass(frozen=True)
class Argument:
    """A phrase or a clause that fills one role of a predicate."""

    role: str
    """`subject`, `object`, `indirect_object`, `complement`, `oblique` or `attribute`."""
    relation: str
    head: str
    """The ID of its head, such as `"4"`."""
    head_form: str
    text: str
    span: tuple[int, int]
    """The IDs of its first and last word."""
    marker: str
    """Its adposition or subordinator, which `text` leaves out."""
    frame: str | None
    """For a clause, the `id` of its own frame."""


@dataclass(frozen=True)
class Frame:
    """A predicate with its arguments, whose roles are those of the active voice."""

    id: str
    """The ID of the predicate's node: `"4"`, or `"7.1"` if it is elided."""
    predicate: str
    """Its lemma, with any particle."""
    form: str
    copula: str
    negated: bool
    passive: bool
    elided: bool
    arguments: tuple[Argument, ...]


def frames(sentence: Sentence, profile: StrPath = UNIVERSAL) -> list[Frame]:
    """A sentence's frames. One that has only a basic tree is first enhanced with `profile`."""
    check_tree(sentence)
    reader = _FrameReader(sentence if has_graph(sentence) else enhance([sentence], profile)[0])
    return [reader.frame(node) for node in reader.predicates]


class _FrameReader:
    def __init__(self, sentence: Sentence) -> None:
        self._graph = Graph.of(sentence)
        self._nodes = dict(sentence.nodes())
        self._phrases = Phrases(sentence, self._graph)
        self.predicates = dict.fromkeys(filter(self._is_predicate, self._nodes))

    def frame(self, node: NodeId) -> Frame:
        word, passive = self._nodes[node], self._is_passive(node)
        edges = [edge for edge in self._graph.outgoing(node) if role_of(edge.label)]
        has_object = any(universal(edge.label) == "obj" for edge in edges)
        arguments = [self._argument(edge, _role(edge.label, passive, has_object)) for edge in edges]
        copulas = self._own_or_shared(node, "cop") if word.upos != "VERB" else []
        if copulas and not node[1]:
            arguments.append(self._argument(Edge(node, node, "cop"), ATTRIBUTE))
        particles = [e.dependent for e in self._graph.outgoing(node) if e.label == "compound:prt"]
        return Frame(
            format_id(node),
            " ".join(_lemma(self._nodes[part]) for part in (node, *particles)),
            word.form,
            _lemma(copulas[0]) if copulas else "",
            self._is_negated(node),
            passive,
            bool(node[1]),
            tuple(sorted(arguments, key=lambda argument: argument.span)),
        )

    def _argument(self, edge: Edge, role: str) -> Argument:
        node = edge.dependent
        is_clause = role == COMPLEMENT or universal(edge.label) == "csubj"
        phrase = self._phrases.of(edge, is_clause)
        frame = format_id(node) if is_clause and node in self.predicates else None
        return Argument(role, edge.label, format_id(node), self._nodes[node].form, *phrase, frame)

    def _is_predicate(self, node: NodeId) -> bool:
        relations = {universal(edge.label) for edge in self._graph.outgoing(node)}
        if node[1] or relations & {*_SUBJECTS, "cop", "obj", "ccomp"}:
            return True
        attachments = {universal(edge.label) for edge in self._graph.incoming(node)}
        return self._nodes[node].upos == "VERB" and not attachments & _NO_CLAUSE

    def _dependents(self, node: NodeId, *relations: str) -> list[Word | EmptyNode]:
        edges = self._graph.outgoing(node)
        return [self._nodes[e.dependent] for e in edges if universal(e.label) in relations]

    def _first_conjunct(self, node: NodeId) -> NodeId | None:
        """The conjunct whose auxiliaries this one shares, having none and no tense of its own."""
        is_finite = not node[1] and "VerbForm=Fin" in self._nodes[node].feats
        if is_finite or self._dependents(node, "aux", "cop"):
            return None
        return next(
            (e.head for e in self._graph.incoming(node) if universal(e.label) == "conj"), None
        )

    def _own_or_shared(self, node: NodeId, relation: str) -> list[Word | EmptyNode]:
        return self._dependents(self._first_conjunct(node) or node, relation)

    def _is_passive(self, node: NodeId) -> bool:
        labels = (edge.label.split(":") for edge in self._graph.outgoing(node))
        return any("pass" in parts for parts in labels) or "Voice=Pass" in self._nodes[node].feats

    def _is_negated(self, node: NodeId) -> bool:
        words = [self._nodes[node], *self._dependents(node, "advmod", "aux", "cop", "cc")]
        first = self._first_conjunct(node)
        if first and not node[1] and self._dependents(first, "aux", "cop"):
            # "did not sing or dance" denies both; "is not rich but poor" only the first.
            contrast = any(_lemma(word) == "but" for word in self._dependents(node, "cc"))
            words += [] if contrast else self._dependents(first, "advmod", "aux", "cop")
        return any(map(_negates, words))


def _role(label: str, passive: bool, has_object: bool) -> str:
    role = role_of(label)
    if universal(label) in _SUBJECTS and (role != SUBJECT or (passive and "outer" not in label)):
        return INDIRECT_OBJECT if has_object else OBJECT
    return role


def _negates(word: Word | EmptyNode) -> bool:
    feats = feature_map(word.feats)
    is_negative_adverb = word.upos == "ADV" and feats.get("PronType") == "Neg"
    return feats.get("Polarity") == "Neg" or is_negative_adverb or _lemma(word) in _NEGATORS


def _lemma(word: Word | EmptyNode) -> str:
    return word.form.lower() if word.lemma == "_" else word.lemma
