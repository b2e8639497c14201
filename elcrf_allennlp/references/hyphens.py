"""Whether a hyphen at a line's end is the word's own, as in `long-term`, or only the typesetter's.

It is a logistic regression on hashed features, which `make hyphens` fits to the open corpora. Some
ask whether those corpora have a word, which a Bloom filter answers.
"""

import zlib
from functools import cache

import numpy as np

from elcrf_allennlp.references.shipped import MODELS

WEIGHTS = MODELS / "hyphens.npy"  # int8: weights, a bias, the filter
BUCKETS, FILTER_BITS = 1 << 17, 1 << 21


def places(word: str) -> list[int]:
    """Of its bits in the filter."""
    return [zlib.crc32((word * n).encode()) % FILTER_BITS for n in (1, 2, 3)]


def features(before: str, after: str, bits: np.ndarray) -> list[int]:
    """Each side is a word or a part of one, and may hold other hyphens."""
    earlier, _, left = before.lower().rpartition("-")
    right, _, later = after.lower().partition("-")
    whole, hyphenated = left + right, f"{left}-{right}"
    seen = [all(bits[i] for i in places(word)) for word in (whole, hyphenated, left, right)]
    described = (
        *(left, right, seen, seen[:2], (seen[2], min(len(left), 7)), (seen[3], min(len(right), 7))),
        *(left[-n:] for n in (1, 2, 3)),
        *(right[:n] for n in (1, 2, 3)),
        *(f"{left[-n:]}-{right[:n]}" for n in (1, 2)),
        (bool(earlier), bool(later), len(left) < 4, len(right) < 4),
        (before.isupper(), before[-1:].isupper(), before.istitle()),
    )
    return [zlib.crc32(f"{i} {one}".encode()) % BUCKETS for i, one in enumerate(described)]


@cache
def _model() -> tuple[np.ndarray, np.ndarray]:
    weights, packed = np.split(np.load(WEIGHTS), [BUCKETS + 1])
    return weights, np.unpackbits(packed.view(np.uint8))


def is_own(before: str, after: str) -> bool:
    weights, bits = _model()
    return bool(weights[[*features(before, after, bits), BUCKETS]].sum(dtype=int) > 0)


def is_known(word: str) -> bool:
    """Whether the open corpora have this word, in lower case."""
    return all(_model()[1][i] for i in places(word))
