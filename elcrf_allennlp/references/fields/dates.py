"""Dates, as CSL's date parts."""

import re
from collections.abc import Iterator
from datetime import date
from functools import lru_cache

from elcrf_allennlp.references.fields import words
from elcrf_allennlp.references.fields.variables import Spans

_YEAR = r"(?<!\d)(?P<year>1\d{3}|2[01]\d\d)(?!\d)"
_ANY_YEAR, _SUFFIX = re.compile(_YEAR), re.compile(r"(?<!\d)\d{4}([a-z])(?!\w)")
# Day and month with slashes are in one order in Europe and another in America, so they are left.
_NUMERIC = (
    re.compile(rf"{_YEAR}([-/.])(?P<month>\d\d?)\2(?P<day>\d\d?)(?!\d)"),
    re.compile(rf"(?<![\d.])(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}"),
    re.compile(rf"{_YEAR} ?年 ?(?P<month>\d\d?) ?月(?: ?(?P<day>\d\d?) ?日)?"),
    re.compile(rf"{_YEAR}-(?P<month>\d\d)(?P<day>)(?![\d-])"),
)
_WORD, _DAY = re.compile(r"[^\W\d_]{3,}"), re.compile(r"(?<![\d–-])\d\d?(?![\d–-])")
_ACCESS_WORDS = re.compile("|".join(words.listed("accessed")))
_ACCESSED = re.compile(rf"{words.pattern('accessed')}\W*(?:\w{{2}}\W+)?$")
_REPRINT = re.compile(r"(\d{4}) ?(?:/|\]) ?\(?(\d{4})|(\d{4})\)? ?\[(\d{4})")


@lru_cache(maxsize=4096)
def date_parts(text: str) -> tuple[int, ...]:
    """As much as is a real date: the 31st of February is February."""
    year = _ANY_YEAR.search(text)
    if year is None:
        return ()
    for form in _NUMERIC:
        if found := form.search(text):
            parts = [int(part) for part in found.group("year", "month", "day") if part]
            if len(parts) == 3 or parts[1] != (parts[0] + 1) % 100:  # 2004-05 is two years
                return real(*parts)
    months = (words.MONTHS.get(word.casefold()) for word in _WORD.findall(text))
    month = next(filter(None, months), 0)
    day = _DAY.search(text)
    return real(int(year[0]), month, int(day[0]) if day else 0)


def year_suffix(text: str) -> str:
    """The letter that tells apart one author's works of a year."""
    found = None if text.isdigit() else _SUFFIX.search(text)
    return found[1] if found else ""


def real(year: int, month: int = 0, day: int = 0) -> tuple[int, ...]:
    try:
        return date(year, month, day).timetuple()[:3]
    except ValueError:
        return (year, month) if 1 <= month <= 12 else (year,)


def _issued_and_original(texts: list[str]) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """`1921/2004`, `[1934] 1996` and `1996 [1934]` give the edition's year, and the work's."""
    text = " ".join(texts)
    if len(text) > 8 and (found := _REPRINT.search(text)):
        first, last = sorted(int(year) for year in found.groups() if year)
        if last - first > 1:
            return date_parts(str(last)), date_parts(str(first))
    return date_parts(text[:200]), ()


def labelled_dates(
    found: dict[str, Spans], text: str
) -> Iterator[tuple[str, tuple[int, ...], Spans]]:
    """A date after a word such as "Accessed" is not the date of issue, whatever its label."""
    issued: Spans = []
    seen = found.get("accessed", [])
    for span in found.get("issued", ()):
        lead = text[max(0, span["start"] - 16) : span["start"]]
        (seen if _says_accessed(lead) and "corrected" not in span else issued).append(span)
    if issued:
        if "corrected" in issued[0] and date_parts(issued[0]["text"]):
            issued = issued[:1]
        date, original = _issued_and_original([span["text"] for span in issued])
        yield "issued", date, issued[:1]
        yield "original-date", original, issued
    for variable, spans in (("accessed", seen), ("original-date", found.get("original-date"))):
        if spans:
            yield variable, date_parts(spans[0]["text"][:200]), spans[:1]


def _says_accessed(lead: str) -> bool:
    return bool(_ACCESS_WORDS.search(lead.lower())) and bool(_ACCESSED.search(lead))
