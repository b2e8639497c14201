"""CSV: a row for each reference, or for other tasks for each span; or a row for each form."""

import csv
import io
from collections.abc import Iterable
from typing import Any

from elcrf_allennlp.handover.form import LABELS, full_title
from elcrf_allennlp.references.writers.bibtex import iso_date
from elcrf_allennlp.tasks import Task

_OF_REFERENCE = (
    *("type", "author", "editor", "title", "container-title", "collection-title", "volume"),
    *("issue", "page", "issued", "publisher", "publisher-place", "edition", "genre", "number"),
    *("DOI", "URL", "confidence", "text", "translator", "note", "warning"),
)
_OF_SPAN = ("label", "text", "start", "end", "confidence")


def _columns(task: Task) -> tuple[str, ...]:
    of_span = (*_OF_SPAN, "negated", "warning", "caution") if task.form else _OF_SPAN
    return ("file", "line", *(_OF_REFERENCE if task.bibliographic else of_span))


def header(task: Task) -> str:
    """The byte order mark is how Excel knows UTF-8."""
    return "\ufeff" + _written([_columns(task)])


def rows(one: dict[str, Any], task: Task) -> str:
    found = one["spans"] or [{}]
    if task.bibliographic:
        confidence = min(one["confidence"].values(), default=0.0)
        found = [{**one["record"], "confidence": confidence, "text": one["text"]}]
    place = {key: one.get(key, "") for key in ("file", "line", "warning", "caution")}
    placed = ({**row, **place} for row in found)
    return _written([_cell(row.get(column, "")) for column in _columns(task)] for row in placed)


def wide_header(task: Task) -> str:
    columns = ("file", "line", *map(full_title, LABELS[1:]), "For review", "warning", "caution")
    return "\ufeff" + _written([columns])


def wide_row(one: dict[str, Any], task: Task) -> str:
    """A label that the form lacks has no column, so its values go with those for review."""
    values = [v for fields in one["record"].values() for some in fields.values() for v in some]
    cells = ("; ".join(v["shown"] for v in values if v["label"] == label) for label in LABELS[1:])
    others = (*one["review"], *(value for value in values if value["label"] not in LABELS))
    review = "; ".join(f"{full_title(value['label'])}: {value['shown']}" for value in others)
    first, last = (
        [one.get(key, "") for key in keys] for keys in (("file", "line"), ("warning", "caution"))
    )
    return _written([map(_cell, (*first, *cells, review, *last))])


def _written(table: Iterable[Iterable[str]]) -> str:
    text = io.StringIO(newline="")
    csv.writer(text).writerows(table)
    return text.getvalue()


def _cell(value: Any) -> str:
    if isinstance(value, list):
        value = "; ".join(", ".join(name.values()) for name in value)
    elif isinstance(value, dict):
        value = iso_date(value)
    elif isinstance(value, float):
        value = f"{value:.4f}"
    text = str(value)
    formula = text.lstrip().startswith(("=", "+", "-", "@")) or text[:1] in ("\t", "\r")
    return "'" + text if formula else text
