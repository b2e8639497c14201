"""A record in the plain form in which it is compared."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from anyascii import anyascii

from elcrf_allennlp.references.fields import words

COUNTED = {
    word: str(number)
    for names in (
        "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx",
        "one two three four five six seven eight nine ten",
        "first second third fourth fifth sixth seventh eighth ninth tenth",
    )
    for number, word in enumerate(names.split(), 1)
}
_HAN = "\u3400-\u9fff"  # each is a word, and its sound would not tell it from others
_WORD, _NUMBER = re.compile(rf"[a-z]+|\d+|[{_HAN}]"), re.compile(r"\d+")
_TO_SPELL = re.compile(rf"[^\x00-\x7f{_HAN}]+")
_LONE_GREEK = re.compile(r"(?<![α-ωΑ-Ω])[α-ωΑ-Ω](?![α-ωΑ-Ωά-ώ])")
_TAG = re.compile(r"</?[a-z]+>")
_SIGNS = {"++": " plusplus", "#": " sharp"}  # as in C++ and C#
# A pattern that starts with a mark, and only then looks behind, is several times as quick.
_SIGN = re.compile(r"\+(?<=\b[A-Za-z].)\+|#(?<=\b[A-Za-z].)")
_BROKEN = re.compile(r"-(?<=[a-z][a-z].) ?(?=[a-z][a-z])|'")
_SUBTITLE = re.compile(r"[:?!;(\[—：]|\. | [-–] |--")
_PART = re.compile(rf"\b(?:{'|'.join(words.listed('part'))}) (\d+|[a-z]|{'|'.join(COUNTED)})\b")
_SMALL = frozenset(words.listed("small"))
_NOTICES = frozenset(words.listed("notice"))
_ISBN = re.compile(r"(?:97[89])?(\d{9})[\dXx]")
_HOLDERS = ("container-title", "collection-title")
_LONGEST = 2000  # characters of a value that are compared
_MOST_PEOPLE = 8
_MISREAD = str.maketrans("lIO", "110")
_DIGIT_FOR_LETTER = re.compile("[015](?<=[a-z][a-z].)(?=[a-z])|[015](?<=[a-z].)(?=[a-z][a-z])")
_LETTERS = {"0": "o", "1": "l", "5": "s"}


class Identifiers(NamedTuple):
    """Each is a set, which is empty if the record has none of that kind."""

    doi: frozenset[str]
    pubmed: frozenset[str]
    pmc: frozenset[str]
    arxiv: frozenset[str]
    isbn: frozenset[str]
    number: frozenset[str]  # of a report, a patent or a standard


class Work(NamedTuple):
    kind: str  # CSL's type
    people: tuple[str, ...]  # family names, of the authors or else the editors
    initial: str  # of the first of them
    headcount: int  # of those people; 0 if "et al." hides it
    year: int
    title: str  # its words, with a space between
    subtitle_starts: tuple[int, ...]  # the positions of the words that may start a subtitle
    container: tuple[str, ...]  # its words, less the small ones
    volume: str
    parts: frozenset[str]  # the numbers of every volume and part that it names
    stands_alone: bool  # it has a publisher, and is in no journal, book or series
    issue: str
    page: str  # the first
    edition: str
    identifiers: Identifiers
    notice: str  # the word that makes it an erratum, a comment or a reply
    text: str  # the words of the whole reference


def plain(text: str) -> str:
    """Its words in lower-case ASCII. A hyphen within a word, or OCR's `fl0w`, is no difference."""
    if not text:
        return text
    text = _DIGIT_FOR_LETTER.sub(lambda digit: _LETTERS[digit[0]], _TAG.sub("", text[:_LONGEST]))
    text = _SIGN.sub(lambda sign: _SIGNS[sign[0]], text)
    if not text.isascii():
        text = _LONE_GREEK.sub(lambda letter: f" {unicodedata.name(letter[0]).split()[-1]} ", text)
        text = _TO_SPELL.sub(lambda letters: anyascii(letters[0]), text)
    return " ".join(_WORD.findall(_BROKEN.sub("", text.lower())))


@lru_cache(maxsize=1 << 16)
def _family(name: str) -> str:
    """Its last word, since styles move "van" and "de" about, and with "ue" for "ü" undone."""
    return re.sub("(?<=[aou])e", "", plain(anyascii(name)).rpartition(" ")[2])


@lru_cache(maxsize=1 << 14)
def _container(name: str) -> tuple[str, ...]:
    return tuple(word for word in plain(name).split() if word not in _SMALL)


def _number(text: str) -> str:
    if text.isdecimal():
        return text.lstrip("0")
    found = _NUMBER.search(text.translate(_MISREAD) if text[:1].isdigit() else text)
    return found[0].lstrip("0") if found else COUNTED.get(plain(text).partition(" ")[0], "")


def _subtitle_starts(title: str, length: int) -> tuple[int, ...]:
    marks = _SUBTITLE.finditer(title, 0, _LONGEST)
    starts = {len(plain(title[: mark.start()]).split()) for mark in marks}
    return tuple(sorted(start for start in starts if 0 < start < length))


_NONE = frozenset[str]()


def _some(*values: str) -> frozenset[str]:
    return frozenset(values) if any(values) else _NONE


def _identifiers(record: Mapping[str, Any]) -> Identifiers:
    number = record.get("number", "")
    is_arxiv = number.startswith("arXiv:")
    return Identifiers(
        _some(record.get("DOI", "").lower()),
        _some(record.get("PMID", "")),
        _some(record.get("PMCID", "")),
        _some(re.sub(r"v\d+$", "", number) if is_arxiv else ""),
        _some(*_ISBN.findall(record.get("ISBN", "").replace("-", ""))),
        _some("" if is_arxiv else "".join(_NUMBER.findall(number))),
    )


def work_of(record: Mapping[str, Any], text: str = "", is_shortened: bool = False) -> Work:
    """Without the `text` of its reference, its title and its volume stand for that."""
    get = record.get
    people = get("author") or get("editor") or ()
    families = (_family(n.get("family") or n.get("literal", "")) for n in people[:_MOST_PEOPLE])
    title, volume = plain(get("title", "")), _number(get("volume", ""))
    text = plain(text) or title
    if title not in text:  # the record has been mended or corrected
        text = f"{title} {text}"
    naming = [*title.split(), *plain(get("genre", "")).split()]
    parts = {COUNTED.get(part, part) for part in _PART.findall(text)}
    return Work(
        kind=get("type", ""),
        people=tuple(filter(None, families)),
        initial=plain(people[0].get("given", "")[:2])[:1] if people else "",
        headcount=0 if is_shortened else len(people),
        year=record["issued"]["date-parts"][0][0] if "issued" in record else 0,
        title=title,
        subtitle_starts=_subtitle_starts(get("title", ""), len(title.split())),
        container=_container(get("container-title", "")),
        volume=volume,
        parts=_some(*parts, *filter(None, [volume])),
        stands_alone="publisher" in record and record.keys().isdisjoint(_HOLDERS),
        issue=_number(get("issue", "")),
        page=_number(get("page", "").partition("-")[0]),
        edition=_number(get("edition", "")),
        identifiers=_identifiers(record),
        notice=min(_NOTICES.intersection((*naming[:2], *naming[-1:])), default=""),
        text=text,
    )


def work_in(result: Mapping[str, Any]) -> Work:
    """Of a result, or of a bare record. "Ibid." has the text of the work that it means."""
    if "record" not in result:
        return work_of(result)
    text = result.get("refers_to") or result.get("text", "")
    return work_of(result["record"], text, "et_al" in result)
