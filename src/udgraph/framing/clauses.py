"""What a predicate's clause says by itself: negation, modality, conditions and questions."""

from collections.abc import Iterator
from functools import cached_property
from operator import attrgetter

from udgraph.framing.arguments import clause_markers
from udgraph.framing.quotations import Quotations
from udgraph.framing.syntax import (
    BY_ID,
    COMPLEMENTS,
    SUBJECTS,
    Slot,
    Syntax,
    SyntaxNode,
    lists_of,
    phrase,
)
from udgraph.framing.vocabulary import Lists

_NEGATIVE: Lists = frozenset({"negators", "negative_predicates", "negative_words"})
_IS_NEGATIVE = attrgetter("features.is_negative")
_MODAL_MOODS = frozenset({"Cnd", "Pot", "Nec"})
_QUESTION_MARKS = frozenset("?？؟")
_BEFORE_QUESTION = frozenset(".!?:;(¿…。！？：；（؟")
_JOINED = ("conj", "parataxis")


class Negations:
    """Which clauses of a sentence are negated."""

    def __init__(self, syntax: Syntax) -> None:
        self._syntax = syntax
        self._denials = set[SyntaxNode]().union(*syntax.find("denials"))
        self._has_negative_word = (
            bool(self._denials)
            or not _NEGATIVE.isdisjoint(syntax.lists)
            or any(map(_IS_NEGATIVE, syntax.nodes))
        )

    def is_negated(self, node: SyntaxNode, slots: list[Slot]) -> bool:
        lists_with = self._syntax.vocabulary.lists_with
        is_adjunct = node.first.relation in ("advcl", "acl")
        if is_adjunct and "denying_markers" in lists_with(node.marker_phrase):
            return True
        if "cc" in node.below and "denying_markers" in lists_with(phrase(node.markers("cc"))):
            return True  # "rather than go"
        return self._has_negative_word and (
            self._is_negative_predicate(node)
            or any(map(self._negates, _inflections(node)))
            or ("cop" in node.below and self._is_negative_noun(node))
            or self._has_negative_role(node, slots)
        )

    def _is_negative_predicate(self, word: SyntaxNode) -> bool:
        is_negative = word.features.polarity == "Neg" and word.upos != "INTJ"
        is_listed = "negative_predicates" in word.lists or "negators" in word.lists
        return (is_negative or is_listed) and word not in self._harmless

    def _negates(self, word: SyntaxNode) -> bool:
        features = word.features
        if word.upos == "ADV" and features.degree and features.polarity:
            return False  # Czech "nedávno", recently, has the prefix and denies nothing.
        if word.upos in ("VERB", "AUX", "ADJ") and self._is_negative_predicate(word):
            return word.relation != "advmod" or "negators" in word.lists
        is_negative = (
            (features.polarity == "Neg" and word.upos not in ("INTJ", "NOUN"))
            or (word.upos == "ADV" and features.pron_type == "Neg")
            or "negators" in word.lists
            or (word.relation == "advmod" and word in self._denials)
        )
        return is_negative and word not in self._harmless

    def _has_negative_role(self, node: SyntaxNode, slots: list[Slot]) -> bool:
        """As in "No shop opened". The noun must be in this clause, and not be an antecedent."""
        roles: dict[str, bool] = {}
        for slot in slots:
            word = slot.node.first
            if word.decimal or slot.is_dropped or word.parent not in (node, node.first):
                continue
            if slot.relation not in COMPLEMENTS and roles.get(slot.label, True):
                # "for no reason" denies nothing, but "to nobody" does.
                counts = slot.relation != "obl" or word.upos == "PRON" or ":agent" in slot.label
                roles[slot.label] = counts and self._is_negative_noun(slot.node)
        return any(roles.values())

    def _is_negative_noun(self, head: SyntaxNode) -> bool:
        modifiers = head.dependents("det", "cc", "advmod", "amod")
        for word in (head, *modifiers):
            if word is not head and word.relation in ("cc", "advmod"):
                is_negative = self._negates(word)
            else:
                is_negative = word.features.pron_type == "Neg" or _is_negative_word(word, head)
            if is_negative and word not in self._harmless:
                return True
        # The "not" of "not everyone" and "not many people" may hang from the determiner.
        below = (w for word in modifiers for w in word.dependents("advmod"))
        return bool(self._denials) and any(w in self._denials and self._negates(w) for w in below)

    @cached_property
    def _harmless(self) -> set[SyntaxNode]:
        return set[SyntaxNode]().union(*self._syntax.find("not_denials"))


