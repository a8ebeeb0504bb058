"""What deepening learns from a treebank: word order, verb forms, capitals and punctuation."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import combinations, pairwise
from typing import TypeVar

from udgraph.compchains import LINKS
from udgraph.conllu import Sentence, Word, universal
from udgraph.conllu.graph import enhanced_edges
from udgraph.conllu.sentence import has_space_after
from udgraph.conllu.tree import children_of
from udgraph.deepening.clauses import (
    VERB,
    Clause,
    Context,
    Phrase,
    context_of,
    role_of,
    valency,
)

_Key = TypeVar("_Key", bound=Hashable)

_RARE_ORDER = 0.12
_USUAL_VALENCY = 0.2
_LEAST_EVIDENCE = 4
_SUBJECT_REQUIRED = 0.85


class Grammar:
    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self._orders: Counter[tuple[Context, str, str]] = Counter()
        self._casings: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self._forms: dict[tuple[str, str], Counter[tuple[str, str]]] = defaultdict(Counter)
        self._spaced: Counter[tuple[str, bool]] = Counter()
        self._valencies: Counter[tuple[str, ...]] = Counter()
        self._lemmas: Counter[str] = Counter()
        self._openings: Counter[tuple[str, bool]] = Counter()
        subjects: Counter[bool] = Counter()
        control_labels: Counter[str] = Counter()
        for sentence in sentences:
            children = children_of(sentence)
            for before, word in pairwise(sentence.words):
                if word.upos == "PUNCT":
                    self._spaced[word.form, has_space_after(before)] += 1
                elif before.upos != "PUNCT":
                    self._casings[word.form.lower(), word.upos][word.form] += 1
            for verb in (word for word in sentence.words if word.upos == "VERB"):
                dependents = children[verb.id]
                context = context_of(verb, dependents)
                roles = sorted([(verb.id, VERB)] + [(w.id, role_of(w)) for w in dependents])
                self._orders.update((context, a, b) for (_, a), (_, b) in combinations(roles, 2))
                frame = valency(verb, children)
                self._valencies[frame] += 1
                self._lemmas[frame[0]] += 1
                if verb.head == 0:
                    self._openings.update((role, at == roles[0][0]) for at, role in roles)
                if "Typo" not in verb.feats:
                    self._forms[verb.lemma, verb.feats][verb.form.lower(), verb.xpos] += 1
                if context == "marked":
                    subjects[any(role_of(word) in ("nsubj", "expl") for word in dependents)] += 1
            control_labels.update(
                label
                for (head, empty), _, label in enhanced_edges(sentence)
                if universal(label) == "nsubj" and head and not empty
                if universal(sentence.words[head - 1].deprel) == "xcomp"
            )
        self.needs_subject = subjects[True] >= _SUBJECT_REQUIRED * subjects.total()
        self.has_embedded_order = any(
            abs(self._share("main", verb, other) - self._share("marked", verb, other)) > 0.35
            for verb in (VERB, "aux")
            for other in ("obj", "advmod")
        )
        self.control_label = commonest(control_labels.elements(), "nsubj:xsubj")
        self.capitalises = commonest((s.words[0].form[0].isupper() for s in sentences), False)
        last_words = [sentence.words[-1] for sentence in sentences]
        stop = commonest((w.form if w.upos == "PUNCT" else "" for w in last_words), "")
        self.full_stop = next((word for word in last_words if word.form == stop), None)

    def inflect(self, verb: Word, feats: str) -> tuple[str, str] | None:
        """The form and XPOS of a verb with other features, if the treebank has them."""
        if verb.feats == feats:
            return verb.form, verb.xpos
        forms = self._forms.get((verb.lemma, feats))
        return forms.most_common(1)[0][0] if forms and verb.lemma != "_" else None

    def inner_form(self, word: Word) -> str:
        """How a word that opened its sentence is written in the middle of one."""
        forms = self._casings.get((word.form.lower(), word.upos))
        return forms.most_common(1)[0][0] if forms else word.form.lower()

    def has_space_before(self, mark: Word) -> bool:
        return self._spaced[mark.form, True] > self._spaced[mark.form, False]

    def is_usual(self, clause: Clause) -> bool:
        """Whether a clause has a common word order, and uses its verb in a common way."""
        count, total = self._valencies[clause.valency], self._lemmas[clause.valency[0]]
        if clause.slot:
            common = count >= _USUAL_VALENCY * total or count >= max(_LEAST_EVIDENCE, total / 12)
        else:  # A verb without an object may be missing one, unless it mostly goes without.
            common = count >= total / 2 and (clause.has("obj") or count > 1)
        pairs = combinations(clause.phrases, 2)
        return common and not any(self._is_rare(clause.context, a, b) for a, b in pairs)

    def is_attested_twice(self, clause: Clause) -> bool:
        verb = clause.verb
        usual_form = self._forms[verb.lemma, verb.feats].most_common(1)
        spelled_so = not usual_form or usual_form[0][0][0] == verb.form.lower()
        return self._valencies[clause.valency] > 1 and spelled_so

    def can_open(self, phrase: Phrase) -> bool:
        """Whether a sentence may start with such a phrase, as it may not with a clitic."""
        opening, inner = self._openings[phrase.role, True], self._openings[phrase.role, False]
        return opening >= _RARE_ORDER / 2 * (opening + inner)

    def arrange(self, phrases: list[Phrase], context: Context) -> list[Phrase]:
        """The phrases in their given order, except where this kind of clause hardly allows it."""
        waiting, placed = list(phrases), []
        while waiting:
            first = min(waiting, key=lambda a: sum(self._is_rare(context, a, b) for b in waiting))
            waiting.remove(first)
            placed.append(first)
        return placed

    def _is_rare(self, context: Context, first: Phrase, second: Phrase) -> bool:
        roles = {first.role, second.role}
        # What ties clauses together takes its commonest place; a subject too, against inversion.
        strict = (
            roles & LINKS.keys()
            or any(role.startswith("mark") for role in roles)
            or roles in ({"nsubj", VERB}, {"nsubj", "aux"})
        )
        return self._share(context, first.role, second.role) < (0.45 if strict else _RARE_ORDER)

    def _share(self, context: Context, first: str, second: str) -> float:
        """How often one role stands before another."""
        count = self._orders[context, first, second]
        total = count + self._orders[context, second, first]
        return count / total if total >= _LEAST_EVIDENCE else 0.5


def commonest(values: Iterable[_Key], default: _Key) -> _Key:
    counts = Counter(values)
    return counts.most_common(1)[0][0] if counts else default
