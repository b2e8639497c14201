"""The rescaled forward-backward recursion in plain torch, in the scores' own precision.

With F = exp(A) and E_t = exp(emit_t), each shifted so that its largest entry is 1:

    alpha_t = (alpha_t-1 F) * W_t        W_t = E_t / c_t, where c_t makes alpha_t add up to 1
    beta_t-1 = F (W_t * beta_t)          P(z_t) = alpha_t * beta_t

Underflow takes less than `loss` / c_t from an entry of alpha_t, and so at most that times the
entry's beta from Z. A second backward table, which adds `loss` at each step, bounds beta from
above. The sums are `trusted` if all that could have been lost is negligible.

It is about 4 times as quick as `log_space.py` (`benchmarks/sums.py`).
"""

import math
from contextlib import AbstractContextManager, nullcontext

import torch
from torch import Tensor

from elcrf_allennlp.crf.compact import CHUNK, Compact, finite_max, widest_float
from elcrf_allennlp.crf.runs import Runs
from elcrf_allennlp.crf.scores import Scores

_LOSS_AND_RISK = {torch.float32: (1e-32, 1e-8), torch.float64: (1e-300, 1e-17)}


def full_precision(device: torch.device) -> AbstractContextManager[object]:
    return nullcontext() if device.type == "mps" else torch.autocast(device.type, enabled=False)


def _factors(scores: Tensor, shift: Tensor) -> Tensor:
    """What is possible stays above 0."""
    tiny = torch.finfo(scores.dtype).tiny
    return (scores - shift).exp_().clamp_(min=tiny).masked_fill_(scores == -math.inf, 0)


class RescaledPathSum:
    dead_row = -1  # a row with no path is never trusted

    def __init__(self, scores: Scores, rows: Compact) -> None:
        self._rows, wide = rows, widest_float(rows.mask.device)
        emissions = rows.gather(scores.emissions).transpose(0, 1).contiguous()  # time comes first
        tops = finite_max(emissions)
        shifts = [finite_max(part.flatten()) for part in scores[1:]]
        self._factors, start, end = map(_factors, scores[1:], shifts)
        self._weights = _factors(emissions, tops)
        steps = torch.arange(rows.steps, device=rows.mask.device)[:, None, None]
        self._last, past = steps == rows.lengths[:, None] - 1, steps >= rows.lengths[:, None]
        with full_precision(rows.mask.device):
            self._alpha, scales = self._forward(start)
            self._alpha.masked_fill_(past, 0)
            self._weights.div_(scales.masked_fill_(past, 1)).masked_fill_(past, 0)
            closing = ((self._alpha * self._last).sum(0) @ end)[:, None]
            closing = closing.masked_fill(rows.lengths[:, None] == 0, 1)
            loss, risk = _LOSS_AND_RISK[emissions.dtype]
            lost = (loss / scales.clamp(max=1)).masked_fill_(past, 0)
            self._beta, bound = self._backward(self._last * (end / closing), lost)
        at_stake = (lost * bound * (self._weights > 0)).sum((0, 2)) + loss / closing[:, 0]
        self.trusted = (at_stake + lost.sum((0, 2)) <= risk).all()

        step, first, last = (shift.to(wide) for shift in shifts)
        total = (scales.to(wide).log() + tops).sum((0, 2)) + closing[:, 0].to(wide).log()
        total = total + step * (rows.lengths - 1) + first + last
        self.log_total = total.masked_fill(rows.lengths == 0, 0)

    def _forward(self, start: Tensor) -> tuple[Tensor, Tensor]:
        alpha, scales = torch.empty_like(self._weights), torch.empty_like(self._weights[..., :1])
        incoming = start
        for weights, here, scale in zip(self._weights, alpha, scales, strict=True):
            torch.mul(incoming, weights, out=here)
            torch.sum(here, 1, keepdim=True, out=scale)
            incoming = here.div_(scale) @ self._factors
        return alpha, scales

    def _backward(self, endings: Tensor, lost: Tensor) -> tuple[Tensor, Tensor]:
        """beta and its upper bound, side by side in one product."""
        both = torch.stack([endings, endings + lost.roll(-1, 0)], 1)
        for t in range(len(both) - 1, 0, -1):
            both[t - 1].flatten(0, 1).addmm_(
                (both[t] * self._weights[t]).flatten(0, 1), self._factors.T
            )
        return both[:, 0], both[:, 1]

    def state_marginals(self) -> Tensor:
        return self._rows.scatter((self._alpha * self._beta).transpose(0, 1))

    def add_gradients(self, weight: Tensor, into: Scores) -> None:
        alpha = self._alpha * weight.to(self._alpha.dtype)[:, None]
        marginals, after = alpha * self._beta, self._weights * self._beta
        with full_precision(alpha.device):
            pairs = self._factors * (alpha[:-1].flatten(0, 1).T @ after[1:].flatten(0, 1))
        emissions, ends = self._rows.scatter(marginals.transpose(0, 1)), marginals * self._last
        parts = emissions, pairs, marginals[0].sum(0), ends.sum((0, 1))
        for gradient, part in zip(into, parts, strict=True):
            gradient += part

    def run_probability(self, runs: Runs, label_of_state: Tensor) -> Tensor:
        """Carries alpha through all runs at once, longest first, a token of each at a time."""
        lengths, order = (runs.bounds[:, 2] - runs.bounds[:, 1]).sort(descending=True)
        found, size = self._alpha.new_zeros(len(order)), max(1, CHUNK // len(label_of_state))
        sizes = lengths.tolist()
        for first in range(0, len(sizes), size):
            chosen, left = order[first : first + size], sizes[first : first + size]
            row, start, end, kind = runs.bounds[chosen].unbind(1)
            inside, opens, closes = (table[kind][:, label_of_state] for table in runs[1:])
            enters, leaves = inside & ~opens, ~closes
            carried = self._alpha[start, row] * inside
            for k in range(1, left[0]):
                while left[-1] <= k:
                    left.pop()
                n = len(left)
                with full_precision(carried.device):
                    incoming = (carried[:n] * leaves[:n]) @ self._factors
                carried[:n] = incoming * self._weights[start[:n] + k, row[:n]] * enters[:n]
            found[chosen] = (carried * self._beta[end - 1, row]).sum(1)
        return found
