"""Runs a job over files, to one stream of results in the order of the input."""

from collections.abc import Iterator, Sequence

from udgraph.batch.jobs import EnhanceJob, ParseJob, Result
from udgraph.conllu.reader import Block, read_blocks
from udgraph.files import display_name, read_lines
from udgraph.parallel import batched, parallel_map
from udgraph.parse.catalogue import choose
from udgraph.parse.parser import passage_batches
from udgraph.parse.passages import LONGEST_PASSAGE, Input, split_passages

_BATCH_LINES = 8000


def enhance_files(paths: Sequence[str], job: EnhanceJob, workers: int) -> Iterator[Result]:
    job.enhancer()  # A wrong profile is refused even if the input is empty.
    return parallel_map(job, _block_batches(paths), workers)


def parse_files(paths: Sequence[str], job: ParseJob, workers: int) -> Iterator[Result]:
    choose(job.model, job.language)
    if job.mode is Input.CONLLU:
        return parallel_map(job.on_blocks, _block_batches(paths), workers)
    passages = (
        passage
        for path in paths
        for passage in split_passages(
            read_lines(path, LONGEST_PASSAGE), job.mode, display_name(path)
        )
    )
    return parallel_map(job.on_passages, passage_batches(passages), workers)


def _block_batches(paths: Sequence[str]) -> Iterator[list[Block]]:
    blocks = (block for path in paths for block in read_blocks(path))
    return batched(blocks, lambda block: len(block.lines), _BATCH_LINES)
