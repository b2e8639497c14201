"""Another program's CSL-JSON, which may be loose in many ways, as a record like ours."""

import html
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from elcrf_allennlp.references.fields import dates, identifiers, locators
from elcrf_allennlp.references.fields.variables import DATES, OF_AN_EXPORT, ORDER, ROLES, Record

Item = dict[str, Any]
_TAG = re.compile(r"</?[a-zA-Z][\w:.-]*(?: [^<>]*)?/?>")
_NOT_OF_THE_WORK = ("id", "citation-number", "year-suffix", "note", "source", *OF_AN_EXPORT)


class Entry(NamedTuple):
    """What a library holds in one place: an item, or why there is none."""

    number: int
    item: Item
    problem: str = ""
    unit: str = "line"  # that the number counts


def text_of(value: Any) -> str:
    """Of a string, a number, or the first of a list, less any tags."""
    while isinstance(value, list):
        value = value[0] if value else ""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, str | int):
        return ""
    return " ".join(_TAG.sub("", html.unescape(str(value))).replace("\0", "").split())


def key_of(item: Mapping[str, Any]) -> str:
    return text_of(item.get("citation-key") or item.get("id"))


def record_of(item: Mapping[str, Any]) -> Record:
    """Only what our writers take, in the shapes that they take."""
    values = {name: _value(name, item[name]) for name in ORDER if name in item}
    return {name: value for name, value in values.items() if value and name not in _NOT_OF_THE_WORK}


def _value(name: str, given: Any) -> Any:
    if name in ROLES:
        people = given if isinstance(given, list) else [given]
        return list(filter(None, map(_person, people)))
    if name in DATES:
        parts = date_of(given)
        return parts and {"date-parts": [parts]}
    text = text_of(given)
    if name == "DOI":
        return identifiers.identifiers(text).get("DOI", text)
    return locators.number(text) if name == "page" else text


def _person(person: Any) -> dict[str, str]:
    person = person if isinstance(person, dict) else {"literal": person}

    def joined(*keys: str) -> str:
        return " ".join(filter(None, (text_of(person.get(key)) for key in keys)))

    family = joined("non-dropping-particle", "family")
    if not family:
        whole = joined("literal") or joined("name") or joined("given")
        return {"literal": whole} if whole else {}
    parts = {"given": joined("given", "dropping-particle"), "suffix": joined("suffix")}
    return {"family": family} | {key: text for key, text in parts.items() if text}


def date_of(date: Any) -> list[int]:
    date = date if isinstance(date, dict) else {"raw": date}
    given = date.get("date-parts")
    first = given[0] if isinstance(given, list) and given and isinstance(given[0], list) else []
    numeric = "-".join(text_of(part).zfill(2) for part in first[:3])
    worded = text_of(date.get("raw") or date.get("literal"))
    return list(dates.date_parts(numeric) or dates.date_parts(worded))
