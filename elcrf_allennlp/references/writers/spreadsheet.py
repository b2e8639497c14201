"""References as the rows of a spreadsheet: one for each, or in an audit, for each record read."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from elcrf_allennlp.engine.task import Format
from elcrf_allennlp.engine.text.passages import surveyed
from elcrf_allennlp.outputs.spreadsheet import Row, table
from elcrf_allennlp.references.fields.variables import OF_AN_EXPORT
from elcrf_allennlp.references.libraries.entries import original_in
from elcrf_allennlp.references.libraries.field_names import TABLE
from elcrf_allennlp.references.matching.uniting import source_of, trail_of
from elcrf_allennlp.references.shapes import Reference
from elcrf_allennlp.references.writers.report import cited_by, citers, differences, flat
from elcrf_allennlp.sources.tables import distinct

_COLUMNS = (
    *("type", "author", "editor", "title", "container-title", "collection-title", "volume"),
    *("issue", "page", "issued", "publisher", "publisher-place", "edition", "genre", "number"),
    *("DOI", "URL", "confidence", "text", "translator", "note", "warning"),
    *("year-suffix", "status", "version", "authority", "accessed", "original-date", "ISBN", "ISSN"),
    *("PMID", "PMCID", "unused"),
    *("times-cited", "cited-by", "match", "match-key", "match-differences", "match-note"),
    *("cited-in", *OF_AN_EXPORT),
)
_OF_AN_AUDIT = ("entry", "id", "accession", "work", "kept", "reason", "text")


def _rows(one: Reference) -> list[Row]:
    row: dict[str, object] = {variable: flat(value) for variable, value in one["record"].items()}
    row |= {role: f"{row[role]}; et al." for role in one.get("et_al", ()) if role in row}
    row |= {"text": one["text"], "unused": "; ".join(one.get("unused", ()))}
    own = [source_of(one)] if "cited_in" in one else []
    row["cited-in"] = citers({"sources": one.get("sources", own)})
    if "sources" in one:
        row |= {"times-cited": len(one["sources"]), "cited-by": cited_by(one)}
    if match := one.get("match"):
        row |= {"match": match["status"], "match-key": (match["record"] or {}).get("id", "")}
        row["match-differences"] = "; ".join(differences(match))
        row["match-note"] = match.get("note", "")
    return [{**row, "confidence": float(min(one["confidence"].values(), default=0))}]


def _widened(results: Iterable[Reference]) -> tuple[Format[Reference], Iterator[Reference]]:
    """With the columns of every imported table after ours. The results wait on disk for those."""
    given: dict[str, object] = {}
    again = surveyed(results, lambda one: given.update(dict(original_in(one, TABLE) or ())))
    ours = ("file", "line", *_COLUMNS)
    headings = dict(zip(given, distinct([*ours, *given])[len(ours) :], strict=True))
    return table([*_COLUMNS, *headings.values()], partial(_wide_rows, headings)), again


def _wide_rows(headings: dict[str, str], one: Reference) -> list[Row]:
    own = {headings[name]: cell for name, cell in original_in(one, TABLE) or ()}
    return [{**row, **own} for row in _rows(one)]


def _audited(results: Iterable[Reference]) -> Iterator[Row]:
    """The works are numbered as they stand in any other format."""
    for number, work in enumerate(results, 1):
        if "error" in work:
            yield work
            continue
        for source, reason in trail_of(work):
            reason = reason or work.get("withheld", "")
            kept = {"work": number, "kept": "no" if reason else "yes", "reason": reason}
            yield {**work, "id": "", "entry": "", **source, **kept}


def table_of_rows(
    columns: Sequence[str], rows: Callable[[Iterable[Reference]], Iterable[Row]]
) -> Format[Reference]:
    """One whose rows come from all the results together."""
    plain: Format[Any] = table(columns, lambda row: [row])
    return plain._replace(arranged=lambda results: (plain, rows(results)))


CSV = table(_COLUMNS, _rows)._replace(arranged=_widened)
AUDIT = table_of_rows(_OF_AN_AUDIT, _audited)._replace(is_of_works=True)
