"""A reference list as a sequence of lines, and what the cutter sees of each.

A token is a line with the white space before it. Where a line may hold several references it is
several tokens, and only the first starts with a line end. The shipped cutter depends on all this.
"""

import re
import zlib
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from elcrf_allennlp.engine.text.features import OF_SEQUENCES, shape
from elcrf_allennlp.engine.text.tokens import SPLITTERS

WIDTH = 34
_NEAR = 20  # lines on each side
BULLETS = "•◦▪▫■□●○‣∙·*➢►\uf0b7\uf0a7"
YEAR = re.compile(r"(?<![\d/])(?:1[5-9]|20)\d\d(?!\d)")
MARKER = re.compile(
    r"(?:\[ ?(?P<square>\d{1,6}) ?\]|\((?P<round>\d{1,3})\)|(?P<dot>\d{1,6}) ?[.)](?!\d)"
    rf"|(?P<bare>\d{{1,3}})(?= ?[^\W\d]|$)|(?P<key>\[[^\]]{{1,40}}\])|(?P<bullet>[{BULLETS}]|"
    rf"[-–] ))\s*"
)
_LINE = re.compile(r"(\s*\S[^\r\n]*)")
_INNER_MARKER = re.compile(
    r"(?<=\S)(?=\s+(?:\[\w[\w+ ]{0,9}\]|[•●▪])\s*[A-ZÀ-ÝА-Я])|"
    r"(?<=[.);])(?=\s+\(?\d{1,3}[.)]\s+[A-ZÀ-Ý])"
)
_INNER_NAME = re.compile(
    r"(?<=[\w)\]]{2}[.\d])(?= +(?:[A-ZÀ-Ý][\w'’-]+,? [A-ZÀ-Ý]|[A-Z]\. ?[A-Z]|[—_]{2}))"
)
_TOKEN = re.compile(r"[^\W\d_]+|\d+|\S")
_NAME = re.compile(r"\b[A-ZÀ-ÝА-Я]\w+")
_INITIAL, _RANGE = re.compile(r"\b[A-ZА-Я]\b"), re.compile(r"\d ?[-–] ?\d")
_LOWER, _LINK = re.compile(r" [a-zäöüа-я]"), re.compile(r"://|www\.|(?i:doi)")
_DIGITS, _NO_DIGITS = re.compile(r"\d+"), str.maketrans("", "", "0123456789")


def split_lines(text: str) -> list[str]:
    """As a pattern's `split` would: what lies between tokens, and a token, in turn."""
    parts = [
        part
        for line in _LINE.findall(text.rstrip())
        for one in stretches(line)
        for part in ("", one)
    ]
    return [*parts, ""]


def stretches(line: str) -> list[str]:
    """The line, divided wherever another reference might begin within it."""
    if len(line) > 400 and len(YEAR.findall(line)) > 2:
        marked = _INNER_MARKER.split(line)
        return marked if len(marked) > 2 or MARKER.match(line.lstrip()) else _INNER_NAME.split(line)
    numbered = len(line) > 100 and MARKER.match(line.lstrip())
    return _INNER_MARKER.split(line) if numbered or "[" in line[12:] else [line]


class _Seen(NamedTuple):
    features: tuple[str, ...]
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


def _level(value: float, *steps: float) -> int:
    return bisect_left(steps, value)


@lru_cache(maxsize=1 << 14)
def _shape(token: str) -> str:
    return shape(token)


@lru_cache(maxsize=1 << 16)
def _hash(place: int, feature: object) -> int:
    return 1 + zlib.crc32(f"{place} {feature}".encode("utf-8", "replace"))


def _seen(token: str) -> _Seen:
    text = token.strip()
    lead = token[: len(token) - len(token.lstrip())]
    ends = lead.count("\n")
    gap = "page" if "\f" in lead else ("within", "none", "one", "more")[min(ends, 3)]
    marker = MARKER.match(text)
    kind = marker.lastgroup or "" if marker else ""
    rest = text[marker.end() :] if marker else text
    head, tail = (*_TOKEN.findall(rest[:48]), *[""] * 7), (*[""] * 4, *_TOKEN.findall(text[-24:]))
    first, last = [_shape(one) for one in head[:7]], [_shape(one) for one in tail[-4:]]
    year, name, spaces = YEAR.search(rest), _NAME.search(rest[:30]), text.count(" ") + 1
    features = (
        *(_DIGITS.sub("0", one.lower()) for one in (*head[:2], tail[-1], tail[-2])),
        head[0][-3:].lower(),
        *(" ".join(part) for part in (first[:1], first[:3], first[2:5], first[4:], last[2:], last)),
        str(
            year
            and (
                _level(year.start(), 3, 20, 45, 90),
                rest[year.start() - 1 : year.end() + 1].translate(_NO_DIGITS),
            )
        ),
        str(_level(len(text), 4, 10, 20, 40, 70, 100, 140, 200)),
        str(_level(len(_INITIAL.findall(rest[:120])), 0, 1, 3, 6)),
        str((_level(len(_LOWER.findall(text)) / spaces, 0, 0.25, 0.5, 0.75), text.isupper())),
        str(_level((text.count(".") + text.count(",")) / spaces, 0, 0.15, 0.3, 0.6, 1)),
        str((bool(_RANGE.search(text)), bool(_LINK.search(text)), ":" in text)),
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
        _DIGITS.sub("0", text) if len(text) < 120 else "",
    )


