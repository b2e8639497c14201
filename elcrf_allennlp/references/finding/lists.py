"""From the lines of a list or a paper to its references. Every line is in one, or is left out."""

import itertools
from bisect import bisect_right
from collections.abc import Callable, Container, Iterable, Iterator

from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.engine.text.passages import Passage, left_out
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.references.fields.text import letters_in
from elcrf_allennlp.references.finding import cutting, rules
from elcrf_allennlp.references.finding.cutting import Entry, Tagged
from elcrf_allennlp.references.finding.embedded import with_embedded_records
from elcrf_allennlp.references.finding.front_page import citing_paper
from elcrf_allennlp.references.finding.labels import BODY, FURNITURE, SHORT, START, WORK
from elcrf_allennlp.references.finding.loss_warnings import (
    MAY_BE_A_REFERENCE,
    OTHER_TEXT,
    Notes,
    Numbers,
    audited,
)
from elcrf_allennlp.references.finding.own_citation import without_own_doi
from elcrf_allennlp.references.finding.splitting import Part, parts_of
from elcrf_allennlp.references.rejoining import Words, rejoined

# Gives a document's passages more keys, from its lines, their labels and its words.
Amend = Callable[[list[Passage], list[Line], list[Tagged], Container[str]], list[Passage]]
NO_REFERENCES = "no references were found. To tag every line, give --layout lines"
_REASONS = {BODY: OTHER_TEXT, FURNITURE: "a heading, a running head or a page number"}
_DOUBTFUL, _TELLING = 0.2, 30  # a left-out line this likely to be listed, and this long, is flagged
_FEW_CHARACTERS = 1000  # so short a text is what the user wants parsed, whatever it looks like


def rejoined_lines(lines: list[Line]) -> str:
    return rejoined(line.text for line in lines)


def cut(lines: Iterable[Line]) -> Iterator[Passage]:
    """Of a text, as a stream."""
    found = (one for chunk in _tagged(lines) for one in _corrected(chunk))
    head = list(itertools.islice(found, _FEW_CHARACTERS))
    is_short = sum(len(one.line.text) for one in head) < _FEW_CHARACTERS
    if is_short and all(one.label in _REASONS for one in head):
        head = [one if one.line.aside else one._replace(label=START) for one in head]
    entries = cutting.entries(itertools.chain(head, found))
    batches = iter(lambda: list(itertools.islice(entries, cutting.CHUNK)), [])
    return _some(audited(_passages(batches, None, is_short)))


def in_document(given: Iterable[Line], amend: Amend | None = None) -> Iterator[Passage]:
    """Of a PDF or a Word file, which is in memory."""
    lines = list(given)
    for rule in rules.ON_PAGES:
        lines = list(rule(lines))
    tagged = _corrected([one for chunk in _tagged(lines) for one in chunk])
    words = Words(line.text for line in lines)
    found = list(_passages([list(cutting.entries(tagged))], words))
    if paper := citing_paper(lines, found):
        found = list(without_own_doi(found, lines, paper))
        found = [one if one.left_out else one.with_keys(cited_in=paper) for one in found]
    found = list(with_embedded_records(lines, found))
    return _some(audited(amend(found, lines, tagged, words) if amend else found))


def _some(passages: Iterable[Passage]) -> Iterator[Passage]:
    name, found = "", False
    for passage in passages:
        name, found = passage.file, found or not passage.left_out
        yield passage
    if name and not found:
        raise InputError(NO_REFERENCES, name)


def _tagged(lines: Iterable[Line]) -> Iterator[list[Tagged]]:
    for rule in rules.ON_LINES:
        lines = rule(lines)
    return cutting.tagged(lines)


def _corrected(found: list[Tagged]) -> list[Tagged]:
    for rule in rules.ON_LABELS:
        found = rule(found)
    return found


def _passages(
    batches: Iterable[list[Entry | Tagged]], known: Container[str] | None, is_short: bool = False
) -> Iterator[Passage]:
    """`known` holds the document's words. A stream has only those of the lines in hand."""
    numbers, notes, name = Numbers(), Notes(), ""
    for batch in batches:
        groups = list(_divided(batch, known))
        checked = every = [passage for group in groups for passage in group]
        for rule in rules.ON_FINDS:
            checked = rule(checked, batch)
        rest = iter(every if is_short and all(one.left_out for one in checked) else checked)
        for one, group in zip(batch, groups, strict=True):
            placed = list(itertools.islice(rest, len(group)))
            if isinstance(one, Entry) and placed and not placed[0].problem:
                name = placed[0].file
                if one.is_note:
                    notes.add_note(placed)
                for passage in placed:
                    if not one.is_note and not passage.left_out:
                        numbers.add(passage)
            yield from placed
    numbers.report(name)
    notes.report(name)


def _divided(batch: list[Entry | Tagged], known: Container[str] | None) -> Iterator[list[Passage]]:
    """The passages of each."""
    entries = [one for one in batch if isinstance(one, Entry) and not one.lines[0].problem]
    words = known or Words(line.text for entry in entries for line in entry.lines)
    texts = [rejoined((line.text for line in entry.lines), words) for entry in entries]
    parts = iter(parts_of(texts, entries) if entries else ())
    for one in batch:
        if isinstance(one, Tagged):
            yield [left_out(one.line, _reason(one))]
        elif (first := one.lines[0]).problem:
            yield [Passage(first.path, first.number, "", first.problem, page=first.page)]
        else:
            yield list(_placed(one, next(parts)))


def _reason(one: Tagged) -> str:
    doubtful = one.chance > _DOUBTFUL and len(one.line.text.strip()) > _TELLING
    return one.line.aside or (MAY_BE_A_REFERENCE if doubtful else _REASONS[one.label])


def _placed(entry: Entry, parts: list[Part]) -> Iterator[Passage]:
    """Each part at the line where its first letter stands."""
    sizes = (len(letters_in(line.text)) for line in entry.lines)
    ends = list(itertools.accumulate(sizes)) if parts[1:] else []
    done = 0
    for text, label in parts:
        line = entry.lines[min(bisect_right(ends, done), len(entry.lines) - 1) if done else 0]
        done += len(letters_in(text)) if ends else 0
        if label in (WORK, SHORT):
            yield Passage(line.path, line.number, text, page=line.page, is_repeat=label == SHORT)
        else:
            yield left_out(line, label, text)
