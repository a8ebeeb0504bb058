"""Runs a job over files, to one stream of results in the order of the input."""

from collections.abc import Iterator, Sequence

from udgraph.batch.jobs import ParseJob, Result
from udgraph.conllu.blocks import Block, read_blocks
from udgraph.errors import OnInvalid
from udgraph.files import display_name, read_lines
from udgraph.parallel import batched, parallel_map
from udgraph.parse.language_check import LanguageCheck
from udgraph.parse.parser import passage_batches
from udgraph.parse.passages import LONGEST_PASSAGE, Input, Passage, split_passages
from udgraph.parse.suspicions import watched

_BATCH_LINES = 8000
_LONG_LINE = 250


def parse_files(
    paths: Sequence[str], job: ParseJob, workers: int, on_invalid: OnInvalid | None
) -> Iterator[Result]:
    """`on_invalid` hears of the lines that are too long even to send to a worker."""
    languages = LanguageCheck(job.prepare())
    if job.mode is Input.CONLLU:
        return parallel_map(job.on_blocks, block_batches(paths), workers)
    passages = (
        passage
        for path in paths
        for passage in languages.marked(_passages(path, job.mode, on_invalid), display_name(path))
    )
    return parallel_map(job.on_passages, passage_batches(passages), workers)


def _passages(path: str, mode: Input, on_invalid: OnInvalid | None) -> Iterator[Passage]:
    name = display_name(path)
    return split_passages(watched(read_lines(path, LONGEST_PASSAGE), name), mode, name, on_invalid)


def block_batches(paths: Sequence[str]) -> Iterator[list[Block]]:
    blocks = (block for path in paths for block in read_blocks(path))
    return batched(blocks, _weight, _BATCH_LINES)


def _weight(block: Block) -> int:
    """Its lines, of which a long one counts as many. A fault ends its batch, to be heard soon."""
    if block.fault:
        return _BATCH_LINES
    return max(len(block.lines), sum(map(len, block.lines)) // _LONG_LINE)
