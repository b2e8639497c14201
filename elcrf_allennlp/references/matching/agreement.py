"""How far one field of two works agrees, as a word."""

from functools import lru_cache

from rapidfuzz import fuzz

from elcrf_allennlp.references.matching.works import Work

_ALIKE, _NEAR, _AKIN = 96, 88, 70  # steps of rapidfuzz's ratio, which is 100 for equal strings
_MISSPELT = 75  # two names that are so alike are one
_TELLING_TITLE = 15  # characters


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
    return (
        a == b or fuzz.ratio(a, b) >= _MISSPELT or (min(len(a), len(b)) > 3 and (a in b or b in a))
    )


def of_first_authors(a: Work, b: Work) -> str:
    if not (a.people and b.people):
        return "absent"
    if _same_name(a.people[0], b.people[0]):
        return "namesake" if a.initial and b.initial and a.initial != b.initial else "same"
    return "in the text" if a.people[0] in b.text[:60] or b.people[0] in a.text[:60] else "other"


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
    is_seen = (not own or f" {own} " in f" {b.text} ") and (
        not other or f" {other} " in f" {a.text} "
    )
    return "in the text" if is_seen else "other" if own and other else "once"
