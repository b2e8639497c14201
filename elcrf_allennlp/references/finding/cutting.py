"""Cuts lines into references with the shipped cutter, a tagger whose tokens are lines."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from elcrf_allennlp.engine.text.line_features import (
    BODY,
    BULLETS,
    FURNITURE,
    MARKER,
    MORE,
    START,
    YEAR,
    stretches,
)
from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.engine.text.passages import Passage, report_dropped
from elcrf_allennlp.references.finding.compounds import completes, missed_cut, works_of
from elcrf_allennlp.references.rejoining import rejoined, words_of
from elcrf_allennlp.references.shipped import CUTTER, shipped
from elcrf_allennlp.sources.headings import is_page_number, opens_references

CHUNK, _CONTEXT = 300, 30  # lines cut at once, and how many of the last wait for the next chunk
_WIDEST = 160  # characters; no page wraps its lines later
_BULLET = re.compile(rf"\s*(?:[{BULLETS}]|[-–] (?![-–]))\s*")
_LINK_AT_END = re.compile(r"(?:://|\b10\.\d{4})\S*[./_]$")
_BREAKS_OFF = tuple("-‐–,:;&(\xad")


class Stretch(NamedTuple):
    """A line, or a part of one that holds several references."""

    line: Line
    token: str  # as the cutter reads it
    label: str = START


class Entry(NamedTuple):
    lines: list[Line]
    label: str  # START for a reference, FURNITURE or BODY


def _stretches(lines: Iterable[Line]) -> list[Stretch]:
    found, space, page = [], "\n", None
    for line in lines:
        if line.is_blank:
            space += "\n"
            continue
        turned = "\f" * (page not in (None, line.page))
        first, *rest = stretches(line.text.replace("\f", "").rstrip()) if line.text else ["?"]
        found.append(Stretch(line._replace(text=first) if rest else line, space + turned + first))
        found += [Stretch(line._replace(text=part), part) for part in rest]
        space, page = "\n", line.page
    return found


def _tagged(some: Sequence[Stretch]) -> list[Stretch]:
    model = shipped(CUTTER)
    (labels,) = model.space.names(model.infer([[one.token for one in some]]).decode())
    return [one._replace(label=label) for one, label in zip(some, labels, strict=True)]


def _is_whole(text: str) -> bool:
    return not (text[:1].islower() or text.endswith(_BREAKS_OFF)) and bool(YEAR.search(text))


def labelled(lines: Sequence[Line]) -> list[Stretch]:
    some = _stretches(lines)
    texts = [line.text.strip() for line in lines if not line.is_blank]
    wide = sum(len(text) > _WIDEST for text in texts) > len(texts) / 20
    if not some or (wide and sum(map(_is_whole, texts)) >= 0.9 * len(texts)):
        # Plainly a reference a line. Only a line that may hold several needs the cutter.
        groups = (list(group) for _, group in itertools.groupby(some, lambda one: one.line.number))
        some = [one for group in groups for one in (_tagged(group) if group[1:] else group)]
        return _checked(some, wrapped=False)
    some = _with_next_numbers(_tagged(some))
    return _checked(_by_numbers(some), True) if _is_wrapped(some) else _checked(some, False)


def _number(one: Stretch) -> tuple[str | None, int] | None:
    marker = MARKER.match(one.token.lstrip())
    digits = marker[marker.lastgroup or 0] if marker else ""
    return (marker.lastgroup, int(digits)) if marker and digits.isdecimal() else None


def _with_next_numbers(some: list[Stretch]) -> list[Stretch]:
    """After entry 7 has ended, a line with `8.` and a name starts one."""
    wanted = None
    for t, one in enumerate(some):
        if one.label == MORE and wanted and _number(one) == wanted and wanted[0] != "bare":
            named = re.match(r"\s*\S+\s*[A-Z]", one.token)
            if named and not some[t - 1].token.endswith(_BREAKS_OFF):
                some[t] = one = one._replace(label=START)
        if one.label == START:
            wanted = (number := _number(one)) and (number[0], number[1] + 1)
    return some


def _by_numbers(some: list[Stretch]) -> list[Stretch]:
    """Between entries 7 and 8 of a numbered list, no other entry starts."""
    numbered = [(t, n) for t, one in enumerate(some) if one.label == START and (n := _number(one))]
    for (start, (kind, number)), (end, after) in itertools.pairwise(numbered):
        for t in range(start + 1, end) if after == (kind, number + 1) and end - start < 30 else ():
            if some[t].label in (START, BODY):
                some[t] = some[t]._replace(label=MORE)
    return some


def _full(some: Sequence[Stretch]) -> range:
    """The lengths of a line that may have run out of room."""
    width = sorted(len(one.line.text) for one in some)[len(some) * 9 // 10]
    return range(int(0.75 * width), _WIDEST)


def _is_wrapped(some: Sequence[Stretch]) -> bool:
    """Whether several lines go on from one that breaks off, or is full and has no full stop."""
    full = _full(some)
    evidence = sum(
        _visibly_goes_on(above, one) or (len(above.line.text) in full and above.token[-1].isalpha())
        for above, one in itertools.pairwise(some)
        if one.label == MORE and one.token[0] == "\n"
    )
    starts = [one.token for one in some if one.label == START]
    in_paragraphs = len(starts) > 1 and all(token[:2] == "\n\n" for token in starts[1:])
    dated = sum(_is_whole(one.token.strip()) for one in some)
    return (in_paragraphs and dated <= len(starts)) or evidence > len(starts) / 12


def _visibly_goes_on(above: Stretch, one: Stretch) -> bool:
    text = one.line.text
    hangs = text[:1].isspace() and not above.line.text[:1].isspace()
    return hangs or above.token.endswith(_BREAKS_OFF) or _ends_a_link(above, one)


def _ends_a_link(above: Stretch, one: Stretch) -> bool:
    text = one.token[1:]
    is_part = not any(map(str.isspace, text)) and (text[0] == "0" or not is_page_number(text))
    return is_part and bool(_LINK_AT_END.search(above.token[-200:]))


def _checked(some: list[Stretch], wrapped: bool) -> list[Stretch]:
    """What the cutter may not do, however sure it is."""
    found: list[Stretch] = []
    full = _full(some) if some else range(0)
    repeats = Counter(one.token.strip() for one in some if one.label == FURNITURE)
    for t, one in enumerate(some):
        text, label = one.line.text.strip(), one.label
        if one.token[0] != "\n":
            dated = all(YEAR.search(s.token) for s in (one, found[-1])) or MARKER.match(text)
            label = START if label == START and (dated or _dated(some, t)) else MORE
        elif opens_references(text) and label != MORE:
            label = FURNITURE
        elif one.line.problem or (found and found[-1].line.problem):
            label = START
        elif label == MORE and found and max(len(text), len(found[-1].line.text)) > 1.5 * _WIDEST:
            label = MORE if _visibly_goes_on(found[-1], one) else START
        elif label == FURNITURE and found and _ends_a_link(found[-1], one):
            label = MORE
        elif not wrapped and label != BODY:
            near = (other.token.strip() for other in some[max(t - 1, 0) : t + 2])
            is_head = label == FURNITURE and (repeats[text] > 1 or any(map(is_page_number, near)))
            is_furniture = is_page_number(text) or is_head
            goes_on = label == MORE and found and _goes_on(found[-1], one, full)
            label = MORE if goes_on else FURNITURE if is_furniture else START
        found.append(one._replace(label=label))
    return found


def _goes_on(above: Stretch, one: Stretch, full: range) -> bool:
    """In a list that shows no wrapping, a join needs more than the cutter's word."""
    first, second = above.token.strip(), one.token.strip()
    kinds = [(found := MARKER.match(text)) and found.lastgroup for text in (first, second)]
    if len(first) >= _WIDEST or (_is_whole(first) and _is_whole(second)):
        return False
    if _visibly_goes_on(above, one):
        return True
    if kinds[0] and kinds[0] != kinds[1] and not _is_whole(second) and len(second) < 40:
        return True
    return len(above.line.text) in full and completes(first, second)


