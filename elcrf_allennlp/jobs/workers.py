"""Work on other processes: this machine's, or a Dask cluster's."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeVar

from elcrf_allennlp.engine.runtime.threads import usable_cores
from elcrf_allennlp.errors import InputError

if TYPE_CHECKING:
    from concurrent.futures import Future

    import distributed

Shared = TypeVar("Shared")
Work = TypeVar("Work")
Done = TypeVar("Done")
_shared: Any = None  # in a worker
_STOPS = (signal.SIGINT, signal.SIGTERM)


class Terminated(Exception):
    """SIGTERM, as an exception, so that the workers are stopped in order."""


def raise_on_sigterm() -> None:
    def handle(*_: object) -> None:
        raise Terminated

    signal.signal(signal.SIGTERM, handle)


def _mask(how: str, *signals: int) -> None:
    if hasattr(signal, "pthread_sigmask"):  # which Windows lacks
        signal.pthread_sigmask(getattr(signal, how), signals)


@contextmanager
def deaf_children(signals: Sequence[int] = (signal.SIGINT,)) -> Iterator[None]:
    """A process started here never hears Ctrl-C, which would end its start-up in a traceback.

    It inherits this thread's mask. A spare thread takes the signal, so the handler still runs.
    """
    if os.name == "posix":
        from multiprocessing import resource_tracker

        resource_tracker.ensure_running()  # which would undo the mask if it started later
    over = threading.Event()
    threading.Thread(target=over.wait, daemon=True).start()
    _mask("SIG_BLOCK", *signals)
    try:
        yield
    finally:
        over.set()
        _mask("SIG_UNBLOCK", *signals)


@contextmanager
def _signals_put_off() -> Iterator[None]:
    """A worker whose parent stops half way through sending its model would print a traceback."""
    heard: list[int] = []
    usual = {stop: signal.signal(stop, lambda number, _: heard.append(number)) for stop in _STOPS}
    try:
        yield
    finally:
        for stop, handler in usual.items():
            signal.signal(stop, handler)
        for number in heard[:1]:
            signal.raise_signal(number)


def cores(jobs: int) -> int:
    """-1 is every core, -2 all but one, and so on."""
    return jobs if jobs > 0 else max(1, usable_cores() + 1 + jobs)


def follow(parent: int) -> None:
    """Ends this worker when its parent does, even by SIGKILL. Ctrl-C is the parent's to handle."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _mask("SIG_UNBLOCK", signal.SIGTERM)
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def dask_client(address: str | None, jobs: int) -> Iterator["distributed.Client"]:
    """Without an address, of a local cluster. Its workers have one thread each, since two jobs in
    one process would share their random numbers."""
    try:
        connect = import_module("distributed").Client
    except ModuleNotFoundError as error:
        raise InputError("this back end needs: pip install 'dask[distributed]'") from error
    local = {"n_workers": cores(jobs), "threads_per_worker": 1, "dashboard_address": None}
    with connect(address, **({} if address else local)) as client:
        yield client


def ordered_map(
    function: Callable[[Shared, Work], Done],
    shared: Shared,
    tasks: Iterable[Work],
    jobs: int,
    client: "distributed.Client | None" = None,
) -> Iterator[Done]:
    """`function(shared, task)` for each task, in order. Few tasks are in hand at any time, and a
    worker is sent `shared` only once."""
    if client is not None:
        client.wait_for_workers(1)
        (sent,) = client.scatter([shared], broadcast=True, hash=False)
        submitted = (client.submit(function, sent, task, pure=False) for task in tasks)
        yield from _results(submitted, sum(client.nthreads().values()))
    elif cores(jobs) == 1:
        yield from (function(shared, task) for task in tasks)
    else:
        import multiprocessing  # here, since a short job would feel it
        from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

        context = multiprocessing.get_context("spawn")
        pool = ProcessPoolExecutor(cores(jobs), context, _start, (os.getpid(), shared))

        def submit(task: Work) -> "Future[Done]":
            with _signals_put_off(), deaf_children(_STOPS):  # this may start a worker
                return pool.submit(_call, function, task)

        try:
            yield from _results(map(submit, tasks), cores(jobs))
        except BrokenExecutor as error:
            raise InputError("a worker was killed, perhaps for lack of memory") from error
        finally:
            pool.shutdown(cancel_futures=True)


def _start(parent: int, shared: object) -> None:
    global _shared
    _shared = shared
    follow(parent)


def _call(function: Callable[[Shared, Work], Done], task: Work) -> Done:
    return function(_shared, task)


def _results(
    futures: Iterator["Future[Done] | distributed.Future[Done]"], workers: int
) -> Iterator[Done]:
    waiting: deque[Future[Done] | distributed.Future[Done]] = deque()
    for future in futures:
        waiting.append(future)
        if len(waiting) > 2 * workers:
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()
