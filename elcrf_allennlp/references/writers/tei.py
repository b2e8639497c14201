"""A CSL-JSON item as TEI's `biblStruct`, in the shape that GROBID's clients read."""

import re
from collections.abc import Container, Mapping
from typing import Any
from xml.etree.ElementTree import Element, SubElement

from elcrf_allennlp.references.fields.locators import first_and_last
from elcrf_allennlp.references.writers.kinds import iso_date
from elcrf_allennlp.references.writers.xml import add, written

HEAD = (
    '<?xml version="1.0" encoding="UTF-8"?>\n<TEI xmlns="http://www.tei-c.org/ns/1.0">\n'
    "<teiHeader><fileDesc><titleStmt><title>References</title></titleStmt>"
    "<publicationStmt><p/></publicationStmt><sourceDesc><p/></sourceDesc></fileDesc></teiHeader>\n"
    "<text><front/><body/><back><div><listBibl>\n"
)
FOOT = "</listBibl></div></back></text>\n</TEI>\n"


def _people(parent: Element, tag: str, people: Any, **attributes: str) -> None:
    for name in people:
        holder = SubElement(parent, tag, attributes)
        add(holder, "orgName", name.get("literal"))
        if "family" in name:
            person = SubElement(holder, "persName")
            for i, given in enumerate(re.findall(r"[^\s.]+(?:\.-[^\s.]+)*", name.get("given", ""))):
                add(person, "forename", given, type="middle" if i else "first")
            add(person, "surname", name["family"])
            add(person, "genName", name.get("suffix"))


def bibl_struct(
    record: Mapping[str, Any], key: str = "", raw: str | None = None, shortened: Container[str] = ()
) -> str:
    root, get = Element("biblStruct", {"xml:id": key} if key else {}), record.get
    if key:  # alone, GROBID's element is bare
        root.attrib.update({name: get(name, "") for name in ("type", "status") if name in record})
    is_part = "container-title" in record
    work = SubElement(root, "analytic") if is_part else SubElement(root, "monogr")
    add(work, "title", get("title"), level="a" if is_part else "m", type="main")
    _people(work, "author", get("author", ()))
    for variable in ("DOI", "PMID", "PMCID"):
        add(work, "idno", get(variable), type=variable)
    add(work, "idno", get("number"), **{"type": "arXiv"} if "arXiv:" in get("number", "") else {})
    if "URL" in record:
        SubElement(work, "ptr", target=record["URL"])

    whole = SubElement(root, "monogr") if is_part else work
    add(
        whole,
        "title",
        get("container-title"),
        level="j" if get("type", "").startswith("article") else "m",
    )
    add(whole, "title", get("collection-title"), level="s")
    for variable in ("ISSN", "ISBN"):
        add(whole, "idno", get(variable), type=variable)
    _people(whole, "editor", get("editor", ()))
    _people(whole, "editor", get("translator", ()), role="translator")
    add(whole, "edition", get("edition", get("version")))
    by_institution = get("type") in ("thesis", "report") and "publisher" in record
    if by_institution:
        add(SubElement(whole, "respStmt"), "orgName", record["publisher"])
    if "authority" in record:
        add(SubElement(whole, "respStmt"), "orgName", record["authority"], type="authority")
    imprint = SubElement(whole, "imprint")
    add(imprint, "publisher", None if by_institution else get("publisher"))
    add(imprint, "pubPlace", get("publisher-place"))
    for unit in ("volume", "issue"):
        add(imprint, "biblScope", get(unit), unit=unit)
    first, last = first_and_last(get("page", ""))
    if last:
        SubElement(imprint, "biblScope", {"unit": "page", "from": first, "to": last})
    else:
        add(imprint, "biblScope", first or None, unit="page")
    for variable, kind in (
        ("issued", "published"),
        ("original-date", "original"),
        ("accessed", "accessed"),
    ):
        if variable in record:
            date = iso_date(record[variable])
            suffix = get("year-suffix", "") * (variable == "issued" and "-" not in date)
            add(imprint, "date", date + suffix, type=kind, when=date)
    add(root, "note", get("genre"), type="report_type")
    add(root, "note", get("note"))
    for role in ("author", "editor", "translator"):
        add(root, "note", "et al." if role in shortened else None, type=f"more_{role}s")
    add(root, "note", raw, type="raw_reference")
    return written(root)
