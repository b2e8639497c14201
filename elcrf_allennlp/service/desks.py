"""What the server remembers for each open page, so that a call need hold only what has changed."""

import asyncio
import threading
from collections.abc import Callable
from typing import TypeVar

from elcrf_allennlp.outputs.formats import as_json
from elcrf_allennlp.web import limits
from elcrf_allennlp.web.desk import Desk
from elcrf_allennlp.web.limits import Refusal
from elcrf_allennlp.web.replies import Work
from elcrf_allennlp.web.shapes import Item

T = TypeVar("T")


class Held:
    """One page's items, by their stamps, and the desk that has read them."""

    def __init__(self, desk: Desk) -> None:
        self._desk, self._lock = desk, threading.Lock()
        self._items: dict[str, tuple[Item, int]] = {}  # with its size
        self.expiry: asyncio.TimerHandle | None = None

    def use(self, asked: Work, work: Callable[[Desk, list[Item]], T]) -> T:
        with self._lock:
            items = self._items | {one["stamp"]: (one, len(as_json(one))) for one in asked.items}
            if asked.stamps is not None:
                if not items.keys() >= set(asked.stamps):
                    raise Refusal(410, "this server no longer has those items; send them all")
                items = {stamp: items[stamp] for stamp in asked.stamps}
            if sum(size for _, size in items.values()) > limits.WORK_BYTES:
                raise Refusal(413, "the list would be too long for the page; use the command line")
            self._items = items
            return work(self._desk, [item for item, _ in items.values()])


class Desks:
    """It is all in memory, and none of it is needed: a page sends again what was forgotten."""

    def __init__(self, make: Callable[[], Desk]) -> None:
        self._make, self._held = make, dict[str, Held]()

    def of(self, page: str) -> Held:
        held = self._forget(page) or Held(self._make())
        if len(self._held) >= limits.PAGES:
            self._forget(next(iter(self._held)))
        held.expiry = asyncio.get_running_loop().call_later(limits.PAGE_SECONDS, self._forget, page)
        self._held[page] = held
        return held

    def _forget(self, page: str) -> Held | None:
        if (held := self._held.pop(page, None)) and held.expiry:
            held.expiry.cancel()
        return held
