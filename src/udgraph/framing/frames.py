"""Who did what to whom: each predicate of an enhanced graph, with its arguments.

`read_sentence` finds all that one sentence says. `link` then adds what needs the sentences around
it: who a pronoun stands for, and who speaks in a quotation of several sentences.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import tee
from typing import Any

from udgraph.conllu import NodeId, Sentence, Word, check_tree, universal
from udgraph.conllu.graph import has_graph
from udgraph.conllu.nodes import format_id
from udgraph.conllu.reader import sentences_in
from udgraph.files import StrPath
from udgraph.framing.arguments import agreement, graph_slots, outer_subjects, with_understood
from udgraph.framing.clauses import Clauses
from udgraph.framing.factuality import Claim, Claims, Predicate
from udgraph.framing.linking import Reading, Speech, link
from udgraph.framing.names import name_words
from udgraph.framing.phrases import ATTRIBUTE_LABEL, Speller, phrase_words, short_form
from udgraph.framing.quotations import Quotations
from udgraph.framing.records import OPEN, Argument, Frame, Origin
from udgraph.framing.referents import mentions_of
from udgraph.framing.roles import COMPLEMENT, SUBJECT, is_passive, relabelled, with_roles
from udgraph.framing.syntax import (
    COMPLEMENTS,
    SUBJECTS,
    Slot,
    Syntax,
    conjunctions,
    feature,
    lemma,
    node_of,
)
from udgraph.framing.vocabulary import (
    Vocabulary,
    VocabularyChooser,
    named_language,
)
from udgraph.models.catalogue import UNIVERSAL, profile_folder
from udgraph.models.choice import language_profile
from udgraph.models.manifest import Manifest
from udgraph.parallel import batched

ATTRIBUTE = "attribute"
CONDITION = "condition"

_BATCH_WORDS = 8000
_NO_CLAUSE = frozenset({"amod", "case", "mark", "fixed", "flat", "compound", "aux", "cop"})
_NOMINAL = frozenset({"nsubj", "obj", "obl", "nmod", "appos"})
_OF_NOUNS = frozenset({"det", "compound", "amod", "nummod"})
_OF_PREDICATES = frozenset({*SUBJECTS, "cop", "obj", "ccomp"})
_MAIN = ("root", "parataxis", "ccomp")
_CLAUSES = (*COMPLEMENTS, "advcl")


def frames(
    sentence: Sentence | Iterable[Sentence] | StrPath, profile: StrPath = UNIVERSAL
) -> list[Frame]:
    """The frames of a sentence, or of all the sentences of a document or a file.

    Only with the whole document can `referent` name someone from another sentence. A sentence that
    has only a basic tree is first enhanced with `profile`, which also names the language. With
    `universal`, each sentence's `# lang` does, or else its words.
    """
    sentences = [sentence] if isinstance(sentence, Sentence) else sentence
    return [frame for _, found in iter_frames(sentences, profile) for frame in found]


def iter_frames(
    sentences: Iterable[Sentence] | StrPath, profile: StrPath = UNIVERSAL
) -> Iterator[tuple[Sentence, list[Frame]]]:
    """Each sentence with its frames, as `frames` finds them, in memory that does not grow.

    A new document starts at `# newdoc`, and wherever `doc_id` or the file changes.
    """
    given, trees = tee(sentences_in(sentences, "sentences"))
    vocabulary = VocabularyChooser(profile)
    graphs = _with_graphs(trees, profile)
    readings = (_SentenceReader(graph, vocabulary(graph)).read() for graph in graphs)
    return zip(given, link(readings), strict=True)


def read_sentence(sentence: Sentence, profile: StrPath = UNIVERSAL) -> Reading:
    """All that `link` needs of a sentence, for a caller that reads sentences in other processes."""
    (graph,) = _with_graphs([sentence], profile)
    return _SentenceReader(graph, VocabularyChooser(profile)(graph)).read()


def origin_of(sentence: Sentence) -> Origin:
    return _origin(sentence, Speller(sentence))


def _origin(sentence: Sentence, speller: Speller) -> Origin:
    page = sentence.comment("page") or ""
    return Origin(
        sentence.doc_id or sentence.comment("newdoc id"),
        sentence.sent_id,
        sentence.text,
        *speller.offsets(1, len(sentence.words)),
        int(page) if page.isdecimal() and len(page) < 10 else None,
        sentence.comment("time"),
        sentence.fields,
    )


def _with_graphs(sentences: Iterable[Sentence], profile: StrPath) -> Iterator[Sentence]:
    """The sentences, with an enhanced copy in place of each that has only a tree."""
    for batch in batched(sentences, lambda sentence: len(sentence.words), _BATCH_WORDS):
        trees: dict[StrPath, list[Sentence]] = defaultdict(list)
        for index, sentence in enumerate(batch):
            check_tree(sentence)
            if not has_graph(sentence):
                batch[index] = tree = sentence.copy()
                language = named_language(tree) if profile == UNIVERSAL else None
                trees[_unasked_profile(language) if language else profile].append(tree)
        for name, group in trees.items():
            from udgraph.enhancement.enhancer import with_graphs  # Most input needs no NumPy.

            list(with_graphs(group, name))
        yield from batch


@cache
def _unasked_profile(language: str) -> str:
    """A language's profile, unless its licence is one that the user should choose knowingly."""
    name = language_profile(language)
    return UNIVERSAL if Manifest.read(profile_folder(name), "profile").non_commercial else name


