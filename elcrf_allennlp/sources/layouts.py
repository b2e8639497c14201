"""The layouts that a user can name."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

from elcrf_allennlp.engine.text.line_features import YEAR
from elcrf_allennlp.engine.text.passages import Passage
from elcrf_allennlp.errors import MAX_LINE_BYTES
from elcrf_allennlp.handover.patients import introductions
from elcrf_allennlp.sources.text import Line

LAYOUTS = ("lines", "numbered", "paragraphs", "patients", "file")
_MARKER = re.compile(
    r"\s*(?:\[(?P<bracket>[^\]\s]{1,12}(?: \d\d[a-z]?)?)\]|(?P<number>\d{1,6})[.)]\s|"
    r"\((?P<round>\d{1,3})\))"
)


def is_blank(line: Line) -> bool:
    return not line.problem and not line.text.replace("\u200b", "").strip()


def as_written(lines: list[Line]) -> str:
    return "".join(line.text + line.ending for line in lines).rstrip()


def split(
    lines: Iterable[Line], layout: str, join: Callable[[list[Line]], str] = as_written
) -> Iterator[Passage]:
    if layout == "lines":
        for line in lines:
            if not is_blank(line):
                yield Passage(
                    line.path, line.number, line.text.rstrip(), line.problem, page=line.page
                )
        return
    if layout == "patients":
        yield from (part for whole in split(lines, "file") for part in _by_patient(whole))
        return
    group: list[Line] = []
    size, last = 0, None
    for line in lines:
        marker = _MARKER.match(line.text) if layout == "numbered" else None
        starts = marker is not None and (last is None or _follows(marker, last, group[-1].text))
        last = marker if starts else last
        if group and (starts or (layout == "paragraphs" and is_blank(line))):
            yield from _passage(group, size, layout, join)
            group, size = [], 0
        if group or layout == "file" or not is_blank(line):
            size += len(line.text) + 1
            group += [line] if size <= MAX_LINE_BYTES or not group else []
    yield from _passage(group, size, layout, join)


def _by_patient(whole: Passage) -> Iterator[Passage]:
    line = whole.line
    for start, end in pairwise([0, *introductions(whole.text), len(whole.text)]):
        yield whole._replace(line=line, text=whole.text[start:end])
        line += len(re.findall(r"\r\n?|\n", whole.text[start:end]))


def _follows(marker: re.Match[str], last: re.Match[str], above: str) -> bool:
    """A wrapped line may start with `2005.`, `152.` or `[Online]`, so a marker must be like the
    last. After a jump in the numbers, the line above must have ended, and a name must follow."""
    new, old = (one[one.lastgroup or 0] for one in (marker, last))
    if marker.lastgroup != last.lastgroup or new.isdecimal() != old.isdecimal():
        return False
    if marker.lastgroup == "bracket" or new == "1" or abs(int(new) - int(old)) <= 3:
        return True
    named = marker.string[marker.end() :].lstrip()[:1].isupper()
    return named and not YEAR.match(new) and not above.rstrip().endswith(tuple("-–,:"))


def _passage(
    group: list[Line], size: int, layout: str, join: Callable[[list[Line]], str]
) -> Iterator[Passage]:
    """In a list, a line that can't be read may have begun a reference, so it fails alone."""
    if layout == "numbered" and (bad := [line for line in group if line.problem]):
        yield from _passage(group[: group.index(bad[0])], size, layout, join)
        rest = "; the lines up to the next marker go with it" * (bad[0] is not group[-1])
        yield Passage(bad[0].path, bad[0].number, "", bad[0].problem + rest)
    elif not all(map(is_blank, group)):
        start = next((line for line in group if line.problem), group[0])
        text = (
            "".join(line.text + line.ending for line in group) if layout == "file" else join(group)
        )
        too_long = f"the text is over {MAX_LINE_BYTES:,} characters" * (size > MAX_LINE_BYTES + 1)
        yield Passage(start.path, start.number, text, start.problem or too_long, page=start.page)
