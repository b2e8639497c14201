"""An imported table's cells. Each stays as it stood, unless a person edits its value."""

from collections.abc import Iterable

from elcrf_allennlp.references.fields.locators import first_and_last
from elcrf_allennlp.references.libraries import habits
from elcrf_allennlp.references.libraries.entries import original_in
from elcrf_allennlp.references.libraries.field_names import TABLE, fields_of
from elcrf_allennlp.references.shapes import Reference
from elcrf_allennlp.references.writers.report import flat

# The columns that hold a part of a variable, or hold it under another name.
_PARTS = {
    "issued": ("date", "year", "month", "day"),
    "page": ("last page", "article number"),
    "title": ("subtitle",),
    "author": ("body",),
}
_SOMETIMES = {"container-title": "source", "issue": "number", "type": "genre"}


def with_edited_cells(one: Reference, edited: Iterable[str]) -> Reference:
    """Its `original` has the new value of each `edited` variable, in place of the old."""
    if not (original := original_in(one, TABLE)):
        return one
    cells, before = dict(original), dict(habits.read(original, TABLE).record)
    fields = {heading: dict(fields_of(heading, TABLE)) for heading in cells}
    has_last_page = any("last page" in own for own in fields.values())
    for name in (name for name in edited if one["record"].get(name) != before.get(name)):
        new = _by_field(name, flat(one["record"].get(name, "")), has_last_page)
        for heading, own in fields.items():
            if _SOMETIMES.get(name) in own and cells[heading] == before.get(name):
                cells[heading] = new[name]
            for field in own.keys() & new.keys():
                cells[heading] = new[field]
    return one | {"original_format": TABLE, "original": list(map(list, cells.items()))}


def _by_field(name: str, text: str, has_last_page: bool) -> dict[str, str]:
    """What the columns of one variable now hold."""
    found = dict.fromkeys(_PARTS.get(name, ()), "") | {name: text}
    if name == "issued":
        found |= dict(zip(("year", "month", "day"), text.split("-"), strict=False), date=text)
    if name == "page" and has_last_page:
        found["page"], found["last page"] = first_and_last(text)
    return found
