"""Sets aside the box in which a paper says how to cite it, which often follows its list."""

import re
from collections.abc import Iterable, Iterator

from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.references.fields import words

_OPENS = re.compile(rf"\s*{words.pattern('own citation')}")
_BARE_DOI = re.compile(r"(?i)\s*(?:doi:? ?|\S*doi\.org/)10\.\d{4,9}/\S+\s*")
_CLOSES = re.compile(r"(?:\d\.|\b10\.\d{4,9}/\S+)\s*$")
_LONGEST_BOX = 6  # lines
_REASON = "the paper's own citation"


def without_own_citation(lines: Iterable[Line]) -> Iterator[Line]:
    rest = iter(lines)
    held: list[Line] = []  # a line that is only a DOI, and the empty ones after it
    is_below_a_box = False
    for line in rest:
        opens = bool(_OPENS.match(line.text))
        was_below, is_below_a_box = is_below_a_box, opens
        if was_below and _BARE_DOI.fullmatch(line.text):
            yield _set_aside(line)
        elif opens:
            box = [line, *_rest_of_the_box(line, rest)]
            is_above = not any(re.search(r"\b10\.\d{4}|doi\.org", one.text) for one in box)
            yield from map(_set_aside, held) if is_above else held
            yield from map(_set_aside, box)
            held = []
        elif held and line.is_blank and len(held) < _LONGEST_BOX:
            held.append(line)
        else:
            yield from held
            held = [line] if _BARE_DOI.fullmatch(line.text) else []
            yield from [] if held else [line]
    yield from held


def _rest_of_the_box(line: Line, rest: Iterator[Line]) -> Iterator[Line]:
    for _ in range(_LONGEST_BOX - 1):
        if line.is_blank or _CLOSES.search(line.text[-200:]) or not (below := next(rest, None)):
            return
        yield (line := below)


def _set_aside(line: Line) -> Line:
    return line if line.is_blank or line.aside or line.problem else line._replace(aside=_REASON)
