"""Shares the workers among requests: short ones are batched, and long ones go in slices."""

import asyncio
from collections import defaultdict, deque
from collections.abc import AsyncGenerator, Callable, Hashable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass
from typing import Any

from udgraph.serve.work.workers import Task, Worker

SLICE_SECONDS = 0.1
"""Of processor time: about the longest that a short request waits for the long ones."""

_FADING = 0.8
_LARGEST_SLICE = 10_000
"""In characters. Text that is mostly blanks makes the pace seem better than it is."""


@dataclass
class _Pace:
    """What a kind of task has lately got done, and in what time. It starts as a large model's."""

    characters: float = 25
    seconds: float = 0.01

    def note(self, characters: int, seconds: float) -> None:
        self.characters = _FADING * self.characters + characters
        self.seconds = _FADING * self.seconds + max(seconds, 1e-4)  # Some clocks are coarse.


@dataclass(eq=False)
class _Slice:
    task: Task
    items: Sequence[Any]
    size: int
    results: asyncio.Future[list[Any]]
    is_suspect: bool = False
    """A worker died over its batch."""


class Scheduler:
    def __init__(self, workers: Sequence[Worker]) -> None:
        self._workers = workers
        self._paces: dict[Hashable, _Pace] = defaultdict(_Pace)
        self._short: deque[_Slice] = deque()
        self._long: deque[_Slice] = deque()
        self._turns = deque([self._short, self._long])
        self._has_work = asyncio.Event()

    async def run(self) -> None:
        """Keep the workers busy, until cancelled."""
        await asyncio.gather(*map(self._feed, self._workers))

    def slice_size(self, task: Task) -> int:
        """In characters."""
        pace = self._paces[task.kind]
        return min(int(SLICE_SECONDS * pace.characters / pace.seconds), _LARGEST_SLICE)

    async def map(
        self, task: Task, items: Sequence[Any], size_of: Callable[[Any], int]
    ) -> AsyncGenerator[list[Any], None]:
        """The items' results in order, a slice at a time. Closing this drops the rest."""
        running: deque[asyncio.Future[list[Any]]] = deque()
        try:
            for part, size in self._slices(task, items, size_of):
                running.append(asyncio.get_running_loop().create_future())
                queue = self._short if len(part) == len(items) else self._long
                queue.append(_Slice(task, part, size, running[-1]))
                self._has_work.set()
                if len(running) == len(self._workers):
                    yield await running.popleft()
            while running:
                yield await running.popleft()
        finally:
            for results in running:
                if not results.cancel():
                    results.exception()  # Or asyncio would log it, with the user's text.

    def _slices(
        self, task: Task, items: Sequence[Any], size_of: Callable[[Any], int]
    ) -> Iterator[tuple[Sequence[Any], int]]:
        start = 0
        while start < len(items):
            stop, size, most = start + 1, size_of(items[start]), self.slice_size(task)
            while stop < len(items) and size + (more := size_of(items[stop])) <= most:
                stop, size = stop + 1, size + more
            yield items[start:stop], size
            start = stop

    async def _feed(self, worker: Worker) -> None:
        while True:
            await self._has_work.wait()
            if batch := self._next_batch():
                await self._run_batch(worker, batch)
            elif not (self._short or self._long):
                self._has_work.clear()

    def _next_batch(self) -> list[_Slice]:
        """The two queues take turns. The oldest slice goes, with those like it that fit."""
        self._turns.rotate()
        queue = self._turns[0]
        waiting = [own for own in queue if not own.results.done()]
        queue.clear()
        if not waiting:
            return []
        first, *others = waiting
        batch, room = [first], 0 if first.is_suspect else self.slice_size(first.task) - first.size
        for other in others:
            if other.size <= room and other.task == first.task and not other.is_suspect:
                batch.append(other)
                room -= other.size
            else:
                queue.append(other)
        return batch

    async def _run_batch(self, worker: Worker, batch: list[_Slice]) -> None:
        task = batch[0].task
        try:
            outcomes, seconds = await worker.run(task, [own.items for own in batch])
            if not any(isinstance(outcome, Exception) for outcome in outcomes):
                self._paces[task.kind].note(sum(own.size for own in batch), seconds)
        except Exception as error:
            outcomes = [error] * len(batch)
        for own, outcome in zip(batch, outcomes, strict=True):
            if own.results.done():
                continue
            if isinstance(outcome, BrokenExecutor) and not own.is_suspect:
                own.is_suspect = True
                self._long.append(own)
                self._has_work.set()
            elif isinstance(outcome, Exception):
                own.results.set_exception(outcome)
            else:
                own.results.set_result(outcome)
