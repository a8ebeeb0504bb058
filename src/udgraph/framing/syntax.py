"""A sentence's tree and graph as linked nodes, with the questions that every step asks of them.

What is asked of most words is worked out once, as the nodes are made: a word's relation, features,
lists, dependents and place in the tree. The other steps then only read attributes.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from operator import attrgetter

from udgraph.conllu import EmptyNode, NodeId, Sentence, Word, universal
from udgraph.conllu.graph import enhanced_edges, parse_dependency
from udgraph.conllu.nodes import feature_map, format_id
from udgraph.conllu.sentence import has_space_after
from udgraph.framing.vocabulary import GAP, ListName, Lists, Vocabulary, given_names, is_spelled

SUBJECTS = ("nsubj", "csubj")
COMPLEMENTS = ("ccomp", "xcomp", "csubj")
BY_ID = attrgetter("id")

_ROOT = Word(0, "_", head=0)
_FUNCTIONS = frozenset({"advmod", "aux", "cop", "cc", "mark", "compound", "flat", "fixed"})
_LONGEST_GAP = 8
_LONGEST_CITATION = 30
_CITATION = re.compile(r"\(\t[^()]+\t,\t[12][0-9]{3}[a-z]?\t\)(\t\.)?$")


class Features:
    """Those that frames ask about. One that a word lacks is the empty string."""

    def __init__(self, feats: str) -> None:
        value = feature_map(feats).get
        self.animacy = value("Animacy", "")
        self.case = value("Case", "")
        self.definite = value("Definite", "")
        self.degree = value("Degree", "")
        self.foreign = value("Foreign", "")
        self.gender = value("Gender", "")
        self.mood = value("Mood", "")
        self.number = value("Number", "")
        self.person = value("Person", "")
        self.polarity = value("Polarity", "")
        self.poss = value("Poss", "")
        self.pron_type = value("PronType", "")
        self.reflex = value("Reflex", "")
        self.tense = value("Tense", "")
        self.verb_form = value("VerbForm", "")
        self.verb_type = value("VerbType", "")
        self.voice = value("Voice", "")
        self.is_negative = "Neg" in (self.polarity, self.pron_type)
        self.subject_person = _agreement(feats, "Person")
        self.subject_number = _agreement(feats, "Number")


def _agreement(feats: str, name: str) -> str:
    """A feature such as `Person`. Of a verb that agrees with several arguments, the subject's."""
    features = feature_map(feats)
    value = features.get(name) or features.get(f"{name}[erg]") or features.get(f"{name}[abs]", "")
    return "" if "," in value else value


_features = lru_cache(maxsize=5000)(Features)


@lru_cache(maxsize=5000)
def _incoming(deps: str) -> tuple[tuple[NodeId, str, str], ...]:
    """The head, the label and the relation of each edge in a DEPS cell."""
    edges = []
    for head, label in dict.fromkeys(map(parse_dependency, deps.split("|") if deps != "_" else ())):
        if head is None:
            raise LookupError(deps)
        edges.append((head, label, universal(label)))
    return tuple(edges)


