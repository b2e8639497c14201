"""A field's value, without the marks and words that its citation style put around it."""

import re
import unicodedata
from functools import cache

_PAIRS = dict(zip("([{“‘«„\"'`", ")]}”’»“\"''", strict=True))
_QUOTES = '"“”«»„'
_MARKS = " ,;:"
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_ABBREVIATION = re.compile(r"(\b[^\W\d]\.|\b(?:Inc|Ltd|Co|Jr|Sr|etc|al)\.)$")
_NUMBER_WORDS = (
    r"vol(?:ume)?s?|[vs](?=\.)|band|bd|tome|n[or]s?|n°|num(?:ber)?|issue|heft|pp?|pages?|of"
)
_DASH = re.compile(r"\s*[-‐‑‒–—−]+\s*")
_LOOSE_SPACE = re.compile(r" (?:(?<=[(\[] )|(?=[.,;:)\]](?: |$)))")


def normal(text: str) -> str:
    text = " ".join(unicodedata.normalize("NFC", text).replace("\u200b", "").split())
    return _LOOSE_SPACE.sub("", text)


def trimmed(text: str, abbreviated: bool = False) -> str:
    """Drops marks at the ends, quotes or brackets around the whole, and any without a partner.

    A final full stop stays if it ends an initial, or the last of several `abbreviated` words.
    """
    if not text or (text.isascii() and text.isalnum()):
        return text
    text, before = normal(text), None
    while text and text != before:
        before, text = text, text.strip(_MARKS).lstrip(".")
        stays = (text.endswith(".") and _ABBREVIATION.search(text[-5:])) or (
            abbreviated and ". " in text[:-1] and text[-2].isalpha()
        )
        text = _unwrapped(text if stays else text.rstrip("."))
    return text


def _unwrapped(text: str) -> str:
    first, last = text[:1], text[-1:]
    if len(text) > 1 and _PAIRS.get(first) == last:
        inner = text[1:-1]
        if first in "‘'`" or last not in inner or inner.find(first) in range(inner.find(last)):
            return inner
    if first and first in "([" + _QUOTES and not any(c in text[1:] for c in _partners(first)):
        return text[1:]
    if last and last in ")]" + _QUOTES and not any(c in text[:-1] for c in _partners(last)):
        return text[:-1]
    return text


def _partners(mark: str) -> str:
    return _QUOTES if mark in _QUOTES else {"(": ")", ")": "(", "[": "]", "]": "["}[mark]


def without(words: str, text: str) -> str:
    """Drops the given words, a regular expression, wherever they stand."""
    text, dropped = _whole(words).subn(" ", trimmed(text))
    return trimmed(text) if dropped else text


@cache
def _whole(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?i)(?<![^\W\d])(?:{words})(?![^\W\d])\.?\s*:?")


def number(text: str) -> str:
    """A volume, issue or page range."""
    return _DASH.sub("-", without(_NUMBER_WORDS, text))


def volume_and_issue(text: str) -> tuple[str, str]:
    """For labels that keep both in one field: `27(2)`, `vol. 27, no. 2`, `27.2`."""
    text = trimmed(text)
    if re.match(r"(?i)(n[or]|number|issue)\b", text):
        return "", number(text)
    parts = re.split(
        r"(?i)(?<=\w)\s*(?:[(,:]|(?<=\d)\.(?=\s?\d)|\s(?=no\b|issue\b))", text, maxsplit=1
    )
    return number(parts[0]), number(parts[1]) if len(parts) > 1 else ""


def date_parts(text: str) -> list[int]:
    if iso := re.search(r"\b(\d{4})-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])\b", text):
        return [int(part) for part in iso.groups()]
    year = re.search(r"(?<!\d)(1\d{3}|2[01]\d\d)(?!\d)", text)
    if year is None:
        return []
    month = re.search(rf"(?i)\b({'|'.join(_MONTHS)})[a-z]*\b", text)
    if month is None:
        return [int(year[0])]
    day = re.search(r"(?<![\d-])([1-9]|[12]\d|3[01])(?![\d–-])", text)
    return [int(year[0]), _MONTHS.index(month[1].lower()) + 1, *([int(day[0])] if day else [])]


def link(pattern: str, text: str) -> str:
    """The first match, less the sentence's marks after it."""
    match = re.search(pattern, text, re.IGNORECASE)
    found = match[0].rstrip(".,;:>”’'\"") if match else ""
    while found[-1:] in (")", "]") and found.count(found[-1]) > found.count(_partners(found[-1])):
        found = found[:-1].rstrip(".,;:")
    return found
