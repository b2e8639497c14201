"""One set of threads for all of a process's encoders, so that they fill the cores and no more."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

A = TypeVar("A")
B = TypeVar("B")
_TURN = 16  # items for each thread, after which another caller's get their turn
# By process and size, since a forked process has none of its parent's threads.
_pools: dict[tuple[int, int], ThreadPoolExecutor] = {}


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _pool(threads: int) -> ThreadPoolExecutor:
    """`setdefault` is atomic, so callers that come first together get the same one."""
    key = os.getpid(), threads
    return _pools.get(key) or _pools.setdefault(key, ThreadPoolExecutor(threads))


def on_every_core(function: Callable[[A], B], items: Sequence[A]) -> list[B]:
    """Each item is worked out by one thread, so no answer depends on their number."""
    given = os.environ.get("OMP_NUM_THREADS", "")
    threads = max(1, int(given)) if given.isdecimal() else usable_cores()
    pool, size = _pool(threads), _TURN * threads
    turns = (items[start : start + size] for start in range(0, len(items), size))
    return [result for turn in turns for result in pool.map(function, turn)]