class SyntaxNode:
    """A word, an empty node, or the node 0 above the root. Its `Syntax` links it to the others."""

    __slots__ = """syntax word id decimal form lemma upos deprel relation features plain plain_lemma
    lists parent first children below rank end incoming outgoing governed auxiliaries
    _function_words _marker_phrase""".split()  # noqa: SIM905

    def __init__(self, syntax: "Syntax", word: Word | EmptyNode, number: int, decimal: int) -> None:
        self.syntax, self.word = syntax, word
        self.id, self.decimal = number, decimal
        """The empty node 5.1 has the `id` 5 and the `decimal` 1, and a word has the `decimal` 0."""
        self.form, self.upos, self.deprel = word.form, word.upos, word.deprel
        self.lemma = word.form.lower() if word.lemma == "_" else word.lemma
        self.relation = universal(word.deprel)
        """In the tree, and without subtypes."""
        self.features = _features(word.feats)
        self.plain, self.plain_lemma, self.lists, tests = syntax.look_up(word.form, word.lemma)
        if tests:
            self.lists |= {test.name for test in tests if test.passes(word)}

        self.parent = self
        """The node 0 is its own parent, and so is an empty node."""
        self.first = self
        """The first conjunct, if this is a later one."""
        self.children: list[SyntaxNode] = []
        self.below: dict[str, list[SyntaxNode]] = {}
        """The children by their relations."""
        self.rank = self.end = -1
        """Its subtree is this slice of `Syntax.top_down`."""

        self.incoming = _incoming(word.deps)
        self.outgoing: list[tuple[str, str, SyntaxNode]] = []
        """The label, the relation and the dependent of each edge of the graph."""
        self.governed: set[str] = set()
        """The relations of those edges."""
        self.auxiliaries: list[SyntaxNode] = []
        """With copulas. A conjunct that has none may share those of the first."""
        self._function_words: list[SyntaxNode] | None = None
        self._marker_phrase: str | None = None

    @property
    def key(self) -> NodeId:
        return self.id, self.decimal

    @property
    def name(self) -> str:
        """Its ID as a file spells it."""
        return format_id(self.key) if self.decimal else str(self.id)

    @property
    def subtree(self) -> list["SyntaxNode"]:
        return self.syntax.top_down[self.rank : self.end]

    @property
    def has_space_after(self) -> bool:
        return isinstance(self.word, Word) and has_space_after(self.word)

    def is_within(self, top: "SyntaxNode") -> bool:
        """Whether this word is `top` or lies below it in the tree."""
        return top.rank <= self.rank < top.end

    def has(self, *relations: str) -> bool:
        """Whether it has a child with one of these relations."""
        return not self.below.keys().isdisjoint(relations)

    def dependents(self, *relations: str) -> list["SyntaxNode"]:
        """In the tree, which leaves out those that a conjunct shares."""
        found = []
        for relation in relations:
            if relation in self.below:
                found += self.below[relation]
        if len(found) > 1:
            found.sort(key=BY_ID)
        return found

    def graph_dependents(self, *relations: str) -> list["SyntaxNode"]:
        """They are remembered, since every conjunct asks for those of the first."""
        if self.governed.isdisjoint(relations):
            return []
        known = self.syntax.graph_dependents
        if (key := (self, relations)) not in known:
            known[key] = [node for _, relation, node in self.outgoing if relation in relations]
        return known[key]

    def has_edge_from(self, head: "SyntaxNode") -> bool:
        return head.key in [key for key, _, _ in self.incoming]

    def late_dependents(self, *relations: str) -> list["SyntaxNode"]:
        """Those of a first conjunct that stand after the last: "stops and searches of cars"."""
        last = self.below["conj"][-1].id if "conj" in self.below else len(self.syntax.words)
        return [word for word in self.dependents(*relations) if word.id > last]

    @property
    def is_last_conjunct(self) -> bool:
        return self.first is not self and self in self.first.below.get("conj", ())[-1:]

    @property
    def lender(self) -> "SyntaxNode":
        """The conjunct whose auxiliaries this one shares, since it has none and no tense."""
        if self.first is self or (not self.decimal and self.features.verb_form == "Fin"):
            return self
        return self if self.has("aux", "cop", *SUBJECTS) else self.first

    @property
    def function_words(self) -> list["SyntaxNode"]:
        """The words that may inflect a predicate: auxiliaries, particles, adverbs and markers."""
        if self._function_words is None:
            self._function_words = found = []
            for _, relation, word in self.outgoing:
                if relation in _FUNCTIONS:
                    found.append(word)
            for word in found:
                if word.children:
                    found += _parts_of_function_word(word)
        return self._function_words

    @property
    def light_verbs(self) -> list["SyntaxNode"]:
        """As in Turkish "satın alındı", whose first word is the head and whose second inflects."""
        parts = self.below.get("compound")
        return [w for w in parts if w.id > self.id and w.features.tense] if parts else []

    @property
    def is_nonfinite(self) -> bool:
        forms = {self.features.verb_form}
        for word in self.auxiliaries:
            forms.add(word.features.verb_form)
        return "Fin" not in forms and forms != {""}

    def markers(self, *relations: str) -> list["SyntaxNode"]:
        """Its adpositions or subordinators, with the words that are fixed to them."""
        found = []
        for relation in relations:
            for part in self.below.get(relation, ()):
                if part.is_possessive or (part.deprel == "mark" and "inflections" in part.lists):
                    continue
                if part.children:
                    found += [word for word in part.subtree if word.relation != "punct"]
                else:
                    found.append(part)
        if len(found) > 1:
            found.sort(key=BY_ID)
        return found

    @property
    def marker_phrase(self) -> str:
        """What introduces a clause, or else its first conjunct, as the vocabulary lists it."""
        if self._marker_phrase is None:
            words = self.markers("mark", "case")
            if not words and self.first is not self:
                words = self.first.markers("mark", "case")
            self._marker_phrase = phrase(words) if words else ""
        return self._marker_phrase

    def lists_with_marker(self, clause: "SyntaxNode") -> Lists:
        """The lists that have this word together with a clause's marker, as in "stop from"."""
        if not (marker := clause.marker_phrase):
            return frozenset()
        lists_with = self.syntax.vocabulary.lists_with
        return lists_with(f"{self.plain_lemma} {marker}") | lists_with(f"{self.plain} {marker}")

    @property
    def modal_verb(self) -> "SyntaxNode | None":
        """The modal above a verb, in a treebank that makes a modal the head of its complement."""
        word = self.first
        if "modals" not in word.parent.lists or word.relation not in COMPLEMENTS:
            return None
        is_verbal = word.upos in ("VERB", "AUX") or "cop" in word.below
        return word.parent if is_verbal and word.parent.upos != "NOUN" else None

    @property
    def is_possessive(self) -> bool:
        """Such a particle is a part of its phrase, as in "at McDonald's", and marks no role."""
        return (
            self.upos == "PART"
            and self.deprel == "case"
            and self.id > self.parent.id
            and self.form[0] in "'’"
        )

    @property
    def is_verbal_object(self) -> bool:
        """Hindi, Turkish and Chinese trees may label a complement clause `obj`."""
        is_verbal = self.relation == "obj" and self.upos == "VERB"
        return is_verbal and not self.has("det", "amod", "nummod")

    @property
    def is_mislabelled_marker(self) -> bool:
        """A parser may take the "that" of "knew that she had paid" for what she paid."""
        return self.upos == "SCONJ" and self.deprel == "obj" and self.parent.relation in COMPLEMENTS

    @property
    def is_partner(self) -> bool:
        """The tree makes a conjunct of the "Gamble" of "Procter & Gamble", which is one name."""
        first = self.parent
        if self.deprel != "conj" or self.upos != "PROPN" or self.id != first.id + 2:
            return False
        is_firm = self.syntax.words[first.id].form == "&" and first.upos == "PROPN"
        return is_firm and not all(name.plain in given_names() for name in (first, self))


