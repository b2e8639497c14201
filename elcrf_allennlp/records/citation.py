"""A reference's spans as a CSL-JSON item, for UMass, Cora and AnyStyle labels alike."""

import hashlib
import re
from functools import lru_cache
from typing import Any

from elcrf_allennlp.records.fields import dates, locators, names, titles, words
from elcrf_allennlp.records.fields.identifiers import identifiers, is_link, with_links_whole
from elcrf_allennlp.records.fields.kinds import kind_of_work
from elcrf_allennlp.records.fields.text import is_tidy, tidied, trimmed

Spans = list[dict[str, Any]]
Record = dict[str, Any]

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
_ISBN = re.compile(r"(?i)isbn(?:[- ]?1[03](?![\d-]))?\s*:?")
_ACCESS_WORDS = re.compile("|".join(words.listed("accessed")))
_ACCESSED = re.compile(rf"{words.pattern('accessed')}\W*(?:\w{{2}}\W+)?$")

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
    "number": ("number", lambda text: "" if is_link(text) else trimmed(text)),
    "ISBN": ("ISBN", lambda text: trimmed(_ISBN.sub("", text))),
    "citation-number": ("citation-number", trimmed),
}
_ORDER = (
    *("id", "type", *_ROLES, "title", "container-title", "volume", "issue", "page", "issued"),
    *("original-date", "accessed", "publisher", "edition", "collection-title", "publisher-place"),
    *("genre", "status", "medium", "source", "note", "number", "ISBN", "PMID", "PMCID", "DOI"),
    *("URL", "citation-number"),
)
_RANK = {variable: rank for rank, variable in enumerate(_ORDER)}


@lru_cache(maxsize=1024)
def _variable(label: str) -> str:
    path = label.lower().split("/")
    return "" if len(path) > 1 and path[0] == "authors" else _VARIABLES.get(path[-1], "")


def citation_record(spans: Spans, text: str) -> Record:
    """Where a field occurs twice the first counts, but people, dates and notes are gathered."""
    whole = text.strip()
    if not whole:
        return {}
    if not is_tidy(text):
        spans = [{**span, "text": tidied(span["text"])} for span in spans]
        whole = tidied(with_links_whole(text))
    found: dict[str, Spans] = {}
    for span in spans:
        found.setdefault(_variable(span["label"]), []).append(span)

    record: Record = identifiers(whole)
    for kind, group in found.items():
        if kind in _NORMALISERS:
            variable, normalise = _NORMALISERS[kind]
            if not record.get(variable) or kind in _PREFERRED:
                record[variable] = normalise(group[0]["text"]) or record.get(variable)
        elif kind in _ROLES:
            for span in group:
                translated = kind == "editor" and names.are_translators(span["text"])
                record.setdefault("translator" if translated else kind, []).extend(
                    _people(span, spans)
                )
    if "subtitle" in found:
        parts = record.get("title"), trimmed(found["subtitle"][0]["text"])
        record["title"] = ": ".join(filter(None, parts))
    if "volume" in found:
        record["volume"], issue = locators.volume_and_issue(found["volume"][0]["text"][:200])
        record["issue"] = record.get("issue") or issue
    if "note" in found:
        notes = (trimmed(span["text"]) for span in found["note"])
        links = ("", record.get("DOI"), record.get("URL"))
        record["note"] = "; ".join(note for note in notes if note not in links)
    if "issued" in found:
        record.update(_dates(found["issued"], text))

    record["id"] = "ref-" + hashlib.sha256(whole.encode("utf-8", "replace")).hexdigest()[:10]
    record["type"] = "?"
    record = {key: record[key] for key in sorted(record, key=_RANK.__getitem__) if record[key]}
    record["type"] = kind_of_work(record, found)
    return record


def _dates(spans: Spans, text: str) -> Record:
    """A date after a word such as "Accessed" is not the date of issue."""
    issued: list[str] = []
    seen: list[str] = []
    for span in spans:
        lead = text[max(0, span["start"] - 16) : span["start"]]
        (seen if _says_accessed(lead) else issued).append(span["text"])
    date, original = dates.issued_and_original(" ".join(issued))
    found = {"issued": {"date-parts": [list(date)]}} if date else {}
    if original:
        found["original-date"] = {"date-parts": [list(original)]}
    if seen and (date := dates.date_parts(seen[0][:200])):
        found["accessed"] = {"date-parts": [list(date)]}
    return found


def _says_accessed(lead: str) -> bool:
    return bool(_ACCESS_WORDS.search(lead.lower())) and bool(_ACCESSED.search(lead))


def _people(span: dict[str, Any], spans: Spans) -> list[names.Name]:
    """By the model's own division into people, if its labels have one."""
    people: list[dict[str, str]] = []
    prefix = span["label"] + "/"
    for inner in spans:
        if inner["label"].startswith(prefix) and span["start"] <= inner["start"] < span["end"]:
            path = inner["label"][len(prefix) :].split("/")
            if len(path) == 1:
                people.append({path[0]: inner["text"]})
            elif people:
                people[-1][path[-1]] = f"{people[-1].get(path[-1], '')} {inner['text']}"
    if not people:
        return names.split_names(span["text"])
    return [name for parts in people for name in _person(parts) if name]


def _person(parts: dict[str, str]) -> list[names.Name]:
    whole = trimmed(parts.get("person", ""))
    # UMass has no label for an organisation. Two words may still be a person, as in Ann Bank.
    if whole.count(" ") > 1 and names.is_organisation(whole):
        return [{"literal": whole}]
    if "person-last" in parts:
        family, given = (
            parts["person-last"],
            parts.get("person-first", "") + parts.get("person-middle", ""),
        )
        if " al" in whole:
            family, given = names.without_roles(family), names.without_roles(given)
        return [names.name(family, given, parts.get("person-affix", ""))]
    if "person" in parts:
        return names.split_names(parts["person"])
    literal = trimmed(next(iter(parts.values())))
    return [{"literal": literal}] if literal else []
