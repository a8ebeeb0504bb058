"""Finds and counts compchains: the paths of clausal complements that descend from a verb."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from udgraph.conllu import Sentence, Word, check_tree, universal
from udgraph.conllu.treebanks import treebank_and_split

LINKS = {"ccomp": "C", "xcomp": "X"}
NO_CHAIN = "none"
"""The name of the paper's ∅ in tables and JSON."""
PAPER_CHAINS = (NO_CHAIN, "R", "RC", "RX", "RCC", "RCX", "RXC", "RXX")


class Chain(NamedTuple):
    name: str
    words: tuple[int, ...] = ()


UNCHAINED = Chain(NO_CHAIN)


def compchain(sentence: Sentence, exact_relations: bool = False) -> str | None:
    """A sentence's compchain, such as `"RXC"`, or `None` for the paper's ∅.

    With `exact_relations`, a subtype such as `ccomp:obj` is no link, as in the paper's figures.
    """
    check_tree(sentence)
    name = root_chain(sentence, exact_relations).name
    return None if name == NO_CHAIN else name


def root_chain(sentence: Sentence, exact_relations: bool = False) -> Chain:
    for word in sentence.words:
        if word.head == 0 and word.upos == "VERB":
            return _descend(word, _complements(sentence, exact_relations))
        if word.head == 0:
            break
    return UNCHAINED


def clause_chains(sentence: Sentence, exact_relations: bool = False) -> dict[int, Chain]:
    """The chain from the root, and from each verb that is not itself a link, by that word's id."""
    complements = _complements(sentence, exact_relations)
    linked = {
        word.id
        for head, words in complements.items()
        if sentence.words[head - 1].upos == "VERB"
        for word in words
    }
    return {
        word.id: _descend(word, complements)
        for word in sentence.words
        if word.head == 0 or (word.upos == "VERB" and word.id not in linked)
    }


def in_order(names: Iterable[str]) -> list[str]:
    """Chain names as the paper lists them: ∅ first, then by depth."""
    return sorted(set(names), key=lambda name: (name != NO_CHAIN, len(name), name))


def count_chains(sentences: Iterable[Sentence], exact_relations: bool) -> Counter[str]:
    return Counter(compchain(sentence, exact_relations) or NO_CHAIN for sentence in sentences)


def counts_to_json(counts: Counter[str]) -> dict[str, object]:
    return {
        "sentences": counts.total(),
        "counts": {name: counts[name] for name in in_order([*PAPER_CHAINS, *counts])},
        "lacks": [name for name in PAPER_CHAINS if not counts[name]],
    }


def by_treebank(files: dict[str, Counter[str]]) -> dict[str, dict[str, Counter[str]]]:
    """The counts of each treebank's splits, as the files' names give them."""
    treebanks: dict[str, dict[str, Counter[str]]] = {}
    for path, counts in files.items():
        treebank, split = treebank_and_split(path)
        treebanks.setdefault(treebank, {}).setdefault(split, Counter()).update(counts)
    return treebanks


def _complements(sentence: Sentence, exact_relations: bool) -> dict[int, list[Word]]:
    complements = defaultdict(list)
    for word in sentence.words:
        if word.upos == "VERB" and "comp" in word.deprel and word.head:
            relation = word.deprel if exact_relations else universal(word.deprel)
            if relation in LINKS:
                complements[word.head].append(word)
    return complements


def _descend(start: Word, complements: dict[int, list[Word]]) -> Chain:
    if start.upos != "VERB":
        return UNCHAINED
    name, path = "R", [start.id]
    while below := complements.get(path[-1]):
        if len(below) > 1:
            return UNCHAINED
        name += LINKS[universal(below[0].deprel)]
        path.append(below[0].id)
    return Chain(name, tuple(path))
