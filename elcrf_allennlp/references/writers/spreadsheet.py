"""A CSL-JSON item as a row of a spreadsheet."""

from typing import Any

from elcrf_allennlp.engine.task import Prediction
from elcrf_allennlp.outputs.spreadsheet import table
from elcrf_allennlp.references.writers.bibtex import iso_date

_COLUMNS = (
    *("type", "author", "editor", "title", "container-title", "collection-title", "volume"),
    *("issue", "page", "issued", "publisher", "publisher-place", "edition", "genre", "number"),
    *("DOI", "URL", "confidence", "text", "translator", "note", "warning"),
)


def _rows(one: Prediction) -> list[dict[str, Any]]:
    row = {variable: _flat(value) for variable, value in one["record"].items()}
    return [
        {**row, "confidence": min(one["confidence"].values(), default=0.0), "text": one["text"]}
    ]


def _flat(value: Any) -> Any:
    if isinstance(value, list):
        return "; ".join(", ".join(name.values()) for name in value)
    return iso_date(value) if isinstance(value, dict) else value


CSV = table(_COLUMNS, _rows)
