"""A CSL-JSON item in RIS, as Zotero and EndNote read it. What a tag means depends on the type."""

from collections.abc import Container, Iterator, Mapping
from typing import Any

from elcrf_allennlp.references.fields.locators import first_and_last
from elcrf_allennlp.references.writers.type_names import iso_date, names_of

_EXTRA = "M2"  # Zotero keeps its lines, and reads each as a variable's name and value
_TAGS = {
    **{"author": "AU", "editor": "A2", "translator": "A4", "title": "TI", "container-title": "T2"},
    **{"collection-title": "T3", "volume": "VL", "issue": "IS", "edition": "ET", "publisher": "PB"},
    **{"publisher-place": "CY", "ISBN": "SN", "DOI": "DO", "URL": "UR", "note": "N1", "page": "SP"},
    **{
        "abstract": "AB",
        "keyword": "KW",
        "archive": "DB",
        "archive_location": "AN",
        "annote": "N1",
    },
}
_PERIODICAL = {"ISSN": "SN", "ISBN": _EXTRA}
_WHOLE = {"collection-title": "T2", "container-title": _EXTRA}
_NUMBERED = {"number": "SN", "ISBN": _EXTRA}
_BY_TYPE = {
    **dict.fromkeys(("JOUR", "MGZN", "NEWS"), _PERIODICAL),
    "BOOK": {**_WHOLE, "editor": "A3", "page": _EXTRA},  # its SP is the number of pages
    "THES": {"genre": "M3", "page": _EXTRA},
    "CPAPER": {"container-title": "C3"},
    **dict.fromkeys(("RPRT", "STAND"), {**_WHOLE, **_NUMBERED, "genre": "M3"}),
    "UNPD": {"genre": "M3"},
    "PAT": _NUMBERED,
    **dict.fromkeys(("COMP", "DATA"), {"version": "ET", "edition": _EXTRA}),
    "CASE": {"authority": "PB", "publisher": _EXTRA, "container-title": "A2", "editor": _EXTRA},
}
_ELSEWHERE = ("id", "type", "issued", "accessed", "original-date", "citation-number")
_COMMA = "\N{SINGLE LOW-9 QUOTATION MARK}"  # it looks like one, and divides no name


def ris_entry(record: Mapping[str, Any], key: str, shortened: Container[str] = ()) -> str:
    kind = names_of(record).ris
    tags = {**_TAGS, **_BY_TYPE.get(kind, {})}
    rows, extra = [("TY", kind), ("ID", key)], []
    if record.get("type") == "article":
        record = {"genre": "Preprint", **record}
    for variable, value in record.items():
        tag = tags.get(variable, _EXTRA)
        values = list(map(_person, value)) if isinstance(value, list) else [value]
        values = value.split("; ") if tag == "KW" else values
        if tag == "SP":
            rows += zip(("SP", "EP"), filter(None, first_and_last(value)), strict=False)
        elif tag != _EXTRA:
            rows += [(tag, one) for one in values]
        elif variable not in _ELSEWHERE:
            extra += [_extra_line(variable, one) for one in values]
        if variable in shortened:
            rows.append(("N1", f"The list of {variable}s ends in et al."))
    rows += [*_dates(record), *((_EXTRA, line) for line in extra), ("ER", "")]
    return "".join(f"{tag}  - {' '.join(value.split())}\r\n" for tag, value in rows) + "\r\n"


def _extra_line(variable: str, value: str) -> str:
    is_eprint = value.startswith("arXiv:")
    return value.replace(":", ": ", 1) if is_eprint else f"{variable}: {value}"


def _dates(record: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for variable, tag in (("issued", "DA"), ("accessed", "Y2"), ("original-date", "OP")):
        if variable in record:
            yield tag, iso_date(record[variable]).replace("-", "/")
    if "issued" in record:
        yield "PY", str(record["issued"]["date-parts"][0][0])


def _person(name: Mapping[str, str]) -> str:
    if "literal" in name:
        return name["literal"].replace(",", _COMMA)
    return ", ".join(name[part] for part in ("family", "given", "suffix") if part in name)
