"""The models that come with the package."""

from functools import cache
from pathlib import Path

from elcrf_allennlp.engine.runtime import model_file
from elcrf_allennlp.engine.runtime.model import ExportedModel
from elcrf_allennlp.engine.tagging.predictions import Prediction, predict
from elcrf_allennlp.references.fields.record import described

PARSER, CUTTER = (
    str(Path(__file__).parent / "models" / f"{n}.elcrf") for n in ("parser", "cutter")
)


@cache
def shipped(path: str) -> ExportedModel:
    return ExportedModel(model_file.read(path), path)


def parsed(texts: list[str]) -> list[Prediction]:
    return predict(shipped(PARSER), texts, {}, lambda spans, text, _: described(spans, text))
