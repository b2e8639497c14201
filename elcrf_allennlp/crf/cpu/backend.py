"""Picks the CPU kernel for each of a chain's questions."""

from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from elcrf_allennlp.crf.checks import check_labels
from elcrf_allennlp.crf.cpu import fused
from elcrf_allennlp.crf.cpu.batch import Batch
from elcrf_allennlp.crf.cpu.listed import ListedPathSum
from elcrf_allennlp.crf.cpu.packing import all_ordinary
from elcrf_allennlp.crf.cpu.scaled import ScaledPathSum
from elcrf_allennlp.crf.cpu.scaled_kernels import run_probabilities
from elcrf_allennlp.crf.cpu.viterbi import best_paths
from elcrf_allennlp.crf.extremes import HUGE
from elcrf_allennlp.crf.log_space import exact_run_probability
from elcrf_allennlp.crf.runs import Runs
from elcrf_allennlp.crf.scores import PathSum, Scores, Total
from elcrf_allennlp.crf.structure import Structure

_LISTED_COST = 25  # a listed pair of states costs about this many in a matrix product


class CpuBackend:
    def __init__(self, scores: Scores, mask: Tensor, structure: Structure) -> None:
        self._scores, self._mask, self._structure = scores, mask, structure
        self._batch = Batch(scores, mask, structure)

    def values_are_ordinary(self) -> bool:
        batch = self._batch
        return all_ordinary(batch.emissions, batch.packing.tokens, *batch.arrays[1:], HUGE)

    @cached_property
    def all_paths(self) -> ScaledPathSum:
        return ScaledPathSum(self._batch)

    def fused(self, labels: Tensor) -> Total | None:
        """log P(labels) at one go, where that is quicker and nothing is amiss."""
        batch = self._batch
        size = len(batch.packing.rows) * len(batch.start) ** 2
        if labels.dim() != 2 or size > fused.SMALL or not len(batch.packing.tokens):
            return None
        if "all_paths" in vars(self):
            return None
        return fused.log_prob(batch, labels.numpy().reshape(-1))

    def paths_through(self, labels: Tensor) -> PathSum:
        structure = self._structure
        check_labels(labels, self._mask, structure.num_labels)
        flat = labels.numpy().reshape(-1, *labels.shape[2:])
        if flat.ndim == 2:
            listed = flat[self._batch.packing.tokens] @ structure.sizes
            if _LISTED_COST * (listed**2).sum() > len(listed) * structure.num_states**2 > 0:
                scores = self._scores.through(labels, structure)
                return ScaledPathSum(Batch(scores, self._mask, structure))
        return ListedPathSum(self._batch, flat)

    def state_marginals(self) -> Tensor:
        return self._marginals(np.arange(self._structure.num_states + 1))

    def label_marginals(self) -> Tensor:
        return self._marginals(self._structure.first_state)

    def _marginals(self, first_state: np.ndarray) -> Tensor:
        found = self.all_paths.marginals(first_state)
        return torch.from_numpy(found.reshape(*self._batch.shape, found.shape[1]))

    def viterbi(self) -> tuple[Tensor, int]:
        """The best paths' labels, and the first row that has no path, or -1."""
        batch, structure = self._batch, self._structure
        labels, dead_row = best_paths(
            *batch.arrays, batch.packing, structure.forward_panels, structure.label_of_state
        )
        return torch.from_numpy(labels.reshape(batch.shape)), dead_row

    def run_probability(self, runs: Runs) -> Tensor:
        batch, paths = self._batch, self.all_paths
        bounds = runs.bounds.numpy().copy()
        bounds[:, 0] = np.argsort(batch.packing.rows)[bounds[:, 0]]
        found = torch.from_numpy(
            run_probabilities(
                paths.tables,
                batch.factors.transitions,
                batch.packing.first,
                self._structure.first_state,
                bounds,
                (runs.inside.numpy(), runs.opens.numpy(), runs.closes.numpy()),
                1e-10 if batch.emissions.dtype == np.float32 else 1e-20,
            )
        )
        doubtful = torch.from_numpy(paths.doubtful[bounds[:, 0]])
        if doubtful.any():
            redone = runs._replace(bounds=runs.bounds[doubtful])
            found[doubtful] = exact_run_probability(
                self._scores, self._mask, self._structure, paths.log_total, redone
            )
        return found
