"""The handover form, filled from a note's spans."""

from typing import Any

from elcrf_allennlp.labels.handover import FORM


def handover_record(spans: list[dict[str, Any]], text: str) -> dict[str, Any]:
    """Section, then field, then its values in the note's order. A field not found is empty."""
    form: dict[str, dict[str, list[Any]]] = {
        section: {field: [] for field in fields} for section, fields in FORM.items()
    }
    for span in spans:
        section, _, field = span["label"].partition("_")
        value = {key: span[key] for key in ("text", "start", "end", "confidence")}
        form.setdefault(section, {}).setdefault(field or section, []).append(value)
    return form
