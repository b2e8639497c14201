"""Family and given names, from a model's name parts or from an undivided list of people."""

import regex

from elcrf_allennlp.records.cleaning import normal, trimmed, without

Name = dict[str, str]

_ROLES = (
    r"et\.?\s*al|and others|^in|edited by|translated by|trans(?=\.)|editors?|(?-i:eds?|Eds)|"
    r"(?<=\()ed|(?<=, )ed(?=\.)|^ed(?=\.)|hrsg|hg|dir(?=\.)"
)
_INITIALS = regex.compile(r"(?:-?\s*\p{Lu}\p{Ll}?\.\s*|-?\s*\p{Lu}(?!\p{Ll})\s*){1,4}")
_BARE_INITIALS = regex.compile(r"\p{Lu}{1,3}")  # as in Vancouver style
_SUFFIX = regex.compile(r"(?:Jr|Sr)\.?|II|III")
_ORGANISATION = regex.compile(
    r"(?i)\b(association|agency|bank|bureau|cent(er|re)|collaboration|commission|committee|"
    r"consortium|council|department|foundation|group|inc|institute|ministry|office|"
    r"organi[sz]ation|society|team|university)\b"
)


def name(family: str, given: str = "", suffix: str = "") -> Name:
    family = without(r"et\.?\s*al", family)
    given = without(r"et\.?\s*al", given).replace(". -", ".-")
    if _BARE_INITIALS.fullmatch(given):
        given = " ".join(f"{letter}." for letter in given)
    parts = {"family": family or given, "given": given if family else "", "suffix": trimmed(suffix)}
    return {key: value for key, value in parts.items() if value} if family or given else {}


def is_organisation(text: str) -> bool:
    return bool(_ORGANISATION.search(text)) and not regex.search(r"\b\p{Lu}\.", text)


def split_names(text: str) -> list[Name]:
    """Reads `A. Smith and B. Jones`, `Smith, A., & Jones, B.`, `Smith AB, Jones C` and the like."""
    text = trimmed(regex.sub(r"\(\s*\)", "", without(_ROLES, normal(text))))
    if is_organisation(text):
        return [{"literal": text}]
    names: list[Name] = []
    for group in regex.split(r"\s*(?:;|&|\s(?:and|und|et)\s)\s*", text):
        chunks = [chunk.strip() for chunk in group.split(",") if chunk.strip(" .")]
        while chunks:
            chunk = chunks.pop(0)
            if names and _SUFFIX.fullmatch(chunk):
                names[-1]["suffix"] = chunk
            elif chunks and _is_inverted(chunk, chunks[0]):
                names.append(name(chunk, chunks.pop(0)))
            else:
                names.append(_whole_name(chunk.split()))
    return [found for found in names if found]


def _is_inverted(chunk: str, following: str) -> bool:
    words = chunk.split()
    if _SUFFIX.fullmatch(following) or any(map(_INITIALS.fullmatch, words)):
        return False
    capitalised = [word for word in words if not word[0].islower()]
    return bool(_INITIALS.fullmatch(following)) or len(capitalised) <= 1


def _whole_name(words: list[str]) -> Name:
    suffix = words.pop() if len(words) > 2 and _SUFFIX.fullmatch(words[-1]) else ""
    initials = [bool(_INITIALS.fullmatch(word)) for word in words]
    if not initials[0] and regex.fullmatch(r"[\p{Lu}.-]{1,6}", words[-1]) and initials[-1]:
        cut = initials.index(True)
        return name(" ".join(words[:cut]), " ".join(words[cut:]), suffix)
    cut = next((i for i, word in enumerate(words) if word[0].islower()), len(words) - 1)
    if all(initials[:1]) and initials.count(False):
        cut = (
            min(cut, initials.index(False))
            if not any(initials[initials.index(False) : -1])
            else cut
        )
    return name(" ".join(words[cut:]), " ".join(words[:cut]), suffix)
