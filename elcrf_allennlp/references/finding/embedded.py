"""The records that Zotero, Mendeley and EndNote leave whole in a Word file's field codes."""

import json
import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from xml.etree import ElementTree

from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.engine.text.passages import Passage

logger = logging.getLogger(__name__)

Record = dict[str, Any]
_TEXTS = """type title container-title collection-title volume issue page publisher publisher-place
    edition version authority status genre number ISBN ISSN PMID PMCID DOI URL"""
_ROLES, _DATES = ("author", "editor", "translator"), ("issued", "accessed", "original-date")
_ENDNOTE_PATHS = {
    **{"title": "titles/title", "container-title": "titles/secondary-title", "volume": "volume"},
    **{"issue": "number", "page": "pages", "publisher": "publisher", "edition": "edition"},
    **{"publisher-place": "pub-location", "DOI": "electronic-resource-num", "URL": "urls//url"},
}
_ENDNOTE_TYPES = {
    **{"Journal Article": "article-journal", "Book": "book", "Edited Book": "book"},
    **{"Book Section": "chapter", "Thesis": "thesis", "Report": "report", "Web Page": "webpage"},
    **dict.fromkeys(("Conference Paper", "Conference Proceedings"), "paper-conference"),
}
_STYLING = re.compile(r"</?(?:i|b|sub|sup|span|sc)\b[^<>]*>")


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
    first: Record = next((record[role][0] for role in _ROLES if role in record), {})
    year = record["issued"]["date-parts"][0][0] if "issued" in record else ""
    return _letters(record["title"]), _letters(next(iter(first.values()), "")), str(year)


def _records(line: Line) -> Iterator[Record]:
    for code in line.codes:
        try:
            items = list(_of_endnote(code) if "<EndNote>" in code else _of_csl(code))
            records = [_checked(item) for item in items]
        except (ValueError, TypeError, KeyError, AttributeError, ElementTree.ParseError):
            logger.warning(
                "%s: a citation's field code is damaged, so its text is read", line.where
            )
            continue
        yield from (record for record in records if _letters(record.get("title", "")))


def _of_csl(code: str) -> Iterator[Mapping[str, Any]]:
    if "citationItems" in code:
        citation, _ = json.JSONDecoder(strict=False).raw_decode(code[code.index("{") :])
        yield from (item["itemData"] for item in citation["citationItems"] if "itemData" in item)


def _of_endnote(code: str) -> Iterator[Record]:
    xml = code[code.index("<EndNote>") : code.rindex("</EndNote>")] + "</EndNote>"
    for record in ElementTree.fromstring(xml).iter("record"):

        def texts(path: str, record: Any = record) -> list[str]:
            return ["".join(element.itertext()) for element in record.iterfind(path)]

        item: Record = {key: texts(path)[0] for key, path in _ENDNOTE_PATHS.items() if texts(path)}
        for kind in record.iterfind("ref-type"):
            item["type"] = _ENDNOTE_TYPES.get(kind.get("name", ""), "document")
        for role, path in (("author", "authors"), ("editor", "secondary-authors")):
            item[role] = list(map(_endnote_name, texts(f"contributors/{path}/author")))
        yield item | {"issued": {"raw": " ".join(texts("dates/year"))}}


def _endnote_name(text: str) -> dict[str, str]:
    """EndNote marks an organisation by a comma at its end, or a doubled one within."""
    if text.endswith(",") or ",," in text:
        return {"literal": text.rstrip(",").replace(",,", ",")}
    family, comma, given = text.partition(",")
    given, _, family = (given, "", family) if comma else text.rpartition(" ")
    return {"family": family, "given": given}


def _checked(item: Mapping[str, Any]) -> Record:
    """Only what our writers take, in the shapes that they take."""
    record: Record = {"type": "document"}
    for key in _TEXTS.split():
        record |= {key: text} if (text := _plain(item.get(key))) else {}
    for role in _ROLES:
        people = list(filter(None, map(_name, item.get(role) or ())))
        record |= {role: people} if people else {}
    for key in _DATES:
        date = _date(item.get(key) or {})
        record |= {key: {"date-parts": [date]}} if date else {}
    return record | ({"page": record["page"].replace("–", "-")} if "page" in record else {})


def _plain(value: Any) -> str:
    text = str(value) if isinstance(value, str | int) else ""
    return " ".join(_STYLING.sub("", text).replace("\0", "").split())


def _name(person: Mapping[str, Any]) -> dict[str, str]:
    def joined(*keys: str) -> str:
        return " ".join(filter(None, (_plain(person.get(key)) for key in keys)))

    family, given = joined("non-dropping-particle", "family"), joined("given", "dropping-particle")
    if literal := joined("literal") or ("" if given and family else family or given):
        return {"literal": literal}
    parts = {"family": family, "given": given, "suffix": joined("suffix")}
    return {key: text for key, text in parts.items() if text}


def _date(date: Mapping[str, Any]) -> list[int]:
    given = (date.get("date-parts") or [[]])[0]
    parts = [int(part) for part in given[:3] if str(part).isdecimal()]
    parts = parts or list(
        map(int, re.findall(r"\d{4}", str(date.get("raw", date.get("literal"))))[:1])
    )
    return parts if len(parts) < 2 or 1 <= parts[1] <= 12 else parts[:1]
