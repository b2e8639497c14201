"""The rescaled forward-backward recursion, over a batch at once. With F = exp(A):

    sums_t  = alpha_t-1 F                  alpha_t   = sums_t * exp(emit_t), scaled to add up to 1
    after_t = gamma_t / sums_t             gamma_t-1 = alpha_t-1 * (F after_t)

gamma is the state marginal, and P(z_t-1 = i, z_t = j) = alpha_t-1(i) F[i, j] after_t(j).

Nothing possible is allowed to underflow: a weight that would is raised to a floor instead. That is
the exact recursion for a chain with a few higher emissions, whose Z exceeds ours by at most the
marginals of the raised entries. Their sum is a row's `risk`; unless it is negligible, the row is
redone by `listed.py`.
"""

from typing import NamedTuple

import numpy as np

from elcrf_allennlp.crf.cpu import panels, simd
from elcrf_allennlp.crf.cpu.compile import kernel, ordered_kernel
from elcrf_allennlp.crf.cpu.factors import Limits
from elcrf_allennlp.crf.cpu.packing import Packing, row_max
from elcrf_allennlp.crf.cpu.simd import LANES


class Tables(NamedTuple):
    gamma: np.ndarray  # (slots, padded states): exp(emit) until the backward pass reaches it
    alpha: np.ndarray  # (slots, padded states)
    after: np.ndarray  # (slots, padded states): sums_t, then after_t, in the slot of token t - 1
    edge: np.ndarray  # (batch, padded states): the start factors, then F after_t, by rank
    log_total: np.ndarray  # (batch,), by rank
    risk: np.ndarray  # (batch,), by rank


@ordered_kernel
def emission_factors(
    emissions: np.ndarray, packing: Packing, tables: Tables, limits: Limits
) -> None:
    """Fills gamma with exp(emit), each token's largest at 1, and its padding with 0."""
    factors, first, real = tables.gamma, packing.first, tables.gamma.dtype.type
    states, width = emissions.shape[1], factors.shape[1]
    for t in range(len(first) - 2):
        for slot in range(first[t], first[t + 1]):
            token = packing.tokens[slot]
            top = real(row_max(emissions, token))
            tables.log_total[slot - first[t]] += top
            top = top if top > -np.inf else real(0)
            simd.store(factors, slot, width - LANES, simd.full(factors, -np.inf))
            if states < LANES:
                for j in range(states):
                    factors[slot, j] = emissions[token, j] - top
                continue
            for j in range(0, width, LANES):
                left = min(j, states - LANES)  # the last vector overlaps the one before
                scores = simd.converted(simd.load(emissions, token, left), factors)
                simd.store(factors, slot, left, simd.minus(scores, simd.full(factors, top)))
    flat, lowest = factors.reshape(-1), real(limits.emission)
    for i in range(len(flat)):
        factor = simd.exp(flat[i] if flat[i] > lowest else lowest)
        flat[i] = factor if flat[i] > real(-np.inf) else real(0)


@kernel
def forward_step(packing: Packing, tables: Tables, t: int, limits: Limits) -> None:
    """alpha_t, given sums_t. The products are in float64, where none underflows."""
    factors, alpha, first, wide = tables.gamma, tables.alpha, packing.first, tables.log_total
    sums, top = (tables.edge, 0) if t == 0 else (tables.after, first[t - 1])
    zero, floor = simd.full(wide, 0.0), simd.full(wide, limits.alpha)
    for rank in range(first[t + 1] - first[t]):
        slot, lanes = first[t] + rank, zero
        for j in range(0, alpha.shape[1], LANES):
            incoming = simd.converted(simd.load(sums, top + rank, j), wide)
            own = simd.converted(simd.load(factors, slot, j), wide)
            lanes = simd.plus(lanes, simd.times(incoming, own))
        total = simd.total(lanes)
        wide[rank] += np.log(total)
        scale = simd.full(wide, 1.0 / total if total > 0 else 0.0)
        for j in range(0, alpha.shape[1], LANES):
            incoming = simd.converted(simd.load(sums, top + rank, j), wide)
            weight = simd.times(incoming, simd.converted(simd.load(factors, slot, j), wide))
            scaled = simd.times(weight, scale)
            raised = simd.if_above(weight, zero, simd.if_above(scaled, floor, scaled, floor), zero)
            simd.store(alpha, slot, j, simd.converted(raised, alpha))


