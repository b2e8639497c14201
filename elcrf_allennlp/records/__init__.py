"""Predicted spans to records: CSL-JSON for a reference, the filled form for a handover note."""

from collections.abc import Callable
from typing import Any

from elcrf_allennlp.records.citation import citation_record
from elcrf_allennlp.records.handover import handover_record

# By task. Each takes a prediction's `spans` and `text`.
RECORDS: dict[str, Callable[[list[dict[str, Any]], str], dict[str, Any]]] = {
    "citation": citation_record,
    "nursing_handover": handover_record,
}
