"""A PDF's text as lines in reading order, with indents as spaces and gaps as empty lines."""

import logging
import re
import threading
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from statistics import median
from typing import Any, NamedTuple

from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.errors import MAX_PAGES, InputError
from elcrf_allennlp.sources.headings import is_page_number, opens_references

logger = logging.getLogger(__name__)

_PDFIUM = threading.Lock()  # the library is not safe across threads
_WORD = re.compile(r"[^\s\x02\ufffe]+[\x02\ufffe]?")  # those two are its marks for a broken word
_CLEAN = {**dict.fromkeys(range(32), " "), 2: "-", 0xFFFE: "-"}


class _Box(NamedTuple):
    left: float
    right: float
    base: float  # grows down the page
    size: float
    text: str


def pdf_lines(source: str | bytes, name: str) -> list[Line]:
    """Running heads and page numbers are left out. A last line names any damaged pages."""
    import pypdfium2

    from elcrf_allennlp.sources.pdf_damage import damaged_pages

    try:
        with _PDFIUM:
            document = pypdfium2.PdfDocument(source)
            try:
                if len(document) > MAX_PAGES:
                    raise InputError(
                        f"{len(document):,} pages are over the limit of {MAX_PAGES:,}", name
                    )
                pages: list[list[_Box]] = []
                damaged = set(damaged_pages(source))
                for index in range(len(document)):
                    try:
                        pages.append(_runs(document[index]))
                    except pypdfium2.PdfiumError:
                        pages.append([])
                        damaged.add(index + 1)
            finally:
                document.close()
    except pypdfium2.PdfiumError as error:
        locked = "password" in str(error).lower()
        cause = "is encrypted; save a copy without its password" if locked else "is damaged"
        raise InputError(f"the PDF {cause}", name) from error
    if sum(len(run.text) for page in pages for run in page) < 20 * len(pages):
        scanned = "has no text. If it is scanned, run OCR on it first"
        raise InputError(f"the PDF {'is damaged' if damaged else scanned}", name)
    lines = [
        Line(name, number, text, page=page)
        for page, runs in enumerate(_without_furniture(pages, name), 1)
        for number, text in _numbered(runs)
    ]
    if damaged:
        cause = f"the PDF is damaged: {_listed(sorted(damaged))} could not be read in full"
        lines.append(Line(name, 0, "", problem=cause))
    return lines


def _listed(pages: list[int]) -> str:
    """`pages 3 to 5, 9`"""
    runs = [list(run) for _, run in groupby(enumerate(pages), lambda pair: pair[1] - pair[0])]
    ranges = (f"{run[0][1]} to {run[-1][1]}" if run[1:] else str(run[0][1]) for run in runs)
    return ("pages " if pages[1:] else "page ") + ", ".join(ranges)


def _numbered(runs: list[_Box]) -> Iterator[tuple[int, str]]:
    number = 0
    for column in _columns(runs):
        for text in _laid_out(_rows(column)):
            number += bool(text)
            yield number + (not text), text


def _runs(page: Any) -> list[_Box]:
    """Stretches of words on one line with no wide gap between them."""
    layer, turns = page.get_textpage(), page.get_rotation() // 90
    text, count = layer.get_text_range(), layer.count_chars()
    if len(text) != count:  # some character has no text, or takes two places
        text = "".join((layer.get_text_range(i, 1) or " ")[0] for i in range(count))
    runs: list[_Box] = []
    for word in _WORD.finditer(text):
        (left, top, _, bottom), (_, _, right, _) = (
            _upright(layer.get_charbox(i, loose=True), turns)
            for i in (word.start(), word.end() - 1)
        )
        box = _Box(left, max(left, right), bottom, max(bottom - top, 4), word[0].translate(_CLEAN))
        last = runs[-1] if runs else None
        if (
            last
            and abs(box.base - last.base) < 0.6 * last.size
            and -last.size < left - last.right < 0.9 * last.size
        ):
            runs[-1] = last._replace(right=box.right, text=f"{last.text} {box.text}")
        else:
            runs.append(box)
    layer.close()
    page.close()
    return runs


def _upright(box: tuple[float, ...], turns: int) -> tuple[float, ...]:
    """Left, top, right and bottom, as the page is shown."""
    left, top, right, bottom = box[0], -box[3], box[2], -box[1]
    for _ in range(turns):
        left, top, right, bottom = -bottom, left, -top, right
    return left, top, right, bottom


