"""Enhances files in batches, to one stream of results in the order of the input."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from udgraph.batch.jobs import Result, skip_listener
from udgraph.batch.streams import block_batches
from udgraph.conllu.blocks import Block
from udgraph.conllu.reader import parse_tree
from udgraph.enhancement.enhancer import Enhancer
from udgraph.enhancement.profile import load_profile
from udgraph.errors import skipping
from udgraph.parallel import parallel_map


@dataclass(frozen=True)
class EnhanceJob:
    profile: str
    only: str | None
    threshold: float | None
    rules_only: bool
    explain: bool
    skip_invalid: bool

    def __call__(self, blocks: list[Block]) -> Result:
        skipped, on_invalid = skip_listener(self.skip_invalid)
        sentences = list(skipping(parse_tree, blocks, on_invalid))
        self.enhancer().enhance_checked(sentences)
        return Result.of(sentences, skipped)

    @lru_cache(maxsize=1)  # noqa: B019
    def enhancer(self) -> Enhancer:
        profile = load_profile(self.profile)
        return Enhancer(profile, self.only, self.threshold, self.rules_only, self.explain)


def enhance_files(paths: Sequence[str], job: EnhanceJob, workers: int) -> Iterator[Result]:
    job.enhancer()  # A wrong profile is refused even if the input is empty.
    return parallel_map(job, block_batches(paths), workers)
