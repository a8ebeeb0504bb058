"""Whether an event is affirmed, denied or left open, and by whom.

The writer affirms a main clause. Each clause then passes a claim on to those below it, according to
its verb and its negation: "fail" turns the claim round, "know" affirms whatever is above it, "say"
hands it to the speaker, and a verb that no list has leaves it open. The classes of verbs are those
of Karttunen's implicatives and of the Kiparskys' factives.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from udgraph.framing.arguments import outer_subjects
from udgraph.framing.clauses import is_condition
from udgraph.framing.quotations import Quotations
from udgraph.framing.records import AFFIRMED, DENIED, OPEN
from udgraph.framing.roles import SUBJECT
from udgraph.framing.syntax import COMPLEMENTS, Slot, Syntax, SyntaxNode, lists_of, phrase
from udgraph.framing.vocabulary import ListName, Lists

_OPPOSITE = {AFFIRMED: DENIED, DENIED: AFFIRMED, OPEN: OPEN}
_UNREAL_MOODS = frozenset({"Imp", "Cnd", "Pot", "Nec", "Opt", "Des", "Prp", "Irr", "Qot"})
_IMPLICATIONS: dict[ListName, tuple[str, str]] = {
    "failing": (DENIED, AFFIRMED),
    "preventing": (DENIED, OPEN),
    "implicatives": (AFFIRMED, DENIED),
    "causatives": (AFFIRMED, OPEN),
    "enabling": (OPEN, DENIED),
    "non_implicatives": (OPEN, OPEN),
}
"""By the list that has a verb: what follows for its complement if it is affirmed, and if denied."""
_REPORTS: dict[ListName, tuple[str, str]] = {
    "denying": (DENIED, OPEN),
    "believing": (AFFIRMED, DENIED),
    "claiming": (AFFIRMED, OPEN),
}
"""The same, for verbs whose subject becomes the source."""
_CLASSES: tuple[ListName, ...] = (*_REPORTS, *_IMPLICATIONS, "factives")


@dataclass(slots=True)
class Predicate:
    """A predicate with all that its clause says by itself."""

    roles: list[tuple[str, Slot]]
    passive: bool
    negated: bool
    modal: str
    mood: str
    conditions: list[Slot]


class Claim(NamedTuple):
    factuality: str = AFFIRMED
    source: Sequence[Slot] = ()
    """The speaker, or each of several. There is none for the writer."""
    question: bool = False
    hypothetical: bool = False
    is_quoted: bool = False
    """Whether these are the words of the source, so that "I" is the source."""
    is_settled: bool = False
    """Whether the verb above decides, so that a subjunctive or an infinitive casts no doubt."""


_BY_THE_WRITER, _UNDECIDED = Claim(), Claim(OPEN)


class Claims:
    """The claims of a sentence. Ask for those of higher predicates first."""

    def __init__(
        self,
        syntax: Syntax,
        quotations: Quotations,
        questions: set[SyntaxNode],
        predicates: Mapping[SyntaxNode, Predicate],
    ) -> None:
        self._syntax, self._lists_with = syntax, syntax.vocabulary.lists_with
        self._quotations, self._questions, self._predicates = quotations, questions, predicates
        self._contexts: dict[SyntaxNode, Claim] = {}
        self._claims: dict[SyntaxNode, Claim] = {}
        self.verbs: dict[SyntaxNode, SyntaxNode] = {}
        """For each source, a predicate of which it is an argument."""
        self._reporters: dict[SyntaxNode, SyntaxNode] = {}
        """For each word of a quotation or the like, the verb that reports it."""
        for node, predicate in predicates.items():
            for _, slot in predicate.roles:
                if slot.words:
                    self._reporters.update(dict.fromkeys(slot.words, node))

    def of(self, node: SyntaxNode) -> Claim:
        if node not in self._claims:
            self._claims[node] = _UNDECIDED  # This stands if a faulty graph leads back here.
            self._claims[node] = self._claim(node)
        return self._claims[node]

    def context(self, node: SyntaxNode) -> Claim:
        """What the clauses above a predicate claim of it, before its negation and its modals."""
        if node not in self._contexts:
            self._contexts[node] = _UNDECIDED
            claim = self._inherited(node)
            if node in self._questions:
                claim = claim._replace(factuality=OPEN, question=True)
            if source := self._attribution(node):
                self.verbs.update(dict.fromkeys((slot.node for slot in source), node))
                claim = claim._replace(source=source, is_quoted=False)
            self._contexts[node] = claim
        return self._contexts[node]

    def _claim(self, node: SyntaxNode) -> Claim:
        context, predicate = self.context(node), self._predicates[node]
        is_asserted = not (context.question or context.hypothetical or context.factuality == DENIED)
        factuality = _OPPOSITE[context.factuality] if predicate.negated else context.factuality
        if is_asserted and self._is_avowal(node, predicate):
            factuality = AFFIRMED
        elif factuality != OPEN and self._is_uncertain(node, factuality, context.is_settled):
            factuality = OPEN
        return context if factuality == context.factuality else Claim(factuality, *context[1:])

    def _is_uncertain(self, node: SyntaxNode, factuality: str, is_settled: bool) -> bool:
        """Whether the predicate's own clause leaves open what is otherwise affirmed or denied."""
        predicate, words = self._predicates[node], [node, *node.function_words, *node.auxiliaries]
        lists = lists_of(words)
        # "could not pay" and "will not pay" deny, but "could pay" and "will pay" affirm nothing.
        if predicate.modal or _is_future(node, words, lists):
            modals = map(self._lists_with, predicate.modal.split())
            if factuality == AFFIRMED or any("denying_modals" not in modal for modal in modals):
                return True
        elif predicate.mood == "Sub" and not is_settled and _is_true_subjunctive(node):
            return True
        return (
            "hedges" in lists
            or not _UNREAL_MOODS.isdisjoint(predicate.mood.split(","))
            or ("conj" in node.first.below and self._is_alternative(node))
            or (node.features.verb_form == "Inf" and _is_aim(node))
            or not all(map(_is_concession, predicate.conditions))
        )

    def _is_avowal(self, node: SyntaxNode, predicate: Predicate) -> bool:
        """Whoever writes "I must admit that" or "I would recommend it" does so by writing it."""
        lead = predicate.modal
        if node.deprel == "xcomp" and "ccomp" in node.below:
            is_meant = self._nearest(node.parent).factuality == AFFIRMED
            lead = node.marker_phrase if is_meant else ""  # "I want to say that"
        if not lead or predicate.negated or predicate.conditions or len(node.auxiliaries) > 1:
            return False
        return "avowals" in self._lists_with(f"{lead} {node.plain_lemma}") and any(
            slot.node.features.person == "1" for role, slot in predicate.roles if role == SUBJECT
        )

    def _is_alternative(self, node: SyntaxNode) -> bool:
        """As in "She paid or left". But "did not pay or leave" denies both."""
        last = node.first.below["conj"][-1]
        is_verbal = last in self._predicates and "alternatives" in lists_of(last.dependents("cc"))
        return is_verbal and not self._predicates[node].negated

    def _attribution(self, node: SyntaxNode) -> list[Slot]:
        """The bank, in "According to the bank, it paid" and "In the bank's view, it paid"."""
        for word in node.dependents("obl", "parataxis", "advcl"):
            if "attributions" in self._lists_with(phrase([*word.markers("case"), word])):
                owners = word.dependents("nmod", "obl", "det")
                return [Slot("nmod", w) for w in owners if w.upos != "DET" or w.features.poss]
        found = []
        for _, slot in self._predicates[node].roles if node in self._predicates else ():
            if slot.markers and "attributions" in self._lists_with(phrase(slot.markers)):
                found.append(slot)
        return found

    def _inherited(self, node: SyntaxNode) -> Claim:
        if node.decimal:
            is_first = node.first is node
            return _BY_THE_WRITER if is_first else self._shared_with_conjunct(node, node.first)
        above, relation, reporters = node.parent, node.relation, self._reporters
        if reporters:
            reporter = reporters.get(node)
            if reporter and reporter is not node and reporters.get(above) is not reporter:
                return self._reported(reporter, node)
            while reporters.get(above) is node:  # "Prices, she said, will fall."
                above = above.parent
        if not above.id:
            is_bare = node.features.verb_form == "Inf" and not node.auxiliaries
            return _UNDECIDED if is_bare and "nsubj" not in node.below else _BY_THE_WRITER
        if above in self._syntax.within_modals or (relation in COMPLEMENTS and node.modal_verb):
            # The clause has taken over the modal and its negation.
            return self.context(above)._replace(is_settled=True)
        if relation == "conj":
            return self._shared_with_conjunct(node, above)
        outer = self._nearest(above)
        if relation == "acl":
            return self._of_modifier(node, above, outer)
        if relation == "advcl":
            return self._of_adverbial(node, above, outer)
        if relation in COMPLEMENTS or node.is_verbal_object:
            return self._of_complement(node, above, outer)
        if relation == "parataxis":
            return Claim(source=outer.source, is_quoted=outer.is_quoted)
        return _following(outer, True)

    def _nearest(self, node: SyntaxNode) -> Claim:
        """The claim of the predicate that a word is, or lies below."""
        while node.id and node not in self._predicates:
            reporter = self._reporters.get(node)
            if reporter and self._reporters.get(node.parent) is not reporter:
                return self._reported(reporter, node)
            if node in self._questions:
                return Claim(OPEN, question=True)
            node = node.parent
        return self.of(node) if node.id else _BY_THE_WRITER

    def _shared_with_conjunct(self, node: SyntaxNode, first: SyntaxNode) -> Claim:
        context = self.context(first)
        # In "Go and ask him", the order holds for both, though only the first shows it.
        if first in self._predicates and self.of(first).factuality == OPEN:
            is_nonfinite = node.is_nonfinite or node.features.verb_form == "Inf"
            if is_nonfinite and not node.has("nsubj", "aux"):
                return context._replace(factuality=OPEN)
        return context

    def _of_modifier(self, node: SyntaxNode, noun: SyntaxNode, outer: Claim) -> Claim:
        if noun in self._questions and noun not in self._predicates:
            return outer  # Indonesian asks "Apa yang terjadi?", or "What that happened?"
        is_relative, marker = node.deprel.endswith(":relcl"), _marker(node)
        is_hearsay = "hearsay" in noun.lists and _may_be_content(node)
        if noun.parent.id and noun.relation in ("obj", "nsubj"):
            # To deny "reports that she paid" is to deny that she paid.
            is_denied = is_hearsay and "denying" in noun.parent.lists
            if is_denied or ("nominalisers" in noun.lists and not is_relative):
                return self._of_complement(node, noun.parent, outer)
        if "factive_markers" in self._lists_with(marker):  # "the years since he left"
            return self._of_adverbial(node, noun, outer)
        is_marked = marker or node.features.verb_form == "Inf"
        if is_hearsay or (is_marked and not is_relative):
            # "the fact that she paid" and "her failure to pay", but "a plan to pay".
            is_fact = "factives" in noun.lists and not node.is_nonfinite
            name = "factives" if is_fact else self._marked_class(noun, node)
            factuality = AFFIRMED if name == "factives" else DENIED if name == "failing" else OPEN
            return _following(outer, False)._replace(factuality=factuality)
        words = noun, *noun.dependents("det", "nmod")
        if any("indefinites" in w.lists or w.features.pron_type == "Neg" for w in words):
            return _following(outer, True)._replace(factuality=OPEN)
        is_definite = noun.upos == "PROPN" or any(map(_is_definite, words))
        # "I want a car that runs" has no car in mind, unlike "I want a car that Ann sells".
        has_subject = any("Rel" not in w.features.pron_type for w in node.dependents("nsubj"))
        is_specific = _is_past(node) or (is_relative and has_subject)
        is_known = is_definite or (is_specific and not outer.hypothetical)
        return _following(outer, not (is_known or _follows_comma(node)))

    def _of_adverbial(self, node: SyntaxNode, above: SyntaxNode, outer: Claim) -> Claim:
        if is_condition(node):
            return Claim(OPEN, outer.source, False, True, outer.is_quoted)
        if self._is_governed(node, above):
            return self._of_complement(node, above, outer)
        if node.deprel == "advcl:relcl":
            return _following(outer, False)
        marker = _marker(node)
        # In "He tried to smile, waving" and "tried to help by paying", he did wave and pay.
        if above.relation == "xcomp" and (
            self._marked_class(above.parent, node) if marker else _follows_comma(node)
        ):
            outer = self._nearest(above.parent)
        marking = self._lists_with(marker)
        if "denying_markers" in marking:
            return _following(outer, True)._replace(is_settled=True)
        if "factive_markers" in marking:
            is_tenseless = node.is_nonfinite and not _is_past(node)
            is_dependent = is_tenseless and outer.factuality == OPEN
            return _following(outer, is_dependent)._replace(is_settled=True)
        if "limit_markers" in marking:
            # "before he left" says that he left, and "before he leaves" does not.
            claim = _following(outer, node.is_nonfinite or outer.hypothetical)
            return claim if _is_past(node) or node.is_nonfinite else claim._replace(factuality=OPEN)
        is_purpose = node.features.verb_form == "Inf" and node.is_nonfinite
        if is_purpose or "open_markers" in marking or "whether" in marking:
            return _following(outer, False)._replace(factuality=OPEN)
        # "When he came, she did not rise" still says that he came.
        return _following(outer, outer.hypothetical or not _is_past(node))

    def _is_governed(self, node: SyntaxNode, above: SyntaxNode) -> bool:
        """Whether what the tree calls an adverbial clause is a complement: "denied having paid"."""
        if marker := node.marker_phrase:
            return (
                "object_control" in above.lists_with_marker(node)
                or "complementisers" in self._lists_with(marker)
                or bool(self._marked_class(above, node))
            )
        is_bare = node.is_nonfinite and not above.has("obj", "ccomp", "xcomp")
        follows = is_bare and above.id < node.id and not _follows_comma(node)
        return follows and bool(self._class(above, node))

    def _of_complement(self, node: SyntaxNode, governor: SyntaxNode, outer: Claim) -> Claim:
        # An auxiliary, as in "Est-ce qu'il a payé ?", asks nothing of itself.
        question = outer.question and (node.relation != "ccomp" or governor.upos == "AUX")
        factuality, marker = OPEN, _marker(node)
        if "whether" not in self._lists_with(marker):
            name = self._class(governor, node)
            # "Tell me why he left" takes for granted that he left.
            may_grant = name in ("claiming", "causatives") and outer.factuality != AFFIRMED
            if name == "factives" or (may_grant and _has_wh_word(node, governor)):
                factuality, question = OPEN if outer.hypothetical else AFFIRMED, False
            elif name and name in _REPORTS:
                return self._attributed(governor, outer, _REPORTS[name], False)
            elif name:
                factuality = _implied(outer, _IMPLICATIONS[name])
            elif node.relation == "csubj" and not marker and node.features.verb_form != "Inf":
                return _following(outer, True)  # A gerund is taken for granted.
        return Claim(factuality, outer.source, question, outer.hypothetical, outer.is_quoted, True)

    def _class(self, governor: SyntaxNode, node: SyntaxNode) -> ListName | None:
        """The name of the list that says what a governor implies about this clause, if any does.

        The longest entry decides: "forget to" fails and "give up" is factive, whatever "forget" and
        "give" are.
        """
        if name := self._marked_class(governor, node):
            return name
        verb, names = governor.plain_lemma, _fitting(node)
        lists: Lists = frozenset()
        for part in governor.below.get("compound", ()):
            for text in (f"{verb} {part.plain}", f"{part.plain} {verb}", part.plain + verb):
                lists |= self._lists_with(text)
        return _first_of(names, lists) or _first_of(names, governor.lists)

    def _marked_class(self, governor: SyntaxNode, node: SyntaxNode) -> ListName | None:
        """By the clause's marker with the governor, or with its adverb, as in "too tired to"."""
        if not node.marker_phrase:
            return None
        if name := _first_of(_CLASSES, governor.lists_with_marker(node)):
            return name
        for adverb in governor.below.get("advmod", ()):
            if "preventing" in self._lists_with(f"{adverb.plain} {node.marker_phrase}"):
                return "preventing"
        return None

    def _reported(self, verb: SyntaxNode, node: SyntaxNode) -> Claim:
        """For a quotation, or a clause that its reporting verb interrupts."""
        outer, quotation = self.of(verb), self._quotations.stretch_of(node.id)
        is_quoted = quotation is not None and verb.id not in quotation
        if name := "claiming" if is_quoted else _first_of(_REPORTS, verb.lists):
            claim = self._attributed(verb, outer, _REPORTS[name], is_quoted)
            return claim._replace(is_settled=False)
        if "factives" in verb.lists or "reporting" not in verb.lists:
            return _following(outer, False)
        return outer._replace(factuality=OPEN)

    def _attributed(
        self, verb: SyntaxNode, outer: Claim, implications: tuple[str, str], is_quoted: bool
    ) -> Claim:
        """The claim of a speaker. Without one, as in "It is said that", nobody vouches for it."""
        roles = self._predicates[verb].roles if verb in self._predicates else []
        source = [s for role, s in roles if role == SUBJECT and s.relation not in COMPLEMENTS]
        if not source and self._attribution(verb):
            return outer._replace(is_settled=True)  # 据警方说, "according to the police's saying"
        factuality = _implied(outer, implications) if source else OPEN
        if (
            outer.factuality == OPEN
            or not source
            or (outer.factuality, factuality) == (DENIED, OPEN)
        ):
            source, is_quoted = list(outer.source), outer.is_quoted
        else:
            self.verbs.update(dict.fromkeys((slot.node for slot in source), verb))
        return Claim(factuality, source, False, outer.hypothetical, is_quoted, True)


