"""The routes that the service has for a handover model."""

from bisect import bisect_left
from typing import TYPE_CHECKING, Any

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from elcrf_allennlp.engine.labels.schemes import Span
from elcrf_allennlp.engine.tagging.predictions import Model
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.handover import fhir
from elcrf_allennlp.handover.filling import filled
from elcrf_allennlp.handover.form import MARKS
from elcrf_allennlp.web.replies import json_response

if TYPE_CHECKING:
    from elcrf_allennlp.service.engine import Engine


class Note(BaseModel):
    text: str
    spans: list[dict[str, Any]] = Field(description="Each may have a person's `edits`.")
    added: list[dict[str, Any]] = Field([], description="Values that a person typed in.")
    threshold: float | None = Field(None, description="A value that is less sure goes to `review`.")


def routes(engine: "Engine") -> APIRouter:
    router = APIRouter(prefix="/v1")

    @router.post("/form", summary="Fill the form from spans that a person has edited")
    async def form(asked: Note) -> Response:
        return await engine.checked(lambda _: json_response(_refilled(engine.parser.model, asked)))

    @router.get("/questionnaire", summary="The handover form as a FHIR Questionnaire")
    async def questionnaire() -> Response:
        return json_response(fhir.questionnaire())

    return router


def _refilled(model: Model, note: Note) -> dict[str, Any]:
    text = note.text
    spans = [{key: one[key] for key in one if key not in MARKS} for one in note.spans]
    if not all(one["edits"]["wording"].strip() for one in note.added):
        raise InputError("an added value needs a `wording` that is not empty")
    added = [{"label": one["label"], "edits": one["edits"]} for one in note.added]
    form = filled(spans, text, note.threshold, added)
    offsets = list(model.tokenize(text))
    starts = [start for start, _ in offsets]
    placed = (
        Span(bisect_left(starts, one["start"]), bisect_left(starts, one["end"]), (one["label"],))
        for one in spans
    )
    tokens, tags = [text[a:b] for a, b in offsets], model.space.scheme.tags(placed, len(starts))
    return {"text": text, "tokens": tokens, "tags": tags, "spans": spans} | form
