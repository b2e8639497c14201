"""log Z of a chain and its sides, with the expected count of every score, which is its gradient.

It runs in float32 where a bound shows that underflow lost nothing, and else in float64.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from elcrf_allennlp.engine.chain.rows import ChainError
from elcrf_allennlp.engine.chain.sums import Transitions
from elcrf_allennlp.engine.rules.joint import JointChain
from elcrf_allennlp.engine.rules.sides import Side, across

_LARGEST_BETA = 1e25  # times the 1e-38 that float32 may lose, it is still negligible


class Counts(NamedTuple):
    log_total: np.ndarray
    own: tuple[np.ndarray, ...]  # emissions, transitions, start and end
    sides: list[Side]


def counted(
    emissions: np.ndarray,
    lengths: np.ndarray,
    fixed: Transitions,
    blocks: Sequence[Side],
    weights: np.ndarray,
) -> Counts:
    """`blocks` come from `in_blocks`, and `weights` multiply each row's counts."""
    if emissions.dtype == np.float32:
        try:
            with np.errstate(all="ignore"):
                narrow = _Counter(emissions, lengths, fixed, blocks, np.float32)
                found, largest = narrow.counts(weights)
            if largest < _LARGEST_BETA:
                return found
        except ChainError:
            pass
    return _Counter(emissions, lengths, fixed, blocks).counts(weights)[0]


class _Counter(JointChain):
    def counts(self, weights: np.ndarray) -> tuple[Counts, float]:
        """One backward pass, which undoes each part of `_step` in turn."""
        (alpha, sums, ending), (steps, moves) = self._forward, self._factors
        time, states, batch, size = alpha.shape
        rows, dtype, weights = np.arange(batch), alpha.dtype, weights.astype(alpha.dtype)
        backwards = [np.ascontiguousarray(one.swapaxes(1, 2)) for one in moves]
        own, beside = np.empty((time, states, batch), dtype), np.empty((time, batch, size), dtype)
        of_steps, of_moves = np.zeros_like(steps), list(map(np.zeros_like, moves))
        beta, largest = np.zeros_like(alpha[0]), 0.0
        for t in reversed(range(time)):
            last = self._lengths == t + 1
            beta[:, last] = ending[:, last] * weights[last, None]
            if dtype == np.float32:
                largest = max(np.abs(beta).max() / sums[t].min(), largest)
            else:
                beta *= alpha[t] > 0  # a state that can't be reached may have any weight ahead
            chances = alpha[t] * beta
            own[t], beside[t] = chances @ np.ones(size, dtype), chances.sum(0)

            inputs = [across(steps.T, alpha[t - 1]) if t else np.repeat(self._first, batch, 1)]
            for factor in moves[:0:-1]:
                step = inputs[-1].reshape(states, -1, factor.shape[1]) @ factor
                inputs.append(step.reshape(states, batch, -1, factor.shape[1]).swapaxes(2, 3))
            beta *= self._weights(t, rows, 1 / sums[t])
            for given, back, count in zip(reversed(inputs), backwards, of_moves, strict=True):
                width = back.shape[1]
                turned = beta.reshape(states, batch, width, -1).swapaxes(2, 3)
                beta = turned.reshape(states, -1, width)
                count += given.reshape(beta.shape).swapaxes(1, 2) @ beta
                beta = beta @ back
            beta = beta.reshape(states, batch, size)
            if t:
                of_steps += alpha[t - 1].reshape(states, -1) @ beta.reshape(states, -1).T
                beta = across(steps, beta)

        first = (self._first * beta).sum(1)
        at_ends = alpha[self._lengths - 1, :, rows].swapaxes(0, 1)
        final = (at_ends * ending * weights[:, None]).sum(1)
        shape, sides = [factor.shape[1] for factor in moves], []
        for k, (factor, count) in enumerate(zip(moves, of_moves, strict=True)):
            others = tuple(axis - len(shape) for axis in range(len(shape)) if axis != k)
            tables = first.sum(0), final.sum(0), beside.swapaxes(0, 1)
            parts = (table.reshape(*table.shape[:-1], *shape).sum(others) for table in tables)
            sides.append(Side(np.tensordot(self._owns, factor * count, 1), *parts))
        of_own = own.transpose(2, 0, 1), steps * of_steps, first.sum(1), final.sum(1)
        return Counts(self.log_total, of_own, sides), largest
