"""Basic trees: their relations, and the check that a sentence holds one."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import filterfalse

from udgraph.conllu.nodes import NO_HEAD, Word
from udgraph.conllu.sentence import Sentence
from udgraph.errors import expect, quote

RELATIONS = frozenset(
    """acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det discourse
    dislocated expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan parataxis
    punct reparandum root vocative xcomp""".split()  # noqa: SIM905
)
NO_WORDS = "there are no words. Add them, or remove the sentence."
_UD1_RELATIONS = frozenset(
    {"auxpass", "csubjpass", "dobj", "foreign", "mwe", "name", "neg", "nsubjpass", "remnant"}
)


@lru_cache(maxsize=20_000)
def universal(label: str) -> str:
    """A relation without its subtypes: `obl` for `obl:arg:on`."""
    return label.partition(":")[0]


def children_of(sentence: Sentence) -> list[list[Word]]:
    """The dependents of each word, by its id. Entry 0 holds the root."""
    children: list[list[Word]] = [[] for _ in range(len(sentence.words) + 1)]
    for word in sentence.words:
        if word.head != NO_HEAD:
            children[word.head].append(word)
    return children


def subtree(word: Word, children: list[list[Word]]) -> list[Word]:
    """A word and all below it, each head before its dependents."""
    words = [word]
    for member in words:
        words += [child for child in children[member.id] if child is not word]  # Ends a cycle.
    return words


def find_cycle(heads: Sequence[int]) -> list[int]:
    """The words of a cycle, if there is one. `heads[i]` is the head of word `i + 1`."""
    reached_from = [-1] + [0] * len(heads)
    for start in range(1, len(heads) + 1):
        node = start
        while not reached_from[node]:
            reached_from[node] = start
            node = heads[node - 1]
        if reached_from[node] == start:
            cycle = [node]
            while heads[cycle[-1] - 1] != node:
                cycle.append(heads[cycle[-1] - 1])
            return cycle
    return []


def check_tree(sentence: Sentence) -> None:
    """Refuse a sentence that is not one tree with UD 2 relations."""
    expect(sentence, Sentence, "sentence", "one Sentence")
    words = sentence.words
    if fault := tree_fault([word.head for word in words], [word.deprel for word in words]):
        raise sentence.error(*fault)


def tree_fault(heads: Sequence[int], deprels: Sequence[str]) -> tuple[str, int] | None:
    """Why these columns are not such a tree, and the word that is to blame."""
    if not (length := len(heads)):
        return NO_WORDS, 0
    for head in heads:
        if not 0 <= head <= length:
            word = heads.index(head) + 1
            return _describe_head(word, head, length), word
    for deprel in filterfalse(RELATIONS.__contains__, deprels):
        if universal(deprel) not in RELATIONS:
            return _describe_label(deprel), deprels.index(deprel) + 1
    if cycle := find_cycle(heads):
        words = _name_words(cycle)
        return f"the heads form a cycle through {words}. Change one of those heads.", cycle[0]
    if heads.count(0) > 1:
        roots = [number for number, head in enumerate(heads, 1) if head == 0]
        words = _name_words(roots)
        return f"there are several roots, {words}. Give all but one a head other than 0.", roots[1]
    return None


def _describe_head(word: int, head: int, length: int) -> str:
    if head == NO_HEAD:
        return f"word {word} has no head. Parse the file first: udgraph parse --input conllu"
    return f"the head of word {word}, {head}, is out of range. Use 0 to {length}."


def _describe_label(deprel: str) -> str:
    if universal(deprel) in _UD1_RELATIONS:
        return (
            f"{quote(deprel)} is a label of UD 1 or Stanford Dependencies. "
            "Convert the file to UD 2, or parse it again: udgraph parse --input conllu"
        )
    return (
        f"{quote(deprel)} is not a UD 2 relation. Correct it or, if the file follows "
        "another scheme, parse it again: udgraph parse --input conllu"
    )


def _name_words(ids: list[int]) -> str:
    shown = ", ".join(map(str, ids[:8])) + (", …" if len(ids) > 8 else "")
    return f"words {shown}" if len(ids) > 1 else f"word {shown}"
