"""A reference's spans as a CSL-JSON item, for UMass, Cora and AnyStyle labels alike."""

import hashlib
import re
from collections import defaultdict
from typing import Any

from elcrf_allennlp.records import cleaning
from elcrf_allennlp.records.cleaning import trimmed, without
from elcrf_allennlp.records.names import Name, is_organisation, name, split_names

Spans = list[dict[str, Any]]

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
_PEOPLE = ("author", "editor", "translator", "director", "producer")
_PLAIN = ("collection-title", "publisher-place", "genre", "status", "medium", "source")
_DOI, _URL = r"\b10\.\d{2,9}/\S+", r"\b(?:https?://|ftp://|www\.)[^\s<>]+"
_MEETING = re.compile(r"(?i)\b(proc|conf|symp|workshop|congress|meeting|colloq)")


def citation_record(spans: Spans, text: str) -> dict[str, Any]:
    """Where a field occurs twice the first counts, but people, dates and notes are gathered."""
    found: dict[str, Spans] = defaultdict(list)
    for span in spans:
        path = span["label"].lower().split("/")
        if path[-1] in _VARIABLES and not (len(path) > 1 and path[0] == "authors"):
            found[_VARIABLES[path[-1]]].append(span)
    first = defaultdict(str, {variable: group[0]["text"] for variable, group in found.items()})

    volume, issue = cleaning.volume_and_issue(first["volume"])
    container = re.sub(r"(?i)^in\b\s*:?", "", trimmed(first["container-title"], abbreviated=True))
    date = cleaning.date_parts(" ".join(span["text"] for span in found["issued"]))
    doi, url = cleaning.link(_DOI, text), cleaning.link(_URL, text)
    notes = (trimmed(span["text"]) for span in found["note"])
    record: dict[str, Any] = {
        "id": "ref-"
        + hashlib.sha256(cleaning.normal(text).encode("utf-8", "replace")).hexdigest()[:10],
        "type": _type(first, url),
        **{role: [n for span in found[role] for n in _people(span, spans)] for role in _PEOPLE},
        "title": ": ".join(filter(None, (trimmed(first["title"]), trimmed(first["subtitle"])))),
        "container-title": trimmed(first["journal"] or container, abbreviated=True),
        "volume": volume,
        "issue": cleaning.number(first["issue"]) or issue,
        "page": cleaning.number(first["page"]),
        "issued": {"date-parts": [date]} if date else None,
        "publisher": trimmed(first["publisher"] or first["institution"]),
        "edition": without("edition|edn|ed", first["edition"]),
        **{variable: trimmed(first[variable]) for variable in _PLAIN},
        "note": "; ".join(note for note in notes if note and note not in (doi, url)),
        "number": "" if re.search(f"{_DOI}|{_URL}", first["number"]) else trimmed(first["number"]),
        "ISBN": without("isbn", first["ISBN"]),
        "DOI": doi,
        "URL": "" if doi and "doi.org/" in url else url,
        "citation-number": trimmed(first["citation-number"]),
    }
    return {key: value for key, value in record.items() if value} if text.strip() else {}


def _people(span: dict[str, Any], spans: Spans) -> list[Name]:
    """By the model's own division into people, if its labels have one."""
    people: list[dict[str, str]] = []
    for inner in spans:
        if (
            inner["label"].startswith(span["label"] + "/")
            and span["start"] <= inner["start"] < span["end"]
        ):
            path = inner["label"][len(span["label"]) + 1 :].split("/")
            if len(path) == 1:
                people.append({path[0]: inner["text"]})
            elif people:
                people[-1][path[-1]] = f"{people[-1].get(path[-1], '')} {inner['text']}"
    if not people:
        return split_names(span["text"])
    names: list[Name] = []
    for parts in people:
        whole = trimmed(parts.get("person", ""))
        # UMass has no label for an organisation. Two words may still be a person, as in Ann Bank.
        if whole.count(" ") > 1 and is_organisation(whole):
            names.append({"literal": whole})
        elif "person-last" in parts:
            given = parts.get("person-first", "") + parts.get("person-middle", "")
            names.append(name(parts["person-last"], given, parts.get("person-affix", "")))
        elif "person" in parts:
            names += split_names(parts["person"])
        elif literal := trimmed(next(iter(parts.values()))):
            names.append({"literal": literal})
    return [found for found in names if found]


def _type(first: dict[str, str], url: str) -> str:
    if re.search(r"(?i)thes[ie]|dissert|ph\.? ?d", first["genre"]):
        return "thesis"
    if first["journal"]:
        return "article-journal"
    if first["container-title"]:
        return "paper-conference" if _MEETING.search(first["container-title"]) else "chapter"
    if re.search(r"(?i)arxiv|preprint|^\W*[a-z-]+/\d{7}", first["number"] + first["genre"]):
        return "article"
    if first["genre"] or (first["institution"] and not first["publisher"]):
        return "report"
    if first["publisher"] or first["edition"] or first["collection-title"]:
        return "book"
    return "webpage" if url else "document"
