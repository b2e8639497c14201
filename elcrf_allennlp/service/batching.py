"""Shares one processor: short requests go together and go first, and long ones wait for them."""

import asyncio
import threading
from collections.abc import Callable, Sequence
from contextvars import Context

import numpy as np

from elcrf_allennlp.engine.shapes import Prediction
from elcrf_allennlp.engine.tagging.predictions import Model
from elcrf_allennlp.engine.tagging.queries import Inference

_LONGEST_PAUSE = 0.1  # seconds, so that a stream of short requests starves no long one


class Batcher:
    """Tags, in one batch, the short requests that the event loop has read since the last one.

    It works on the loop's own thread. Another would lose the interpreter's lock at each of a
    batch's hundreds of calls to numpy, and wait milliseconds to get it back.
    """

    def __init__(self, tag: Callable[[list[str]], list[Prediction]]) -> None:
        self._tag = tag
        self._waiting: list[tuple[Sequence[str], asyncio.Future[list[Prediction]]]] = []
        self.idle = threading.Event()
        self.idle.set()

    async def __call__(self, texts: Sequence[str]) -> list[Prediction]:
        loop = asyncio.get_running_loop()
        if not self._waiting:
            self.idle.clear()
            loop.call_soon(self._gather, loop, 0, context=Context())  # that of no one request
        self._waiting.append((texts, future := loop.create_future()))
        return await future

    def _gather(self, loop: asyncio.AbstractEventLoop, seen: int) -> None:
        """It lets the loop go round for as long as that brings more."""
        if len(self._waiting) > seen:
            loop.call_soon(self._gather, loop, len(self._waiting))
            return
        waiting, self._waiting = self._waiting, []
        try:
            results = iter(self._tag([text for texts, _ in waiting for text in texts]))
            for texts, future in waiting:
                own = [next(results) for _ in texts]
                if not future.done():
                    future.set_result(own)
        except Exception as error:
            for future in (future for _, future in waiting if not future.done()):
                future.set_exception(error)
        loop.call_soon(self._rest)  # after the replies

    def _rest(self) -> None:
        if not self._waiting:
            self.idle.set()


class Yielding:
    """A model that, before each batch, waits until no short request is in hand."""

    def __init__(self, model: Model, idle: threading.Event) -> None:
        self._model, self._idle = model, idle
        self.space, self.task_name = model.space, model.task_name
        self.divides_tokens, self.tokenize = model.divides_tokens, model.tokenize

    def infer(self, rows: Sequence[list[str]], allowed: np.ndarray | None = None) -> Inference:
        self._idle.wait(_LONGEST_PAUSE)
        return self._model.infer(rows, allowed)
