"""Enhances files in batches, to one stream of sentences in the order of the input."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from udgraph.conllu import Sentence
from udgraph.conllu.blocks import Block, block_batches
from udgraph.conllu.graph import has_graph
from udgraph.conllu.reader import parse_block, parse_graph, parse_tree
from udgraph.conllu.writer import Rendered, render
from udgraph.enhancement.enhancer import EnhanceOptions, Enhancer
from udgraph.enhancement.profile import load_profile
from udgraph.enhancement.summary import EnhanceSummary
from udgraph.errors import UdgraphError, attempts
from udgraph.parallel import parallel_map


def enhance_files(
    paths: Sequence[str],
    profile: str,
    options: EnhanceOptions,
    workers: int,
    summary: EnhanceSummary,
) -> Iterator[Rendered | UdgraphError]:
    """Each sentence, or its error. The `summary` is complete once they are all taken."""
    job = _EnhanceJob(profile, options)
    _enhancer(job)  # A wrong profile is refused even if the input is empty.
    batches: Iterable[list[Block]] = block_batches(paths)
    if options.needs_trees:
        can_read_twice = all(map(os.path.isfile, paths))
        batches = batches if can_read_twice else list(batches)
        first = block_batches(paths) if can_read_twice else batches
        outcomes = attempts(parse_block, (block for batch in first for block in batch))
        trees = (outcome for outcome in outcomes if isinstance(outcome, Sentence))
        job = replace(job, options=options.for_trees(trees))
    for results, part in parallel_map(job, batches, workers):
        summary.add(part)
        yield from results


@dataclass(frozen=True)
class _EnhanceJob:
    profile: str
    options: EnhanceOptions

    def __call__(self, blocks: list[Block]) -> tuple[list[Rendered | UdgraphError], EnhanceSummary]:
        outcomes = list(attempts(parse_tree if self.options.add is None else parse_graph, blocks))
        trees = [outcome for outcome in outcomes if isinstance(outcome, Sentence)]
        kept = {id(tree) for tree in trees if self.options.keep and has_graph(tree)}
        summary = EnhanceSummary()
        _enhancer(self).enhance_checked(trees, summary)
        results: list[Rendered | UdgraphError] = []
        for block, outcome in zip(blocks, outcomes, strict=True):
            if id(outcome) in kept:  # It keeps its lines as they were written.
                results.append(Rendered(block.columns, [], "\n".join(block.lines) + "\n\n"))
            else:
                results.append(render(outcome) if isinstance(outcome, Sentence) else outcome)
        return results, summary


@lru_cache(maxsize=1)
def _enhancer(job: _EnhanceJob) -> Enhancer:
    """A process loads the profile once, for all its batches."""
    return Enhancer(load_profile(job.profile), job.options)
