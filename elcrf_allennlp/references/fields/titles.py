"""Titles of works and of their containers."""

import re

from elcrf_allennlp.references.fields import words
from elcrf_allennlp.references.fields.text import trimmed

_MEDIUM = re.compile(r"\[(?:[A-Z]{1,2}(?:/OL)?|Internet|Текст)\]\W*$")  # as GB/T 7714 and GOST add
_IN = re.compile(rf"{words.pattern('in')}(?:\s*:|\s)\s*")
_OWN_IN = re.compile(r"\W*In [^\W\d]")


def title(text: str) -> str:
    text = trimmed(_without_medium(text))
    ends_in_a_letter = text[-3:-2] == " " and text[-1] == "." and text[-4:-3] != "."  # vitamin D.
    return text[:-1] if ends_in_a_letter else text


def container(text: str) -> str:
    return trimmed(_without_medium(text), abbreviated=True)


def without_in(text: str, is_a_periodical: bool) -> str:
    """A periodical's name may start with "In", and one is seldom introduced by it."""
    lead = None if is_a_periodical and _OWN_IN.match(text) else _IN.match(text)
    return trimmed(text[lead.end() :], abbreviated=True) if lead else text


def _without_medium(text: str) -> str:
    return _MEDIUM.sub("", text) if "]" in text else text
