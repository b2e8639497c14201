"""A chain's scores, and the bridge from hand-written gradients to autograd."""

import math
from typing import Any, NamedTuple, Protocol

import torch
from torch import Tensor

from elcrf_allennlp.crf.structure import Structure
from elcrf_allennlp.engine.chain.rows import Row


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
        emissions, transitions, start, end = (p.detach().cpu().double().numpy() for p in parts)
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


class Total(Protocol):
    @property
    def value(self) -> Tensor:
        """(batch,), in a tensor of its own."""

    def gradients(self, weight: Tensor) -> Scores:
        """Of `(weight * value).sum()`."""


class Difference(NamedTuple):
    """The log of one sum over paths, perhaps less that of another.

    They are subtracted before they are rounded, so a small log-probability survives the huge totals
    of a long sequence.
    """

    like: Scores  # the shapes and the dtype of its gradients
    paths: PathSum
    less: PathSum | None = None

    @property
    def value(self) -> Tensor:
        total = self.paths.log_total
        return total.clone() if self.less is None else total - self.less.log_total

    def gradients(self, weight: Tensor) -> Scores:
        found = Scores(*[part.new_zeros(part.shape) for part in self.like])
        if self.less is not None:
            self.less.add_gradients(-weight, found)
        self.paths.add_gradients(weight, found)
        return found


def first_dead(log_total: Tensor) -> int:
    totals = log_total.tolist()
    return totals.index(-math.inf) if -math.inf in totals else -1


def differentiable(total: Total, scores: Scores) -> Tensor:
    """Its value, with first derivatives with respect to the scores."""
    return _Total.apply(total, *scores)


class _Total(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, total: Total, *scores: Tensor) -> Tensor:
        ctx.total = total
        ctx.save_for_backward(*scores)  # so that autograd notices an in-place change
        return total.value.to(scores[0].dtype)

    @staticmethod
    def backward(ctx: Any, weight: Tensor) -> tuple[Tensor | None, ...]:
        scores, gradients = ctx.saved_tensors, ctx.total.gradients(weight.detach())
        if torch.is_grad_enabled():  # under create_graph
            return (None, *_Final.apply(gradients, weight, *scores))
        return (None, *gradients)


class _Final(torch.autograd.Function):
    """Ties gradients to what they depend on, so that differentiating them can't pass unnoticed."""

    @staticmethod
    def forward(ctx: Any, gradients: Scores, *inputs: Tensor) -> tuple[Tensor, ...]:
        return tuple(gradients)

    @staticmethod
    def backward(ctx: Any, *outer: Tensor) -> None:
        raise NotImplementedError("a chain has first derivatives only, not a gradient's gradient")
