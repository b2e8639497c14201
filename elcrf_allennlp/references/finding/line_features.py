"""A reference list as a sequence of lines, and what the cutter sees of each.

A token is a line with the white space before it. The shipped cutter depends on all this.
"""

import re
import zlib
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from operator import eq
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from elcrf_allennlp.engine.text.features import OF_SEQUENCES, remembered, shape
from elcrf_allennlp.engine.text.tokens import SPLITTERS

WIDTH = 34
_NEAR, _SAME_WIDTH = 20, 15  # lines on each side
_KEPT = 1 << 12  # hashes of one feature
BULLETS = "•◦▪▫■□●○‣∙·*➢►\uf0b7\uf0a7"
YEAR = re.compile(r"(?<![\d/])(?:1[5-9]|20)\d\d(?!\d)")
MARKER = re.compile(
    r"(?:\[ ?(?P<square>\d{1,6}) ?\]|\((?P<round>\d{1,3})\)|(?P<dot>\d{1,6}) ?[.)](?!\d)"
    rf"|(?P<bare>\d{{1,3}})(?= ?[^\W\d]|$)|(?P<key>\[[^\]]{{1,40}}\])|(?P<bullet>[{BULLETS}]|"
    rf"[-–] ))\s*"
)
_OF_A_NOTE = re.compile(r"\s*(\d{1,3}) +\S")
_LINE = re.compile(r"(\s*\S[^\r\n]*)")
_TOKEN = re.compile(r"[^\W\d_]+|\d+|\S")
_NAME = re.compile(r"\b[A-ZÀ-ÝА-Я]\w+")
_INITIAL, _RANGE = re.compile(r"[A-ZА-Я]\b(?<!\w.)"), re.compile(r"\d ?[-–] ?\d")
_LOWER = re.compile(r" [a-zäöüа-я]")
_DIGITS, _NO_DIGITS = re.compile(r"\d+"), str.maketrans("", "", "0123456789")


class _Seen(NamedTuple):
    features: tuple[object, ...]
    gap: str  # before the line
    indent: int
    length: int
    first: int  # the length of its first word
    marker: str
    number: int
    opening: str
    closing: str
    name: str
    pattern: str


def hasher(spelt: Callable[[object], str]) -> Callable[[object], int]:
    """For one feature: from its value to the hash, never 0, of how that is `spelt`."""
    return remembered(lambda value: 1 + zlib.crc32(spelt(value).encode("utf-8", "replace")), _KEPT)


_HASHERS = [hasher(f"{place} {{}}".format) for place in range(WIDTH)]
_shape = remembered(shape)
_form = remembered(lambda word: _DIGITS.sub("0", word.lower()))


def _seen(token: str) -> _Seen:
    text = token.strip()
    lead = token[: len(token) - len(token.lstrip())]
    ends = lead.count("\n")
    gap = "page" if "\f" in lead else ("within", "none", "one", "more")[min(ends, 3)]
    marker = MARKER.match(text)
    kind = marker.lastgroup or "" if marker else ""
    rest = text[marker.end() :] if marker else text
    head = (_TOKEN.findall(rest, 0, 48) + [""] * 7)[:7]
    tail = ([""] * 4 + _TOKEN.findall(text[-24:]))[-4:]
    first, last = list(map(_shape, head)), list(map(_shape, tail))
    has_digits, name, spaces = _DIGITS.search(text), _NAME.search(rest, 0, 30), text.count(" ") + 1
    year = has_digits and YEAR.search(rest)
    lower, stops = len(_LOWER.findall(text)), text.count(".") + text.count(",")
    is_a_link = "://" in text or "www." in text or "doi" in text.lower()
    features = (
        *map(_form, (head[0], head[1], tail[-1], tail[-2])),
        head[0][-3:].lower(),
        *map(" ".join, (first[:1], first[:3], first[2:5], first[4:], last[2:], last)),
        year
        and (
            bisect_left((3, 20, 45, 90), year.start()),
            rest[year.start() - 1 : year.end() + 1].translate(_NO_DIGITS),
        ),
        bisect_left((4, 10, 20, 40, 70, 100, 140, 200), len(text)),
        bisect_left((0, 1, 3, 6), len(_INITIAL.findall(rest, 0, 120))),
        (bisect_left((0, 0.25, 0.5, 0.75), lower / spaces), text.isupper()),
        bisect_left((0, 0.15, 0.3, 0.6, 1), stops / spaces),
        (bool(has_digits and _RANGE.search(text)), is_a_link, ":" in text),
    )
    return _Seen(
        features,
        gap,
        len(lead.rpartition("\n")[2].strip("\f").expandtabs(4)) if ends else 0,
        len(text),
        len(text.partition(" ")[0]),
        kind,
        int(marker[kind]) if marker and marker[kind].isdecimal() else -9,
        " ".join(first[:2]) + first[2][:1],
        last[-1],
        name[0].lower() if name else "",
        "" if len(text) >= 120 else _DIGITS.sub("0", text) if has_digits else text,
    )


def _levels(values: np.ndarray | Sequence[int], *steps: float) -> list[int]:
    return np.searchsorted(steps, values).tolist()


def _share(values: Iterable[object]) -> np.ndarray:
    """For each line, the share of the lines near it that have its value."""
    codes: dict[object, int] = {}
    coded = np.array([codes.setdefault(value, len(codes)) for value in values])
    near = sliding_window_view(np.pad(coded, _NEAR, constant_values=-1), 2 * _NEAR + 1)
    return (near == coded[:, None]).sum(1) / (near >= 0).sum(1)


