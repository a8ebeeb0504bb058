"""Whether an event is affirmed, denied or left open, and by whom.

The writer affirms a main clause. Each clause then passes a claim on to those below it, according to
its verb and its negation: "fail" turns the claim round, "know" affirms whatever is above it, "say"
hands it to the speaker, and a verb that no list has leaves it open. The classes of verbs are those
of Karttunen's implicatives and of the Kiparskys' factives.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from udgraph.conllu import NodeId, universal
from udgraph.framing.arguments import outer_subjects
from udgraph.framing.clauses import Clauses
from udgraph.framing.quotations import Quotations
from udgraph.framing.records import AFFIRMED, DENIED, OPEN
from udgraph.framing.roles import SUBJECT
from udgraph.framing.syntax import COMPLEMENTS, Slot, Syntax, SyntaxNode, feature, node_of, phrase
from udgraph.framing.vocabulary import WordSet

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
        words = [syntax.nodes[node], *syntax.function_words(node), *syntax.auxiliaries(node)]
        is_future = self._is_future(node, words)
        modals = predicate.modal.split()
        is_uncertain = (
            not _UNREAL_MOODS.isdisjoint(predicate.mood.split(","))
            or (predicate.mood == "Sub" and not (context.is_settled or is_future or modals))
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
        """The bank, in "According to the bank, it paid"."""
        roles = self._predicates[node].roles if node in self._predicates else []
        listed = self._vocabulary.attributions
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
        if relation in COMPLEMENTS:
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
        syntax, word, marker = self._syntax, self._syntax.nodes[node], self._marker(node)
        if noun in self._clauses.questions and noun not in self._predicates:
            return outer  # Indonesian asks "Apa yang terjadi?", or "What that happened?"
        is_relative = word.deprel.endswith(":relcl")
        if not is_relative and (marker or feature(word, "VerbForm") == "Inf"):
            # "the fact that she paid", but "the claim that she paid" and "a plan to pay".
            is_fact = self._lists(noun, node, self._vocabulary.factives)
            return self._following(outer, False)._replace(factuality=AFFIRMED if is_fact else OPEN)
        words = syntax.nodes[noun], *syntax.children(noun, "det", "nmod")
        if any(w in self._vocabulary.indefinites or feature(w, "PronType") == "Neg" for w in words):
            return self._following(outer, True)._replace(factuality=OPEN)
        is_definite = syntax.nodes[noun].upos == "PROPN" or any(
            feature(w, "Definite") == "Def" or feature(w, "PronType") == "Dem" or feature(w, "Poss")
            for w in words
        )
        # "I want a car that runs" has no car in mind, unlike "I want a car, which I saw".
        is_known = is_definite or (self._is_past(node) and not outer.hypothetical)
        return self._following(outer, not (is_known or self._follows_comma(node)))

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
        governor = syntax.nodes[above]
        is_governed = marker in vocabulary.complementisers or any(
            syntax.governs(governor, node, getattr(vocabulary, name))
            for name in (*_IMPLICATIONS, *_REPORTS, "factives", "object_control")
        )
        if is_governed:
            return self._of_complement(node, above, outer)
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

    def _marker(self, node: NodeId) -> str:
        """A clause's subordinator, or else an adverb that opens it, such as "when"."""
        syntax = self._syntax
        if marker := syntax.marker_phrase(node):
            return marker
        adverbs = syntax.children(node, "advmod")[:1]
        listed = self._vocabulary.open_markers
        return phrase(adverbs) if adverbs and adverbs[0] in listed else ""

    def _of_complement(self, node: NodeId, governor: NodeId, outer: Claim) -> Claim:
        vocabulary, syntax = self._vocabulary, self._syntax
        is_control = syntax.relation(node) != "ccomp"
        claim = outer._replace(
            factuality=OPEN,
            question=outer.question and is_control,
            is_settled=True,
        )
        if self._marker(node) in vocabulary.whether:
            return claim
        # An entry with a marker comes first: "forget to" fails, though "forget" is factive.
        names = (*_REPORTS, *_IMPLICATIONS, "factives")
        word = syntax.nodes[governor]
        name = next((n for n in names if syntax.governs(word, node, getattr(vocabulary, n))), None)
        name = name or next(
            (n for n in self._fitting(node) if word in getattr(vocabulary, n)), None
        )
        if name == "factives":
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

    def _fitting(self, node: NodeId) -> Sequence[str]:
        """The lists that may hold for a complement: "say" claims nothing by "say to go"."""
        syntax = self._syntax
        forms = [feature(w, "VerbForm") for w in (syntax.nodes[node], *syntax.auxiliaries(node))]
        if "Inf" in forms and syntax.is_nonfinite(node):
            is_perfect = "Part" in forms
            return (*_REPORTS, *_IMPLICATIONS) if is_perfect else tuple(_IMPLICATIONS)
        if syntax.relation(node) == "xcomp":
            return (*_IMPLICATIONS, *_REPORTS, "factives")
        return ("factives", *_REPORTS, *_IMPLICATIONS)

    def _lists(self, governor: NodeId, node: NodeId, listed: WordSet) -> bool:
        word = self._syntax.nodes[governor]
        is_finite = not self._syntax.is_nonfinite(node)
        return self._syntax.governs(word, node, listed) or (is_finite and word in listed)

    def _reported(self, verb: NodeId, node: NodeId) -> Claim:
        """For a quotation, or a clause that its reporting verb interrupts."""
        word, outer = self._syntax.nodes[verb], self[verb]
        quotation = self._quotations.stretch_of(node[0])
        is_quoted = quotation is not None and verb[0] not in quotation
        name = next((n for n in _REPORTS if word in getattr(self._vocabulary, n)), None)
        if is_quoted or name:
            implications = _REPORTS["claiming" if is_quoted or not name else name]
            return self._attributed(verb, outer, implications, is_quoted)._replace(is_settled=False)
        if word in self._vocabulary.factives or word not in self._vocabulary.reporting:
            return self._following(outer, False)
        return outer._replace(factuality=OPEN)

    def _is_avowal(self, verb: NodeId, speaker: Slot, claim: Claim) -> bool:
        """Whoever writes "I must admit that" or "I would say that" does say it."""
        predicate, word = self._predicates[verb], self._syntax.nodes[speaker.node]
        is_polite = bool(predicate.modal) and not (predicate.negated or predicate.conditions)
        is_main = not (claim.question or claim.hypothetical)
        return is_polite and is_main and feature(word, "Person") == "1"

    def _attributed(
        self, verb: NodeId, outer: Claim, implications: tuple[str, str], is_quoted: bool
    ) -> Claim:
        """The claim of a speaker. Without one, as in "It is said that", nobody vouches for it."""
        roles = self._predicates[verb].roles if verb in self._predicates else []
        source = [s for role, s in roles if role == SUBJECT and s.relation not in COMPLEMENTS]
        if source and self._is_avowal(verb, source[0], outer):
            outer = outer._replace(factuality=AFFIRMED)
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


def _implied(outer: Claim, implications: tuple[str, str]) -> str:
    return dict(zip((AFFIRMED, DENIED), implications, strict=True)).get(outer.factuality, OPEN)
