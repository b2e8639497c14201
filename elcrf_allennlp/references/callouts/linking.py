"""Which references a callout means: by number, by key, or by names and year."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from rapidfuzz.fuzz import ratio

from elcrf_allennlp.references.callouts.tagging import KEYED, NAMED, SQUARE, YEAR
from elcrf_allennlp.references.fields.variables import creators, surname, year_in
from elcrf_allennlp.references.finding.line_features import MARKER, marked_number
from elcrf_allennlp.references.finding.parsed import parsed
from elcrf_allennlp.references.matching.works import plain

_KEY = re.compile(r"[^\W\d][\w+ ]{0,20}?\W{0,2}\d{2,4}[a-z]?")
_RANGE = re.compile(r"(\d{1,9})(?:\W*?[-–—−‐‑‒~]\W*(\d{1,9}))?")
_DATE = re.compile(rf"({YEAR})\s?([a-z]\b(?!\.)(?:\s?[,;–-]\s?[a-z]\b(?!\.))*)?")
_EDITION = re.compile(r"(?<=\()(\d{4}[a-z]?)\d ?(?=\))")  # (1999²), as an entry's text has it
_REPRINT = re.compile(r"(\d{4})(?:/|\] ?| ?\[)(\d{4})")  # 1900/1961; the list has the later
_OTHERS = re.compile(r"(?:et\.? ?al|\bu\. ?a|(?:and|&) (?:colleagues|co-?workers|others))\b.*")
_BETWEEN = re.compile(r"[,;&/]|(?:^|\s)(?:and|und|et|e|y)\s")
_INITIALS = r"\b[A-Z](?:\.|$)|(?<=[a-z] )[A-Z]{1,2}\b"
_NO_NAME = re.compile(rf"['’]s\b|{_INITIALS}|(?<=\w)[-‐\xad] (?=[a-z])")
_WIDEST, _FAR = 100, 1000  # how far past the list's end a number may be; and in square brackets
_ALIKE, _SHORT = 80, 5  # of 100, between two spellings; but Zhang is no slip for Zheng
_OPENING = 100  # characters of an entry, among which a body's short name may stand


class Link(NamedTuple):
    """One work that a callout cites."""

    name: str  # its number, its key, or its names and year
    fits: list[int]  # the positions of the references


class _Naming(NamedTuple):
    """How an entry or a callout names a work."""

    people: list[str]  # their family names, in plain letters
    initial: str  # of the first
    has_others: bool
    year: str  # empty if it has none
    letter: str  # as in 2019a
    text: str = ""  # of an entry, in plain letters


class Listed:
    """A paper's references."""

    def __init__(self, texts: Sequence[str], has_pages: bool) -> None:
        self.texts, self._has_pages = [_EDITION.sub(r"\1", text) for text in texts], has_pages

    def links(self, text: str, label: str) -> list[Link]:
        if label == NAMED:
            return list(self._by_name(_REPRINT.sub(lambda years: max(years.groups()), text)))
        highest = len(self.texts) + (_FAR if label == SQUARE else _WIDEST)
        names = map(_key, _KEY.findall(text)) if label == KEYED else _numbers(text, highest)
        return [Link(name, self.markers.get(name, [])) for name in names if name]

    @cached_property
    def markers(self) -> dict[str, list[int]]:
        """Of the longest list, if there are several. Word numbers a list without writing it."""
        lists: list[dict[str, list[int]]] = [{}]
        for position, text in enumerate(self.texts):
            number, marker = marked_number(text), MARKER.match(text)
            lists += [{}] * (number == 1)
            if name := str(number) if number else marker and _key(marker["key"] or ""):
                lists[-1].setdefault(name, []).append(position)
        found = max(lists, key=len)
        if self._has_pages or 2 * len(found) > len(self.texts):
            return found
        return {str(position + 1): [position] for position in range(len(self.texts))}

    @cached_property
    def _by_year(self) -> dict[str, dict[int, _Naming]]:
        """An entry stands under each year in its text, since the parser may take the wrong one."""
        found, people = defaultdict[str, dict[int, _Naming]](dict), list[str]()
        for position, (text, one) in enumerate(zip(self.texts, parsed(self.texts), strict=True)):
            record, dates = one.get("record", {}), dict(_DATE.findall(text)[::-1])
            names, year = creators(record), year_in(record)
            own = [plain(surname(name)) for name in names]
            people = people + own[1:] if re.match(r"[-–—_]{1,9}\W", text) else own
            letter = record.get("year-suffix") or dates.get(year, "")[:1]
            initial = names[0].get("given", "")[:1] if names else ""
            naming = _Naming(people, initial, "et_al" in one, year, letter, plain(text))
            for key in (year, *dates):
                found[key][position] = naming
        return found

    def _by_name(self, text: str) -> Iterator[Link]:
        written, done = "", 0
        for date in _DATE.finditer(text):
            before, done = text[done : date.start()].strip(" ,;([)]0123456789"), date.end()
            written = before if before != before.lower() or not written else written
            listed, others = _OTHERS.subn("", _NO_NAME.sub("", written))
            people = [name for name in map(plain, _BETWEEN.split(listed)) if name]
            initial = "".join(re.findall(_INITIALS, written))[:1]
            year = date[1] if date[1].isdecimal() else ""
            for letter in (re.findall("[a-z]", date[2] or "") or [""]) if people else ():
                ours = _Naming(people, initial, bool(others), year, letter)
                fits = {i: _fit(ours, one) for i, one in self._by_year[year].items()}
                closest = max(fits.values(), default=())
                best = [i for i, fit in fits.items() if fit and fit == closest]
                yield Link(f"{written} {date[1]}{letter}", best)


