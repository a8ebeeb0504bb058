"""Applies the rules in rounds, until no sentence gains an edge. Each round is judged at once."""

from collections.abc import Callable, Collection, Container, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from udgraph.conllu import universal
from udgraph.enhancement.conventions import Conventions
from udgraph.enhancement.draft import Draft, Link, Node
from udgraph.enhancement.gaps.matcher import GapMatcher
from udgraph.enhancement.rules import RULES, TRIGGERS, Rule
from udgraph.enhancement.rules.coordination import fitting_relation, shared_governors
from udgraph.enhancement.rules.gapping import GAP, restore_gaps
from udgraph.enhancement.rules.relative import (
    CLAUSES,
    PREDICATE,
    REF,
    RELATIVE_CLAUSE,
    relativisers,
)

Judge = Callable[[list[tuple[Draft, Link]]], Sequence[bool]]

_CANDIDATES_PER_WORD = 40
"""Coordinations that share with each other could call for an edge between any two words."""
_ALL_TRIGGERS = frozenset(chain.from_iterable(TRIGGERS.values()))


class _Plan(NamedTuple):
    """For the sentences that have the same triggers."""

    rules: list[Rule]
    sources: frozenset[str]
    """The relations of the edges from which those rules may derive a candidate that counts."""


@dataclass(slots=True)
class _Agenda:
    draft: Draft
    rules: Sequence[Rule] = ()
    """Those that may find something in this sentence."""
    fresh: list[Link] = field(default_factory=list)
    """The edges that the rules have not yet seen."""
    tried: set[tuple[Node, Node]] = field(default_factory=set)


