"""Takes a request's passages or sentences through the scheduler, and numbers the results."""

from collections.abc import AsyncGenerator, Callable, Iterator, Sequence
from contextlib import aclosing
from itertools import chain, groupby
from typing import Any

from udgraph.conllu import Sentence
from udgraph.parse.native import stretches_of
from udgraph.parse.segment.segmenter import Token
from udgraph.parse.text.line_breaks import Dehyphenated
from udgraph.parse.text.offsets import record_spacing
from udgraph.parse.text.passages import UNNUMBERED, Passage, weight_of
from udgraph.serve.routes.inputs import promptly
from udgraph.serve.work.excerpts import LONGEST_WHOLE, excerpts, joined
from udgraph.serve.work.scheduler import Scheduler
from udgraph.serve.work.tasks import FindTokens, Mend, ParseStretches, ParseText, Written
from udgraph.serve.work.workers import Task

Slices = AsyncGenerator[list[list[Written]], None]


async def results(
    scheduler: Scheduler, task: Task, items: Sequence[Any]
) -> AsyncGenerator[list[Written], None]:
    """The sentences in order, a slice at a time."""
    number = 0
    for slices in _runs(scheduler, task, items):
        async with aclosing(slices):
            async for lists in slices:
                sentences = list(chain.from_iterable(lists))
                for sentence in sentences:
                    number, comments = number + 1, sentence.rendered.comments
                    if UNNUMBERED in comments:
                        comments[comments.index(UNNUMBERED)] = f"# sent_id = {number}"
                yield sentences


def _runs(scheduler: Scheduler, task: Task, items: Sequence[Any]) -> Iterator[Slices]:
    """Only our own models can parse a part of a paragraph."""
    if not isinstance(task, ParseText) or task.served.choice.manifest is None:
        yield scheduler.map(task, items, _size)
        return
    longest = min(scheduler.slice_size(task), LONGEST_WHOLE)
    for are_long, passages in groupby(items, lambda passage: len(passage.text) > longest):
        if are_long:
            yield from (_paragraph(scheduler, task, passage) for passage in passages)
        else:
            yield scheduler.map(task, list(passages), _size)


async def _paragraph(scheduler: Scheduler, task: ParseText, passage: Passage) -> Slices:
    """What the task would give for a paragraph that is more than a slice, in smaller steps."""

    async def collect(step: Task, items: list[Any], size_of: Callable[[Any], int]) -> list[Any]:
        return [own async for lists in scheduler.map(step, items, size_of) for own in lists]

    (whole,) = await collect(Mend(task.served), [passage.text], len)
    find = FindTokens(task.served)
    tokens = joined(whole, await collect(find, excerpts(whole), _mended_size))
    tokens = tokens or (await collect(find, [whole], _mended_size))[0]
    parsed = await collect(ParseStretches(task.served), list(stretches_of(tokens)), _stretch_size)
    sentences = list(chain.from_iterable(parsed))
    await promptly(len(passage.text), lambda: record_spacing(passage, sentences))
    async with aclosing(scheduler.map(task.finish, sentences, _size)) as slices:
        async for lists in slices:
            yield lists


def _size(item: Passage | Sentence) -> int:
    if isinstance(item, Passage):
        return weight_of(item.text)
    return sum(len(word.form) + 1 for word in item.words)


def _mended_size(mended: Dehyphenated) -> int:
    return len(mended.text)


def _stretch_size(tokens: list[Token]) -> int:
    return sum(len(token.form) + 1 for token in tokens)
