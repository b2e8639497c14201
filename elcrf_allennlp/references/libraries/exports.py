"""A database's export as input: each record as it stands, with what a review needs of it."""

from collections.abc import Iterable, Iterator

from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.engine.text.passages import Passage
from elcrf_allennlp.references.fields.variables import OF_AN_EXPORT, Record
from elcrf_allennlp.references.libraries.items import key_of, record_of, text_of
from elcrf_allennlp.references.libraries.reading import entries_of

_NAMED = 3  # people in a record's text


def export_passages(given: Iterable[Line]) -> Iterator[Passage]:
    lines = list(given)
    name = lines[0].path
    yield from (Passage(name, line.number, "", line.problem) for line in lines if line.problem)
    for number, item, problem, _ in entries_of(lines, name):
        record = record_of(item)
        if problem or record.keys() <= {"type"}:
            yield Passage(name, number, "", problem or "the entry has no known field")
            continue
        beside = {key: text_of(item.get(key)) for key in (*OF_AN_EXPORT, "note")}
        beside["id"] = key_of(item)
        record = {"type": "document"} | record | {key: text for key, text in beside.items() if text}
        yield Passage(name, number, _text(record), known=record, about={"imported": True})


def _text(record: Record) -> str:
    people = record.get("author") or record.get("editor") or []
    who = "; ".join(", ".join(name.values()) for name in people[:_NAMED])
    who += " et al" * (len(people) > _NAMED)
    who += f" ({record['issued']['date-parts'][0][0]})" if "issued" in record else ""
    where = ", ".join(record[key] for key in ("container-title", "volume", "page") if key in record)
    parts = who.strip(), record.get("title"), where, record.get("publisher"), record.get("DOI")
    return ". ".join(filter(None, parts)) or str(record.get("PMID") or record.get("URL") or "?")
