"""Titles of works and of their containers."""

import re

from elcrf_allennlp.references.fields import words
from elcrf_allennlp.references.fields.text import trimmed

_MEDIUM = re.compile(r"\[(?:[A-Z]{1,2}(?:/OL)?|Internet|Текст)\]\W*$")  # as GB/T 7714 and GOST add
_IN = re.compile(rf"{words.pattern('in')}(?:\s*:|\s)\s*(?!Vi[tv]r?o|Silico|Situ|Practice\b)")
_OWN_IN = re.compile(r"\W*In [^\W\d]")


def title(text: str) -> str:
    text = trimmed(_without_medium(text))
    ends_in_a_letter = text[-3:-2] == " " and text[-1] == "." and text[-4:-3] != "."  # vitamin D.
    return text[:-1] if ends_in_a_letter else text


def journal(text: str) -> str:
    """A periodical's name may start with "In", and one is seldom introduced by it."""
    is_own = _OWN_IN.match(text)
    return trimmed(_without_medium(text), abbreviated=True) if is_own else container(text)


def container(text: str) -> str:
    """Less an "In" that only introduces it."""
    text = trimmed(_without_medium(text), abbreviated=True)
    lead = _IN.match(text)
    return trimmed(text[lead.end() :], abbreviated=True) if lead else text


def _without_medium(text: str) -> str:
    return _MEDIUM.sub("", text) if "]" in text else text
