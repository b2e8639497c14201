"""Our own routes."""

import io
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, File, Form, Response, UploadFile
from pydantic import BaseModel, ConfigDict, Field

from elcrf_allennlp.engine.tagging.predictions import Prediction
from elcrf_allennlp.engine.text.passages import Passage
from elcrf_allennlp.handover import fhir
from elcrf_allennlp.handover.form import TITLES
from elcrf_allennlp.handover.task import HANDOVER
from elcrf_allennlp.outputs.formats import as_json
from elcrf_allennlp.service import limits
from elcrf_allennlp.service.engine import Engine, check_alternatives
from elcrf_allennlp.service.limits import Refusal
from elcrf_allennlp.tasks import choose_format, choose_layout

_LAYOUT = "What separates the records: auto, lines, numbered, paragraphs, patients or file."
_FORMAT = "An output format, such as bibtex. Without one, the reply has `results` and `left_out`."


class Parse(BaseModel):
    model_config = ConfigDict(extra="forbid")

    items: list[Any] | None = Field(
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


def json_response(value: Any, results: list[Prediction] | None = None) -> Response:
    """`results` go before the other keys. Encoded one by one, they let other threads in."""
    text = as_json(value)
    if results is not None:
        text = f'{{"results": [{", ".join(map(as_json, results))}]{", " * bool(value)}{text[1:]}'
    return Response(text.encode("utf-8", "backslashreplace"), media_type="application/json")


def text_response(engine: Engine, results: list[Prediction], format: str) -> Response:
    text = io.StringIO(newline="")
    engine.parser.write(results, text, format)
    failed = [str(i) for i, one in enumerate(results) if "error" in one]
    headers = {"X-Failed-Count": str(len(failed)), "X-Failed-Items": ",".join(failed[:500])}
    body = text.getvalue().encode("utf-8", "backslashreplace")
    return Response(
        body, 200, headers, f"{engine.task.formats[format].kind.media_type}; charset=utf-8"
    )


def routes(engine: Engine) -> APIRouter:
    router, task, space = APIRouter(prefix="/v1"), engine.task, engine.parser.model.space

    def reply(
        results: list[Prediction], warnings: list[str], left_out: list[Any], format: str | None
    ) -> Response:
        if format:
            return text_response(engine, results, format)
        return json_response({"warnings": warnings, "left_out": left_out}, results)

    def check(layout: str, format: str | None) -> None:
        choose_layout(layout, task)
        choose_format(format, "", task)

    @router.post("/parse", summary="Parse strings, or a pasted text")
    async def parse(asked: Parse) -> Response:
        """A bad item's result is `{"error": ...}`. A format that can't hold one leaves it out, and
        the header `X-Failed-Items` counts it from 0."""
        check(asked.layout, asked.format)
        if (asked.items is None) == (asked.text is None):
            raise Refusal(422, "give either `items` or `text`")
        wanted = asked.model_dump(
            include={"nbest", "samples", "entropy", "threshold"}, exclude_defaults=True
        )
        items = asked.items or []
        limits.check_count(len(items))
        check_alternatives(
            {**wanted, **item} if isinstance(item, dict) else wanted for item in items
        )

        if asked.text is None and not (asked.consecutive and task.link is not iter):
            return await engine.answer(
                items, wanted, partial(reply, left_out=[], format=asked.format)
            )

        def work(warnings: list[str]) -> Response:
            left_out: list[Any] = []
            found = task.link(map(_passage, range(1, len(items) + 1), items))
            if asked.text is not None:
                found = engine.parser.passages(asked.text, asked.layout)
            return reply(engine.tagged(found, wanted, left_out), warnings, left_out, asked.format)

        return await engine.run(work)

    @router.post("/file", summary="Parse a PDF, Word or text file")
    async def file(
        file: Annotated[UploadFile, File(description="The file itself.")],
        layout: Annotated[str, Form(description=_LAYOUT)] = "auto",
        format: Annotated[str | None, Form(description=_FORMAT)] = None,
        column: Annotated[str | None, Form(description="A table's column with the text.")] = None,
    ) -> Response:
        check(layout, format)
        found, notes = await engine.read(file, layout, column or None)
        read = [passage for passage in found if not passage.left_out]
        if read and all(passage.problem for passage in read):
            raise Refusal(422, f"{read[0].where}: {read[0].problem}")

        def work(warnings: list[str]) -> Response:
            left_out: list[Any] = []
            return reply(engine.tagged(found, {}, left_out), notes + warnings, left_out, format)

        return await engine.run(work)

    @router.get("/model", summary="The model's task, fields and formats")
    async def model() -> Response:
        formats = {name: (*one.endings, ".txt")[0] for name, one in task.formats.items()}
        return json_response(
            {
                "task": task.name,
                "title": task.title,
                "caution": task.caution,
                "fields": {field: task.short_name(field) for field in space.fields},
                "outside": None if space.outside is None else space.scheme.outside,
                "formats": formats,
                "form": TITLES if task is HANDOVER else None,
                "crossref": engine.crossref is not None,
            }
        )

    if task is HANDOVER:

        @router.get("/questionnaire", summary="The handover form as a FHIR Questionnaire")
        async def questionnaire() -> Response:
            return json_response(fhir.questionnaire())

    return router


def _passage(number: int, item: Any) -> Passage:
    request = item if isinstance(item, dict) and item else {"text": item}
    return Passage("items", number, str(request.get("text", "")), request=request)
