"""Runs batches away from the event loop: in a thread for one core, and else in processes."""

import asyncio
import gc
import signal
import sys
import time
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from multiprocessing import get_context
from typing import Any, Protocol

from udgraph.errors import UdgraphError, UdgraphWarning
from udgraph.parallel import start_worker

TaskResult = list[Any] | Exception


class Task(Protocol):
    """Work on a list of items. The items of equal tasks may share a batch."""

    @property
    def kind(self) -> tuple[object, ...]:
        """Tasks of one kind run at much the same speed. There are few kinds."""

    def prepare(self) -> object:
        """Load what the task needs, unless that is done."""

    def __call__(self, items: list[Any], /) -> list[Any]:
        """A result for each item. The items stay fit for another try."""


class Worker:
    def __init__(self, is_process: bool) -> None:
        self._open: Callable[[], Executor] = _process if is_process else _thread
        self._executor = self._open()

    def start(self, tasks: Sequence[Task]) -> Callable[[], object]:
        """Begin to load what the tasks need. The result waits for that, and raises any error."""
        return self._executor.submit(_prepare, tasks).result

    async def run(self, task: Task, slices: list[Sequence[Any]]) -> tuple[list[TaskResult], float]:
        """The outcome of each slice, and the processor time that they took."""
        try:
            return await asyncio.wrap_future(self._executor.submit(_run, task, slices))
        except BrokenExecutor:
            self._executor.shutdown(wait=False)
            self._executor = self._open()
            raise

    def close(self) -> None:
        self._executor.shutdown(cancel_futures=True)


@contextmanager
def started_workers(count: int, first_tasks: Sequence[Task]) -> Iterator[list[Worker]]:
    """Workers that are ready for the tasks."""
    workers = [Worker(is_process=count > 1) for _ in range(count)]
    try:
        for wait in [worker.start(first_tasks) for worker in workers]:
            try:
                wait()
            except BrokenExecutor as error:
                raise UdgraphError(
                    "a worker died, perhaps for lack of memory. Start again with a lower -j."
                ) from error
        yield workers
    finally:
        for worker in workers:
            worker.close()


def _thread() -> Executor:
    return ThreadPoolExecutor(1)


def _process() -> Executor:
    """A pool of one, so that a death takes no other worker along. A fork would copy sockets."""
    barred = [name for name, module in sys.modules.items() if module is None]
    return ProcessPoolExecutor(1, get_context("spawn"), _start, (barred, gc.get_threshold()))


def _start(barred: list[str], thresholds: tuple[int, int, int]) -> None:
    start_worker()
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # Service managers send it to every process.
    sys.modules.update(dict.fromkeys(barred))  # type: ignore[arg-type]
    gc.set_threshold(*thresholds)
    warnings.simplefilter("ignore", UdgraphWarning)


def _prepare(tasks: Sequence[Task]) -> None:
    for task in tasks:
        task.prepare()


def _run(task: Task, slices: list[Sequence[Any]]) -> tuple[list[TaskResult], float]:
    task.prepare()
    started = time.thread_time()
    return _outcomes(task, slices), time.thread_time() - started


def _outcomes(task: Task, slices: list[Sequence[Any]]) -> list[TaskResult]:
    try:
        results = iter(task([item for items in slices for item in items]))
    except Exception as error:
        if len(slices) > 1:  # Only the request that is at fault may fail.
            return [_outcomes(task, [items])[0] for items in slices]
        # A traceback does not cross to another process.
        vars(error)["place"] = "".join(traceback.format_tb(error.__traceback__))
        return [error]
    return [list(islice(results, len(items))) for items in slices]
