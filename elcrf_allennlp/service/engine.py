"""The model behind the routes. Its work runs on a few threads, so the server stays responsive."""

import asyncio
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TYPE_CHECKING, TypeVar

from starlette.datastructures import UploadFile

from elcrf_allennlp.engine.runtime.blank import BlankModel
from elcrf_allennlp.engine.runtime.model import ExportedModel
from elcrf_allennlp.engine.shapes import Options, Prediction
from elcrf_allennlp.engine.tagging.predictions import predict
from elcrf_allennlp.engine.text.lines import lines_of
from elcrf_allennlp.engine.text.passages import OnLeftOut, Passage, kept, windows
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.parser import Item, Parser
from elcrf_allennlp.service import notices, uploads
from elcrf_allennlp.service.batching import Batcher, Yielding
from elcrf_allennlp.service.desks import Desks
from elcrf_allennlp.service.learning import Learning
from elcrf_allennlp.sources.file_kinds import LOOKAHEAD
from elcrf_allennlp.tasks import choose_layout
from elcrf_allennlp.web import limits, shapes
from elcrf_allennlp.web.desk import Desk
from elcrf_allennlp.web.limits import Refusal
from elcrf_allennlp.web.replies import Work

if TYPE_CHECKING:
    from elcrf_allennlp.references.matching.matches import Catalogue

T = TypeVar("T")
Reply = Callable[[list[Prediction]], T]
_FEW_ITEMS, _FEW_CHARACTERS = 8, 2000  # a request of no more takes a few milliseconds


class Engine:
    def __init__(
        self, parser: Parser, catalogue: "Catalogue | None" = None, learning: Learning | None = None
    ) -> None:
        self.task, self.catalogue, self.learning = parser.task, catalogue, learning
        self._desks = Desks(lambda: self.task.desk(self.parser))
        self._batcher = Batcher(lambda texts: predict(parser.model, texts, {}, self.task.record))
        # An archive, or a pretrained encoder, may take seconds.
        self._is_quick = isinstance(parser.model, ExportedModel) and parser.model.is_quick
        self._is_blank = isinstance(parser.model, BlankModel)
        self.parser: Parser = Parser(Yielding(parser.model, self._batcher.idle))
        self._threads = ThreadPoolExecutor(limits.THREADS)
        self._files = asyncio.Semaphore(limits.FILES_AT_ONCE)

    @property
    def warnings(self) -> list[str]:
        return notices.so_far()

    async def answer(self, items: Sequence[Item], options: Options, reply: Reply[T]) -> T:
        """What `reply` makes of the items' results."""
        texts = [item for item in items if isinstance(item, str)]
        is_plain = self._is_quick and not options and len(texts) == len(items)
        if is_plain and len(texts) <= _FEW_ITEMS and sum(map(len, texts)) <= _FEW_CHARACTERS:
            return reply(await self._batcher(texts))
        return await self.run(lambda: reply(list(self.parser.many(items, **options))))

    async def run(self, work: Callable[[], T]) -> T:
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._threads, copy_context().run, work)

    async def checked(self, work: Callable[[], T]) -> T:
        """For results that a client has kept, which can be wrong in too many ways to list."""
        try:
            return await self.run(work)
        except InputError:
            raise
        except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError):
            raise Refusal(422, "these are not results as this service gives them") from None

    async def at_desk(self, asked: Work, work: Callable[[Desk, list[shapes.Item]], T]) -> T:
        """For a page."""
        held = self._desks.of(asked.page)

        def with_its_model(desk: Desk, items: list[shapes.Item]) -> T:
            desk.learned = self.learning.learned if self.learning else None
            desk.is_blank = self._is_blank
            return work(desk, items)

        return await self.checked(lambda: held.use(asked, with_its_model))

    def check_all_written(self) -> None:
        """A writer only warns of a result that it passes over."""
        if lost := [one for one in self.warnings if "is not written" in one]:
            raise Refusal(422, lost[0])

    def pasted(self, text: str, layout: str) -> Iterator[Passage]:
        """An export, such as RIS, is read as its file would be."""
        head = list(itertools.islice(lines_of([text], "text"), LOOKAHEAD))
        if layout == "auto" and (of_export := self.task.of_export(head)):
            yield from of_export(lines_of([text], "text"))
        else:
            yield from self.parser.passages(text, layout)

    async def read_some(self, file: UploadFile, layout: str, column: str | None) -> list[Passage]:
        """A file in which nothing can be read is refused."""
        choose_layout(layout, self.task)
        found = await self.read(file, layout, column)
        read = [passage for passage in found if not passage.left_out]
        if read and all(passage.problem for passage in read):
            raise Refusal(422, f"{read[0].where}: {read[0].problem}")
        return found

    async def read(self, file: UploadFile, layout: str, column: str | None = None) -> list[Passage]:
        async with self._files:
            name = (file.filename or "the file")[-100:]
            return await uploads.passages_of(await file.read(), name, layout, column, self.task)

    def divided(
        self, found: Iterable[Passage], options: Options, on_left_out: OnLeftOut = None
    ) -> Iterator[tuple[Passage, Prediction | InputError]]:
        some = list(itertools.islice(kept(found, on_left_out), limits.ITEMS + 1))
        limits.check_count(len(some))
        check_alternatives([{**options, **(passage.request or {})} for passage in some])
        for window in windows(some):
            yield from self.parser.tag_and_divide(window, options)

    def tagged(
        self, found: Iterable[Passage], options: Options, on_left_out: OnLeftOut = None
    ) -> list[Prediction]:
        return [
            {**passage.place, "error": one.cause} if isinstance(one, InputError) else one
            for passage, one in self.divided(found, options, on_left_out)
        ]


def check_alternatives(requests: Iterable[Mapping[str, object]]) -> None:
    counts = [
        n for one in requests for key in ("nbest", "samples") if type(n := one.get(key)) is int
    ]
    largest, total = max(counts, default=0), sum(map(abs, counts))
    if largest > limits.ALTERNATIVES or total > limits.ALL_ALTERNATIVES:
        most = f"{limits.ALTERNATIVES} for an item, and {limits.ALL_ALTERNATIVES} in all"
        raise Refusal(422, f"`nbest` and `samples` may be at most {most}")
