"""What the shipped parser makes of a text, where finding references depends on that."""

from collections.abc import Sequence
from functools import lru_cache
from typing import cast

from elcrf_allennlp.engine.runtime.model import shipped
from elcrf_allennlp.engine.tagging.predictions import predict
from elcrf_allennlp.references.fields.record import described
from elcrf_allennlp.references.shapes import Record, Reference
from elcrf_allennlp.references.shipped import PARSER


def parsed(texts: Sequence[str]) -> list[Reference]:
    if not texts:
        return []
    found = predict(shipped(PARSER), texts, {}, lambda s, text, _, f: described(s, text, f))
    return cast(list[Reference], found)


@lru_cache(maxsize=1024)
def record_of(text: str) -> Record:
    return parsed([text])[0].get("record", {})
