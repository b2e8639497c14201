"""Tells the format of an export or a library, and divides it into entries."""

import json
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.references.fields.variables import OF_AN_EXPORT, in_order
from elcrf_allennlp.references.libraries import bibtex, tagged
from elcrf_allennlp.references.libraries.entries import Entry
from elcrf_allennlp.references.libraries.field_names import BIBTEX, CSL, ENDNOTE, TABLE
from elcrf_allennlp.references.libraries.habits import Reading, read
from elcrf_allennlp.references.libraries.recognising import format_of, header_in
from elcrf_allennlp.references.shapes import Original, Record
from elcrf_allennlp.sources.tables import cell_rows

if TYPE_CHECKING:
    from lxml.etree import _Element

logger = logging.getLogger(__name__)

NO_FIELD = "it has no known field"
_NOT_LENT = (*OF_AN_EXPORT, "note", "source", "year-suffix")  # by a library, to a reference
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]|&#(?:x0*[BC]|1[12]);")  # EndNote writes them
_SPACE = re.compile(r"\s*")


def library_records(given: Iterable[Line], name: str) -> list[Record]:
    """Each has the library's key as its `id`, if it has one. An entry that can't be read is
    reported, and the rest are used."""
    lines, records, problems = list(given), [], []
    is_json = next((line.text.lstrip()[0] in "[{" for line in lines if line.text.strip()), False)
    format = format_of(lines, len(lines)) or (CSL if is_json else BIBTEX)
    for entry, (record, _) in readings(lines, format, name):
        if entry.problem:
            unit = "item" if format == CSL else "line"
            problems.append(InputError(entry.problem, f"{name}, {unit} {entry.line}"))
        elif record:
            records.append(in_order({k: v for k, v in record.items() if k not in _NOT_LENT}))
    if not records:
        cause = "it holds no entry in a format that we read, such as BibTeX, RIS or CSL-JSON"
        raise (problems or [InputError(cause, f"{name}, line 1")])[0]
    for error in problems:
        logger.warning("%s: an entry is passed over: %s", error.where, error.cause)
    return records


def readings(lines: Sequence[Line], format: str, name: str) -> Iterator[tuple[Entry, Reading]]:
    for entry in _entries(lines, format, name):
        reading = read(entry.original, format, entry.parent) if entry.original else Reading({}, [])
        if reading.record.keys() <= {"type", "id", "archive"} and not entry.stray:
            entry = entry._replace(problem=entry.problem or NO_FIELD)
        yield entry, reading


def _entries(lines: Sequence[Line], format: str, name: str) -> Iterator[Entry]:
    if format == TABLE:
        return _of_table(lines)
    texts = [line.text for line in lines]
    if format == BIBTEX:
        return bibtex.entries("\n".join(texts))
    if format in (CSL, ENDNOTE):
        return (_of_json if format == CSL else _of_endnote)("\n".join(texts), name)
    return tagged.entries(texts, format)


def _of_table(lines: Sequence[Line]) -> Iterator[Entry]:
    header = header_in(lines)
    assert header
    above, rows = lines[: header.line - 1], cell_rows(iter(lines[header.line :]), header)
    yield from (Entry(line.number, [], stray=line.text) for line in above if not line.is_blank)
    for line, cells in rows:
        cells = [cell.strip() for cell in cells]
        if line.problem or (any(cells) and cells != header.names):  # files may have been joined
            pairs = zip(header.names, cells, strict=False)
            yield Entry(line.number, [[name, cell] for name, cell in pairs], line.problem)


def _of_json(text: str, name: str) -> Iterator[Entry]:
    """A list, a list under `items`, or one item after another."""
    items: list[object] = []
    position = len(text) - len(text.lstrip())
    try:
        while position < len(text):
            found, position = json.JSONDecoder().raw_decode(text, position)
            found = found.get("items", found) if isinstance(found, dict) else found
            items += found if isinstance(found, list) else [found]
            position = _SPACE.match(text, position).end()  # type: ignore[union-attr]
    except json.JSONDecodeError as error:
        where = f"{name}, line {error.lineno}"
        raise InputError(f"this is not JSON ({error.msg})", where) from None
    except RecursionError:
        raise InputError("this JSON is nested too deeply", f"{name}, line 1") from None
    for number, item in enumerate(items, 1):
        if isinstance(item, dict):
            yield Entry(number, list(map(list, item.items())))
        else:
            yield Entry(number, [], "this is no CSL-JSON item")


def _of_endnote(text: str, name: str) -> Iterator[Entry]:
    from lxml import etree

    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, remove_comments=True)
    try:
        root = etree.fromstring(_NOT_XML.sub(" ", text).lstrip().encode(), parser)
    except etree.XMLSyntaxError as error:
        cause = f"this is XML, but it is damaged or cut short ({error.msg})"
        raise InputError(cause, f"{name}, line {error.lineno}") from None
    etree.strip_tags(root, "style")
    for record in root.iter("record"):
        yield Entry(record.sourceline, _leaves(record, ""))


def _leaves(element: "_Element", path: str) -> Original:
    """Each value under its path, such as `titles/title`."""
    found = []
    for child in element.iterchildren("*"):
        if child.find("*") is not None:
            found += _leaves(child, f"{path}{child.tag}/")
        elif value := child.get("name") if child.tag == "ref-type" else "".join(child.itertext()):
            found.append([path + child.tag, "\n".join(value.strip().splitlines())])
    return found
