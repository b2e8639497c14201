"""What the models see of a word. Archives and exported models depend on every id made here."""

import re
import struct
import unicodedata
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np

_DIGIT = re.compile(r"\d")
_PLAIN = str.maketrans("‘’“”„‐‑‒–—−", '\'\'"""------')
_REPEATS = re.compile(r"(d{5}|X{3}|x{2})(?:(?<=d)d+|(?<=X)X+|(?<=x)x+)")
T = TypeVar("T")

_HEAD, _TAIL = 8, 6  # a long word's spelling keeps this many characters from each end
SPELLING_WIDTH = _HEAD + _TAIL + 2
CHARACTERS, SHAPES = 192, 1024
HAND_MADE_BUCKETS = 1 << 15
HASHED_WIDTH = 6
_PACK = struct.Struct(f"={HASHED_WIDTH}q").pack


class _Memo(dict[Any, T]):
    def __init__(self, function: Callable[[Any], T], size: int) -> None:
        self._function, self._size = function, size

    def __missing__(self, key: Any) -> T:
        if len(self) >= self._size:
            self.clear()
        found = self._function(key)
        if not isinstance(key, str) or len(key) < 100:
            self[key] = found
        return found


def remembered(function: Callable[[Any], T], size: int = 1 << 16) -> Callable[[Any], T]:
    """Quicker than `lru_cache`. When it is full it starts again."""
    return _Memo(function, size).__getitem__


def plain(text: str) -> str:
    """One spelling for what differs only in typesetting: ligatures, quotes, dashes."""
    text = text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_PLAIN)
    return text.replace("--", "-")


@lru_cache(maxsize=1 << 16)
def word_form(text: str, lowercase: bool, zero_digits: bool) -> str:
    text = plain(text).lower() if lowercase else plain(text)
    return _DIGIT.sub("0", text) if zero_digits else text


def word_ids(
    words: Iterable[str], ids: Mapping[str, int], unknown: int, lowercase: bool, zero_digits: bool
) -> list[int]:
    # `or`: a token spelt like the padding entry must not be masked.
    return [ids.get(word_form(word, lowercase, zero_digits)) or unknown for word in words]


def shape(word: str) -> str:
    """`Xxx` for `Smith`, `dddd` for `1994`, `X-X` for `J-P`."""
    if word.isascii() and word.isalpha() and word[1:].islower():  # most words
        return ("X" if word[0].isupper() else "") + "xx"[: len(word) - word[0].isupper()]
    kinds = (
        "d" if c.isdigit() else "X" if c.isupper() else "x" if c.isalpha() else c for c in word[:40]
    )
    return _REPEATS.sub(r"\1", "".join(kinds))[:12]


def _hash(feature: str) -> int:
    return zlib.crc32(feature.encode("utf-8", "replace"))


def hashed_rows(words: Iterable[str]) -> np.ndarray:
    """(words, 6): hashes, none of them 0, of the word, its affixes and its shape."""
    return np.frombuffer(b"".join(map(_hashed, words)), np.int64).reshape(-1, HASHED_WIDTH)


@remembered
def _hashed(word: str) -> bytes:
    word = plain(word)
    lower, form = word.lower(), shape(word)
    zeroed = _DIGIT.sub("0", lower)
    features = (zeroed, lower[:3], zeroed[-2:], zeroed[-4:], form, f"{form} {word[:1]}")
    return _PACK(*[1 + _hash(f"{i}{f}") for i, f in enumerate(features)])


def spelling_rows(words: Iterable[str]) -> np.ndarray:
    """(words, 17): character ids between a start and an end mark, padded, then the shape's id."""
    return np.frombuffer(b"".join(map(_spelling, words)), np.int64).reshape(-1, SPELLING_WIDTH + 1)


@remembered
def _spelling(word: str) -> bytes:
    word = plain(word)
    kept = word if len(word) <= _HEAD + _TAIL else word[:_HEAD] + word[-_TAIL:]
    ids = [1, *map(_character, kept), 2]
    padding = [0] * (SPELLING_WIDTH - len(ids))
    return np.array([*ids, *padding, _hash(shape(word)) % SHAPES], np.int64).tobytes()


def _character(character: str) -> int:
    base = unicodedata.normalize("NFD", character)[0]  # é counts as e
    if base.isascii():
        return max(ord(base), 3)
    return 128 + _hash(unicodedata.category(base)) % (CHARACTERS - 128)


def window_features(words: Sequence[str]) -> list[list[str]]:
    """A token's word, shape, capitals, digits, full stop and affixes, and the word and shape of
    two neighbours on each side."""
    padded = [_describe(word) for word in ("", "", *words, "", "")]
    return [
        [*padded[t], *(f"{d}{f}" for d in (-2, -1, 1, 2) for f in padded[t + d][:2])]
        for t in range(2, len(padded) - 2)
    ]


@remembered
def _describe(word: str) -> tuple[str, ...]:
    lower = plain(word).lower()
    marks = f"{word[:1].isupper():d}{word.isupper():d}{word.isdigit():d}{word.endswith('.'):d}"
    return f"w={lower}", f"s={shape(word)}", f"m={marks}", f"p={lower[:3]}", f"e={lower[-3:]}"


def hand_made_rows(words: Sequence[str]) -> np.ndarray:
    """(words, 13): the buckets of `window_features`."""
    ids = [
        [1 + _hash(feature) % (HAND_MADE_BUCKETS - 1) for feature in row]
        for row in window_features(words or [""])
    ]
    return np.array(ids, np.int64)[: len(words)]


# By the name of their indexer. An application adds its own.
OF_WORDS: dict[str, Callable[..., np.ndarray]] = {"hashed": hashed_rows, "spelling": spelling_rows}
OF_SEQUENCES: dict[str, Callable[..., np.ndarray]] = {"hand_made": hand_made_rows}
