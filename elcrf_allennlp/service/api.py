"""The routes that every model has. Its task may add others."""

import io
from collections.abc import Iterable
from functools import partial
from typing import Annotated, Generic, cast

from fastapi import APIRouter, File, Form, Response, UploadFile
from pydantic import BaseModel, ConfigDict, Field, SkipValidation

from elcrf_allennlp.engine.shapes import LeftOut, Options, Prediction, Request
from elcrf_allennlp.engine.task import Result
from elcrf_allennlp.engine.text.passages import Passage
from elcrf_allennlp.service.engine import Engine, check_alternatives
from elcrf_allennlp.tasks import choose_format, choose_layout
from elcrf_allennlp.web import limits
from elcrf_allennlp.web.limits import Refusal
from elcrf_allennlp.web.replies import Results, described_as, json_response, text_response

_LAYOUT = "What separates the records: auto, lines, numbered, paragraphs, patients or file."
_OPTIONS = {"nbest", "samples", "entropy", "threshold"}
_FORMAT = "An output format, such as bibtex. Without one, the reply has `results` and `left_out`."


class Parse(BaseModel):
    model_config = ConfigDict(extra="forbid")

    items: list[SkipValidation[str | Request]] | None = Field(
        None,
        description="Strings, or objects as `predict` takes them. Each gets one result.",
    )
    consecutive: bool = Field(
        False, description="The items are one list, so a dash repeats the authors above."
    )
    text: str | None = Field(None, description="In place of `items`: a pasted list, paper or note.")
    layout: str = Field("auto", description=_LAYOUT)
    format: str | None = Field(None, description=_FORMAT)
    nbest: int = Field(0, ge=0, description="How many readings to rank, for each item.")
    samples: int = Field(0, ge=0, description="How many readings to draw, for each item.")
    entropy: bool = Field(False, description="Adds the entropy of each item.")
    threshold: float | None = Field(
        None, description="A handover value that is less sure goes to `review`."
    )


class Write(Results[Result], Generic[Result]):
    format: str = Field(description="An output format, such as bibtex.")


class Parsed(Results[Result], Generic[Result]):
    warnings: list[str]
    left_out: list[LeftOut]


class _Routes:
    def __init__(self, engine: Engine) -> None:
        self._engine, self._task = engine, engine.task

    async def parse(self, asked: Parse) -> Response:
        """A bad item's result is `{"error": ...}`. A format that can't hold one leaves it out, and
        the header `X-Failed-Items` counts it from 0."""
        engine, items = self._engine, asked.items or []
        self._check(asked.layout, asked.format)
        if (asked.items is None) == (asked.text is None):
            raise Refusal(422, "give either `items` or `text`")
        wanted = cast(Options, asked.model_dump(include=_OPTIONS, exclude_defaults=True))
        limits.check_count(len(items))
        check_alternatives({**wanted, **one} if isinstance(one, dict) else wanted for one in items)
        if asked.text is None and not (asked.consecutive and self._task.links):
            return await engine.answer(items, wanted, partial(self._reply, asked.format, []))
        if asked.text is None:
            found = self._task.linked(map(_passage, range(1, len(items) + 1), items))
        else:
            found = engine.pasted(asked.text, asked.layout)
        return await engine.run(partial(self._tagged, found, wanted, asked.format))

    async def file(
        self,
        file: Annotated[UploadFile, File(description="The file itself.")],
        layout: Annotated[str, Form(description=_LAYOUT)] = "auto",
        format: Annotated[str | None, Form(description=_FORMAT)] = None,
        column: Annotated[str | None, Form(description="A table's column with the text.")] = None,
    ) -> Response:
        self._check(layout, format)
        found = await self._engine.read_some(file, layout, column or None)
        return await self._engine.run(partial(self._tagged, found, {}, format))

    async def write(self, asked: Write) -> Response:
        choose_format(asked.format or "?", "", self._task)
        response = await self._engine.checked(lambda: self._as_text(asked.results, asked.format))
        self._engine.check_all_written()
        return response

    async def model(self) -> Response:
        task, space = self._task, self._engine.parser.model.space
        described = {
            "fields": {field: task.short_name(field) for field in space.fields},
            "order": space.listed,
            "outside": None if space.outside is None else space.scheme.outside,
            "formats": {name: (*one.endings, ".txt")[0] for name, one in task.formats.items()},
            "form": None,
            "crossref": self._engine.catalogue is not None,
            "learns": self._engine.learning is not None,
        }
        return json_response(described | task.described())

    def _check(self, layout: str, format: str | None) -> None:
        choose_layout(layout, self._task)
        choose_format(format, "", self._task)

    def _tagged(self, found: Iterable[Passage], options: Options, format: str | None) -> Response:
        left_out: list[LeftOut] = []
        return self._reply(format, left_out, self._engine.tagged(found, options, left_out.append))

    def _reply(
        self, format: str | None, left_out: list[LeftOut], results: list[Prediction]
    ) -> Response:
        if format:
            return self._as_text(results, format)
        return json_response({"warnings": self._engine.warnings, "left_out": left_out}, results)

    def _as_text(self, results: list[Prediction], format: str) -> Response:
        text = io.StringIO(newline="")
        self._engine.parser.write(results, text, format)
        failed = [str(i) for i, one in enumerate(results) if "error" in one]
        headers = {"X-Failed-Count": str(len(failed)), "X-Failed-Items": ",".join(failed[:500])}
        return text_response(text.getvalue(), self._task.formats[format].kind.media_type, headers)


def routes(engine: Engine) -> APIRouter:
    router, own = APIRouter(prefix="/v1"), _Routes(engine)
    parsed = described_as(Parsed.__class_getitem__(engine.task.shape))

    async def write(asked: Write) -> Response:
        return await own.write(asked)

    write.__annotations__["asked"] = Write.__class_getitem__(engine.task.shape)
    router.post("/parse", summary="Parse strings, or a pasted text", responses=parsed)(own.parse)
    router.post("/file", summary="Parse a PDF, Word or text file", responses=parsed)(own.file)
    router.post("/write", summary="Write results in a format, as they stand")(write)
    router.get("/model", summary="The model's task, fields and formats")(own.model)
    return router


def status_routes(version: str, of_the_task: APIRouter) -> APIRouter:
    """They are where GROBID's clients look for them."""
    router = APIRouter(prefix="/api")
    paths = {getattr(route, "path", "") for route in of_the_task.routes}
    posted = sorted(path for path in paths if path.startswith("/api/"))

    @router.get("/isalive", summary="The text `true`")
    async def is_alive() -> Response:
        return Response("true", media_type="text/plain; charset=UTF-8")

    @router.get("/version", summary="This package's version")
    async def about() -> Response:
        return json_response({"version": version, "revision": "elcrf"})

    @router.api_route("/{name}", methods=["GET", "POST", "PUT"], include_in_schema=False)
    async def other(name: str) -> Response:
        if f"/api/{name}" in posted:
            raise Refusal(405, f"/api/{name} takes POST or PUT")
        offered = ", ".join(["/api/isalive", "/api/version", *posted])
        raise Refusal(501, f"this is not GROBID, and has no /api/{name:.60}. It has {offered}")

    return router


def _passage(number: int, item: object) -> Passage:
    request = item if isinstance(item, dict) and item else {"text": item}
    return Passage("items", number, str(request.get("text", "")), request=request)
