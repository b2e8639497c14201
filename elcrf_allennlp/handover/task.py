"""Handover notes as a task."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

from elcrf_allennlp.engine.task import Format, Prediction, Task
from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.engine.text.passages import Passage
from elcrf_allennlp.handover import fhir, form
from elcrf_allennlp.handover.form import LABELS, REVIEW, SENTENCES, TITLES, UNPLACED, Value
from elcrf_allennlp.outputs import formats, marked_text, spreadsheet
from elcrf_allennlp.outputs.destinations import JSON_LINES
from elcrf_allennlp.sources.layouts import as_one, common_layouts

_COLUMNS = {label: form.full_title(label) for label in LABELS[1:]}
_MARKS = ("check", "conflict", "review", "shown", "sentences", "unplaced")
_NOTICES = ("warning", "caution")


def _filled(spans: list[Value], text: str, threshold: float | None, _: Any) -> Prediction:
    from elcrf_allennlp.handover.filling import filled  # late, since its patterns take a while

    return filled(spans, text, threshold)


def _of_patients(lines: Iterable[Line]) -> Iterator[Passage]:
    return (whole._replace(may_be_several=True) for whole in as_one(lines))


def _title(label: str) -> str:
    return TITLES.get(label, label)


def _wide_row(one: Prediction) -> list[dict[str, str]]:
    """A label that the form lacks has no column, so its values go with those for review."""
    values, row = form.values_of(one), {}
    for label, column in _COLUMNS.items():
        row[column] = "; ".join(form.answer(value) for value in values if value["label"] == label)
    others = (*one["review"], *(value for value in values if value["label"] not in LABELS))
    row[REVIEW] = "; ".join(map(form.with_its_field, others))
    row[SENTENCES] = "; ".join(form.quotations(one))
    return [row | {UNPLACED: form.quoted(one.get("unplaced", []))}]


def _span_rows(one: Prediction) -> list[Value]:
    """A row for each mention of a value, or one if it was typed in; then the unplaced."""
    spans, rows = {span["start"]: span for span in one["spans"]}, []
    for value in (*form.values_of(one), *one["review"]):
        said = {"sentences": form.evidence(value), "review": value in one["review"] or ""}
        typed_in = {key: value[key] for key in ("label", "text", *form.MARKS) if value[key]}
        for span in [spans[start] for start, _ in value["mentions"]] or [typed_in]:
            text = span.get("edits", {}).get("wording", span["text"])
            rows.append(span | said | {"text": text, "shown": value["shown"]})
    rows.sort(key=lambda row: row.get("start", len(one["text"])))
    return [*rows, *(row | {"unplaced": True} for row in one.get("unplaced", ()))] or [{}]


def _highlighted(value: Value, text: str) -> tuple[str, str]:
    """The value, and its sentences as HTML in which the cues are marked."""
    from markupsafe import Markup

    quotes = Markup()
    for sentence in value.get("sentences", ()):
        first, last = sentence["start"], sentence["end"]
        cues = [cue for cue in value.get("cues", ()) if first <= cue["start"] < last]
        cuts = [first, *(cue[end] for cue in cues for end in ("start", "end")), last]
        pattern = Markup("“" + "{}<mark>{}</mark>" * len(cues) + "{}” ")
        quotes += pattern.format(*(text[start:end] for start, end in pairwise(cuts)))
    return value["shown"], quotes or form.evidence(value)


def _section(one: Prediction) -> str:
    def rows(values: list[Value]) -> list[tuple[str, str]]:
        return [_highlighted(value, one["text"]) for value in values]

    unplaced = [(form.quoted([sentence]), "") for sentence in one.get("unplaced", ())]
    parts = [
        (UNPLACED, [("Read these", unplaced)] if unplaced else []),
        (REVIEW, [(form.full_title(value["label"]), rows([value])) for value in one["review"]]),
    ]
    for part, fields in one["record"].items():
        named = [(TITLES.get(f"{part}_{f}", f), rows(values)) for f, values in fields.items()]
        parts.append((_title(part), named))
    return marked_text.section(one, _title, [part for part in parts if part[1]])


def _fhir(one: Prediction) -> str:
    return formats.as_json(fhir.response(one)) + "\n"


_FORMATS = {
    "jsonl": formats.JSONL,
    "records": formats.records_alone(["id", "review", "unplaced", *_NOTICES]),
    "json": formats.JSON,
    "csv": spreadsheet.table((*formats.SPAN_COLUMNS, "negated", *_NOTICES, *_MARKS), _span_rows),
    "wide-csv": spreadsheet.table(
        (*_COLUMNS.values(), REVIEW, *_NOTICES, SENTENCES, UNPLACED), _wide_row
    ),
    "fhir": Format(_fhir, JSON_LINES._replace(media_type="application/fhir+ndjson"), (".ndjson",)),
    "html": formats.html_page("Handover notes", _section),
    **formats.FOR_TRAINING,
}
HANDOVER = Task(
    "nursing_handover",
    "Handover notes",
    layouts={**common_layouts("file"), "auto": _of_patients, "patients": _of_patients},
    formats=_FORMATS,
    record=_filled,
    short_name=_title,
    caution=form.CAUTION,
    takes_threshold=True,
    labels=LABELS,
    for_the_page={"form": TITLES},
    operations={
        "divide": "elcrf_allennlp.handover.patients:by_patient",
        "routes": "elcrf_allennlp.handover.routes:routes",
        "questionnaire": "elcrf_allennlp.handover.fhir:questionnaire",
    },
)
