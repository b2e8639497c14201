"""Lines to entries, by the shipped cutter: a tagger whose tokens are a document's lines."""

import itertools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from elcrf_allennlp.engine.runtime.model import shipped
from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.errors import MAX_TOKENS
from elcrf_allennlp.references.fields import words
from elcrf_allennlp.references.finding.document_features import line_tokens
from elcrf_allennlp.references.finding.labels import BODY, FURNITURE, MORE, NOTE, NOTE_MORE, START
from elcrf_allennlp.references.finding.line_features import marked_number
from elcrf_allennlp.references.shipped import CUTTER

CHUNK, _CONTEXT = 600, 40  # lines that are tagged at once, and those seen on each side of them
_KINDS = (START, MORE), (NOTE, NOTE_MORE), (BODY, FURNITURE)
_LIST, _NOTES, _OTHER = range(len(_KINDS))
_BREAKS_OFF = tuple("-–,:;&(")
_OPEN_LINK, _LINK_TAIL = re.compile(r"(?:://|\b10\.\d{4})\S*[./_]$"), re.compile(r"0[\d.]+")
_ANY_LINK, _WITHIN_A_LINK = re.compile(r"://\S*$"), re.compile(r"[_/%?=&#]\w")
_ADDRESS, _LAST_PAGE = re.compile(r"https?://(?!\S*\b10\.\d{4})\S+"), re.compile(r"\d[-–]\d+\.$")
# Such as "12 Ibid., 57". The cutter takes a run of them for a table.
TERSE_NOTE = re.compile(rf"\s*\d{{1,3}} ?\D{{0,60}}?{words.pattern('ibid', 'cited')}.{{0,30}}$")
_NEARLY_ALL = 0.96
_SURE = 0.9  # the rest of an entry that has no start is kept only if it is this likely
_LONGEST_GAP = 40  # lines between two entries of one numbered list
_LONGEST_ENTRY = 500  # lines, so that memory stays bounded


class Tagged(NamedTuple):
    line: Line
    label: str
    chance: float = 0.0  # that it belongs to a reference list


class Entry(NamedTuple):
    lines: list[Line]
    is_note: bool
    chance: float  # of its first line


def tagged(lines: Iterable[Line]) -> Iterator[Tagged]:
    """Each line that isn't blank, once and in order."""
    waiting, before = line_tokens(lines), list[str]()
    held = list(itertools.islice(waiting, CHUNK + _CONTEXT))
    while held:
        own = held if len(held) < CHUNK + _CONTEXT else held[:CHUNK]
        tokens = [token for _, token in held if token]
        chances = iter(_chances([*before, *tokens])[len(before) :] if tokens else ())
        found = [_decided(line, next(chances)) if token else _given(line) for line, token in own]
        yield from _numbered_on(_one_a_line(_lone_link(found)))
        before = [*before, *(token for _, token in own if token)][-_CONTEXT:]
        held = held[len(own) :] + list(itertools.islice(waiting, CHUNK))


def _chances(tokens: list[str]) -> list[list[list[float]]]:
    """(lines, kinds, 2): the marginals, laid out as `_KINDS` is."""
    model = shipped(CUTTER)
    columns = [[model.space.labels.index(label) for label in kind] for kind in _KINDS]
    return model.infer([tokens]).chain.marginals[0][:, np.array(columns)].tolist()


def _given(line: Line) -> Tagged:
    """A line whose kind the file has told us, or that could not be read."""
    return Tagged(line, NOTE if line.is_note else FURNITURE if line.aside else START)


def _lone_link(found: list[Tagged]) -> list[Tagged]:
    """Where no other entry has a second line, an address after a finished article is an entry."""
    rest = [i for i, one in enumerate(found) if one.label == MORE]
    if len(rest) != 1 or (i := rest[0]) < 3:
        return found
    if _ADDRESS.fullmatch(found[i].line.text) and _LAST_PAGE.search(found[i - 1].line.text):
        found[i] = found[i]._replace(label=START)
    return found


