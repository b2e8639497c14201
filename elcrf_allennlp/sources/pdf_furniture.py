"""What a PDF prints around its text, told by where it stands: heads, feet and line numbers."""

import re
from collections import Counter
from collections.abc import Container, Iterator
from itertools import pairwise

from rapidfuzz.fuzz import ratio

from elcrf_allennlp.sources.pdf_layout import grouped, joined
from elcrf_allennlp.sources.pdf_words import Run

Page = list[Run]
Aside = list[tuple[str, str]]  # a text, and why it is no part of the document's own

_PAGE_NUMBER = re.compile(r"(?i)\W*(?:page |seite )?\d{1,4}(?: (?:of|von) \d+)?[^\w.)]*")
_VARYING = re.compile(r"[\d\s]")
_OUTERMOST = 3  # rows at each end of a page that may be furniture
_BAND = 6  # points; heads within this of each other are at one height
_PAGES_NEAR, _MISREAD = 4, 80  # a scan's head is this like one within so many pages, out of 100
_LINK = re.compile(r"(?i)https?:|doi")  # the last lines of two references are as alike
_APART = 1.45  # a head stands this many heights of its type from the text, or more
_WATERMARK = 3  # times the size of the running text
_LONG = 20  # characters; a longer run is of the running text
_LEADING_NUMBER = re.compile(r"(\d{1,5})(?: |$)")
_NUMBERED_PAGES = 0.5  # line numbers run down more than this share of a manuscript's pages


def set_aside(
    pages: list[Page], usual_size: float, scans: Container[int] = ()
) -> list[tuple[Page, Aside]]:
    return _without_heads(_without_line_numbers(_without_watermarks(pages, usual_size)), scans)


def _without_watermarks(pages: list[Page], usual_size: float) -> list[tuple[Page, Aside]]:
    """A title may be as large, but it neither comes again on most pages nor lies over the text."""
    least = _WATERMARK * usual_size
    huge = [[run for run in runs if run.size > least and len(run.text) > 1] for runs in pages]
    seen = Counter(text for some in huge for text in {run.text for run in some})
    repeated = {text for text, count in seen.items() if count >= max(2, len(pages) / 2)}
    found = []
    for runs, some in zip(pages, huge, strict=True):
        marks = [run for run in some if run.text in repeated or _lies_over(run, runs)]
        found.append((_without(runs, marks), [(run.text, "a watermark") for run in marks]))
    return found


def _lies_over(huge: Run, runs: Page) -> bool:
    """Only the middle half of its height counts, since its box may touch the lines around it."""
    top, bottom = huge.base - 3 * huge.size / 4, huge.base - huge.size / 4
    level = (run for run in runs if top < run.base - run.size / 2 < bottom)
    small = (run for run in level if run.size < huge.size / 2 and len(run.text) > _LONG)
    return any(run.left < huge.right and huge.left < run.right for run in small)


def _without(runs: Page, gone: Page) -> Page:
    return [run for run in runs if run not in gone] if gone else runs


def _without_heads(
    pages: list[tuple[Page, Aside]], scans: Container[int]
) -> list[tuple[Page, Aside]]:
    """From each end of a page, the rows that are a number, or that other pages have there too.
    Of `scans`, no two lie at one height or are read quite alike."""
    rows = [grouped(runs) for runs, _ in pages]

    def key(row: Page, shift: int = 0) -> tuple[str, int]:
        whole = joined(row)
        return _VARYING.sub("", whole.text), round(whole.base / _BAND) + shift

    seen = Counter(k for page in rows for k in {*map(key, page[:_OUTERMOST] + page[-_OUTERMOST:])})
    least = 2 if len(pages) < 8 else 3

    def is_read_again(row: Page, index: int) -> bool:
        others = [*rows[max(0, index - _PAGES_NEAR) : index], *rows[index + 1 :][:_PAGES_NEAR]]
        end = 0 if row in rows[index][:_OUTERMOST] else -1
        text = key(row)[0]
        is_alike = any(ratio(text, key(page[end])[0]) > _MISREAD for page in others if page)
        return is_alike and not _LINK.match(text)

    def is_furniture(row: Page, index: int) -> bool:
        repeats = sum(seen[key(row, shift)] for shift in (-1, 0, 1))
        is_repeated = repeats >= least or (index in scans and is_read_again(row, index))
        is_head = is_repeated and len(key(row)[0]) > 3
        return is_head or bool(_PAGE_NUMBER.fullmatch(joined(row).text[:90]))

    found = []
    for index, (page, (runs, aside)) in enumerate(zip(rows, pages, strict=True)):
        gone: list[Page] = []
        for inwards in (page, page[::-1]):
            for depth, row in enumerate(inwards[:_OUTERMOST]):
                if not is_furniture(row, index):
                    break
                inner = inwards[depth + 1 : depth + 2]
                if not inner or abs(inner[0][0].base - row[0].base) > _APART * row[0].size:
                    gone += [one for one in inwards[: depth + 1] if one not in gone]
        heads = [(joined(row).text, "a running head, a footer or a page number") for row in gone]
        found.append((_without(runs, [run for row in gone for run in row]), aside + heads))
    return found


def _without_line_numbers(pages: list[tuple[Page, Aside]]) -> list[tuple[Page, Aside]]:
    """A list may have bare numbers too, but not beside most pages, nor at an even pace."""
    numbered = [max(_in_a_margin(runs), key=len) for runs, _ in pages]
    even = sum(_go_evenly(some) for some in numbered)
    if even <= _NUMBERED_PAGES * sum(bool(runs) for runs, _ in pages):
        return pages
    found = []
    for (runs, aside), numbers in zip(pages, numbered, strict=True):
        rests = (_less_its_number(run) if run in numbers else run for run in runs)
        taken = " ".join(run.text.partition(" ")[0] for run in numbers)
        found.append(
            ([r for r in rests if r.text], aside + [(taken, "line numbers")] * bool(taken))
        )
    return found


def _in_a_margin(runs: Page) -> Iterator[Page]:
    """The runs that start with a number left of all the text, and the numbers right of it."""
    text = [run for run in runs if len(run.text) > _LONG and not _LEADING_NUMBER.match(run.text)]
    numbers = sorted((r for r in runs if _LEADING_NUMBER.match(r.text)), key=lambda r: r.base)
    lefts = sorted(run.left for run in text) or [float("inf")]
    margin = lefts[len(lefts) // 4] if len(text) > len(numbers) / 4 else float("inf")
    edge = min((run.left + 2 * run.size for run in numbers), default=0)
    yield [run for run in numbers if run.left < min(margin - run.size / 2, edge)]
    right = max((run.right for run in text), default=float("inf"))
    yield [run for run in numbers if run.left > right and run.text.isdecimal()]


def _go_evenly(numbers: Page) -> bool:
    steps = Counter(
        (
            int(b.text.partition(" ")[0]) - int(a.text.partition(" ")[0]),
            round((b.base - a.base) / 3),
        )
        for a, b in pairwise(numbers)
    )
    return any(
        step in (1, 5) and n >= max(3, 0.6 * steps.total()) for (step, _), n in steps.items()
    )


def _less_its_number(run: Run) -> Run:
    number, _, rest = run.text.partition(" ")
    left = run.left + (len(number) + 1) * run.size / 2
    return run._replace(left=left, text=rest, marked=run.marked.partition(" ")[2])
