"""The model behind the routes. Its work runs on a few threads, so the server stays responsive."""

import asyncio
import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from starlette.datastructures import UploadFile

from elcrf_allennlp.engine.runtime.model import ExportedModel
from elcrf_allennlp.engine.tagging.predictions import Prediction, predict
from elcrf_allennlp.engine.text.passages import Passage, kept, windows
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.parser import Parser
from elcrf_allennlp.service import notices, uploads
from elcrf_allennlp.service.batching import Batcher, Yielding
from elcrf_allennlp.web import limits
from elcrf_allennlp.web.limits import Refusal

T = TypeVar("T")
Reply = Callable[[list[Prediction], list[str]], T]
_FEW_ITEMS, _FEW_CHARACTERS = 8, 2000  # a request of no more takes a few milliseconds


class Engine:
    def __init__(self, parser: Parser, catalogue: Any = None) -> None:
        self.task, self.catalogue = parser.task, catalogue
        self._batcher = Batcher(lambda texts: predict(parser.model, texts, {}, self.task.record))
        # An archive, or a pretrained encoder, may take seconds.
        self._is_quick = isinstance(parser.model, ExportedModel) and parser.model.is_quick
        self.parser = Parser(Yielding(parser.model, self._batcher.idle))
        self._threads = ThreadPoolExecutor(limits.THREADS)
        self._files = asyncio.Semaphore(limits.FILES_AT_ONCE)

    async def answer(self, items: Sequence[Any], options: Mapping[str, Any], reply: Reply[T]) -> T:
        """What `reply` makes of the items' results, and of the warnings."""
        is_plain = self._is_quick and not options and all(type(item) is str for item in items)
        if is_plain and len(items) <= _FEW_ITEMS and sum(map(len, items)) <= _FEW_CHARACTERS:
            return reply(await self._batcher(items), [])
        return await self.run(lambda notes: reply(list(self.parser.many(items, **options)), notes))

    async def run(self, work: Callable[[list[str]], T]) -> T:
        """`work` is given the list that its warnings go to."""

        def task() -> T:
            with notices.collected() as warnings:
                return work(warnings)

        return await asyncio.get_running_loop().run_in_executor(self._threads, task)

    async def checked(self, work: Callable[[list[str]], T]) -> T:
        """For results that a client has kept, which can be wrong in too many ways to list."""
        try:
            return await self.run(work)
        except InputError:
            raise
        except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError):
            raise Refusal(422, "these are not results as this service gives them") from None

    async def read(
        self, file: UploadFile, layout: str, column: str | None = None
    ) -> tuple[list[Passage], list[str]]:
        async with self._files:
            name = (file.filename or "the file")[-100:]
            return await uploads.passages_of(await file.read(), name, layout, column, self.task)

    def tagged(
        self,
        found: Iterable[Passage],
        options: Mapping[str, Any],
        left_out: list[Any] | None = None,
    ) -> list[Prediction]:
        wanted = kept(found, None if left_out is None else left_out.append)
        some = list(itertools.islice(wanted, limits.ITEMS + 1))
        limits.check_count(len(some))
        check_alternatives([{**options, **(passage.request or {})} for passage in some])
        return [
            {**passage.place, "error": one.cause} if isinstance(one, InputError) else one
            for window in windows(some)
            for passage, one in self.parser.tag_and_divide(window, options)
        ]


def check_alternatives(requests: Iterable[Mapping[str, Any]]) -> None:
    counts = [
        n for one in requests for key in ("nbest", "samples") if type(n := one.get(key)) is int
    ]
    if (
        max(counts, default=0) > limits.ALTERNATIVES
        or sum(map(abs, counts)) > limits.ALL_ALTERNATIVES
    ):
        most = f"{limits.ALTERNATIVES} for an item, and {limits.ALL_ALTERNATIVES} in all"
        raise Refusal(422, f"`nbest` and `samples` may be at most {most}")
