"""The layouts that suit any task: ways to divide lines into texts, with no model."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from elcrf_allennlp.engine.task import Layout
from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.engine.text.passages import Passage
from elcrf_allennlp.errors import MAX_LINE_BYTES

Join = Callable[[list[Line]], str]
_BRACKET = r"\[(?P<bracket>[^\]\s]{1,12}(?: \d\d[a-z]?)?)\]"  # [7], [Kn84], [Kn 84a]
_MARKER = re.compile(rf"\s*(?:{_BRACKET}|(?P<number>\d{{1,6}})[.)]\s|\((?P<round>\d{{1,3}})\))")
_YEAR = re.compile(r"(?:1[5-9]|20)\d\d$")
_SMALL_STEP = 3  # a marker whose number is this near the last one's needs no other evidence


def _as_written(lines: list[Line]) -> str:
    return "".join(line.text + line.ending for line in lines)


def common_layouts(
    auto: str, join: Join = lambda lines: _as_written(lines).rstrip()
) -> dict[str, Layout]:
    """`auto` names the default among them, and `join` makes one text of wrapped lines."""
    named: dict[str, Layout] = {
        "lines": _by_line,
        "numbered": partial(_by_marker, join),
        "paragraphs": partial(_by_paragraph, join),
        "file": as_one,
    }
    return {"auto": named[auto], **named}


def _by_line(lines: Iterable[Line]) -> Iterator[Passage]:
    for line in lines:
        if not line.is_blank:
            yield Passage(line.path, line.number, line.text.rstrip(), line.problem, page=line.page)


class _Group:
    """The lines of one text. Past the limit on its size, they are only counted."""

    def __init__(self) -> None:
        self.lines: list[Line] = []
        self._size = 0

    def add(self, line: Line) -> None:
        self._size += len(line.text) + 1
        if self._size <= MAX_LINE_BYTES or not self.lines:
            self.lines.append(line)

    def passages(self, join: Join) -> Iterator[Passage]:
        """One, unless all its lines are blank."""
        if not all(line.is_blank for line in self.lines):
            start = next((line for line in self.lines if line.problem), self.lines[0])
            problem = start.problem
            if self._size > MAX_LINE_BYTES + 1:
                problem = problem or f"the text is over {MAX_LINE_BYTES:,} characters"
            yield Passage(start.path, start.number, join(self.lines), problem, page=start.page)


def as_one(lines: Iterable[Line]) -> Iterator[Passage]:
    group = _Group()
    for line in lines:
        group.add(line)
    yield from group.passages(_as_written)


def _by_paragraph(join: Join, lines: Iterable[Line]) -> Iterator[Passage]:
    group = _Group()
    for line in lines:
        if line.is_blank:
            yield from group.passages(join)
            group = _Group()
        else:
            group.add(line)
    yield from group.passages(join)


def _by_marker(join: Join, lines: Iterable[Line]) -> Iterator[Passage]:
    group, last = _Group(), None
    for line in lines:
        marker = _MARKER.match(line.text)
        if marker and (last is None or _follows(marker, last, group.lines[-1].text)):
            yield from _entry(group, join)
            group, last = _Group(), marker
        if group.lines or not line.is_blank:
            group.add(line)
    yield from _entry(group, join)


def _follows(marker: re.Match[str], last: re.Match[str], above: str) -> bool:
    """A wrapped line may start with `2005.`, `152.` or `[Online]`, so a marker must be like the
    last. After a jump in the numbers, the line above must have ended, and a name must follow."""
    new, old = (one[one.lastgroup or 0] for one in (marker, last))
    if marker.lastgroup != last.lastgroup or new.isdecimal() != old.isdecimal():
        return False
    if marker.lastgroup == "bracket" or new == "1" or abs(int(new) - int(old)) <= _SMALL_STEP:
        return True
    named = marker.string[marker.end() :].lstrip()[:1].isupper()
    return named and not _YEAR.match(new) and not above.rstrip().endswith(tuple("-–,:"))


def _entry(group: _Group, join: Join) -> Iterator[Passage]:
    """A line that can't be read may have begun an entry, so it fails apart from those above."""
    bad = next((t for t, line in enumerate(group.lines) if line.problem), len(group.lines))
    group.lines, failed = group.lines[:bad], group.lines[bad:]
    yield from group.passages(join)
    if failed:
        rest = "; the lines up to the next marker go with it" if failed[1:] else ""
        yield Passage(failed[0].path, failed[0].number, "", failed[0].problem + rest)
