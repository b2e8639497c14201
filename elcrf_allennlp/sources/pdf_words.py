"""The words of a PDF's page, in runs that stand on one line with no wide gap."""

import ctypes
import math
import re
from collections import Counter
from itertools import count, repeat
from typing import Any, NamedTuple

import numpy as np
import pypdfium2.raw as pdfium

from elcrf_allennlp.engine.text.tokens import Split

_WORD = re.compile(r"([^\s\x02\ufffe]+[\x02\ufffe]?)")  # those two are its marks for a broken word
_BEYOND = re.compile("[\U00010000-\U0010ffff]")
# With bare addresses, a call takes half the time that it does through pypdfium2's own types.
_MEASURE = ctypes.cast(
    pdfium.FPDFText_GetLooseCharBox,
    ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p),
)
_CLEAN = {**dict.fromkeys(range(32), " "), 2: "-", 0xFFFE: "-"}
_SMALLEST = 4  # points; a font that reports less is misreporting
_SLANT = math.radians(25)  # slanted type leans less than this, and a watermark more
# In heights of the type: how far off the line a word may stand, and how far from the last one.
_OFF_THE_LINE, _WIDEST_SPACE = 0.6, 0.9


class Run(NamedTuple):
    left: float
    right: float
    base: float  # grows down the page
    size: float
    text: str


def runs_of(page: Any) -> tuple[list[Run], list[str]]:
    """The runs that go the way of most of the page, and the text of those that go another."""
    layer = page.get_textpage()
    handle, words = layer.raw, Split(_WORD.split(_characters(layer)))
    firsts, pasts = words.cuts[:-1:2], words.cuts[1::2]
    turns = _usual_turns(handle, firsts)
    lefts, tops, _, bottoms = _boxes(handle, firsts, turns)
    rights = np.maximum(lefts, _boxes(handle, [past - 1 for past in pasts], turns)[2])
    measures = np.array([lefts, rights, bottoms, np.maximum(bottoms - tops, _SMALLEST)]).tolist()
    runs: list[Run] = []
    aslant: list[str] = []
    held: list[str] = []  # the words of the run in hand
    start = end = base = size = 0.0
    longest = 0
    for word, first, left, right, bottom, height in zip(
        words.words, firsts, *measures, strict=True
    ):
        larger = size if size > height else height
        on_the_line = abs(bottom - base) < _OFF_THE_LINE * larger
        if not (held and on_the_line and -size < left - end < _WIDEST_SPACE * larger):
            if _is_aslant(handle, first, turns):
                aslant.append(word)
                continue
            if held:
                runs.append(Run(start, end, base, size, _cleaned(held)))
            held, start, longest = [], left, 0
        if len(word) > longest:  # so that a raised number doesn't set the run's line
            longest, base, size = len(word), bottom, height
        held.append(word)
        end = right
    if held:
        runs.append(Run(start, end, base, size, _cleaned(held)))
    layer.close()
    return [run for run in runs if run.text], [_cleaned(aslant)] if aslant else []


def _boxes(handle: Any, places: list[int], turns: int) -> tuple[np.ndarray, ...]:
    """The lefts, tops, rights and bottoms of some characters, as the text is read."""
    boxes = np.zeros((len(places), 4), np.float32)
    rows = count(boxes.ctypes.data, boxes.strides[0])
    list(map(_MEASURE, repeat(ctypes.addressof(handle.contents)), places, rows))
    left, top, right, bottom = (boxes * (1, -1, 1, -1)).T
    for _ in range(turns):
        left, top, right, bottom = -bottom, left, -top, right
    return left, top, right, bottom


def _characters(layer: Any) -> str:
    """One for each of PDFium's places, so a letter beyond U+FFFF may be two halves."""
    text, size = layer.get_text_range(), layer.count_chars()
    if len(text) == size and not _BEYOND.search(text):
        return text
    codes = (pdfium.FPDFText_GetUnicode(layer.raw, i) for i in range(size))
    return "".join(chr(code) if 0 < code <= 0x10FFFF else " " for code in codes)


def _cleaned(words: list[str]) -> str:
    text = " ".join(words)
    if text.isprintable():
        return text
    text = text.translate(_CLEAN).strip()
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _usual_turns(handle: Any, firsts: list[int]) -> int:
    """The quarter turns that set most of a sample of the words upright."""
    sample = firsts[:: max(1, len(firsts) // 15)]
    angles = (pdfium.FPDFText_GetCharAngle(handle, first) for first in sample)
    counts = Counter(-round(angle / (math.pi / 2)) % 4 for angle in angles)
    return max(counts, key=counts.__getitem__, default=0)


def _is_aslant(handle: Any, index: int, turns: int) -> bool:
    angle = pdfium.FPDFText_GetCharAngle(handle, index) + turns * math.pi / 2
    return abs(math.remainder(angle, math.tau)) > _SLANT
