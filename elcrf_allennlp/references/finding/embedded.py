"""The records that Zotero, Mendeley and EndNote leave whole in a Word file's field codes."""

import json
import logging
import re
from collections.abc import Iterable, Iterator
from xml.etree import ElementTree

from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.engine.text.passages import Passage
from elcrf_allennlp.references.fields.variables import people_in
from elcrf_allennlp.references.libraries.items import Item, record_of
from elcrf_allennlp.references.shapes import Record

logger = logging.getLogger(__name__)

_ROLES = ("author", "editor", "translator")
_ENDNOTE_PATHS = {
    "title": "titles/title",
    "container-title": "titles/secondary-title",
    "collection-title": "titles/tertiary-title",
    "volume": "volume",
    "issue": "number",
    "page": "pages",
    "issued": "dates/year",
    "publisher": "publisher",
    "publisher-place": "pub-location",
    "edition": "edition",
    "ISBN": "isbn",
    "genre": "work-type",
    "DOI": "electronic-resource-num",
    "URL": "urls//url",
}
_ENDNOTE_PEOPLE = {
    "author": "authors",
    "editor": "secondary-authors",
    "tertiary": "tertiary-authors",
}
_ENDNOTE_TYPES = {
    "Journal Article": "article-journal",
    "Book": "book",
    "Edited Book": "book",
    "Book Section": "chapter",
    "Thesis": "thesis",
    "Report": "report",
    "Web Page": "webpage",
    "Conference Paper": "paper-conference",
    "Conference Proceedings": "paper-conference",
}
# By type, the fields that mean something else there. One with no name is not kept: a book's pages
# are their number, and an article's edition is the day on which it appeared online.
_OF_WHOLE_WORKS = {"container-title": "collection-title", "editor": "", "page": "", "issue": ""}
_ENDNOTE_MEANINGS = {
    "Journal Article": {"ISBN": "ISSN", "edition": "", "genre": ""},
    "Book": _OF_WHOLE_WORKS | {"tertiary": "editor"},
    "Edited Book": _OF_WHOLE_WORKS | {"author": "editor"},
    "Book Section": {"issue": ""},
    "Thesis": _OF_WHOLE_WORKS | {"container-title": "", "volume": "genre"},
    "Report": _OF_WHOLE_WORKS | {"ISBN": "number"},
    "Web Page": {"volume": "", "issue": "", "edition": ""},
}


def with_embedded_records(lines: list[Line], passages: Iterable[Passage]) -> Iterator[Passage]:
    """A reference takes the record whose title, and whose first author or year, it holds. A record
    that no reference takes is a result of its own, at the line that first cites it."""
    cited = {_identity(record): (record, line) for line in lines[::-1] for record in _records(line)}
    unused = dict.fromkeys(reversed(cited))
    for passage in passages:
        text = _letters(passage.text) if cited and not passage.left_out else ""
        fitting = [key for key in cited if text and key[0] in text]
        fitting = [key for key in fitting if any(part and part in text for part in key[1:])]
        if fitting:
            best = max(fitting, key=lambda key: sum(len(part) for part in key if part in text))
            unused.pop(best, None)
            passage = passage._replace(known=cited[best][0])
        yield passage
    for record, line in map(cited.__getitem__, unused):
        yield Passage(line.path, line.number, record["title"], known=record)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text).lower()


def _identity(record: Record) -> tuple[str, str, str]:
    first = next((one for role in _ROLES for one in people_in(record, role)), {})
    year = record["issued"]["date-parts"][0][0] if "issued" in record else ""
    return _letters(record["title"]), _letters(next(iter(first.values()), "")), str(year)


def _records(line: Line) -> Iterator[Record]:
    for code in line.codes:
        try:
            items = list(_of_endnote(code) if "<EndNote>" in code else _of_csl(code))
            records = [{"type": "document"} | record_of(item) for item in items]
        except (ValueError, TypeError, KeyError, AttributeError, ElementTree.ParseError):
            logger.warning(
                "%s: a citation's field code is damaged, so its text is read", line.where
            )
            continue
        yield from (record for record in records if _letters(record.get("title", "")))


def _of_csl(code: str) -> Iterator[Item]:
    if "citationItems" in code:
        citation, _ = json.JSONDecoder(strict=False).raw_decode(code[code.index("{") :])
        yield from (item["itemData"] for item in citation["citationItems"] if "itemData" in item)


def _of_endnote(code: str) -> Iterator[Item]:
    xml = code[code.index("<EndNote>") : code.rindex("</EndNote>")] + "</EndNote>"
    return map(_endnote_item, ElementTree.fromstring(xml).iter("record"))


def _endnote_item(record: ElementTree.Element) -> Item:
    def texts(path: str) -> list[str]:
        return ["".join(element.itertext()) for element in record.iterfind(path)]

    fields: Item = {name: texts(path) for name, path in _ENDNOTE_PATHS.items()}
    for role, path in _ENDNOTE_PEOPLE.items():
        fields[role] = list(map(_endnote_name, texts(f"contributors/{path}/author")))
    kind = next((one.get("name", "") for one in record.iterfind("ref-type")), "")
    meanings = _ENDNOTE_MEANINGS.get(kind, {})
    item = {meanings.get(name, name): value for name, value in fields.items() if value}
    return item | {"type": _ENDNOTE_TYPES.get(kind, "document")}


def _endnote_name(text: str) -> dict[str, str]:
    """EndNote marks an organisation by a comma at its end, or a doubled one within."""
    if text.endswith(",") or ",," in text:
        return {"literal": text.rstrip(",").replace(",,", ",")}
    family, comma, given = text.partition(",")
    given, _, family = (given, "", family) if comma else text.rpartition(" ")
    return {"family": family, "given": given}