def _share(values: Sequence[object]) -> list[float]:
    """For each line, the share of the lines near it that have its value."""
    codes: dict[object, int] = {}
    coded = np.array([codes.setdefault(value, len(codes)) for value in values])
    near = sliding_window_view(np.pad(coded, _NEAR, constant_values=-1), 2 * _NEAR + 1)
    return ((near == coded[:, None]).sum(1) / (near >= 0).sum(1)).tolist()


def _alike(values: Sequence[object]) -> Iterator[tuple[int, list[int], list[int]]]:
    """Each line, with the two nearest before it and after it that have its value."""
    places = defaultdict(list)
    for t, value in enumerate(values):
        places[value].append(t)
    for group in places.values():
        for i, t in enumerate(group):
            yield t, group[max(i - 2, 0) : i], group[i + 1 : i + 3]


def line_rows(tokens: Sequence[str]) -> np.ndarray:
    """(lines, WIDTH): hashes of how each line starts and ends, and of how it sits among others."""
    if not tokens:
        return np.zeros((0, WIDTH), np.int64)
    lines = [_seen(token) for token in tokens]
    counting, ordered = [""] * len(lines), [""] * len(lines)
    for t, *sides in _alike([line.marker for line in lines]):
        if lines[t].number >= 0:
            steps = (
                min((abs(lines[u].number - lines[t].number) for u in side), default=0)
                for side in sides
            )
            counting[t] = str([_level(step, 0, 1, 3, 12) for step in steps])
    for t, earlier, later in _alike([line.opening for line in lines]):
        name = lines[t].name
        ordered[t] = str(
            ([lines[u].name <= name for u in earlier], [lines[u].name >= name for u in later])
        )
    shares = [
        np.searchsorted((0.06, 0.15, 0.3, 0.55, 0.85, 0.99), _share(values)).tolist()
        for values in zip(
            *((n.marker, n.gap, n.indent > 1, n.opening, n.closing) for n in lines), strict=True
        )
    ]
    unmarked = _share([bool(line.marker) for line in lines])
    repeats = Counter(line.pattern for line in lines)
    lengths = [line.length + line.indent for line in lines]
    rows = []
    for t, (line, marker, gap, indent, opening, closing) in enumerate(
        zip(lines, *shares, strict=True)
    ):
        near = sorted(lengths[max(t - 15, 0) : t + 16])
        width, before = near[len(near) * 7 // 8], lines[t - 1] if t else None
        crowding = _level(near[len(near) * 5 // 8] / width, 0.7, 0.8, 0.9, 0.95)
        fullness = (lengths[t - 1] + line.first) / width
        context = (
            (line.marker, marker),
            (line.marker, counting[t]),
            (bool(line.marker), _level(unmarked[t], 0.2, 0.5, 0.8, 0.9)),
            (line.gap, gap),
            (line.indent > 1, indent),
            (
                _level(line.indent, 0, 1, 8, 16),
                before and _level(line.indent - before.indent, -2, -1, 0, 1),
            ),
            (line.opening, opening > 1),
            (opening, ordered[t]),
            (line.closing, closing),
            _level(lengths[t] / width, 0.15, 0.3, 0.5, 0.7, 0.8, 0.9, 1.05, 1.2),
            before and (_level(fullness, 0.4, 0.6, 0.75, 0.85, 0.95, 1.05), crowding > 1),
            (_level(width, 30, 50, 70, 100, 130, 170), crowding),
            before and (before.closing, line.features[5]),
            before and before.opening == line.opening,
            line.pattern and min(repeats[line.pattern], 4),
            (min(t, 2), min(len(lines) - t, 3)),
            _level(len(lines), 1, 3, 8, 20),
        )
        rows.append(list(map(_hash, range(WIDTH), (*line.features, *context))))
    return np.array(rows, np.int64)


def marked_number(text: str) -> int:
    """The number of the marker that opens the text, or else 0. Four digits are a year."""
    marker = MARKER.match(text.lstrip())
    digits = marker[marker.lastgroup or 0] if marker else ""
    return int(digits) if digits.isdecimal() and len(digits) != 4 else 0


SPLITTERS["lines"], OF_SEQUENCES["line"] = split_lines, line_rows
