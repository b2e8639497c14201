"""Routes that take results which a client has kept, and perhaps edited. None parses anything."""

import json
from bisect import bisect_left
from collections.abc import Callable
from typing import Annotated, Any

from fastapi import APIRouter, File, Response, UploadFile
from pydantic import BaseModel, Field

from elcrf_allennlp.engine.labels.schemes import Span
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.handover.filling import MARKS, filled
from elcrf_allennlp.handover.task import HANDOVER
from elcrf_allennlp.references.task import REFERENCES
from elcrf_allennlp.service.api import json_response, text_response
from elcrf_allennlp.service.engine import Engine
from elcrf_allennlp.service.limits import Refusal
from elcrf_allennlp.sources.text import whole_lines
from elcrf_allennlp.tasks import choose_format

_NO_RESULTS = "these are not results as this service gives them"


class Results(BaseModel):
    results: list[dict[str, Any]] = Field(description="As `/v1/parse` gave them, or edited since.")


class Write(Results):
    format: str = Field(description="An output format, such as bibtex.")


class Note(BaseModel):
    text: str
    spans: list[dict[str, Any]] = Field(description="Each may have a person's `edits`.")
    threshold: float | None = Field(None, description="A value that is less sure goes to `review`.")


def routes(engine: Engine) -> APIRouter:
    router, parser = APIRouter(prefix="/v1"), engine.parser

    async def checked(work: Callable[[list[str]], Response]) -> Response:
        """A result can be of the wrong shape in more ways than are worth listing."""
        try:
            return await engine.run(work)
        except InputError:
            raise
        except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError):
            raise Refusal(422, _NO_RESULTS) from None

    @router.post("/write", summary="Write results in a format, as they stand")
    async def write(asked: Write) -> Response:
        choose_format(asked.format or "?", "", engine.task)

        def work(warnings: list[str]) -> Response:
            response = text_response(engine, asked.results, asked.format)
            if warnings:  # one was passed over
                raise Refusal(422, warnings[0])
            return response

        return await checked(work)

    async def form(asked: Note) -> Response:
        return await checked(lambda _: json_response(_refilled(engine, asked)))

    async def merge(asked: Results) -> Response:
        from elcrf_allennlp.references.matching.merging import groups, united

        def work(_: list[str]) -> Response:
            found = groups(asked.results)
            works = [united([asked.results[i] for i in group]) for group in found]
            return json_response({"groups": found}, works)

        return await checked(work)

    async def match(
        results: Annotated[UploadFile, File(description="A JSON list of results.")],
        library: Annotated[UploadFile | None, File(description="Without one, Crossref.")] = None,
    ) -> Response:
        from elcrf_allennlp.references.libraries.reading import library_records
        from elcrf_allennlp.references.matching.matches import Library, matched

        if library is None and engine.crossref is None:
            raise Refusal(422, "give a `library`; this server was started without --match crossref")

        def work(warnings: list[str]) -> Response:
            catalogue = engine.crossref
            if library is not None:
                name = (library.filename or "the library")[-100:]
                lines = whole_lines([library.file.read()], None, name)
                catalogue = Library(library_records(lines, name))
            found = [matched(one, catalogue) for one in json.load(results.file)]
            return json_response({"warnings": warnings}, found)

        return await checked(work)

    if parser.task is HANDOVER:
        router.post("/form", summary="Fill the form from spans that a person has edited")(form)
    if parser.task is REFERENCES:
        router.post("/merge", summary="One result for each work")(merge)
        router.post("/match", summary="Check results against a library, or Crossref")(match)
    return router


def _refilled(engine: Engine, note: Note) -> dict[str, Any]:
    model, text = engine.parser.model, note.text
    spans = [{key: one[key] for key in one if key not in MARKS} for one in note.spans]
    offsets = list(model.tokenize(text))
    starts = [start for start, _ in offsets]
    placed = (
        Span(bisect_left(starts, one["start"]), bisect_left(starts, one["end"]), (one["label"],))
        for one in spans
    )
    tokens, tags = [text[a:b] for a, b in offsets], model.space.scheme.tags(placed, len(starts))
    found = {"text": text, "tokens": tokens, "tags": tags, "spans": spans}
    return found | filled(spans, text, note.threshold)
