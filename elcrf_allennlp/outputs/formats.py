"""The formats that suit any task."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from elcrf_allennlp.engine.task import Format, Prediction
from elcrf_allennlp.outputs import marked_text, spreadsheet
from elcrf_allennlp.outputs.markup import markup

as_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode
_LINES = "application/x-ndjson"
SPAN_COLUMNS = ("label", "text", "start", "end", "confidence")


def json_list(entry: Callable[[Prediction], str]) -> Format:
    return Format(
        lambda one: "\n" + entry(one),
        "application/json",
        (".json",),
        head=lambda: "[",
        separator=",",
        foot="\n]\n",
    )


def records_alone(beside: Sequence[str]) -> Format:
    """`beside` holds the keys of a prediction that must be read with its record."""

    def entry(one: Prediction) -> str:
        return as_json(one["record"] | {key: one[key] for key in beside if key in one}) + "\n"

    return Format(entry, _LINES, (".jsonl",))


def html_page(title: str, section: Callable[[Prediction], str]) -> Format:
    head = partial(marked_text.head, title)
    return Format(section, "text/html", (".html", ".htm"), head, foot=marked_text.FOOT)


def _conll(one: Prediction) -> str:
    rows = zip(one["tokens"], one["tags"], strict=True)
    return "".join(f"{' '.join(token.split())}\t{tag}\n" for token, tag in rows) + "\n"


def _doccano(one: Prediction) -> str:
    """A nested span has its own name, since its place says what it lies in."""
    labels, around = [], list[dict[str, Any]]()
    for span in one["spans"]:
        around = [outer for outer in around if span["start"] < outer["end"]]
        name = span["label"].removeprefix(around[-1]["label"] + "/") if around else span["label"]
        labels.append([span["start"], span["end"], name])
        around.append(span)
    given = one.get("columns", {}) | {key: one[key] for key in ("id",) if key in one}
    return as_json(given | {"text": one["text"], "label": labels}) + "\n"


def span_rows(one: Prediction) -> list[Prediction]:
    return one["spans"] or [{}]


JSONL = Format(lambda one: as_json(one) + "\n", _LINES, (".jsonl", ".ndjson"))
JSON = json_list(as_json)
FOR_TRAINING = {
    "markup": Format(markup, "text/plain", (".docs",)),
    "conll": Format(_conll, "text/plain", (".conll",)),
    "doccano": Format(_doccano, _LINES, (".jsonl",)),
}


def common_formats(title: str) -> dict[str, Format]:
    """Those of a task that makes no record."""
    return {
        "jsonl": JSONL,
        "json": JSON,
        "csv": spreadsheet.table(SPAN_COLUMNS, span_rows),
        "wide-csv": spreadsheet.wide([], [])._replace(with_columns=spreadsheet.wide),
        "html": html_page(title, marked_text.section),
        **FOR_TRAINING,
    }
