"""What keeps two records apart until a person says otherwise, however alike the rest is.

A missed repeat costs a second look, while a false merge loses a work, so this is asked before any
probability is.
"""

from rapidfuzz import fuzz, process

from elcrf_allennlp.references.matching import agreement
from elcrf_allennlp.references.matching.agreement import Anchor
from elcrf_allennlp.references.matching.titles import same_words, titles_differ
from elcrf_allennlp.references.matching.works import Work

_WHOLE = ("book", "thesis", "report")
_PARTS = ("article-journal", "chapter", "paper-conference")
_MISSPELT = 85  # of rapidfuzz's ratio
_GENERIC_TITLE = 3  # words; so short a title, such as "From the editor", recurs in one volume
_FRONT_PAGES = 10  # where each issue is paged anew, a column recurs on one of these


def contradiction(a: Work, b: Work) -> str:
    """In words, or "" if there is none."""
    anchor = agreement.anchor(a, b)
    return firm_contradiction(a, b, anchor) or _of_their_places(a, b, anchor)


def firm_contradiction(a: Work, b: Work, anchor: Anchor) -> str:
    """One that no agreement of a third record with both can explain."""
    if any(x and y and x.isdisjoint(y) for x, y in zip(a.identifiers, b.identifiers, strict=True)):
        return "another identifier"
    if _is_a_notice_of(a, b) or _is_a_notice_of(b, a):
        return "one is a notice about the other"
    if titles_differ(a, b, anchor):
        return "another title"
    if _editions_differ(a, b, anchor):
        return "another edition"
    if _have_nobody_in_common(a, b, anchor):
        return "other authors"
    if _is_whole_and_part(a, b) or _is_whole_and_part(b, a):
        return "a whole work and a part of one"
    if _is_one_article(a, b):
        return ""
    if _volumes_differ(a, b):
        return "another volume or part"
    return "another issue" if agreement.of_issues(a, b) == "other" else ""


def _of_their_places(a: Work, b: Work, anchor: Anchor) -> str:
    has_one_volume = agreement.of_numbers(a.volume, b.volume, a, b) in ("same", "in the text")
    is_placed = (anchor and has_one_volume) or agreement.share_an_identifier(a, b)
    if a.year and b.year and a.year != b.year and not is_placed:
        return "another year"
    if _sources_differ(a, b, anchor):
        return "another source"
    if (a.is_common or b.is_common) and not _have_one_place(a, b, anchor):
        return "the title is a common one, and too little else agrees"
    if not anchor and agreement.of_pages(a, b) == "other" and not has_a_telling_title(a, b):
        return "other pages"
    if not anchor and agreement.of_first_authors(a, b) in ("other", "among"):
        return "" if agreement.of_people(a, b) == "most" else "another first author"
    return ""


def has_a_telling_title(a: Work, b: Work) -> bool:
    """Whether they have one title, which is too long to recur, so that a number may be miscited."""
    is_long = min(len(a.title.split()), len(b.title.split())) > _GENERIC_TITLE
    return is_long and agreement.of_titles(a, b) in ("same", "alike")


def _editions_differ(a: Work, b: Work, anchor: Anchor) -> bool:
    """A first edition seldom says that it is one."""
    is_told = (a.edition and b.edition) or not anchor
    return bool(is_told) and (a.edition or "1") != (b.edition or "1")


def _is_one_article(a: Work, b: Work) -> bool:
    """Databases number the volumes and issues of some journals in several ways."""
    are_articles = a.kind == b.kind == "article-journal" and not (a.is_common or b.is_common)
    is_paged_alike = agreement.of_pages(a, b) != "other"
    return are_articles and is_paged_alike and agreement.share_an_identifier(a, b)


def _have_one_place(a: Work, b: Work, anchor: Anchor) -> bool:
    page, issue = agreement.of_pages(a, b), agreement.of_issues(a, b)
    if agreement.share_an_identifier(a, b):
        return page != "other"
    if anchor:
        return issue == "same" or int(a.page or b.page) > _FRONT_PAGES
    is_by_them = agreement.of_first_authors(a, b) == "same"
    return is_by_them and page != "other" and issue == "same" and a.volume == b.volume != ""


def _have_nobody_in_common(a: Work, b: Work, anchor: Anchor) -> bool:
    """A database may name a study's group where another names its members."""
    is_a_group = a.is_by_a_body or b.is_by_a_body
    people = agreement.of_people(a, b)
    if anchor is Anchor.WORK and ((is_a_group and a.title == b.title) or people == "namesakes"):
        return False
    return people in ("none", "namesakes")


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


def _sources_differ(a: Work, b: Work, anchor: Anchor) -> bool:
    """A meeting goes by too many names to tell, and a book's title is compared word for word."""
    if not (a.container and b.container) or a.kind == b.kind == "paper-conference":
        return False
    if agreement.is_shortened(a.container, b.container) or _names_the_source(a, b):
        return False
    if a.kind == b.kind == "chapter":
        return not same_words(a.container, b.container)
    if agreement.of_containers(a.container, b.container) != "other":
        return False
    if not (a.is_common or b.is_common) and (anchor or _have_one_issue(a, b)):
        return False
    # A person's abbreviation may be odd or misspelt, and still has the initials. One says nothing.
    few, many = sorted(("".join(word[0] for word in one.container) for one in (a, b)), key=len)
    is_cited = not (a.is_exact and b.is_exact) and "chapter" not in (a.kind, b.kind)
    return not (is_cited and len(few) > 1 and few in many)


def _names_the_source(a: Work, b: Work) -> bool:
    """Whether a text has the other's source, where the parser took something else for that."""
    return any(
        not one.is_exact and set(one.text.replace(one.title, "", 1).split()) >= {*other.container}
        for one, other in ((a, b), (b, a))
    )


def _have_one_issue(a: Work, b: Work) -> bool:
    return a.volume == b.volume != "" and a.year == b.year


def _volumes_differ(a: Work, b: Work) -> bool:
    if "article-journal" in (a.kind, b.kind):
        return agreement.of_numbers(a.volume, b.volume, a, b) == "other"
    if a.parts and b.parts:
        return not (a.parts <= b.parts or b.parts <= a.parts)
    # Which of a book's volumes is meant can't be told. That of a series is often left out.
    named, other = (a, b) if a.parts else (b, a)
    return named.stands_alone and not named.parts <= set(other.text.split())