@kernel
def backward_step(
    end: np.ndarray, packing: Packing, tables: Tables, t: int, limits: Limits
) -> None:
    """gamma_t and after_t, given F after_t+1."""
    gamma, alpha, after, edge, log_total, risks = tables
    first, real, width = packing.first, gamma.dtype.type, gamma.shape[1]
    zero, least = simd.full(gamma, 0.0), simd.full(gamma, limits.marginal)
    low_alpha = simd.full(gamma, limits.alpha)
    low_factor = simd.full(gamma, 1.01 * np.exp(limits.emission))
    for rank in range(first[t + 1] - first[t]):
        slot, ends = first[t] + rank, packing.lengths[rank] == t + 1
        if ends:
            for j in range(width):
                edge[rank, j] = end[0, j] if j < end.shape[1] else real(0)
                after[slot, j] = real(0)
        totals = at_risk = zero
        for j in range(0, width, LANES):
            here = simd.load(alpha, slot, j)
            weight = simd.times(here, simd.load(edge, rank, j))  # 0 * inf at a state out of reach
            weight = simd.if_above(here, zero, weight, zero)
            simd.store(edge, rank, j, weight)
            totals = simd.plus(totals, weight)
            if_raised = simd.if_above(simd.load(gamma, slot, j), low_factor, zero, weight)
            at_risk = simd.plus(at_risk, simd.if_above(here, low_alpha, if_raised, weight))
        total = simd.total(totals)
        if ends:
            log_total[rank] += np.log(np.float64(total))
        risks[rank] += simd.total(at_risk) / total if total > 0 else np.inf
        scale = simd.full(gamma, real(1) / total if total > 0 else real(0))
        for j in range(0, width, LANES):
            marginal = simd.times(simd.load(edge, rank, j), scale)
            marginal = simd.if_above(marginal, least, marginal, zero)
            simd.store(gamma, slot, j, marginal)
            if t > 0:
                before = first[t - 1] + rank
                ratio = simd.over(marginal, simd.load(after, before, j))
                simd.store(after, before, j, simd.if_above(marginal, zero, ratio, zero))


@kernel
def both_passes(
    emissions: np.ndarray,
    factors: np.ndarray,
    end: np.ndarray,
    packing: Packing,
    tables: Tables,
    forward: panels.PanelLayout,
    backward: panels.PanelLayout,
    limits: Limits,
) -> None:
    first = packing.first
    emission_factors(emissions, packing, tables, limits)
    values = panels.pack(factors, forward, False, 0.0)
    for t in range(len(first) - 2):
        if t > 0:
            top, count = first[t - 1], first[t + 1] - first[t]
            panels.multiply(tables.alpha, top, count, forward, values, tables.after, top, False)
        forward_step(packing, tables, t, limits)
    values = panels.pack(factors, backward, True, 0.0)
    for t in range(len(first) - 3, -1, -1):
        count = first[t + 2] - first[t + 1]
        panels.multiply(tables.after, first[t], count, backward, values, tables.edge, 0, False)
        backward_step(end, packing, tables, t, limits)


@kernel
def add_marginals(
    gamma: np.ndarray,
    packing: Packing,
    weight: np.ndarray,
    emissions: np.ndarray,
    start: np.ndarray,
    end: np.ndarray,
) -> None:
    """Adds each row's marginals, times its weight, to the gradients."""
    rows, lengths, first, tokens = packing
    for rank in range(first[1]):
        scale = gamma.dtype.type(weight[rows[rank]])
        for t in range(lengths[rank]):
            slot = first[t] + rank
            token = tokens[slot]
            for j in range(len(start)):
                emissions[token, j] += scale * gamma[slot, j]
        for j in range(len(start)):
            start[j] += scale * gamma[rank, j]
            end[j] += scale * gamma[first[lengths[rank] - 1] + rank, j]


