"""The cells of an imported table's row. Each stays as it stood, unless its value was edited."""

from collections.abc import Mapping
from typing import cast

from elcrf_allennlp.references.fields.locators import first_and_last
from elcrf_allennlp.references.libraries import habits
from elcrf_allennlp.references.libraries.entries import original_in
from elcrf_allennlp.references.libraries.field_names import TABLE, fields_of
from elcrf_allennlp.references.shapes import Reference
from elcrf_allennlp.references.writers.report import flat

_GATHERED = ("keyword", "archive", "archive_location", "note")  # a merge adds to these
# The columns that hold a part of a variable, or hold it under another name.
_PARTS = {
    "issued": ("date", "year", "month", "day"),
    "page": ("last page", "article number"),
    "title": ("subtitle",),
    "author": ("body",),
}
_SOMETIMES = {"container-title": "source", "issue": "number", "type": "genre"}


def export_cells(one: Reference) -> dict[str, str]:
    """By heading."""
    if not (original := original_in(one, TABLE)):
        return {}
    cells, before = dict(original), dict(habits.read(original, TABLE).record)
    fields = {heading: dict(fields_of(heading, TABLE)) for heading in cells}
    has_last_page = any("last page" in own for own in fields.values())
    for name in (name for name in before if _is_edited(one, name, before)):
        new = _by_field(name, flat(one["record"].get(name, "")), has_last_page)
        for heading, own in fields.items():
            if _SOMETIMES.get(name) in own and cells[heading] == before[name]:
                cells[heading] = new[name]
            for field in own.keys() & new.keys():
                cells[heading] = new[field]
    return cells


def _is_edited(one: Reference, name: str, before: Mapping[str, object]) -> bool:
    """A value that a merge took from other mentions is no edit."""
    value, sources = one["record"].get(name), one.get("sources", ())
    if name == "id" or value == before[name]:
        return False
    if name in one.get("typed", ()) or len(sources) < 2:
        return True
    if name in _GATHERED or not all(source.get("imported") for source in sources):
        return False
    entries = (cast(Reference, mention) for mention in (one, *sources) if "original" in mention)
    read = (habits.read(entry["original"], entry["original_format"]) for entry in entries)
    return all(record.get(name) != value for record, _ in read)


def _by_field(name: str, text: str, has_last_page: bool) -> dict[str, str]:
    """What the columns of one variable now hold."""
    found = dict.fromkeys(_PARTS.get(name, ()), "") | {name: text}
    if name == "issued":
        found |= dict(zip(("year", "month", "day"), text.split("-"), strict=False), date=text)
    if name == "page" and has_last_page:
        found["page"], found["last page"] = first_and_last(text)
    return found
