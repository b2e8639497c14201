"""What a person typed into a reference's record, tidied as a parsed value is."""

import re
import unicodedata
from collections.abc import Mapping

from elcrf_allennlp.references.fields import dates, identifiers, locators
from elcrf_allennlp.references.fields.variables import DATES, in_order
from elcrf_allennlp.references.shapes import Name, Reference
from elcrf_allennlp.web.shapes import Typed

_ISO_DATE = re.compile(r"\d{3,4}(?:-\d\d?){0,2}")
_IDENTIFIERS = ("DOI", "ISBN", "ISSN", "PMID", "PMCID")
_TIDIERS = dict.fromkeys(("page", "volume", "issue"), locators.number)


def is_refused(name: str, typed: Typed) -> bool:
    """Only a date can be. Its text stays in the box, and the record is as it was before."""
    return bool(typed["value"]) and not _value(name, typed["value"])


def with_typed(one: Reference, typed: Mapping[str, Typed]) -> Reference:
    """An empty value takes its variable out. `typed` lists the variables."""
    values = {}
    for name, own in typed.items():
        if not is_refused(name, own):
            values[name] = _value(name, own["value"])
        elif "earlier" in own:
            values[name] = _value(name, own["earlier"])
    if not values:
        return one
    found = with_values(one, values, [name for name in values if typed[name].get("et_al")])
    if not one["is_reference"]:
        found.pop("warning", None)
    return found | {"is_reference": True, "typed": list(values)}


def with_values(one: Reference, values: Mapping[str, object], shortened: list[str]) -> Reference:
    """`shortened` are those of the values that end in "et al."."""
    gone = {name for name in values if not values[name]}
    record = {k: v for k, v in {**one["record"], **values}.items() if k not in gone}
    sure = {
        k: v for k, v in (one["confidence"] | dict.fromkeys(values, 1.0)).items() if k in record
    }
    found = one | {"record": in_order(record), "confidence": sure}
    roles = {*found.pop("et_al", ())} - {*values} | {*shortened} - gone
    return found | {"et_al": sorted(roles)} if roles else found


def _value(name: str, typed: str | list[Name] | None) -> object:
    if isinstance(typed, list):
        return list(map(_person, typed))
    text = _plain(typed or "")
    if name in DATES:
        parts = _date(text)
        return parts and {"date-parts": [list(parts)]}
    if name in _IDENTIFIERS:
        return identifiers.identifiers(f"{name} {text}").get(name, text)
    return _TIDIERS.get(name, str)(text) or text


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))


def _person(typed: Name) -> Name:
    """A name of one part is a family name."""
    name = {part: _plain(text) for part, text in typed.items()}
    return name if name.keys() & {"family", "literal"} else {"family": " ".join(name.values())}


def _date(text: str) -> tuple[int, ...]:
    """Each of its numbers must be used, so that a slip is not passed over."""
    numbers = tuple(map(int, re.findall(r"\d{1,9}", text)))
    parts = dates.real(*numbers) if _ISO_DATE.fullmatch(text) else dates.date_parts(text)
    return parts if set(numbers) <= set(parts) and len(numbers) <= len(parts) else ()
