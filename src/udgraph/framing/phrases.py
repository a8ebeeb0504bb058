"""The words of an argument as its predicate sees them, and their text and offsets."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from udgraph.conllu import NodeId, Sentence, Word, universal
from udgraph.conllu.ranges import word_ranges
from udgraph.conllu.sentence import has_space_after
from udgraph.framing.arguments import is_clause, is_measure, is_time_of_verb
from udgraph.framing.names import is_linked_name
from udgraph.framing.syntax import Slot, Syntax, feature, is_possessive, node_of
from udgraph.framing.vocabulary import GAP

ATTRIBUTE_LABEL = "cop"

_PAIRS = ("()", "[]", "“”", "‘’", "«»", '""', "''")
_NEVER_WITHIN = frozenset({"cc", "orphan", "parataxis"})
_OF_THE_CLAUSE = frozenset(
    """nsubj csubj cop aux mark advcl obl expl discourse ccomp xcomp conj vocative dislocated
    iobj""".split()  # noqa: SIM905
)
_TRIMMINGS = frozenset({"acl", "advcl", "appos", "parataxis", "list", "dislocated", "nmod", "obl"})
_SHARED = ("nmod", "acl")
_QUANTITIES = frozenset({"PRON", "DET", "NUM", "ADJ", "SYM"})


def phrase_words(
    syntax: Syntax, predicate: NodeId, slot: Slot, peers: frozenset[NodeId]
) -> list[Word]:
    """Without its marker, the predicate's clause, and conjuncts that are among `peers`."""
    if slot.words:
        return list(slot.words)
    head = syntax.word(slot.node)
    if head is None:
        parts = _remnants(syntax, slot.node)
    elif slot.relation == "advcl" or is_clause(syntax, slot.label, slot.node):
        parts = _of_clause(syntax, head, predicate)
    else:
        parts = _of_phrase(syntax, head, predicate, slot, peers)
    left_out = {word.id for word in slot.markers}
    left_out.update(
        range(syntax.citation, len(syntax.words) + 1) if slot.node[0] < syntax.citation else ()
    )
    words = [word for part in parts for word in syntax.subtree(part) if word.id not in left_out]
    return [head, *words] if head else words


def short_form(syntax: Syntax, slot: Slot, words: list[Word], name: list[Word]) -> list[Word]:
    """The head and its name, without other clauses, appositions or prepositional phrases."""
    head = syntax.word(slot.node)
    if head is None:
        return words
    allowed, named, kept = {word.id for word in words}, {word.id for word in name}, [head]
    for word in kept:
        for child in syntax.all_children[word.id]:
            is_kept = child.id in named or not _is_trimming(syntax, child, word)
            if child.id in allowed and is_kept:
                kept.append(child)
    return kept


def _is_trimming(syntax: Syntax, word: Word, above: Word) -> bool:
    relation = universal(word.deprel)
    if is_linked_name(syntax, word):
        return False
    if relation == "nmod":
        is_whole = above.upos in _QUANTITIES  # "Some of the caddies" would shrink to "Some".
        is_adposed = any(case.id < word.id for case in syntax.children(node_of(word), "case"))
        return not is_whole and is_adposed
    if relation == "acl" and word.id < above.id:
        return bool(syntax.all_children[word.id])
    return relation in _TRIMMINGS and not is_measure(syntax, word)


def _remnants(syntax: Syntax, node: NodeId) -> Iterator[Word]:
    for edge in syntax.graph.outgoing(node):
        word = syntax.word(edge.dependent)
        if word and ((word.head, 0), edge.dependent) not in syntax.pairs:
            yield word


def _of_clause(syntax: Syntax, head: Word, predicate: NodeId) -> Iterator[Word]:
    is_conjunct, is_open = universal(head.deprel) == "conj", universal(head.deprel) == "xcomp"
    # What follows a clause that stands before its verb can only be a part of the quotation.
    is_fronted = head.id < predicate[0]
    children = syntax.all_children[head.id]
    last = max(w.id for w in (head, *children) if w is head or not _is_loose(w))
    for part in children:
        relation = universal(part.deprel)
        if relation == "parataxis" and part.id > last and not is_fronted:
            continue
        # In "He tried to smile, waving his hat", the comma ends what he tried.
        is_afterthought = relation == "advcl" and is_open and _is_set_off(syntax, part, head)
        if is_afterthought or is_time_of_verb(syntax, part):
            continue
        if not (relation == "cc" and is_conjunct) and not syntax.is_within(
            predicate, node_of(part)
        ):
            yield part


def _is_set_off(syntax: Syntax, part: Word, head: Word) -> bool:
    """Whether a phrase comes after its head and a comma, and ends all that the head governs."""
    content = [word.id for word in syntax.subtree(part) if word.upos != "PUNCT"]
    if not content or part.id < head.id or syntax.words[min(content) - 2].form != ",":
        return False
    later = (word for word in syntax.all_children[head.id] if word.id > part.id)
    return all(universal(word.deprel) in ("punct", "advcl", "parataxis") for word in later)


def _is_loose(word: Word) -> bool:
    return universal(word.deprel) in ("parataxis", "punct")


