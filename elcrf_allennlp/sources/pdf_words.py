"""The words of a PDF's page, in runs that stand on one line with no wide gap."""

import ctypes
import math
import re
from collections import Counter
from itertools import count, repeat
from typing import NamedTuple

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium

from elcrf_allennlp.engine.text.lines import DOWN, UP
from elcrf_allennlp.engine.text.tokens import Split

_WORD = re.compile(r"([^\s\x02\ufffe]+[\x02\ufffe]?)")  # those two are its marks for a broken word
_BEYOND = re.compile("[\U00010000-\U0010ffff]")
# With bare addresses, a call takes half the time that it does through pypdfium2's own types.
_MEASURE = ctypes.cast(
    pdfium.FPDFText_GetLooseCharBox,
    ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p),
)
_LOCATE = ctypes.cast(
    pdfium.FPDFText_GetCharOrigin,
    ctypes.PYFUNCTYPE(
        ctypes.c_int, ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p
    ),
)
_CLEAN = {**dict.fromkeys(range(32), " "), 2: "-", 0xFFFE: "-"}
_SMALLEST = 4  # points; a font that reports less is misreporting
_SLANT = math.radians(25)  # slanted type leans less than this, and a watermark more
# In heights of the type: how far off the line a word may stand, and how far from the last one.
_OFF_THE_LINE, _WIDEST_SPACE = 0.6, 0.9
# Likewise, how far up a superscript's box and its baseline stand, and the least space before it.
_MAY_BE_RAISED, _RAISED, _NARROWEST_SPACE = 0.15, 0.17, 0.12
_NUMBER = re.compile("[0-9]+")


class Run(NamedTuple):
    left: float
    right: float
    base: float  # grows down the page
    size: float
    text: str
    marked: str = ""  # as in a `Line`


def runs_of(page: pypdfium2.PdfPage) -> tuple[list[Run], list[str]]:
    """The runs that go the way of most of the page, and the text of those that go another."""
    layer = page.get_textpage()
    handle, text = layer.raw, _characters(layer)
    words = Split(_WORD.split(text))
    firsts, pasts = words.cuts[:-1:2], words.cuts[1::2]
    turns = _usual_turns(handle, firsts)
    lefts, tops, _, bottoms = _boxes(handle, firsts, turns)
    rights = np.maximum(lefts, _boxes(handle, [past - 1 for past in pasts], turns)[2])
    measures = np.array([lefts, rights, bottoms, np.maximum(bottoms - tops, _SMALLEST)]).tolist()
    runs: list[Run] = []
    aslant: list[str] = []
    owners: list[int] = []  # the run of each word; -1 for one that is aslant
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
                owners.append(-1)
                continue
            if held:
                runs.append(Run(start, end, base, size, _cleaned(held)))
            held, start, longest = [], left, 0
        if len(word) > longest:  # so that a raised number doesn't set the run's line
            longest, base, size = len(word), bottom, height
        held.append(word)
        owners.append(len(runs))
        end = right
    if held:
        runs.append(Run(start, end, base, size, _cleaned(held)))
    numbers = [number.start() for number in _NUMBER.finditer(text)]
    own = np.array(owners, int)
    of_number = own[np.searchsorted(firsts, numbers, "right") - 1]
    lines = np.full(len(runs) + 1, -np.inf)  # above which a number may be a superscript
    np.maximum.at(lines, own, bottoms - _MAY_BE_RAISED * (bottoms - tops))
    lines[-1] = -np.inf
    for run in set(of_number[_boxes(handle, numbers, turns)[3] < lines[of_number]].tolist()):
        some = np.flatnonzero(own == run).tolist()
        places = [place for i in some for place in range(firsts[i], pasts[i])]
        runs[run] = runs[run]._replace(marked=_marked(handle, text, places, turns))
    layer.close()
    return [run for run in runs if run.text], [_cleaned(aslant)] if aslant else []


def _marked(handle: pdfium.FPDF_TEXTPAGE, text: str, places: list[int], turns: int) -> str:
    """The characters at some places, with UP and DOWN around those that stand above the rest."""
    lefts, tops, rights, bottoms = _boxes(handle, places, turns)
    levels = _levels(handle, places, turns)
    letters = [i for i, place in enumerate(places) if text[place].isalpha()]
    counted = letters or [int(levels.argmax())]
    size, base = (sorted(one[counted])[len(counted) // 2] for one in (bottoms - tops, levels))
    raised = (levels < base - _RAISED * size).tolist()
    parts, was_raised = list[str](), False
    for i, (place, is_raised) in enumerate(zip(places, raised, strict=True)):
        is_spaced = i > 0 and place > places[i - 1] + 1
        if is_spaced and is_raised != was_raised:  # PDFium starts a line where the height changes
            is_spaced = lefts[i] - rights[i - 1] > _NARROWEST_SPACE * size
        parts += DOWN * (was_raised > is_raised), " " * int(is_spaced)
        parts += UP * (is_raised > was_raised), text[place]
        was_raised = is_raised
    return _cleaned(["".join(parts) + DOWN * was_raised])


def _boxes(handle: pdfium.FPDF_TEXTPAGE, places: list[int], turns: int) -> tuple[np.ndarray, ...]:
    """The lefts, tops, rights and bottoms of some characters, as the text is read."""
    boxes = np.zeros((len(places), 4), np.float32)
    rows = count(boxes.ctypes.data, boxes.strides[0])
    list(map(_MEASURE, repeat(ctypes.addressof(handle.contents)), places, rows))
    left, top, right, bottom = (boxes * (1, -1, 1, -1)).T
    for _ in range(turns):
        left, top, right, bottom = -bottom, left, -top, right
    return left, top, right, bottom


def _levels(handle: pdfium.FPDF_TEXTPAGE, places: list[int], turns: int) -> np.ndarray:
    """Their baselines. A box's bottom depends on the font too."""
    origins = np.zeros((len(places), 2))
    xs, ys = (count(origins[:, i].ctypes.data, origins.strides[0]) for i in (0, 1))
    list(map(_LOCATE, repeat(ctypes.addressof(handle.contents)), places, xs, ys))
    x, y = origins.T
    return (-y, x, y, -x)[turns]


def _characters(layer: pypdfium2.PdfTextPage) -> str:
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


def _usual_turns(handle: pdfium.FPDF_TEXTPAGE, firsts: list[int]) -> int:
    """The quarter turns that set most of a sample of the words upright."""
    sample = firsts[:: max(1, len(firsts) // 15)]
    angles = (pdfium.FPDFText_GetCharAngle(handle, first) for first in sample)
    counts = Counter(-round(angle / (math.pi / 2)) % 4 for angle in angles)
    return max(counts, key=counts.__getitem__, default=0)


def _is_aslant(handle: pdfium.FPDF_TEXTPAGE, index: int, turns: int) -> bool:
    angle = pdfium.FPDFText_GetCharAngle(handle, index) + turns * math.pi / 2
    return abs(math.remainder(angle, math.tau)) > _SLANT
