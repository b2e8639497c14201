"""The real tokens of a batch, a step at a time, so that no kernel sees the mask.

Rows are ranked from longest to shortest. The t-th real token of the row of rank r has the slot
`first[t] + r`, so the rows that reach step t are one block of any table.
"""

from typing import NamedTuple

import numpy as np

from elcrf_allennlp.crf.cpu import simd
from elcrf_allennlp.crf.cpu.compile import kernel


class Packing(NamedTuple):
    rows: np.ndarray  # (batch,): the row of each rank
    lengths: np.ndarray  # (batch,), by rank
    first: np.ndarray  # (steps + 2,): the last step is empty
    tokens: np.ndarray  # (slots,): row * time + position


@kernel
def pack_tokens(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    batch, time = mask.shape
    counts = np.zeros(batch, np.int64)
    at_least = np.zeros(time + 2, np.int64)  # how many rows have this many tokens or more
    steps = 0
    for row in range(batch):
        for position in range(time):
            counts[row] += mask[row, position]
        at_least[counts[row]] += 1
        steps = max(steps, counts[row])
    for length in range(time, -1, -1):
        at_least[length] += at_least[length + 1]
    first = np.zeros(steps + 2, np.int64)
    for t in range(steps + 1):
        first[t + 1] = first[t] + at_least[t + 1]
    rows, lengths = np.empty(batch, np.int64), np.empty(batch, np.int64)
    tokens = np.empty(first[-1], np.int64)
    for row in range(batch):
        rank = at_least[counts[row] + 1]
        at_least[counts[row] + 1] += 1
        rows[rank], lengths[rank], t = row, counts[row], 0
        for position in range(time):
            if mask[row, position]:
                tokens[first[t] + rank] = row * time + position
                t += 1
    return rows, lengths, first, tokens


@kernel
def all_ordinary(
    emissions: np.ndarray,
    tokens: np.ndarray,
    transitions: np.ndarray,
    start: np.ndarray,
    end: np.ndarray,
    huge: float,
) -> bool:
    """Whether every score that is used is -inf, or smaller in size than `huge`."""
    never, limit, fine = emissions.dtype.type(-np.inf), emissions.dtype.type(huge), True
    for token in tokens:
        for j in range(len(start)):
            fine &= (abs(emissions[token, j]) < limit) | (emissions[token, j] == never)
    for i in range(len(start)):
        fine &= (abs(start[i]) < limit) | (start[i] == never)
        fine &= (abs(end[i]) < limit) | (end[i] == never)
        for j in range(len(start)):
            fine &= (abs(transitions[i, j]) < limit) | (transitions[i, j] == never)
    return fine


@kernel
def row_max(table: np.ndarray, row: int) -> float:
    width = table.shape[1]
    if width < simd.LANES:
        top = table[row, 0]
        for j in range(1, width):
            top = max(top, table[row, j])
        return top
    best = simd.load(table, row, width - simd.LANES)
    for j in range(0, width - simd.LANES, simd.LANES):
        best = simd.max_sum(best, 0, simd.load(table, row, j))
    return simd.largest(best)
