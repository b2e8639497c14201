"""A record in the plain form in which it is compared."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, cast

from anyascii import anyascii

from elcrf_allennlp.references.fields import names, words
from elcrf_allennlp.references.fields.locators import first_and_last
from elcrf_allennlp.references.fields.variables import creators, surname, year_in
from elcrf_allennlp.references.shapes import Name, Record, Reference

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
_LONE_GREEK = re.compile(r"-?(?<![α-ωΑ-Ωά-ώ])[α-ωΑ-Ω]{1,2}(?![α-ωΑ-Ωά-ώ])")  # as in IFN-γ and ΔΔCT
_TAG = re.compile(r"</?[a-z]+>")
SIGNS = {"+": "plus", "-": "minus", "#": "sharp", "<": "lt", ">": "gt"}  # as in CD4+, C# and <65
# A pattern that starts with a mark, and only then looks behind, is several times as quick.
_SIGN = re.compile(
    r"\+(?<=[\w(+].)|#(?<=\b[A-Za-z].)|[<>](?=[ =or/]{0,6}\d)"
    r"|-(?:(?<=[A-Z].)|(?<=[A-Za-z]\d.)|(?<=[A-Za-z]\d\d.)|(?<=\w\(.))(?=[ )/]|$)(?! and| or| ?\d)"
)
_BROKEN = re.compile(r"-(?<=[a-z][a-z].) ?(?=[a-z][a-z])|'")
_SUBTITLE = re.compile(r"[:?!;(\[—：]|\. | [-–] |--")
_PART = re.compile(rf"\b(?:{'|'.join(words.listed('part'))}) (\d+|[a-z]|{'|'.join(COUNTED)})\b")
_SMALL = frozenset(words.listed("small"))
NOTICES = frozenset((*words.listed("notice"), "replies", "respond", "corrigenda"))
_CORRECTS = re.compile(r"(?i)\((?:retraction of )?vol\.? \w+, pg\.? ")  # Web of Science's notices
_NOTE = re.compile(r"(?<=[ .])\[[^][]{1,24}\][. ]*$")  # a database's, such as [French]
_ABSTRACT_NUMBER = re.compile(
    r"(?:Abstract |#)?[A-Z]{0,5}[-. ]?\d[\d.-]{0,8}[A-Za-z]?[.:]? (?=[A-Z])"
)
_NO_ONE = frozenset(("", "anonymous", "anon", "unknown", "na"))
_SUFFIX = re.compile(r"\b(?:Jr|Sr|II|III|2nd|3rd)\b\.?|\?")  # or a letter that was lost
_MONTH = re.compile(r"(?i)\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)")
_ARTICLE_NUMBER = re.compile(r"[a-z]{1,6}\.?\d+|CD\d+")
_SUPPLEMENT = re.compile(r"(?i)\bs(?:up\w*)?\b\.?|\bs(?=\d)|sup\w*?(?=\d)")
_OUR_ID = re.compile("ref-[0-9a-f]{10}")
_ISBN = re.compile(r"(?:97[89])?(\d{9})[\dXx]")
_HOLDERS = ("container-title", "collection-title")
_LONGEST = 2000  # characters of a value that are compared
_MOST_PEOPLE = 10
_LONGEST_NUMBER = 18  # digits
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
    initials: tuple[str, ...]  # of each one's given names
    name_words: frozenset[str]  # all the words of their names, which databases divide wrongly
    is_by_a_body: bool
    headcount: int  # of those people; 0 if "et al." hides it
    year: int
    title: str  # its words, with a space between
    breaks: tuple[int, ...]  # the positions of the words that may start a subtitle
    second_start: int  # that of a second title in brackets, or of one after an abstract's number
    is_translated: bool
    container: tuple[str, ...]  # its words, less the small ones
    volume: str
    parts: frozenset[str]  # the numbers of every volume and part that it names
    stands_alone: bool  # it has a publisher, and is in no journal, book or series
    issue: frozenset[str]  # its numbers; a supplement's have an `s` before them
    page: str  # the first
    last_page: str
    has_an_article_number: bool  # in the place of pages
    edition: str
    identifiers: Identifiers
    notice: str  # the word that makes it an erratum, a comment or a reply
    text: str  # the words of the whole reference
    is_exact: bool  # its fields are a database's, and no parser's
    is_common: bool = False  # its title is one that many works have


def _spelt_out(letters: re.Match[str]) -> str:
    return "".join(
        f" {unicodedata.name(letter, '').rpartition(' ')[2]} " for letter in letters[0].lstrip("-")
    )


def plain(text: str) -> str:
    """Its words in lower-case ASCII. A hyphen within a word, or OCR's `fl0w`, is no difference."""
    if not text:
        return text
    text = _DIGIT_FOR_LETTER.sub(lambda digit: _LETTERS[digit[0]], _TAG.sub("", text[:_LONGEST]))
    if not text.isascii():
        text = _LONE_GREEK.sub(_spelt_out, text)
        text = _TO_SPELL.sub(lambda letters: anyascii(letters[0]), text)
    text = _SIGN.sub(lambda sign: f" {SIGNS[sign[0]]} ", text)
    return " ".join(_WORD.findall(_BROKEN.sub("", text.lower())))


