"""The records that Zotero, Mendeley and EndNote leave whole in a Word file's field codes."""

import json
import logging
from collections.abc import Iterable, Iterator, Mapping

from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.engine.text.passages import Passage
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.references.fields.text import letters_in
from elcrf_allennlp.references.fields.variables import ROLES, people_in, year_in
from elcrf_allennlp.references.libraries.field_names import ENDNOTE
from elcrf_allennlp.references.libraries.items import record_of
from elcrf_allennlp.references.libraries.reading import readings
from elcrf_allennlp.references.shapes import Record

logger = logging.getLogger(__name__)


def with_embedded_records(lines: list[Line], passages: Iterable[Passage]) -> Iterator[Passage]:
    """A reference takes the record whose title, and whose first author or year, it holds. A record
    that no reference takes is a result of its own, at the line that first cites it."""
    cited = {_identity(record): (record, line) for line in lines[::-1] for record in _records(line)}
    unused = dict.fromkeys(reversed(cited))
    for passage in passages:
        text = letters_in(passage.text) if cited and not passage.left_out else ""
        fitting = [key for key in cited if text and key[0] in text]
        fitting = [key for key in fitting if any(part and part in text for part in key[1:])]
        if fitting:
            best = max(fitting, key=lambda key: sum(len(part) for part in key if part in text))
            unused.pop(best, None)
            passage = passage._replace(known=cited[best][0])
        yield passage
    for record, line in map(cited.__getitem__, unused):
        yield Passage(line.path, line.number, record["title"], known=record)


def _identity(record: Record) -> tuple[str, str, str]:
    names = (part for role in ROLES for one in people_in(record, role) for part in one.values())
    return letters_in(record["title"]), letters_in(next(names, "")), year_in(record)


def _records(line: Line) -> Iterator[Record]:
    for code in line.codes:
        try:
            records = [{"type": "document"} | record_of(item) for item in _items(code, line)]
        except (InputError, ValueError, TypeError, KeyError, AttributeError):
            logger.warning(
                "%s: a citation's field code is damaged, so its text is read", line.where
            )
            continue
        yield from (record for record in records if letters_in(record.get("title", "")))


def _items(code: str, line: Line) -> Iterator[Mapping[str, object]]:
    if "<EndNote>" in code:
        xml = code[code.index("<EndNote>") : code.rindex("</EndNote>")] + "</EndNote>"
        found = readings([line._replace(text=xml)], ENDNOTE, line.path)
        yield from (reading.record for _, reading in found)
    elif "citationItems" in code:
        citation, _ = json.JSONDecoder(strict=False).raw_decode(code[code.index("{") :])
        yield from (item["itemData"] for item in citation["citationItems"] if "itemData" in item)
