"""Takes a request's passages or sentences through the scheduler, and numbers the results."""

import re
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing
from itertools import chain, groupby
from typing import Any

from udgraph.conllu import Sentence
from udgraph.parse.numbering import UNNUMBERED
from udgraph.parse.passages import Passage, weight_of
from udgraph.parse.segmenter import Token
from udgraph.parse.spacing import record_spacing
from udgraph.serve.inputs import promptly
from udgraph.serve.scheduler import Scheduler
from udgraph.serve.tasks import FindStretches, ParseStretches, ParseText, Written
from udgraph.serve.workers import Task

Slices = AsyncGenerator[list[list[Written]], None]

_PART = 1000
_PARTS = re.compile(rf".{{{_PART},}}?(?:[。！？]|[.!?؟।]\s)(?=\s*\w)|.+", re.DOTALL)
"""Where finding words is itself slow, a long paragraph is first cut after a full stop."""


async def results(
    scheduler: Scheduler, task: Task, items: Sequence[Any]
) -> AsyncGenerator[list[Written], None]:
    """The sentences in order, a slice at a time."""
    can_slice = isinstance(task, ParseText) and task.served.choice.manifest is not None
    slices = _text(scheduler, task, items) if can_slice else scheduler.map(task, items, _size)
    number = 0
    async with aclosing(slices):
        async for lists in slices:
            sentences = list(chain.from_iterable(lists))
            for sentence in sentences:
                number, comments = number + 1, sentence.rendered.comments
                if UNNUMBERED in comments:
                    comments[comments.index(UNNUMBERED)] = f"# sent_id = {number}"
            yield sentences


async def _text(scheduler: Scheduler, task: Any, passages: Sequence[Passage]) -> Slices:
    def is_long(passage: Passage) -> bool:
        size = len(passage.text)
        return size > scheduler.slice_size(task) or (size > _PART and task.served.segments_slowly)

    for are_long, group in groupby(passages, is_long):
        if are_long:
            streams = (_paragraph(scheduler, task, passage) for passage in group)
        else:
            streams = (scheduler.map(task, own, _size) for own in [list(group)])
        for slices in streams:
            async with aclosing(slices):
                async for lists in slices:
                    yield lists


async def _paragraph(scheduler: Scheduler, task: ParseText, passage: Passage) -> Slices:
    """What the task would give for a paragraph that is more than a slice, in smaller steps."""

    async def collect(step: Task, items: list[Any], size_of: Callable[[Any], int]) -> list[Any]:
        slices = scheduler.map(step, items, size_of)
        return [result async for lists in slices for own in lists for result in own]

    texts = _PARTS.findall(passage.text) if task.served.segments_slowly else [passage.text]
    stretches = await collect(FindStretches(task.served), texts, len)
    sentences = await collect(ParseStretches(task.served), stretches, _stretch_size)
    await promptly(len(passage.text), lambda: record_spacing(passage, sentences))
    async with aclosing(scheduler.map(task.finish, sentences, _size)) as slices:
        async for lists in slices:
            yield lists


def _size(item: Passage | Sentence) -> int:
    if isinstance(item, Passage):
        return weight_of(item.text)
    return sum(len(word.form) + 1 for word in item.words)


def _stretch_size(tokens: list[Token]) -> int:
    return sum(len(token.form) + 1 for token in tokens)
