"""A CSL-JSON item as a BibTeX entry, for BibTeX's own styles and for biblatex."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from elcrf_allennlp.references.fields import words
from elcrf_allennlp.references.writers.latex import can_be_shortened, latex, with_case_kept
from elcrf_allennlp.references.writers.type_names import iso_date, names_of

_FIELDS = {
    "collection-title": "series",
    "volume": "volume",
    "issue": "number",
    "publisher-place": "address",
    "edition": "edition",
    "version": "version",
    "authority": "institution",
    "status": "pubstate",
    "genre": "type",
    "ISBN": "isbn",
    "ISSN": "issn",
    "PMID": "pmid",
    "PMCID": "pmcid",
    "abstract": "abstract",
    "keyword": "keywords",
    "archive": "source",
    "archive_location": "accession",
    "annote": "annote",  # no style prints it, and Zotero keeps it as a note
}
_PUBLISHERS = {"phdthesis": "school", "mastersthesis": "school", "techreport": "institution"}
_CONTAINERS = {"article": "journal", "jurisdiction": "journal", "legislation": "journal"}
_CONTAINERS |= dict.fromkeys(("incollection", "inproceedings", "book"), "booktitle")
_SUBTYPES = {"article-newspaper": "newspaper", "article-magazine": "magazine"}
_SUBTYPES |= {"dataset": "dataset", "standard": "standard"}
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MASTERS = re.compile(words.pattern("masters"))


def citation_key(record: Mapping[str, Any]) -> str:
    from anyascii import anyascii

    people = record.get("author") or record.get("editor") or [{}]
    who = anyascii(people[0].get("family", people[0].get("literal", "")))
    year = record.get("issued", {}).get("date-parts", [[""]])[0][0]
    return (
        re.sub(r"[^a-z]", "", who.lower())[:20] or "ref"
    ) + f"{year}{record.get('year-suffix', '')}"


def bibtex_entry(record: Mapping[str, Any], key: str, shortened: Any = (), raw: str = "") -> str:
    """`shortened` holds the roles whose list ended in "et al."."""
    kind = names_of(record).bibtex
    if kind == "phdthesis" and _MASTERS.search(record.get("genre", "")):
        kind = "mastersthesis"
    fields = {
        role: " and ".join([*map(_person, record[role]), *["others"] * (role in shortened)])
        for role in ("author", "editor", "translator")
        if role in record
    }
    if "title" in record:
        fields["title"] = with_case_kept(record["title"])
    names = {
        "container-title": _CONTAINERS.get(kind, "howpublished"),
        "publisher": _PUBLISHERS.get(kind, "publisher"),
    }
    fields.update(
        {name: latex(record[v]) for v, name in {**names, **_FIELDS}.items() if v in record}
    )
    if "type" in fields:
        fields["type"] = with_case_kept(record["genre"])
    if "page" in record:
        fields["pages"] = latex(record["page"].replace("-", "--"))
    if record.get("type") in _SUBTYPES:
        fields["entrysubtype"] = _SUBTYPES[record["type"]]
    # BibTeX's own styles print no `pubstate`, and have no field for the others.
    notes = [record[key] for key in ("note", "status", "medium", "source") if key in record]
    if (number := record.get("number", "")).startswith("arXiv:"):
        fields.update(eprint=number[6:], eprinttype="arxiv", archiveprefix="arXiv")
        notes += [number] * (kind == "misc")  # BibTeX's own styles print no eprint
    elif number and "number" not in fields and kind not in ("article", "book", "incollection"):
        fields["number"] = latex(number)
    elif number:
        notes.append(number)
    fields.update({"note": latex("; ".join(notes))} if notes else {})
    date = record.get("issued", {}).get("date-parts", [[]])[0]
    fields.update({"year": str(date[0])} if date else {})
    for variable, name in (("accessed", "urldate"), ("original-date", "origdate")):
        if variable in record:
            fields[name] = iso_date(record[variable])
    # Links are read verbatim.
    fields.update(
        {
            v.lower(): quote(record[v], "%/:?#[]@!$&'()*+,;=<>", errors="replace")
            for v in ("DOI", "URL")
            if v in record
        }
    )
    fields.update({"raw": latex(raw)} if raw else {})
    lines = [f"  {name} = {{{value}}}" for name, value in fields.items()]
    lines += [f"  month = {_MONTHS[month - 1]}" for month in date[1:2]]
    return f"@{kind}{{{key},\n" + ",\n".join(lines) + "\n}\n"


def _person(name: Mapping[str, str]) -> str:
    if "literal" in name:
        return "{" + latex(name["literal"]) + "}"
    if not can_be_shortened(name.get("given", "")):
        return "{" + latex(", ".join(name.values())) + "}"
    spaced = {**name, "given": re.sub(r"\.(?=\w)", ". ", name.get("given", ""))}  # or J.R. is one
    parts = [latex(spaced[key]) for key in ("family", "suffix", "given") if key in name]
    alone = "given" not in name  # then BibTeX would take a first word for a given name
    guarded = [
        f"{{{part}}}" if alone or re.search(r"(?i),|\band\b|-$", part) else part for part in parts
    ]
    return ", ".join(guarded) + (", {}" if alone and "suffix" in name else "")
