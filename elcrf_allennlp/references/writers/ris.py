"""A CSL-JSON item in RIS, as Zotero and EndNote read it. What a tag means depends on the type."""

from collections.abc import Container, Mapping

from elcrf_allennlp.references.fields.locators import first_and_last
from elcrf_allennlp.references.fields.variables import DATES
from elcrf_allennlp.references.libraries import habits, people
from elcrf_allennlp.references.libraries.field_names import BEST_IN_RIS, RIS, fields_of, type_named
from elcrf_allennlp.references.shapes import Original, Record
from elcrf_allennlp.references.writers.type_names import iso_date, names_of

Rows = list[tuple[str, str]]
_EXTRA = "M2"  # Zotero keeps its lines, and reads each as a variable's name and value
_TAGS = BEST_IN_RIS | {"issued": "DA", "ISBN": "SN", "annote": "N1", "PMID": _EXTRA}
_PERIODICAL = {"ISSN": "SN", "ISBN": _EXTRA}
_WHOLE = {"collection-title": "T2", "container-title": _EXTRA}
_NUMBERED = {"number": "SN", "ISBN": _EXTRA}
_BY_TYPE = {
    **dict.fromkeys(("JOUR", "MGZN", "NEWS"), _PERIODICAL),
    "BOOK": {**_WHOLE, "editor": "A3", "page": _EXTRA},  # its SP is the number of pages
    "THES": {**_WHOLE, "genre": "M3", "page": _EXTRA},
    "CPAPER": {"container-title": "C3"},
    **dict.fromkeys(("RPRT", "STAND"), {**_WHOLE, **_NUMBERED, "genre": "M3"}),
    "UNPD": {"genre": "M3"},
    "PAT": _NUMBERED,
    **dict.fromkeys(("COMP", "DATA"), {"version": "ET", "edition": _EXTRA}),
    "CASE": {"authority": "PB", "publisher": _EXTRA, "container-title": "A2", "editor": _EXTRA},
}
_LISTS = ("KW", "DB", "AN", "LA")  # a line for each of their values
_CARRIED = ("affiliation", "publication type")  # from an entry in another format
_ALSO = {"issued": ("date",), "page": ("page", "last page"), "author": ("author", "body")}


def ris_entry(
    record: Record,
    key: str,
    shortened: Container[str] = (),
    original: Original | None = None,
    format: str = RIS,
) -> str:
    """`original` is the entry that the record was read from, in that `format`."""
    if original and format == RIS:
        rows = _patched(original, record, key, shortened)
    else:
        if record.get("type") == "article" and "genre" not in record:
            record = {**record, "type": "manuscript", "genre": "Preprint"}
        rows = [*_rows(record, "type", shortened), ("ID", key)]
        rows += [row for name in record if name != "type" for row in _rows(record, name, shortened)]
        rows += _carried(original, format, record) if original else []
    rows.sort(key=lambda row: (row[0] != "TY", row[0] == _EXTRA and not original))
    lines = [line for tag, value in rows for line in f"{tag}  - {value}".split("\n")]
    return "\r\n".join([*lines, "ER  - ", "", ""])


def _patched(original: Original, record: Record, key: str, shortened: Container[str]) -> Rows:
    """Its own rows, and what the record has gained since. Only a value that has changed goes."""
    rows = [(tag, value) for tag, value in original]
    before, was_shortened = habits.read(original, RIS)
    if record.get("id") != before.get("id"):
        rows = [("ID", key), *(row for row in rows if row[0] != "ID")]
    before = {"type": "document"} | before
    if not any(tag == "TY" for tag, _ in rows):
        del before["type"]
    for name in {**record, **before}:
        is_as_long = (name in shortened) == (name in was_shortened)
        if name == "id" or (record.get(name) == before.get(name) and is_as_long):
            continue
        own = new = _rows(record, name, shortened)
        if name == "note" and name in before:  # those of other copies follow its own
            new = [(tag, text.removeprefix(f"{before[name]}; ")) for tag, text in own]
        added = rows + [row for row in new if row not in rows]
        after, is_shortened = habits.read(list(map(list, added)), RIS)
        is_as_long = (name in is_shortened) == (name in shortened)
        is_right = after.get(name) == record.get(name) and is_as_long
        is_kept = is_right and _is_only_more(name, before, record)
        if is_kept or (name not in before and name != "page"):
            rows = added
        else:
            old = _rows(before, name, was_shortened)
            rows = [row for row in rows if not _feeds(row, name, old)] + own
    return rows


def _is_only_more(name: str, before: Record, record: Record) -> bool:
    """Otherwise the old rows must go, since another program may read T1 where we read TI."""
    if name == "issued" and "issued" in before and "issued" in record:
        return iso_date(record["issued"]).startswith(iso_date(before["issued"]))
    return before.get(name) == record.get(name) or _TAGS.get(name) in (*_LISTS, "N1")


def _feeds(row: tuple[str, str], name: str, old: Rows) -> bool:
    tags = {tag for tag, _ in old} - {_EXTRA, "N1"}
    fields = {field for field, _ in fields_of(row[0], RIS)}
    return row in old or row[0] in tags or not fields.isdisjoint(_ALSO.get(name, [name]))


def _carried(original: Original, format: str, record: Record) -> Rows:
    if format == habits.CSL or _BY_TYPE.get(names_of(record).ris, {}).get("genre"):
        return []
    fields = habits.fields_in(original, format)
    return [(_TAGS[field], value) for field in _CARRIED for value in dict.fromkeys(fields[field])]


def _rows(record: Record, name: str, shortened: Container[str]) -> Rows:
    """Those of one variable."""
    kind, value = names_of(record).ris, record[name] if name in record else None  # noqa: SIM401
    if name == "type":
        is_told = value in (None, type_named(kind))
        return [("TY", kind), *([] if is_told else [(_EXTRA, f"type: {value}")])]
    if not value or name in ("id", "citation-number"):
        return []
    if name in DATES:
        date = iso_date(value).replace("-", "/")
        return [(_TAGS[name], date), *[("PY", date.partition("/")[0])] * (name == "issued")]
    tag = _BY_TYPE.get(kind, {}).get(name) or _TAGS.get(name, _EXTRA)
    values = list(map(_person, value)) if isinstance(value, list) else [value]
    values = [" ".join(one.split()) for one in (value.split("; ") if tag in _LISTS else values)]
    rows = [(tag, _extra_line(name, one) if tag == _EXTRA else one) for one in values]
    if tag == "SP":
        rows = list(zip(("SP", "EP"), filter(None, first_and_last(values[0])), strict=False))
        if "-".join(page for _, page in rows) != values[0]:  # as it was printed
            rows.append((_EXTRA, _extra_line(name, values[0])))
    return rows + [("N1", habits.SHORTENED.format(name))] * (name in shortened)


def _extra_line(variable: str, value: str) -> str:
    is_eprint = variable == "number" and value.startswith("arXiv:")
    return value.replace(":", ": ", 1) if is_eprint else f"{variable}: {value}"


def _person(name: Mapping[str, str]) -> str:
    """A comma at the end keeps a name whole."""
    if "given" in name or "suffix" in name:
        parts = (name.get(part, "").replace(",", people.COMMA) for part in ("family", "given"))
        return ", ".join([*parts, *filter(None, [name.get("suffix")])])
    whole = (name.get("literal") or name["family"]).replace(",", people.COMMA)
    return whole if people.person(whole) == name else f"{whole},"
