"""Results, and the page's work, as they travel in requests and replies."""

from collections.abc import Mapping, Sequence
from typing import Generic

from fastapi import Response
from pydantic import BaseModel, Field, SkipValidation

from elcrf_allennlp.engine.shapes import Prediction
from elcrf_allennlp.engine.task import Result
from elcrf_allennlp.outputs.formats import as_json
from elcrf_allennlp.web.shapes import Item


class Results(BaseModel, Generic[Result]):
    # They pass as they are, with any keys of the client's own.
    results: SkipValidation[list[Result]] = Field(
        description="As `/v1/parse` gave them, or edited since."
    )


class Work(BaseModel):
    page: str = Field(max_length=64, description="A random name for one open page.")
    items: SkipValidation[list[Item]] = Field([], description="Those that were not sent before.")
    stamps: list[str] | None = Field(None, description="Of all its items, in order.")


def described_as(shape: object) -> dict[int | str, dict[str, object]]:
    """A route's `responses`, for its schema. A reply is not checked against it."""
    return {200: {"model": shape}}


def text_response(text: str, media_type: str, headers: Mapping[str, str] | None = None) -> Response:
    body = text.encode("utf-8", "backslashreplace")
    return Response(body, 200, headers, f"{media_type}; charset=utf-8")


def json_response(
    value: Mapping[str, object], results: Sequence[Prediction] | None = None
) -> Response:
    """`results` go before the other keys. Encoded one by one, they let other threads in."""
    members = [f"{as_json(key)}: {as_json(part)}" for key, part in value.items()]
    if results is not None:
        listed = ", ".join(map(as_json, results))
        members.insert(0, f'"results": [{listed}]')
    text = "{" + ", ".join(members) + "}"
    return Response(text.encode("utf-8", "backslashreplace"), media_type="application/json")
