"""The sum over all paths on the CPU: the rescaled recursion, with its doubtful rows redone.

It is about 3 times as quick as `rescaled.py` on the same processor (`benchmarks/sums.py`).
"""

import numpy as np
import torch
from llvmlite import binding
from torch import Tensor

from elcrf_allennlp.crf.cpu import scaled_kernels as kernels
from elcrf_allennlp.crf.cpu import simd
from elcrf_allennlp.crf.cpu.batch import Batch, as_arrays
from elcrf_allennlp.crf.cpu.factors import LIMITS
from elcrf_allennlp.crf.cpu.listed import ListedPathSum
from elcrf_allennlp.crf.scores import Scores, first_dead

# Our one-thread product beats a call to torch's threaded one until a step has about this many
# multiplications for each thread, counting only those that the constraints leave.
_LIBRARY_FROM = 1_500_000
# On AMD processors torch's library leaves AVX-512 unused, so our thread is worth two of its own.
_LEAD = 2 if simd.WIDE and binding.get_host_cpu_name().startswith("znver") else 1


class ScaledPathSum:
    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        packing, factors = batch.packing, batch.factors
        size, dtype = len(packing.rows), factors.transitions.dtype
        width = simd.padded(batch.structure.num_states)
        block = np.empty((3, len(packing.tokens), width), dtype)
        edge = np.zeros((size, width), dtype)
        edge[:, : factors.start.shape[1]] = factors.start
        self.tables = tables = kernels.Tables(
            block[0], block[1], block[2], edge, np.zeros(size), np.zeros(size)
        )

        limits = LIMITS[dtype]
        if not factors.narrow:
            tables.risk[packing.lengths > 0] = np.inf
        elif self._library_is_faster():
            self._run_with_library_products()
        else:
            layouts = batch.structure.forward_panels, batch.structure.backward_panels
            kernels.both_passes(
                batch.emissions, factors.transitions, factors.end, packing, tables, *layouts, limits
            )
        step, start, end = factors.shifts
        shifts = (step * (packing.lengths - 1) + start + end) * (packing.lengths > 0)
        totals = np.empty(size)
        totals[packing.rows] = tables.log_total + shifts

        self.doubtful = ~(tables.risk <= limits.risk)  # by rank
        self._redone: ListedPathSum | None = None
        if self.doubtful.any():
            block[:, self.doubtful[self._rank_of_slot()]] = 0
            rows = packing.rows[self.doubtful]
            self._redone = ListedPathSum.of_rows(batch, rows)
            totals[rows] = self._redone.log_total.numpy()[rows]
        self.log_total = torch.from_numpy(totals)
        self.dead_row = first_dead(self.log_total)

    def _library_is_faster(self) -> bool:
        structure, threads = self._batch.structure, torch.get_num_threads()
        rows = max(4, len(self._batch.packing.rows))
        dense = rows * structure.num_states**2
        if dense < _LIBRARY_FROM * threads or threads == 1:
            return False
        kept = len(structure.forward_panels.sources) + len(structure.backward_panels.sources)
        lead = _LEAD if rows >= 8 else 1
        return rows * kept * simd.LANES / 2 / lead > dense / threads * 1.3

    def _run_with_library_products(self) -> None:
        batch, tables = self._batch, self.tables
        states, limits = batch.structure.num_states, LIMITS[tables.alpha.dtype]
        first = batch.packing.first.tolist()
        factors = torch.from_numpy(batch.factors.transitions)
        alpha, after, edge = (torch.from_numpy(table[:, :states]) for table in tables[1:4])
        tables.after[:, states:] = 0
        kernels.emission_factors(batch.emissions, batch.packing, tables, limits)
        for t in range(len(first) - 2):
            if t > 0:
                rows = slice(first[t - 1], first[t - 1] + first[t + 1] - first[t])
                torch.mm(alpha[rows], factors, out=after[rows])
            kernels.forward_step(batch.packing, tables, t, limits)
        for t in reversed(range(len(first) - 2)):
            count = first[t + 2] - first[t + 1]
            torch.mm(after[first[t] : first[t] + count], factors.T, out=edge[:count])
            kernels.backward_step(batch.factors.end, batch.packing, tables, t, limits)

    def _rank_of_slot(self) -> np.ndarray:
        first = self._batch.packing.first
        return np.arange(first[-1]) - np.repeat(first[:-1], np.diff(first))

    def add_gradients(self, weight: Tensor, into: Scores) -> None:
        packing, tables = self._batch.packing, self.tables
        if len(packing.tokens) == 0:
            return
        emissions, transitions, start, end = as_arrays(into)
        weights = weight.numpy().astype(np.float64)
        kernels.add_marginals(tables.gamma, packing, weights, emissions, start, end)
        alpha, scale = tables.alpha, weights[0]
        if (weights != scale).any():
            by_slot = weights[packing.rows][self._rank_of_slot()].astype(alpha.dtype)
            alpha, scale = alpha * by_slot[:, None], 1.0
        after = torch.from_numpy(tables.after)
        # With `out`, autocast leaves the product in full precision.
        products = after.new_empty((after.shape[1], after.shape[1]))
        torch.mm(torch.from_numpy(alpha).T, after, out=products)
        kernels.add_pairs(products.numpy(), self._batch.factors.transitions, scale, transitions)
        if self._redone is not None:
            self._redone.add_gradients(weight, into)

    def marginals(self, first_state: np.ndarray) -> np.ndarray:
        """State marginals, added up between the given boundaries, as (batch * time, groups)."""
        batch = self._batch
        found = np.zeros((len(batch.emissions), len(first_state) - 1), batch.emissions.dtype)
        kernels.add_by_label(self.tables.gamma, batch.packing.tokens, first_state, found)
        if self._redone is not None:
            found += np.add.reduceat(self._redone.state_marginals(), first_state[:-1], axis=1)
        return found
