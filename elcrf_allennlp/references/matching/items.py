"""Another program's CSL-JSON, which may be loose in many ways, as a record like ours."""

import html
import re
from collections.abc import Mapping
from typing import Any

from elcrf_allennlp.references.fields import dates, identifiers, locators
from elcrf_allennlp.references.fields.variables import DATES, ORDER, ROLES, Record

_TAG = re.compile(r"</?[a-zA-Z][\w:.-]*(?: [^<>]*)?/?>")
_PARTICLES = ("dropping-particle", "non-dropping-particle", "family")
_NOT_OF_THE_WORK = ("id", "citation-number", "year-suffix", "accessed", "note", "source")


def text_of(value: Any) -> str:
    """Of a string, a number, or the first of a list, less any tags."""
    while isinstance(value, list):
        value = value[0] if value else ""
    value = int(value) if isinstance(value, float) and value.is_integer() else value
    is_text = isinstance(value, str | int) and not isinstance(value, bool)
    return " ".join(_TAG.sub("", html.unescape(str(value))).split()) if is_text else ""


def record_of(item: Mapping[str, Any]) -> Record:
    record: Record = {}
    for name in (name for name in ORDER if name in item and name not in _NOT_OF_THE_WORK):
        if name in ROLES:
            people = item[name] if isinstance(item[name], list) else [item[name]]
            value: Any = list(filter(None, map(_person, people)))
        elif name in DATES:
            value = (parts := date_of(item[name])) and {"date-parts": [parts]}
        else:
            value = text_of(item[name])
        record.update({name: value} if value else {})
    if "page" in record:
        record["page"] = locators.number(record["page"])
    if "DOI" in record:
        record["DOI"] = identifiers.identifiers(record["DOI"]).get("DOI", record["DOI"])
    return record


def _person(person: Any) -> dict[str, str]:
    person = person if isinstance(person, dict) else {"literal": person}
    parts = {name: text_of(value) for name, value in person.items()}
    if family := " ".join(filter(None, map(parts.get, _PARTICLES))):
        return {"family": family} | {k: parts[k] for k in ("given", "suffix") if parts.get(k)}
    whole = parts.get("literal") or parts.get("name") or parts.get("given")
    return {"literal": whole} if whole else {}


def date_of(date: Any) -> list[int]:
    date = date if isinstance(date, dict) else {"raw": date}
    given = date.get("date-parts")
    first = given[0] if isinstance(given, list) and given and isinstance(given[0], list) else []
    numeric = "-".join(text_of(part).zfill(2) for part in first[:3])
    worded = text_of(date.get("raw") or date.get("literal"))
    return list(dates.date_parts(numeric) or dates.date_parts(worded))
