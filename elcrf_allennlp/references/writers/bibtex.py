"""A CSL-JSON item as a BibTeX entry, for BibTeX's own styles and for biblatex."""

import re
from collections.abc import Container, Mapping
from urllib.parse import quote

from elcrf_allennlp.references.fields import words
from elcrf_allennlp.references.fields.variables import ROLES, creators, surname, year_in
from elcrf_allennlp.references.libraries import habits
from elcrf_allennlp.references.libraries.bibtex import KEY, NUMBERED, OF_CSL, TYPE
from elcrf_allennlp.references.libraries.field_names import BIBTEX, fields_of, type_named
from elcrf_allennlp.references.libraries.latex import can_be_shortened, latex, with_case_kept
from elcrf_allennlp.references.shapes import Original, Record
from elcrf_allennlp.references.writers.type_names import iso_date, names_of

_FIELDS = {
    "collection-title": "series",
    "volume": "volume",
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
    "language": "language",
    "abstract": "abstract",
    "keyword": "keywords",
    "archive": "source",
    "archive_location": "accession",
    "annote": "annote",  # no style prints it, and Zotero keeps it as a note
}
_ROLES = ("author", "editor", "translator")
_PUBLISHERS = {"phdthesis": "school", "mastersthesis": "school", "techreport": "institution"}
_CONTAINERS = {"article": "journal", "jurisdiction": "journal", "legislation": "journal"}
_CONTAINERS |= dict.fromkeys(("incollection", "inproceedings", "book"), "booktitle")
_SUBTYPES = {"article-newspaper": "newspaper", "article-magazine": "magazine"}
_SUBTYPES |= {"dataset": "dataset", "standard": "standard"}
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_UNPRINTED = ("status", "medium", "source")  # by BibTeX's own styles, unless they are in the note
_NOT_IN_A_NAME = re.compile(r"[^\w:+-]+")  # of a field, as in Scopus's `funding_text 1`
_MASTERS = re.compile(words.pattern("masters"))


def citation_key(record: Record) -> str:
    from anyascii import anyascii

    who = "".join(anyascii(surname(first)) for first in creators(record)[:1])
    name = re.sub(r"[^a-z]", "", who.lower())[:20] or "ref"
    return name + year_in(record) + record.get("year-suffix", "")


def bibtex_entry(
    record: Record,
    key: str,
    shortened: Container[str] = (),
    raw: str = "",
    original: Original | None = None,
) -> str:
    """`shortened` holds the roles whose list ended in "et al.", and `original` is the entry in
    BibTeX that the record was read from."""
    fields = _fields(record, shortened) | ({"raw": latex(raw)} if raw else {})
    rows = _patched(original, fields) if original else list(fields.items())
    lines = [
        f"  {name} = {value if value in _MONTHS and name.lower() == 'month' else f'{{{value}}}'}"
        for name, value in rows
        if name not in (TYPE, KEY)
    ]
    return f"@{dict(rows)[TYPE]}{{{key},\n" + ",\n".join(lines) + "\n}\n"


def _patched(original: Original, fields: dict[str, str]) -> list[tuple[str, str]]:
    """Its own fields, and what the record has gained since. Only a value that has changed goes."""
    before = _fields(*habits.read(original, BIBTEX))
    changed = [name for name in before | fields if before.get(name) != fields.get(name)]
    gone = {_meaning(name) for name in changed if name in before}
    gone |= {name.lower() for name in changed}
    kept = [
        (tag, value) for tag, value in original if gone.isdisjoint((tag.lower(), _meaning(tag)))
    ]
    kept = [(_NOT_IN_A_NAME.sub("_", tag), value) for tag, value in kept]
    return kept + [(name, fields[name]) for name in changed if name in fields]


def _meaning(name: str) -> str:
    field = next((field for field, _ in fields_of(name, BIBTEX)), name)
    return {"date": "year", "subtitle": "title"}.get(field, field)


def _fields(record: Record, shortened: Container[str]) -> dict[str, str]:
    kind = names_of(record).bibtex
    if kind == "phdthesis" and _MASTERS.search(record.get("genre", "")):
        kind = "mastersthesis"
    fields = {TYPE: kind}
    for role in (role for role in ROLES if role in record):
        people = [*map(_person, record[role]), *["others"] * (role in shortened)]
        fields[role if role in _ROLES else OF_CSL + role] = " and ".join(people)
    if "title" in record:
        fields["title"] = with_case_kept(record["title"])
    is_numbered = record.get("type", "document") in NUMBERED
    names = {
        "container-title": _CONTAINERS.get(kind, "howpublished"),
        "publisher": "publisher" if "authority" in record else _PUBLISHERS.get(kind, "publisher"),
        "issue": "issue" if is_numbered else "number",
    }
    fields |= {name: latex(record[v]) for v, name in (_FIELDS | names).items() if v in record}
    if "type" in fields:
        fields["type"] = with_case_kept(record["genre"])
    if "page" in record:
        fields["pages"] = latex(record["page"]).replace("-", "--")
    if record.get("type") in _SUBTYPES:
        fields["entrysubtype"] = _SUBTYPES[record["type"]]
    notes = [record[key] for key in ("note", *_UNPRINTED) if key in record]
    own = ["medium", "source", "year-suffix", "authority", *["genre"] * (not is_numbered)]
    if (number := record.get("number", "")).startswith("arXiv:"):
        fields.update(eprint=latex(number[6:]), eprinttype="arxiv", archiveprefix="arXiv")
        notes += [number] * (kind == "misc")  # BibTeX's own styles print no eprint
    elif number and is_numbered:
        fields["number"] = latex(number)
    elif number:
        notes.append(number)
        own.append("number")
    fields |= {"note": latex("; ".join(notes))} if notes else {}
    told = type_named(fields.get("entrysubtype", kind)) or "document"
    if told != record.get("type", told) or (told == "thesis" and "genre" not in record):
        own.append("type")
    fields |= _dates_and_links(record)
    return fields | {OF_CSL + name: latex(record[name]) for name in own if name in record}


def _dates_and_links(record: Record) -> dict[str, str]:
    date = record["issued"]["date-parts"][0] if "issued" in record else []
    fields = dict(zip(("year", "month", "day"), map(str, date), strict=False))
    fields |= {"month": _MONTHS[date[1] - 1]} if date[1:] else {}
    for variable, name in (("accessed", "urldate"), ("original-date", "origdate")):
        if variable in record:
            fields[name] = iso_date(record[variable])
    for variable in ("DOI", "URL"):  # they are read verbatim
        if variable in record:
            safe = "%/:?#[]@!$&'()*+,;=<>"
            fields[variable.lower()] = quote(record[variable], safe, errors="replace")
    return fields


def _person(name: Mapping[str, str]) -> str:
    if "literal" in name:
        return "{" + latex(name["literal"]) + "}"
    if not can_be_shortened(name.get("given", "")):
        return "{" + latex(", ".join(name.values())) + "}"
    spelt = {key: latex(name[key]) for key in ("family", "suffix", "given") if key in name}
    if "given" in name:  # BibTeX would take J.R. for one name
        spelt["given"] = ".{} ".join(map(latex, re.split(r"\.(?=\w)", name["given"])))
    parts = list(spelt.values())
    if name.keys() == {"family"} and name["family"].isalpha():
        return parts[0]
    alone = "given" not in name  # then BibTeX would take a first word for a given name
    guarded = [
        f"{{{part}}}" if alone or re.search(r"(?i),|\band\b|-$", part) else part for part in parts
    ]
    return ", ".join(guarded) + (", {}" if alone else "")
