"""The sum over paths through a list of states at each token, a row at a time, in float64.

It is the gold pass, which lists only the gold labels' states, and the fallback for rows that the
rescaled recursion can't vouch for. The forward table is in log space:

    into_t(j)  = log sum over listed i of exp(alpha_t-1(i)) F[i, j]
    alpha_t(j) = into_t(j) + emit_t(j), shifted so that the largest is 0

A sum small enough to have lost terms to underflow is redone as a log-sum-exp, so every entry is
exact for any finite scores.

It is about 4 times as quick for the gold pass as `scaled.py` (`benchmarks/sums.py`).
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from elcrf_allennlp.crf.cpu.batch import Batch, as_arrays
from elcrf_allennlp.crf.cpu.compile import kernel, ordered_kernel
from elcrf_allennlp.crf.cpu.packing import Packing
from elcrf_allennlp.crf.scores import Scores, first_dead

_SAFE = 1e-80  # F drops what is under 1e-100 (`Limits.spread`), which can't show in such a sum
Arrays = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]


class Lists(NamedTuple):
    first: np.ndarray  # (slots + 1,): where each slot's entries begin
    states: np.ndarray  # (entries,)
    alpha: np.ndarray  # (entries,)
    sums: np.ndarray  # (entries,): exp(into), or 0 where it was redone


class ListedPathSum:
    def __init__(self, batch: Batch, labels: np.ndarray) -> None:
        """`labels` is (batch * time,) ids or (batch * time, labels) booleans."""
        self._batch = batch
        lister = list_ids if labels.ndim == 1 else _list_sets
        first, states = lister(labels, batch.packing.tokens, batch.structure.first_state)
        self._lists = Lists(first, states, np.empty(len(states)), np.empty(len(states)))
        factors = batch.factors
        self.log_total = torch.from_numpy(
            forward(
                batch.arrays, factors.transitions, factors.shifts[0], batch.packing, self._lists
            )
        )
        self.dead_row = first_dead(self.log_total)

    @classmethod
    def of_rows(cls, batch: Batch, rows: np.ndarray) -> "ListedPathSum":
        """All paths of these rows, and none of the others."""
        labels = np.zeros((*batch.shape, batch.structure.num_labels), bool)
        labels[rows] = True
        return cls(batch, labels.reshape(-1, labels.shape[2]))

    def add_gradients(self, weight: Tensor, into: Scores) -> None:
        self._add(weight.numpy().astype(np.float64), as_arrays(into))

    def state_marginals(self) -> np.ndarray:
        emissions, transitions, start, end = (np.zeros_like(part) for part in self._batch.arrays)
        self._add(np.ones(self._batch.shape[0]), (emissions, transitions, start, end))
        return emissions

    def _add(self, weight: np.ndarray, into: Arrays) -> None:
        batch = self._batch
        backward(batch.arrays, batch.factors.transitions, batch.packing, self._lists, weight, into)


@kernel
def list_ids(
    labels: np.ndarray, tokens: np.ndarray, first_state: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    first = np.zeros(len(tokens) + 1, np.int64)
    for slot in range(len(tokens)):
        label = labels[tokens[slot]]
        first[slot + 1] = first[slot] + first_state[label + 1] - first_state[label]
    states = np.empty(first[-1], np.uint32)
    for slot in range(len(tokens)):
        for k in range(first[slot + 1] - first[slot]):
            states[first[slot] + k] = first_state[labels[tokens[slot]]] + k
    return first, states


@kernel
def _list_sets(
    labels: np.ndarray, tokens: np.ndarray, first_state: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    first = np.zeros(len(tokens) + 1, np.int64)
    states = np.empty(len(tokens) * first_state[-1], np.uint32)
    count = 0
    for slot in range(len(tokens)):
        for label in range(labels.shape[1]):
            if labels[tokens[slot], label]:
                for state in range(first_state[label], first_state[label + 1]):
                    states[count] = state
                    count += 1
        first[slot + 1] = count
    return first, states[:count]


@ordered_kernel
def _normalised(
    lists: Lists, slot: int, scores: np.ndarray, column: int, shares: np.ndarray
) -> float:
    """Normalises alpha(i) + scores[i, column] over a slot's list, and returns its log-sum-exp."""
    low, count = lists.first[slot], lists.first[slot + 1] - lists.first[slot]
    top, total = -np.inf, 0.0
    for k in range(count):
        shares[k] = lists.alpha[low + k] + scores[lists.states[low + k], column]
        top = max(top, shares[k])
    if top == -np.inf:
        return top
    for k in range(count):
        shares[k] = np.exp(shares[k] - top) if shares[k] - top > -700 else 0.0
        total += shares[k]
    for k in range(count):
        shares[k] /= total
    return top + np.log(total)


