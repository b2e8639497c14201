"""A CSL-JSON item as TEI's `biblStruct`, in the shape that GROBID's clients read."""

import re
from collections.abc import Container
from xml.etree.ElementTree import Element, SubElement

from elcrf_allennlp.references.fields.locators import first_and_last
from elcrf_allennlp.references.fields.variables import OF_AN_EXPORT, text_in
from elcrf_allennlp.references.shapes import Name, Record
from elcrf_allennlp.references.writers.type_names import iso_date
from elcrf_allennlp.references.writers.xml import add, written

HEAD = (
    '<?xml version="1.0" encoding="UTF-8"?>\n<TEI xmlns="http://www.tei-c.org/ns/1.0">\n'
    "<teiHeader><fileDesc><titleStmt><title>References</title></titleStmt>"
    "<publicationStmt><p/></publicationStmt><sourceDesc><p/></sourceDesc></fileDesc></teiHeader>\n"
    "<text><body><p/></body><back><div><listBibl>\n"
)
FOOT = "</listBibl></div></back></text>\n</TEI>\n"
_DATES = {"issued": "published", "original-date": "original", "accessed": "accessed"}


def _people(parent: Element, tag: str, people: list[Name], **attributes: str) -> None:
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
    record: Record, key: str = "", raw: str | None = None, shortened: Container[str] = ()
) -> str:
    """The elements are in the order that `tei_all` requires."""
    root = Element("biblStruct", {"xml:id": key} if key else {})
    if key:  # alone, GROBID's element is bare
        tokens = {name: record[name] for name in ("type", "status") if name in record}
        root.attrib.update({name: "_".join(value.split()) for name, value in tokens.items()})
    if "container-title" in record:
        part = SubElement(root, "analytic")
        add(part, "title", record.get("title"), level="a", type="main")
        _people(part, "author", record.get("author", []))
        _identifiers(part, record)
        whole = SubElement(root, "monogr")
        level = "j" if record.get("type", "").startswith("article") else "m"
        add(whole, "title", record["container-title"], level=level)
    else:
        whole = SubElement(root, "monogr")
        add(whole, "title", record.get("title", ""), level="m", type="main")
    add(whole, "title", record.get("collection-title"), level="s")
    _describe_the_whole(whole, record)
    add(root, "note", record.get("genre"), type="report_type")
    add(root, "note", record.get("note"))
    for variable in ("annote", *OF_AN_EXPORT):
        add(root, "note", text_in(record, variable), type=variable)
    for role in ("author", "editor", "translator"):
        add(root, "note", "et al." if role in shortened else None, type=f"more_{role}s")
    add(root, "note", raw, type="raw_reference")
    return written(root)


def _identifiers(parent: Element, record: Record) -> None:
    for variable in ("DOI", "PMID", "PMCID"):
        add(parent, "idno", text_in(record, variable), type=variable)
    kind = {"type": "arXiv"} if "arXiv:" in record.get("number", "") else {}
    add(parent, "idno", record.get("number"), **kind)
    if "URL" in record:
        SubElement(parent, "ptr", target=record["URL"])


def _describe_the_whole(whole: Element, record: Record) -> None:
    for variable in ("ISSN", "ISBN"):
        add(whole, "idno", text_in(record, variable), type=variable)
    if "container-title" not in record:
        _identifiers(whole, record)
        _people(whole, "author", record.get("author", []))
    _people(whole, "editor", record.get("editor", []))
    _people(whole, "editor", record.get("translator", []), role="translator")
    by_institution = record.get("type") in ("thesis", "report") and "publisher" in record
    if by_institution:
        _responsible(whole, "publisher", record["publisher"])
    if "authority" in record:
        _responsible(whole, "authority", record["authority"], type="authority")
    add(whole, "edition", record.get("edition", record.get("version")))
    imprint = SubElement(whole, "imprint")
    add(imprint, "publisher", None if by_institution else record.get("publisher"))
    add(imprint, "pubPlace", record.get("publisher-place"))
    _locate(imprint, record)
    if not len(imprint):  # which may not be empty
        SubElement(imprint, "date")


def _responsible(parent: Element, role: str, name: str, **attributes: str) -> None:
    statement = SubElement(parent, "respStmt")
    add(statement, "resp", role)
    add(statement, "orgName", name, **attributes)


def _locate(imprint: Element, record: Record) -> None:
    for unit in ("volume", "issue"):
        add(imprint, "biblScope", text_in(record, unit), unit=unit)
    first, last = first_and_last(record.get("page", ""))
    if last and " " not in first + last:
        SubElement(imprint, "biblScope", {"unit": "page", "from": first, "to": last})
    else:
        add(imprint, "biblScope", record.get("page"), unit="page")
    for variable, kind in _DATES.items():
        if variable in record:
            date = iso_date(record[variable])
            is_a_year = variable == "issued" and "-" not in date
            suffix = record.get("year-suffix", "") if is_a_year else ""
            add(imprint, "date", date + suffix, type=kind, when=date)
