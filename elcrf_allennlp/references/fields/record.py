"""A reference's spans as a CSL-JSON item, for UMass, Cora and AnyStyle labels alike."""

import hashlib
import re
from functools import lru_cache
from typing import Any

from elcrf_allennlp.references.fields import dates, locators, names, titles, words
from elcrf_allennlp.references.fields.identifiers import identifiers, isbn, other_number
from elcrf_allennlp.references.fields.kinds import kind_of_work
from elcrf_allennlp.references.fields.people import people_of, repeats_author
from elcrf_allennlp.references.fields.text import is_tidy, tidied, trimmed

Spans = list[dict[str, Any]]
Record = dict[str, Any]
NO_REFERENCE = "no-reference"  # the label of text that is none

# The last part of a label, to the CSL variable that it feeds.
_VARIABLES = {
    label: variable
    for variable, labels in {
        "author": "authors author collaboration",
        "editor": "editor",
        "translator": "translator",
        "director": "director",
        "producer": "producer",
        "title": "title",
        "subtitle": "subtitle",
        "journal": "journal",
        "container-title": "booktitle container-title",
        "collection-title": "series collection-title",
        "volume": "volume",
        "issue": "number issue",
        "page": "pages",
        "issued": "date",
        "accessed": "accessed",
        "original-date": "original-date",
        NO_REFERENCE: NO_REFERENCE,
        "publisher": "publisher",
        "institution": "institution school organization",
        "publisher-place": "address location",
        "edition": "edition",
        "genre": "thesis tech genre",
        "status": "status",
        "medium": "medium",
        "source": "source",
        "note": "note",
        "ISBN": "isbn",
        "number": "reference_id identifier",
        "citation-number": "ref-marker citation-number",
    }.items()
    for label in labels.split()
}
_ROLES = ("author", "editor", "translator", "director", "producer")
_OTHERS = re.compile(rf"{words.pattern('others')}|等")
_OTHERS_REACH = len(", and others. ")  # how far past its list "et al." may end
_LONGEST_LOCATOR = 200  # characters

_IDENTIFIERS = frozenset(("DOI", "URL", "ISBN", "PMID", "PMCID", "number"))
_SOURCES = frozenset((*_ROLES, "journal", "container-title", "publisher", "institution", "volume"))
_ASIDES = frozenset(("citation-number", "note"))
_PREFERRED = ("journal", "publisher")  # over the other label that feeds the same variable
_NORMALISERS = {
    "title": ("title", titles.title),
    "journal": ("container-title", titles.container),
    "container-title": ("container-title", titles.container),
    "issue": ("issue", locators.number),
    "page": ("page", locators.number),
    "publisher": ("publisher", trimmed),
    "institution": ("publisher", trimmed),
    "edition": ("edition", locators.edition),
    **{
        variable: (variable, trimmed)
        for variable in ("collection-title", "publisher-place", "genre", "status", "medium")
    },
    "source": ("source", trimmed),
    "number": ("number", other_number),
    "ISBN": ("ISBN", isbn),
    "citation-number": ("citation-number", trimmed),
}
_ORDER = f"""id type {" ".join(_ROLES)} title container-title volume issue page issued original-date
    accessed publisher edition collection-title publisher-place genre status medium source note
    number ISBN ISSN PMID PMCID DOI URL citation-number"""
_RANK = {variable: rank for rank, variable in enumerate(_ORDER.split())}


@lru_cache(maxsize=1024)
def _variable(label: str) -> str:
    path = label.lower().split("/")
    return "" if len(path) > 1 and path[0] == "authors" else _VARIABLES.get(path[-1], "")