def _parts_of_function_word(word: SyntaxNode) -> list[SyntaxNode]:
    is_noun = word.relation in ("compound", "flat") and word.upos not in ("VERB", "AUX")
    if is_noun or word.relation == "advmod":
        return word.dependents("fixed")
    parts = word.dependents("fixed", "aux", "flat", "advmod")
    return parts + word.dependents("case", "mark") if word.relation in ("aux", "cop") else parts


class Slot:
    """An argument before it has a role or a text."""

    def __init__(
        self,
        label: str,
        node: SyntaxNode,
        markers: Sequence[SyntaxNode] = (),
        inferred: bool = False,
        words: Sequence[SyntaxNode] = (),
        graph_label: str = "",
        is_dropped: bool = False,
    ) -> None:
        self.label, self.relation, self.node = label, universal(label), node
        self.markers, self.inferred = markers, inferred
        self.words = words
        """Those of a quotation, which no subtree gives."""
        self.graph_label = graph_label
        """What the graph calls it, if `label` differs because the language's lists know better."""
        self.is_dropped = is_dropped
        """Whether it is a subject that is not spoken. Then `node` is the verb that agrees."""


class Syntax:
    """The nodes of a sentence whose tree has been checked. Call `unlink` when done with them."""

    def __init__(self, sentence: Sentence, vocabulary: Vocabulary) -> None:
        self.vocabulary, self.look_up = vocabulary, vocabulary.look_up
        self.graph_dependents: dict[tuple[SyntaxNode, tuple[str, ...]], list[SyntaxNode]] = {}
        self.top_down: list[SyntaxNode] = []
        """Each word, then all below it, so that a subtree is a slice."""
        try:
            self._by_id = [SyntaxNode(self, word, word.id, 0) for word in (_ROOT, *sentence.words)]
            self.words = self._by_id[1:]
            self.empty_nodes = [SyntaxNode(self, node, *node.id) for node in sentence.empty_nodes]
            self.nodes = self.words
            if self.empty_nodes:
                self.nodes = sorted([*self.words, *self.empty_nodes], key=attrgetter("key"))
            self._link_tree(sentence)
            self._link_graph()
        except LookupError:
            enhanced_edges(sentence)  # This names the edge that is malformed or has no head.
            raise
        (self.root,) = self._by_id[0].children
        self._rank()
        self.lists = lists_of(self.nodes)
        """Those that have any of its words. A step can skip a sentence that lacks its list."""
        self.citation = self._citation()
        """The ID from which the sentence is a source in brackets, such as "(Berman, 2009)."."""
        self.trailing_modals: dict[SyntaxNode, list[SyntaxNode]] = {}
        """By the predicate before it, each phrase that works as one modal, such as かもしれない."""
        self.within_modals: set[SyntaxNode] = set()
        """The words of those phrases. The tree may make a verb of one, but it is no event."""
        if "trailing_modals" in vocabulary.filled:
            self._find_trailing_modals()

    def _link_tree(self, sentence: Sentence) -> None:
        by_id = self._by_id
        for node, word in zip(self.words, sentence.words, strict=True):
            node.parent = parent = by_id[word.head]
            parent.children.append(node)
            relation = node.relation
            if relation == "conj":
                node.first = parent if parent.id else node
                relation = "dep" if node.is_partner else relation
            elif relation == "obj" and node.is_mislabelled_marker:
                relation = "mark"
            elif relation in ("aux", "cop"):
                parent.auxiliaries.append(node)
            if relation in parent.below:
                parent.below[relation].append(node)
            else:
                parent.below[relation] = [node]

    def _link_graph(self) -> None:
        by_id, empty = self._by_id, {node.key: node for node in self.empty_nodes}
        sharing = []
        for node in self.nodes:
            for key, label, relation in node.incoming:
                head = empty[key] if key[1] else by_id[key[0]]
                head.outgoing.append((label, relation, node))
                head.governed.add(relation)
                if relation in ("aux", "cop"):
                    sharing.append(head)
                elif node.decimal and relation == "conj" and node.first is node and any(key):
                    node.first = head
            if node.first is not node:
                sharing.append(node)
        for node in sharing:
            node.auxiliaries = node.auxiliaries or node.lender.graph_dependents("aux", "cop")

    def _rank(self) -> None:
        top_down, waiting = self.top_down, [self.root]
        while waiting:
            word = waiting.pop()
            word.rank = len(top_down)
            top_down.append(word)
            if word.children:
                waiting += word.children[::-1]
        for word in reversed(top_down):
            word.end = word.children[-1].end if word.children else word.rank + 1

    def unlink(self) -> None:
        """Break the cycles among the nodes, so that they are freed at once."""
        for node in (*self._by_id, *self.empty_nodes):
            del node.syntax, node.parent, node.first, node.outgoing

    def _citation(self) -> int:
        match = None
        if ")" in (self._by_id[-1].form, self._by_id[-2].form):
            match = _CITATION.search("\t".join(w.form for w in self.words[-_LONGEST_CITATION:]))
        return len(self.words) + 1 - (match[0].count("\t") + 1 if match else 0)

    def _find_trailing_modals(self) -> None:
        for words in sorted(self.find("trailing_modals"), key=len):
            before = self.words[max(words[0].id - 1 - _LONGEST_GAP, 0) : words[0].id - 1]
            hosts = (w for w in reversed(before) if w.upos not in ("AUX", "SCONJ", "PART", "ADP"))
            if host := next(hosts, None):
                self.trailing_modals[host] = words
        self.within_modals.update(*self.trailing_modals.values())

    def find(self, name: ListName) -> list[list[SyntaxNode]]:
        """The words of each place where the sentence has a phrase of a list."""
        phrases = self.vocabulary.phrases(name)
        return [
            found
            for word in self.words
            if word.plain in phrases or word.plain_lemma in phrases
            for first in dict.fromkeys((word.plain, word.plain_lemma))
            for rest in phrases.get(first, ())
            if (found := self._match(word, rest))
        ]

    def _match(self, first: SyntaxNode, rest: list[str]) -> list[SyntaxNode]:
        found, reach = [first], 1
        for pattern in rest:
            if pattern == GAP:
                reach = _LONGEST_GAP
                continue
            for word in self.words[found[-1].id : found[-1].id + reach]:
                if is_spelled(word.plain, word.plain_lemma, pattern):
                    break
            else:
                return []
            if reach > 1 and _opens_clause(word):
                return []
            found, reach = [*found, word], 1
        return found


