"""A CSL-JSON item as JATS's `<ref>`, which is what publishers retag references into."""

from collections.abc import Container
from xml.etree.ElementTree import Element, SubElement

from elcrf_allennlp.references.fields.locators import first_and_last
from elcrf_allennlp.references.fields.variables import OF_AN_EXPORT, ROLES, text_in
from elcrf_allennlp.references.shapes import Name, Record
from elcrf_allennlp.references.writers.type_names import iso_date, names_of
from elcrf_allennlp.references.writers.xml import add, written

HEAD = '<?xml version="1.0" encoding="UTF-8"?>\n<ref-list>\n'
FOOT = "</ref-list>\n"
_TITLES = {"chapter": "chapter-title", "dataset": "data-title"}
_WHOLE_WORKS = ("book", "report", "thesis", "software", "standard")  # whose title is the source
_PLAIN = {
    **{"collection-title": "series", "edition": "edition", "version": "version"},
    **{"publisher-place": "publisher-loc", "publisher": "publisher-name", "volume": "volume"},
    **{"issue": "issue", "ISBN": "isbn", "ISSN": "issn", "authority": "institution"},
}
_NAME_PARTS = {"family": "surname", "given": "given-names", "suffix": "suffix"}
_COMMENTS = ("genre", "status", "medium", "source", "note", "annote", *OF_AN_EXPORT)


def ref(record: Record, key: str, shortened: Container[str] = ()) -> str:
    root = Element("ref", id=key)
    add(root, "label", record.get("citation-number"))
    cited = SubElement(root, "element-citation", {"publication-type": names_of(record).jats})
    for role in ROLES:
        if role in record:
            _people(cited, role, record[role], role in shortened)
    is_whole = record.get("type") in _WHOLE_WORKS and "container-title" not in record
    title_tag = "source" if is_whole else _TITLES.get(record.get("type", ""), "article-title")
    add(cited, title_tag, record.get("title"))
    add(cited, "source", record.get("container-title"))
    _dates(cited, record)
    for variable, tag in _PLAIN.items():
        add(cited, tag, text_in(record, variable))
    for tag, page in zip(("fpage", "lpage"), first_and_last(record.get("page", "")), strict=True):
        add(cited, tag, page or None)
    _identifiers(cited, record)
    for variable in _COMMENTS:
        add(cited, "comment", text_in(record, variable), content_type=variable)
    return written(root)


def _people(cited: Element, role: str, people: list[Name], is_shortened: bool) -> None:
    group = SubElement(cited, "person-group", {"person-group-type": role})
    for person in people:
        add(group, "collab", person.get("literal"))
        if "family" in person:
            name = SubElement(group, "name")
            for part, tag in _NAME_PARTS.items():
                add(name, tag, person.get(part))
    add(group, "etal", "" if is_shortened else None)


def _dates(cited: Element, record: Record) -> None:
    if "issued" in record:
        year, *rest = record["issued"]["date-parts"][0]
        printed = f"{year}{record.get('year-suffix', '')}"
        add(cited, "year", printed, iso_8601_date=iso_date(record["issued"]))
        for tag, part in zip(("month", "day"), rest, strict=False):
            add(cited, tag, f"{part:02}")
    for variable, kind in (("accessed", "access-date"), ("original-date", "original-date")):
        if variable in record:
            date = iso_date(record[variable])
            add(cited, "date-in-citation", date, content_type=kind, iso_8601_date=date)


def _identifiers(cited: Element, record: Record) -> None:
    for variable in ("DOI", "PMID", "PMCID"):
        add(cited, "pub-id", text_in(record, variable), pub_id_type=variable.lower())
    number = record.get("number", "")
    if number.startswith("arXiv:"):
        add(cited, "pub-id", number.partition(":")[2], pub_id_type="arxiv")
    elif number and record.get("type") == "patent":
        add(cited, "patent", number)
    elif number:
        kind = "std-designation" if record.get("type") == "standard" else "other"
        add(cited, "pub-id", number, pub_id_type=kind)
    if url := record.get("URL"):
        link = {"xmlns:xlink": "http://www.w3.org/1999/xlink", "xlink:href": url}
        add(cited, "ext-link", url, ext_link_type="uri", **link)
