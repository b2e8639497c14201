"""The probability that two records are one work: a logistic regression on how each field agrees.

`make matcher` fits the weights. Identifiers are hidden then, and count here by a fixed amount.
"""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from rapidfuzz import fuzz, process

from elcrf_allennlp.references.fields.locators import first_and_last
from elcrf_allennlp.references.matching.works import Work, numbers_in, plain, work_in, work_of

WEIGHTS = Path(__file__).parents[1] / "models" / "matcher.json"
# In log odds. Chapters share their book's DOI, and a mistyped one is no proof of another work.
_SAME_IDENTIFIER, _OTHER_IDENTIFIER = 5.0, -5.0
_ALIKE, _NEAR, _AKIN = 96, 88, 70  # steps of rapidfuzz's ratio, which is 100 for equal strings
_MISSPELT = 75  # two names or words that are so alike are one
_TELLING_TITLE, _SHORT_TITLE = 15, 35  # characters


def title_agreement(a: Work, b: Work) -> str:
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


def _lacks_a_word(a: Work, b: Work) -> bool:
    """Whether a word of one's title is nowhere in the other's text, however it is misspelt."""
    others, joined = b.text.split(), b.text.replace(" ", "")
    spare = (word for word in set(a.title.split()).difference(others) if len(word) > 2)
    return any(
        word not in joined
        and not process.extractOne(word, others, score_cutoff=_MISSPELT, scorer=fuzz.ratio)
        for word in spare
    )


def conflicts(a: Work, b: Work, title: str) -> Iterator[str]:
    """What keeps apart two works whose titles are much the same."""
    if title in ("alike", "within", "near", "akin"):
        own, others = numbers_in(a.title), numbers_in(b.title)
        if (
            own - numbers_in(b.text)
            and others - numbers_in(a.text)
            or own
            and others
            and own.isdisjoint(others)
        ):
            yield "another part"
        elif own != others:
            yield "one has a number"
        if lacking := _lacks_a_word(a, b) + _lacks_a_word(b, a):
            yield ("a word added", "a word changed")[lacking - 1]
    if a.is_notice != b.is_notice and a.title and b.title:
        yield "one is a notice"
    if a.edition != b.edition:
        yield "another edition" if a.edition and b.edition else "one has an edition"


def _same_name(a: str, b: str) -> bool:
    return (
        a == b or fuzz.ratio(a, b) >= _MISSPELT or (min(len(a), len(b)) > 3 and (a in b or b in a))
    )


def first_author_agreement(a: Work, b: Work) -> str:
    if not (a.people and b.people):
        return "absent"
    if _same_name(a.people[0], b.people[0]):
        return "namesake" if a.initial and b.initial and a.initial != b.initial else "same"
    return "in the text" if a.people[0] in b.text[:60] or b.people[0] in a.text[:60] else "other"


def _others_agreement(a: Work, b: Work) -> str:
    agree = list(map(_same_name, a.people[1:], b.people[1:]))
    if not all(agree):
        return "most" if 2 * sum(agree) > len(agree) else "other"
    is_longer = a.headcount and b.headcount and a.headcount != b.headcount
    return "more" if is_longer else "same" if agree else "absent"


@lru_cache(maxsize=1 << 16)
def container_agreement(a: tuple[str, ...], b: tuple[str, ...]) -> str:
    if not (a and b):
        return "absent"
    if a == b or fuzz.ratio("".join(a), "".join(b)) >= _NEAR:
        return "same"
    short, long = sorted((a, b), key=len)
    if len(short) == 1 and short[0] == "".join(word[0] for word in long)[: max(3, len(short[0]))]:
        return "same"  # PNAS
    rest = iter(long)
    is_shortened = all(any(_abbreviates(word, other) for other in rest) for word in short)
    return ("same" if len(short) == len(long) else "within") if is_shortened else "other"


def _abbreviates(a: str, b: str) -> bool:
    """As "natl" does "national", either way round."""
    short, long = sorted((a, b), key=len)
    rest = iter(long)
    return short[0] == long[0] and all(letter in rest for letter in short)


