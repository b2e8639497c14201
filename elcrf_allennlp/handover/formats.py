"""The formats in which a form is written."""

from itertools import pairwise
from typing import cast

from elcrf_allennlp.engine.task import Format
from elcrf_allennlp.handover import fhir, form
from elcrf_allennlp.handover.form import LABELS, REVIEW, SENTENCES, TITLES, UNPLACED
from elcrf_allennlp.handover.shapes import EditedSpan, Form, Value
from elcrf_allennlp.outputs import formats, marked_text, spreadsheet
from elcrf_allennlp.outputs.destinations import JSON_LINES

_COLUMNS = {label: form.full_title(label) for label in LABELS[1:]}
_MARKS = ("check", "conflict", "review", "shown", "sentences", "unplaced")
_TYPED_IN = ("label", "text", *form.MARKS)
_NOTICES = ("warning", "caution")


def title(label: str) -> str:
    return TITLES.get(label, label)


def _wide_row(one: Form) -> list[dict[str, str]]:
    """A label that the form lacks has no column, so its values go with those for review."""
    values, row = form.values_of(one), {}
    for label, column in _COLUMNS.items():
        row[column] = "; ".join(form.answer(value) for value in values if value["label"] == label)
    others = (*one["review"], *(value for value in values if value["label"] not in LABELS))
    row[REVIEW] = "; ".join(map(form.with_its_field, others))
    row[SENTENCES] = "; ".join(form.quotations(one))
    return [row | {UNPLACED: form.all_quoted(one.get("unplaced", []))}]


def _span_rows(one: Form) -> list[dict[str, object]]:
    """A row for each mention of a value, or one if it was typed in; then the unplaced."""
    spans = {span["start"]: span for span in cast(list[EditedSpan], one["spans"])}
    placed, typed_in = {}, []
    for value in (*form.values_of(one), *one["review"]):
        said = {"sentences": form.evidence(value), "review": value in one["review"] or ""}
        said["shown"] = value["shown"]
        for start, _ in value["mentions"]:
            text = spans[start].get("edits", {}).get("wording", spans[start]["text"])
            placed[start] = {**spans[start], **said, "text": text}
        if not value["mentions"]:
            typed_in.append({key: value.get(key) or "" for key in _TYPED_IN} | said)
    unplaced = [{**row, "unplaced": True} for row in one.get("unplaced", ())]
    return [*(placed[start] for start in sorted(placed)), *typed_in, *unplaced] or [{}]


def _highlighted(value: Value, text: str) -> tuple[str, str]:
    """The value, and its sentences as HTML in which the cues are marked."""
    from markupsafe import Markup

    quotes = Markup()
    for sentence in value.get("sentences", ()):
        first, last = sentence["start"], sentence["end"]
        cues = [cue for cue in value.get("cues", ()) if first <= cue["start"] < last]
        cuts = [first, *(at for cue in cues for at in (cue["start"], cue["end"])), last]
        pattern = Markup("“" + "{}<mark>{}</mark>" * len(cues) + "{}” ")
        quotes += pattern.format(*(text[start:end] for start, end in pairwise(cuts)))
    return value["shown"], quotes or form.evidence(value)


def _section(one: Form) -> str:
    def rows(values: list[Value]) -> list[tuple[str, str]]:
        return [_highlighted(value, one["text"]) for value in values]

    unplaced = [(form.quoted(sentence["text"]), "") for sentence in one.get("unplaced", ())]
    parts = [
        (UNPLACED, [("Read these", unplaced)] if unplaced else []),
        (REVIEW, [(form.full_title(value["label"]), rows([value])) for value in one["review"]]),
    ]
    for part, fields in one["record"].items():
        named = [(TITLES.get(f"{part}_{f}", f), rows(values)) for f, values in fields.items()]
        parts.append((title(part), named))
    return marked_text.section(one, title, [part for part in parts if part[1]])


def _fhir(one: Form) -> str:
    return formats.as_json(fhir.response(one)) + "\n"


FORMATS: dict[str, Format[Form]] = {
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
