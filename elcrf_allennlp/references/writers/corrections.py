"""A corrected reference's spans, as they may be taught. A typed value overrules the parser's span:
it is found in the text, and failing that, the span's words are left unlabelled."""

import re
from collections.abc import Iterator
from typing import Any

from elcrf_allennlp.engine.labels.partial import UNKNOWN
from elcrf_allennlp.references.fields.variables import DATES, ROLES, Spans, variable_of
from elcrf_allennlp.references.shapes import Reference

_LABELS = {
    "issued": "date",
    "page": "pages",
    "publisher-place": "location",
    "authority": "publisher",
}
_LABELS |= dict.fromkeys(("DOI", "URL", "ISBN", "ISSN", "PMID", "PMCID", "number"), "identifier")
_PARTS = {"family": "family", "given": "given", "literal": "organisation"}
_FINER = {"journal": "container-title", "institution": "publisher", "subtitle": "title"}


def as_taught(one: Reference) -> Reference:
    """`typed` names the variables that a person typed, or took out."""
    spans, text = one["spans"], one["text"]
    for name in one.get("typed", ()):
        label = _LABELS.get(name, name)
        old = [span for span in spans if _feeds(span, name, label)]
        if name == "container-title":
            is_in_a_journal = one["record"].get("type", "").startswith("article")
            label = next((s["label"] for s in old), "journal" if is_in_a_journal else label)
        if not variable_of(label):  # no words stand for it, as for the type
            continue
        new = list(_found(one["record"].get(name), name, label, text, old))
        if label == "identifier" or name in DATES:  # such a span holds more than its value
            right = [span for span in old if new and _overlap(span, new[0])]
            new = right or new
        spans = _replaced(spans, old, new)
    return {**one, "spans": spans}


def _feeds(span: dict[str, Any], name: str, label: str) -> bool:
    variable = variable_of(span["label"])
    if label == "identifier":
        kind = "DOI" if "10." in span["text"] else "URL" if "//" in span["text"] else name
        return span["label"] == label and kind == name
    return _FINER.get(variable, variable) == name


def _found(value: Any, name: str, label: str, text: str, old: Spans) -> Iterator[dict[str, Any]]:
    if name in ROLES and value:
        parts: Spans = []
        done = 0
        for person in value:
            own = [
                (_place(person[key], text, [], done), part)
                for key, part in _PARTS.items()
                if key in person
            ]
            if not all(place for place, _ in own):
                return
            parts += [{"label": f"{label}/{part}", **place} for place, part in own]
            done = max(part["end"] for part in parts)
        yield {"label": label, "start": min(part["start"] for part in parts), "end": done}
        yield from parts
    elif value:
        printed = str(value["date-parts"][0][0]) if name in DATES else value
        yield from [{"label": label, **place}] if (place := _place(printed, text, old)) else []


def _place(value: str, text: str, old: Spans, start: int | None = None) -> dict[str, int]:
    """Whatever its case and marks. Of several, the one at the old span, or else from `start`."""
    words = re.findall(r"[^\W_]+", value)
    form = re.compile(r"(?<![^\W_])" + r"[\W_]*".join(words) + r"(?![^\W_])", re.IGNORECASE)
    places = [
        {"start": m.start(), "end": m.end()} for m in form.finditer(text, start or 0) if words
    ]
    places = [one for one in places if any(_overlap(one, span) for span in old)] or places
    return places[0] if len(places) == 1 or (places and start is not None) else {}


def _overlap(a: dict[str, Any], b: dict[str, Any]) -> bool:
    return a["start"] < b["end"] and b["start"] < a["end"]


def _replaced(spans: Spans, old: Spans, new: Spans) -> Spans:
    """What is left of the old spans, and of any that the new ones cut into, is unknown."""
    gone = [span for span in spans if any(_overlap(span, other) for other in (*old, *new))]
    open_places = {at for span in gone for at in range(span["start"], span["end"])}
    open_places -= {at for span in new for at in range(span["start"], span["end"])}
    starts = sorted(at for at in open_places if at - 1 not in open_places)
    ends = sorted(at + 1 for at in open_places if at + 1 not in open_places)
    unknown = [{"label": UNKNOWN, "start": a, "end": b} for a, b in zip(starts, ends, strict=True)]
    found = [*(span for span in spans if span not in gone), *new, *unknown]
    return sorted(found, key=lambda span: (span["start"], -span["end"], len(span["label"])))
