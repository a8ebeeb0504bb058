"""Counts the compchains of files and treebanks."""

from collections import Counter
from collections.abc import Iterable

from udgraph.conllu import Sentence
from udgraph.conllu.treebanks import treebank_and_split
from udgraph.structure.compchains import NO_CHAIN, PAPER_CHAINS, compchain, in_order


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