@lru_cache(maxsize=1 << 16)
def _name_words(name: str) -> tuple[str, ...]:
    """With "ue" for "ü" undone."""
    spelt = plain(anyascii(_SUFFIX.sub("", name)).replace("-", " "))
    return tuple(re.sub("(?<=[aou])e", "", spelt).split())


@lru_cache(maxsize=1 << 14)
def _initials(given: str) -> str:
    given = _SUFFIX.sub("", anyascii(given))
    return "".join(filter(str.isupper, given)).lower() or plain(given)[:1]


@lru_cache(maxsize=1 << 14)
def _container(name: str) -> tuple[str, ...]:
    return tuple(word for word in plain(name).split() if word not in _SMALL)


def _number(text: str) -> str:
    if text.isdecimal():
        return text.lstrip("0")
    found = _NUMBER.search(text.translate(_MISREAD) if text[:1].isdigit() else text)
    return found[0].lstrip("0") if found else COUNTED.get(plain(text).partition(" ")[0], "")


def _breaks(title: str, length: int) -> tuple[tuple[int, ...], int]:
    """A work's `breaks` and `second_start`."""
    marks = [*_SUBTITLE.finditer(title, 0, _LONGEST)]
    places = {mark.start(): mark[0] == "[" and title.endswith("]") for mark in marks}
    places |= {number.end(): True} if (number := _ABSTRACT_NUMBER.match(title)) else {}
    starts = {len(plain(title[:place]).split()): is_second for place, is_second in places.items()}
    inside = sorted(start for start in starts if 0 < start < length)
    return tuple(inside), next((start for start in inside if starts[start]), 0)


def _less_notes(title: str) -> str:
    while (note := _NOTE.search(title)) and not _PART.search(said := plain(note[0])):
        if not NOTICES.isdisjoint(set(said.split()) - {"comment"}):
            break
        title = title[: note.start()].rstrip(". ")
    return title


def _issue(text: str) -> frozenset[str]:
    """A spreadsheet may have made a date of it."""
    if text.isdecimal() or not text or _MONTH.search(text):
        return _some(text.lstrip("0") if text.isdecimal() else "")
    own, *supplement = _SUPPLEMENT.split(text, 1)
    numbers = [number.lstrip("0") for number in _NUMBER.findall(own)]
    return _some(*numbers, *(f"s{n}" for part in supplement for n in _NUMBER.findall(part)[:1]))


def _pages(text: str) -> tuple[str, str]:
    first, last = ("", "") if _MONTH.search(text) else first_and_last(text.partition(",")[0])
    first, last = (_number(page)[:_LONGEST_NUMBER] for page in (first.partition("-")[0], last))
    return first, last


def is_our_id(key: str) -> bool:
    return bool(_OUR_ID.fullmatch(key))


_NONE = frozenset[str]()


def _some(*values: str) -> frozenset[str]:
    return frozenset(values) if any(values) else _NONE


