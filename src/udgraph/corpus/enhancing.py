"""Enhances files in batches, to one stream of results in the order of the input."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from udgraph.conllu import Sentence
from udgraph.conllu.blocks import Block
from udgraph.conllu.graph import has_graph
from udgraph.conllu.reader import parse_block, parse_graph, parse_tree
from udgraph.conllu.writer import Rendered, render
from udgraph.corpus.jobs import Result, skip_listener
from udgraph.corpus.streams import block_batches
from udgraph.enhancement.profile import language_codes, profile_names
from udgraph.enhancement.tally import Tally
from udgraph.enhancement.upkeep import Options, Upkeep
from udgraph.errors import skipping
from udgraph.models.languages import understand
from udgraph.parallel import parallel_map


@dataclass(frozen=True)
class EnhanceJob:
    options: Options
    skip_invalid: bool

    def __call__(self, blocks: list[Block]) -> tuple[Result, Tally]:
        skipped, on_invalid = skip_listener(self.skip_invalid)
        read = list(skipping(self._read, blocks, on_invalid))
        tally = self.upkeep().run([sentence for sentence, _ in read])
        rendered = [kept or render(sentence) for sentence, kept in read]
        return Result(rendered, sum(len(s.words) for s, _ in read), skipped, []), tally

    def _read(self, block: Block) -> tuple[Sentence, Rendered | None]:
        """With a sentence that is kept, its lines as they were written."""
        sentence = parse_tree(block) if self.options.add is None else parse_graph(block)
        if self.options.keep and has_graph(sentence):
            return sentence, Rendered(block.columns, [], "\n".join(block.lines) + "\n\n")
        return sentence, None

    @lru_cache(maxsize=1)  # noqa: B019
    def upkeep(self) -> Upkeep:
        return Upkeep(self.options)


def enhance_files(
    paths: Sequence[str], job: EnhanceJob, workers: int, tally: Tally
) -> Iterator[Result]:
    """`tally` is complete once all the results are taken."""
    job.upkeep()  # A wrong profile is refused even if the input is empty.
    batches: Iterable[list[Block]] = block_batches(paths)
    if job.options.needs_trees:
        can_read_twice = all(map(os.path.isfile, paths))
        batches = batches if can_read_twice else list(batches)
        first = block_batches(paths) if can_read_twice else batches
        blocks = (block for batch in first for block in batch)
        trees = skipping(parse_block, blocks, lambda _: None)  # Faults are heard of below.
        job = replace(job, options=job.options.for_trees(trees))
    for result, own in parallel_map(job, batches, workers):
        tally.add(own)
        yield result


def profile_meant(name: str) -> str:
    """The code for what a user may type for a language, such as FR, deu or German."""
    if name in profile_names() or os.path.isdir(name):
        return name
    wish = understand(name, dict.fromkeys(sorted(language_codes())))
    return (wish.treebank or wish.language) if wish else name
