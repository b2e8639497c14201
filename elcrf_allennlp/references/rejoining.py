"""Puts wrapped lines back together: words, page ranges and links that a line end broke."""

import re
from collections.abc import Container, Iterable
from functools import cached_property

from elcrf_allennlp.references.hyphens import is_own

_GOES_ON = ("and", "or", "und", "oder", "bzw", "sowie", "et", "ou", "y")  # as in `pre- and postwar`
_LINK = re.compile(r"(?i)https?:|ftp:|arxiv:|www\.|(?<![\d.])10\.\d{4}|doi:10\.$|^10\.$")
_OF_LINK = re.compile(r"[^\s(\[]*(?:[/=_%?#]\S|\w\.[a-z\d]{2})|[a-z\d][\w-]*\.?$|[./]\S")
_AFTER_LINK = re.compile(r"(?i)https?:|doi\b|pmid|isbn|arxiv|\d\d?\.\d\d?\.\d{4}|(?:19|20)\d\d\.?$")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_HYPHENS = "-‐‑"


_SEEN = 300  # characters of a line's end that decide how it joins the next


class Words:
    """The words of a text, in lower case. Most lists break no word, so they are gathered late."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._lines = list(lines)

    @cached_property
    def _all(self) -> frozenset[str]:
        return frozenset(_WORD.findall(" ".join(self._lines).lower()))

    def __contains__(self, word: object) -> bool:
        return word in self._all


def rejoined(lines: Iterable[str], known: Container[str] = ()) -> str:
    """`known` holds the words of the text around, which may show how a broken one is spelt."""
    parts = [""]
    for line in filter(None, map(str.strip, lines)):
        last = parts[-1][-_SEEN:]
        kept, between = _joint(last, line, known) if last else (0, "")
        parts[-1] = parts[-1][: len(parts[-1]) - kept] + between
        if between:
            parts.append(line)
        else:  # so that the next joint sees a whole link
            parts[-1:] = parts[-1][:-_SEEN], parts[-1][-_SEEN:] + line
    return "".join(parts)


def _joint(before: str, after: str, known: Container[str]) -> tuple[int, str]:
    """How many characters to take off the first line, and what to put between the two."""
    word, mark = before.rpartition(" ")[2], before[-1]
    if mark == "\xad":
        return 1, ""
    if _LINK.search(word) and not _AFTER_LINK.match(after):
        plain = re.match(r"[A-Z][a-z]+\b(?![-/_]|\.\w)|[a-z]+ |[(\[]", after)
        open_ended = mark in "-_=?&%#~" or (mark in "/:" and not plain)
        goes_on = open_ended or (mark not in ",;" and _OF_LINK.match(after) and not plain)
        return 0, "" if goes_on else " "
    if min(mark, after[0]) >= "\u3000" and max(mark, after[0]) <= "\u9fff":
        return 0, ""  # Chinese and Japanese have no spaces
    if len(word) < 2 or mark not in _HYPHENS + "–—/":
        return 0, "" if after[0] in "-–" and mark.isdigit() and after[1:2].isdigit() else " "
    left, right = _WORD.findall(word), _WORD.match(after)
    if mark not in _HYPHENS or not (right and word[-2].isalpha() and after[0].islower()):
        return 0, ""
    first, second = left[-1] if left else "", right[0]
    closed, hyphenated = (f"{first}{mark}{second}".lower() for mark in ("", "-"))
    if second in _GOES_ON and closed not in known:
        return 0, " "
    if (closed in known) != (hyphenated in known):
        return int(closed in known), ""
    return int(not is_own(first, second)), ""
