"""Divides the formats in which a line has a tag: RIS, MEDLINE and Web of Science's text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from elcrf_allennlp.references.libraries.entries import Entry
from elcrf_allennlp.references.libraries.field_names import MEDLINE, RIS, WOS


class _Form(NamedTuple):
    line: re.Pattern[str]  # gives a tag and its value
    opening: str  # the tag that an entry has once, at or near its top


_FORMS = {
    RIS: _Form(re.compile(r"\s*([A-Z][A-Z0-9])\s{1,3}[-–](?:\s|$)(.*)"), "TY"),
    MEDLINE: _Form(re.compile(r"(?=.{4}[-–]|\S+\s[-–])([A-Z]{2,4})\s*[-–]\s?(.*)"), "PMID"),
    WOS: _Form(re.compile(r"([A-Z][A-Z0-9])(?:\s|$)(.*)"), "PT"),
}
_OF_THE_FILE = ("FN", "VR", "EF")  # in Web of Science's text


def entries(texts: list[str], format: str) -> Iterator[Entry]:
    """An entry ends at `ER`, or else where the next one opens. A value keeps its line breaks."""
    form = _FORMS[format]
    found: list[Entry] = []
    strays: list[Entry] = []
    is_open = has_opening = False
    end = -1  # the line of the last `ER`
    for number, text in enumerate(texts, 1):
        tagged = form.line.match(text)
        tag, value = (tagged[1], tagged[2].strip()) if tagged else ("", text.strip())
        if tag == "ER":
            is_open, end = False, number
        elif not tag and value and is_open:
            found[-1].original[-1][1] += f"\n{value}"
        elif not tag or (format == WOS and tag in _OF_THE_FILE):
            strays += [Entry(number, [], stray=value)] if value and not tag else []
        elif found and number == end + 1 and tag != form.opening and _trails(texts, number, form):
            found[-1].original.append([tag, value])
        else:
            if not is_open or (tag == form.opening and has_opening):
                found.append(Entry(number, []))
                is_open, has_opening = True, False
            has_opening = has_opening or tag == form.opening
            found[-1].original.append([tag, value])
    return iter(sorted(found + strays, key=lambda entry: entry.line))


def _trails(texts: list[str], number: int, form: _Form) -> bool:
    """Whether a line stands alone under an entry's end, as Ovid's `NL` does."""
    return not any(map(form.line.match, texts[number : number + 1]))
