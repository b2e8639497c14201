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

_WORDS = re.compile(words.pattern("own citation"))
_OPENS = re.compile(rf"[\s#*]*{_WORDS.pattern}")  # perhaps in Markdown
_RUNS_ON = re.compile(rf"(?<=[\d.]) (?={_WORDS.pattern}(?: as)?:)")  # after other text on its line
_BARE_DOI = re.compile(r"(?i)\s*(?:doi:? ?|\S*doi\.org/)10\.\d{4,9}/\S+\s*")
_HAS_A_DOI = re.compile(r"\b10\.\d{4}|doi\.org")
_CLOSES = re.compile(r"(?:\d\.|\b10\.\d{4,9}/\S+)\s*$")
_NAMES_AND_YEAR = re.compile(r"\b(?:[A-Z]{1,2}|al)[.,]{0,2} \d{4}\.\s*$")  # the title is to come
_NUMBERED = re.compile(r"\s*(?:\[\d+\]|\d{1,3}\.)\s+[A-Z]\w*,? [A-Z]")  # an entry of a list
_LONGEST_BOX, _ENDING = 6, 200  # lines; characters at the end of one, where its DOI may stand
_REASON = "the paper's own citation"


def without_own_citation(lines: Iterable[Line]) -> Iterator[Line]:
    held: list[Line] = []  # a line that is only a DOI, and the empty ones after it
    box: list[Line] = []
    for line in _parted(lines):
        if box and _goes_on(box, line):
            box.append(line)
            continue
        if box:
            yield from _with_its_doi(held, box)
            held, box = [], []
        if _OPENS.match(line.text):
            box = [line]
        elif held and line.is_blank and len(held) < _LONGEST_BOX:
            held.append(line)
        else:
            yield from held
            held = [line] if _BARE_DOI.fullmatch(line.text) else []
            yield from [] if held else [line]
    yield from _with_its_doi(held, box) if box else held


def _parted(lines: Iterable[Line]) -> Iterator[Line]:
    for line in lines:
        texts = _RUNS_ON.split(line.text, 1) if " this " in line.text else ()  # spares most lines
        yield from [line._replace(text=text) for text in texts] or [line]


def _goes_on(box: Sequence[Line], line: Line) -> bool:
    """Its citation may stand apart from its heading, and its DOI on a line of its own."""
    if len(box) >= _LONGEST_BOX or _NUMBERED.match(line.text):
        return False
    text = " ".join(one.text for one in box)
    if text.rstrip("* ").endswith(":"):
        return True
    if _BARE_DOI.fullmatch(line.text):
        return not _HAS_A_DOI.search(text)
    is_closed = _CLOSES.search(text[-_ENDING:]) and not _NAMES_AND_YEAR.search(text[-_ENDING:])
    return not (line.is_blank or is_closed)


def _with_its_doi(above: list[Line], box: list[Line]) -> list[Line]:
    """A DOI just above it is its own, unless it has one."""
    has_one = any(_HAS_A_DOI.search(line.text) for line in box)
    return [*(above if has_one else map(_set_aside, above)), *map(_set_aside, box)]


def _set_aside(line: Line) -> Line:
    return line if line.is_blank or line.aside or line.problem else line._replace(aside=_REASON)


def own_citation(front: Sequence[Line]) -> Record:
    """What the box says, if the first page has one."""
    for i, line in enumerate(front):
        if opens := _WORDS.search(line.text):
            box = [line]
            while (below := i + len(box)) < len(front) and _goes_on(box, front[below]):
                box.append(front[below])
            first = line.text[opens.end() :].partition(":")[2]
            return record_of(rejoined([first, *(one.text for one in box[1:])]))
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
