"""log P(labels) of a small chain in one compiled call, and its gradient in one more.

They run the kernels of `scaled_kernels.py` and `listed.py`. At this size the Python between those
kernels took longer than they did. Anything unusual is left to the general path.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from elcrf_allennlp.crf.cpu import listed, scaled_kernels, simd
from elcrf_allennlp.crf.cpu.batch import Batch
from elcrf_allennlp.crf.cpu.compile import kernel
from elcrf_allennlp.crf.cpu.factors import LIMITS, Limits, exponentiated
from elcrf_allennlp.crf.cpu.packing import Packing
from elcrf_allennlp.crf.cpu.panels import PanelLayout
from elcrf_allennlp.crf.scores import Scores, Total

SMALL = 300_000  # rows times states squared; above it, torch's product for the pairs is quicker


def log_prob(batch: Batch, labels: np.ndarray) -> Total | None:
    """The labels' paths less all paths; or None if anything is amiss."""
    structure, limits = batch.structure, LIMITS[batch.emissions.dtype]
    layouts = structure.forward_panels, structure.backward_panels
    holds, totals, kept = _log_prob(
        batch.arrays, batch.packing, labels, structure.first_state, *layouts, limits
    )

    def gradients(weight: Tensor) -> Scores:
        into = tuple([np.zeros(part.shape, part.dtype) for part in batch.arrays])
        _add_gradients(batch.arrays, batch.packing, kept, weight.numpy().astype(np.float64), into)
        return Scores(*map(torch.from_numpy, (into[0].reshape(*batch.shape, -1), *into[1:])))

    return Total(torch.from_numpy(totals), gradients) if holds else None


@kernel
def _log_prob(
    scores: listed.Arrays,
    packing: Packing,
    labels: np.ndarray,
    first_state: np.ndarray,
    forward: PanelLayout,
    backward: PanelLayout,
    limits: Limits,
) -> Any:
    emissions, transitions, start, end = scores
    factors, shift, narrow = exponentiated(transitions, limits.spread)
    opening, start_shift, narrow_start = exponentiated(start.reshape(1, -1), limits.spread)
    closing, end_shift, narrow_end = exponentiated(end.reshape(1, -1), limits.spread)
    holds = narrow and narrow_start and narrow_end
    for token in packing.tokens:
        holds = holds and 0 <= labels[token] < len(first_state) - 1
    tokens = packing.tokens if holds else packing.tokens[:0]

    size, width = len(packing.rows), len(forward.columns)
    block = np.empty((3, len(tokens), width), emissions.dtype)
    edge = np.zeros((size, width), emissions.dtype)
    tables = scaled_kernels.Tables(
        block[0], block[1], block[2], edge, np.zeros(size), np.zeros(size)
    )
    first, states = listed.list_ids(labels, tokens, first_state)
    lists = listed.Lists(first, states, np.empty(len(states)), np.empty(len(states)))
    found = np.empty(size, emissions.dtype)
    if holds:
        for rank in range(size):
            for j in range(len(start)):
                edge[rank, j] = opening[0, j]
        scaled_kernels.both_passes(
            emissions, factors, closing, packing, tables, forward, backward, limits
        )
        gold = listed.forward(scores, factors, shift, packing, lists)
        for rank in range(size):
            row, length = packing.rows[rank], packing.lengths[rank]
            shifts = shift * (length - 1) + start_shift + end_shift if length else 0.0
            found[row] = gold[row] - (tables.log_total[rank] + shifts)
            holds = holds and tables.risk[rank] <= limits.risk and gold[row] > -np.inf
    return holds, found, (block, factors, first, states, lists.alpha, lists.sums)


@kernel
def _add_gradients(
    scores: listed.Arrays, packing: Packing, kept: Any, weight: np.ndarray, into: listed.Arrays
) -> None:
    block, factors, first, states, alpha, sums = kept
    scaled_kernels.add_marginals(block[0], packing, -weight, into[0], into[2], into[3])
    weighted, scale = block[1], weight[0]
    if (weight != scale).any():
        weighted, scale = np.empty_like(weighted), 1.0
        for t in range(len(packing.first) - 1):
            for slot in range(packing.first[t], packing.first[t + 1]):
                own = weighted.dtype.type(weight[packing.rows[slot - packing.first[t]]])
                for j in range(weighted.shape[1]):
                    weighted[slot, j] = own * block[1, slot, j]
    products = _transposed_product(weighted, block[2], len(factors))
    scaled_kernels.add_pairs(products, factors, -scale, into[1])
    listed.backward(
        scores, factors, packing, listed.Lists(first, states, alpha, sums), weight, into
    )


@kernel
def _transposed_product(left: np.ndarray, right: np.ndarray, rows: int) -> np.ndarray:
    """The first `rows` rows of left.T @ right, four at a time. Both are padded to whole vectors."""
    out = np.empty((left.shape[1], right.shape[1]), left.dtype)
    for column in range(0, right.shape[1], simd.LANES):
        for i in range(0, rows, 4):
            a: Any = simd.full(left, 0.0)
            b = c = d = a
            for slot in range(len(left)):
                entries = simd.load(right, slot, column)
                a = simd.sum_product(a, left[slot, np.uint64(i)], entries)
                b = simd.sum_product(b, left[slot, np.uint64(i + 1)], entries)
                c = simd.sum_product(c, left[slot, np.uint64(i + 2)], entries)
                d = simd.sum_product(d, left[slot, np.uint64(i + 3)], entries)
            for offset, total in enumerate((a, b, c, d)):
                simd.store(out, i + offset, column, total)
    return out
