"""The probability that two records are one work.

It is 0 if they contradict each other, and else a logistic regression on how each field agrees.
`make matcher` fits the weights. Identifiers are hidden then, and count here by a fixed amount.
"""

import json
import math
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from elcrf_allennlp.references.fields.locators import first_and_last
from elcrf_allennlp.references.matching import agreement
from elcrf_allennlp.references.matching.contradictions import contradiction
from elcrf_allennlp.references.matching.titles import titles_differ
from elcrf_allennlp.references.matching.works import Work, plain, work_in, work_of

WEIGHTS = Path(__file__).parents[1] / "models" / "matcher.json"
_SAME_IDENTIFIER = 5.0  # in log odds; no proof, since chapters share their book's DOI
_SHORT_TITLE = 35  # characters


def evidence(a: Work, b: Work) -> list[str]:
    title, author = agreement.of_titles(a, b), agreement.of_first_authors(a, b)
    volume = agreement.of_numbers(a.volume, b.volume, a, b)
    page = agreement.of_numbers(a.page, b.page, a, b)
    year = ("same" if a.year == b.year else "other") if a.year and b.year else "absent"
    found = ["always", f"title {title}", f"author {author}", f"year {year}"]
    found += f"volume {volume}", f"page {page}", f"others {agreement.of_other_authors(a, b)}"
    found.append(f"container {agreement.of_containers(a.container, b.container)}")
    if title in ("once", "akin", "other", "near") and agreement.title_is_in_the_text(a, b):
        found.append("title in the text")
    elif title in ("once", "absent"):
        found += f"untitled, page {page}", f"untitled, author {author}"
    elif min(len(a.title), len(b.title)) < _SHORT_TITLE:
        found.append(f"short title, author {author}")
    if a.issue and b.issue and a.issue != b.issue:
        found.append("issue other")
    if volume == page:
        found.append(f"volume and page {page}")
    if bool(a.edition) != bool(b.edition):
        found.append("one has an edition")
    if not (a.page or b.page):
        found.append(f"no pages, year {year}")
    return found


@cache
def _weights() -> dict[str, float]:
    return json.loads(WEIGHTS.read_bytes())


def probability(a: Work, b: Work) -> float:
    if contradiction(a, b):
        return 0.0
    weights = _weights()
    score = sum([weights.get(name, 0.0) for name in evidence(a, b)])
    if agreement.share_an_identifier(a, b):
        score += _SAME_IDENTIFIER
    return 1 / (1 + math.exp(-score))


def differences(
    ours: Mapping[str, Any], theirs: Mapping[str, Any], years: Sequence[int] = ()
) -> dict[str, dict[str, Any]]:
    """The fields that both records have, and that differ by more than a style can explain. A list
    of people that merely stops sooner is the same. `years` are others that are right too."""
    a, b = work_of(ours), work_of(theirs)
    role = "author" if "author" in ours else "editor"
    pages = [first_and_last(record.get("page", "")) for record in (ours, theirs)]
    lasts = {plain(last).rpartition(" ")[2] for _, last in pages if last}
    people = {agreement.of_first_authors(a, b), agreement.of_other_authors(a, b)}
    differs = {
        role: not people.isdisjoint(("other", "namesake", "most")),
        "title": titles_differ(a, b, is_anchored=True) or bool(a.notice) != bool(b.notice),
        "container-title": agreement.of_containers(a.container, b.container) == "other",
        "issued": a.year not in (b.year, *years),
        "page": a.page != b.page or len(lasts) > 1,
        "volume": a.volume != b.volume,
        "issue": a.issue != b.issue,
        "edition": a.edition != b.edition,
        "DOI": ours.get("DOI", "").lower() != theirs.get("DOI", "").lower(),
        "PMID": ours.get("PMID") != theirs.get("PMID"),
    }
    return {
        name: {"ours": ours[name], "theirs": theirs[name]}
        for name, it_does in differs.items()
        if it_does and name in ours and name in theirs
    }


def compared(first: Mapping[str, Any], second: Mapping[str, Any]) -> dict[str, Any]:
    """Of two results, or two bare records."""
    a, b = work_in(first), work_in(second)
    found = differences(first.get("record", first), second.get("record", second))
    reason = {"contradiction": why} if (why := contradiction(a, b)) else {}
    return {"probability": probability(a, b), "differences": found, **reason}
