"""The package's warnings quote a user's text, so here they go to that user and to no log."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_collected: ContextVar[list[str] | None] = ContextVar("collected", default=None)


class _Collector(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        so_far().append(record.getMessage())


_COLLECTOR = _Collector(logging.WARNING)


@contextmanager
def diverted() -> Iterator[None]:
    logger = logging.getLogger("elcrf_allennlp")
    logger.addHandler(_COLLECTOR)
    logger.propagate = False
    try:
        yield
    finally:
        logger.removeHandler(_COLLECTOR)
        logger.propagate = True


def so_far() -> list[str]:
    """Those of the request in hand, on whichever thread they arose."""
    found = _collected.get()
    return [] if found is None else found


@contextmanager
def collected() -> Iterator[list[str]]:
    found: list[str] = []
    token = _collected.set(found)
    try:
        yield found
    finally:
        _collected.reset(token)