def _identifiers(record: Record) -> Identifiers:
    """A part's ISBN is its book's, and an article's number recurs in other journals."""
    number, doi = record.get("number", ""), record.get("DOI", "").lower()
    is_a_part = "container-title" in record
    is_arxiv = number.startswith("arXiv:")
    return Identifiers(
        _some(doi if doi.startswith("10.") else ""),
        _some(record.get("PMID", "")),
        _some(record.get("PMCID", "")),
        _some(re.sub(r"v\d+$", "", number) if is_arxiv else ""),
        _some(*_ISBN.findall("" if is_a_part else record.get("ISBN", "").replace("-", ""))),
        _some("" if is_arxiv or is_a_part else "".join(_NUMBER.findall(number))),
    )


def work_of(record: Record, text: str = "", is_shortened: bool = False) -> Work:
    """Without the `text` of a reference, the record is taken to be exact."""
    is_exact = not text
    everyone = creators(record)
    named = [(_name_words(surname(name)), name) for name in everyone[:_MOST_PEOPLE]]
    named = [(family, name) for family, name in named if "".join(family) not in _NO_ONE]
    spelt = [word for family, name in named for word in (*family, *_other_words(family, name))]
    printed = _less_notes(record.get("title", ""))
    title, year = plain(printed), int(year_in(record) or 0)
    volume = "" if _MONTH.search(record.get("volume", "")) else _number(record.get("volume", ""))
    volume = "" if volume == str(year) and "container-title" in record else volume
    around = (record.get(name, "") for name in ("container-title", "volume", "issue", "page"))
    text = plain(text) or f"{title} {plain(' '.join(map(str, around)))} {year}"
    if title not in text:  # the record has been mended or corrected
        text = f"{title} {text}"
    naming = [*title.split(), *plain(record.get("genre", "")).split()]
    parts = {COUNTED.get(part, part) for part in _PART.findall(title if is_exact else text)}
    notice = min(NOTICES.intersection((*naming[:2], *naming[-1:])), default="")
    breaks, second_start = _breaks(printed, len(title.split()))
    is_whole = record.get("type") in ("book", "thesis") and "container-title" not in record
    # A whole work's pages are those cited, or their count.
    page, last_page = _pages("" if is_whole else record.get("page", ""))
    return Work(
        kind=record.get("type", ""),
        people=tuple(family[-1] for family, _ in named),  # styles move "van" and "de" about
        initials=tuple(_initials(name.get("given", "")) for _, name in named),
        name_words=frozenset(word for word in spelt if len(word) > 1),
        is_by_a_body=len(named) == 1 and _is_a_body(named[0][1]),
        headcount=0 if is_shortened else len(everyone),
        year=year,
        title=title,
        breaks=breaks,
        second_start=second_start,
        is_translated=printed.startswith("[") and printed.rstrip(".").endswith("]"),
        container=_container(record.get("container-title", "")),
        volume=volume,
        parts=_some(*parts, *filter(None, [volume])),
        stands_alone=("publisher" in record or is_exact) and record.keys().isdisjoint(_HOLDERS),
        issue=_issue(record.get("issue", "")),
        page=page,
        last_page=last_page,
        has_an_article_number=bool(_ARTICLE_NUMBER.fullmatch(record.get("page", ""))),
        edition=_number(record.get("edition", "")),
        identifiers=_identifiers(record),
        notice=notice or ("erratum" if _CORRECTS.search(printed) else ""),
        text=text,
        is_exact=is_exact,
    )


def _other_words(family: Sequence[str], name: Name) -> Sequence[str]:
    """A person's given names, or an organisation's initials."""
    if "literal" in name:
        return ["".join(word[0] for word in family if word not in _SMALL)]
    return _name_words(name.get("given", ""))


def _is_a_body(name: Name) -> bool:
    whole = " ".join(name.values())
    return "literal" in name or names.is_organisation(whole) or "Study" in whole.split()


def work_in(result: Mapping[str, object]) -> Work:
    """Of a result, or of a bare record. "Ibid." has the text of the work that it means."""
    if "record" not in result:
        return work_of(cast(Record, result))
    result = cast(Reference, result)
    text = "" if result.get("imported") else result.get("refers_to") or result.get("text", "")
    return work_of(result["record"], text, "et_al" in result)
