"""What shows that two records are two works, however alike the rest is.

A missed repeat costs a second look, while a false merge loses a work, so this is asked before any
probability is.
"""

from rapidfuzz import fuzz, process

from elcrf_allennlp.references.matching import agreement
from elcrf_allennlp.references.matching.titles import same_words, titles_differ
from elcrf_allennlp.references.matching.works import Work

_WHOLE = ("book", "thesis", "report")
_PARTS = ("article-journal", "chapter", "paper-conference")
_MISSPELT = 85  # of rapidfuzz's ratio
_GENERIC_TITLE = 3  # words; so short a title, such as "Book review", recurs in one volume


def contradiction(a: Work, b: Work) -> str:
    """In words, or "" if there is none."""
    shared = [(x, y) for x, y in zip(a.identifiers, b.identifiers, strict=True) if x and y]
    if any(x.isdisjoint(y) for x, y in shared):
        return "another identifier"
    volume = agreement.of_numbers(a.volume, b.volume, a, b)
    page = agreement.of_numbers(a.page, b.page, a, b)
    is_anchored = bool(shared) or {volume, page} <= {"same", "in the text"}
    if a.year and b.year and a.year != b.year and not is_anchored:
        return "another year"
    if titles_differ(a, b, is_anchored):
        return "another title"
    if _is_a_notice_of(a, b) or _is_a_notice_of(b, a):
        return "one is a notice about the other"
    if a.edition and b.edition and a.edition != b.edition:
        return "another edition"
    if _is_whole_and_part(a, b) or _is_whole_and_part(b, a):
        return "a whole work and a part of one"
    if _sources_differ(a, b, is_anchored):
        return "another source"
    if _volumes_differ(a, b, volume, page):
        return "another volume or part"
    if is_anchored:
        return ""
    if page == "other" and not _may_be_miscited(a, b, volume):
        return "other pages"
    return "another author" if agreement.of_first_authors(a, b) == "other" else ""


def _is_a_notice_of(notice: Work, work: Work) -> bool:
    if work.notice or not (notice.notice and work.title):
        return False
    return not process.extractOne(
        notice.notice, work.text.split(), scorer=fuzz.ratio, score_cutoff=_MISSPELT
    )


def _is_whole_and_part(whole: Work, part: Work) -> bool:
    if not (whole.kind in _WHOLE and whole.stands_alone and part.kind in _PARTS and part.container):
        return False
    beside_the_title = set(whole.text.replace(whole.title, "", 1).split())
    is_misparsed = part.page in beside_the_title or beside_the_title.issuperset(part.container)
    return not is_misparsed


def _sources_differ(a: Work, b: Work, is_anchored: bool) -> bool:
    """A meeting goes by too many names to tell, and a book's title is compared word for word."""
    if not (a.container and b.container) or a.kind == b.kind == "paper-conference":
        return False
    if a.kind == b.kind == "chapter":
        if agreement.is_shortened(a.container, b.container):
            return False
        return not same_words(a.container, b.container, False)
    if is_anchored or agreement.of_containers(a.container, b.container) != "other":
        return False
    # An abbreviation may be odd or misspelt, and still has the initials.
    few, many = sorted(("".join(word[0] for word in one.container) for one in (a, b)), key=len)
    return few not in many or "chapter" in (a.kind, b.kind)


def _volumes_differ(a: Work, b: Work, volume: str, page: str) -> bool:
    """A journal's volume may be miscited, if the year and the page are right."""
    if "article-journal" in (a.kind, b.kind):
        return volume == "other" and not (page == "same" and a.year == b.year)
    if a.parts and b.parts:
        return not (a.parts <= b.parts or b.parts <= a.parts)
    # Which of a book's volumes is meant can't be told. That of a series is often left out.
    named, other = (a, b) if a.parts else (b, a)
    return named.stands_alone and not named.parts <= set(other.text.split())


def _may_be_miscited(a: Work, b: Work, volume: str) -> bool:
    """Whether the page is all that differs, under a title that is unlikely to recur."""
    is_other_issue = a.issue and b.issue and a.issue != b.issue
    is_telling = min(len(a.title.split()), len(b.title.split())) > _GENERIC_TITLE
    has_one_title = agreement.of_titles(a, b) in ("same", "alike")
    return is_telling and has_one_title and not is_other_issue and volume != "other"
