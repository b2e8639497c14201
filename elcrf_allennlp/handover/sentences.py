"""The sentences of a note."""

import re
from itertools import pairwise
from typing import NamedTuple

_SHORTENED = ["dr", "mr", "ms", "mrs", "prof", "approx", "e.g", "i.e", "vs"]
_IN_FULL = "".join(rf"(?<!\b{re.escape(word)})" for word in _SHORTENED)
_NO_ITEM_NUMBER = r"(?<![.\n]\s\d)(?<!\n\d)(?<!^\d)"
_NO_INITIAL = r"(?<!\b[a-z]\.[a-z])(?-i:(?<![a-z] [A-Z])|(?=. (?:He|She|It|The)\b))"
_NEW_LINE = r"\n\s*\n\s*|\n[ \t]*(?=[-*•]|(?-i:[A-Z]))"
_END = re.compile(rf"(?i)(?:{_IN_FULL}{_NO_ITEM_NUMBER}{_NO_INITIAL}\.|[!?])\s+|{_NEW_LINE}")


class Sentence(NamedTuple):
    text: str
    start: int
    end: int


def starts_of_sentences(text: str) -> list[int]:
    return [0, *(end.end() for end in _END.finditer(text) if end.end() < len(text))]


def sentences_of(text: str) -> list[Sentence]:
    """Every character but the spaces between them is in one."""
    found = []
    for start, end in pairwise([*starts_of_sentences(text), len(text)]):
        if own := text[start:end].strip():
            first = text.index(own, start)
            found.append(Sentence(own, first, first + len(own)))
    return found