def _is_negative_word(word: SyntaxNode, head: SyntaxNode) -> bool:
    if "negative_words" not in word.lists:
        return False
    # A tagger may take a "Nadie" that opens the sentence for a name.
    is_name = word.upos == "PROPN" and (word.key != (1, 0) or "flat" in head.below)
    return not is_name and not (word.upos == "NOUN" and "det" in head.below)


def _inflections(node: SyntaxNode) -> list[SyntaxNode]:
    """A predicate's function words, with those of its modal and those that a conjunct lends."""
    words, lender = list(node.function_words), node.lender
    shares = lender is not node and not node.decimal and node.auxiliaries
    # "did not sing or dance" denies both; "is not rich but poor" only the first.
    if shares and "contrasts" not in lists_of(words):
        words += lender.graph_dependents("advmod", "aux", "cop")
    above = node.modal_verb
    for word in [above] if above else node.syntax.trailing_modals.get(node, []):
        words += [word, *word.function_words]
    return words


def modal(node: SyntaxNode) -> str:
    if words := node.syntax.trailing_modals.get(node):
        return "".join(word.form + " " * word.has_space_after for word in words).strip()
    above = node.modal_verb
    lemmas = [above.lemma.lower()] if above else []
    for word in node.auxiliaries:
        lemmas.append(_modal_lemma(word, node))
    for word in node.function_words:
        if "modals" in word.lists and word not in node.auxiliaries:
            lemmas.append(word.lemma.lower())
    return " ".join(filter(None, lemmas)) if lemmas else ""


def _modal_lemma(auxiliary: SyntaxNode, node: SyntaxNode) -> str:
    if full := node.syntax.vocabulary.phrases("contractions").get(auxiliary.plain):
        is_perfect = len(node.auxiliaries) == 1 and node.features.tense == "Past"
        return "" if is_perfect else " ".join(full[0])  # "you'd say", unlike "you'd said"
    is_modal = (
        ("modals" in auxiliary.lists and auxiliary.deprel not in ("aux:pass", "cop"))
        or auxiliary.features.mood in _MODAL_MOODS
        or auxiliary.features.verb_type == "Mod"
    )
    return auxiliary.lemma.lower() if is_modal else ""


def mood(node: SyntaxNode) -> str:
    """The first that is not the indicative, if there is one."""
    found = ""
    for word in (*node.auxiliaries, node):
        if found in ("", "Ind"):
            found = word.features.mood or found
    return found


def conditions(node: SyntaxNode) -> list[Slot]:
    """Those below it, and one before the first conjunct if the two share their subject."""
    first, clauses = node.first, node.dependents("advcl")
    if first is not node and not node.has(*SUBJECTS):
        clauses += [word for word in first.dependents("advcl") if word.id < first.id]
    if above := node.modal_verb:
        clauses += above.dependents("advcl")
    if not clauses:
        return []
    found = sorted(filter(is_condition, clauses), key=BY_ID)
    return [Slot(word.deprel, word, clause_markers(word)) for word in found]


def is_condition(node: SyntaxNode) -> bool:
    first, lists_with = node.first, node.syntax.vocabulary.lists_with
    if first.relation != "advcl" or node in node.syntax.trailing_modals:
        return False
    marker = node.marker_phrase
    marking = lists_with(marker)
    if "open_markers" in marking:
        return False  # "as if"
    if "attributions" in node.lists:
        return False  # Korean says "if one follows" for "according to".
    if "conditionals" in marking or "conditionals" in lists_with(marker.partition(" ")[0]):
        return True
    particles = lists_of(first.function_words + first.dependents("case"))
    if "conditionals" in particles or "conditional_forms" in particles | node.lists:
        return True
    opener = None if marker else _before_subject(first)
    return opener is not None and "inverting" in lists_with(opener.plain)