@kernel
def add_pairs(products: np.ndarray, factors: np.ndarray, weight: float, into: np.ndarray) -> None:
    """into += weight * products * factors. A forbidden pair's product may have overflowed."""
    scale, zero = factors.dtype.type(weight), factors.dtype.type(0)
    for i in range(len(factors)):
        for j in range(len(factors)):
            pair = products[i, j] * factors[i, j]
            into[i, j] += scale * pair if factors[i, j] > zero else zero


@kernel
def add_by_label(
    gamma: np.ndarray, tokens: np.ndarray, first_state: np.ndarray, into: np.ndarray
) -> None:
    for slot in range(len(tokens)):
        state = np.uint32(0)
        for label in range(into.shape[1]):
            total = gamma.dtype.type(0)
            while state < first_state[label + 1]:
                total += gamma[slot, state]
                state += np.uint32(1)
            into[tokens[slot], label] += total


@kernel
def _is_paired(bounds: np.ndarray, run: int) -> bool:
    """Whether the next run is this one less its first token."""
    paired = run + 1 < len(bounds)
    for column in range(4):
        paired = paired and bounds[run + 1, column] == bounds[run, column] + (column == 1)
    return paired


@kernel
def _list_labels(inside: np.ndarray, kind: int, labels: np.ndarray) -> int:
    """Puts those of this kind at the start of `labels`, and gives their number."""
    kept = 0
    for label in range(inside.shape[1]):
        labels[kept] = label
        kept += inside[kind, label]
    return kept


@kernel
def run_probabilities(
    tables: Tables,
    factors: np.ndarray,
    first: np.ndarray,
    first_state: np.ndarray,
    bounds: np.ndarray,
    label_sets: tuple[np.ndarray, np.ndarray, np.ndarray],
    least: float,
) -> np.ndarray:
    """See `runs.py`; `bounds` holds ranks. Carries a run's probability back from its last token.

    States whose marginal is under `least` can't move the answer, and are passed over. If the next
    run is this one less its first token, it is answered on the way.
    """
    gamma, alpha, after = tables.gamma, tables.alpha, tables.after
    inside, opens, closes = label_sets
    labels = np.empty(inside.shape[1], np.uint32)
    states = np.empty((2, len(factors)), np.uint32)
    carried = np.empty((2, len(factors)), np.float64)
    found, run = np.zeros(len(bounds)), 0
    while run < len(bounds):
        rank, start, end, kind = bounds[run, 0], bounds[run, 1], bounds[run, 2], bounds[run, 3]
        paired = _is_paired(bounds, run)
        last_start, kept, later = start + paired, _list_labels(inside, kind, labels), 0
        for t in range(end - 1, start - 1, -1):
            slot, side, count = first[t] + rank, t % 2, 0
            for index in range(kept):
                label = labels[index]
                opening = opens[kind, label]
                if (t > last_start and opening) or (t < end - 1 and closes[kind, label]):
                    continue
                for i in range(first_state[label], first_state[label + 1]):
                    if gamma[slot, i] <= least:
                        continue
                    joint = np.float64(gamma[slot, i])  # P(z_t = i, and the run from t on)
                    if t < end - 1:
                        joint = np.float64(0)
                        for k in range(later):
                            joint += factors[i, states[1 - side, k]] * carried[1 - side, k]
                        joint *= alpha[slot, i]
                    if t <= last_start:
                        found[run + t - start] += joint
                    if t > start and joint > least and not opening:
                        states[side, count] = i
                        carried[side, count] = (
                            joint / gamma[slot, i] * after[first[t - 1] + rank, i]
                        )
                        count += 1
            later = count
            if count == 0:
                break
        run += 1 + paired
    return found
