"""How far one field of two works agrees, as a word."""

from enum import IntEnum
from functools import lru_cache

from rapidfuzz import fuzz

from elcrf_allennlp.references.matching.works import Work

_ALIKE, _NEAR, _AKIN = 96, 88, 70  # steps of rapidfuzz's ratio, which is 100 for equal strings
_MISSPELT = 80  # two names that are so alike are one
_TELLING_TITLE = 15  # characters


class Anchor(IntEnum):
    """What two records have in common that shows where the work is. The more, the more of what
    else differs is a slip."""

    NONE = 0
    PAGE = 1  # a first page, which several letters or abstracts may share
    WORK = 2  # an identifier, or a range of several pages


def anchor(a: Work, b: Work) -> Anchor:
    page = of_pages(a, b)
    if share_an_identifier(a, b):
        return Anchor.PAGE if page == "other" else Anchor.WORK
    if page not in ("same", "in the text"):
        return Anchor.NONE
    volume = of_numbers(a.volume, b.volume, a, b)
    is_a_range = page == "same" and a.last_page == b.last_page != ""
    is_a_range = is_a_range and int(a.last_page) > int(a.page) + 1
    if volume in ("same", "in the text"):
        return Anchor.WORK if is_a_range else Anchor.PAGE
    return Anchor.PAGE if is_a_range and volume != "other" else Anchor.NONE


def share_an_identifier(a: Work, b: Work) -> bool:
    return any(x & y for x, y in zip(a.identifiers, b.identifiers, strict=True))


def of_titles(a: Work, b: Work) -> str:
    if not (a.title and b.title):
        return "absent" if a.title == b.title else "once"
    if a.title == b.title:
        return "same"
    first, second = sorted((a.title.replace(" ", ""), b.title.replace(" ", "")), key=len)
    ratio = fuzz.ratio(first, second)
    if ratio >= _ALIKE:
        return "same" if first == second else "alike"
    if len(first) >= _TELLING_TITLE and fuzz.partial_ratio(first, second, score_cutoff=_ALIKE):
        return "within"  # a subtitle is missing, or the parse ran on
    return "near" if ratio >= _NEAR else "akin" if ratio >= _AKIN else "other"


def title_is_in_the_text(a: Work, b: Work) -> bool:
    return any(
        len(one.title) >= _TELLING_TITLE
        and fuzz.partial_ratio(one.title, other.text, score_cutoff=_ALIKE)
        for one, other in ((a, b), (b, a))
    )


def _same_name(a: str, b: str) -> bool:
    shortest = min(len(a), len(b))
    return a == b or fuzz.ratio(a, b) >= _MISSPELT or (shortest > 3 and (a in b or b in a))


def _are_namesakes(first: str, second: str) -> bool:
    return bool(first and second) and set(first).isdisjoint(second)


def _is_among(family: str, initials: str, other: Work) -> bool:
    namesakes = [i for i, name in enumerate(other.people) if _same_name(family, name)]
    if namesakes:
        return any(not _are_namesakes(initials, other.initials[i]) for i in namesakes)
    return family in other.name_words or (not other.is_exact and f" {family} " in f" {other.text} ")


def of_people(a: Work, b: Work) -> str:
    """How many they have in common, in whatever order."""
    if not (a.people and b.people):
        return "absent"
    if a.people == b.people and a.initials == b.initials:
        return "most"
    share = max(
        sum(_is_among(*person, other) for person in zip(one.people, one.initials, strict=True))
        / len(one.people)
        for one, other in ((a, b), (b, a))
    )
    if not share:
        return "namesakes" if _same_name(a.people[0], b.people[0]) else "none"
    return "most" if share > 0.5 else "some"


def of_first_authors(a: Work, b: Work) -> str:
    if not (a.people and b.people):
        return "absent"
    if _same_name(a.people[0], b.people[0]):
        return "namesake" if _are_namesakes(a.initials[0], b.initials[0]) else "same"
    sides = (a, b), (b, a)
    if any(not other.is_exact and one.people[0] in other.text[:60] for one, other in sides):
        return "in the text"
    return "among" if any(one.people[0] in other.name_words for one, other in sides) else "other"


def of_other_authors(a: Work, b: Work) -> str:
    agree = list(map(_same_name, a.people[1:], b.people[1:]))
    if not all(agree):
        return "most" if 2 * sum(agree) > len(agree) else "other"
    is_longer = a.headcount and b.headcount and a.headcount != b.headcount
    return "more" if is_longer else "same" if agree else "absent"


@lru_cache(maxsize=1 << 16)
def of_containers(a: tuple[str, ...], b: tuple[str, ...]) -> str:
    if not (a and b):
        return "absent"
    if a == b or fuzz.ratio("".join(a), "".join(b)) >= _NEAR:
        return "same"
    short, long = sorted((a, b), key=len)
    if len(short) == 1 and short[0] == "".join(word[0] for word in long)[: max(3, len(short[0]))]:
        return "same"  # PNAS
    rest = iter(long)
    is_within = all(any(abbreviates(word, other) for other in rest) for word in short)
    return ("same" if len(short) == len(long) else "within") if is_within else "other"


def is_shortened(a: tuple[str, ...], b: tuple[str, ...]) -> bool:
    """Whether one is how the other starts, as a title is without its subtitle."""
    return a[: len(b)] == b[: len(a)]


def abbreviates(a: str, b: str) -> bool:
    """As "natl" does "national", either way round."""
    short, long = sorted((a, b), key=len)
    rest = iter(long)
    return short[0] == long[0] and all(letter in rest for letter in short)


def of_numbers(own: str, other: str, a: Work, b: Work) -> str:
    """A number that the parser put in another field is still in the text."""
    if own == other:
        return "same" if own else "absent"
    if not (a.is_exact and b.is_exact) and _is_in(own, b) and _is_in(other, a):
        return "in the text"
    return "other" if own and other else "once"


def _is_in(number: str, work: Work) -> bool:
    return not number or f" {number} " in f" {work.text} "


def of_issues(a: Work, b: Work) -> str:
    """A supplement may also be numbered as an issue, so only numbers of one kind can differ."""
    if not (a.issue and b.issue):
        return "once" if a.issue or b.issue else "absent"
    found = "once"
    for is_a_supplement in (False, True):
        own, other = ({n for n in one.issue if (n[:1] == "s") == is_a_supplement} for one in (a, b))
        if own and other and own.isdisjoint(other):
            is_misparsed = (not a.is_exact and min(own) in (b.page, b.volume)) or (
                not b.is_exact and min(other) in (a.page, a.volume)
            )
            return "once" if is_misparsed else "other"
        found = "same" if own and other else found
    return found


def of_pages(a: Work, b: Work) -> str:
    """An article's number is no rival of its pages, nor is a count of them from 1. Nor are pages
    that end on the same one."""
    found = of_numbers(a.page, b.page, a, b)
    if found != "other":
        return found
    if a.has_an_article_number != b.has_an_article_number:
        return "once"
    for one, other in ((a, b), (b, a)):
        is_a_count = one.page == "1" and one.last_page and not other.last_page
        if is_a_count or one.last_page == (other.last_page or other.page):
            return "once"
        if not one.is_exact and one.last_page and f" {one.page} {one.last_page} " in other.text:
            return "once"  # the days of a meeting, which the parser took for pages
        if one.last_page and int(one.page) < int(other.page) <= int(one.last_page):
            return "once"
    return found
