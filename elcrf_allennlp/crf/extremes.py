"""Scores so large, such as a mask of `finfo.min`, that they would swallow the others in a sum."""

import math

import torch
from torch import Tensor

from elcrf_allennlp.crf.compact import Compact, finite_max, widest_float
from elcrf_allennlp.crf.scores import Scores

HUGE = 1e8


def rebased(scores: Scores, mask: Tensor) -> tuple[Scores, Tensor]:
    """The same distribution in wide floats, and the (batch, time) constants taken out of it.

    Each token's best emission on any path becomes 0. So a huge score vanishes if every path pays
    it there, whether the token is masked throughout or the constraints leave no choice.
    """
    rows, wide = Compact(mask), widest_float(mask.device)
    emissions = rows.gather(scores.emissions).to(wide)
    emissions = emissions.masked_fill(~_on_some_path(emissions, scores, rows), -math.inf)
    offsets = finite_max(emissions)
    limit = torch.finfo(wide).max / 1e6  # so that no sum along a path overflows
    given = (rows.scatter(emissions), *(part.to(wide) for part in scores[1:]))
    lowered = (rows.scatter(emissions - offsets), *given[1:])
    bounded = (
        part.clamp(-limit, limit).masked_fill(before == -math.inf, -math.inf).contiguous()
        for part, before in zip(lowered, given, strict=True)
    )
    return Scores(*bounded), offsets[..., 0]


def _on_some_path(emissions: Tensor, scores: Scores, rows: Compact) -> Tensor:
    step, start, end = ((part > -math.inf).float() for part in scores[1:])
    alive = (emissions > -math.inf).float()
    for t in range(rows.steps):
        alive[:, t] *= (alive[:, t - 1] @ step if t else start) > 0
    ahead = end
    for t in reversed(range(rows.steps)):
        alive[:, t] *= torch.where(rows.lengths[:, None] == t + 1, end, ahead) > 0
        ahead = (alive[:, t] @ step.T).float()
    return (alive > 0) & rows.live[..., None]


def saturated(values: Tensor, dtype: torch.dtype, offsets: Tensor | float = 0.0) -> Tensor:
    """values + offsets, held within the range of `dtype`, with the gradient of `values`."""
    limits = torch.finfo(dtype)
    held = (values.detach() + offsets).clamp(limits.min, limits.max)
    return (held + (values - values.detach())).to(dtype)
