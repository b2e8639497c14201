"""The routes that the service has for a handover model."""

from typing import TYPE_CHECKING

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field, SkipValidation

from elcrf_allennlp.errors import InputError
from elcrf_allennlp.handover import fhir
from elcrf_allennlp.handover.desk import refilled
from elcrf_allennlp.handover.shapes import Added, EditedSpan, Form
from elcrf_allennlp.web.replies import described_as, json_response

if TYPE_CHECKING:
    from elcrf_allennlp.service.engine import Engine


class Note(BaseModel):
    text: str
    spans: SkipValidation[list[EditedSpan]] = Field(description="Each may have a person's `edits`.")
    added: SkipValidation[list[Added]] = Field([], description="Values that a person typed in.")
    threshold: float | None = Field(None, description="A value that is less sure goes to `review`.")


def routes(engine: "Engine") -> APIRouter:
    router = APIRouter(prefix="/v1")

    @router.post(
        "/form",
        summary="Fill the form from spans that a person has edited",
        responses=described_as(Form),
    )
    async def form(asked: Note) -> Response:
        def work() -> Response:
            if not all(one["edits"]["wording"].strip() for one in asked.added):
                raise InputError("an added value needs a `wording` that is not empty")
            model = engine.parser.model
            return json_response(
                refilled(model, asked.text, asked.spans, asked.threshold, asked.added)
            )

        return await engine.checked(work)

    @router.get("/questionnaire", summary="The handover form as a FHIR Questionnaire")
    async def questionnaire() -> Response:
        return json_response(fhir.questionnaire())

    return router
