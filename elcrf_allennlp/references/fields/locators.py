"""Volumes, issues, pages and editions."""

import re
from functools import lru_cache

from elcrf_allennlp.references.fields import words
from elcrf_allennlp.references.fields.text import trimmed, without

_WORDS = words.pattern("volume", "issue", "page")
# Only at an end, and never a letter that is part of a number: the P of P123, or the v of i-v.
_BEFORE = rf"^(?![A-Z]\d|[vV]\.?$|[vVsS]\d*[-–]){_WORDS}\.?\s*:?"
_AFTER = rf"(?<=[\s.,]){_WORDS}\.?$"
_AROUND = re.compile(rf"{_BEFORE}|{_AFTER}|\bof$|[第卷期页]")
_EDITION = re.compile(rf"{words.pattern('edition')}\.?")
_ISSUE = re.compile(words.pattern("issue"))
_BETWEEN = re.compile(
    rf"(?<=[\w.])\s*(?:[(,:]|(?<=\d)\.(?=\s?\d)|\s(?={words.pattern('issue')}))|(?<=卷)"
)
_DASH = re.compile(r"\s*[-‐‑‒–—−~]+\s*")
_DIGITS = re.compile(r"(?:pp?\. ?)?(\d+)(?:[-–](\d+))?[.,;:]?")


def number(text: str) -> str:
    if plain := _DIGITS.fullmatch(text):
        return f"{plain[1]}-{plain[2]}" if plain[2] else plain[1]
    return trimmed(_DASH.sub("-", without(_AROUND, trimmed(text))).rstrip(".").strip("-"))


@lru_cache(maxsize=4096)
def volume_and_issue(text: str) -> tuple[str, str]:
    """For labels that keep both in one field: `27(2)`, `vol. 27, no. 2`, `27.2`."""
    text = trimmed(text)
    if _ISSUE.match(text):
        return "", number(text)
    volume, *issue = _BETWEEN.split(text, maxsplit=1)
    return number(volume), number(issue[0]) if issue else ""


def first_and_last(pages: str) -> tuple[str, str]:
    """In full, so `1245-49` ends on page 1249. The last is empty unless there is one range."""
    first, _, last = pages.partition("-")
    if "-" in last or "," in pages:
        return pages, ""
    digits = len(first) - len(first.rstrip("0123456789"))
    if last.isdecimal() and len(last) <= digits:
        last = first[: -len(last)] + last
    return first, last


def edition(text: str) -> str:
    return without(_EDITION, text)
