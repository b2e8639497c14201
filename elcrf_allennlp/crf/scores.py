"""A chain's scores, and what a sum over its paths gives."""

import math
from typing import NamedTuple, Protocol

import numpy as np
import torch
from torch import Tensor

from elcrf_allennlp.crf.autograd import Gradients
from elcrf_allennlp.crf.structure import Structure
from elcrf_allennlp.engine.chain.rows import Row


def as_numpy(tensor: Tensor) -> np.ndarray:
    return tensor.detach().cpu().numpy()


class Scores(NamedTuple):
    """Log-potentials of one dtype on one device; -inf is impossible."""

    emissions: Tensor  # (batch, time, states)
    transitions: Tensor  # (from state, to state)
    start: Tensor  # (states,)
    end: Tensor  # (states,)

    def detached(self) -> "Scores":
        return Scores(*[part.detach().contiguous() for part in self])

    def within(self, structure: Structure) -> "Scores":
        """With what the constraints forbid made impossible."""
        if not structure.constrained:
            return self
        penalties = structure.penalties(self.start.device)
        return Scores(self.emissions, *map(torch.add, self[1:], penalties))

    def row(self, row: int, mask: Tensor, structure: Structure) -> Row:
        parts = (self.emissions[row][mask[row]], *self[1:])
        emissions, transitions, start, end = (np.asarray(as_numpy(p), float) for p in parts)
        return Row(emissions, transitions, start, end, structure.sizes)

    def through(self, labels: Tensor, structure: Structure) -> "Scores":
        """Makes impossible every state outside `labels`: ids (-1 for any) or label sets."""
        label = structure.label_index(labels.device)
        if labels.dtype == torch.bool:
            kept = labels.index_select(2, label)
        else:
            kept = (labels[..., None] == label) | (labels[..., None] < 0)
        return self._replace(emissions=self.emissions.masked_fill(~kept, -math.inf))


class PathSum(Protocol):
    """The sum of exp(score) over some set of state paths, for each row."""

    @property
    def log_total(self) -> Tensor:
        """(batch,), in the widest float that the device has; 0 for an empty row."""

    @property
    def dead_row(self) -> int:
        """The first row that has no path, or -1."""

    def add_gradients(self, weight: Tensor, into: Scores) -> None:
        """Adds the gradient of `(weight * log_total).sum()`: the expected count of each score."""


class Total(NamedTuple):
    value: Tensor  # (batch,), in a tensor of its own
    gradients: Gradients  # of `(weight * value).sum()`, for each part of the scores


def difference(like: Scores, paths: PathSum, less: PathSum | None = None) -> Total:
    """The log of one sum over paths, perhaps less that of another.

    They are subtracted before they are rounded, so a small log-probability survives the huge totals
    of a long sequence. `like` has the shapes and the dtype of the gradients.
    """

    def gradients(weight: Tensor) -> Scores:
        found = Scores(*[part.new_zeros(part.shape) for part in like])
        if less is not None:
            less.add_gradients(-weight, found)
        paths.add_gradients(weight, found)
        return found

    total = paths.log_total
    return Total(total.clone() if less is None else total - less.log_total, gradients)


def first_dead(log_total: Tensor) -> int:
    totals = log_total.tolist()
    return totals.index(-math.inf) if -math.inf in totals else -1
