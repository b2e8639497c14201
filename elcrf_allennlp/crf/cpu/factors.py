"""The transition, start and end scores, exponentiated once."""

from typing import NamedTuple

import numpy as np

from elcrf_allennlp.crf.cpu import simd
from elcrf_allennlp.crf.cpu.compile import ordered_kernel
from elcrf_allennlp.crf.cpu.packing import row_max


class Limits(NamedTuple):
    """What keeps the rescaled recursion clear of underflow and of slow denormals in one dtype."""

    spread: float  # the widest range of finite transition scores
    alpha: float  # forward weights are raised to this; alpha * exp(-spread) is a normal number
    emission: float  # emissions are raised to this, below their token's largest
    marginal: float  # state marginals below this count as 0
    risk: float  # the share of Z that raised entries may carry


LIMITS = {
    np.dtype(np.float32): Limits(30.0, 1e-24, -80.0, 1e-13, 1e-8),
    np.dtype(np.float64): Limits(230.0, 1e-100, -230.0, 1e-100, 1e-17),
}


class Factors(NamedTuple):
    """exp(score - shift) for each kind of score, with the largest at 1."""

    transitions: np.ndarray  # (states, states)
    start: np.ndarray  # (1, states)
    end: np.ndarray  # (1, states)
    shifts: tuple[float, float, float]
    narrow: bool  # every finite score is within `Limits.spread` of its shift


def exponentiate(transitions: np.ndarray, start: np.ndarray, end: np.ndarray) -> Factors:
    """In the scores' dtype if their range allows it, else in float64."""
    parts = (transitions, start[None], end[None])
    spread = LIMITS[transitions.dtype].spread
    tables, shifts, narrow = zip(*(exponentiated(part, spread) for part in parts), strict=True)
    if transitions.dtype == np.float32 and not all(narrow):
        return exponentiate(*(part.astype(np.float64) for part in (transitions, start, end)))
    return Factors(tables[0], tables[1], tables[2], shifts, all(narrow))


@ordered_kernel
def exponentiated(scores: np.ndarray, spread: float) -> tuple[np.ndarray, float, bool]:
    """Scores more than `spread` below the largest become 0."""
    real = scores.dtype.type
    shift = real(-np.inf)
    for i in range(len(scores)):
        shift = max(shift, row_max(scores, i))
    shift = shift if shift > -np.inf else real(0)
    factors, lowest, narrow = np.empty_like(scores), real(-spread), True
    for i in range(len(scores)):
        for j in range(scores.shape[1]):
            x = scores[i, j] - shift
            narrow &= (x >= lowest) | (scores[i, j] == real(-np.inf))
            factor = simd.exp(x if x > lowest else lowest)
            factors[i, j] = factor if x >= lowest else real(0)
    return factors, float(shift), narrow
