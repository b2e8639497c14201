"""Span probabilities, from the probabilities of unbroken runs.

Let R(s, e) be the probability that tokens s to e - 1 all lie in one span of a given kind, which
may reach further. The span has exactly these boundaries with probability

    R(s, e) - R(s - 1, e) - R(s, e + 1) + R(s - 1, e + 1).

That holds for IOB, IOBES and bare labels, at any level of nesting, with or without constraints.
"""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from elcrf_allennlp.engine.chain.rows import ChainError


class Runs(NamedTuple):
    bounds: Tensor  # (runs, 4): row, start, end (counting real tokens only) and kind
    inside: Tensor  # (kinds, labels)
    opens: Tensor  # (kinds, labels): may stand only at the start of a run
    closes: Tensor  # (kinds, labels): may stand only at its end

    @classmethod
    def checked(
        cls,
        spans: Tensor,
        inside: Tensor,
        opens: Tensor | None,
        closes: Tensor | None,
        mask: Tensor,
        num_labels: int,
    ) -> "Runs":
        if spans.dim() != 2 or spans.shape[1] != 3 or spans.is_floating_point():
            raise ChainError(f"spans must be (spans, 3) integers; got {tuple(spans.shape)}")
        sets = []
        for name, given in (("inside", inside), ("opens", opens), ("closes", closes)):
            given = torch.zeros_like(inside) if given is None else given
            if given.dtype != torch.bool or given.shape != (len(spans), num_labels):
                raise ChainError(
                    f"{name} must be {(len(spans), num_labels)} booleans; "
                    f"got {tuple(given.shape)} {given.dtype}"
                )
            sets.append(given.to(mask.device).contiguous())
        row, start, end = spans.to(mask.device, torch.long).unbind(1)
        fits = (
            (row >= 0) & (row < len(mask)) & (start >= 0) & (start < end) & (end <= mask.shape[1])
        )
        if bool(fits.all()):
            fits = mask[row, start] & mask[row, end - 1]
        if not bool(fits.all()):
            span = spans[int((~fits).nonzero()[0])].tolist()
            raise ChainError(f"span {span} does not start and end on real tokens of a row")
        seen = mask.cumsum(1)
        kind = torch.arange(len(spans), device=mask.device)
        return cls(torch.stack([row, seen[row, start] - 1, seen[row, end - 1], kind], 1), *sets)


def span_probability(runs: Runs, mask: Tensor, of_runs: Callable[[Runs], Tensor]) -> Tensor:
    widen = runs.bounds.new_tensor([[0, -1, 0, 0], [0, 0, 0, 0], [0, -1, 1, 0], [0, 0, 1, 0]])
    bounds = runs.bounds[:, None] + widen  # (spans, 4, 4), in the order that the CPU kernel likes
    fits = (bounds[..., 1] >= 0) & (bounds[..., 2] <= mask.sum(1)[bounds[..., 0]])
    found = of_runs(runs._replace(bounds=bounds[fits]))
    terms = found.new_zeros(fits.shape)
    terms[fits] = found
    return (terms[:, 1] - terms[:, 0] - terms[:, 3] + terms[:, 2]).clamp(0, 1)
