"""Shares the cores among requests: short ones are batched, and long ones are cut into slices.

The work runs away from the event loop: in a thread for one core, and in processes for more.
"""

import asyncio
import gc
import signal
import time
import traceback
import warnings
from collections import defaultdict, deque
from collections.abc import AsyncGenerator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from multiprocessing import get_context
from typing import Any, Protocol

from udgraph.errors import UdgraphError, UdgraphWarning
from udgraph.parallel import start_worker

_SLICE_SECONDS = 0.1
"""Of processor time: about the longest that a short request waits for the long ones."""
_LARGEST_SLICE = 10_000
"""In characters. Text that is mostly blanks makes a task seem faster than it is."""
_DECAY = 0.8
_REQUEST_SECONDS = 0.003
"""Ample time to send one answer, and to read its client's next request."""
_GATHERING = 0.5
"""How long a worker waits for one more request, as a share of the time that its last batch took,
or that answering it takes. While they keep coming, it may wait for the whole of that time."""

_Outcome = list[Any] | Exception
"""The results for the items of one slice, or the error that they caused."""


class Task(Protocol):
    """Work on a list of items. The items of equal tasks may share a batch."""

    @property
    def kind(self) -> tuple[object, ...]:
        """Tasks of one kind run at much the same speed. There are few kinds."""

    def size(self, item: Any, /) -> int:
        """An item's length in characters."""

    def prepare(self) -> object:
        """Load what the task needs, unless that is done."""

    def __call__(self, items: list[Any], /) -> list[Any]:
        """A result for each item. The items are left unchanged, since they may be tried again."""


@dataclass
class _Speed:
    """A moving average for one kind of task. It starts at the speed of a large model."""

    characters: float = 25
    seconds: float = 0.01

    def update(self, characters: int, seconds: float) -> None:
        self.characters = _DECAY * self.characters + characters
        self.seconds = _DECAY * self.seconds + max(seconds, 1e-4)  # Some clocks are coarse.


@dataclass(eq=False)
class _Slice:
    task: Task
    items: Sequence[Any]
    size: int
    results: asyncio.Future[list[Any]]
    is_retry: bool = False
    """Whether a worker died over its batch. It then runs alone, and only once more."""


