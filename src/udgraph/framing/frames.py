"""Who did what to whom: each predicate of an enhanced graph, with its arguments.

`read_sentence` finds all that one sentence says. `link` then adds what needs the sentences around
it: who a pronoun stands for, and who speaks in a quotation of several sentences.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, tee
from operator import attrgetter

from udgraph.conllu import Sentence, check_tree
from udgraph.conllu.graph import has_graph
from udgraph.conllu.reader import sentences_in
from udgraph.files import StrPath
from udgraph.framing.arguments import graph_slots, outer_subjects, with_understood
from udgraph.framing.clauses import Negations, conditions, modal, mood, questions
from udgraph.framing.factuality import Claim, Claims, Predicate
from udgraph.framing.linking import Reading, Speech, link
from udgraph.framing.mentions import Mention, mentions_of
from udgraph.framing.names import name_words
from udgraph.framing.phrases import ATTRIBUTE_LABEL, phrase_words, short_form
from udgraph.framing.quotations import Quotations
from udgraph.framing.records import (
    OPEN,
    Argument,
    Frame,
    Origin,
    new_argument,
    new_frame,
    new_origin,
)
from udgraph.framing.roles import COMPLEMENT, SUBJECT, is_passive, relabel, with_roles
from udgraph.framing.spelling import Speller
from udgraph.framing.syntax import COMPLEMENTS, SUBJECTS, Slot, Syntax, SyntaxNode, conjunctions
from udgraph.framing.vocabulary import Vocabulary, VocabularyChooser, named_language
from udgraph.models.catalogue import UNIVERSAL, profile_folder
from udgraph.models.manifest import Manifest
from udgraph.parallel import batched

ATTRIBUTE = "attribute"
CONDITION = "condition"

_BATCH_WORDS = 8000
_NO_CLAUSE = frozenset({"amod", "case", "mark", "fixed", "flat", "compound", "aux", "cop"})
_NOMINAL = frozenset({"nsubj", "obj", "obl", "nmod", "appos"})
_OF_NOUNS = frozenset({"det", "compound", "amod", "nummod"})
_OF_PREDICATES = frozenset({*SUBJECTS, "cop", "obj", "ccomp"})
_MAIN = frozenset({"root", "parataxis", "ccomp"})
_CLAUSES = (*COMPLEMENTS, "advcl")
_BY_SPAN = attrgetter("span")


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
    return frames_of_trees(map(_checked, sentences_in(sentences, "sentences")), profile)


def frames_of_trees(
    sentences: Iterable[Sentence], profile: StrPath
) -> Iterator[tuple[Sentence, list[Frame]]]:
    """`iter_frames`, for sentences whose trees have been checked."""
    given, trees = tee(sentences)
    vocabulary = VocabularyChooser(profile)
    graphs = _with_graphs(trees, profile)
    readings = (_SentenceReader(graph, vocabulary(graph)).read() for graph in graphs)
    return zip(given, link(readings), strict=True)


def read_sentence(sentence: Sentence, profile: StrPath = UNIVERSAL) -> Reading:
    """All that `link` needs of a sentence, for a caller that reads sentences in other processes."""
    (graph,) = _with_graphs([_checked(sentence)], profile)
    return _SentenceReader(graph, VocabularyChooser(profile)(graph)).read()


def origin_of(sentence: Sentence) -> Origin:
    return _origin(sentence, Speller(sentence))


def _origin(sentence: Sentence, speller: Speller) -> Origin:
    page = sentence.comment("page") or ""
    return new_origin(
        sentence.doc_id or sentence.comment("newdoc id"),
        sentence.sent_id,
        sentence.text,
        *speller.offsets(1, len(sentence.words)),
        int(page) if page.isdecimal() and len(page) < 10 else None,
        sentence.comment("time"),
        sentence.fields,
    )


def _checked(sentence: Sentence) -> Sentence:
    check_tree(sentence)
    return sentence


def _with_graphs(sentences: Iterable[Sentence], profile: StrPath) -> Iterator[Sentence]:
    """The sentences, with an enhanced copy in place of each that has only a tree."""
    remaining = iter(sentences)
    for sentence in remaining:
        if has_graph(sentence):
            yield sentence  # At once, while its words are still in the processor's cache.
        else:
            batches = batched(chain([sentence], remaining), lambda s: len(s.words), _BATCH_WORDS)
            yield from _enhanced(next(batches), profile)


def _enhanced(batch: list[Sentence], profile: StrPath) -> list[Sentence]:
    from udgraph.enhancement.enhancer import with_graphs  # Most input needs no NumPy.

    trees: dict[StrPath, list[Sentence]] = defaultdict(list)
    for index, sentence in enumerate(batch):
        if not has_graph(sentence):
            batch[index] = tree = sentence.copy()
            language = named_language(tree) if profile == UNIVERSAL else None
            trees[_unasked_profile(language) if language else profile].append(tree)
    for name, group in trees.items():
        list(with_graphs(group, name))
    return batch


@cache
def _unasked_profile(language: str) -> str:
    """A language's profile, unless its licence is one that the user should choose knowingly."""
    from udgraph.models.choice import language_profile

    name = language_profile(language)
    return UNIVERSAL if Manifest.read(profile_folder(name), "profile").non_commercial else name


