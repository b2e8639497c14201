"""Puts wrapped lines back together: words, page ranges and links that a line end broke."""

import re
from collections.abc import Container, Iterable

# Parts of compounds whose hyphen is their own.
_FIRST_PARTS = frozenset(
    [
        "self",
        "well",
        "cross",
        "long",
        "short",
        "high",
        "low",
        "quasi",
        "large",
        "small",
        "two",
        "three",
        "first",
        "second",
        "third",
        "single",
        "double",
        "full",
        "half",
        "open",
        "follow",
        "decision",
        "evidence",
        "cost",
        "problem",
        "population",
        "community",
        "computer",
        "non",
        "time",
    ]
)
_SECOND_PARTS = frozenset(
    [
        "based",
        "related",
        "induced",
        "dependent",
        "specific",
        "mediated",
        "associated",
        "oriented",
        "driven",
        "free",
        "like",
        "dimensional",
        "term",
        "scale",
        "making",
        "analysis",
        "level",
        "centered",
        "centred",
        "controlled",
        "binding",
        "derived",
        "resistant",
        "year",
        "century",
        "linked",
        "aware",
    ]
)
_GOES_ON = frozenset(
    ["and", "or", "und", "oder", "bzw", "sowie", "et", "ou", "y"]
)  # as in `pre- and postwar`
_LINK = re.compile(r"(?i)https?:|ftp:|arxiv:|www\.|(?<![\d.])10\.\d{4}|doi:10\.$|^10\.$")
_OF_LINK = re.compile(r"[^\s(\[]*(?:[/=_%?#]\S|\w\.[a-z\d]{2})|[a-z\d][\w-]*\.?$|[./]\S")
_AFTER_LINK = re.compile(r"(?i)https?:|doi\b|pmid|isbn|arxiv|\d\d?\.\d\d?\.\d{4}|(?:19|20)\d\d\.?$")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_HYPHENS = "-‐‑"


def words_of(lines: Iterable[str]) -> frozenset[str]:
    return frozenset(_WORD.findall(" ".join(lines).lower()))


def rejoined(lines: Iterable[str], known: Container[str] = ()) -> str:
    """`known` holds the words of the text around, which may show how a broken one is spelt."""
    parts = [""]
    for line in filter(None, map(str.strip, lines)):
        last = parts[-1][-300:]
        kept, between = _joint(last, line, known) if last else (0, "")
        parts[-1] = parts[-1][: len(parts[-1]) - kept] + between
        if between:
            parts.append(line)
        else:  # so that the next joint sees a whole link
            parts[-1:] = parts[-1][:-300], parts[-1][-300:] + line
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
    first, second = left[-1].lower() if left else "", right[0].lower()
    if second in _GOES_ON and first + second not in known:
        return 0, " "
    if first + second in known:
        return 1, ""
    own = f"{first}-{second}" in known or left[-1:] == [first.upper()] or len(first) == 1
    own = (
        own or first.rpartition("-")[2] in _FIRST_PARTS or second.partition("-")[0] in _SECOND_PARTS
    )
    return int(not own), ""