def _number_agreement(own: str, other: str, a: Work, b: Work) -> str:
    """A number that the parser put in another field is still in the text."""
    if own == other:
        return "same" if own else "absent"
    is_seen = (not own or f" {own} " in f" {b.text} ") and (
        not other or f" {other} " in f" {a.text} "
    )
    return "in the text" if is_seen else "other" if own and other else "once"


def evidence(a: Work, b: Work) -> list[str]:
    title, author = title_agreement(a, b), first_author_agreement(a, b)
    volume, page = (
        _number_agreement(x, y, a, b) for x, y in ((a.volume, b.volume), (a.page, b.page))
    )
    year = (
        ("same", "next", "other")[min(abs(a.year - b.year), 2)] if a.year and b.year else "absent"
    )
    found = [
        "always",
        f"title {title}",
        f"author {author}",
        f"year {year}",
        *conflicts(a, b, title),
    ]
    found += f"volume {volume}", f"page {page}", f"others {_others_agreement(a, b)}"
    found.append(f"container {container_agreement(a.container, b.container)}")
    if title in ("once", "akin", "other", "near") and _title_is_in_the_text(a, b):
        found.append("title in the text")
    elif title in ("once", "absent"):
        found += f"untitled, page {page}", f"untitled, author {author}"
    elif min(len(a.title), len(b.title)) < _SHORT_TITLE:
        found.append(f"short title, author {author}")
    if a.issue and b.issue and a.issue != b.issue:
        found.append("issue other")
    if volume == page:
        found.append(f"volume and page {page}")
    if not (a.page or b.page):
        found.append(f"no pages, year {year}")
    return found


def _title_is_in_the_text(a: Work, b: Work) -> bool:
    return any(
        len(one.title) >= _TELLING_TITLE
        and fuzz.partial_ratio(one.title, other.text, score_cutoff=_ALIKE)
        for one, other in ((a, b), (b, a))
    )


@cache
def _weights() -> dict[str, float]:
    return json.loads(WEIGHTS.read_bytes())


def probability(a: Work, b: Work, by_identifiers: bool = True) -> float:
    weights = _weights()
    score = sum([weights.get(name, 0.0) for name in evidence(a, b)])
    both = [x == y for x, y in zip(a.identifiers, b.identifiers, strict=True) if x and y]
    if both and by_identifiers:
        score += _SAME_IDENTIFIER if any(both) else _OTHER_IDENTIFIER
    return 1 / (1 + math.exp(-score))


def differences(
    ours: Mapping[str, Any], theirs: Mapping[str, Any], years: Sequence[int] = ()
) -> dict[str, dict[str, Any]]:
    """The fields that both records have, and that differ by more than a style can explain. A list
    of people that merely stops sooner is the same. `years` are others that are right too."""
    a, b = work_of(ours), work_of(theirs)
    title, role = title_agreement(a, b), "author" if "author" in ours else "editor"
    pages = [first_and_last(record.get("page", "")) for record in (ours, theirs)]
    lasts = {plain(last).rpartition(" ")[2] for _, last in pages if last}
    differs = {
        role: first_author_agreement(a, b) in ("other", "namesake")
        or _others_agreement(a, b) in ("most", "other"),
        "title": title not in ("same", "alike", "within")
        or not {"another part", "a word changed", "one is a notice"}.isdisjoint(
            conflicts(a, b, title)
        ),
        "container-title": container_agreement(a.container, b.container) == "other",
        "issued": a.year not in (b.year, *years),
        "page": a.page != b.page or len(lasts) > 1,
        **{name: getattr(a, name) != getattr(b, name) for name in ("volume", "issue", "edition")},
        **{
            name: ours.get(name, "").lower() != theirs.get(name, "").lower()
            for name in ("DOI", "PMID")
        },
    }
    return {
        name: {"ours": ours[name], "theirs": theirs[name]}
        for name, it_does in differs.items()
        if it_does and name in ours and name in theirs
    }


def compared(first: Mapping[str, Any], second: Mapping[str, Any]) -> dict[str, Any]:
    """Of two results, or two bare records."""
    records = (one.get("record", one) for one in (first, second))
    chance = probability(work_in(first), work_in(second))
    return {"probability": chance, "differences": differences(next(records), next(records))}
