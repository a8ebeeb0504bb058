"""Finds and counts compchains: the paths of clausal complements that descend from a verb."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from udgraph.conllu import Sentence, check_tree, universal
from udgraph.conllu.table import WordTable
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
    name = root_chain(WordTable.of(sentence), exact_relations).name
    return None if name == NO_CHAIN else name


def root_chain(tree: WordTable, exact_relations: bool = False) -> Chain:
    if tree.upos[root := tree.heads.index(0)] != "VERB":
        return UNCHAINED
    return _descend(tree, root + 1, _complements(tree, exact_relations))


def clause_chains(tree: WordTable, exact_relations: bool = False) -> dict[int, Chain]:
    """The chain from the root, and from each verb that is not itself a link, by that word's id."""
    complements = _complements(tree, exact_relations)
    of_verbs = (words for head, words in complements.items() if tree.upos[head - 1] == "VERB")
    linked = set(chain.from_iterable(of_verbs))
    return {
        word: _descend(tree, word, complements) if upos == "VERB" else UNCHAINED
        for word, (upos, head) in enumerate(zip(tree.upos, tree.heads, strict=True), 1)
        if head == 0 or (upos == "VERB" and word not in linked)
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


def _complements(tree: WordTable, exact_relations: bool) -> dict[int, list[int]]:
    """The verbs that are complements of each word."""
    complements: dict[int, list[int]] = {}
    for index, deprel in enumerate(tree.deprels):
        if "comp" in deprel and tree.upos[index] == "VERB" and (head := tree.heads[index]):
            relation = deprel if exact_relations else universal(deprel)
            if relation in LINKS:
                complements.setdefault(head, []).append(index + 1)
    return complements


def _descend(tree: WordTable, verb: int, complements: dict[int, list[int]]) -> Chain:
    name, path = "R", [verb]
    while below := complements.get(path[-1]):
        if len(below) > 1:
            return UNCHAINED
        name += LINKS[universal(tree.deprels[below[0] - 1])]
        path += below
    return Chain(name, tuple(path))
