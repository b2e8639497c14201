"""The typed value of a field that has one. None means that the text gives none."""

import re
from collections.abc import Callable

from elcrf_allennlp.engine.shapes import Span
from elcrf_allennlp.handover.shapes import Value

_WORDS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty
    ninety"""
_UNITS, _TENS = _WORDS.split()[:20], _WORDS.split()[20:]
_NUMBERS = {
    **{word: n for n, word in enumerate(_UNITS)},
    **{word: 10 * n for n, word in enumerate(_TENS, 2)},
}
_DIGIT = "|".join(_UNITS[1:10])
_FROM_TWENTY = f"(?:{'|'.join(_TENS)})(?:[ -](?:{_DIGIT}))?"
_UNDER_100 = f"(?:{_FROM_TWENTY}|{'|'.join(reversed(_UNITS))})"
_HUNDREDS = rf"(?:(?:{_DIGIT}|a)[ -])?hundred(?:(?:[ -]and)?[ -]{_UNDER_100}\b)?"
_NUMERAL = rf"(?:\d{{1,4}}(?!\d)|(?:{_HUNDREDS}|{_UNDER_100})\b(?![ -]thousand))"
_OLDEST = 125  # years
_NUMBER = re.compile(rf"(?i)(?<![a-z\d]){_NUMERAL}")
_YEARS = re.compile(
    rf"(?i)(?:aged? )?{_NUMERAL}[ -]?(?:years?|yrs?|y|y[/.]?o)?\.?(?:[ -]old)? ?[fm]?"
)
_GENDERED = {
    "female": "she her hers herself female woman lady girl mrs ms miss f",
    "male": "he him his himself male man gentleman gent boy mr m",
}
_GENDERS = {word: gender for gender, words in _GENDERED.items() for word in words.split()}
_TITLE = re.compile(
    r"(?i)^(?:(?:under|dr|doctor|prof|professor|mr|mrs|ms|miss|mx|sister|sir)\b\.?\s*)+"
)


def _number(text: str) -> int:
    if text.isdecimal():
        return int(text)
    hundreds, word, rest = text.lower().rpartition("hundred")
    return 100 * (_sum(hundreds) or bool(word)) + _sum(rest)


def _sum(words: str) -> int:
    return sum(_NUMBERS.get(word, 0) for word in re.split("[ -]", words))


def age(text: str) -> int | None:
    """In years, so an age in months, weeks or days has none."""
    found = _NUMBER.findall(text)
    if len(found) != 1 or re.search(r"(?i)month|week|day|/\d", text):
        return None
    return _number(found[0]) if _number(found[0]) <= _OLDEST else None


def place(text: str) -> int | str | None:
    """4 for `bed four`, and `12B` for `room 12b`."""
    text = re.sub(r"(?i)^(?:bed|room|rm)", " ", text)
    if lettered := re.search(r"(?i)\b(?:[a-z]\d+|\d+[a-z])\b", text):
        return lettered[0].upper()
    found = _NUMBER.findall(text)
    return _number(found[0]) if len(found) == 1 and "thousand" not in text.lower() else None


def gender(text: str) -> str | None:
    words = re.findall(r"(?<!['’])\b[a-z]+", text.lower())
    found = {_GENDERS[word] for word in words if word in _GENDERS}
    return found.pop() if len(found) == 1 else None


def name(text: str) -> str | None:
    bare = re.sub(r"\s*['’]s$", "", _TITLE.sub("", " ".join(text.split()))).strip(" ,.")
    return " ".join(word[0].upper() + word[1:] for word in bare.split()) or None


Read = Callable[[str], int | str | None]
# By the end of a label: how the note's words are read, and how what a person typed is.
_TYPED: dict[str, tuple[Read, Read]] = {
    "Ageinyears": (age, lambda text: age(text) if _YEARS.fullmatch(text) else text),
    "Gender": (gender, lambda text: _GENDERS.get(text.lower().strip("."), text)),
    "CurrentRoom": (place, lambda text: place(text) if text.isdecimal() else text),
    "CurrentBed": (place, lambda text: place(text) if text.isdecimal() else text),
    "Lastname": (name, str),
    "GivenNames/Initials": (name, str),
    "_Title": (str, str),
}


def typed(label: str, is_by_hand: bool = False) -> Read | None:
    return next((read[is_by_hand] for end, read in _TYPED.items() if label.endswith(end)), None)


def wording(one: Span | Value) -> str:
    """Of a value or a span, on one line."""
    found = one.get("value") if "value" in one else (typed(one["label"]) or str)(one["text"])
    return " ".join(str(one["text"] if found is None else found).split())


def meaning(one: Span | Value) -> str:
    """The same for two that say the same, as "B7" and "bed seven" do."""
    return re.sub(r"^b(?=\d+$)", "", wording(one).lower())
