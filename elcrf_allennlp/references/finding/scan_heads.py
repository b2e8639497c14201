"""Sets aside the running head or foot of a scanned page, which no other page may repeat."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.references.finding.line_features import MARKER
from elcrf_allennlp.references.finding.parsed import record_of

_REASON = "a running head, a footer or a page number"
_WITH_A_PAGE = re.compile(r"\d{1,4} \D+|\D+[^\W\d] \d{1,4}")  # its only number
_ENDS_A_CITATION = (".", ";", ",", "]", "-")


def without_scan_heads(lines: Sequence[Line]) -> Iterator[Line]:
    for _, group in groupby(lines, lambda line: line.page):
        page = list(group)
        own = [line for line in page if line.is_ocr and not line.aside]
        ends = (own[:2], own[:-3:-1]) if len(own) > 2 else ()
        heads = [one for one, inner in ends if inner.is_blank and _is_a_head(one, one is own[0])]
        yield from (line._replace(aside=_REASON) if line in heads else line for line in page)


def _is_a_head(line: Line, is_at_the_top: bool) -> bool:
    """It neither opens nor ends as an entry does. It has the page's number, or it places the paper
    in a journal and has no title."""
    marker = MARKER.match(text := line.text.strip())
    if text.endswith(_ENDS_A_CITATION) or (marker and marker.lastgroup != "bare"):
        return False
    if is_at_the_top and _WITH_A_PAGE.fullmatch(text) and text.count(" ") > 1:
        return True
    record = record_of(text)
    is_placed = "container-title" in record and not {"volume", "issued"}.isdisjoint(record)
    return is_placed and "title" not in record
