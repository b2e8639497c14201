"""Inference in plain torch, for any device.

The host waits for the device twice in a training step: to learn that the scores are ordinary
numbers, and to learn whether the rescaled sums can be trusted.
"""

import math
from functools import cached_property

import torch
from torch import Tensor

from elcrf_allennlp.crf.compact import CHUNK, Compact, finite_max
from elcrf_allennlp.crf.extremes import HUGE
from elcrf_allennlp.crf.log_space import LogPathSum, exact_run_probability
from elcrf_allennlp.crf.rescaled import RescaledPathSum
from elcrf_allennlp.crf.runs import Runs
from elcrf_allennlp.crf.scores import Scores, first_dead
from elcrf_allennlp.crf.structure import Structure

Sum = RescaledPathSum | LogPathSum


class TorchBackend:
    def __init__(self, scores: Scores, mask: Tensor, structure: Structure) -> None:
        self._scores, self._mask, self._structure = scores, mask, structure
        self._rows = Compact(mask)

    def values_are_ordinary(self) -> bool:
        parts = (self._scores.emissions.masked_fill(~self._mask[..., None], 0), *self._scores[1:])
        fine = [((part.abs() < HUGE) | (part == -math.inf)).all() for part in parts]
        return bool(torch.stack(fine).all())

    def _sums(self, *chains: Scores) -> list[Sum]:
        if not self._mask.numel():
            return [LogPathSum(scores, self._mask) for scores in chains]
        fast = [RescaledPathSum(scores, self._rows) for scores in chains]
        trusted = torch.stack([one.trusted for one in fast]).tolist()
        return [
            one if fine else LogPathSum(scores, self._mask)
            for one, fine, scores in zip(fast, trusted, chains, strict=True)
        ]

    @cached_property
    def all_paths(self) -> Sum:
        return self._sums(self._scores)[0]

    def fused(self, labels: Tensor) -> None:
        return None

    def paths_through(self, labels: Tensor) -> Sum:
        """An id out of range leaves its row with no path."""
        if labels.dtype != torch.bool:
            labels = labels.masked_fill(labels < 0, self._structure.num_labels)
        through = self._scores.through(labels, self._structure)
        if "all_paths" in vars(self):
            return self._sums(through)[0]
        self.all_paths, paths = self._sums(self._scores, through)
        return paths

    def state_marginals(self) -> Tensor:
        return self.all_paths.state_marginals().to(self._scores.emissions.dtype)

    def label_marginals(self) -> Tensor:
        states = self.state_marginals()
        labels = states.new_zeros((*states.shape[:2], self._structure.num_labels))
        return labels.index_add_(2, self._structure.label_index(states.device), states)

    def viterbi(self) -> tuple[Tensor, int]:
        """The best paths' labels, and the first row that has no path, or -1."""
        emissions, transitions, start, end = self._scores
        rows = self._rows
        table = rows.gather(emissions)
        last = start.new_zeros((len(table), len(start)))
        width = max(1, CHUNK // max(1, last.numel()))
        for t in range(rows.steps):
            incoming = start.expand_as(last)
            if t > 0:
                blocks = transitions.split(width, dim=1)
                incoming = torch.cat([(last[:, :, None] + block).amax(1) for block in blocks], 1)
            best = incoming + (table[:, t] - finite_max(incoming + table[:, t]))
            last = table[:, t] = torch.where(rows.live[:, t, None], best, last)
        top, final = (last + end).max(1)
        states, state = rows.lengths.new_zeros(rows.live.shape), final
        for t in reversed(range(rows.steps)):
            before = (table[:, t] + transitions.T[state]).argmax(1)
            state = states[:, t] = torch.where(rows.lengths <= t + 1, final, before)
        labels = rows.scatter(self._structure.label_index(states.device)[states], -1)
        return labels, first_dead(top.masked_fill(rows.lengths == 0, 0))

    def run_probability(self, runs: Runs) -> Tensor:
        paths, structure = self.all_paths, self._structure
        if isinstance(paths, RescaledPathSum):
            return paths.run_probability(runs, structure.label_index(self._mask.device))
        return exact_run_probability(self._scores, self._mask, structure, paths.log_total, runs)