def _of_phrase(
    syntax: Syntax, head: Word, predicate: NodeId, slot: Slot, peers: frozenset[NodeId]
) -> Iterator[Word]:
    is_attribute = slot.label == ATTRIBUTE_LABEL
    is_predicate = is_attribute or (slot.relation != "csubj" and syntax.children(slot.node, "cop"))
    is_antecedent = not is_attribute and syntax.is_within(predicate, slot.node)
    first, parts = syntax.first_conjunct(slot.node), syntax.all_children[head.id]
    # A particle after the copula, as in 学生ではない, belongs to the copula.
    copulas = (word.id for word in syntax.children(slot.node, "cop") if word.id > head.id)
    end = next(copulas, len(syntax.words) + 1)
    if (is_attribute or first in peers) and syntax.is_last_conjunct(slot.node):
        parts = [*parts, *syntax.late_dependents(first, *_SHARED)]
    elif is_attribute or peers.intersection(map(node_of, syntax.children(slot.node, "conj"))):
        late = syntax.late_dependents(slot.node, *_SHARED)
        parts = [part for part in parts if part not in late]
    for part in parts:
        relation, node = universal(part.deprel), node_of(part)
        if syntax.is_within(predicate, node):
            if part.id > head.id:
                break  # What follows the clause would not be said within it.
            continue
        is_moved_to_gap = ((part.head, 0), node) not in syntax.pairs and any(
            edge.head[1] for edge in syntax.graph.incoming(node)
        )
        if not (
            relation in _NEVER_WITHIN
            or (
                relation == "case" and not (is_possessive(part) or (is_attribute and part.id < end))
            )
            or (relation == "conj" and node in peers)
            or (is_predicate and _is_of_clause(syntax, part, head))
            or (relation == "advmod" and is_antecedent and head.upos in ("NOUN", "PROPN"))
            or is_moved_to_gap
        ):
            yield part


def _is_of_clause(syntax: Syntax, part: Word, head: Word) -> bool:
    """Whether a dependent of a noun or adjective with a copula modifies the clause as a whole."""
    relation = universal(part.deprel)
    if relation == "nmod" and any(
        part.id < w.id < head.id for w in syntax.children(node_of(head), "cop")
    ):
        return True  # The copula stands between them.
    if relation == "advmod":  # As in "is not a doctor", unlike "very tall".
        if part.upos == "PART" or feature(part, "Polarity") == "Neg":
            return True
        if part in syntax.vocabulary.clause_adverbs or feature(part, "PronType") == "Neg":
            return True
        ids = [word.id for word in syntax.subtree(part) if word.upos != "PUNCT"] or [part.id]
        if head.id in (min(ids) - 1, max(ids) + 1):
            return False
        openers = (*syntax.children(node_of(head), "det", "case"), head)
        # "less self-reliant" has a part of the word between the adverb and the head.
        prefixes = (w for w in syntax.all_children[head.id] if w.id == max(ids) + 1 == head.id - 2)
        is_prefixed = any(syntax.words[word.id].form == "-" for word in prefixes)
        return not (is_prefixed or min(word.id for word in openers) < part.id < head.id)
    is_relative = part.deprel.endswith(":relcl") and head.upos == "ADV"  # "is why she left"
    return relation in _OF_THE_CLAUSE and not (is_relative or is_measure(syntax, part))


class Spelled(NamedTuple):
    text: str
    span: tuple[int, int]
    start: int | None
    end: int | None


class Speller:
    def __init__(self, sentence: Sentence) -> None:
        self._words, self._ranges = sentence.words, word_ranges(sentence)
        self._tokens = {w.id: (token, words) for token, words in sentence.tokens() for w in words}

    def spell(self, words: Iterable[Word], near: int = 1) -> Spelled:
        """Without the punctuation at its edges. An elided phrase is the word `near`."""
        ids = sorted({word.id for word in words}) or [max(near, 1)]
        if len(ids) > 1:
            content = [n for n in ids if not self._is_punctuation(n)] or ids
            ids = [n for n in ids if content[0] <= n <= content[-1]]
            ids = self._closed(self._without_strays(ids))
        return Spelled(self._text(ids), (ids[0], ids[-1]), *self.offsets(ids[0], ids[-1]))

    def offsets(self, first: int, last: int) -> tuple[int | None, int | None]:
        """Of the text from one word to another, if they are known."""
        start, end = self._ranges[first - 1], self._ranges[last - 1]
        return (start[0], end[1]) if start and end else (None, None)

    def _is_punctuation(self, number: int) -> bool:
        return universal(self._words[number - 1].deprel) == "punct"

    def _without_strays(self, ids: list[int]) -> list[int]:
        """Marks go with the words beside them, wherever the tree hangs them."""
        chosen, kept, marks = set(ids), [ids[0]], []
        for number in range(ids[0] + 1, ids[-1] + 1):
            if self._is_punctuation(number) and number < ids[-1]:
                marks.append(number)
                continue
            if number in chosen:
                kept += [*marks, number] if kept[-1] == number - len(marks) - 1 else [number]
            marks = []
        return kept

    def _closed(self, ids: list[int]) -> list[int]:
        """With a mark at either edge that is one of a pair, whose other half lies within."""
        inside = [self._words[number - 1].form for number in ids]
        for number in (ids[0] - 1, ids[-1] + 1):
            form = self._words[number - 1].form if 0 < number <= len(self._words) else ""
            pair = next((p for p in _PAIRS if form == p[number > ids[0]]), None)
            if (
                pair
                and self._is_punctuation(number)
                and sum(mark in tuple(pair) for mark in inside) % 2
            ):
                ids = sorted([*ids, number])
                inside.append(form)
        return ids

    def _text(self, ids: list[int]) -> str:
        chosen, text, previous = set(ids), [], ids[0] - 1
        for number in ids:
            token, words = self._tokens[number]
            if number != previous + 1:
                text.append(f" {GAP} ")
            previous = number
            if not all(word.id in chosen for word in words):
                text.append(self._words[number - 1].form + " ")
            elif number == words[-1].id:
                text.append(token.form + " " * has_space_after(token))
        return " ".join("".join(text).split())
