"""Runs a job over files, to one stream of results in the order of the input."""

from collections import deque
from collections.abc import Iterator, Sequence

from udgraph.conllu.blocks import Block, read_blocks
from udgraph.corpus.jobs import ParseJob, Result
from udgraph.corpus.read.documents import lines_of, tidy_id
from udgraph.errors import OnInvalid
from udgraph.files import display_name
from udgraph.parallel import batched, parallel_map
from udgraph.parse.numbering import titled
from udgraph.parse.text.damage import watched
from udgraph.parse.text.language import LanguageCheck
from udgraph.parse.text.passages import (
    LONGEST_PASSAGE,
    Input,
    Passage,
    passage_batches,
    split_passages,
)

_BATCH_LINES = 8000
_LONG_LINE = 250


def parse_files(
    paths: Sequence[str], job: ParseJob, workers: int, on_invalid: OnInvalid | None
) -> Iterator[Result]:
    """`on_invalid` hears of the lines that are too long even to send to a worker."""
    languages = LanguageCheck(job.prepare())
    if job.mode is Input.CONLLU:
        return parallel_map(job.on_blocks, block_batches(paths), workers)

    def passages(path: str) -> Iterator[Passage]:
        name = display_name(path)
        lines = watched(lines_of(path, LONGEST_PASSAGE, job.ranges), name)
        return languages.marked(split_passages(lines, job.mode, name, on_invalid), name)

    if job.ranges and len(paths) > 1:
        return _as_documents(map(passages, paths), job, workers)
    batches = passage_batches(passage for path in paths for passage in passages(path))
    return parallel_map(job.on_passages, batches, workers)


def _as_documents(
    files: Iterator[Iterator[Passage]], job: ParseJob, workers: int
) -> Iterator[Result]:
    """Each file's offsets count from its own start, so the output must say where one begins."""
    sources: deque[str] = deque()

    def batches() -> Iterator[list[Passage]]:
        for passages in files:
            for batch in passage_batches(passages):
                sources.append(batch[0].source)
                yield batch

    latest = None
    for result in parallel_map(job.on_passages, batches(), workers):
        if (source := sources.popleft()) != latest and result.sentences:
            latest = source
            result = result._replace(sentences=[*titled(result.sentences, tidy_id(source))])
        yield result


def block_batches(paths: Sequence[str]) -> Iterator[list[Block]]:
    blocks = (block for path in paths for block in read_blocks(path))
    return batched(blocks, _weight, _BATCH_LINES)


def _weight(block: Block) -> int:
    """Its lines, of which a long one counts as many. A fault ends its batch, to be heard soon."""
    if block.fault:
        return _BATCH_LINES
    return max(len(block.lines), sum(map(len, block.lines)) // _LONG_LINE)