def _following(outer: Claim, is_dependent: bool) -> Claim:
    """For a clause that is taken for granted, unless it depends on one that is not affirmed."""
    factuality = OPEN if is_dependent and outer.factuality != AFFIRMED else AFFIRMED
    hypothetical = outer.hypothetical and is_dependent
    return Claim(factuality, outer.source, False, hypothetical, outer.is_quoted)


def _implied(outer: Claim, implications: tuple[str, str]) -> str:
    if_affirmed, if_denied = implications
    return {AFFIRMED: if_affirmed, DENIED: if_denied}.get(outer.factuality, OPEN)


def _first_of(names: Iterable[ListName], lists: Lists) -> ListName | None:
    return next(filter(lists.__contains__, names), None) if lists else None


def _fitting(node: SyntaxNode) -> Sequence[ListName]:
    """The lists that may hold for a complement: "say" claims nothing by "say to go"."""
    forms = [word.features.verb_form for word in (node, *node.auxiliaries)]
    if "Inf" in forms and "Fin" not in forms:
        is_perfect = "Part" in forms
        return (*_REPORTS, *_IMPLICATIONS) if is_perfect else tuple(_IMPLICATIONS)
    if node.relation not in ("xcomp", "advcl") or "Fin" in forms:
        return ("factives", *_REPORTS, *_IMPLICATIONS)
    # "She considered resigning" states no belief, unlike "She considered it broken".
    if forms[0] == "Ger" or node.features.tense == "Pres":
        return (*_IMPLICATIONS, "denying", "claiming", "factives")
    return (*_IMPLICATIONS, *_REPORTS, "factives")


