"""Exact sums in plain torch: for what the rescaled recursions can't vouch for, and for sampling.

The forward table is kept in log space, but each step is still a matrix product:

    alpha_t(j) = log sum_i exp(alpha_t-1(i)) exp(A[i, j]) + emit_t(j)

with alpha and A shifted so that their largest entry is 0. The few entries whose sum is small enough
to have lost terms to underflow are redone with a log-sum-exp, so every entry is exact.

It is over 10 times as quick on a batch as `engine/chain/exact.py` (`benchmarks/sums.py`).
"""

import math
from collections.abc import Iterator
from functools import cached_property

import torch
from torch import Tensor

from elcrf_allennlp.crf.compact import CHUNK, Compact, finite_max, widest_float
from elcrf_allennlp.crf.runs import Runs
from elcrf_allennlp.crf.scores import Scores, first_dead
from elcrf_allennlp.crf.structure import Structure


def _weighted(probability: Tensor, scores: Tensor) -> Tensor:
    return (probability * scores.nan_to_num(neginf=0.0)).sum(-1)


class LogPathSum:
    """The sum over all state paths."""

    def __init__(self, scores: Scores, mask: Tensor) -> None:
        wide = widest_float(mask.device)
        self._rows = rows = Compact(mask)
        self._emissions = rows.gather(scores.emissions).to(wide)
        self._transitions, self._start, self._end = (part.to(wide) for part in scores[1:])
        shift = finite_max(self._transitions.flatten())
        self._shifted = self._transitions - shift
        self._factors = self._shifted.exp()
        self._legal = (self._shifted > -math.inf).to(wide)
        self._safe = torch.finfo(wide).tiny ** 0.6

        self._alpha = torch.empty_like(self._emissions)  # (batch, steps, states)
        self._last = self._start.new_zeros((len(mask), len(self._start)))
        total = self._start.new_zeros(len(mask))
        for t in range(rows.steps):
            incoming = self._start if t == 0 else self._advance(t) + shift
            alpha = incoming + self._emissions[:, t]
            top = finite_max(alpha)
            self._last = torch.where(rows.live[:, t, None], alpha - top, self._last)
            self._alpha[:, t] = self._last
            total = total + top[:, 0] * rows.live[:, t]
        self._last = self._last + self._end
        self.log_total = (total + self._last.logsumexp(1)).masked_fill(rows.lengths == 0, 0)
        self.dead_row = first_dead(self.log_total)

    def _sums(self, t: int) -> tuple[Tensor, Tensor, Tensor]:
        """exp(alpha_t-1), its product with exp(A), and the entries of it that can't be trusted."""
        alpha = self._alpha[:, t - 1]
        before = alpha.exp()
        sums = before @ self._factors
        reachable = (alpha > -math.inf).to(alpha.dtype) @ self._legal > 0
        return (
            before,
            sums,
            ((sums < self._safe) & reachable & self._rows.live[:, t, None]).nonzero(),
        )

    def _entries(self, t: int, redone: Tensor) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
        """Rows, states j, and alpha_t-1(i) + A[i, j] for all i, a chunk at a time."""
        size = max(1, CHUNK // len(self._start))
        for first in range(0, len(redone), size):
            row, state = redone[first : first + size].unbind(1)
            yield row, state, self._alpha[row, t - 1] + self._shifted.T[state]

    def _advance(self, t: int) -> Tensor:
        _, sums, redone = self._sums(t)
        incoming = sums.log()
        for row, state, terms in self._entries(t, redone):
            incoming[row, state] = terms.logsumexp(1)
        return incoming

    @cached_property
    def _posterior(self) -> tuple[Tensor, Tensor]:
        """State marginals, carried back a step at a time by P(z_t-1 | z_t), and a table `after`.

        P(z_t-1 = i, z_t = j) = exp(alpha_t-1(i)) * exp(A[i, j]) * after_t(j), but for the entries
        that were redone, where `after` is 0.
        """
        rows = self._rows
        marginals, afters = torch.zeros_like(self._alpha), torch.zeros_like(self._alpha)
        final = self._last.softmax(1)
        carried = torch.zeros_like(final)
        for t in reversed(range(rows.steps)):
            here = marginals[:, t] = torch.where(rows.lengths[:, None] == t + 1, final, carried)
            if t > 0:
                before, sums, redone = self._sums(t)
                afters[:, t] = (here / sums.clamp(min=self._safe)).masked_fill(sums < self._safe, 0)
                carried = before * (afters[:, t] @ self._factors.T)
                for row, state, terms in self._entries(t, redone):
                    carried.index_add_(0, row, terms.softmax(1) * here[row, state, None])
        return marginals, afters

    def _redone_pairs(self) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
        """Rows, states j, and P(z_t-1 = i, z_t = j) for the entries left out of `after`."""
        for t in range(1, self._rows.steps):
            for row, state, terms in self._entries(t, self._sums(t)[2]):
                yield row, state, terms.softmax(1) * self._posterior[0][row, t, state, None]

    def state_marginals(self) -> Tensor:
        return self._rows.scatter(self._posterior[0])

    def _final_marginals(self) -> Tensor:
        return self._last.softmax(1).masked_fill(self._rows.lengths[:, None] == 0, 0)

    def add_gradients(self, weight: Tensor, into: Scores) -> None:
        if self._rows.steps == 0:
            return
        marginals, afters = self._posterior
        weight = weight.to(marginals.dtype)
        before = self._alpha[:, :-1].exp() * weight[:, None, None]
        pairs = self._factors * (before.flatten(0, 1).T @ afters[:, 1:].flatten(0, 1))
        for row, state, probability in self._redone_pairs():
            pairs.index_add_(1, state, (probability * weight[row, None]).T)
        emissions = self.state_marginals() * weight[:, None, None]
        parts = (emissions, pairs, weight @ marginals[:, 0], weight @ self._final_marginals())
        for gradient, part in zip(into, parts, strict=True):
            gradient += part.to(gradient.dtype)

    def entropy(self) -> Tensor:
        """log Z minus the expected score of a path."""
        if self._rows.steps == 0:
            return torch.zeros_like(self.log_total)
        marginals, afters = self._posterior
        scored = self._factors * self._transitions.nan_to_num(neginf=0.0)
        expected = ((self._alpha[:, :-1].exp() @ scored) * afters[:, 1:]).sum((1, 2))
        for row, state, probability in self._redone_pairs():
            expected.index_add_(0, row, _weighted(probability, self._transitions.T[state]))
        expected += _weighted(marginals, self._emissions).sum(1)
        expected += _weighted(marginals[:, 0], self._start)
        expected += _weighted(self._final_marginals(), self._end)
        return (self.log_total - expected).clamp(min=0)

    def sample(self, n: int, generator: torch.Generator | None) -> Tensor:
        """State paths, as (n, batch, time), drawn from the last token back."""
        rows = self._rows
        paths = rows.lengths.new_zeros((len(rows.lengths), rows.steps + 1, n))
        for t in reversed(range(rows.steps)):
            logits = self._alpha[:, t, None] + self._transitions.T[paths[:, t + 1]]
            logits = torch.where(rows.lengths[:, None, None] == t + 1, self._last[:, None], logits)
            logits = logits.masked_fill(~rows.live[:, t, None, None], 0)  # (batch, n, states)
            drawn = logits.softmax(2).flatten(0, 1).multinomial(1, generator=generator)
            paths[:, t] = drawn.view(-1, n)
        return rows.scatter(paths[:, :-1]).permute(2, 0, 1)


def exact_run_probability(
    scores: Scores, mask: Tensor, structure: Structure, totals: Tensor, runs: Runs
) -> Tensor:
    """One pass a run over the paths that contain it, in batches."""
    size = max(1, CHUNK // max(1, scores.emissions[:1].numel()))
    found = [totals.new_zeros(0)]
    for first in range(0, len(runs.bounds), size):
        row, start, end, kind = runs.bounds[first : first + size].unbind(1)
        token = (mask[row].cumsum(1) - 1)[..., None]  # (runs, time, 1)
        start, end = start[:, None, None], end[:, None, None]
        barred = (
            ~runs.inside[kind, None]
            | (runs.opens[kind, None] & (token > start))
            | (runs.closes[kind, None] & (token < end - 1))
        )
        labels = ~(barred & (token >= start) & (token < end))
        rows = scores._replace(emissions=scores.emissions[row])
        paths = LogPathSum(rows.through(labels, structure), mask[row])
        found.append((paths.log_total - totals[row]).exp())
    return torch.cat(found)
