"""Family and given names, from a model's name parts or from an undivided list of people."""

import re
from functools import lru_cache

from elcrf_allennlp.references.fields import words
from elcrf_allennlp.references.fields.text import trimmed, without
from elcrf_allennlp.references.shapes import Name

_ROLE_WORD = rf"{words.pattern('others', 'editor', 'translator')}|^{words.pattern('in')}(?![-.,])"
# "Ed" and "HG" may be names, so those count only in a role's own case and place.
_SHORT_ROLE = r"\b(?:eds?|Eds)\b|(?<=\()(?:Ed|[Hh]gg?|HG)\b|(?:^|(?<=, ))(?:Ed|[Hh]g)(?=\.)"
_ROLES = re.compile(rf"(?:{_ROLE_WORD}|{_SHORT_ROLE}|等$)\.?\s*:?")
_WORD = re.compile(r"\w\w+|\bu(?=\. ?a\.)|\bи(?= др)")
_MAY_HOLD_ROLE = frozenset(
    max(_WORD.findall(word), key=len)
    for word in ("ed", "eds", "hg", "hgg", *words.listed("others"), *words.listed("in"))
    + (*words.listed("editor"), *words.listed("translator"))
)
_TRANSLATES = re.compile(words.pattern("translator"))
_ORGANISATION = frozenset(words.listed("organisation"))
_PEOPLE = re.compile(rf"[;&、/]| (?:{'|'.join(words.listed('and'))}) ")
_SUFFIXES = frozenset(("Jr", "Jr.", "Sr", "Sr.", "II", "III"))
_BARE = str.maketrans("(),:;", "     ")


def name(family: str, given: str = "", suffix: str = "") -> Name:
    given = _given(given)
    if not family.isalpha():
        family = trimmed(family)
        if family.rpartition(" ")[2] in _SUFFIXES and " " in family:
            family, _, suffix = family.rpartition(" ")
        if not any(map(str.isalnum, family)):  # such as the dash that repeats an author
            return {"family": given} if any(map(str.isalnum, given)) else {}
    found = {"family": family, "given": given} if given else {"family": family}
    return {**found, "suffix": trimmed(suffix)} if suffix and trimmed(suffix) else found


@lru_cache(maxsize=4096)
def _given(text: str) -> str:
    text = trimmed(text).replace(". -", ".-")
    bare_initials = len(text) <= 3 and text.isalpha() and text.isupper()  # as in Vancouver style
    return " ".join(f"{letter}." for letter in text) if bare_initials else text


def without_roles(text: str) -> str:
    return trimmed(re.sub(r"\(\s*\)", "", without(_ROLES, text)))


def are_translators(text: str) -> bool:
    return bool(_TRANSLATES.search(text))


def is_organisation(text: str) -> bool:
    """A telling word and no initials. `Bank A` and `A. Bank` are people."""
    parts = text.translate(_BARE).split()
    telling = not _ORGANISATION.isdisjoint(part.lower().rstrip(".") for part in parts)
    initialled = any(_initials(part) and "." in part for part in parts)
    return telling and not initialled and not (len(parts) == 2 and _initials(parts[1]))


def split_names(text: str) -> list[Name]:
    """Reads `A. Smith and B. Jones`, `Smith, A., & Jones, B.`, `Smith AB, Jones C` and the like."""
    lowered = _WORD.findall(text.lower())
    plain = _MAY_HOLD_ROLE.isdisjoint(lowered) and "等" not in text
    text = trimmed(text) if plain else without_roles(text)
    if _ORGANISATION.isdisjoint(lowered):
        return _people(text)
    return [found for part in text.split(";") for found in _with_organisations(trimmed(part))]


def _with_organisations(text: str) -> list[Name]:
    """Any people come first, and have initials. An organisation's name may hold commas."""
    chunks = text.split(",")
    people = [
        i for i, chunk in enumerate(chunks) if has_initials(chunk) and not is_organisation(chunk)
    ]
    cut = people[-1] + 1 if people else 0
    rest = re.sub(r"^(?:and|&|for|on behalf of)(?: the)? ", "", trimmed(",".join(chunks[cut:])))
    if not is_organisation(rest):
        return _people(text)
    return [*_people(",".join(chunks[:cut])), {"literal": rest}]


def _people(text: str) -> list[Name]:
    names: list[Name] = []
    for group in _PEOPLE.split(text):
        chunks = [chunk.split() for chunk in group.split(",") if chunk.strip(" .")][::-1]
        while chunks:
            chunk = chunks.pop()
            if len(chunk) == 1 and chunk[0] in _SUFFIXES and names and names[-1]:
                names[-1]["suffix"] = chunk[0]
                continue
            if len(chunks) > 1 and chunks[-1][0] in _SUFFIXES and all(map(_initials, chunks[-2])):
                chunk += chunks.pop()  # Baes, Jr., C. F.
            if chunks and _is_inverted(chunk, chunks[-1]):
                names.append(name(" ".join(chunk), " ".join(chunks.pop())))
            else:
                names.append(_whole_name(chunk))
    return [found for found in names if found]


def _initials(word: str) -> bool:
    """`J`, `J.`, `JR`, `J.-P.`, `Yu.`"""
    return (word.isupper() and len(word) < 4) or ("." in word and _dotted(word))


@lru_cache(maxsize=4096)
def _dotted(word: str) -> bool:
    parts = [part for part in word.replace("-", ".").split(".") if part]
    short = (len(p) <= 2 or (p.isupper() and len(p) == 3) for p in parts)
    return bool(parts) and parts[0][0].isupper() and all(short) and word not in _SUFFIXES


def has_initials(text: str) -> bool:
    return any(map(_initials, text.split()))


def _is_inverted(chunk: list[str], following: list[str]) -> bool:
    if following[0] in _SUFFIXES and len(following) == 1:
        return False
    if len(chunk) == 1:  # LI, X. has a family name that looks like initials
        return "." not in chunk[0][:-1] and len(chunk[0].rstrip(".")) > 1 and chunk[0][0] < "\u2e80"
    if any(_initials(word) and word not in _SUFFIXES for word in chunk[1:]) or (
        "." in chunk[0] and _dotted(chunk[0])
    ):
        return False
    capitalised = [word for word in chunk if not word[0].islower() and word not in _SUFFIXES]
    return len(capitalised) <= 1 or all(map(_initials, following))


def _whole_name(parts: list[str]) -> Name:
    suffix = parts.pop() if len(parts) > 2 and parts[-1] in _SUFFIXES else ""
    last = len(parts) - 1
    if last and _initials(parts[last]) and "." not in parts[0] and len(parts[0]) > 1:
        cut = next(i for i in range(1, last + 1) if all(map(_initials, parts[i:])))
        return name(" ".join(parts[:cut]), " ".join(parts[cut:]), suffix)
    opens_in_capitals = len(parts[0]) > 3 and parts[0].isupper() and "." not in parts[0]
    if last and opens_in_capitals and not parts[last].isupper():
        cut = next(i for i, part in enumerate(parts) if not part.isupper())  # DUVERNOIS Maëlle
        return name(" ".join(parts[:cut]), " ".join(parts[cut:]), suffix)
    cut = last
    if last > 1:
        cut = next((i for i, part in enumerate(parts) if part[0].islower()), last)
        initials = list(map(_initials, parts))
        if initials[0] and False in initials and not any(initials[initials.index(False) : -1]):
            cut = min(cut, initials.index(False))
    elif parts[0][0].islower():
        cut = 0
    return name(" ".join(parts[cut:]), " ".join(parts[:cut]), suffix)
