"""Handover notes as a task."""

from collections.abc import Iterable, Iterator
from typing import Any

from elcrf_allennlp.engine.task import Format, Prediction, Task
from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.engine.text.passages import Passage
from elcrf_allennlp.handover import fhir
from elcrf_allennlp.handover.form import (
    CAUTION,
    LABELS,
    REVIEW,
    SENTENCES,
    TITLES,
    UNPLACED,
    evidence,
    full_title,
    quotations,
    quoted,
    values_of,
)
from elcrf_allennlp.outputs import formats, marked_text, spreadsheet
from elcrf_allennlp.outputs.destinations import JSON_LINES
from elcrf_allennlp.sources.layouts import common_layouts

_FIELDS = LABELS[1:]
_MARKS = ("check", "conflict", "review", "shown", "sentences", "unplaced")
_NOTICES = ("warning", "caution")


# These two import late, since their patterns take a twentieth of any command's start.
def _filled(spans: list[dict[str, Any]], text: str, threshold: float | None, _: Any) -> Prediction:
    from elcrf_allennlp.handover.filling import filled

    return filled(spans, text, threshold)


def _by_patient(lines: Iterable[Line]) -> Iterator[Passage]:
    from elcrf_allennlp.handover.patients import by_patient

    return by_patient(lines)


def _title(label: str) -> str:
    return TITLES.get(label, label)


def _shown(values: list[dict[str, Any]]) -> str:
    return "; ".join(value["shown"] for value in values)


def _wide_row(one: Prediction) -> list[dict[str, str]]:
    """A label that the form lacks has no column, so its values go with those for review."""
    values = values_of(one)
    row = {full_title(f): _shown([v for v in values if v["label"] == f]) for f in _FIELDS}
    others = (*one["review"], *(value for value in values if value["label"] not in LABELS))
    row[REVIEW] = "; ".join(f"{full_title(value['label'])}: {value['shown']}" for value in others)
    row[SENTENCES] = "; ".join(quotations(one))
    return [row | {UNPLACED: quoted(one.get("unplaced", []))}]


def _span_rows(one: Prediction) -> list[dict[str, Any]]:
    """Each with the wording of its value, and whether that is under review; then the unplaced."""
    values = values_of(one)
    of_place = {
        tuple(place): {
            "shown": value["shown"],
            "review": value in one["review"] or "",
            "sentences": evidence(value),
        }
        for value in (*values, *one["review"])
        for place in value["mentions"]
    }
    rows = []
    for span in one["spans"]:
        text = span.get("edits", {}).get("wording", span["text"])
        rows.append(span | {"text": text} | of_place[span["start"], span["end"]])
    return [*rows, *(row | {"unplaced": True} for row in one.get("unplaced", ()))] or [{}]


def _with_evidence(values: list[dict[str, Any]]) -> list[tuple[str, str]]:
    return [(value["shown"], evidence(value)) for value in values]


def _section(one: Prediction) -> str:
    form = [
        (
            _title(part),
            [(TITLES.get(f"{part}_{f}", f), _with_evidence(some)) for f, some in fields.items()],
        )
        for part, fields in one["record"].items()
    ]
    if unplaced := one.get("unplaced"):
        form.insert(0, (UNPLACED, [("Read these", [(quoted([each]), "") for each in unplaced])]))
    review = [
        (
            full_title(value["label"]),
            f"{value['shown']} {evidence(value)}",
            marked_text.percent(value["confidence"]),
        )
        for value in one["review"]
    ]
    return marked_text.section(one, _title, form, review)


def _fhir(one: Prediction) -> str:
    return formats.as_json(fhir.response(one)) + "\n"


_FORMATS = {
    "jsonl": formats.JSONL,
    "records": formats.records_alone(["id", "review", "unplaced", *_NOTICES]),
    "json": formats.JSON,
    "csv": spreadsheet.table((*formats.SPAN_COLUMNS, "negated", *_NOTICES, *_MARKS), _span_rows),
    "wide-csv": spreadsheet.table(
        (*map(full_title, _FIELDS), REVIEW, *_NOTICES, SENTENCES, UNPLACED), _wide_row
    ),
    "fhir": Format(_fhir, JSON_LINES._replace(media_type="application/fhir+ndjson"), (".ndjson",)),
    "html": formats.html_page("Handover notes", _section),
    **formats.FOR_TRAINING,
}
HANDOVER = Task(
    "nursing_handover",
    "Handover notes",
    layouts={**common_layouts("file"), "auto": _by_patient, "patients": _by_patient},
    formats=_FORMATS,
    record=_filled,
    short_name=_title,
    caution=CAUTION,
    takes_threshold=True,
    labels=LABELS,
    for_the_page={"form": TITLES},
    operations={
        "routes": "elcrf_allennlp.handover.routes:routes",
        "questionnaire": "elcrf_allennlp.handover.fhir:questionnaire",
    },
)
