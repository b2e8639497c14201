"""A picture of a page as runs of words, by Tesseract."""

import io
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from itertools import pairwise
from statistics import median
from typing import Any

from lxml import html
from PIL import Image, ImageOps, ImageSequence

from elcrf_allennlp.errors import MAX_PAGES, InputError
from elcrf_allennlp.sources.pdf_words import Run

MISSING = "Reading it needs Tesseract: `apt install tesseract-ocr`, or `brew install tesseract`"
MOST_PIXELS = 50_000_000  # of a page; A4 at 600 dots an inch has 35 million
_SECONDS = 120  # for a page
_PAGE_WIDTH = 600  # points, for a picture that doesn't say how large it is
_LINES = "//*[*[@class='ocrx_word']]"
_TO_FULL_HEIGHT = 1.2  # a font's box, over the height of its letters
_WIDEST_SPACE = 1.5  # in heights of the type
_ALIKE = 0.15  # sizes within this share of their paragraph's are the same type


def is_installed() -> bool:
    return bool(shutil.which("tesseract"))


def pictures(source: str | bytes, name: str) -> Iterator[Any]:
    """Each page of a picture file, upright."""
    try:
        with Image.open(io.BytesIO(source) if isinstance(source, bytes) else source) as file:
            if getattr(file, "n_frames", 1) > MAX_PAGES:
                raise InputError(f"its pages are over the limit of {MAX_PAGES:,}", name)
            for frame in ImageSequence.Iterator(file):
                if frame.width * frame.height > MOST_PIXELS:
                    raise InputError(f"a page has over {MOST_PIXELS:,} pixels; shrink it", name)
                upright = ImageOps.exif_transpose(frame).convert("RGBA")
                yield Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright)
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError("the picture is damaged, or too large", name) from error


def runs_of(picture: Any, name: str, width: float = _PAGE_WIDTH) -> list[Run]:
    """In points, on a page of that `width`. `$ELCRF_OCR_LANGUAGE` is as in `deu+eng`."""
    file = io.BytesIO()
    picture.convert("L").save(file, "PPM")
    command = ["tesseract", "-", "-", "-l", os.environ.get("ELCRF_OCR_LANGUAGE", "eng")]
    command += ["--dpi", str(max(round(72 * picture.width / width), 70)), "hocr"]
    try:
        done = subprocess.run(
            command,
            input=file.getvalue(),
            capture_output=True,
            timeout=_SECONDS,
            env={**os.environ, "OMP_THREAD_LIMIT": "1"},  # its threads only slow it
        )
    except subprocess.TimeoutExpired:
        raise InputError(f"Tesseract took over {_SECONDS} seconds on one page", name) from None
    if done.returncode:
        said = " ".join(done.stderr.decode("utf-8", "replace").split())
        raise InputError(f"Tesseract failed: {said[-300:]}", name)
    lines = html.fromstring(done.stdout).xpath(_LINES)
    return [run for line in lines for run in _runs(line, width / picture.width)]


def _numbers(element: Any, key: str) -> list[float]:
    found = re.search(rf"{key} ([-\d. ]+)", element.get("title", ""))
    return list(map(float, found[1].split())) if found else [0.0]


def _runs(line: Any, scale: float) -> Iterator[Run]:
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
