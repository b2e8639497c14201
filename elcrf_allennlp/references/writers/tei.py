"""A CSL-JSON item as TEI's `biblStruct`, in the shape that GROBID's clients read."""

import re
from collections.abc import Mapping
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from elcrf_allennlp.references.writers.bibtex import iso_date

HEAD = (
    '<?xml version="1.0" encoding="UTF-8"?>\n<TEI xmlns="http://www.tei-c.org/ns/1.0">\n'
    "<teiHeader><fileDesc><titleStmt><title>References</title></titleStmt>"
    "<publicationStmt><p/></publicationStmt><sourceDesc><p/></sourceDesc></fileDesc></teiHeader>\n"
    "<text><front/><body/><back><div><listBibl>\n"
)
FOOT = "</listBibl></div></back></text>\n</TEI>\n"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _add(parent: Element, tag: str, text: str | None, **attributes: str) -> None:
    if text is not None:
        SubElement(parent, tag, attributes).text = text


def _people(parent: Element, tag: str, people: Any, **attributes: str) -> None:
    for name in people:
        holder = SubElement(parent, tag, attributes)
        _add(holder, "orgName", name.get("literal"))
        if "family" in name:
            person = SubElement(holder, "persName")
            for i, given in enumerate(re.findall(r"[^\s.]+(?:\.-[^\s.]+)*", name.get("given", ""))):
                _add(person, "forename", given, type="middle" if i else "first")
            _add(person, "surname", name["family"])
            _add(person, "genName", name.get("suffix"))


def bibl_struct(record: Mapping[str, Any], key: str = "", raw: str | None = None) -> str:
    root, get = Element("biblStruct", {"xml:id": key} if key else {}), record.get
    is_part = "container-title" in record
    work = SubElement(root, "analytic") if is_part else SubElement(root, "monogr")
    _add(work, "title", get("title"), level="a" if is_part else "m", type="main")
    _people(work, "author", get("author", ()))
    for variable in ("DOI", "PMID", "PMCID"):
        _add(work, "idno", get(variable), type=variable)
    _add(work, "idno", get("number"), **{"type": "arXiv"} if "arXiv:" in get("number", "") else {})
    if "URL" in record:
        SubElement(work, "ptr", target=record["URL"])

    whole = SubElement(root, "monogr") if is_part else work
    _add(
        whole,
        "title",
        get("container-title"),
        level="j" if get("type") == "article-journal" else "m",
    )
    _add(whole, "title", get("collection-title"), level="s")
    for variable in ("ISSN", "ISBN"):
        _add(whole, "idno", get(variable), type=variable)
    _people(whole, "editor", get("editor", ()))
    _people(whole, "editor", get("translator", ()), role="translator")
    _add(whole, "edition", get("edition"))
    by_institution = get("type") in ("thesis", "report") and "publisher" in record
    if by_institution:
        _add(SubElement(whole, "respStmt"), "orgName", record["publisher"])
    imprint = SubElement(whole, "imprint")
    _add(imprint, "publisher", None if by_institution else get("publisher"))
    _add(imprint, "pubPlace", get("publisher-place"))
    for unit in ("volume", "issue"):
        _add(imprint, "biblScope", get(unit), unit=unit)
    first, _, last = get("page", "").partition("-")
    if last:
        SubElement(imprint, "biblScope", {"unit": "page", "from": first, "to": last})
    else:
        _add(imprint, "biblScope", first or None, unit="page")
    for variable, kind in (
        ("issued", "published"),
        ("original-date", "original"),
        ("accessed", "accessed"),
    ):
        if variable in record:
            date = iso_date(record[variable])
            _add(imprint, "date", date, type=kind, when=date)
    _add(root, "note", get("genre"), type="report_type")
    _add(root, "note", get("note"))
    _add(root, "note", raw, type="raw_reference")
    indent(root)
    return _NOT_XML.sub("\ufffd", tostring(root, "unicode")) + "\n"
