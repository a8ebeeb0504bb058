"""Work in batches, on several cores, in the order of the input and in bounded memory."""

import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from udgraph.errors import UdgraphError, warn

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_WAITING_PER_WORKER = 2
_MOST_ON_WINDOWS = 61
"""Its processes can wait on no more handles, and `ProcessPoolExecutor` refuses more."""


def batched(
    items: Iterable[_Item], size_of: Callable[[_Item], int], budget: int
) -> Iterator[list[_Item]]:
    """Consecutive items, in lists that end once their sizes add up to `budget`."""
    batch: list[_Item] = []
    size = 0
    for item in items:
        batch.append(item)
        size += size_of(item)
        if size >= budget:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def in_order(
    submit: Callable[[_Item], Any], items: Iterable[_Item], workers: Callable[[], int]
) -> Iterator[Any]:
    """The result of each item's future, with a few submitted ahead for each worker there is now."""
    waiting: deque[Any] = deque()
    for item in items:
        waiting.append(submit(item))
        ahead = workers() * _WAITING_PER_WORKER
        while len(waiting) > ahead:
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()


def parallel_map(
    job: Callable[[_Item], _Result], items: Iterable[_Item], workers: int
) -> Iterator[_Result]:
    """`map`, in `workers` processes. The job must be picklable."""
    if workers == 1:
        yield from map(job, items)
        return
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import active_children

    workers = usable_workers(workers, sys.platform)
    others = set(active_children())
    pool = ProcessPoolExecutor(workers, initializer=start_worker)
    try:
        yield from in_order(lambda item: pool.submit(job, item), items, lambda: workers)
    except BrokenExecutor as error:
        raise UdgraphError(
            "a worker died, perhaps for lack of memory. Run the command again with a lower -j."
        ) from error
    finally:
        for process in set(active_children()) - others:
            process.kill()
        pool.shutdown(cancel_futures=True)


def usable_workers(wanted: int, platform: str) -> int:
    if platform == "win32" and wanted > _MOST_ON_WINDOWS:
        warn(f"Windows allows {_MOST_ON_WINDOWS} workers, so that many are used.")
        return _MOST_ON_WINDOWS
    return wanted


def start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent hears Ctrl-C, and ends its workers.
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)
