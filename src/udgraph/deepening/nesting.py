"""Chooses the clauses to nest, and fits each into the slot of the one above."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from udgraph.conllu import Sentence
from udgraph.deepening.assembly import assemble
from udgraph.deepening.clauses import VERB, Clause, ComplementSlot, Phrase, find_clauses
from udgraph.deepening.grammar import Grammar, commonest
from udgraph.errors import InputError

_PATIENCE = 3000
"""After this many draws in a row that give nothing new, the treebank counts as used up."""
_ENOUGH_VERBS = 8
_PLENTY_OF_VERBS = 25


def deepen(sentences: Sequence[Sentence], depth: int, seed: int) -> Iterator[Sentence]:
    """Distinct sentences whose compchain has `depth` links, for as long as there are new ones.

    The sentences must have enhanced graphs.
    """
    inventory = _ClauseInventory(sentences, random.Random(f"{depth} {seed}"))
    seen: set[str] = set()
    failures = 0
    while failures < _PATIENCE:
        clauses = inventory.draw(depth)
        name = f"deep{depth}-seed{seed}-{len(seen) + 1}"
        sentence = assemble(clauses, inventory.grammar, name) if clauses else None
        if sentence is None or sentence.text in seen:
            failures += 1
            continue
        failures = 0
        seen.add(sentence.text)
        yield sentence


class _ClauseInventory:
    """A treebank's usable clauses."""

    def __init__(self, sentences: Sequence[Sentence], generator: random.Random) -> None:
        self.grammar = Grammar(sentences)
        self._generator = generator
        self._pools: dict[tuple[object, ...], list[list[Clause]]] = {}
        clauses = [clause for sentence in sentences for clause in find_clauses(sentence)]
        slots = [clause.slot for clause in clauses if clause.slot]
        # Other punctuation than the usual marks direct speech, which does not nest plainly.
        usual = {
            kind: commonest((_separator(slot) for slot in slots if _kind(slot) == kind), "")
            for kind in set(map(_kind, slots))
        }
        self._clauses: dict[str, list[Clause]] = defaultdict(list)
        for clause in clauses:
            slot = clause.slot
            if slot and _separator(slot) != usual[_kind(slot)]:
                continue
            if self.grammar.is_usual(clause):
                self._clauses[slot.relation if slot else ""].append(clause)
        self._relations = sorted(set(self._clauses) - {""})
        for relation in self._relations:
            # A verb that governs a clause only once is often a slip, of the writer or of the tree.
            attested = [c for c in self._clauses[relation] if self.grammar.is_attested_twice(c)]
            if len(_by_verb(attested)) >= _PLENTY_OF_VERBS:
                self._clauses[relation] = attested
        if not self._relations:
            raise InputError(
                "there is no plain ccomp or xcomp clause under a verb to build on. "
                "Give a larger treebank, or one with complement clauses."
            )

    def draw(self, depth: int) -> list[Clause] | None:
        """Clauses from the outermost to the innermost, each fitted to its place."""
        chosen: list[Clause] = []
        for relation in [*self._generator.choices(self._relations, k=depth), ""]:
            slot = chosen[-1].slot if chosen else None
            used = {clause.valency[0] for clause in chosen}
            pool = self._pool(relation, slot)
            pool = [group for group in pool if group[0].valency[0] not in used] or pool
            if not pool:
                return None
            # The root of a verb's frequency keeps "say" common without crowding out the rest.
            (group,) = self._generator.choices(pool, [len(group) ** 0.5 for group in pool])
            chosen.append(self._fit(self._generator.choice(group), slot))
        return chosen if self.grammar.can_open(chosen[0].phrases[0]) else None

    def _pool(self, relation: str, slot: ComplementSlot | None) -> list[list[Clause]]:
        """The clauses that govern by `relation` and can fill `slot`, grouped by their verb."""
        context = slot.context if slot else "main"
        reduced = slot if context == "nonfinite" else None
        key = (relation, context, reduced and (reduced.verb.feats, reduced.has_subject))
        if key not in self._pools:
            if reduced:
                fitting = [c for c in self._clauses[relation] if self._can_be_reduced(c, reduced)]
                natural = [c for c in fitting if c.verb.feats == reduced.verb.feats]
            else:
                fitting = [c for c in self._clauses[relation] if self._stands_alone(c)]
                any_order = not self.grammar.has_embedded_order
                natural = [c for c in fitting if any_order or c.context == context]
            # A clause found in this very shape is safer than one to inflect or to reorder.
            enough = len(_by_verb(natural)) >= _ENOUGH_VERBS
            self._pools[key] = _by_verb(natural if enough else fitting)
        return self._pools[key]

    def _stands_alone(self, clause: Clause) -> bool:
        dropped_subject = not self.grammar.needs_subject and clause.verb.deprel != "conj"
        return clause.context != "nonfinite" and (clause.has("nsubj") or dropped_subject)

    def _can_be_reduced(self, clause: Clause, slot: ComplementSlot) -> bool:
        """Whether the clause survives the loss of its auxiliaries and its subject."""
        words = [word for phrase in clause.phrases for word in phrase.words]
        bound = any(
            word.deprel == "expl"
            or word.deprel.endswith(":pass")
            or word.feature("Voice") == "Pass"
            or (word.feature("Reflex") and word.feature("Person"))
            for word in words
        )
        subjects = (phrase.head for phrase in clause.phrases if phrase.role == "nsubj")
        changes_case = slot.has_subject and any(word.feature("Case") for word in subjects)
        return (
            not bound
            and not changes_case
            and (clause.has("nsubj") or not slot.has_subject)
            and self.grammar.inflect(clause.verb, slot.verb.feats) is not None
        )

    def _fit(self, clause: Clause, slot: ComplementSlot | None) -> Clause:
        phrases = clause.phrases
        if slot and slot.context == "nonfinite":
            phrases = self._reduce(clause, slot)
        markers = slot.markers if slot else []
        before = [marker for marker in markers if slot and marker.head.id < slot.verb.id]
        phrases = before + phrases + markers[len(before) :]
        return replace(
            clause, phrases=self.grammar.arrange(phrases, slot.context if slot else "main")
        )

    def _reduce(self, clause: Clause, slot: ComplementSlot) -> list[Phrase]:
        phrases = []
        for phrase in clause.phrases:
            if phrase.role == VERB and (new := self.grammar.inflect(clause.verb, slot.verb.feats)):
                verb = replace(clause.verb, form=new[0], xpos=new[1], feats=slot.verb.feats)
                phrases.append(Phrase(VERB, verb, [verb], clause.sentence))
            elif phrase.role == "nsubj":
                phrases += [phrase] * slot.has_subject
            elif phrase.role != "aux" and (
                phrase.role != "advmod" or phrase.head.id > clause.verb.id
            ):
                phrases.append(phrase)
        return phrases


def _by_verb(clauses: list[Clause]) -> list[list[Clause]]:
    groups = defaultdict(list)
    for clause in clauses:
        groups[clause.valency[0]].append(clause)
    return list(groups.values())


def _kind(slot: ComplementSlot) -> tuple[str, bool]:
    return slot.relation, bool(slot.markers)


def _separator(slot: ComplementSlot) -> str:
    return slot.separator.head.form if slot.separator else ""