def _marker(node: SyntaxNode) -> str:
    """A clause's subordinator, or else an adverb that opens it, such as "when"."""
    if marker := node.marker_phrase:
        return marker
    adverbs = node.below.get("advmod")
    return adverbs[0].plain if adverbs and "open_markers" in adverbs[0].lists else ""


def _is_true_subjunctive(node: SyntaxNode) -> bool:
    """A tagger may give the "habe" of "ich habe" the mood and the person of "er habe"."""
    words = node, *node.auxiliaries, *node.dependents("nsubj")
    return len({word.features.person for word in words} - {""}) < 2


def _is_future(node: SyntaxNode, words: list[SyntaxNode], lists: set[ListName]) -> bool:
    """By the tenses or the lists of its words, or by a time as in "We fly tomorrow"."""
    tenses = [word.features.tense for word in words]
    if "Fut" in tenses or "Past" in tenses:
        return "Fut" in tenses
    for word in node.below.get("obl", ()):
        if "times" in word.lists and "unrealised" in lists_of([word, *word.dependents("amod")]):
            return True
    return "unrealised" in lists


def _is_past(node: SyntaxNode) -> bool:
    return "Past" in [word.features.tense for word in (node, *node.auxiliaries)]


def _is_concession(condition: Slot) -> bool:
    """What holds "even if" something happens does not depend on it."""
    return "concessives" in lists_of(condition.node.function_words)