@ordered_kernel
def _sum_into(lists: Lists, before: int, slot: int, factors: np.ndarray) -> None:
    first, states, alpha, sums = lists
    low, high = np.uint64(first[slot]), np.uint64(first[slot + 1])
    for q in range(low, high):
        sums[q] = 0.0
    for p in range(first[before], first[before + 1]):
        if alpha[p] > -250:
            i, weight = states[p], np.exp(alpha[p])
            for q in range(low, high):
                sums[q] += weight * factors[i, states[q]]


@ordered_kernel
def forward(
    scores: Arrays, factors: np.ndarray, shift: float, packing: Packing, lists: Lists
) -> np.ndarray:
    emissions, transitions, start, end = scores
    first, states, alpha, sums = lists
    end_column = end.reshape(-1, 1)
    shares = np.empty(len(start))
    totals = np.zeros(len(packing.rows))
    for rank in range(packing.first[1]):
        total, before = 0.0, -1
        for t in range(packing.lengths[rank]):
            slot = packing.first[t] + rank
            low, high = np.uint64(first[slot]), np.uint64(first[slot + 1])
            token = packing.tokens[slot]
            single = t > 0 and first[before + 1] - first[before] == 1
            if t > 0 and not single:
                _sum_into(lists, before, slot, factors)
            top = -np.inf
            for q in range(low, high):
                if t == 0:
                    into = np.float64(start[states[q]])
                elif single:
                    into = np.float64(transitions[states[first[before]], states[q]])
                elif sums[q] > _SAFE:
                    into = np.log(sums[q]) + shift
                else:
                    into, sums[q] = _normalised(lists, before, transitions, states[q], shares), 0.0
                alpha[q] = into + emissions[token, states[q]]
                top = max(top, alpha[q])
            total += top
            if top == -np.inf:
                break
            for q in range(low, high):
                alpha[q] -= top
            before = slot
        if total > -np.inf:
            total += _normalised(lists, before, end_column, np.uint32(0), shares)
        totals[packing.rows[rank]] = total
    return totals


@kernel
def backward(
    scores: Arrays,
    factors: np.ndarray,
    packing: Packing,
    lists: Lists,
    weight: np.ndarray,
    into: Arrays,
) -> None:
    """Carries each row's weighted marginals back with P(z_t-1 | z_t), adding them as it goes."""
    _, transitions, start, end = scores
    d_emissions, d_transitions, d_start, d_end = into
    first, states = lists.first, lists.states
    end_column = end.reshape(-1, 1)
    here = np.empty(len(start))
    scratch = here, np.empty(len(start)), np.empty(len(start))
    for rank in range(packing.first[1]):
        slot = packing.first[packing.lengths[rank] - 1] + rank
        if first[slot] == first[slot + 1]:
            continue
        _normalised(lists, slot, end_column, np.uint32(0), here)
        for k in range(first[slot + 1] - first[slot]):
            here[k] *= weight[packing.rows[rank]]
            d_end[states[first[slot] + k]] += here[k]
        for t in range(packing.lengths[rank] - 1, -1, -1):
            slot = packing.first[t] + rank
            low, count, token = first[slot], first[slot + 1] - first[slot], packing.tokens[slot]
            for k in range(count):
                d_emissions[token, states[low + k]] += here[k]
            if t == 0:
                for k in range(count):
                    d_start[states[low + k]] += here[k]
                break
            before = packing.first[t - 1] + rank
            sources, size = first[before], first[before + 1] - first[before]
            if size == 1:
                total = 0.0
                for k in range(count):
                    d_transitions[states[sources], states[low + k]] += here[k]
                    total += here[k]
                here[0] = total
                continue
            _step_back(lists, before, slot, transitions, factors, scratch, d_transitions)


@kernel
def _step_back(
    lists: Lists,
    before: int,
    slot: int,
    transitions: np.ndarray,
    factors: np.ndarray,
    scratch: tuple[np.ndarray, np.ndarray, np.ndarray],
    d_transitions: np.ndarray,
) -> None:
    """Turns the marginals `here` into those of the slot before, and adds those of each pair."""
    first, states, alpha, sums = lists
    here, earlier, shares = scratch
    low, count = first[slot], first[slot + 1] - first[slot]
    sources, size = first[before], first[before + 1] - first[before]
    for p in range(size):
        earlier[p] = 0.0
    for k in range(count):
        if sums[low + k] > 0:
            here[k] /= sums[low + k]
        elif here[k] != 0:
            _normalised(lists, before, transitions, states[low + k], shares)
            for p in range(size):
                d_transitions[states[sources + p], states[low + k]] += here[k] * shares[p]
                earlier[p] += here[k] * shares[p]
            here[k] = 0.0
    for p in range(size):
        if alpha[sources + p] > -250:
            i, source, total = states[sources + p], np.exp(alpha[sources + p]), 0.0
            for k in range(count):
                j = states[np.uint64(low + k)]
                pair = source * factors[i, j] * here[k]
                d_transitions[i, j] += pair
                total += pair
            earlier[p] += total
    for p in range(size):
        here[p] = earlier[p]
