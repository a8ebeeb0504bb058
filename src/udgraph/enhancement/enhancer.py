"""Gives sentences their enhanced graphs."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import SupportsFloat

from udgraph.conllu import Sentence, check_tree
from udgraph.conllu.graph import has_graph
from udgraph.conllu.reader import sentences_in
from udgraph.enhancement.pipeline import BATCH_WORDS, Enhancer
from udgraph.enhancement.profile import UNIVERSAL, load_profile
from udgraph.enhancement.tally import Tally
from udgraph.enhancement.upkeep import Options, Upkeep
from udgraph.errors import expect, warn
from udgraph.files import StrPath
from udgraph.parallel import batched

__all__ = ["Enhancer", "enhance", "with_graphs"]


def enhance(
    sentences: StrPath | Iterable[Sentence],
    profile: StrPath = UNIVERSAL,
    *,
    only: str | Collection[str] | None = None,
    threshold: float | None = None,
    rules_only: bool = False,
    explain: bool = False,
    keep: bool = False,
    add: str | Collection[str] | None = None,
    labels: StrPath | None = None,
    relativisers: str | Collection[str] = (),
) -> list[Sentence]:
    """Copies of the sentences, or a file's, with an enhanced graph in place of any that they had.

    `only` names the enhancements to make, in a list or in one string with commas. `keep` leaves
    existing graphs as they are, and `add` names enhancements to add to them. `labels` is the file
    of the labels that may be used. A `UdgraphWarning` lists the kept graphs that do not fit their
    trees, and another the markers that were dropped.
    """
    trees = sentences_in(sentences, "sentences")
    expect(threshold, SupportsFloat | None, "threshold", "a number from 0 to 1")
    options = Options.checked(profile, only, keep, add, labels, relativisers)
    copies = [tree.copy() for tree in trees]
    options = options.for_trees(copies)
    upkeep = Upkeep(replace(options, threshold=threshold, rules_only=rules_only, explain=explain))
    tally = Tally()
    for batch in batched(copies, lambda sentence: len(sentence.words), BATCH_WORDS):
        for sentence in batch:
            check_tree(sentence)
        tally.add(upkeep.run(batch))
    for message in filter(None, (tally.misfit_list(), tally.dropped_list())):
        warn(message)
    return [sentence.linked() for sentence in copies]


def with_graphs(sentences: Iterable[Sentence], profile: StrPath) -> Iterator[Sentence]:
    """A stream of checked trees, in which those without a graph are enhanced in place."""
    enhancer = Enhancer(load_profile(profile))
    for batch in batched(sentences, lambda sentence: len(sentence.words), BATCH_WORDS):
        enhancer.enhance_checked([sentence for sentence in batch if not has_graph(sentence)])
        yield from batch
