"""A PDF's text as lines in reading order, with indents as spaces and gaps as empty lines."""

import io
import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from itertools import accumulate, groupby
from typing import NamedTuple, TypeVar

import pikepdf
import pypdfium2

from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.errors import MAX_DOCUMENT_LINES, MAX_PAGES, TOO_MANY_LINES, InputError
from elcrf_allennlp.sources.pdf_damage import damaged_pages
from elcrf_allennlp.sources.pdf_furniture import Aside, set_aside
from elcrf_allennlp.sources.pdf_layout import laid_out
from elcrf_allennlp.sources.pdf_metadata import metadata
from elcrf_allennlp.sources.pdf_words import Run, runs_of

_PDFIUM = threading.Lock()  # the library is not safe across threads
_LEAST_TEXT = 20  # characters a page; a scan may have a stamp or a page number
_BESIDE_A_SCAN, _SCAN_SHARE = 200, 0.5  # the characters of a stamp; the share of its page
_DOTS = 300  # an inch, for OCR
_NO_MEMORY = "there is too little memory to read so large a page"
T = TypeVar("T")
_SAMPLED = 20  # one page in so many


class _Page(NamedTuple):
    runs: list[Run]
    aslant: list[str]
    is_scanned: bool = False
    is_damaged: bool = False
    is_ocr: bool = False


def pdf_lines(source: str | bytes, name: str) -> list[Line]:
    """What stands around the text comes after each page's own lines, with an `aside`. The last
    lines, each with a `problem`, name any pages that are damaged, or are unread scans."""
    pages, codes = _read(source, name)
    return [Line(name, 1, "", page=1, codes=codes), *_all_lines(pages, name, "PDF")]


def picture_lines(source: str | bytes, name: str) -> list[Line]:
    from elcrf_allennlp.sources import ocr, pictures

    if lack := ocr.lack():
        raise InputError(f"this is a picture. {lack}", name)
    pages: list[_Page] = []
    try:
        for picture in _with_progress(pictures.pages(source, name), name):
            runs = ocr.runs_of(picture, f"{name}, page {len(pages) + 1}")
            pages.append(_Page(runs, [], is_ocr=True))
    except (InputError, MemoryError) as error:
        cause = error.cause if isinstance(error, InputError) else _NO_MEMORY
        if not any(page.runs for page in pages):
            raise InputError(cause, name) from error
        cause = f"nothing after page {len(pages)} was read: {cause}"
        return [*_all_lines(pages, name, "picture"), Line(name, 0, "", problem=cause)]
    return _all_lines(pages, name, "picture")


def _with_progress(pages: Iterable[T], name: str) -> Iterable[T]:
    from tqdm import tqdm

    return tqdm(pages, f"OCR of {name}", unit="page", leave=False, disable=None)


def _all_lines(pages: list[_Page], name: str, kind: str) -> list[Line]:
    damaged = [number for number, page in enumerate(pages, 1) if page.is_damaged]
    scanned = [number for number, page in enumerate(pages, 1) if page.is_scanned]
    sizes: Counter[float] = Counter()
    for run in (run for page in pages for run in page.runs):
        sizes[round(run.size, 1)] += len(run.text)
    if sizes.total() < _LEAST_TEXT * len(pages) or not sizes:
        cause = (
            "is damaged" if damaged else f"is a scan. {_missing()}" if scanned else "has no text"
        )
        raise InputError(f"the {kind} {cause}", name)
    usual = sizes.most_common(1)[0][0]
    lines: list[Line] = []
    scans = {index for index, page in enumerate(pages) if page.is_ocr}
    for index, (runs, aside) in enumerate(set_aside([page.runs for page in pages], usual, scans)):
        aside += [(text, "set sideways or aslant") for text in pages[index].aslant]
        lines += _lines(
            Line(name, 0, "", page=index + 1, is_ocr=pages[index].is_ocr), runs, aside, usual
        )
    if damaged:
        cause = f"the PDF is damaged: {_listed(damaged)} could not be read in full"
        lines.append(Line(name, 0, "", problem=cause))
    if scanned:
        cause = f"{_listed(scanned)}: only a picture, with no text. {_missing()}"
        lines.append(Line(name, 0, "", problem=cause))
    return lines


def _missing() -> str:
    from elcrf_allennlp.sources import ocr

    return ocr.lack()