def _one_a_line(found: list[Tagged]) -> list[Tagged]:
    """In a long text that has an entry on nearly every line, the rest are odd entries too. Of
    2,530 real references, one a line, this cuts the joined or left-out ones from 28 to 11."""
    starts = sum(one.label == START and not one.line.size for one in found)
    if starts < _NEARLY_ALL * len(found):
        return found
    return found[:1] + [
        one._replace(label=START) if _stands_alone(one, above.line.text) else one
        for above, one in itertools.pairwise(found)
    ]


def _stands_alone(one: Tagged, above: str) -> bool:
    text = one.line.text
    goes_on = above.endswith(_BREAKS_OFF) or text[:1].isspace() or text[:1].islower()
    return one.label in (BODY, MORE) and len(text.split()) > 3 and not goes_on


def _numbered_on(found: list[Tagged]) -> list[Tagged]:
    """Between entries 1 and 3, a line marked 2 starts an entry, even if it reads like prose."""
    starts = (
        (i, marked_number(one.line.text)) for i, one in enumerate(found) if one.label == START
    )
    for (above, first), (below, last) in itertools.pairwise([one for one in starts if one[1]]):
        if last != first + 2 or below - above > _LONGEST_GAP:
            continue
        has_begun = False
        for i, (line, label, _) in enumerate(found[above + 1 : below], above + 1):
            if not has_begun and label in (BODY, MORE) and marked_number(line.text) == first + 1:
                found[i], has_begun = Tagged(line, START, 1.0), True
            elif has_begun and label == BODY:
                found[i] = Tagged(line, MORE, 1.0)
    return found


def _decided(line: Line, chances: list[list[float]]) -> Tagged:
    """The likeliest kind, and then the likelier label of it. An entry of a list and a note are
    both kept, so a line is left out only if that is likelier than the two together."""
    if len(line.text) > 2 * MAX_TOKENS:  # no paragraph is so long, and it may be past the limit
        return Tagged(line, START, 1.0)
    listed, noted, other = map(sum, chances)
    kind = _NOTES if noted > listed else _LIST
    if other > listed + noted and TERSE_NOTE.match(line.text):
        return Tagged(line, NOTE, listed)
    if other > listed + noted:
        kind = _OTHER
    first, second = _KINDS[kind]
    of_first, of_second = chances[kind]
    return Tagged(line, second if of_second > of_first else first, listed)


def entries(found: Iterable[Tagged]) -> Iterator[Entry | Tagged]:
    """The entries, and the lines that are in none. An entry goes on past furniture, and past other
    text only at the turn of a page."""
    entry: Entry | None = None
    interrupted = False
    for one in found:
        line, label, chance = one
        if entry and not interrupted and _ends_a_link(entry.lines[-1], line):
            label = MORE
        if label in (BODY, FURNITURE):
            interrupted = interrupted or label == BODY
            yield one
            continue
        if entry and label in (MORE, NOTE_MORE) and _can_go_on(entry, line, interrupted):
            entry.lines.append(line)
        elif label == MORE and interrupted and chance < _SURE:
            yield one._replace(label=BODY)
            continue
        else:
            yield from [entry] if entry else []
            entry = Entry([line], label in (NOTE, NOTE_MORE), chance)
        interrupted = False
    yield from [entry] if entry else []


def _ends_a_link(above: Line, line: Line) -> bool:
    """The cutter reads every digit alike, so it takes the `017` of a DOI for a page number. It
    takes a low line for the dash that repeats an author."""
    text, end = "" if line.aside else line.text.strip(), above.text.rstrip()[-200:]
    if _WITHIN_A_LINK.match(text):
        return bool(_ANY_LINK.search(end))
    return bool(_LINK_TAIL.fullmatch(text) and _OPEN_LINK.search(end))


def _can_go_on(entry: Entry, line: Line, interrupted: bool) -> bool:
    last = entry.lines[-1]
    is_near = not interrupted or line.page == last.page + 1
    return is_near and not last.problem and len(entry.lines) < _LONGEST_ENTRY
