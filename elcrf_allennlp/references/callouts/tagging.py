"""The callouts in running text, by the shipped tagger. It depends on how the text is shown here."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from elcrf_allennlp.engine.runtime.model import shipped
from elcrf_allennlp.engine.tagging.predictions import by_length
from elcrf_allennlp.engine.text.lines import DOWN, UP
from elcrf_allennlp.engine.text.tokens import find_tokens
from elcrf_allennlp.references.shipped import CALLOUTS

STYLES = SQUARE, RAISED, ROUND, KEYED, NAMED = "square", "raised", "round", "key", "named"
WORDED = "worded"  # the one other label. Any style of numbers may have "ref. 12".
YEAR = r"(?:1[5-9]|20)\d\d(?!\d)|[Ii]n [Pp]ress|forthcoming|n\. ?d\."
# Every callout has one of these, so the rest of the text isn't read.
_SIGN = re.compile(
    rf"\[[^\[\]]{{0,150}}\]|\( ?\d[\d\s,;–-]{{0,150}}[);]|{UP}[^{DOWN}\d]?\d[^{DOWN}]{{0,150}}"
    rf"|[,;] \d{{1,3}}\)|[Rr]ef(?:s|erences?)?\.? ?\d|{YEAR}"
)
# An index or an interval, which the tagger may take for a callout. Of the 15,800 numbers in square
# brackets that cite in its training articles, none fits.
_INDEXED = r"(?<![\w’'/.°-])(?<!\d )[a-z]|\w_\w+|[=∈] ?"  # `x`, but not the unit of `5 m`
_BOUNDED = r"CI|IQR|interval|the range|within|between|(?:scaled|normali[sz]ed|mapped|clipped) to"
_MATHEMATICS = re.compile(rf"(?:(?:{_INDEXED})\[[\d, ]+|\b(?:{_BOUNDED}):? ?\[\d+, ?\d+)$")
_BEFORE, _AFTER, _LONGEST = 60, 25, 1500  # characters read beside a sign; and in one stretch
_LEAST_ODDS = 0.03  # of a span that is found


class Found(NamedTuple):
    start: int  # in characters
    end: int
    label: str
    chance: float


def stretches(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each part of a text that may hold callouts."""
    start = end = 0
    for sign in _SIGN.finditer(text):
        least = max(sign.start() - 2 * _BEFORE, 0)
        first = max(text.rfind(" ", least, max(sign.start() - _BEFORE, 0)) + 1, least)
        if first > end or end - start > _LONGEST:
            yield from [(start, end)] * (end > start)
            start = max(first, end)
        last = sign.end() + _AFTER
        end = min(max(text.find(" ", last, last + _AFTER), last), len(text))
    yield from [(start, end)] * (end > start)


def shown(text: str) -> str:
    """Tokens have no spaces, so other marks tell a superscript that opens a word, as in ¹³C."""
    return re.sub(rf"{DOWN}(?=\w)", "⌟", text.replace(f" {UP}", " ⌞"))


def found_in(text: str) -> list[Found]:
    """In order. Among them are some unlikely ones, which the paper's list may yet bear out."""
    model, seen, places = shipped(CALLOUTS), shown(text), list(stretches(text))
    tokens = [find_tokens(model.tokenizer_name, seen[start:end]) for start, end in places]
    space, found = model.space, []
    weights = np.where(np.array(space.labels) == "O", _LEAST_ODDS, 1)
    for batch in by_length({i: len(some) for i, some in enumerate(tokens) if some}):
        chain = model.infer([tokens[i].words for i in batch]).chain
        likely, lenient = chain.posterior_decode(), space.spans(chain.posterior_decode(weights))
        more = [one for one in lenient if (likely[one[0], one[1] : one[2]] == space.outside).all()]
        for row, first, past, field in np.array([*space.spans(likely), *more]).tolist():
            (at, _), cuts = places[batch[row]], tokens[batch[row]].cuts
            chance = 1 - chain.marginals[row, past - 1, space.outside]
            start, end = at + cuts[2 * first], at + cuts[2 * past - 1]
            if not _MATHEMATICS.search(text, max(start - _BEFORE, 0), end):
                found.append(Found(start, end, space.fields[field], float(chance)))
    return sorted(found)
