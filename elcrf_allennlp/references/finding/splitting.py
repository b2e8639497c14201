"""The works that an entry cites, by the shipped splitter: a tagger of a footnote's words.

An entry of a list is nearly always one work, so it is read only if it shows a sign of more.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from elcrf_allennlp.engine.runtime.model import shipped
from elcrf_allennlp.engine.tagging.predictions import by_length
from elcrf_allennlp.references.fields import words
from elcrf_allennlp.references.finding.corrections import TERSE_NOTE
from elcrf_allennlp.references.finding.cutting import Entry
from elcrf_allennlp.references.finding.labels import SHORT, WORK
from elcrf_allennlp.references.finding.line_features import BULLETS, YEAR
from elcrf_allennlp.references.finding.loss_warnings import MAY_BE_A_REFERENCE
from elcrf_allennlp.references.shipped import SPLITTER

REMARK, LABEL = "a remark beside a reference", "a link's label"
NO_WORK = "a note in which no work was found"
_BULLET = re.compile(rf"(?:[{BULLETS}]|[-–] (?![-–]))\s*")
_LINK_LABEL = rf"(?:{'|'.join(map(re.escape, words.listed('link')))})"
_LABELS = re.compile(rf"(?i)(?:^|(?<=[\d.)\]]))(?:[\s|,]*\[? ?{_LINK_LABEL} ?\]?){{1,8}}\.?$")
_LABELS_REACH = 120  # characters from an entry's end
_ANOTHER_WORK = re.compile(rf"{YEAR.pattern}|arXiv|n\.d\.|{words.pattern('status')}")
_LOCATED = re.compile(rf"\d|://|www\.|n\.d\.|o\. ?J\.|{words.pattern('status')}")
_POINTS_BACK = re.compile(words.pattern("ibid", "cited"))
_CUE = re.compile(rf"\W{{0,3}}\d{{0,4}}\W{{0,3}}{words.pattern('cue')}")
_MANY_WORDS = 60  # an entry with more may have remarks in it
_REMARK_WORDS = 12  # in an entry of a list, fewer words that are in no work stay with one
_CERTAIN = 0.99  # a less likely entry is kept only if a work is found in it
_SURE = 0.6  # an entry of a list is divided only where a work is this likely to begin


class Part(NamedTuple):
    text: str
    label: str  # WORK or SHORT, or else why it is left out


class _Span(NamedTuple):
    start: int  # in characters
    end: int
    label: str
    chance: float  # that a work begins at its start


def parts_of(texts: Sequence[str], entries: Sequence[Entry]) -> list[list[Part]]:
    """For each entry. Its parts hold all of its text, in order, but for a bullet."""
    bare, labels = zip(*map(_less_labels, texts), strict=True)
    doubtful = [i for i, text in enumerate(bare) if text and _needs_reading(text, entries[i])]
    spans = dict(zip(doubtful, _spans([bare[i] for i in doubtful]), strict=True))
    found = []
    for i, text in enumerate(bare):
        some = spans.get(i, [])
        if entries[i].is_note:
            parts = _of_a_note(text, some)
        elif _is_doubtful(entries[i]) and not some:
            parts = [Part(text, MAY_BE_A_REFERENCE)]
        else:
            parts = _around(text, _in_a_list(text, some))
        found.append([part for part in (*parts, Part(labels[i], LABEL)) if part.text])
    return found


def _less_labels(text: str) -> tuple[str, str]:
    if bullet := _BULLET.match(text):
        text = text[bullet.end() :] or text
    labels = _LABELS.search(text, max(0, len(text) - _LABELS_REACH))
    return (text[: labels.start()].rstrip(), labels[0].strip()) if labels else (text, "")


def _of_a_note(text: str, spans: Sequence[_Span]) -> Iterable[Part]:
    if works := [span for span in spans if not _is_prose(text, span)]:
        return _around(text, works)
    return [Part(text, SHORT if TERSE_NOTE.match(text) else NO_WORK)]


def _is_prose(text: str, span: _Span) -> bool:
    """A sentence of names may pass for a work, but it has no year, page or link."""
    is_long = text.count(" ", span.start, span.end) >= _REMARK_WORDS
    return is_long and not _LOCATED.search(text, span.start + len("123 "), span.end)


def _is_doubtful(entry: Entry) -> bool:
    """Only in a PDF, where tables and boxes pass for lists. Other input is given on purpose."""
    return bool(entry.lines[0].size) and entry.chance < _CERTAIN


def _needs_reading(text: str, entry: Entry) -> bool:
    if entry.is_note or _is_doubtful(entry) or len(_ANOTHER_WORK.findall(text)) != 1:
        return True
    is_wordy = text.count(" ") > _MANY_WORDS and ". " in text
    return is_wordy or bool(_POINTS_BACK.search(text) or _CUE.match(text))


def _spans(texts: Sequence[str]) -> list[list[_Span]]:
    """The works of each text."""
    found: list[list[_Span]] = [[] for _ in texts]
    if not texts:
        return found
    model = shipped(SPLITTER)
    tokens = [model.tokenize(text) for text in texts]
    openings = [model.space.labels.index(f"B-{label}") for label in (WORK, SHORT)]
    for batch in by_length({i: len(some) for i, some in enumerate(tokens) if some}):
        chain = model.infer([[texts[i][start:end] for start, end in tokens[i]] for i in batch])
        begins = chain.chain.marginals[..., openings].sum(-1)
        for row, first, past, field in model.space.spans(chain.decode()).tolist():
            offsets, label = tokens[batch[row]], model.space.fields[field]
            span = _Span(offsets[first][0], offsets[past - 1][1], label, begins[row, first])
            found[batch[row]].append(span)
    return found


def _around(text: str, spans: Sequence[_Span]) -> Iterator[Part]:
    done = 0
    for start, end, label, _ in spans:
        yield from (Part(text[done:start].strip(), REMARK), Part(text[start:end].strip(), label))
        done = end
    yield Part(text[done:].strip(), REMARK)


def _in_a_list(text: str, spans: Sequence[_Span]) -> list[_Span]:
    """The cutter took this for a reference, so the spans grow over all that is no plain remark."""

    def is_remark(start: int, end: int) -> bool:
        return text.count(" ", start, end) >= _REMARK_WORDS or bool(_CUE.match(text, start, end))

    def is_dated(span: _Span) -> bool:
        return bool(_ANOTHER_WORK.search(text, span.start, span.end))

    found: list[_Span] = []
    for span in spans:
        done = found[-1].end if found else 0
        if found and (span.chance < _SURE or not (is_dated(found[-1]) or found[-1].label == SHORT)):
            found[-1] = found[-1]._replace(end=span.end)
        else:
            is_apart = span.chance >= _SURE and is_remark(done, span.start)
            found.append(span if is_apart else span._replace(start=done))
    if found and not (is_remark(found[-1].end, len(text)) and is_dated(found[-1])):
        found[-1] = found[-1]._replace(end=len(text))
    return found or [_Span(0, len(text), WORK, 0.0)]