class _SentenceReader:
    def __init__(self, sentence: Sentence, vocabulary: Vocabulary) -> None:
        self._sentence, self._syntax = sentence, Syntax(sentence, vocabulary)
        syntax = self._syntax
        self._speller, self._quotations = Speller(sentence), Quotations(syntax)
        self._origin = _origin(sentence, self._speller)
        self._clauses, self._conjunctions = Clauses(syntax, self._quotations), conjunctions(syntax)
        self._slots: dict[NodeId, list[Slot]] = {}
        self._predicates: dict[NodeId, Predicate] = {}
        for node in (*map(node_of, syntax.top_down), *map(node_of, sentence.empty_nodes)):
            if self._is_predicate(node):
                self._predicates[node] = self._predicate(node)
        self._claims = Claims(syntax, self._clauses, self._quotations, self._predicates)

    def read(self) -> Reading:
        syntax, found = self._syntax, {}
        for node in self._predicates:
            claim = self._claims[node]
            if node not in syntax.within_modals:
                found[node] = self._frame(node, claim), self._speech(node, claim)
            copulas = syntax.children(node, "cop")
            if copulas and outer_subjects(syntax, node):
                copula, claim = node_of(copulas[0]), self._claims.of_outer_clause(node)
                found[copula] = self._copulas_frame(copula, node, claim), self._speech(node, claim)
        slots = (slot for slots in self._slots.values() for slot in slots)
        dropped = sorted({slot.node[0] for slot in slots if slot.is_dropped and not slot.node[1]})
        sentence = self._sentence
        speakers = {speech.speaker for _, speech in found.values() if speech.is_quoted}
        mentions = [
            mention._replace(
                is_quoted=self._quotations.stretch_of(mention.id) is not None,
                is_speaker=mention.id in speakers,
            )
            for mention in mentions_of(
                syntax, self._speller, [syntax.words[n - 1] for n in dropped]
            )
        ]
        return Reading(
            [found[node] for node in sorted(found)],
            mentions,
            (sentence.source, self._origin.doc_id),
            any(line[1:].lstrip().startswith("newdoc") for line in sentence.comments),
            sentence.starts_paragraph,
            self._quotations.ends_earlier,
            self._quotations.runs_on,
            len(sentence.words),
        )

    def _predicate(self, node: NodeId) -> Predicate:
        syntax, clauses, passive = self._syntax, self._clauses, is_passive(self._syntax, node)
        slots = self._quotations.completed(node, graph_slots(syntax, node))
        slots = relabelled(syntax, node, slots, passive)
        self._slots[node] = slots = with_understood(syntax, node, slots, passive, self._slots)
        return Predicate(
            with_roles(syntax, node, slots, passive),
            passive,
            clauses.is_negated(node, slots),
            clauses.modal(node),
            clauses.mood(node),
            clauses.conditions(node),
        )

    def _is_predicate(self, node: NodeId) -> bool:
        syntax = self._syntax
        relations = {universal(edge.label) for edge in syntax.graph.outgoing(node)}
        if node[1] or relations & _OF_PREDICATES:
            return True
        if syntax.nodes[node].upos != "VERB":
            is_second_attribute = syntax.relation(node) == "conj" and any(
                universal(word.deprel) == "cop" for word in syntax.auxiliaries(node)
            )
            above = syntax.words[node[0] - 1].head, 0
            is_secondary = syntax.relation(node) == "xcomp" and self._slots.get(above)
            return bool(is_second_attribute or is_secondary) or self._is_bare_predicate(node)
        attachments = {universal(edge.label) for edge in syntax.graph.incoming(node)}
        attachments.add(syntax.relation(syntax.first_conjunct(node)))
        return not attachments & _NO_CLAUSE and not (
            attachments <= _NOMINAL and relations & _OF_NOUNS
        )

    def _is_bare_predicate(self, node: NodeId) -> bool:
        """Whether a word with no subject and no copula still heads a clause, as in 暑くない."""
        syntax = self._syntax
        if syntax.relation(node) not in _MAIN or syntax.nodes[node].upos in ("INTJ", "X", "PUNCT"):
            return False
        is_inflected = bool(syntax.children(node, "aux")) or syntax.nodes[node].upos == "AUX"
        is_inflected = is_inflected or bool(syntax.light_verbs(node))
        return is_inflected or self._clauses.is_negated(node, [])

    def _frame(self, node: NodeId, claim: Claim) -> Frame:
        syntax, predicate, word = self._syntax, self._predicates[node], self._syntax.nodes[node]
        roles = list(predicate.roles)
        copulas = [w for w in syntax.auxiliaries(node) if universal(w.deprel) == "cop"]
        copulas = copulas if word.upos != "VERB" else []
        if copulas and not node[1]:
            roles.append((ATTRIBUTE, Slot(ATTRIBUTE_LABEL, node)))
        edges = syntax.graph.outgoing(node)
        particles = [syntax.nodes[e.dependent] for e in edges if e.label == "compound:prt"]
        is_joined = syntax.first_conjunct(node) in self._slots
        return Frame(
            id=format_id(node),
            predicate=" ".join(map(lemma, (word, *particles))),
            form=word.form,
            copula=lemma(copulas[-1]) if copulas else "",
            negated=predicate.negated,
            passive=predicate.passive,
            elided=bool(node[1]),
            arguments=self._arguments(node, roles),
            modal=predicate.modal,
            mood=predicate.mood,
            conditions=self._arguments(node, [(CONDITION, slot) for slot in predicate.conditions]),
            conjunction=self._conjunctions.get(node, "") if is_joined else "",
            **self._common_fields(node, claim),
        )

    def _copulas_frame(self, copula: NodeId, clause: NodeId, claim: Claim) -> Frame:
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
        return Frame(
            *(format_id(copula), lemma(word), word.form, "", False, False, False),
            self._arguments(clause, roles),
            **self._common_fields(copula, claim),
        )

    def _common_fields(self, node: NodeId, claim: Claim) -> dict[str, Any]:
        start, end = (None, None) if node[1] else self._speller.offsets(node[0], node[0])
        source = self._source(claim.source)
        # A speaker whom only the verb shows is the writer if it is "I". Others `link` may name.
        is_unnamed = not source and any(self._is_someone_else(slot) for slot in claim.source)
        return {
            "hypothetical": claim.hypothetical,
            "question": claim.question,
            "factuality": OPEN if is_unnamed else claim.factuality,
            "source": source,
            "start": start,
            "end": end,
            "origin": self._origin,
        }

    def _is_someone_else(self, speaker: Slot) -> bool:
        return agreement(self._syntax.nodes[speaker.node], "Person") != "1"

    def _source(self, speakers: Sequence[Slot]) -> str:
        spoken = [slot for slot in speakers if not slot.is_dropped]
        if not spoken:
            return ""
        syntax, verb = self._syntax, self._claims.verbs[spoken[0].node]
        peers = frozenset(slot.node for slot in spoken)
        words = [word for slot in spoken for word in self._words(verb, slot, peers)]
        words += [cc for slot in spoken[1:] for cc in syntax.children(slot.node, "cc")]
        return self._speller.spell(words, spoken[0].node[0]).text

    def _speech(self, node: NodeId, claim: Claim) -> Speech:
        speaker = claim.source[0].node[0] if len(claim.source) == 1 else 0
        quotation = self._quotations.stretch_of(node[0])
        return Speech(speaker, claim.factuality, claim.is_quoted, quotation)

    def _arguments(self, predicate: NodeId, roles: list[tuple[str, Slot]]) -> tuple[Argument, ...]:
        peers = frozenset(slot.node for _, slot in roles if not slot.is_dropped)
        arguments = (
            self._dropped(role, slot)
            if slot.is_dropped
            else self._argument(predicate, role, slot, peers)
            for role, slot in roles
        )
        return tuple(sorted(arguments, key=lambda argument: argument.span))

    def _words(self, predicate: NodeId, slot: Slot, peers: frozenset[NodeId]) -> list[Word]:
        words = phrase_words(self._syntax, predicate, slot, peers)
        if slot.relation in _CLAUSES:
            return words
        return self._quotations.without_reporting(slot.node, words)

    def _argument(
        self, predicate: NodeId, role: str, slot: Slot, peers: frozenset[NodeId]
    ) -> Argument:
        syntax, node, spell = self._syntax, slot.node, self._speller.spell
        head, words = syntax.nodes[node], self._words(predicate, slot, peers)
        text, span, start, end = spell(words, node[0])
        is_clause = slot.relation in _CLAUSES and node in self._slots
        is_noun = not slot.words and not (is_clause and slot.relation != "xcomp")
        name = name_words(syntax, head) if isinstance(head, Word) and is_noun else []
        short = short_form(syntax, slot, words, name)
        first = syntax.first_conjunct(node)
        partners = [first] if first != node else map(node_of, syntax.children(node, "conj"))
        return Argument(
            role=role,
            relation=slot.graph_label or slot.label,
            head=format_id(node),
            head_form=head.form,
            text=text,
            span=span,
            marker=" ".join([word.form for word in slot.markers]),
            frame=format_id(node) if is_clause and node not in syntax.within_modals else None,
            short=text if len(short) == len(words) else spell(short, node[0]).text,
            conjunction=self._conjunctions.get(node, "") if peers.intersection(partners) else "",
            inferred=slot.inferred,
            start=start,
            end=end,
            lemma=lemma(head),
            upos=head.upos,
            person="" if is_clause else feature(head, "Person"),
            number="" if is_clause else feature(head, "Number"),
            name=spell(name).text if name else "",
        )

    def _dropped(self, role: str, slot: Slot) -> Argument:
        verb, place = self._syntax.nodes[slot.node], max(slot.node[0], 1)
        return Argument(
            *(role, slot.label, format_id(slot.node), "", "", (place, place), "", None),
            inferred=True,
            person=agreement(verb, "Person"),
            number=agreement(verb, "Number"),
        )
