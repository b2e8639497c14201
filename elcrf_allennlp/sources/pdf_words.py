"""The words of a PDF's page, in runs that stand on one line with no wide gap."""

import ctypes
import math
import re
from collections import Counter
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

_WORD = re.compile(r"[^\s\x02\ufffe]+[\x02\ufffe]?")  # those two are its marks for a broken word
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
    handle, text = layer.raw, _characters(layer)
    words = list(_WORD.finditer(text))
    turns = _usual_turns(handle, words)
    runs: list[Run] = []
    aslant: list[str] = []
    held: list[str] = []  # the words of the run in hand
    start = end = base = size = 0.0
    longest, box = 0, pdfium.FS_RECTF()
    measure, pointer = pdfium.FPDFText_GetLooseCharBox, ctypes.byref(box)
    for word in words:
        first, past = word.span()
        measure(handle, first, pointer)
        left, top, right, bottom = _upright(box, turns)
        if past - first > 1:
            measure(handle, past - 1, pointer)
            right = _upright(box, turns)[2] if turns else box.right
        height = max(bottom - top, _SMALLEST)
        on_the_line = abs(bottom - base) < _OFF_THE_LINE * max(size, height)
        if not (held and on_the_line and -size < left - end < _WIDEST_SPACE * max(size, height)):
            if _is_aslant(handle, first, turns):
                aslant.append(word[0])
                continue
            if held:
                runs.append(Run(start, end, base, size, _cleaned(held)))
            held, start, longest = [], left, 0
        if past - first > longest:  # so that a raised number doesn't set the run's line
            longest, base, size = past - first, bottom, height
        held.append(word[0])
        end = max(left, right)
    if held:
        runs.append(Run(start, end, base, size, _cleaned(held)))
    layer.close()
    return [run for run in runs if run.text], [_cleaned(aslant)] if aslant else []


def _characters(layer: Any) -> str:
    """One for each of PDFium's places, so a letter beyond U+FFFF may be two halves."""
    text, count = layer.get_text_range(), layer.count_chars()
    if len(text) == count and all(one < "\U00010000" for one in set(text)):
        return text
    codes = (pdfium.FPDFText_GetUnicode(layer.raw, i) for i in range(count))
    return "".join(chr(code) if 0 < code <= 0x10FFFF else " " for code in codes)


def _cleaned(words: list[str]) -> str:
    text = " ".join(words).translate(_CLEAN).strip()
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _usual_turns(handle: Any, words: list[re.Match[str]]) -> int:
    """The quarter turns that set most of a sample of the words upright."""
    sample = words[:: max(1, len(words) // 15)]
    angles = (pdfium.FPDFText_GetCharAngle(handle, word.start()) for word in sample)
    counts = Counter(-round(angle / (math.pi / 2)) % 4 for angle in angles)
    return max(counts, key=counts.__getitem__, default=0)


def _is_aslant(handle: Any, index: int, turns: int) -> bool:
    angle = pdfium.FPDFText_GetCharAngle(handle, index) + turns * math.pi / 2
    return abs(math.remainder(angle, math.tau)) > _SLANT


def _upright(box: Any, turns: int) -> tuple[float, float, float, float]:
    """Left, top, right and bottom, as the text is read."""
    left, top, right, bottom = box.left, -box.top, box.right, -box.bottom
    for _ in range(turns):
        left, top, right, bottom = -bottom, left, -top, right
    return left, top, right, bottom
