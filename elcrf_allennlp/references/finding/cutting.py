"""Lines to entries, by the shipped cutter: a tagger whose tokens are a document's lines."""

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from elcrf_allennlp.engine.runtime.model import shipped
from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.errors import MAX_TOKENS
from elcrf_allennlp.references.finding.document_features import line_tokens
from elcrf_allennlp.references.finding.labels import BODY, FURNITURE, MORE, NOTE, NOTE_MORE, START
from elcrf_allennlp.references.shipped import CUTTER

CHUNK, _CONTEXT = 600, 40  # lines that are tagged at once, and those seen on each side of them
_KINDS = (START, MORE), (NOTE, NOTE_MORE), (BODY, FURNITURE)
_LIST, _NOTES, _OTHER = range(len(_KINDS))
_LONGEST_ENTRY = 500  # lines, so that memory stays bounded


class Tagged(NamedTuple):
    line: Line
    label: str
    chance: float = 0.0  # that it belongs to a reference list


class Entry(NamedTuple):
    lines: list[Line]
    is_note: bool
    chance: float  # of its first line


def tagged(lines: Iterable[Line]) -> Iterator[list[Tagged]]:
    """Each line that isn't blank, once and in order, a chunk at a time."""
    waiting, before = line_tokens(lines), list[str]()
    held = list(itertools.islice(waiting, CHUNK + _CONTEXT))
    while held:
        own = held if len(held) < CHUNK + _CONTEXT else held[:CHUNK]
        tokens = [token for _, token in held if token]
        chances = iter(_chances([*before, *tokens])[len(before) :] if tokens else ())
        yield [_decided(line, next(chances)) if token else _given(line) for line, token in own]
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


def _decided(line: Line, chances: list[list[float]]) -> Tagged:
    """The likeliest kind, and then the likelier label of it. An entry of a list and a note are
    both kept, so a line is left out only if that is likelier than the two together."""
    if len(line.text) > 2 * MAX_TOKENS:  # no paragraph is so long, and it may be past the limit
        return Tagged(line, START, 1.0)
    listed, noted, other = map(sum, chances)
    kind = _NOTES if noted > listed else _LIST
    if other > listed + noted:
        kind = _OTHER
    first, second = _KINDS[kind]
    of_first, of_second = chances[kind]
    return Tagged(line, second if of_second > of_first else first, listed)


def entries(found: Iterable[Tagged]) -> Iterator[Entry | Tagged]:
    """The entries, and the lines that are in none. An entry goes on past furniture, and a note also
    past the next page's other text."""
    entry: Entry | None = None
    interrupted = False
    for one in found:
        line, label, chance = one
        if label in (BODY, FURNITURE):
            interrupted = interrupted or label == BODY
            yield one
            continue
        if entry and label in (MORE, NOTE_MORE) and _can_go_on(entry, line, interrupted):
            entry.lines.append(line)
        else:
            yield from [entry] if entry else []
            entry = Entry([line], label in (NOTE, NOTE_MORE), chance)
        interrupted = False
    yield from [entry] if entry else []


def _can_go_on(entry: Entry, line: Line, interrupted: bool) -> bool:
    last = entry.lines[-1]
    is_near = not interrupted or (entry.is_note and line.page == last.page + 1)
    return is_near and not last.problem and len(entry.lines) < _LONGEST_ENTRY