def _is_aim(infinitive: SyntaxNode) -> bool:
    """As in "the aim is to win", which does not say that anyone won."""
    return "aux" not in infinitive.below and bool(outer_subjects(infinitive))


def _may_be_content(node: SyntaxNode) -> bool:
    """A parser may take "the claim that she paid" for one like "the claim that she made"."""
    is_made = node.deprel.endswith(":relcl") and node.lists & {"claiming", "causatives"}
    if node.is_nonfinite or is_made:
        return False
    return "complementisers" in lists_of(node.dependents("mark", "obj")[:1])


def _follows_comma(node: SyntaxNode) -> bool:
    words, first = node.syntax.words, min(word.id for word in node.subtree)
    return "," in (words[first - 1].form, words[max(first - 2, 0)].form)


def _has_wh_word(node: SyntaxNode, governor: SyntaxNode) -> bool:
    words = node.syntax.words[governor.id : min(node.id, governor.id + 3)]
    is_opened = any(word.features.pron_type == "Int" and word.is_within(node) for word in words)
    return is_opened and not node.is_nonfinite


def _is_definite(word: SyntaxNode) -> bool:
    """The "what" of "what she wants" counts, since it stands for "that which"."""
    features = word.features
    is_pointing = features.pron_type == "Dem" or (
        word.upos == "PRON" and features.pron_type in ("Rel", "Int")
    )
    return is_pointing or features.definite == "Def" or bool(features.poss)