class _SentenceReader:
    def __init__(self, sentence: Sentence, vocabulary: Vocabulary) -> None:
        self._sentence, self._syntax = sentence, Syntax(sentence, vocabulary)
        syntax = self._syntax
        self._speller, self._quotations = Speller(sentence), Quotations(syntax)
        self._origin = _origin(sentence, self._speller)
        self._negations, self._conjunctions = Negations(syntax), conjunctions(syntax)
        self._slots: dict[SyntaxNode, list[Slot]] = {}
        self._predicates: dict[SyntaxNode, Predicate] = {}
        for node in (*syntax.top_down, *syntax.empty_nodes):
            if self._is_predicate(node):
                self._predicates[node] = self._predicate(node)
        asked = questions(syntax, self._quotations, self._negations) if self._predicates else set()
        self._claims = Claims(syntax, self._quotations, asked, self._predicates)

    def read(self) -> Reading:
        sentence, found = self._sentence, {}
        for node in self._predicates:
            claim = self._claims.of(node)
            if node not in self._syntax.within_modals:
                found[node.key] = self._frame(node, claim), self._speech(node, claim)
            if "cop" in node.below and (subjects := outer_subjects(node)):
                # The copula of "the aim is to win" has the place of "win" in the tree.
                copula, claim = node.below["cop"][0], self._claims.context(node)
                frame = self._copulas_frame(copula, subjects, claim)
                found[copula.key] = frame, self._speech(node, claim)
        frames = [found[key] for key in sorted(found)]
        starts_paragraph = sentence.starts_paragraph
        reading = Reading(
            frames,
            self._mentions(frames),
            (sentence.source, self._origin.doc_id),
            starts_paragraph and _starts_document(sentence),
            starts_paragraph,
            self._quotations.ends_earlier,
            self._quotations.runs_on,
            len(sentence.words),
        )
        self._syntax.unlink()
        return reading

    def _mentions(self, frames: list[tuple[Frame, Speech]]) -> list[Mention]:
        slots = chain(*self._slots.values()) if self._syntax.vocabulary.drops_subjects else ()
        dropped = {slot.node for slot in slots if slot.is_dropped and not slot.node.decimal}
        mentions = mentions_of(self._syntax, self._speller, dropped)
        if not self._quotations.stretches:
            return mentions
        speakers = {speech.speaker for _, speech in frames if speech.is_quoted}
        return [
            mention._replace(
                is_quoted=self._quotations.stretch_of(mention.id) is not None,
                is_speaker=mention.id in speakers,
            )
            for mention in mentions
        ]

    def _predicate(self, node: SyntaxNode) -> Predicate:
        passive, slots = is_passive(node), self._quotations.completed(node, graph_slots(node))
        relabel(node, slots, passive)
        self._slots[node] = slots = with_understood(node, slots, passive, self._slots)
        return Predicate(
            with_roles(node, slots, passive),
            passive,
            self._negations.is_negated(node, slots),
            modal(node),
            mood(node),
            conditions(node),
        )

    def _is_predicate(self, node: SyntaxNode) -> bool:
        if node.decimal or (node.governed and not _OF_PREDICATES.isdisjoint(node.governed)):
            return True
        if node.upos == "VERB":
            return _heads_clause(node)
        if node.relation == "conj":
            return "cop" in [word.relation for word in node.auxiliaries]
        if node.relation == "xcomp":
            return bool(self._slots.get(node.parent))
        if node.relation not in _MAIN or node.upos in ("INTJ", "X", "PUNCT"):
            return False
        is_inflected = "aux" in node.below or node.upos == "AUX" or bool(node.light_verbs)
        return is_inflected or self._negations.is_negated(node, [])  # As in 暑くない.

    def _frame(self, node: SyntaxNode, claim: Claim) -> Frame:
        predicate, name, copula = self._predicates[node], node.lemma, ""
        if "compound" in node.governed:
            particles = [word.lemma for label, _, word in node.outgoing if label == "compound:prt"]
            name = " ".join([name, *particles])
        for word in node.auxiliaries if node.upos != "VERB" else ():
            if word.relation == "cop":
                copula = word.lemma
        roles = predicate.roles
        if copula and not node.decimal:
            roles = [*roles, (ATTRIBUTE, Slot(ATTRIBUTE_LABEL, node))]
        start, end = (None, None) if node.decimal else self._speller.offsets(node.id, node.id)
        factuality, source = self._attributed(claim)
        conjunction = self._conjunctions.get(node, "") if node.first in self._slots else ""
        return new_frame(  # In the order of the fields, since so many keywords make a slow call.
            node.name,
            name,
            node.form,
            copula,
            predicate.negated,
            predicate.passive,
            bool(node.decimal),
            self._arguments(node, roles),
            predicate.modal,
            predicate.mood,
            self._conditions(node, predicate.conditions) if predicate.conditions else (),
            claim.hypothetical,
            conjunction,
            start,
            end,
            self._origin,
            claim.question,
            factuality,
            source,
        )

    def _copulas_frame(self, copula: SyntaxNode, subjects: list[Slot], claim: Claim) -> Frame:
        """For "the aim is to win", in which no other word can be the predicate."""
        clause = copula.parent
        markers = [mark for mark in clause.markers("mark") if mark.id > copula.id]
        words = [
            member
            for member in clause.subtree
            if member.id > copula.id
            and member not in markers
            and not any(member.is_within(subject.node) for subject in subjects)
        ]
        roles = [(SUBJECT, slot) for slot in subjects]
        roles.append((COMPLEMENT, Slot("ccomp", clause, markers, inferred=True, words=words)))
        start, end = self._speller.offsets(copula.id, copula.id)
        factuality, source = self._attributed(claim)
        return new_frame(
            *(copula.name, copula.lemma, copula.form, "", False, False, False),
            self._arguments(clause, roles),
            hypothetical=claim.hypothetical,
            start=start,
            end=end,
            origin=self._origin,
            question=claim.question,
            factuality=factuality,
            source=source,
        )

    def _attributed(self, claim: Claim) -> tuple[str, str]:
        """A frame's factuality, and the text of its source."""
        if not claim.source:
            return claim.factuality, ""
        source = self._source(claim.source)
        # A speaker whom only the verb shows is the writer if it is "I". Others `link` may name.
        persons = {slot.node.features.subject_person for slot in claim.source}
        return claim.factuality if source or persons == {"1"} else OPEN, source

    def _source(self, speakers: Sequence[Slot]) -> str:
        spoken = [slot for slot in speakers if not slot.is_dropped]
        if not spoken:
            return ""
        verb, peers = self._claims.verbs[spoken[0].node], {slot.node for slot in spoken}
        words = [word for slot in spoken for word in self._words(verb, slot, peers)]
        words += [cc for slot in spoken[1:] for cc in slot.node.dependents("cc")]
        return self._speller.spell(words, spoken[0].node.id)[0]

    def _speech(self, node: SyntaxNode, claim: Claim) -> Speech:
        speaker = claim.source[0].node.id if len(claim.source) == 1 else 0
        quotation = self._quotations.stretch_of(node.id)
        return Speech(speaker, claim.factuality, claim.is_quoted, quotation)

    def _arguments(
        self, predicate: SyntaxNode, roles: list[tuple[str, Slot]]
    ) -> tuple[Argument, ...]:
        peers, arguments = {slot.node for _, slot in roles if not slot.is_dropped}, []
        for role, slot in roles:
            if slot.is_dropped:
                arguments.append(_dropped(role, slot))
            else:
                arguments.append(self._argument(predicate, role, slot, peers))
        arguments.sort(key=_BY_SPAN)
        return tuple(arguments)

    def _conditions(self, predicate: SyntaxNode, slots: list[Slot]) -> tuple[Argument, ...]:
        return self._arguments(predicate, [(CONDITION, slot) for slot in slots])

    def _words(self, predicate: SyntaxNode, slot: Slot, peers: set[SyntaxNode]) -> list[SyntaxNode]:
        words = phrase_words(predicate, slot, peers)
        if slot.relation in _CLAUSES:
            return words
        return self._quotations.without_reporting(slot.node, words)

    def _argument(
        self, predicate: SyntaxNode, role: str, slot: Slot, peers: set[SyntaxNode]
    ) -> Argument:
        head, spell, words = slot.node, self._speller.spell, self._words(predicate, slot, peers)
        text, first, last = spell(words, head.id)
        start, end = self._speller.offsets(first, last)
        is_clause = slot.relation in _CLAUSES and head in self._slots
        is_noun = not (slot.words or head.decimal or (is_clause and slot.relation != "xcomp"))
        name = name_words(head) if is_noun else []
        short = words if words == [head] else short_form(head, words, name)
        short_text = text if len(short) == len(words) else spell(short, head.id)[0]
        name_text = "" if not name else text if name == words else spell(name)[0]
        marker = " ".join([word.form for word in slot.markers]) if slot.markers else ""
        head_id = head.name
        frame = head_id if is_clause and head not in self._syntax.within_modals else None
        person, number = ("", "") if is_clause else (head.features.person, head.features.number)
        return new_argument(
            role,
            slot.graph_label or slot.label,
            head_id,
            head.form,
            text,
            (first, last),
            marker,
            frame,
            short_text,
            self._conjunction(head, peers) if head in self._conjunctions else "",
            slot.inferred,
            start,
            end,
            head.lemma,
            head.upos,
            person,
            number,
            name_text,
        )

    def _conjunction(self, head: SyntaxNode, peers: set[SyntaxNode]) -> str:
        partners = head.below.get("conj", ()) if head.first is head else [head.first]
        return "" if peers.isdisjoint(partners) else self._conjunctions[head]


def _heads_clause(verb: SyntaxNode) -> bool:
    """Unlike a verb that serves as an adjective, a noun or a function word."""
    attachments = {relation for _, _, relation in verb.incoming}
    attachments.add(verb.first.relation)
    is_noun = attachments <= _NOMINAL and not _OF_NOUNS.isdisjoint(verb.governed)
    return not is_noun and attachments.isdisjoint(_NO_CLAUSE)


def _dropped(role: str, slot: Slot) -> Argument:
    verb, place = slot.node, max(slot.node.id, 1)
    return new_argument(
        *(role, slot.label, verb.name, "", "", (place, place), "", None),
        inferred=True,
        person=verb.features.subject_person,
        number=verb.features.subject_number,
    )


def _starts_document(sentence: Sentence) -> bool:
    return any(line[1:].lstrip().startswith("newdoc") for line in sentence.comments)