def _fit(ours: _Naming, one: _Naming) -> tuple[int, ...]:
    """Empty if a callout can't mean the entry. Otherwise, what agrees, the weightiest first."""
    likeness, count = _likeness(ours.people[0], one), len(one.people) + 2 * one.has_others
    if not likeness or (ours.letter and one.letter and ours.letter != one.letter):
        return ()
    second = " ".join(ours.people[1:2]).rpartition(" ")[2]
    if second and not any(ratio(second, word) >= _ALIKE for word in one.text.split()):
        return ()
    is_as_many = count > max(len(ours.people), 2) if ours.has_others else count == len(ours.people)
    agreed = sum(map(str.__eq__, ours.people[1:], one.people[1:]))
    details = one.letter == ours.letter, agreed, bool(ours.initial) and one.initial == ours.initial
    return one.year == ours.year, is_as_many and likeness > 1, likeness, *details


def _likeness(name: str, one: _Naming) -> int:
    """3 for the first author's own name, 2 for a part or a variant of it, and 1 for a body's."""
    first = one.people[0] if one.people else one.text[:_OPENING]
    ours, theirs = name.replace(" ", ""), first.replace(" ", "")
    is_a_slip = min(len(ours), len(theirs)) > _SHORT and ratio(ours, theirs) >= _ALIKE
    is_a_part = f" {name} " in f" {first} " or f" {first} " in f" {name} "
    if is_a_slip or is_a_part or ours in (theirs, "".join(one.people[:2])):
        return 3 if ours == theirs else 2
    opening = one.text[:_OPENING].partition(one.year or "\0")[0]
    initials = "".join(word[0] for word in opening.split() if len(word) > 3)
    is_named = f" {name} " in f" {opening} " and (len(one.people) < 2 or opening.startswith(name))
    return int(is_named or (len(ours) > 1 and initials.startswith(ours)))


def _key(text: str) -> str:
    return re.sub(r"[^\w+]", "", text)


def _numbers(text: str, highest: int) -> list[str]:
    """None if it can't be a callout, as an interval from 0 can't."""
    found: list[str] = []
    for first, last in _RANGE.findall(text):
        last = first[: max(len(first) - len(last), 0)] + last  # 123–5
        if first[0] == "0" or not int(first) <= int(last) <= min(int(first) + _WIDEST, highest):
            return []
        found += map(str, range(int(first), int(last) + 1))
    return found
