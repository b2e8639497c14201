"""CSV: a row for each reference, or for other tasks a row for each span."""

import csv
import io
from collections.abc import Iterable
from typing import Any

from elcrf_allennlp.records.tasks import Task

_OF_REFERENCE = (
    *("type", "author", "editor", "title", "container-title", "collection-title", "volume"),
    *("issue", "page", "issued", "publisher", "publisher-place", "edition", "genre", "number"),
    *("DOI", "URL", "confidence", "text"),
)
_OF_SPAN = ("label", "text", "start", "end", "confidence")


def _columns(task: Task) -> tuple[str, ...]:
    return ("file", "line", *(_OF_REFERENCE if task.bibliographic else _OF_SPAN))


def header(task: Task) -> str:
    return _written([_columns(task)])


def rows(one: dict[str, Any], task: Task) -> str:
    found = one["spans"] or [{}]
    if task.bibliographic:
        confidence = min((span["confidence"] for span in one["spans"]), default=0.0)
        found = [{**one["record"], "confidence": confidence, "text": one["text"]}]
    place = {key: one.get(key, "") for key in ("file", "line")}
    placed = ({**row, **place} for row in found)
    return _written([_cell(row.get(column, "")) for column in _columns(task)] for row in placed)


def _written(table: Iterable[Iterable[str]]) -> str:
    text = io.StringIO(newline="")
    csv.writer(text).writerows(table)
    return text.getvalue()


def _cell(value: Any) -> str:
    if isinstance(value, list):
        value = "; ".join(", ".join(name.values()) for name in value)
    elif isinstance(value, dict):
        value = "-".join(f"{part:02}" for part in value["date-parts"][0])
    elif isinstance(value, float):
        value = f"{value:.4f}"
    text = str(value)
    formula = text.lstrip().startswith(("=", "+", "-", "@")) or text[:1] in ("\t", "\r")
    return "'" + text if formula else text
