"""A record in the plain form in which it is compared."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from anyascii import anyascii

from elcrf_allennlp.references.fields import words

_WORD, _NUMBER = re.compile(r"[a-z]+|\d+"), re.compile(r"\d+")
_BROKEN = re.compile(r"(?<=[a-z])- ?(?=[a-z])|'")
_SMALL = frozenset(words.listed("small"))
_NOTICES = frozenset(words.listed("notice"))
_COUNTED = {
    word: str(number)
    for names in (
        "i ii iii iv v vi vii viii ix x",
        "one two three four five six seven eight nine ten",
        "first second third fourth fifth sixth seventh eighth ninth tenth",
    )
    for number, word in enumerate(names.split(), 1)
}
_LONGEST = 600  # characters of a value that are compared
_MOST_PEOPLE = 8
_MISREAD = str.maketrans("lIO", "110")
_DIGIT_FOR_LETTER, _LETTERS = (
    re.compile("[015](?<=[a-z].)(?=[a-z])"),
    {"0": "o", "1": "l", "5": "s"},
)


class Work(NamedTuple):
    people: tuple[str, ...]  # family names, of the authors or else the editors
    initial: str  # of the first of them
    headcount: int  # of those people; 0 if "et al." hides it
    year: int
    title: str  # its words, with a space between
    container: tuple[str, ...]  # its words, less the small ones
    volume: str
    issue: str
    page: str  # the first
    edition: str
    identifiers: tuple[str, ...]  # a DOI, a PubMed id and an arXiv id
    is_notice: bool  # an erratum, a comment or a reply
    text: str  # the words of the whole reference


def plain(text: str) -> str:
    """Its words in lower-case ASCII. A hyphen within a word, or OCR's `fl0w`, is no difference."""
    text = _DIGIT_FOR_LETTER.sub(lambda digit: _LETTERS[digit[0]], text[:_LONGEST])
    text = (text if text.isascii() else anyascii(text)).lower()
    return " ".join(_WORD.findall(_BROKEN.sub("", text)))


@lru_cache(maxsize=1 << 16)
def family_of(name: str) -> str:
    """Its last word, since styles move "van" and "de" about, and with "ue" for "ü" undone."""
    return re.sub("(?<=[aou])e", "", plain(name).rpartition(" ")[2])


@lru_cache(maxsize=1 << 14)
def _container(name: str) -> tuple[str, ...]:
    return tuple(word for word in plain(name).split() if word not in _SMALL)


def _number(text: str) -> str:
    if text.isdecimal():
        return text.lstrip("0")
    found = _NUMBER.search(text.translate(_MISREAD) if text[:1].isdigit() else text)
    return found[0].lstrip("0") if found else _COUNTED.get(plain(text).partition(" ")[0], "")


def numbers_in(title: str) -> set[str]:
    """Those that tell one part of a series from another."""
    return {_COUNTED.get(w, w) for w in title.split() if w.isdecimal() or w in _COUNTED}


def year_of(record: Mapping[str, Any]) -> int:
    return record["issued"]["date-parts"][0][0] if "issued" in record else 0


def work_of(record: Mapping[str, Any], text: str = "", is_shortened: bool = False) -> Work:
    get = record.get
    people = get("author") or get("editor") or ()
    families = (family_of(n.get("family") or n.get("literal", "")) for n in people[:_MOST_PEOPLE])
    title, number = plain(get("title", "")), get("number", "")
    arxiv = number.partition("v")[2].partition("v")[0] if number.startswith("arXiv:") else ""
    named = (
        (*title.split(), *plain(get("genre", "")).split()) if "genre" in record else title.split()
    )
    return Work(
        tuple(filter(None, families)),
        plain(people[0].get("given", "")[:2])[:1] if people else "",
        0 if is_shortened else len(people),
        year_of(record),
        title,
        _container(get("container-title", "")),
        _number(get("volume", "")),
        _number(get("issue", "")),
        _number(get("page", "").partition("-")[0]),
        _number(get("edition", "")),
        (get("DOI", "").lower(), get("PMID", ""), arxiv),
        not _NOTICES.isdisjoint((*named[:2], *named[-1:])),
        plain(text) or title,
    )


def work_in(result: Mapping[str, Any]) -> Work:
    """Of a result, or of a bare record. "Ibid." has the text of the work that it means."""
    if "record" not in result:
        return work_of(result)
    text = result.get("refers_to") or result.get("text", "")
    return work_of(result["record"], text, "et_al" in result)
