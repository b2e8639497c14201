"""Sets aside the box in which a paper says how to cite it, which often follows its list, and the
paper's own DOI wherever a reference has taken it in."""

import re
from collections.abc import Iterable, Iterator, Sequence

from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.engine.text.passages import Passage
from elcrf_allennlp.references.fields import words
from elcrf_allennlp.references.finding.byline import letters
from elcrf_allennlp.references.finding.parsed import record_of
from elcrf_allennlp.references.rejoining import rejoined
from elcrf_allennlp.references.shapes import Record

_OPENS = re.compile(rf"\s*{words.pattern('own citation')}")
_BARE_DOI = re.compile(r"(?i)\s*(?:doi:? ?|\S*doi\.org/)10\.\d{4,9}/\S+\s*")
_CLOSES = re.compile(r"(?:\d\.|\b10\.\d{4,9}/\S+)\s*$")
_LONGEST_BOX, _ENDING = 6, 200  # lines; characters at the end of one, where its DOI may stand
_REASON = "the paper's own citation"


def without_own_citation(lines: Iterable[Line]) -> Iterator[Line]:
    rest = iter(lines)
    held: list[Line] = []  # a line that is only a DOI, and the empty ones after it
    for line in rest:
        if _OPENS.match(line.text):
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
        if line.is_blank or _CLOSES.search(line.text[-_ENDING:]) or not (below := next(rest, None)):
            return
        yield (line := below)


def _set_aside(line: Line) -> Line:
    return line if line.is_blank or line.aside or line.problem else line._replace(aside=_REASON)


def own_citation(front: Sequence[Line]) -> Record:
    """What the box says, if the first page has one."""
    for i, line in enumerate(front):
        if opens := _OPENS.search(line.text):
            box = [line.text[opens.end() :].partition(":")[2]]
            box += [one.text for one in _rest_of_the_box(line, iter(front[i + 1 :]))]
            return record_of(rejoined(box))
    return {}


def without_own_doi(
    passages: Iterable[Passage], lines: Sequence[Line], paper: Record
) -> Iterator[Passage]:
    """A footer that has it goes whole. A find that has the paper's title too is its citation."""
    doi = re.escape(paper.get("DOI", "")) or "(?!)"
    own = re.compile(rf"(?i)(?:doi:? ?)?(?:\S*doi\.org/)?{doi}(?![./-]?\w)\.?")
    holding = [line.text.strip() for line in lines if own.search(line.text)]
    title = letters(paper.get("title", ""))
    for one in passages:
        if one.left_out or not (found := own.search(one.text)):
            yield one
            continue
        footers = (text for text in holding if re.search(rf"[.\d] {re.escape(text)}", one.text))
        gone = max(footers, key=len, default=found[0])
        rest = " ".join(one.text.replace(gone, " ").split())
        if not rest or (title and title in letters(one.text)):
            yield one._replace(left_out=_REASON)
        else:
            yield from (one._replace(text=rest), one._replace(text=gone, left_out=_REASON))