def _rows(runs: list[_Box]) -> list[_Box]:
    groups: list[list[_Box]] = []
    for run in sorted(runs, key=lambda run: run.base):
        if (
            groups
            and run.base - groups[-1][0].base < 0.55 * max(run.size, groups[-1][0].size) * 0.9
        ):
            groups[-1].append(run)
        else:
            groups.append([run])
    rows = []
    for group in map(sorted, groups):
        longest, text = (
            max(group, key=lambda run: len(run.text)),
            " ".join(run.text for run in group),
        )
        rows.append(longest._replace(left=group[0].left, right=group[-1].right, text=text))
    return rows


def _without_furniture(pages: list[list[_Box]], name: str) -> Iterator[list[_Box]]:
    """Of a page's outermost rows, those that are a number, or that other pages have there too."""
    rows = [_rows(runs) for runs in pages]

    def key(row: _Box) -> tuple[str, int]:
        return re.sub(r"[\d\s]", "", row.text), round(row.base / 6)

    edges = [{*page[:2], *page[-2:]} for page in rows]
    seen = Counter(key(row) for page in edges for row in page)
    opened, dropped = -9, Counter[str]()
    for number, (runs, page) in enumerate(zip(pages, rows, strict=True)):
        gone = []
        for row in edges[number]:
            words, height = key(row)
            repeats = sum(seen[words, height + step] for step in (-1, 0, 1))
            if opens_references(row.text):  # each chapter's may top a page
                repeats, opened = repeats * (number - opened < 3), number
            alone = row in (page[0], page[-1]) and is_page_number(row.text)
            if alone or (repeats > (1 if len(pages) < 8 else 2) and len(words) > 3):
                gone.append(row)
                dropped[re.sub(r"\d+", "#", row.text)] += 1
        yield [r for r in runs if all(abs(r.base - row.base) > 0.5 * row.size for row in gone)]
    if dropped:
        listed = "; ".join(f"{text[:100]!r} {n} times" for text, n in sorted(dropped.items()))
        logger.warning("%s: dropped from the tops and bottoms of pages: %s", name, listed)


def _columns(runs: list[_Box]) -> Iterator[list[_Box]]:
    """Left before right, in each band between the rows that cross the gutter."""
    gutter = _gutter(runs)
    if gutter is None:
        yield runs
        return
    crossing = [run.base for run in runs if run.left < gutter < run.right]
    bands: list[tuple[bool, list[_Box]]] = []
    for run in sorted(runs, key=lambda run: run.base):
        wide = any(abs(run.base - base) < 0.5 * run.size for base in crossing)
        if not bands or bands[-1][0] != wide:
            bands.append((wide, []))
        bands[-1][1].append(run)
    for wide, band in bands:
        if wide:
            yield band
        else:
            yield from _columns([run for run in band if run.left < gutter])
            yield from _columns([run for run in band if run.left >= gutter])


def _gutter(runs: list[_Box]) -> float | None:
    """Just before an edge at which many long runs start, with as many ending to its left."""
    long = [run for run in runs if len(run.text) > 20]
    if len(long) < 6:
        return None
    left, right = min(run.left for run in long), max(run.right for run in long)
    best, found = 2.5, None
    for edge in {
        round(run.left) - 2 for run in long if 0.28 < (run.left - left) / (right - left + 1) < 0.72
    }:
        before = [run for run in long if run.right < edge]
        after = [run for run in long if run.left > edge]
        if before and after:
            top, bottom = (pick(run.base for run in after) for pick in (min, max))
            crossed = sum(run.left < edge < run.right and top < run.base < bottom for run in runs)
            beside = sum(top - run.size < run.base < bottom + run.size for run in before)
            if (score := min(beside, len(after)) - crossed / 2 + len(after) / 1000) > best:
                best, found = score, edge
    return found


def _laid_out(rows: list[_Box]) -> Iterator[str]:
    if not rows:
        return
    margin = min((row.left for row in rows if len(row.text) > 15), default=rows[0].left)
    letter = max(median((row.right - row.left) / len(row.text) for row in rows), 2)
    steps = [below.base - row.base for row, below in zip(rows, rows[1:], strict=False)]
    pitch = sorted(steps)[len(steps) // 5] if steps else 0
    for row, step in zip(rows, [0, *steps], strict=True):
        if step > 1.15 * pitch + 0.5:
            yield ""
        yield " " * min(max(round((row.left - margin) / letter), 0), 40) + row.text
