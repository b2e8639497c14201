"""A database's export as input: each entry whole, beside our reading of it."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from elcrf_allennlp.engine.task import Layout
from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.engine.text.passages import Passage
from elcrf_allennlp.references.fields.variables import creators, year_in
from elcrf_allennlp.references.libraries.field_names import TABLE
from elcrf_allennlp.references.libraries.reading import NO_FIELD, readings
from elcrf_allennlp.references.libraries.recognising import format_of
from elcrf_allennlp.references.shapes import Record

_NAMED = 3  # people in a record's text
_LONGEST_TITLE = 2000  # characters of it in that text


def of_export(head: Sequence[Line]) -> Layout | None:
    format = format_of(head)
    return partial(_passages, format=format) if format else None


def _passages(given: Iterable[Line], format: str) -> Iterator[Passage]:
    lines = list(given)
    name, count = lines[0].path, 0
    if format != TABLE:  # there such a line fails with its row
        yield from (Passage(name, line.number, "", line.problem) for line in lines if line.problem)
    for entry, (record, shortened) in readings(lines, format, name):
        count += not entry.stray
        if entry.stray:
            yield Passage(name, entry.line, entry.stray, left_out="it is in no entry")
        elif entry.problem:
            cause = "the entry has no known field" if entry.problem == NO_FIELD else entry.problem
            yield Passage(name, entry.line, "", f"{cause} (entry {count})")
        else:
            about: dict[str, object] = {"imported": True, "entry": count}
            about |= {"original_format": format, "original": entry.original}
            about |= {"et_al": shortened} if shortened else {}
            record = {"type": "document"} | record
            yield Passage(name, entry.line, _text(record), known=record, about=about)


def _text(record: Record) -> str:
    people = creators(record)
    who = "; ".join(", ".join(name.values()) for name in people[:_NAMED])
    who += " et al" * (len(people) > _NAMED)
    who += f" ({year_in(record)})" if "issued" in record else ""
    where = ", ".join(record[key] for key in ("container-title", "volume", "page") if key in record)
    title = record.get("title", "")[:_LONGEST_TITLE].rstrip(".")
    parts = who.strip(), title, where, record.get("publisher"), record.get("DOI")
    return ". ".join(filter(None, parts)) or str(record.get("PMID") or record.get("URL") or "?")
