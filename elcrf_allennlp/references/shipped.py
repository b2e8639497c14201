"""The models that come with the package."""

from functools import cache
from pathlib import Path

from elcrf_allennlp.engine.runtime import model_file
from elcrf_allennlp.engine.runtime.model import ExportedModel

MODELS = Path(__file__).parent / "models"
PARSER, CUTTER, SPLITTER = (str(MODELS / f"{n}.elcrf") for n in ("parser", "cutter", "splitter"))


@cache
def shipped(path: str) -> ExportedModel:
    return ExportedModel(model_file.read(path), path)
