"""Results as they travel in requests and replies."""

from typing import Any

from fastapi import Response
from pydantic import BaseModel, Field

from elcrf_allennlp.engine.shapes import Prediction
from elcrf_allennlp.outputs.formats import as_json


class Results(BaseModel):
    results: list[dict[str, Any]] = Field(description="As `/v1/parse` gave them, or edited since.")


def json_response(value: dict[str, Any], results: list[Prediction] | None = None) -> Response:
    """`results` go before the other keys. Encoded one by one, they let other threads in."""
    members = [f"{as_json(key)}: {as_json(part)}" for key, part in value.items()]
    if results is not None:
        listed = ", ".join(map(as_json, results))
        members.insert(0, f'"results": [{listed}]')
    text = "{" + ", ".join(members) + "}"
    return Response(text.encode("utf-8", "backslashreplace"), media_type="application/json")
