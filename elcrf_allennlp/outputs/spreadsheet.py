"""CSV that Excel opens rightly, and in which no text becomes a formula."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Mapping, Sequence

from elcrf_allennlp.engine.shapes import Prediction
from elcrf_allennlp.engine.task import Format, Result
from elcrf_allennlp.outputs.destinations import CSV
from elcrf_allennlp.sources.tables import distinct

Row = Mapping[str, object]  # by column
_BYTE_ORDER_MARK = "\ufeff"  # how Excel knows UTF-8
_NEGATIVE = re.compile(r"-[0-9]+(?:[.,][0-9]+)?")
_OF_PREDICTION = ("file", "line", "warning", "caution")  # these are the same in each of its rows


def table(columns: Sequence[str], rows: Callable[[Result], Iterable[Row]]) -> Format[Result]:
    """`rows` gives a prediction's rows, each by column."""
    columns = ("file", "line", *columns)

    def entry(one: Result) -> str:
        shared = {key: one.get(key, "") for key in _OF_PREDICTION}
        whole = ({**row, **shared} for row in rows(one))
        return _written([_cell(row.get(column, "")) for column in columns] for row in whole)

    return Format(entry, CSV, (".csv",), lambda: _BYTE_ORDER_MARK + _written([map(_cell, columns)]))


def wide(fields: list[str], given: list[str]) -> Format:
    """A row for each text: the input's own columns, and then one for each field."""
    own = given or ["file", "line", "text"]
    headings = list(map(_cell, distinct([*own, *fields, "confidence"])))

    def entry(one: Prediction) -> str:
        row: Row = one.get("columns") or one
        kept = ("" if row.get(name) is None else str(row[name]) for name in own)
        found = ("; ".join(s["text"] for s in one["spans"] if s["label"] == f) for f in fields)
        return _written([map(_cell, (*kept, *found, float(one["probability"])))])

    return Format(entry, CSV, (".csv",), lambda: _BYTE_ORDER_MARK + _written([headings]))


def sheet(columns: Sequence[str], rows: Iterable[Row]) -> str:
    cells = ([row.get(column, "") for column in columns] for row in rows)
    return _BYTE_ORDER_MARK + _written(map(_cell, row) for row in (columns, *cells))


def _written(rows: Iterable[Iterable[str]]) -> str:
    text = io.StringIO(newline="")
    csv.writer(text).writerows(rows)
    return text.getvalue()


def _cell(value: object) -> str:
    text = f"{value:.4f}" if isinstance(value, float) else str(value)
    formula = text.lstrip().startswith(("=", "+", "-", "@")) or text[:1] in ("\t", "\r")
    return "'" + text if formula and not _NEGATIVE.fullmatch(text) else text