@dataclass
class RuleEngine:
    conventions: Conventions
    matcher: GapMatcher
    enhancements: Container[str]
    kinds: Collection[str] | None
    """The kinds of candidate to consider; all of them if None."""
    _plans: dict[frozenset[str], _Plan] = field(default_factory=dict, init=False)

    def apply(self, drafts: Sequence[Draft], judge: Judge, needed: Set[str] | None = None) -> None:
        """If the caller names the relations that are `needed` as links, other edges of the tree
        get a link only where a rule could build on them. Most words then have none.
        """
        agendas = [_Agenda(draft) for draft in drafts]
        gapped = [draft for draft in drafts if self._restores_gaps(draft)]
        unmarked = self.matcher.unmarked_gaps(gapped, self.conventions)
        first = [(a, link) for a in agendas for link in self._start(a.draft, unmarked, needed)]
        self._judge(first, judge)
        for agenda in agendas:
            self._settle_relativisers(agenda)
            agenda.rules = self._triggered(agenda.draft.relations).rules
        while agendas := [agenda for agenda in agendas if agenda.fresh and agenda.rules]:
            candidates = []
            for agenda in agendas:
                fresh, agenda.fresh = agenda.fresh, []
                proposed = chain.from_iterable([rule(fresh) for rule in agenda.rules])
                candidates += [(agenda, link) for link in self._untried(agenda, proposed)]
            self._judge(candidates, judge)

    def is_inert(self, deprel: str) -> bool:
        """Whether a word with this label sets off no rule, and keeps the label."""
        relation, conventions = universal(deprel), self.conventions
        return not (
            any(relation in TRIGGERS[rule] for rule in self._rules.values())
            or relation in ("orphan", *self._relative_clauses)
            or ":relcl" in deprel
            or deprel in conventions.usual_subtypes
            or any(sign.startswith(f"{relation} ") for sign in conventions.gap_signs)
        )

    def _triggered(self, relations: Set[str]) -> _Plan:
        triggers = _ALL_TRIGGERS & relations
        if triggers not in self._plans:
            in_use = {name: rule for name, rule in self._rules.items() if TRIGGERS[rule] & triggers}
            # A governor is shared only through the edge of a first conjunct, whatever its relation.
            sharing = {name for name, rule in in_use.items() if rule is not shared_governors}
            kinds = map(str.split, self.kinds or ())
            sources = frozenset(relation for name, relation in kinds if name in sharing)
            self._plans[triggers] = _Plan(list(dict.fromkeys(in_use.values())), sources)
        return self._plans[triggers]

    @cached_property
    def _rules(self) -> dict[str, Rule]:
        chosen = (RULES[enhancement] for enhancement in RULES if enhancement in self.enhancements)
        named = {name: rule for rules in chosen for name, rule in rules.items()}
        in_use = named if self.kinds is None else {kind.split()[0] for kind in self.kinds}
        return {name: rule for name, rule in named.items() if name in in_use}

    def _restores_gaps(self, draft: Draft) -> bool:
        is_wanted = "gapping" in self.enhancements and not draft.keeps_orphans
        return is_wanted and self.conventions.restores_gaps

    def _start(self, draft: Draft, unmarked: set[Node], needed: Set[str] | None) -> Iterator[Link]:
        """Copy the tree, its gaps restored, and propose the edges that others build on."""
        if "case" in self.enhancements and (usual := self.conventions.usual_subtypes):
            for node in draft.nodes:
                node.deprel = usual.get(node.deprel, node.deprel)
        candidates = []
        if self._restores_gaps(draft):
            candidates = restore_gaps(draft, self.conventions, self.matcher, unmarked)
        if "relative" in self.enhancements and self._may_have_relativiser(draft):
            candidates += relativisers(draft, self.conventions)
        if needed is None or self.kinds is None or GAP in draft.relations:
            self._link_all(draft)
        else:
            self._link_some(draft, needed, {link.dependent for link in candidates})
        return filter(self._is_possible, candidates)

    def _may_have_relativiser(self, draft: Draft) -> bool:
        if CLAUSES.isdisjoint(draft.relations):
            return False
        if not self._relative_clauses.isdisjoint(draft.relations):
            return True
        return ":relcl" in " ".join([node.deprel for node in draft.nodes])

    @cached_property
    def _relative_clauses(self) -> set[str]:
        """The relations of the clauses in which a relativiser counts, besides any `:relcl`."""
        return {r for r in CLAUSES if self.kinds is None or f"relativiser {r}" in self.kinds}

    def _link_all(self, draft: Draft) -> None:
        restored = {link.dependent: link for link in draft.links}
        draft.links = [Link(node.head, node, node.deprel) for node in draft.nodes[1:]]
        if restored:
            for link in draft.links:
                if made := restored.get(link.dependent):
                    link.rule, link.probability = made.rule, made.probability

    def _link_some(self, draft: Draft, needed: Set[str], relativisers: Set[Node]) -> None:
        relations = draft.relations | {REF} if relativisers else draft.relations
        sources, links = self._triggered(relations).sources, draft.links
        for node in draft.nodes[1:]:
            relation = node.relation
            if (
                relation in needed
                or relation in sources
                or "conj" in node.roles
                or node in relativisers
            ):
                links.append(Link(node.head, node, node.deprel))
            else:
                node.is_implied = True

    def _settle_relativisers(self, agenda: _Agenda) -> None:
        draft = agenda.draft
        for link in agenda.fresh:
            if link.deprel == REF and link.source:
                link.dependent.antecedent = link.head
                link.source.dependent.has_relativiser = True
                draft.relations.add(REF)
        found_any, agenda.fresh = bool(agenda.fresh), list(draft.links)
        if found_any and self.conventions.marks_relative_clauses:
            for link in draft.links:
                if link.deprel == "acl" and link.dependent.has_relativiser:
                    link.deprel = RELATIVE_CLAUSE
        if found_any and not self.conventions.keeps_relativiser_edge:
            draft.links = [link for link in draft.links if not self._is_replaced(link)]

    def _is_replaced(self, link: Link) -> bool:
        antecedent = link.dependent.antecedent
        is_clause = self.conventions.follows_guidelines and link.head is antecedent
        return antecedent is not None and link.deprel != REF and not is_clause

    def _untried(self, agenda: _Agenda, proposed: Iterable[Link]) -> Iterator[Link]:
        budget = _CANDIDATES_PER_WORD * len(agenda.draft.nodes)
        replaced = not self.conventions.keeps_relativiser_edge
        for link in proposed:
            if len(agenda.tried) >= budget:
                return
            pair = head, dependent = link.head, link.dependent
            if dependent.head is head or pair in agenda.tried or not self._is_possible(link):
                continue
            if link.deprel == REF and head is dependent.antecedent:
                continue
            if replaced and link.deprel != REF and link.source:
                gone = link.source.dependent.antecedent and link.source.deprel != REF
                if dependent.antecedent or (gone and link.rule != "antecedent"):
                    continue
            if link.rule == "governor" and self.conventions.follows_guidelines:
                link.deprel = fitting_relation(link)
            agenda.tried.add(pair)
            yield link

    def _is_possible(self, link: Link) -> bool:
        head, dependent = link.head, link.dependent
        return (
            (self.kinds is None or link.kind in self.kinds)
            and head is not dependent
            and "goeswith" not in (head.relation, dependent.relation)
            and (head.id == (0, 0)) == (link.deprel == "root")
        )

    def _judge(self, candidates: list[tuple[_Agenda, Link]], judge: Judge) -> None:
        verdicts = judge([(agenda.draft, link) for agenda, link in candidates])
        for (agenda, link), accepted in zip(candidates, verdicts, strict=True):
            if accepted:
                agenda.fresh.append(link)
                agenda.draft.spell_out([link.dependent])
                agenda.draft.links.append(link)
                if link.rule == PREDICATE and link.source in agenda.draft.links:
                    agenda.draft.links.remove(link.source)
            else:
                agenda.draft.rejected.append(link)
