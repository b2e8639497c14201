"""The formats that suit any task."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import accumulate
from typing import Any

from elcrf_allennlp.engine.shapes import Prediction, Span
from elcrf_allennlp.engine.task import Format, Result
from elcrf_allennlp.outputs import destinations, marked_text, spreadsheet
from elcrf_allennlp.outputs.markup import markup

as_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode
SPAN_COLUMNS = ("label", "text", "start", "end", "confidence")


def json_list(entry: Callable[[Result], str]) -> Format[Result]:
    return Format(
        lambda one: "\n" + entry(one),
        destinations.JSON,
        (".json",),
        head=lambda: "[",
        separator=",",
        foot="\n]\n",
    )


def records_alone(beside: Sequence[str]) -> Format[Any]:
    """`beside` holds the keys of a prediction that must be read with its record."""

    def entry(one: dict[str, dict[str, object]]) -> str:
        return as_json(one["record"] | {key: one[key] for key in beside if key in one}) + "\n"

    return Format(entry, destinations.JSON_LINES, (".jsonl",))


def html_page(title: str, section: Callable[[Result], str]) -> Format[Result]:
    head = partial(marked_text.head, title)
    return Format(section, destinations.HTML, (".html", ".htm"), head, foot=marked_text.FOOT)


def _conll(one: Prediction) -> str:
    rows = zip(one["tokens"], one["tags"], strict=True)
    return "".join(f"{' '.join(token.split())}\t{tag}\n" for token, tag in rows) + "\n"


def _doccano(one: Prediction) -> str:
    """doccano counts UTF-16 units, and takes no span within another. It keeps keys that it doesn't
    know, so the inner spans go there, each with its own name and the label of the outermost."""
    text, outer, inner = one["text"], [], []
    places = [0, *accumulate(1 + (letter > "\uffff") for letter in text)]
    around: list[Span] = []
    for span in one["spans"]:
        around = [other for other in around if span["start"] < other["end"]]
        place = places[span["start"]], places[span["end"]]
        if around:
            name = span["label"].removeprefix(around[-1]["label"] + "/")
            inner.append([*place, name, around[0]["label"]])
        else:
            outer.append([*place, span["label"]])
        around.append(span)
    row = one.get("columns", {}) | {key: one[key] for key in ("id",) if key in one}
    row |= {"text": text, "label": outer} | ({"inner_spans": inner} if inner else {})
    return as_json(row | ({"offsets": "utf-16"} if places[-1] > len(text) else {})) + "\n"


def span_rows(one: Prediction) -> Sequence[Mapping[str, object]]:
    return one["spans"] or [{}]


# These suit the results of any task.
JSONL: Format[Any] = Format(
    lambda one: as_json(one) + "\n", destinations.JSON_LINES, (".jsonl", ".ndjson")
)
JSON: Format[Any] = json_list(as_json)
FOR_TRAINING: dict[str, Format[Any]] = {
    "markup": Format(markup, destinations.MARKUP, (".docs",)),
    "conll": Format(_conll, destinations.COLUMNS, (".conll",)),
    "doccano": Format(_doccano, destinations.JSON_LINES, (".jsonl",)),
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
