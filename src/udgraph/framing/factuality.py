"""Whether an event is affirmed, denied or left open, and by whom.

The writer affirms a main clause. Each clause then passes a claim on to those below it, according to
its verb and its negation: "fail" turns the claim round, "know" affirms whatever is above it, "say"
hands it to the speaker, and a verb that no list has leaves it open. The classes of verbs are those
of Karttunen's implicatives and of the Kiparskys' factives.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from udgraph.conllu import NodeId, Word, universal
from udgraph.framing.arguments import outer_subjects
from udgraph.framing.clauses import Clauses
from udgraph.framing.quotations import Quotations
from udgraph.framing.records import AFFIRMED, DENIED, OPEN
from udgraph.framing.roles import SUBJECT
from udgraph.framing.syntax import COMPLEMENTS, Slot, Syntax, SyntaxNode, feature, node_of, phrase
from udgraph.framing.vocabulary import plain

_OPPOSITE = {AFFIRMED: DENIED, DENIED: AFFIRMED, OPEN: OPEN}
_UNREAL_MOODS = frozenset({"Imp", "Cnd", "Pot", "Nec", "Opt", "Des", "Prp", "Irr", "Qot"})
_IMPLICATIONS = {
    "failing": (DENIED, AFFIRMED),
    "preventing": (DENIED, OPEN),
    "implicatives": (AFFIRMED, DENIED),
    "causatives": (AFFIRMED, OPEN),
    "enabling": (OPEN, DENIED),
    "non_implicatives": (OPEN, OPEN),
}
"""By the list that has a verb: what follows for its complement if it is affirmed, and if denied."""
_REPORTS = {
    "denying": (DENIED, OPEN),
    "believing": (AFFIRMED, DENIED),
    "claiming": (AFFIRMED, OPEN),
}
"""The same, for verbs whose subject becomes the source."""
_CLASSES = (*_REPORTS, *_IMPLICATIONS, "factives")


class Predicate(NamedTuple):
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


class Claims:
    """The claims of a sentence. Ask for those of higher predicates first."""

    def __init__(
        self,
        syntax: Syntax,
        clauses: Clauses,
        quotations: Quotations,
        predicates: Mapping[NodeId, Predicate],
    ) -> None:
        self._syntax, self._vocabulary = syntax, syntax.vocabulary
        self._clauses, self._quotations, self._predicates = clauses, quotations, predicates
        self._contexts: dict[NodeId, Claim] = {}
        self._claims: dict[NodeId, Claim] = {}
        self.verbs: dict[NodeId, NodeId] = {}
        """For each source, a predicate of which it is an argument."""
        self._reporters: dict[int, NodeId] = {}
        """For each word of a quotation or the like, the verb that reports it."""
        for node, predicate in predicates.items():
            for _, slot in predicate.roles:
                self._reporters.update(dict.fromkeys((word.id for word in slot.words), node))

    def __getitem__(self, node: NodeId) -> Claim:
        if node not in self._claims:
            self._claims[node] = Claim(OPEN)  # This stands if a faulty graph leads back here.
            self._claims[node] = self._claim(node)
        return self._claims[node]

    def of_outer_clause(self, node: NodeId) -> Claim:
        """For the copula of "the aim is to win", which has the place of "win" in the tree."""
        return self._context(node)

    def _context(self, node: NodeId) -> Claim:
        """What the clauses above a predicate claim of it, before its negation and its modals."""
        if node not in self._contexts:
            self._contexts[node] = Claim(OPEN)
            claim = self._inherited(node)
            if node in self._clauses.questions:
                claim = claim._replace(factuality=OPEN, question=True)
            if source := self._attribution(node):
                self.verbs.update(dict.fromkeys((slot.node for slot in source), node))
                claim = claim._replace(source=source, is_quoted=False)
            self._contexts[node] = claim
        return self._contexts[node]

    def _claim(self, node: NodeId) -> Claim:
        syntax, context, predicate = self._syntax, self._context(node), self._predicates[node]
        is_asserted = not (context.question or context.hypothetical or context.factuality == DENIED)
        if is_asserted and self._is_avowal(node):
            return context._replace(factuality=AFFIRMED)
        words = [syntax.nodes[node], *syntax.function_words(node), *syntax.auxiliaries(node)]
        is_future = self._is_future(node, words)
        modals = predicate.modal.split()
        is_uncertain = (
            not _UNREAL_MOODS.isdisjoint(predicate.mood.split(","))
            or (self._is_subjunctive(node) and not (context.is_settled or is_future or modals))
            or any(word in self._vocabulary.hedges for word in words)
            or any(modal not in self._vocabulary.denying_modals for modal in modals)
            or self._is_alternative(node)
            or self._is_aim(node)
            or not all(map(self._is_concession, predicate.conditions))
        )
        factuality = _OPPOSITE[context.factuality] if predicate.negated else context.factuality
        # "could not pay" and "will not pay" deny, but "could pay" and "will pay" affirm nothing.
        if is_uncertain or ((modals or is_future) and factuality == AFFIRMED):
            factuality = OPEN
        return context._replace(factuality=factuality)

    def _is_avowal(self, node: NodeId) -> bool:
        """Whoever writes "I must admit that" or "I would recommend it" does so by writing it."""
        syntax, predicate = self._syntax, self._predicates[node]
        lead, word = predicate.modal, syntax.word(node)
        if word and word.deprel == "xcomp" and syntax.children(node, "ccomp"):
            is_meant = self._nearest((word.head, 0)).factuality == AFFIRMED
            lead = syntax.marker_phrase(node) if is_meant else ""  # "I want to say that"
        if not lead or predicate.negated or predicate.conditions:
            return False
        entry = f"{lead} {plain(syntax.nodes[node].lemma)}"
        subjects = (syntax.nodes[slot.node] for role, slot in predicate.roles if role == SUBJECT)
        is_mine = any(feature(word, "Person") == "1" for word in subjects)
        return is_mine and entry in self._vocabulary.avowals and len(syntax.auxiliaries(node)) < 2

    def _is_subjunctive(self, node: NodeId) -> bool:
        """A tagger may give the "habe" of "ich habe" the mood and the person of "er habe"."""
        syntax = self._syntax
        if self._predicates[node].mood != "Sub":
            return False
        words = syntax.nodes[node], *syntax.auxiliaries(node), *syntax.children(node, "nsubj")
        return len({feature(word, "Person") for word in words} - {""}) < 2

    def _is_future(self, node: NodeId, words: Sequence[SyntaxNode]) -> bool:
        """By its tense or a particle, or by a time as in "We fly tomorrow"."""
        syntax, listed = self._syntax, self._vocabulary.unrealised
        tenses = {feature(word, "Tense") for word in words}
        if "Fut" in tenses or "Past" in tenses or not listed:
            return "Fut" in tenses
        times = [word for word in syntax.children(node, "obl") if word in self._vocabulary.times]
        modifiers = (word for time in times for word in syntax.children(node_of(time), "amod"))
        return any(word in listed for word in (*words, *times, *modifiers))

    def _is_concession(self, condition: Slot) -> bool:
        """What holds "even if" something happens does not depend on it."""
        words = self._syntax.function_words(condition.node)
        return any(word in self._vocabulary.concessives for word in words)

    def _is_aim(self, node: NodeId) -> bool:
        """As in "the aim is to win", which does not say that anyone won."""
        syntax = self._syntax
        is_infinitive = feature(syntax.nodes[node], "VerbForm") == "Inf"
        return (
            is_infinitive
            and not syntax.children(node, "aux")
            and bool(outer_subjects(syntax, node))
        )

    def _is_alternative(self, node: NodeId) -> bool:
        """As in "She paid or left". But "did not pay or leave" denies both."""
        syntax = self._syntax
        conjuncts = syntax.children(syntax.first_conjunct(node), "conj")[-1:]
        words = (cc for word in conjuncts for cc in syntax.children(node_of(word), "cc"))
        is_joined = any(word in self._vocabulary.alternatives for word in words)
        is_verbal = is_joined and node_of(conjuncts[0]) in self._predicates
        return is_verbal and not self._predicates[node].negated

    def _attribution(self, node: NodeId) -> list[Slot]:
        """The bank, in "According to the bank, it paid" and "In the bank's view, it paid"."""
        roles = self._predicates[node].roles if node in self._predicates else []
        syntax, listed = self._syntax, self._vocabulary.attributions
        for word in syntax.children(node, "obl", "parataxis", "advcl"):
            if phrase([*syntax.markers(node_of(word), "case"), word]) in listed:
                owners = syntax.children(node_of(word), "nmod", "obl", "det")
                return [
                    Slot("nmod", node_of(owner))
                    for owner in owners
                    if owner.upos != "DET" or feature(owner, "Poss")
                ]
        return [slot for _, slot in roles if slot.markers and phrase(slot.markers) in listed]

    def _inherited(self, node: NodeId) -> Claim:
        syntax, word = self._syntax, self._syntax.word(node)
        if word is None:
            first = syntax.first_conjunct(node)
            return self._shared_with_conjunct(node, first) if first != node else Claim()
        reporter = self._reporters.get(word.id)
        if reporter and reporter != node and self._reporters.get(word.head) != reporter:
            return self._reported(reporter, node)
        head = word.head
        while head and self._reporters.get(head) == node:  # "Prices, she said, will fall."
            head = syntax.words[head - 1].head
        if not head:
            is_bare = feature(word, "VerbForm") == "Inf" and not syntax.auxiliaries(node)
            return Claim(OPEN if is_bare and not syntax.children(node, "nsubj") else AFFIRMED)
        relation, above = universal(word.deprel), (head, 0)
        if above in syntax.within_modals or (relation in COMPLEMENTS and syntax.modal_verb(node)):
            # The clause has taken over the modal and its negation.
            return self._context(above)._replace(is_settled=True)
        if relation == "conj":
            return self._shared_with_conjunct(node, above)
        outer = self._nearest(above)
        if relation == "acl":
            return self._of_modifier(node, above, outer)
        if relation == "advcl":
            return self._of_adverbial(node, above, outer)
        if relation in COMPLEMENTS or syntax.is_verbal_object(word):
            return self._of_complement(node, above, outer)
        if relation == "parataxis":
            return Claim(source=outer.source, is_quoted=outer.is_quoted)
        return self._following(outer, True)

    def _nearest(self, node: NodeId) -> Claim:
        """The claim of the predicate that a word is, or lies below."""
        while node[0] and node not in self._predicates:
            if reporter := self._reporters.get(node[0]):
                word = self._syntax.words[node[0] - 1]
                if self._reporters.get(word.head) != reporter:
                    return self._reported(reporter, node)
            if node in self._clauses.questions:
                return Claim(OPEN, question=True)
            node = self._syntax.words[node[0] - 1].head, 0
        return self[node] if node[0] else Claim()

    def _shared_with_conjunct(self, node: NodeId, first: NodeId) -> Claim:
        context, syntax = self._context(first), self._syntax
        # In "Go and ask him", the order holds for both, though only the first shows it.
        shares_doubt = first in self._predicates and self[first].factuality == OPEN
        is_nonfinite = syntax.is_nonfinite(node) or feature(syntax.nodes[node], "VerbForm") == "Inf"
        is_bare = is_nonfinite and not syntax.children(node, "nsubj", "aux")
        return context._replace(factuality=OPEN) if shares_doubt and is_bare else context

    def _following(self, outer: Claim, is_dependent: bool) -> Claim:
        """For a clause that is taken for granted, unless it depends on one that is not affirmed."""
        factuality = OPEN if is_dependent and outer.factuality != AFFIRMED else AFFIRMED
        hypothetical = outer.hypothetical and is_dependent
        return Claim(factuality, outer.source, False, hypothetical, outer.is_quoted)

    def _of_modifier(self, node: NodeId, noun: NodeId, outer: Claim) -> Claim:
        syntax, lists, word = self._syntax, self._vocabulary, self._syntax.nodes[node]
        if noun in self._clauses.questions and noun not in self._predicates:
            return outer  # Indonesian asks "Apa yang terjadi?", or "What that happened?"
        head, is_relative = syntax.words[noun[0] - 1], word.deprel.endswith(":relcl")
        is_hearsay = head in lists.hearsay and self._may_be_content(node)
        if head.head and universal(head.deprel) in ("obj", "nsubj"):
            # To deny "reports that she paid" is to deny that she paid.
            is_denied = is_hearsay and syntax.words[head.head - 1] in lists.denying
            if is_denied or (head in lists.nominalisers and not is_relative):
                return self._of_complement(node, (head.head, 0), outer)
        if self._marker(node) in lists.factive_markers:  # "the years since he left"
            return self._of_adverbial(node, noun, outer)
        is_marked = self._marker(node) or feature(word, "VerbForm") == "Inf"
        if is_hearsay or (is_marked and not is_relative):
            # "the fact that she paid" and "her failure to pay", but "a plan to pay".
            is_fact = not syntax.is_nonfinite(node) and head in lists.factives
            name = "factives" if is_fact else self._marked_class(noun, node)
            factuality = {"factives": AFFIRMED, "failing": DENIED}.get(name, OPEN)
            return self._following(outer, False)._replace(factuality=factuality)
        words = head, *syntax.children(noun, "det", "nmod")
        if any(w in lists.indefinites or feature(w, "PronType") == "Neg" for w in words):
            return self._following(outer, True)._replace(factuality=OPEN)
        is_definite = head.upos == "PROPN" or any(map(_is_definite, words))
        # "I want a car that runs" has no car in mind, unlike "I want a car that Ann sells".
        has_subject = any(
            "Rel" not in feature(w, "PronType") for w in syntax.children(node, "nsubj")
        )
        is_specific = self._is_past(node) or (is_relative and has_subject)
        is_known = is_definite or (is_specific and not outer.hypothetical)
        return self._following(outer, not (is_known or self._follows_comma(node)))

    def _may_be_content(self, node: NodeId) -> bool:
        """A parser may take "the claim that she paid" for one like "the claim that she made"."""
        syntax, word = self._syntax, self._syntax.nodes[node]
        if syntax.is_nonfinite(node) or (
            word.deprel.endswith(":relcl") and self._list_with([word], ("claiming", "causatives"))
        ):
            return False
        openers = syntax.children(node, "mark", "obj")[:1]
        return any(opener in self._vocabulary.complementisers for opener in openers)

    def _is_past(self, node: NodeId) -> bool:
        syntax = self._syntax
        words = syntax.nodes[node], *syntax.auxiliaries(node)
        return any(feature(word, "Tense") == "Past" for word in words)

    def _follows_comma(self, node: NodeId) -> bool:
        syntax = self._syntax
        first = min(word.id for word in syntax.subtree(syntax.words[node[0] - 1]))
        return "," in (syntax.words[first - 1].form, syntax.words[max(first - 2, 0)].form)

    def _of_adverbial(self, node: NodeId, above: NodeId, outer: Claim) -> Claim:
        syntax, vocabulary, marker = self._syntax, self._vocabulary, self._marker(node)
        if self._clauses.is_condition(node):
            return Claim(OPEN, outer.source, False, True, outer.is_quoted)
        if self._is_governed(node, above):
            return self._of_complement(node, above, outer)
        if syntax.nodes[node].deprel == "advcl:relcl":
            return self._following(outer, False)
        if syntax.relation(above) == "xcomp":
            # In "He tried to smile, waving" and "tried to help by paying", he did wave and pay.
            top = syntax.words[above[0] - 1].head, 0
            if self._marked_class(top, node) if marker else self._follows_comma(node):
                outer = self._nearest(top)
        if marker in vocabulary.denying_markers:
            return self._following(outer, True)._replace(is_settled=True)
        is_purpose = feature(syntax.nodes[node], "VerbForm") == "Inf" and syntax.is_nonfinite(node)
        if marker in vocabulary.factive_markers:
            is_tenseless = syntax.is_nonfinite(node) and not self._is_past(node)
            is_dependent = is_tenseless and outer.factuality == OPEN
            return self._following(outer, is_dependent)._replace(is_settled=True)
        if marker in vocabulary.limit_markers:
            # "before he left" says that he left, and "before he leaves" does not.
            has_happened = self._is_past(node) or syntax.is_nonfinite(node)
            claim = self._following(outer, syntax.is_nonfinite(node) or outer.hypothetical)
            return claim if has_happened else claim._replace(factuality=OPEN)
        if is_purpose or marker in vocabulary.open_markers or marker in vocabulary.whether:
            return self._following(outer, False)._replace(factuality=OPEN)
        # "When he came, she did not rise" still says that he came.
        is_past = self._is_past(node)
        return self._following(outer, outer.hypothetical or not is_past)

    def _is_governed(self, node: NodeId, above: NodeId) -> bool:
        """Whether what the tree calls an adverbial clause is a complement: "denied having paid"."""
        syntax, lists = self._syntax, self._vocabulary
        if marker := syntax.marker_phrase(node):
            is_controlled = syntax.governs(syntax.nodes[above], node, lists.object_control)
            is_listed = marker in lists.complementisers or bool(self._marked_class(above, node))
            return is_controlled or is_listed
        is_bare = syntax.is_nonfinite(node) and not syntax.children(above, "obj", "ccomp", "xcomp")
        follows = above < node and not self._follows_comma(node)
        return is_bare and follows and bool(self._class(above, node))

    def _marker(self, node: NodeId) -> str:
        """A clause's subordinator, or else an adverb that opens it, such as "when"."""
        syntax = self._syntax
        if marker := syntax.marker_phrase(node):
            return marker
        adverbs = syntax.children(node, "advmod")[:1]
        listed = self._vocabulary.open_markers
        return phrase(adverbs) if adverbs and adverbs[0] in listed else ""

    def _of_complement(self, node: NodeId, governor: NodeId, outer: Claim) -> Claim:
        syntax = self._syntax
        # An auxiliary, as in "Est-ce qu'il a payé ?", asks nothing of itself.
        is_asked = syntax.relation(node) != "ccomp" or syntax.nodes[governor].upos == "AUX"
        claim = outer._replace(
            factuality=OPEN, question=outer.question and is_asked, is_settled=True
        )
        if self._marker(node) in self._vocabulary.whether:
            return claim
        name = self._class(governor, node)
        # "Tell me why he left" takes for granted that he left.
        is_granted = name in ("claiming", "causatives") and self._has_wh_word(node, governor)
        if name == "factives" or (is_granted and outer.factuality != AFFIRMED):
            return claim._replace(
                factuality=OPEN if outer.hypothetical else AFFIRMED, question=False
            )
        if name in _REPORTS:
            return self._attributed(governor, outer, _REPORTS[name], False)
        if name:
            return claim._replace(factuality=_implied(outer, _IMPLICATIONS[name]))
        is_gerund = syntax.relation(node) == "csubj" and not self._marker(node)
        if is_gerund and feature(syntax.nodes[node], "VerbForm") != "Inf":
            return self._following(outer, True)
        return claim

    def _has_wh_word(self, node: NodeId, governor: NodeId) -> bool:
        syntax = self._syntax
        words = syntax.words[governor[0] : min(node[0], governor[0] + 3)]
        asking = (word for word in words if feature(word, "PronType") == "Int")
        is_opened = any(syntax.is_within(node_of(word), node) for word in asking)
        return is_opened and not syntax.is_nonfinite(node)

    def _class(self, governor: NodeId, node: NodeId) -> str:
        """The name of the list that says what a governor implies about this clause, if any does.

        The longest entry decides: "forget to" fails and "give up" is factive, whatever "forget" and
        "give" are.
        """
        syntax, names = self._syntax, self._fitting(node)
        verb, parts = plain(syntax.nodes[governor].lemma), syntax.children(governor, "compound")
        phrases = [
            pattern.format(verb=verb, part=plain(part.form))
            for part in parts
            for pattern in ("{verb} {part}", "{part} {verb}", "{part}{verb}")
        ]
        return (
            self._marked_class(governor, node)
            or self._list_with(phrases, names)
            or self._list_with([syntax.nodes[governor]], names)
        )

    def _marked_class(self, governor: NodeId, node: NodeId) -> str:
        """By the clause's marker with the governor, or with its adverb, as in "too tired to"."""
        syntax, word = self._syntax, self._syntax.nodes[governor]
        if not (marker := syntax.marker_phrase(node)):
            return ""
        verbs = [f"{plain(name)} {marker}" for name in (word.lemma, word.form)]
        adverbs = [f"{plain(w.form)} {marker}" for w in syntax.children(governor, "advmod")]
        return self._list_with(verbs, _CLASSES) or self._list_with(adverbs, ["preventing"])

    def _list_with(self, items: Sequence[SyntaxNode | str], names: Sequence[str]) -> str:
        lists = self._vocabulary
        return next((name for name in names for item in items if item in getattr(lists, name)), "")

    def _fitting(self, node: NodeId) -> Sequence[str]:
        """The lists that may hold for a complement: "say" claims nothing by "say to go"."""
        syntax = self._syntax
        forms = [feature(w, "VerbForm") for w in (syntax.nodes[node], *syntax.auxiliaries(node))]
        if "Inf" in forms and syntax.is_nonfinite(node):
            is_perfect = "Part" in forms
            return (*_REPORTS, *_IMPLICATIONS) if is_perfect else tuple(_IMPLICATIONS)
        if syntax.relation(node) not in ("xcomp", "advcl") or "Fin" in forms:
            return ("factives", *_REPORTS, *_IMPLICATIONS)
        # "She considered resigning" states no belief, unlike "She considered it broken".
        is_gerund = forms[0] == "Ger" or feature(syntax.nodes[node], "Tense") == "Pres"
        reports = ("denying", "claiming") if is_gerund else _REPORTS
        return (*_IMPLICATIONS, *reports, "factives")

    def _reported(self, verb: NodeId, node: NodeId) -> Claim:
        """For a quotation, or a clause that its reporting verb interrupts."""
        word, outer = self._syntax.nodes[verb], self[verb]
        quotation = self._quotations.stretch_of(node[0])
        is_quoted = quotation is not None and verb[0] not in quotation
        name = self._list_with([word], tuple(_REPORTS))
        if is_quoted or name:
            implications = _REPORTS["claiming" if is_quoted or not name else name]
            return self._attributed(verb, outer, implications, is_quoted)._replace(is_settled=False)
        if word in self._vocabulary.factives or word not in self._vocabulary.reporting:
            return self._following(outer, False)
        return outer._replace(factuality=OPEN)

    def _attributed(
        self, verb: NodeId, outer: Claim, implications: tuple[str, str], is_quoted: bool
    ) -> Claim:
        """The claim of a speaker. Without one, as in "It is said that", nobody vouches for it."""
        roles = self._predicates[verb].roles if verb in self._predicates else []
        source = [s for role, s in roles if role == SUBJECT and s.relation not in COMPLEMENTS]
        if not source and self._attribution(
            verb
        ):  # 据警方说, or "according to the police's saying"
            return outer._replace(is_settled=True)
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


def _is_definite(word: Word) -> bool:
    """The "what" of "what she wants" counts, since it stands for "that which"."""
    is_pointing = feature(word, "PronType") == "Dem" or (
        word.upos == "PRON" and feature(word, "PronType") in ("Rel", "Int")
    )
    return is_pointing or feature(word, "Definite") == "Def" or bool(feature(word, "Poss"))


def _implied(outer: Claim, implications: tuple[str, str]) -> str:
    return dict(zip((AFFIRMED, DENIED), implications, strict=True)).get(outer.factuality, OPEN)