def _before_subject(node: SyntaxNode) -> SyntaxNode | None:
    """The auxiliary that stands before a clause's subject, if there is one."""
    subjects = node.dependents("nsubj", "csubj", "expl")
    if not subjects:
        return None
    first = (node.dependents("aux", "cop") or [node])[0]
    return first if first.id < subjects[0].id and first.upos in ("VERB", "AUX") else None


def questions(syntax: Syntax, quotations: Quotations, negations: Negations) -> set[SyntaxNode]:
    """The main clauses of the sentence's direct questions."""
    listed, found = syntax.vocabulary.entries["question_marks"], set()
    for word in syntax.words:
        form = word.form
        if form in listed or (not form.isalpha() and not _QUESTION_MARKS.isdisjoint(form[-2:])):
            found.update(_asked_before(word, quotations))
    if not found and "!" not in syntax.words[-1].form and _asks_unmarked(syntax.root, negations):
        found.add(syntax.root)
    return found


def _asked_before(mark: SyntaxNode, quotations: Quotations) -> list[SyntaxNode]:
    """The clauses that a question mark ends. Of several, it is those that look like one."""
    words, quotation = mark.syntax.words, quotations.stretch_of(mark.id)
    start = mark.id
    while start > (quotation.start if quotation else 1):
        before = words[start - 2]
        if _BEFORE_QUESTION.issuperset(before.form):
            is_quoted = quotation is None and quotations.stretch_of(before.id) is not None
            if not is_quoted:
                break
        start -= 1
    ids = range(start, mark.id + 1)
    clauses = [w for w in words[start - 1 : mark.id] if w.parent.id not in ids]
    clauses = [word for word in clauses if word.upos != "PUNCT"]
    for clause in clauses:
        clauses += [word for word in _joined(clause) if word.id in ids]
    asking = [word for word in clauses if _looks_asked(word) and not _is_tag(word)]
    # Of sentences that run on, with no sign of asking, the mark ends only the last.
    loose = (word for word in clauses if word.deprel == "parataxis" and not _is_tag(word))
    last = max((word.id for word in loose if word.has(*SUBJECTS)), default=0)
    first = min((word.id for word in asking), default=last)
    return [word for word in clauses if word.id >= first]


def _joined(clause: SyntaxNode) -> Iterator[SyntaxNode]:
    for word in clause.dependents(*_JOINED, "ccomp"):
        if word.relation in _JOINED or _question_opener(word):
            yield word


def _question_opener(clause: SyntaxNode) -> SyntaxNode | None:
    """The verb that stands before the subject of an inverted clause."""
    opener = _before_subject(clause)
    return opener if opener and "question_openers" in opener.lists else None


def _looks_asked(clause: SyntaxNode) -> bool:
    words = clause, *(word for word in clause.children if word.relation not in _JOINED)
    return bool(_question_opener(clause)) or any(w.features.pron_type == "Int" for w in words)


def _is_tag(clause: SyntaxNode) -> bool:
    """As in "He left, didn't he?", which asks about the clause before it."""
    return clause.upos == "AUX" and not clause.has("obj", "obl")


def _asks_unmarked(root: SyntaxNode, negations: Negations) -> bool:
    """Whether a sentence without a question mark asks by a particle or by its word order."""
    syntax = root.syntax
    if "question_words" in syntax.vocabulary.filled:
        words = root, *root.function_words, *root.dependents("discourse")
        if any("question_words" in w.lists and w not in syntax.within_modals for w in words):
            return True
    opener = _question_opener(root)
    if opener is None or mood(root) == "Imp":
        return False
    before = [word for word in syntax.words[: opener.id - 1] if word.upos != "PUNCT"]
    if before:
        return before[0].features.pron_type == "Int"
    return opener.upos == "AUX" and not negations.is_negated(root, [])
