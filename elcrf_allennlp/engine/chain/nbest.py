"""The likeliest label sequences, by branch and bound.

A label sequence's weight is a sum over state paths, so ranking them is NP-hard. Moving the choice
of each next label inside that sum gives an upper bound on the best completion of any prefix:

    bound_t-1(i) = max over y of log sum over j in y of exp(A[i, j] + emit_t(j) + bound_t(j))

It is exact with one state a label. The search completes the most promising prefix greedily, queues
the turns that it did not take, and stops once no queued prefix can beat the n-th sequence found.
"""

import bisect
import heapq
import itertools
import math
from typing import NamedTuple

import numpy as np

from elcrf_allennlp.engine.chain.rows import Ranking, Row

_ROUNDING = 1e-9
Found = list[tuple[float, list[int]]]  # log weights and label sequences, likeliest first


class _Fork(NamedTuple):
    """The labels that may follow a prefix, most promising first."""

    prefix: "tuple[_Fork, int] | None"  # the fork before, and the label taken there
    position: int
    scores: np.ndarray  # (states,): log weight of the prefix followed by each state
    labels: np.ndarray
    bounds: np.ndarray


def search(scores: Row, log_total: float, n: int, max_candidates: int) -> Ranking:
    """The `n` likeliest that are found, in a row with at least one token."""
    with np.errstate(divide="ignore"):
        found, proven = _Search(scores).run(scores.start, n, max(n, max_candidates))
    weights, sequences = map(np.array, zip(*found, strict=True))
    return Ranking(sequences, weights - log_total, proven)


class _Search:
    def __init__(self, scores: Row) -> None:
        self.emissions, self.transitions = emissions, transitions = scores[:2]
        self.sizes, self.first = scores.sizes, np.concatenate([[0], np.cumsum(scores.sizes)])
        self.bound = np.empty_like(emissions)
        self.bound[-1] = scores.end
        for t in range(len(emissions) - 1, 0, -1):
            self.bound[t - 1] = self._by_label(transitions + emissions[t] + self.bound[t]).max(1)
        self.queue: list[tuple[float, int, _Fork, int]] = []
        self.ticket = itertools.count()

    def run(self, start: np.ndarray, n: int, budget: int) -> tuple[Found, bool]:
        self._offer(self._fork(None, 0, start), 0)
        found: Found = []
        for _ in range(budget):
            candidate = self._complete(*heapq.heappop(self.queue)[2:])
            bisect.insort(found, candidate, key=lambda one: -one[0])
            del found[n:]
            if not self.queue:
                return found, True
            last = found[-1][0]
            if len(found) == n and last >= -self.queue[0][0] - _ROUNDING - 1e-13 * abs(last):
                return found, True
        return found, False

    def _complete(self, fork: _Fork, choice: int) -> tuple[float, list[int]]:
        first = self.first
        while True:
            self._offer(fork, choice + 1)
            label = int(fork.labels[choice])
            if fork.position == len(self.emissions) - 1:
                break
            states = slice(first[label], first[label + 1])
            steps = fork.scores[states, None] + self.transitions[states]
            incoming = np.logaddexp.reduce(steps, axis=0)
            fork, choice = self._fork((fork, label), fork.position + 1, incoming), 0
        weight, labels = float(fork.bounds[choice]), [label]
        while fork.prefix is not None:
            fork, label = fork.prefix
            labels.append(label)
        return weight, labels[::-1]

    def _fork(self, prefix: tuple[_Fork, int] | None, position: int, incoming: np.ndarray) -> _Fork:
        scores = incoming + self.emissions[position]
        bounds = self._by_label(scores + self.bound[position])
        order = np.argsort(-bounds, kind="stable")
        return _Fork(prefix, position, scores, order, bounds[order])

    def _offer(self, fork: _Fork, choice: int) -> None:
        if choice < len(fork.bounds) and fork.bounds[choice] > -math.inf:
            heapq.heappush(self.queue, (-fork.bounds[choice], next(self.ticket), fork, choice))

    def _by_label(self, scores: np.ndarray) -> np.ndarray:
        """log-sum-exp over each label's states, along the last axis."""
        first = self.first[:-1]
        top = np.nan_to_num(np.maximum.reduceat(scores, first, axis=-1), neginf=0.0)
        shifted = np.exp(scores - np.repeat(top, self.sizes, axis=-1))
        return np.log(np.add.reduceat(shifted, first, axis=-1)) + top
