"""From the lines of a list or a paper to its references."""

import itertools
import re
from collections.abc import Iterable, Iterator

from elcrf_allennlp.engine.text.line_features import BODY, START, YEAR
from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.engine.text.passages import Passage
from elcrf_allennlp.errors import MAX_DOCUMENT_LINES, InputError
from elcrf_allennlp.references.fields.people import REPEAT
from elcrf_allennlp.references.finding.cutting import CHUNK, entries, passages_of
from elcrf_allennlp.references.finding.sections import references_of
from elcrf_allennlp.references.rejoining import rejoined
from elcrf_allennlp.sources.headings import closes_references, opens_references

_REPEATS = re.compile(rf"\s*(?:(?:\[\w+\]|\d+[.)])\s*)?(?:{REPEAT})")


def rejoined_lines(lines: list[Line]) -> str:
    return rejoined(line.text for line in lines)


def cut(lines: Iterable[Line]) -> Iterator[Passage]:
    return _references(iter(lines), is_document=False)


def in_document(lines: Iterable[Line]) -> Iterator[Passage]:
    return _references(iter(lines), is_document=True)


def _references(lines: Iterator[Line], is_document: bool) -> Iterator[Passage]:
    head = list(itertools.islice(lines, CHUNK))
    lines = itertools.chain(head, lines)
    if head and (is_document or _is_paper(head)):
        whole = list(itertools.islice(lines, MAX_DOCUMENT_LINES + 1))
        if len(whole) > MAX_DOCUMENT_LINES:
            cause = f"a document may have {MAX_DOCUMENT_LINES:,} lines; split it, or give --layout"
            raise InputError(cause, head[0].path)
        yield from references_of([line for line in whole if not line.problem], head[0].path)
        yield from (Passage(n.path, n.number, "", n.problem) for n in whole if n.problem)
    else:
        for chunk in entries(lines):
            yield from passages_of(chunk)


def _is_paper(head: list[Line]) -> bool:
    """Whether there is running text around the references, or nothing else."""
    filled = [line.text for line in head if line.text.strip()]
    if len(filled) < 4 or sum(bool(YEAR.search(text)) for text in filled) > 0.9 * len(filled):
        return False
    found = [entry for chunk in entries(head) for entry in chunk]
    body = sum(len(line.text) for entry in found if entry.label == BODY for line in entry.lines)
    references = sum(e.label == START and any(YEAR.search(n.text) for n in e.lines) for e in found)
    headed = any(map(opens_references, filled[3:])) or any(map(closes_references, filled))
    return body > (100 if headed else 1000 + 60 * references)


def with_authors_above(found: Iterable[Passage]) -> Iterator[Passage]:
    above = ""
    for passage in found:
        if _REPEATS.match(passage.text):
            yield passage._replace(above=above)
        else:
            above = passage.text
            yield passage
