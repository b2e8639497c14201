"""The models that come with the package."""

from functools import cache
from pathlib import Path

from elcrf_allennlp.engine.runtime import model_file
from elcrf_allennlp.engine.runtime.model import ExportedModel

PARSER, CUTTER = (
    str(Path(__file__).parent / "models" / f"{n}.elcrf") for n in ("parser", "cutter")
)


@cache
def shipped(path: str) -> ExportedModel:
    return ExportedModel(model_file.read(path), path)
