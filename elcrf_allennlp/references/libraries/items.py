"""Another program's CSL-JSON, which may be loose in many ways, as a record like ours."""

import html
import re
from collections.abc import Mapping
from html.entities import html5
from itertools import takewhile
from typing import Any

from elcrf_allennlp.references.fields import dates, identifiers, locators
from elcrf_allennlp.references.fields.variables import DATES, OF_AN_EXPORT, ORDER, ROLES, in_order
from elcrf_allennlp.references.shapes import Name, Record

Item = dict[str, Any]
# Only those of typesetting, since a title may hold a bare `<` and `>`.
_STYLES = "i|b|u|em|strong|italic|bold|sub|sup|inf|sc|scp|tt|ovl|span|font|a|title|mi|mo|mn"
_ATTRIBUTES = r"""(?: [\w:-]+=(?:"[^"<>]*"|'[^'<>]*'))* ?/?"""
_TAG = re.compile(rf"(?i)</?(?:{_STYLES}|[a-z]+:[\w-]+|(p|br|div|h\d)){_ATTRIBUTES}>")
_ENTITY = re.compile(r"&#?\w+;")  # with its semicolon, unlike the `&sect` of a link's `&section=`
_SMALL_NUMBER = re.compile("[0-9]{1,4}")
_NOT_OF_THE_WORK = ("id", "citation-number", "year-suffix", "note", "source", *OF_AN_EXPORT)


def text_of(value: object) -> str:
    """Of a string, a number, or the first of a list, less any tags."""
    while isinstance(value, list):
        value = value[0] if value else ""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, str | int):
        return ""
    text = _ENTITY.sub(lambda entity: _character(entity[0]), str(value))
    return " ".join(_TAG.sub(lambda tag: " " * bool(tag[1]), text).replace("\0", "").split())


def _character(entity: str) -> str:
    return html.unescape(entity) if entity[1] == "#" else html5.get(entity[1:], entity)


def key_of(item: Mapping[str, object]) -> str:
    return text_of(item.get("citation-key") or item.get("id"))


def record_of(item: Mapping[str, object]) -> Record:
    """Only what our writers take, in the shapes that they take."""
    values = {name: _value(name, item[name]) for name in ORDER if name in item}
    return in_order({k: v for k, v in values.items() if v and k not in _NOT_OF_THE_WORK})


def _value(name: str, given: object) -> object:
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


def _person(given: object) -> Name:
    person = given if isinstance(given, dict) else {"literal": given}

    def joined(*keys: str) -> str:
        return " ".join(filter(None, (text_of(person.get(key)) for key in keys)))

    family = joined("non-dropping-particle", "family")
    if not family:
        whole = joined("literal") or joined("name") or joined("given")
        return {"literal": whole} if whole else {}
    parts = {"given": joined("given", "dropping-particle"), "suffix": joined("suffix")}
    return {"family": family} | {key: text for key, text in parts.items() if text}


def date_of(date: object) -> list[int]:
    date = date if isinstance(date, dict) else {"raw": date}
    given = date.get("date-parts")
    first = given[0] if isinstance(given, list) and given and isinstance(given[0], list) else []
    numbers = [int(part) for part in takewhile(_SMALL_NUMBER.fullmatch, map(text_of, first[:3]))]
    if numbers and numbers[0]:
        return list(dates.real(*numbers))
    return list(dates.date_parts(text_of(date.get("raw") or date.get("literal") or first)))
