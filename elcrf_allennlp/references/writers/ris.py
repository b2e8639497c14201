"""A CSL-JSON item in RIS, as Zotero and EndNote read it."""

from collections.abc import Mapping
from typing import Any

from elcrf_allennlp.references.writers.bibtex import iso_date

_TYPES = {
    "article-journal": "JOUR",
    "paper-conference": "CPAPER",
    "chapter": "CHAP",
    "book": "BOOK",
    "thesis": "THES",
    "report": "RPRT",
    "webpage": "ELEC",
    "article": "UNPB",
}
_TAGS = {
    "title": "TI",
    "container-title": "T2",
    "collection-title": "T3",
    "volume": "VL",
    "issue": "IS",
    "edition": "ET",
    "publisher": "PB",
    "publisher-place": "CY",
    "genre": "M3",
    "number": "M1",
    "ISBN": "SN",
    "ISSN": "SN",
    "PMID": "AN",
    "PMCID": "C2",
    "DOI": "DO",
    "URL": "UR",
    "note": "N1",
}


def ris_entry(record: Mapping[str, Any], key: str) -> str:
    kind = _TYPES.get(record.get("type", ""), "GEN")
    # In a book, A2 is the editor of the series.
    roles = {"author": "AU", "editor": "A3" if kind == "BOOK" else "A2", "translator": "A4"}
    rows = [("TY", kind), ("ID", key)]
    rows += [(tag, _person(name)) for role, tag in roles.items() for name in record.get(role, ())]
    rows += [(tag, record[variable]) for variable, tag in _TAGS.items() if variable in record]
    rows += zip(("SP", "EP"), filter(None, record.get("page", "").split("-", 1)), strict=False)
    for variable, tag in (("issued", "DA"), ("accessed", "Y2"), ("original-date", "OP")):
        if variable in record:
            rows.append((tag, iso_date(record[variable]).replace("-", "/")))
    if "issued" in record:
        rows.append(("PY", str(record["issued"]["date-parts"][0][0])))
    return (
        "".join(f"{tag}  - {' '.join(value.split())}\r\n" for tag, value in (*rows, ("ER", "")))
        + "\r\n"
    )


def _person(name: Mapping[str, str]) -> str:
    return ", ".join(
        name[part] for part in ("literal", "family", "given", "suffix") if part in name
    )
