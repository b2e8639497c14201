"""A CSL-JSON item as a BibTeX entry, written by pybtex."""

import re
import unicodedata
from typing import Any

_TYPES = {
    "article-journal": "article",
    "paper-conference": "inproceedings",
    "chapter": "incollection",
    "book": "book",
    "thesis": "phdthesis",
    "report": "techreport",
}
_FIELDS = {
    "title": "title",
    "collection-title": "series",
    "volume": "volume",
    "issue": "number",
    "publisher-place": "address",
    "edition": "edition",
    "genre": "type",
    "number": "eprint",
    "ISBN": "isbn",
    "note": "note",
}
_ESCAPES = str.maketrans(
    {
        **{mark: "\\" + mark for mark in "%&#_$"},
        "\\": r"\textbackslash{}",
        "{": r"\textbraceleft{}",  # BibTeX counts even escaped braces
        "}": r"\textbraceright{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
    }
)
_IN_LINKS = str.maketrans({"{": "%7B", "}": "%7D", "\\": "%5C"})  # links are read verbatim


def citation_key(record: dict[str, Any]) -> str:
    people = record.get("author") or record.get("editor") or [{}]
    who = unicodedata.normalize("NFKD", people[0].get("family", people[0].get("literal", "")))
    year = record.get("issued", {}).get("date-parts", [[""]])[0][0]
    return (re.sub(r"[^a-z]", "", who.lower())[:20] or "ref") + str(year)


def bibtex_entry(record: dict[str, Any], key: str) -> str:
    from pybtex.database import BibliographyData, Entry
    from pybtex.database.output.bibtex import Writer

    class EscapedWriter(Writer):
        def _encode(self, text: str) -> str:  # pybtex would escape our escapes again
            return text

    kind = _TYPES.get(record.get("type", ""), "misc")
    names = {
        "container-title": "journal" if kind == "article" else "booktitle",
        "publisher": {"phdthesis": "school", "techreport": "institution"}.get(kind, "publisher"),
    }
    fields: dict[str, str] = {
        role: " and ".join(map(_person, record[role]))
        for role in ("author", "editor")
        if role in record
    }
    for variable, field in {**_FIELDS, **names}.items():
        if variable in record:
            fields[field] = record[variable].translate(_ESCAPES)
    if "page" in record:
        fields["pages"] = record["page"].replace("-", "--").translate(_ESCAPES)
    date = record.get("issued", {}).get("date-parts", [[]])[0]
    fields.update(zip(("year", "month"), map(str, date), strict=False))
    fields.update(
        {v.lower(): record[v].translate(_IN_LINKS) for v in ("DOI", "URL") if v in record}
    )
    return EscapedWriter().to_string(BibliographyData({key: Entry(kind, fields)}))


def _person(name: dict[str, str]) -> str:
    if "literal" in name:
        return "{" + name["literal"].translate(_ESCAPES) + "}"
    parts = [name[key].translate(_ESCAPES) for key in ("family", "suffix", "given") if key in name]
    alone = "given" not in name  # then BibTeX would take a first word for a given name
    guarded = [
        f"{{{part}}}" if alone or re.search(r"(?i),|\band\b", part) else part for part in parts
    ]
    return ", ".join(guarded) + (", {}" if alone and "suffix" in name else "")
