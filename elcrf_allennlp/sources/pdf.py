"""A PDF's text as lines in reading order, with indents as spaces and gaps as empty lines."""

import threading
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

import pypdfium2

from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.errors import MAX_PAGES, InputError
from elcrf_allennlp.sources.pdf_damage import damaged_pages
from elcrf_allennlp.sources.pdf_furniture import Aside, set_aside
from elcrf_allennlp.sources.pdf_layout import laid_out
from elcrf_allennlp.sources.pdf_words import Run, runs_of

_PDFIUM = threading.Lock()  # the library is not safe across threads
_LEAST_TEXT = 20  # characters a page; a scan may have a stamp or a page number


def pdf_lines(source: str | bytes, name: str) -> list[Line]:
    """What stands around the text comes after each page's own lines, with an `aside`. A last line,
    with a `problem`, names any damaged pages."""
    pages, damaged = _pages(source, name)
    sizes: Counter[float] = Counter()
    for run in (run for runs, _ in pages for run in runs):
        sizes[round(run.size, 1)] += len(run.text)
    if sizes.total() < _LEAST_TEXT * len(pages) or not sizes:
        scanned = "has no text. If it is scanned, run OCR on it first"
        raise InputError(f"the PDF {'is damaged' if damaged else scanned}", name)
    usual = sizes.most_common(1)[0][0]
    lines: list[Line] = []
    for index, (runs, aside) in enumerate(set_aside([runs for runs, _ in pages], usual)):
        aside += [(text, "set sideways or aslant") for text in pages[index][1]]
        lines += _lines(Line(name, 0, "", page=index + 1), runs, aside, usual)
    if damaged:
        cause = f"the PDF is damaged: {_listed(sorted(damaged))} could not be read in full"
        lines.append(Line(name, 0, "", problem=cause))
    return lines


def _pages(source: str | bytes, name: str) -> tuple[list[tuple[list[Run], list[str]]], set[int]]:
    try:
        with _PDFIUM:
            document = pypdfium2.PdfDocument(source)
            try:
                if len(document) > MAX_PAGES:
                    cause = f"{len(document):,} pages are over the limit of {MAX_PAGES:,}"
                    raise InputError(cause, name)
                pages, damaged = [], set(damaged_pages(source))
                for index in range(len(document)):
                    try:
                        pages.append(runs_of(document[index]))
                    except pypdfium2.PdfiumError:
                        pages.append(([], []))
                        damaged.add(index + 1)
                return pages, damaged
            finally:
                document.close()
    except pypdfium2.PdfiumError as error:
        locked = "password" in str(error).lower()
        cause = "is encrypted; save a copy without its password" if locked else "is damaged"
        raise InputError(f"the PDF {cause}", name) from error


def _lines(blank: Line, runs: list[Run], aside: Aside, usual_size: float) -> Iterator[Line]:
    """They count from the top of the page. An empty one has the number of the next."""
    number = 1
    for text, size in laid_out(runs):
        yield Line(blank.path, number, text, page=blank.page, size=size / usual_size)
        number += bool(text)
    for later, (text, why) in enumerate(aside, number):
        yield blank._replace(number=later, text=text, aside=why)


def _listed(pages: list[int]) -> str:
    """`pages 3 to 5, 9`"""
    runs = [list(run) for _, run in groupby(enumerate(pages), lambda pair: pair[1] - pair[0])]
    ranges = (f"{run[0][1]} to {run[-1][1]}" if run[1:] else str(run[0][1]) for run in runs)
    return ("pages " if pages[1:] else "page ") + ", ".join(ranges)
