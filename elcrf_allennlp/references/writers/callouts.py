"""Callouts as a table, and what is amiss with them as the lead of a report."""

from collections.abc import Iterable, Iterator

from elcrf_allennlp.engine.task import Format
from elcrf_allennlp.engine.text.passages import surveyed
from elcrf_allennlp.outputs.page import render
from elcrf_allennlp.outputs.spreadsheet import Row
from elcrf_allennlp.references.callouts.findings import HEADINGS, NO_BODY, findings, mentions
from elcrf_allennlp.references.shapes import Reference
from elcrf_allennlp.references.writers.report import attention_first
from elcrf_allennlp.references.writers.spreadsheet import table_of_rows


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


def with_a_lead(
    report: Format[Reference], results: Iterable[Reference]
) -> tuple[Format[Reference], Iterable[Reference]]:
    """The HTML report, whose head ends with the findings."""
    faults, again = _faults_first(results)
    parts = [(HEADINGS[k], [row for row in faults if row["kind"] == k]) for k in HEADINGS]
    lead = render("lead.html", parts=parts) if faults else ""
    return report._replace(head=lambda: report.head() + lead), attention_first(again)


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
CALLOUTS = table_of_rows(_COLUMNS, _rows)
