"""The routes that the service has for a reference parser."""

import json
from typing import TYPE_CHECKING, Annotated, Literal

from fastapi import APIRouter, File, Response, UploadFile
from pydantic import BaseModel, Field

from elcrf_allennlp.references import grobid
from elcrf_allennlp.references.libraries.reading import library_records
from elcrf_allennlp.references.matching.matches import Library, matched
from elcrf_allennlp.references.matching.merging import grouped, works_of
from elcrf_allennlp.references.shapes import Answer
from elcrf_allennlp.sources.text import whole_lines
from elcrf_allennlp.web.limits import Refusal
from elcrf_allennlp.web.replies import Results, json_response

if TYPE_CHECKING:
    from elcrf_allennlp.service.engine import Engine


class Answered(BaseModel):
    keys: tuple[str, str] = Field(description="Those of a pair in `doubts`.")
    answer: Literal["same", "different"]


class Merging(Results):
    answers: list[Answered] = Field([], description="What a person has said of doubtful pairs.")


def routes(engine: "Engine") -> APIRouter:
    router = grobid.routes(engine)

    @router.post("/v1/merge", summary="One result for each work")
    async def merge(asked: Merging) -> Response:
        def work(_: list[str]) -> Response:
            answers = [Answer(keys=list(one.keys), answer=one.answer) for one in asked.answers]
            found = grouped(asked.results, answers)
            works = list(works_of(asked.results, found))
            return json_response({"groups": found.groups, "doubts": found.doubts}, works)

        return await engine.checked(work)

    @router.post("/v1/match", summary="Check results against a library, or Crossref")
    async def match(
        results: Annotated[UploadFile, File(description="A JSON list of results.")],
        library: Annotated[UploadFile | None, File(description="Without one, Crossref.")] = None,
    ) -> Response:
        if library is None and engine.catalogue is None:
            raise Refusal(422, "give a `library`; this server was started without --match crossref")

        def work(warnings: list[str]) -> Response:
            catalogue = engine.catalogue
            if library is not None:
                name = (library.filename or "the library")[-100:]
                lines = whole_lines([library.file.read()], None, name)
                catalogue = Library(library_records(lines, name))
            found = [matched(one, catalogue) for one in json.load(results.file)]
            return json_response({"warnings": warnings}, found)

        return await engine.checked(work)

    return router