class Scheduler:
    """Slices wait in three queues, which take turns.

    A short request is one slice, and a long one is many. The third queue is for slow work that
    cannot be sliced. One worker never takes that, so a single core gets a second thread for it.
    """

    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._workers = [Worker(is_process=jobs > 1) for _ in range(max(jobs, 2))]
        self._speeds: dict[object, _Speed] = defaultdict(_Speed)
        self._short: deque[_Slice] = deque()
        self._long: deque[_Slice] = deque()
        self._slow: deque[_Slice] = deque()
        self._arrivals = [asyncio.Event() for _ in self._workers]

    def prepare(self, tasks: Sequence[Task]) -> None:
        """Wait until the workers have loaded what the tasks need."""
        try:
            for loading in [
                w.executor.submit(_prepare, tasks) for w in self._workers[: self._jobs]
            ]:
                loading.result()
        except BrokenExecutor as error:
            raise UdgraphError(
                "a worker died, perhaps for lack of memory. Start again with a lower -j."
            ) from error

    def close(self) -> None:
        for worker in self._workers:
            worker.executor.shutdown(cancel_futures=True)

    async def run(self) -> None:
        """Keep the workers busy, until cancelled."""
        sliced = [self._short, self._long]
        others = [*sliced, self._slow] if self._jobs > 1 else [self._slow]
        queues = [deque(sliced), *(deque(others) for _ in self._workers[1:])]
        await asyncio.gather(*map(self._feed, self._workers, queues, self._arrivals))

    def slice_size(self, task: Task) -> int:
        """How many characters the task gets through in the time of one slice."""
        speed = self._speeds[task.kind]
        return min(int(_SLICE_SECONDS * speed.characters / speed.seconds), _LARGEST_SLICE)

    async def map(self, task: Task, items: Sequence[Any]) -> AsyncGenerator[list[Any], None]:
        """The items' results in order, a slice at a time. Closing this drops the rest."""
        running: deque[asyncio.Future[list[Any]]] = deque()
        try:
            for part, size in self._slices(task, items):
                queue = self._short if len(part) == len(items) else self._long
                running.append(self._submit(queue, task, part, size))
                if len(running) == self._jobs:
                    yield await running.popleft()
            while running:
                yield await running.popleft()
        finally:
            for results in running:
                if not results.cancel():
                    results.exception()  # Or asyncio would log it, with the user's text.

    async def run_one(self, task: Task, item: Any, is_slow: bool) -> Any:
        """The result for one item. A slow one may take much longer than a slice."""
        queue = self._slow if is_slow else self._short
        (result,) = await self._submit(queue, task, [item], task.size(item))
        return result

    def _slices(self, task: Task, items: Sequence[Any]) -> Iterator[tuple[Sequence[Any], int]]:
        start = 0
        while start < len(items):
            stop, size, most = start + 1, task.size(items[start]), self.slice_size(task)
            while stop < len(items) and size + (more := task.size(items[stop])) <= most:
                stop, size = stop + 1, size + more
            yield items[start:stop], size
            start = stop

    def _submit(
        self, queue: deque[_Slice], task: Task, items: Sequence[Any], size: int
    ) -> asyncio.Future[list[Any]]:
        results = asyncio.get_running_loop().create_future()
        self._enqueue(queue, _Slice(task, items, size, results))
        return results

    def _enqueue(self, queue: deque[_Slice], waiting: _Slice) -> None:
        queue.append(waiting)
        for arrival in self._arrivals:
            arrival.set()

    async def _feed(
        self, worker: "Worker", queues: deque[deque[_Slice]], arrival: asyncio.Event
    ) -> None:
        while True:
            while not any(queues):
                arrival.clear()
                await arrival.wait()
            queues.rotate()
            if batch := self._next_batch(queue := queues[0]):
                seconds = await self._run_batch(worker, batch, queue)
                if queue is self._short:
                    await self._gather(len(batch), seconds, arrival)

    async def _gather(self, answered: int, seconds: float, arrival: asyncio.Event) -> None:
        """Clients that got their answers mostly ask again at once, and full batches cost less."""
        if not self._short and answered == 1:
            return
        expected = answered + len(self._short) // self._jobs
        longest = min(max(seconds, answered * _REQUEST_SECONDS), _SLICE_SECONDS)
        now = asyncio.get_running_loop().time
        end = now() + longest
        with suppress(TimeoutError):
            while len(self._short) < expected and not self._long:
                arrival.clear()
                async with asyncio.timeout_at(min(now() + _GATHERING * longest, end)):
                    await arrival.wait()

    def _next_batch(self, queue: deque[_Slice]) -> list[_Slice]:
        """The oldest slice, with as many others of the same task as fit."""
        waiting = [piece for piece in queue if not piece.results.done()]
        queue.clear()
        if not waiting:
            return []
        first, *others = waiting
        batch, room = [first], 0 if first.is_retry else self.slice_size(first.task) - first.size
        for other in others:
            if other.size <= room and other.task == first.task and not other.is_retry:
                batch.append(other)
                room -= other.size
            else:
                queue.append(other)
        return batch

    async def _run_batch(
        self, worker: "Worker", batch: list[_Slice], queue: deque[_Slice]
    ) -> float:
        """Gives each slice its outcome, and returns the processor time that they took."""
        task = batch[0].task
        try:
            outcomes, seconds = await worker.run(task, [piece.items for piece in batch])
            if not any(isinstance(outcome, Exception) for outcome in outcomes):
                self._speeds[task.kind].update(sum(piece.size for piece in batch), seconds)
        except Exception as error:
            outcomes, seconds = [error] * len(batch), 0
        for piece, outcome in zip(batch, outcomes, strict=True):
            if piece.results.done():
                continue
            if isinstance(outcome, BrokenExecutor) and not piece.is_retry:
                piece.is_retry = True
                self._enqueue(queue, piece)
            elif isinstance(outcome, Exception):
                piece.results.set_exception(outcome)
            else:
                piece.results.set_result(outcome)
        return seconds


class Worker:
    """A pool of one thread or process, so that the death of a process takes no other along."""

    def __init__(self, is_process: bool) -> None:
        self.executor = _new_process() if is_process else ThreadPoolExecutor(1)

    async def run(self, task: Task, slices: list[Sequence[Any]]) -> tuple[list[_Outcome], float]:
        """The outcome of each slice, and the processor time that they took."""
        try:
            return await asyncio.wrap_future(self.executor.submit(_timed, task, slices))
        except BrokenExecutor:
            self.executor.shutdown(wait=False)
            self.executor = _new_process()
            raise


def _new_process() -> Executor:
    """It is spawned, since a fork would copy the clients' sockets."""
    return ProcessPoolExecutor(1, get_context("spawn"), _set_up, (gc.get_threshold(),))


def _set_up(thresholds: tuple[int, int, int]) -> None:
    start_worker()
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # Service managers send it to every process.
    gc.set_threshold(*thresholds)
    warnings.simplefilter("ignore", UdgraphWarning)


def _prepare(tasks: Sequence[Task]) -> None:
    for task in tasks:
        task.prepare()


def _timed(task: Task, slices: list[Sequence[Any]]) -> tuple[list[_Outcome], float]:
    task.prepare()
    started = time.thread_time()
    return _outcomes(task, slices), time.thread_time() - started


def _outcomes(task: Task, slices: list[Sequence[Any]]) -> list[_Outcome]:
    try:
        results = iter(task([item for items in slices for item in items]))
    except Exception as error:
        if len(slices) > 1:  # Only the request that is at fault may fail.
            return [_outcomes(task, [items])[0] for items in slices]
        # A traceback does not cross to another process.
        vars(error)["place"] = "".join(traceback.format_tb(error.__traceback__))
        return [error]
    return [list(islice(results, len(items))) for items in slices]