def described(spans: Spans, text: str) -> dict[str, Any]:
    """The `record`, the `confidence` of each of its fields, and whether it `is_reference`.

    Where a field occurs twice the first counts, but people, dates and notes are gathered.
    """
    whole = text.strip()
    if not whole:
        return {"record": {}, "confidence": {}, "is_reference": False}
    if not is_tidy(text):
        spans = [{**span, "text": tidied(span["text"])} for span in spans]
        whole = tidied(text)
    found: dict[str, Spans] = {}
    for span in spans:
        found.setdefault(_variable(span["label"]), []).append(span)

    record: Record = identifiers(whole)
    sure = dict.fromkeys(record, 1.0)  # these are found by their form, not by the model

    def put(variable: str, value: Any, sources: Spans) -> None:
        if value:
            record[variable] = value
            sure[variable] = min([source.get("confidence", 1.0) for source in sources])

    for kind, group in found.items():
        if kind in _NORMALISERS:
            variable, normalise = _NORMALISERS[kind]
            for span in group:
                if variable not in record or (kind in _PREFERRED and span is group[0]):
                    put(variable, normalise(_with_own_stops(span, kind, text)), [span])
        elif kind in _ROLES:
            for span in group:
                translated = kind == "editor" and names.are_translators(span["text"])
                role = "translator" if translated else kind
                put(role, record.get(role, []) + people_of(span, spans, text), group)
    if "editor" not in record and "editor" in found and repeats_author(found["editor"][0]["text"]):
        put("editor", record.get("author"), found["editor"])
    if "subtitle" in found:
        parts = record.get("title"), trimmed(found["subtitle"][0]["text"])
        put("title", ": ".join(filter(None, parts)), [*found.get("title", ()), *found["subtitle"]])
    if "volume" in found:
        volume, issue = locators.volume_and_issue(found["volume"][0]["text"][:_LONGEST_LOCATOR])
        put("volume", volume, found["volume"][:1])
        put("issue", "issue" not in record and issue, found["volume"][:1])
    if "note" in found:
        notes = (trimmed(span["text"]) for span in found["note"])
        links = ("", record.get("DOI"), record.get("URL"))
        put("note", "; ".join(note for note in notes if note not in links), found["note"])
    for variable, date, sources in dates.labelled_dates(found, text):
        put(variable, date and {"date-parts": [list(date)]}, sources)

    _settle(record, sure, found)

    is_reference = _is_reference(record, found)
    if not is_reference and (NO_REFERENCE in found or not record):
        record, sure, found = {"note": whole}, {}, {}
    record["id"] = "ref-" + hashlib.sha256(whole.encode("utf-8", "replace")).hexdigest()[:10]
    record["type"] = kind_of_work(record, found)
    output = {"record": in_order(record), "confidence": sure, "is_reference": is_reference}
    if not is_reference:
        output["warning"] = "this does not look like a reference"
    elif len(found.get("issued", ())) > 1 and _holds_two(found):
        output["warning"] = "this seems to hold two references"
    return output


def in_order(record: Record) -> Record:
    return {key: record[key] for key in sorted(record, key=_RANK.__getitem__)}


def _with_own_stops(span: dict[str, Any], kind: str, text: str) -> str:
    """A model may leave out the stop that ends `J. Joint Med.`, or the one that starts `.NET`."""
    if kind == "journal":
        return span["text"] + "." * text.startswith(".", span["end"])
    dotted = (
        kind == "title" and text.endswith(" .", 0, span["start"]) and span["text"][:3].isupper()
    )
    return "." * dotted + span["text"]


def _settle(record: Record, sure: dict[str, float], found: dict[str, Spans]) -> None:
    """What follows from the fields together."""
    if {"container-title", "editor"} <= record.keys() and not (
        {"title", "author", "journal"} & found.keys()
    ):
        record["title"], sure["title"] = record.pop("container-title"), sure.pop("container-title")
    years = [record[key]["date-parts"] for key in ("issued", "original-date") if key in record]
    if len(years) == 2 and years[0] < years[1]:
        record["issued"], record["original-date"] = record["original-date"], record["issued"]


def _holds_two(found: dict[str, Spans]) -> bool:
    """Beside a second date, a second title, or authors who come after a whole reference."""
    ends = [group[0]["end"] for kind in ("title", "journal") if (group := found.get(kind))]
    late = any(span["start"] > max(ends) for span in found.get("author", ())[1:] if ends)
    return late or len(found.get("title", ())) > 1


def with_repeated_authors(result: dict[str, Any], above: dict[str, Any]) -> dict[str, Any]:
    """For a reference that starts with a dash or `idem`. Any people that it names come after."""
    record, earlier = result["record"], above.get("record", {})
    source = "author" if "author" in earlier else "editor"
    first = next(
        (s["label"] for s in result["spans"] if _variable(s["label"]) != "citation-number"), ""
    )
    role = "editor" if _variable(first) == "editor" else "author"
    if source not in earlier or not result["is_reference"]:
        return result
    record = {**record, role: earlier[source] + record.get(role, [])}
    sure = {**result["confidence"], role: above["confidence"][source]}
    return {**result, "record": in_order(record), "confidence": sure}


def shortened_roles(result: dict[str, Any]) -> set[str]:
    """The roles whose list of people ends in "et al.", which CSL has no place for."""
    spans = [span for span in result["spans"] if _variable(span["label"]) in _ROLES]
    return {
        _variable(s["label"])
        for s in spans
        if _OTHERS.search(result["text"], s["start"], s["end"] + _OTHERS_REACH)
    }


def _is_reference(record: Record, found: dict[str, Spans]) -> bool:
    """It takes an identifier to point to a work; or two fields, one saying who or where."""
    if not _IDENTIFIERS.isdisjoint(record):
        return NO_REFERENCE not in found
    sourced = not _SOURCES.isdisjoint(found)
    return NO_REFERENCE not in found and sourced and len(record.keys() - _ASIDES) > 1