def _dated(some: Sequence[Stretch], t: int) -> bool:
    """Whether a year stands in the reference that would start here, and in the one before."""
    before = itertools.takewhile(
        lambda u: some[u + 1].label != START or u == t - 1, range(t - 1, -1, -1)
    )
    after = itertools.takewhile(lambda u: some[u].label != START or u == t, range(t, len(some)))
    return all(any(YEAR.search(some[u].token) for u in side) for side in (before, after))


def entries(lines: Iterable[Line]) -> Iterator[list[Entry]]:
    """A chunk at a time, so memory stays bounded. Furniture may interrupt a reference."""
    lines, held = iter(lines), []
    while True:
        fresh = list(itertools.islice(lines, CHUNK))
        held += fresh
        some, ended = labelled(held), len(fresh) < CHUNK
        openings = [
            t
            for t, one in enumerate(some[:-_CONTEXT])
            if one.label in (START, BODY) and one.token[0] == "\n"
        ]
        cut = len(some) if ended or not any(openings) else openings[-1]
        yield _grouped(some[:cut])
        if ended:
            return
        held = [line for line in held if cut < len(some) and line.number >= some[cut].line.number]


def _grouped(some: Sequence[Stretch]) -> list[Entry]:
    found: list[Entry] = []
    current = None
    for line, token, label in some:
        if current and label == MORE and (current.label == START or token[0] != "\n"):
            current.lines.append(line)
        else:
            found.append(Entry([line], START if label == MORE else label))
            current = current if label == FURNITURE else found[-1]
    return found


def _checked_by_parser(lines: list[Line]) -> Iterator[list[Line]]:
    while lines:
        cut = (len(lines) > 1 and missed_cut([line.text for line in lines])) or len(lines)
        yield lines[:cut]
        lines = lines[cut:]


def passages_of(found: Sequence[Entry]) -> list[Passage]:
    """Furniture is dropped, with a warning, unless that would leave nothing but a heading."""
    kept = [entry for entry in found if entry.label != FURNITURE]
    kept = kept or [entry for entry in found if not opens_references(entry.lines[0].text)]
    taken = set(map(id, kept))
    dropped = [line for entry in found if id(entry) not in taken for line in entry.lines]
    report_dropped(dropped, "headings, page numbers or running heads")
    broken = any(len(entry.lines) > 1 for entry in kept)
    known = words_of(line.text for entry in kept for line in entry.lines) if broken else ()
    made: list[Passage] = []
    for first, *rest in (lines for entry in kept for lines in _checked_by_parser(entry.lines)):
        text = (
            rejoined((line.text for line in (first, *rest)), known) if rest else first.text.strip()
        )
        bullet = _BULLET.match(text)
        text = text[bullet.end() :] or text if bullet else text
        made += (
            Passage(first.path, first.number, work, first.problem, page=first.page)
            for work in works_of(text)
        )
    return made
