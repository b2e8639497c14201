"""The routes that the service has for a reference parser."""

import json
from typing import TYPE_CHECKING, Annotated, Literal

from fastapi import APIRouter, File, Response, UploadFile
from pydantic import BaseModel, Field

from elcrf_allennlp.references import grobid
from elcrf_allennlp.references.desk import ReferenceDesk
from elcrf_allennlp.references.libraries.reading import library_records
from elcrf_allennlp.references.matching.matches import Catalogue, Library, matched
from elcrf_allennlp.references.matching.merging import grouped, works_of
from elcrf_allennlp.references.shapes import Answer, Doubt, Record, Reference
from elcrf_allennlp.sources.text import whole_lines
from elcrf_allennlp.web.desk import Desk
from elcrf_allennlp.web.limits import Refusal
from elcrf_allennlp.web.replies import Results, Work, described_as, json_response
from elcrf_allennlp.web.shapes import Item

if TYPE_CHECKING:
    from elcrf_allennlp.service.engine import Engine


class Answered(BaseModel):
    keys: tuple[str, str] = Field(description="Those of a pair in `doubts`.")
    answer: Literal["same", "different"]


class Merging(Results[Reference]):
    answers: list[Answered] = Field([], description="What a person has said of doubtful pairs.")


class Merged(Results[Reference]):
    groups: list[list[int]] = Field(description="The positions of each work's mentions.")
    doubts: list[Doubt]


class Matched(Results[Reference]):
    warnings: list[str]


class Asking(Work):
    rows: set[str]


def _records(library: UploadFile) -> list[Record]:
    name = (library.filename or "the library")[-100:]
    return library_records(whole_lines([library.file.read()], None, name), name)


def routes(engine: "Engine") -> APIRouter:
    router = grobid.routes(engine)

    def crossref() -> Catalogue:
        if engine.catalogue is None:
            raise Refusal(422, "give a `library`; this server was started without --match crossref")
        return engine.catalogue

    @router.post("/v1/merge", summary="One result for each work", responses=described_as(Merged))
    async def merge(asked: Merging) -> Response:
        def work() -> Response:
            answers = [Answer(keys=list(one.keys), answer=one.answer) for one in asked.answers]
            found = grouped(asked.results, answers)
            works = list(works_of(asked.results, found))
            return json_response({"groups": found.groups, "doubts": found.doubts}, works)

        return await engine.checked(work)

    @router.post(
        "/v1/match",
        summary="Check results against a library, or Crossref",
        responses=described_as(Matched),
    )
    async def match(
        results: Annotated[UploadFile, File(description="A JSON list of results.")],
        library: Annotated[UploadFile | None, File(description="Without one, Crossref.")] = None,
    ) -> Response:
        def work() -> Response:
            catalogue = Library(_records(library)) if library else crossref()
            found = [matched(one, catalogue) for one in json.load(results.file)]
            return json_response({"warnings": engine.warnings}, found)

        return await engine.checked(work)

    @router.post("/v1/page/library", include_in_schema=False)
    async def shelve(file: UploadFile) -> Response:
        def work() -> Response:
            return json_response({"records": _records(file), "warnings": engine.warnings})

        return await engine.run(work)

    @router.post("/v1/page/crossref", include_in_schema=False)
    async def ask(asked: Asking) -> Response:
        def work(desk: Desk, items: list[Item]) -> Response:
            assert isinstance(desk, ReferenceDesk)
            return json_response({"verdicts": desk.verdicts(items, asked.rows, crossref())})

        return await engine.at_desk(asked, work)

    return router
