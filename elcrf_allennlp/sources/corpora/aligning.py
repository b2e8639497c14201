"""From labelled offsets to a tag for each token. People's spans seldom fit the tokens exactly."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate

from elcrf_allennlp.engine.labels.partial import UNKNOWN
from elcrf_allennlp.engine.labels.schemes import Scheme, Span
from elcrf_allennlp.engine.text.documents import Document
from elcrf_allennlp.engine.text.tokens import Tokenize
from elcrf_allennlp.errors import MAX_DEPTH, InputError
from elcrf_allennlp.sources.corpora.offsets import Labelled, Mark

WIDENED = "ended inside a word, and now take it whole"
RESPELT = "have their label in another case than usual, and now take the usual one"
STACKED = "have the very words of another, and now lie inside it"
_CROSSING = "cross another or share a word with one, and those words count as unknown"
_BROKEN = "are pieces of a broken span, and count as unknown"
_EMPTY = "hold no word, and are left out"
_UNFIT_NAME = re.compile(r"^\s*$|[|\n\r]|/[BIES?]-|/\?$")


class Mendings:
    """How many spans needed each kind of mending, and the first of them."""

    def __init__(self) -> None:
        self.counts, self.examples = Counter[str](), dict[str, str]()

    def add(self, kind: str, mark: Mark, one: Labelled, example: str = "") -> None:
        self.counts[kind] += 1
        example = example or repr(one.text[mark.start : mark.end][:60])
        self.examples.setdefault(kind, f"{example} ({mark.where or one.where})")

    def __iter__(self) -> Iterator[str]:
        for kind, count in self.counts.items():
            yield f"spans that {kind}: {count:,}, such as {self.examples[kind]}"


def in_one_case(texts: list[Labelled], mendings: Mendings) -> Iterator[Labelled]:
    """Labels that differ only in their case are one, in its commonest spelling."""
    counts = Counter(mark.label.strip() for one in texts for mark in one.marks)
    usual = {label.lower(): label for label, _ in reversed(counts.most_common())}
    for one in texts:
        marks = [mark._replace(label=usual[mark.label.strip().lower()]) for mark in one.marks]
        for given, mark in zip(one.marks, marks, strict=True):
            if given.label.strip() != mark.label:
                mendings.add(RESPELT, mark, one, f"{given.label!r} for {mark.label!r}")
        yield one._replace(marks=marks)


def in_characters(one: Labelled) -> list[Mark]:
    """A browser counts an emoji as two characters, and a file may have gained a CR on each line
    since it was labelled. The way of counting that fits best is taken."""
    text, readings = one.text, [one.marks]
    for widths in _other_widths(text) if one.marks else ():
        places = [0, *accumulate(widths)]
        moved = ((bisect_left(places, m.start), bisect_left(places, m.end)) for m in one.marks)
        readings.append(
            [m._replace(start=a, end=b) for m, (a, b) in zip(one.marks, moved, strict=True)]
        )
    if one.counts_units:
        readings.append(readings.pop(0))  # so that it wins a tie
    marks = min(readings, key=lambda marks: _misfit(marks, text))
    for mark in marks:
        if problem := _problem(mark, text):
            raise InputError(problem, mark.where or one.where)
    return marks


def _other_widths(text: str) -> Iterator[list[int]]:
    if max(text, default="") > "\uffff":
        yield [1 + (letter > "\uffff") for letter in text]
    if "\r\n" in text:
        yield [letter != "\r" for letter in text]


def _misfit(marks: list[Mark], text: str) -> tuple[int, int]:
    def is_inside_a_word(at: int) -> bool:
        return 0 < at < len(text) and text[at - 1 : at + 1].isalnum()

    ragged = sum(
        is_inside_a_word(at) + text[inner : inner + 1].isspace()
        for mark in marks
        for at, inner in ((mark.start, mark.start), (mark.end, mark.end - 1))
    )
    return sum(bool(_problem(mark, text)) for mark in marks), ragged


def _problem(mark: Mark, text: str) -> str:
    place, found = f"the span from {mark.start} to {mark.end}", text[mark.start : mark.end]
    if not 0 <= mark.start <= mark.end <= len(text):
        return f"{place} does not lie in the text, which has {len(text):,} characters"
    if (
        mark.text is not None
        and mark.text.replace("\\n", " ").split() != found.replace("\\n", " ").split()
    ):
        return f"{place} is {found[:60]!r}, but the file says that it is {mark.text[:60]!r}"
    return f"{mark.label!r} can't be a label; rename it" if _UNFIT_NAME.search(mark.label) else ""


def aligned(one: Labelled, tokenize: Tokenize, mendings: Mendings) -> Document:
    document = Document(one.text, tokenize(one.text), where=one.where)
    starts, ends = ([token[side] for token in document.offsets] for side in (0, 1))
    marks = dict.fromkeys(_trimmed(mark, one.text) for mark in in_characters(one))
    spans: list[Span] = []
    around: list[tuple[Span, Mark]] = []  # the spans that are open, outermost first
    unknown: set[int] = set()
    for mark in sorted(marks, key=lambda mark: (mark.start, -mark.end)):
        first, past = bisect_right(ends, mark.start), bisect_left(starts, mark.end)
        if mark.start == mark.end or first >= past:
            mendings.add(_EMPTY, mark, one)
            continue
        around = [(span, outer) for span, outer in around if first < span.end]
        crossed = [span for span, outer in around if mark.end > outer.end]
        if mark.is_piece or crossed:
            mendings.add(_BROKEN if mark.is_piece else _CROSSING, mark, one)
            unknown.update(range(min([first, *(span.start for span in crossed)]), past))
            continue
        if around and around[-1][1][:3] == mark[:3]:  # the same one again
            continue
        if (starts[first], ends[past - 1]) != (mark.start, mark.end):
            mendings.add(WIDENED, mark, one)
        if len(around) >= MAX_DEPTH:
            raise InputError(f"its spans lie over {MAX_DEPTH} deep", one.where)
        spans.append(Span(first, past, (*(around[-1][0].path if around else ()), mark.label)))
        if around and around[-1][0][:2] == (first, past):
            words = one.text[mark.start : mark.end][:60]
            mendings.add(STACKED, mark, one, f"{words!r}, as {spans[-1].label}")
        around.append((spans[-1], mark))
    tags = Scheme().tags(spans, len(starts))
    if one.is_partial:
        unknown.update(t for t, tag in enumerate(tags) if tag == "O")
    document.tags = [UNKNOWN if t in unknown else tag for t, tag in enumerate(tags)]
    return document


def _trimmed(mark: Mark, text: str) -> Mark:
    held = text[mark.start : mark.end]
    start = mark.end - len(held.lstrip())
    return mark._replace(
        start=start, end=start + len(held.strip()), label=mark.label.strip(), text=None
    )
