"""Finds the reference sections of a whole paper or thesis."""

import logging
from collections.abc import Iterator, Sequence
from itertools import accumulate

from elcrf_allennlp.engine.text.line_features import BODY, FURNITURE, START
from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.engine.text.passages import Passage, report_dropped
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.references.finding.cutting import Entry, entries, passages_of
from elcrf_allennlp.references.rejoining import rejoined
from elcrf_allennlp.references.shipped import parsed
from elcrf_allennlp.sources.headings import closes_references, opens_references

logger = logging.getLogger(__name__)

NO_REFERENCES = "no references were found. To tag every line, give --layout lines"
_GIVE_UP = 60  # how far below its best a section's score may fall before it is taken to be over
_LEAST_WITHOUT_HEADING = 6


def references_of(lines: Sequence[Line], name: str) -> list[Passage]:
    """A section runs from its heading for as long as the parser finds references in it."""
    headings = [
        t for t, line in enumerate(lines) if opens_references(line.text) and _stands_apart(lines, t)
    ]
    found = [
        passage
        for start, end in zip(headings, [*headings[1:], len(lines)], strict=False)
        for passage in _reported(_section(lines[start + 1 : end]))
    ]
    if len(found) < 3:
        found = max(found, _reported(_best_run(lines)), key=len)
    if not found:
        raise InputError(NO_REFERENCES, name)
    return found


def _stands_apart(lines: Sequence[Line], t: int) -> bool:
    """A wrapped title may leave `Literature.` or `Chapter 5,` on a line of its own."""
    above, text = lines[t - 1].text.rstrip() if t else "", lines[t].text.strip()
    ends_a_sentence = text.endswith(".") and not text.isupper()
    return not above or not (ends_a_sentence or above.endswith((",", "-", " in", " and")))


def _scored(lines: Sequence[Line]) -> Iterator[tuple[Entry, float]]:
    """A sure reference counts for its section, and any other line against it."""
    for chunk in entries(lines):
        texts = [rejoined(line.text for line in one.lines) for one in chunk if one.label == START]
        results = iter(parsed(texts))
        for entry in chunk:
            if entry.label == START:
                yield entry, _worth(next(results), len(entry.lines))
            else:
                yield entry, -0.4 if entry.label == BODY else -0.05


def _worth(result: dict, lines: int) -> float:
    record = result.get("record", {})
    if not result.get("is_reference") or lines > 12:
        return -0.4 * lines
    who = "author" in record or "editor" in record or result["text"][0] in "-–—_"
    where = bool(
        record.keys() & {"container-title", "publisher", "publisher-place", "URL", "DOI", "number"}
    )
    parts = who + where + ("issued" in record) + ("title" in record)
    return {4: 2.0, 3: 1.0, 2: 0.1 if who else -0.2}.get(parts, -0.2)


def _section(lines: Sequence[Line]) -> list[Entry]:
    end = next(
        (
            t
            for t, line in enumerate(lines)
            if closes_references(line.text) and _stands_apart(lines, t)
        ),
        len(lines),
    )
    seen: list[Entry] = []
    total = best = 0.0
    kept = 0
    for entry, worth in _scored(lines[:end]):
        seen.append(entry)
        total += worth
        if total > best:
            best, kept = total, len(seen)
        if total < best - (_GIVE_UP if kept else _GIVE_UP / 8):
            break
    return seen[:kept]


def _best_run(lines: Sequence[Line]) -> list[Entry]:
    scored = list(_scored(lines))
    totals = [0.0, *accumulate(worth for _, worth in scored)]
    lowest = [0]
    for t, total in enumerate(totals[1:], 1):
        lowest.append(t if total <= totals[lowest[-1]] else lowest[-1])
    end = max(range(len(totals)), key=lambda t: totals[t] - totals[lowest[t]])
    nothing_else = all(worth > 0 or entry.label == FURNITURE for entry, worth in scored)
    enough = nothing_else or totals[end] - totals[lowest[end]] >= _LEAST_WITHOUT_HEADING
    return [entry for entry, _ in scored[lowest[end] : end]] if enough else []


def _reported(section: list[Entry]) -> list[Passage]:
    if not section:
        return []
    report_dropped(
        [line for one in section if one.label == BODY for line in one.lines], "running text"
    )
    found = passages_of([entry for entry in section if entry.label != BODY])
    last = found[-1].where.removeprefix(found[-1].file + ", ")
    logger.warning("%s to %s: %d references", found[0].where, last, len(found))
    return found
