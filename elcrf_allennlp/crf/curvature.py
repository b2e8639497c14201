"""Gradients of marginals and of the entropy, in plain torch. Both are products with the Hessian of
log Z, which is the covariance of how often each score is paid:

    the gradient of <v, marginals>  =  H v          the gradient of the entropy  =  -H scores

They are worked out only when a loss asks, so plain inference pays nothing for them.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from elcrf_allennlp.crf.compact import Compact, finite_max, widest_float
from elcrf_allennlp.crf.scores import Scores

_NEVER = -1e30  # stands for -inf, whose derivatives are NaN
_AGREEING = 1e-5  # two values of log Z, as a share of their size


def hessian_product(
    values: Scores, mask: Tensor, log_total: Tensor, weight: Tensor, direction: Scores
) -> Scores:
    """Summed over the rows, each times its `weight`. `log_total` is their exact log Z."""
    if not bool(mask.any()):
        return Scores(*map(torch.zeros_like, values))
    wide, rows = widest_float(mask.device), Compact(mask)
    with torch.enable_grad():
        leaves = Scores(*(p.to(wide).nan_to_num(neginf=_NEVER).requires_grad_() for p in values))
        total = _log_total(leaves, rows, _by_product)
        if not torch.allclose(total, log_total.to(wide), _AGREEING, _AGREEING):  # it underflowed
            total = _log_total(leaves, rows, _in_log_space)
        slopes = torch.autograd.grad(total, leaves, weight.to(wide), create_graph=True)
        along = [(slope * part).sum() for slope, part in zip(slopes, direction, strict=True)]
        return Scores(*torch.autograd.grad(torch.stack(along).sum(), leaves))


def _by_product(transitions: Tensor) -> Callable[[Tensor], Tensor]:
    shift = finite_max(transitions.detach().flatten())
    factors, least = (transitions - shift).exp(), torch.finfo(transitions.dtype).tiny ** 0.3

    def step(alpha: Tensor) -> Tensor:
        top = alpha.detach().amax(1, keepdim=True)
        sums = (alpha - top).exp() @ factors
        return torch.where(sums > least, sums.clamp(min=least).log() + top + shift, sums + _NEVER)

    return step


def _in_log_space(transitions: Tensor) -> Callable[[Tensor], Tensor]:
    return lambda alpha: (alpha[:, :, None] + transitions).logsumexp(1)


def _log_total(scores: Scores, rows: Compact, stepper: Callable[[Tensor], Any]) -> Tensor:
    emissions, step = rows.gather(scores.emissions).unbind(1), stepper(scores.transitions)
    alpha = scores.start + emissions[0] + 0 * scores.transitions[0, 0]  # a lone token pays none
    for t in range(1, rows.steps):
        alpha = torch.where(rows.live[:, t, None], step(alpha) + emissions[t], alpha)
    return (alpha + scores.end).logsumexp(1).masked_fill(rows.lengths == 0, 0)
