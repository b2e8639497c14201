"""A picture of a page as runs of words, by Tesseract."""

import io
import logging
import os
import re
import shutil
import subprocess
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from statistics import mean, median

from lxml import html
from PIL import Image

from elcrf_allennlp.errors import InputError
from elcrf_allennlp.sources.pdf_words import Run
from elcrf_allennlp.sources.pictures import levelled

logger = logging.getLogger(__name__)

_MISSING = "Reading it needs Tesseract: `apt install tesseract-ocr`, or `brew install tesseract`"
_ORIENTATION = "osd"  # the data by which Tesseract tells which way up a page is
_SECONDS = 120  # for a page
_PAGE_WIDTH = 600  # points, for a picture that doesn't say how large it is
_LINES = "//*[*[@class='ocrx_word']]"
_TO_FULL_HEIGHT = 1.2  # a font's box, over the height of its letters
_WIDEST_SPACE = 1.5  # in heights of the type
_ALIKE = 0.15  # sizes within this share of their paragraph's are the same type
_LEGIBLE = 65  # Tesseract's mean confidence is about 90 on print, and under 50 the wrong way up


def _language() -> str:
    return os.environ.get("ELCRF_OCR_LANGUAGE") or "eng"


@cache
def _installed(program: str, folder: str | None) -> list[str]:
    """Its languages. It finds the `folder` of their data in the environment."""
    listed = subprocess.run([program, "--list-langs"], capture_output=True).stdout
    return listed.decode("utf-8", "replace").splitlines()


def lack() -> str:
    """What must be installed first, if anything. Tesseract would go on without a language."""
    try:
        installed = _installed(shutil.which("tesseract") or "", os.environ.get("TESSDATA_PREFIX"))
    except OSError:
        return _MISSING
    if missing := [one for one in (*_language().split("+"), _ORIENTATION) if one not in installed]:
        _installed.cache_clear()  # so that a running service sees it once it is there
        return (
            f"Tesseract lacks its data for {' and '.join(missing)}. Install that, as with "
            f"`apt install tesseract-ocr-{missing[0]}`. ELCRF_OCR_LANGUAGE names the languages"
        )
    return ""


def runs_of(page: Image.Image, where: str, scale: float = 0) -> list[Run]:
    """In points, of which a pixel is `scale`, if that is known."""
    page = levelled(page)
    lines = _recognised(page, where, scale, find_orientation=True)
    angles = Counter(_numbers(line, "textangle")[0] for line in lines for _ in line)
    found = max(angles, key=angles.__getitem__, default=0)
    if found:  # it has read the words, but gives their places on the page as it lay
        page = page.rotate(-found, expand=True)
        lines = _recognised(page, where, scale)
    if lines and _confidence(lines) < _LEGIBLE:  # it needs several lines to tell the way up
        turned = (page.rotate(angle, expand=True) for angle in (90, 180, 270))
        readings = [(page, lines), *((one, _recognised(one, where, scale)) for one in turned)]
        page, lines = max(readings, key=lambda reading: _confidence(reading[1]))
        if _confidence(lines) < _LEGIBLE:
            logger.warning(
                "%s: the scan is hard to read, so references may be wrong or lost", where
            )
    return [run for line in lines for run in _runs(line, scale or _PAGE_WIDTH / page.width)]


def _recognised(
    page: Image.Image, where: str, scale: float, find_orientation: bool = False
) -> list[html.HtmlElement]:
    """The lines of Tesseract's hOCR."""
    file = io.BytesIO()
    page.save(file, "PPM")
    dots = max(round(72 / (scale or _PAGE_WIDTH / page.width)), 70)
    command = ["tesseract", "-", "-", "-l", _language(), "--dpi", str(dots)]
    command += ["--psm", "1" if find_orientation else "3", "-c", "tessedit_create_hocr=1"]
    try:
        done = subprocess.run(
            command,
            input=file.getvalue(),
            capture_output=True,
            timeout=_SECONDS,
            env={**os.environ, "OMP_THREAD_LIMIT": "1"},  # its threads only slow it
        )
    except subprocess.TimeoutExpired:
        raise InputError(f"Tesseract took over {_SECONDS} seconds", where) from None
    if done.returncode or b"ocr_page" not in done.stdout or b"Failed loading" in done.stderr:
        said = " ".join(done.stderr.decode("utf-8", "replace").split())
        raise InputError(f"Tesseract failed: {said[-300:] or 'it gave no page'}", where)
    return html.fromstring(done.stdout).xpath(_LINES)


def _confidence(lines: list[html.HtmlElement]) -> float:
    """By letter, since specks and rules come out as short words. A line that runs another way
    than the page is of no use."""
    sure = [
        0 if _numbers(line, "textangle")[0] else _numbers(word, "x_wconf")[0]
        for line in lines
        for word in line
        for _ in word.text_content().strip()
    ]
    return mean(sure or [0])


def _numbers(element: html.HtmlElement, key: str) -> list[float]:
    found = re.search(rf"{key} ([-\d. ]+)", element.get("title", ""))
    return list(map(float, found[1].split())) if found else [0.0]


def _runs(line: html.HtmlElement, scale: float) -> Iterator[Run]:
    words = [word for word in line if word.text_content().strip()]
    size = _numbers(line, "x_size")[0]
    usual = median(_numbers(other, "x_size")[0] for other in line.getparent())
    size = _TO_FULL_HEIGHT * (usual if abs(size - usual) < _ALIKE * usual else size)
    base = _numbers(line, "bbox")[3] + _numbers(line, "baseline")[-1]
    boxes = [_numbers(word, "bbox") for word in words]
    gaps = (i for i, (a, b) in enumerate(pairwise(boxes), 1) if b[0] - a[2] > _WIDEST_SPACE * size)
    for first, past in pairwise([0, *gaps, len(words)] if words and size else []):
        text = " ".join(word.text_content().strip() for word in words[first:past])
        left, right, level, height = (
            scale * x for x in (boxes[first][0], boxes[past - 1][2], base, size)
        )
        yield Run(left, right, level, height, text)
