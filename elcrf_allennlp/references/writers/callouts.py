"""Callouts as a table, and what is amiss with them as the lead of a report."""

from collections.abc import Iterable, Iterator
from typing import Any

from elcrf_allennlp.engine.task import Format
from elcrf_allennlp.engine.text.passages import surveyed
from elcrf_allennlp.outputs.page import render
from elcrf_allennlp.outputs.spreadsheet import Row, table
from elcrf_allennlp.references.callouts.findings import HEADINGS, NO_BODY, findings, mentions
from elcrf_allennlp.references.shapes import Reference
from elcrf_allennlp.references.writers.report import attention_first


def _faults_first(results: Iterable[Reference]) -> tuple[list[Row], Iterator[Reference]]:
    """A row for each finding, and the results again."""
    faulty: list[Reference] = []
    again = surveyed(results, lambda one: faulty.extend([one] * bool(findings([one]))))
    rows: list[Row] = []
    for found in findings(faulty):
        kind, about = found["kind"], [faulty[i] for i in found["positions"]]
        column = {"never cited": "reference", "not checked": "note"}.get(kind, "callout")
        note = "It fits: " + " | ".join(one["text"] for one in about) if kind == "ambiguous" else ""
        rows.append({**found, "status": kind, "note": note, column: found["text"]})
    return rows, again


def with_a_lead(report: Format[Reference]) -> Format[Any]:
    """The HTML report, under the findings."""

    def arranged(results: Iterable[Reference]) -> Iterator[Row]:
        faults, again = _faults_first(results)
        parts = [(HEADINGS[k], [row for row in faults if row["kind"] == k]) for k in HEADINGS]
        yield from [{"lead": render("lead.html", parts=parts)}] * bool(faults)
        yield from attention_first(again)

    led: Format[Any] = report
    return led._replace(entry=lambda one: one.get("lead") or report.entry(one), arranged=arranged)


def _rows(results: Iterable[Reference]) -> Iterator[Row]:
    faults, again = _faults_first(results)
    yield from faults
    told: dict[object, bool] = {row["file"]: True for row in faults}
    for one in (mention for result in again for mention in mentions(result)):
        file = one.get("file", "")
        told[file] = told.get(file, False) or "callouts" in one or "error" in one
        own = {"file": file, "line": one.get("line", ""), "reference": one.get("text", "")}
        for callout in one.get("callouts", ()):
            yield {**own, **callout, "status": "cited", "callout": callout["text"]}
    yield from ({"file": f, "status": "not checked", "note": NO_BODY} for f in told if not told[f])


_COLUMNS = ("status", "reference", "callout", "page", "sentence", "note")
_TABLE: Format[Any] = table(_COLUMNS, lambda row: [row])
CALLOUTS = _TABLE._replace(arranged=_rows)
