"""A bound on the processor time of a whole search, for a service that takes anyone's requests."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from udgraph.errors import LimitError

_DEADLINE = ContextVar("deadline", default=math.inf)


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    token = _DEADLINE.set(time.thread_time() + seconds)
    try:
        yield
    finally:
        _DEADLINE.reset(token)


def check_deadline() -> None:
    if (deadline := _DEADLINE.get()) < math.inf and time.thread_time() > deadline:
        raise LimitError("this search takes too long here. Narrow it, or run udgraph search.")
