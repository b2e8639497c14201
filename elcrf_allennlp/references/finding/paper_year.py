"""The year in which a paper appeared, from the places where a paper says so, the surest first."""

import re
from collections.abc import Iterable, Sequence

from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.references.fields import words

_YEAR = re.compile(r"(?<![\w.–-])(?<![a-z]/)(?<!\d{4}/)(?:19|20)\d\d(?![\w/–-]|\.\d{4})")
_DAY_FIRST = re.compile(r"\b\d\d?[-./]\d\d?[-./](?=\d{4}\b)")
_DAY_LAST = re.compile(r"(?<=\b\d{4})[-/]\d\d[-/]\d\d\b")
_BY_MARKS = r"\d ?[:;(] ?e?\d|\(\d{4}\)|\d{4}, \d|\b\d\d? ?[|/] ?\d{4}\b"  # 12:3, (2014), 4/2012
_IN_A_VOLUME = re.compile(rf"{words.pattern('volume', 'issue')}\W*\d|{_BY_MARKS}")
_PUBLISHED = re.compile(rf"{words.pattern('published')}\W+(?=\d|[^\W\d]+\.? \d)")
_COPYRIGHT = re.compile(r"©|Copyright|The Authors?\b")
_OF_ITS_HISTORY = re.compile(rf"{words.pattern('history')}\W.{{0,90}}?\b(?:19|20)\d\d\b")
_DATELINE = re.compile(r"\W*(?![a-z])(?:\S+ ){0,8}?\S*\d{4}\)?")
_OF_A_FOOT = re.compile(r"[|•·]|ISSN")  # which tells it from a footnote
_ENDS = 3  # lines at each end of the page, which may be a head or foot that no other page repeats


def paper_year(
    front: Sequence[Line], later: Sequence[Line], doi: str, cited_as: int, stated: str
) -> int:
    """`front` has the first page's lines but for its title and references, and `later` those of the
    next pages. `cited_as` is the year of arXiv's stamp or of the paper's own citation."""
    own = [line for line in front if not line.aside]
    edges = [line for line in front if line.aside] + own[:_ENDS]
    edges += [line for line in own if doi and doi in line.text]
    foot = [line for line in own[-_ENDS:] if _OF_A_FOOT.search(line.text)]
    heads = [line for line in later if line.aside]
    datelines = set(_years((line for line in own if _DATELINE.fullmatch(line.text.strip())), None))
    shown = set(_years(front, None))
    found = (
        *_years(edges, _IN_A_VOLUME),
        *filter(None, [cited_as]),
        *(year for line in front for year in _published(line.text)),
        *_years(front, _COPYRIGHT),
        *_years(heads, _IN_A_VOLUME),
        *(year for year in map(int, re.findall(r"\b(?:19|20)\d\d\b", stated)) if year in shown),
        *(datelines if len(datelines) == 1 else ()),
        *_years((line for line in front if line.aside), None),
        *_years(foot, _IN_A_VOLUME),
        *_years(later, _COPYRIGHT),
    )
    return found[0] if found else 0


def _plain(text: str) -> str:
    """With a date in digits cut to its year, and none of when it was received or downloaded."""
    return _OF_ITS_HISTORY.sub("", _DAY_LAST.sub("", _DAY_FIRST.sub("", text)))


def _years(lines: Iterable[Line], form: re.Pattern[str] | None) -> list[int]:
    texts = (_plain(line.text) for line in lines)
    years = (_YEAR.search(text) for text in texts if not form or form.search(text))
    return [int(year[0]) for year in years if year]


def _published(text: str) -> list[int]:
    after = _PUBLISHED.split(_plain(text))[1:2]
    return [int(year) for part in after for year in _YEAR.findall(part)[:1]]
