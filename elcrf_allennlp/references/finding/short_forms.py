"""The earlier work that a short form means, as in "Smith, Canals, 33" or "Smith, op. cit."."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from anyascii import anyascii
from rapidfuzz.fuzz import ratio

from elcrf_allennlp.references.fields import words
from elcrf_allennlp.references.fields.unused import FILLERS
from elcrf_allennlp.references.fields.variables import ROLES, people_in
from elcrf_allennlp.references.finding.line_features import YEAR
from elcrf_allennlp.references.finding.parsed import parsed, record_of

PIN = "at|pp?|S|Sp|ch|n|ff?|Rn|Rz|Rdnr|Nr|Anm|Fn|paras?"
CITED = re.compile(words.pattern("cited"))
PAGES = re.compile(r"(?:[,.:)] ?|\b(?:at|pp?\.|S\.) ?)(\d+(?: ?[-–] ?\d+)?) ?f*\W*$")
NAME = re.compile(r"[^\W\d_]{2,}")
_NOTE_NUMBER = re.compile(rf"{words.pattern('note')}\.? ?(\d{{1,4}})")
_YEAR = re.compile(rf"{YEAR.pattern}(?:[a-z]\b)?")
_PAST_THE_TITLE = re.compile(rf"[,(] ?\d|\b(?:{PIN})\b\.? ?\d|\d+\W*$|{words.pattern('cited')}")
_ROMAN = re.compile(r"[ivxl]+")
_IN_NO_TITLE = FILLERS.union(
    *map(words.listed, ("small", "part", "note", "months", "pointer")), PIN.lower().split("|")
)
_NAMES_REACH = 100  # characters at the start of a citation that hold its authors
_TITLE_START = 12  # characters by which a title is found in its citation
_SAME_WORD = 85  # of 100, which allows for an ending or a misread letter
_MOST_READ = 40  # of the latest works under one name


class Earlier(NamedTuple):
    text: str
    note: int  # the number of its note or entry; 0 if that is not known


def meant(short: str, works: Sequence[Earlier]) -> str:
    """A work by the first person named, with any year that is named and a title that fits. Of
    several it is the one in the note that is named, or for "op. cit." the latest. Empty if there
    is none, or if it could be either of two."""
    year = "".join(_YEAR.findall(PAGES.sub("", short))[:1])
    opening = short[short.lower().find(_name(short)) :]
    wanted = _telling(_PAST_THE_TITLE.split(opening)[0])
    theirs = [work for work in _by_its_author(short, works) if year in work.text]
    note = _NOTE_NUMBER.search(short)
    there = [work for work in theirs if note and work.note == int(note[1])]
    fitting = [text for text, _ in (there or theirs)[:_MOST_READ] if _fits(wanted, text)]
    whole = [work for work in fitting if _title(work) == _less_people(wanted, work)]
    fitting = whole or [work for work in fitting if "issued" in record_of(work)] or fitting
    is_plain = fitting and all(_is_one_title(fitting[0], work) for work in fitting)
    return fitting[0] if is_plain or (fitting and CITED.search(short)) else ""


def is_other_text(short: str, works: Sequence[Earlier]) -> bool:
    """It was taken for a short form, but nothing in it points back, and the parser disowns it."""
    points_back = CITED.search(short) or _NOTE_NUMBER.search(short) or _by_its_author(short, works)
    return not points_back and not parsed([short])[0].get("is_reference")


def _name(short: str) -> str:
    own = NAME.findall(_NOTE_NUMBER.sub("", CITED.sub("", short)))
    return next((word.lower() for word in own if word[0].isupper() and word.strip("IVX")), "")


def _by_its_author(short: str, works: Sequence[Earlier]) -> list[Earlier]:
    """The latest first."""
    name, found = _name(short), []
    for work in reversed(works) if name else ():
        opening = work.text[:_NAMES_REACH].lower()
        found += [work] if name in opening and name in NAME.findall(opening) else []
    return found


def _telling(text: str) -> list[str]:
    found = (word for word in NAME.findall(text.lower()) if word not in _IN_NO_TITLE)
    return [anyascii(word) for word in found if not _ROMAN.fullmatch(word)]


def _title(work: str) -> list[str]:
    return _telling(record_of(work).get("title", ""))


def _less_people(wanted: Iterable[str], work: str) -> list[str]:
    record = record_of(work)
    people = (part for role in ROLES for one in people_in(record, role) for part in one.values())
    before = work[: max(0, work.find(record.get("title", "")[:_TITLE_START]))]
    named = _telling(" ".join([before, *people]))
    return [word for word in wanted if not any(_is_same(word, one) for one in named)]


def _fits(wanted: list[str], work: str) -> bool:
    """Its words but for the names are in the title, in their order; or they name the journal."""
    record, rest = record_of(work), _less_people(wanted, work)
    titles = [_title(work), _telling(record.get("container-title", ""))]
    if "title" not in record or record.keys().isdisjoint(ROLES):  # it was not read well
        titles.append(_telling(work))
    return any(_are_within(rest, title) for title in titles)


def _are_within(some: list[str], title: list[str]) -> bool:
    rest = iter(title)
    return all(any(_is_same(word, one) for one in rest) for word in some)


def _is_same(short: str, word: str) -> bool:
    return word.startswith(short) or ratio(short, word) >= _SAME_WORD


def _is_one_title(first: str, second: str) -> bool:
    """A work may be cited in full twice, once without its subtitle."""
    titles = zip(_title(first), _title(second), strict=False)
    return all(ratio(*pair) >= _SAME_WORD for pair in titles)