def _commonness(values: Iterable[object]) -> list[int]:
    return _levels(_share(values), 0.06, 0.15, 0.3, 0.55, 0.85, 0.99)


def _alike(values: Sequence[object]) -> Iterator[tuple[int, list[int], list[int]]]:
    """Each line, with the two nearest before it and after it that have its value."""
    places = defaultdict(list)
    for t, value in enumerate(values):
        places[value].append(t)
    for group in places.values():
        for i, t in enumerate(group):
            yield t, group[max(i - 2, 0) : i], group[i + 1 : i + 3]


def _counting(markers: Sequence[str], numbers: Sequence[int]) -> list[str]:
    """How far each line's number is from those of the like markers around it."""
    found = [""] * len(markers)
    for t, *sides in _alike(markers):
        if numbers[t] >= 0:
            steps = (min((abs(numbers[u] - numbers[t]) for u in side), default=0) for side in sides)
            found[t] = str([bisect_left((0, 1, 3, 12), step) for step in steps])
    return found


def _ordered(openings: Sequence[str], names: Sequence[str]) -> list[str]:
    """Whether each line's name is in the alphabet's order with those of lines that open alike."""
    found = [""] * len(names)
    for t, earlier, later in _alike(openings):
        name = names[t]
        found[t] = str(([names[u] <= name for u in earlier], [names[u] >= name for u in later]))
    return found


def _widths(lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each line, the length of the long lines near it, and how near the usual ones come."""
    padded = np.pad(lengths.astype(float), _SAME_WIDTH, constant_values=np.inf)
    near = np.sort(sliding_window_view(padded, 2 * _SAME_WIDTH + 1))
    rows, counts = np.arange(len(near)), np.isfinite(near).sum(1)
    widths = near[rows, counts * 7 // 8]
    return widths, near[rows, counts * 5 // 8] / widths


def _context(lines: Sequence[_Seen]) -> tuple[Iterable[object], ...]:
    """How each line sits among the others, by feature. The first has None for the line above."""
    own, gaps, indents, sizes, firsts, markers, numbers, openings, closings, names, patterns = zip(
        *lines, strict=True
    )
    lengths, is_marked = np.add(sizes, indents), list(map(bool, markers))
    widths, evenness = _widths(lengths)
    crowding, repeats = _levels(evenness, 0.7, 0.8, 0.9, 0.95), Counter(patterns)
    is_indented, usual_opening = [indent > 1 for indent in indents], _commonness(openings)
    fullness = _levels((lengths[:-1] + firsts[1:]) / widths[1:], 0.4, 0.6, 0.75, 0.85, 0.95, 1.05)
    steps, size = [None, *_levels(np.diff(indents), -2, -1, 0, 1)], len(lines)
    pairs = partial(zip, strict=False)
    return (
        pairs(markers, _commonness(markers)),
        pairs(markers, _counting(markers, numbers)),
        pairs(is_marked, _levels(_share(is_marked), 0.2, 0.5, 0.8, 0.9)),
        pairs(gaps, _commonness(gaps)),
        pairs(is_indented, _commonness(is_indented)),
        pairs(_levels(indents, 0, 1, 8, 16), steps),
        pairs(openings, [level > 1 for level in usual_opening]),
        pairs(usual_opening, _ordered(openings, names)),
        pairs(closings, _commonness(closings)),
        _levels(lengths / widths, 0.15, 0.3, 0.5, 0.7, 0.8, 0.9, 1.05, 1.2),
        [None, *pairs(fullness, [level > 1 for level in crowding[1:]])],
        pairs(_levels(widths, 30, 50, 70, 100, 130, 170), crowding),
        [None, *pairs(closings, [features[5] for features in own[1:]])],
        [None, *map(eq, openings, openings[1:])],
        [pattern and min(repeats[pattern], 4) for pattern in patterns],
        [(min(t, 2), min(size - t, 3)) for t in range(size)],
        [bisect_left((1, 3, 8, 20), size)] * size,
    )


def line_rows(tokens: Sequence[str]) -> np.ndarray:
    """(lines, WIDTH): hashes of how each line starts and ends, and of how it sits among others."""
    if not tokens:
        return np.zeros((0, WIDTH), np.int64)
    lines = list(map(_seen, tokens))
    columns = (*zip(*(line.features for line in lines), strict=True), *_context(lines))
    hashes = chain.from_iterable(map(map, _HASHERS, columns))
    return np.fromiter(hashes, np.int64).reshape(WIDTH, -1).T


def marked_number(text: str) -> int:
    """The number of the marker that opens the text, or else 0. Four digits are a year."""
    marker = MARKER.match(text.lstrip())
    digits = marker[marker.lastgroup or 0] if marker else ""
    return int(digits) if digits.isdecimal() and len(digits) != 4 else 0


def note_number(text: str) -> int:
    """Anything may follow a note's number, as in `7 42 U.S.C. § 1983`."""
    opening = _OF_A_NOTE.match(text)
    return marked_number(text) or (int(opening[1]) if opening else 0)


SPLITTERS["lines"] = lambda text: _LINE.split(text.rstrip())
OF_SEQUENCES["line"] = line_rows
