"""The probability that two records are one work.

It is 0 if they contradict each other, and else a logistic regression on how each field agrees.
`make matcher` fits the weights. Identifiers are hidden then, and count here by a fixed amount.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from elcrf_allennlp.references.fields.locators import first_and_last
from elcrf_allennlp.references.matching import agreement, weights
from elcrf_allennlp.references.matching.agreement import Anchor
from elcrf_allennlp.references.matching.contradictions import contradiction
from elcrf_allennlp.references.matching.titles import titles_differ
from elcrf_allennlp.references.matching.works import Work, plain, work_in, work_of
from elcrf_allennlp.references.shapes import Comparison, Differences, Record

_SAME_IDENTIFIER = 5.0  # in log odds; no proof, since chapters share their book's DOI
# The weights are fitted to parsed references, where a contradiction may go unseen. Between two
# databases' records none does. This is in log odds too, and was set on development data.
_EXACT = 2.0
_ONE_TITLE = ("same", "alike", "within", "near")
_YEARS_APART = 2  # the most that one work has between its appearing online and in print
_SHORT_TITLE = 35  # characters


def evidence(a: Work, b: Work) -> list[str]:
    title, author = agreement.of_titles(a, b), agreement.of_first_authors(a, b)
    title = "same" if _is_cut_from(a, b) or _is_cut_from(b, a) else title
    volume = agreement.of_numbers(a.volume, b.volume, a, b)
    page = agreement.of_pages(a, b)
    year = ("same" if a.year == b.year else "other") if a.year and b.year else "absent"
    found = ["always", f"title {title}", f"author {author}", f"year {year}"]
    found += f"volume {volume}", f"page {page}", f"others {agreement.of_other_authors(a, b)}"
    found.append(f"container {agreement.of_containers(a.container, b.container)}")
    if author != "same":
        found.append(f"people {agreement.of_people(a, b)}")
    if title in ("once", "akin", "other", "near") and agreement.title_is_in_the_text(a, b):
        found.append("title in the text")
    elif title in ("once", "absent"):
        found += f"untitled, page {page}", f"untitled, author {author}"
    elif min(len(a.title), len(b.title)) < _SHORT_TITLE:
        found.append(f"short title, author {author}")
    if volume == page:
        found.append(f"volume and page {page}")
    if (a.edition in ("", "1")) != (b.edition in ("", "1")):
        found.append(f"one has an edition, year {year}")
    if not (a.page or b.page):
        found.append(f"no pages, year {year}")
    return found


def _is_cut_from(short: Work, long: Work) -> bool:
    """Whether a title lacks only the other's subtitle, or the number of a meeting's abstract."""
    own, words = short.title.split(), long.title.split()
    is_main_title = len(own) in long.breaks and own == words[: len(own)]
    return is_main_title or (long.second_start > 0 and own == words[long.second_start :])


def probability(a: Work, b: Work) -> float:
    if contradiction(a, b):
        return 0.0
    found = evidence(a, b)
    offset = _SAME_IDENTIFIER * agreement.share_an_identifier(a, b)
    if all(one.is_exact and one.title and one.year for one in (a, b)) and "page other" not in found:
        offset += _EXACT
    return weights.probability("pairs", found, offset)


def are_alike(a: Work, b: Work) -> bool:
    """A quick test that every repeat and every doubtful pair passes."""
    if not (a.title and b.title) or agreement.anchor(a, b):
        return True
    if agreement.of_titles(a, b) != "other" or a.title in b.text or b.title in a.text:
        return True
    return not (a.is_exact and b.is_exact) and agreement.title_is_in_the_text(a, b)


def is_doubtful(a: Work, b: Work) -> bool:
    """Whether a person should look at two records that are not surely one work."""
    if agreement.share_an_identifier(a, b):
        return True
    has_one_title, people = agreement.of_titles(a, b) in _ONE_TITLE, agreement.of_people(a, b)
    has_one_source = agreement.of_containers(a.container, b.container) != "other"
    is_in_another_volume = agreement.of_numbers(a.volume, b.volume, a, b) == "other"
    is_elsewhere = is_in_another_volume or agreement.of_issues(a, b) == "other"
    has_other_pages, is_common = agreement.of_pages(a, b) == "other", a.is_common or b.is_common
    years = abs(a.year - b.year) if a.year and b.year else 0
    if years > _YEARS_APART and not agreement.anchor(a, b):
        return False
    if agreement.anchor(a, b) and not is_elsewhere:
        if has_one_source and (has_one_title or (people in ("most", "some") and not years)):
            return True
        return has_one_title and not is_common
    if not has_one_title or people == "none":
        return False
    if is_common:
        return has_one_source and not (is_elsewhere or years or has_other_pages)
    is_paged_apart = a.page and b.page and a.page != b.page
    return has_one_source or not (is_in_another_volume and is_paged_apart)  # or it appeared twice


def reason_to_doubt(a: Work, b: Work) -> str:
    why = contradiction(a, b)
    why = why or ("other pages" if agreement.of_pages(a, b) == "other" else "too little agrees")
    return f"{why}; the same {shared}" if (shared := what_agrees(a, b)) else why


def what_agrees(a: Work, b: Work) -> str:
    agrees = {
        "identifier": agreement.share_an_identifier(a, b),
        "title": agreement.of_titles(a, b) == "same",
        "first author": agreement.of_first_authors(a, b) == "same",
        "year": a.year == b.year != 0,
        "volume": a.volume == b.volume != "",
        "page": a.page == b.page != "",
    }
    return ", ".join(name for name, it_does in agrees.items() if it_does)


def differences(ours: Record, theirs: Record, years: Sequence[int] = ()) -> Differences:
    """The fields that both records have, and that differ by more than a style can explain. A list
    of people that merely stops sooner is the same. `years` are others that are right too."""
    a, b = work_of(ours), work_of(theirs)
    role = "author" if "author" in ours else "editor"
    pages = [first_and_last(record.get("page", "")) for record in (ours, theirs)]
    lasts = {plain(last).rpartition(" ")[2] for _, last in pages if last}
    people = {agreement.of_first_authors(a, b), agreement.of_other_authors(a, b)}
    differs = {
        role: not people.isdisjoint(("other", "among", "namesake", "most")),
        "title": titles_differ(a, b, Anchor.WORK) or bool(a.notice) != bool(b.notice),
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


def compared(first: Mapping[str, Any], second: Mapping[str, Any]) -> Comparison:
    """Of two results, or two bare records."""
    a, b = work_in(first), work_in(second)
    found = differences(first.get("record", first), second.get("record", second))
    said: Comparison = {"probability": probability(a, b), "differences": found}
    return said | {"contradiction": why} if (why := contradiction(a, b)) else said