def _read(source: str | bytes, name: str) -> tuple[list[_Page], tuple[str, ...]]:
    """Its pages, and its metadata."""
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(source)) as document:
            if len(document) > MAX_PAGES:
                cause = f"{len(document):,} pages are over the limit of {MAX_PAGES:,}"
                raise InputError(cause, name)
            if _has_too_many_lines(document):
                raise InputError(TOO_MANY_LINES, name)
            damaged, codes = _inspected(source)
            pages = [_page(document, i, i + 1 in damaged) for i in range(len(document))]
            if any(page.is_scanned for page in pages):
                _read_scans(document, pages, name)
            return pages, codes
    except pypdfium2.PdfiumError as error:
        locked = "password" in str(error).lower()
        cause = "is encrypted; save a copy without its password" if locked else "is damaged"
        raise InputError(f"the PDF {cause}", name) from error
    except MemoryError as error:
        raise InputError(_NO_MEMORY, name) from error


def _inspected(source: str | bytes) -> tuple[set[int], tuple[str, ...]]:
    """What PDFium doesn't tell: the numbers of the damaged pages, and the metadata."""
    file = io.BytesIO(source) if isinstance(source, bytes) else source
    try:
        with pikepdf.open(file, inherit_page_attributes=False) as document:
            return set(damaged_pages(document)), metadata(document)
    except (pikepdf.PdfError, pikepdf.PasswordError):
        return set(), ()  # PDFium has opened it, so its word stands


def _read_scans(document: pypdfium2.PdfDocument, pages: list[_Page], name: str) -> None:
    from elcrf_allennlp.sources import ocr, pictures

    scans = [] if ocr.lack() else [i for i, page in enumerate(pages) if page.is_scanned]
    for index in _with_progress(scans, name):
        with closing(document[index]) as page:
            width, height = page.get_size()
            scale = min(_DOTS / 72, (pictures.MOST_PIXELS / width / height) ** 0.5)
            picture = page.render(scale, grayscale=True).to_pil().convert("L")
            runs = ocr.runs_of(picture, f"{name}, page {index + 1}", 1 / scale)
        pages[index] = pages[index]._replace(runs=runs, is_scanned=False, is_ocr=True)


def _has_too_many_lines(document: pypdfium2.PdfDocument) -> bool:
    """They are all counted only if a sample of the pages comes near the limit."""

    def count(index: int) -> int:
        with suppress(pypdfium2.PdfiumError), closing(document[index]) as page:
            return page.get_textpage().get_text_range().count("\n") + 1
        return 0

    sample = sum(map(count, range(_SAMPLED - 1, len(document), _SAMPLED)))
    if 2 * _SAMPLED * sample < MAX_DOCUMENT_LINES:
        return False
    return any(total > MAX_DOCUMENT_LINES for total in accumulate(map(count, range(len(document)))))


def _page(document: pypdfium2.PdfDocument, index: int, is_damaged: bool) -> _Page:
    try:
        with closing(document[index]) as page:
            runs, aslant = runs_of(page)
            is_bare = sum(len(run.text) for run in runs) < _BESIDE_A_SCAN
            return _Page(runs, aslant, is_bare and _is_a_picture(page), is_damaged)
    except pypdfium2.PdfiumError:
        return _Page([], [], is_damaged=True)


def _is_a_picture(page: pypdfium2.PdfPage) -> bool:
    """A scan may be in several strips, and lie within a form."""
    kinds = pypdfium2.raw.FPDF_PAGEOBJ_IMAGE, pypdfium2.raw.FPDF_PAGEOBJ_FORM
    has_an_image = any(True for _ in page.get_objects(kinds[:1]))
    boxes = (one.get_bounds() for one in page.get_objects(kinds, max_depth=1))
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return has_an_image and area > _SCAN_SHARE * page.get_width() * page.get_height()


def _lines(blank: Line, runs: list[Run], aside: Aside, usual_size: float) -> Iterator[Line]:
    """They count from the top of the page. An empty one has the number of the next."""
    number = 1
    for *_, size, text, marked in laid_out(runs):
        yield blank._replace(number=number, text=text, size=size / usual_size, marked=marked)
        number += bool(text)
    for later, (text, why) in enumerate(aside, number):
        yield blank._replace(number=later, text=text, aside=why)


def _listed(pages: list[int]) -> str:
    """`pages 3 to 5, 9`"""
    runs = [list(run) for _, run in groupby(enumerate(pages), lambda pair: pair[1] - pair[0])]
    ranges = (f"{run[0][1]} to {run[-1][1]}" if run[1:] else str(run[0][1]) for run in runs)
    return ("pages " if pages[1:] else "page ") + ", ".join(ranges)