def _opens_clause(word: SyntaxNode) -> bool:
    """The "que" of "ne mange que du pain" does not; that of "ne sait que Paul part" does."""
    is_subordinator = word.relation == "mark" and word.parent.has(*SUBJECTS, "expl")
    return is_subordinator or word.features.pron_type == "Rel"


def phrase(words: Iterable[SyntaxNode]) -> str:
    """Some words as the lists would spell them."""
    return " ".join([word.plain for word in words])


def lists_of(words: Iterable[SyntaxNode]) -> set[ListName]:
    """The lists that have any of these words."""
    found: set[ListName] = set()
    for word in words:
        if word.lists:
            found |= word.lists
    return found


def conjunctions(syntax: Syntax) -> dict[SyntaxNode, str]:
    """A conjunct without a conjunction has the next one: "or" for all of "A, B or C"."""
    found = {}
    for first in syntax.words:
        if "conj" in first.below:
            latest = ""
            for word in reversed(first.below["conj"]):
                latest = " ".join([cc.form.lower() for cc in word.markers("cc")]) or latest
                found[word] = " ".join([latest, *_negators(word)]).strip()
            found.setdefault(first, latest)
    return found


def _negators(node: SyntaxNode) -> list[str]:
    """As in "Ann but not Bob". For a predicate, `negated` says this."""
    if "advmod" not in node.below or node.upos not in ("NOUN", "PROPN", "PRON") or node.auxiliaries:
        return []
    return [
        word.form.lower()
        for word in node.below["advmod"]
        if word.features.polarity == "Neg" or "negators" in word.lists
    ]
