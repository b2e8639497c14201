"""A long text in stretches like the texts that a model learned from, cut between sentences."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median_high
from typing import NamedTuple

_STOPS = frozenset(".!?…。！？؟।")
_CLOSERS = frozenset(")]”’»」』")
_SHORT = 3  # letters. Up to this, a capitalised word before a full stop may be "Dr" or "Mrs".
_FEWEST = 24  # words that are always read together


class Lengths(NamedTuple):
    """Of the training texts, in words."""

    usual: int
    longest: int

    @classmethod
    def of(cls, lengths: Sequence[int]) -> "Lengths":
        return cls(median_high(lengths), max(*lengths, _FEWEST))


def stretches(words: Sequence[str], lengths: Lengths | None) -> Iterator[slice]:
    """Whole sentences up to the usual length. A longer sentence stands alone, and one that is
    longer than any training text is read in parts that overlap by a quarter."""
    if lengths is None or len(words) <= lengths.longest:
        yield slice(0, len(words))
        return
    cuts, ends = [0], [*_sentence_starts(words), len(words)]
    for end, next_end in pairwise(ends):
        cuts += [end] * (next_end - cuts[-1] > lengths.usual)
    step = lengths.longest - lengths.longest // 4
    for start, end in pairwise([*cuts, len(words)]):
        last = max(start, end - lengths.longest)
        for first in (*range(start, last, step), last):
            yield slice(first, min(first + lengths.longest, end))


def _sentence_starts(words: Sequence[str]) -> Iterator[int]:
    """A missed one costs less than a false one, which would part a name from its title."""
    has_ended = False
    for t, (before, word) in enumerate(pairwise(words), 1):
        if set(word) <= _STOPS:
            is_short = len(before) == 1 or (len(before) <= _SHORT and before.istitle())
            has_ended = word != "." or not (is_short and before.isalpha())
        elif has_ended and word not in _CLOSERS:
            has_ended = False
            if word not in ",;:":
                yield t
