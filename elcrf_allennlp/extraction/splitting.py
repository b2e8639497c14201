"""Divides a file into the texts to tag: its references, or its one note."""

import itertools
import logging
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from elcrf_allennlp.errors import MAX_LINE_BYTES
from elcrf_allennlp.text.lines import Line

logger = logging.getLogger(__name__)

LAYOUTS = ("lines", "numbered", "paragraphs", "file")
_LOOKAHEAD = 200  # lines, to tell the layout by
_MARKER = re.compile(
    r"\s*(?:\[(?P<bracket>[^\]\s]{1,12})\]|(?P<number>\d{1,6})[.)]\s|\((?P<round>\d{1,3})\))"
)
_HEADING = re.compile(
    r"(?i)[\W\d]*(references?( (list|cited))?|bibliography|works cited|literature( cited)?|"
    r"citations?|sources)\W*"
)


class Passage(NamedTuple):
    file: str
    line: int  # where it starts; 0 for a problem with the whole file
    text: str  # as the user wrote it, with any line breaks
    problem: str = ""
    request: dict[str, Any] | None = None  # where the file gives more than a text

    @property
    def where(self) -> str:
        return f"{self.file}, line {self.line}" if self.line else self.file


def passages(lines: Iterable[Line], layout: str = "auto") -> Iterator[Passage]:
    lines = iter(lines)
    if layout == "auto":
        head = list(itertools.islice(lines, _LOOKAHEAD))
        first = next((line for line in head if not _blank(line)), None)
        if first is not None and _HEADING.fullmatch(first.text):
            logger.warning("%s: passed over as a heading", first.where)
            head.remove(first)
        layout, lines = _guess(head), itertools.chain(head, lines)
    if layout == "lines":
        for line in lines:
            if not _blank(line):
                yield Passage(line.path, line.number, line.text.rstrip(), line.problem)
        return
    group: list[Line] = []
    size, number, kind = 0, None, None
    for line in lines:
        marker = _MARKER.match(line.text) if layout == "numbered" else None
        starts = marker is not None and _follows(marker, kind, number)
        if marker is not None and starts:
            kind, number = marker.lastgroup, _number(marker)
        if group and (starts or (layout == "paragraphs" and _blank(line))):
            yield from _passage(group, size, layout)
            group, size = [], 0
        if group or layout == "file" or not _blank(line):
            size += len(line.text) + 1
            group += [line] if size <= MAX_LINE_BYTES or not group else []
    yield from _passage(group, size, layout)


def _blank(line: Line) -> bool:
    return not line.problem and not line.text.replace("\u200b", "").strip()


def _number(marker: re.Match[str]) -> int | None:
    label = marker[marker.lastgroup or 0]
    return int(label) if label.isdecimal() else None


def _follows(marker: re.Match[str], kind: str | None, last: int | None) -> bool:
    """A wrapped line may start with `2005.` or `[Online]`, so a marker must be like the last."""
    number = _number(marker)
    if kind is None:
        return True
    if marker.lastgroup != kind or (number is None) != (last is None):
        return False
    return (
        number is None
        or last is None
        or kind == "bracket"
        or number == 1
        or 0 <= number - last <= 3
    )


def _guess(lines: list[Line]) -> str:
    filled = [line for line in lines if not _blank(line)]
    if not filled:
        return "lines"
    markers = sum(bool(_MARKER.match(line.text)) for line in filled)
    dated = sum(bool(re.search(r"\b(1[5-9]|20)\d\d", line.text)) for line in filled)
    # Far more years than markers: only some of the references are numbered.
    if markers and markers >= dated / 2 and (_MARKER.match(filled[0].text) or markers > 1):
        return "numbered"
    groups = [list(group) for blank, group in itertools.groupby(lines, _blank) if not blank]
    # In a wrapped paragraph most lines break off in mid sentence. In a list with a stray empty
    # line, each line is whole: it has a year of its own.
    if len(groups) > 1 and dated <= (len(groups) + len(filled)) / 2:
        return "paragraphs"
    if len(groups) == 1 and len(filled) > 1 and dated <= len(filled) / 2:
        logger.warning(
            "%s: read as one reference a line. If they are wrapped, put empty lines between them "
            "and pass --layout paragraphs",
            filled[0].path,
        )
    return "lines"


def _passage(group: list[Line], size: int, layout: str) -> Iterator[Passage]:
    if all(map(_blank, group)):
        return
    bad = next((line for line in group if line.problem), None)
    text = "".join(line.text + line.ending for line in group)
    problem = f"the text is over {MAX_LINE_BYTES:,} characters" if size > MAX_LINE_BYTES + 1 else ""
    start = bad or group[0]
    yield Passage(
        start.path,
        start.number,
        text if layout == "file" else text.rstrip(),
        start.problem or problem,
    )
