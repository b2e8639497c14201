"""A CSL-JSON item as a row of a spreadsheet."""

from typing import Any

from elcrf_allennlp.engine.task import Prediction
from elcrf_allennlp.outputs.spreadsheet import table
from elcrf_allennlp.references.fields.variables import OF_AN_EXPORT
from elcrf_allennlp.references.writers.report import cited_by, citers, differences, flat

_COLUMNS = (
    *("type", "author", "editor", "title", "container-title", "collection-title", "volume"),
    *("issue", "page", "issued", "publisher", "publisher-place", "edition", "genre", "number"),
    *("DOI", "URL", "confidence", "text", "translator", "note", "warning"),
    *("year-suffix", "status", "version", "authority", "accessed", "original-date", "ISBN", "ISSN"),
    *("PMID", "PMCID", "unused"),
    *("times-cited", "cited-by", "match", "match-key", "match-differences", "match-note"),
    *("cited-in", *OF_AN_EXPORT),
)


def _rows(one: Prediction) -> list[dict[str, Any]]:
    row = {variable: flat(value) for variable, value in one["record"].items()}
    row |= {role: f"{row[role]}; et al." for role in one.get("et_al", ()) if role in row}
    row |= {"text": one["text"], "unused": "; ".join(one.get("unused", ()))}
    row["cited-in"] = citers(one if "sources" in one else {"sources": [one] * ("cited_in" in one)})
    if "sources" in one:
        row |= {"times-cited": len(one["sources"]), "cited-by": cited_by(one)}
    if match := one.get("match"):
        row |= {"match": match["status"], "match-key": (match["record"] or {}).get("id", "")}
        row |= {
            "match-differences": "; ".join(differences(match)),
            "match-note": match.get("note", ""),
        }
    return [{**row, "confidence": float(min(one["confidence"].values(), default=0))}]


CSV = table(_COLUMNS, _rows)
