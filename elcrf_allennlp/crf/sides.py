"""The parameters of the chains beside the label's own, and sums over them with gradients."""

import hashlib
import itertools
import math
from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from elcrf_allennlp.crf.autograd import differentiable
from elcrf_allennlp.crf.compact import finite_max
from elcrf_allennlp.crf.scores import Scores, as_numpy
from elcrf_allennlp.engine.chain.sums import Transitions
from elcrf_allennlp.engine.rules.automata import Automaton
from elcrf_allennlp.engine.rules.counts import counted
from elcrf_allennlp.engine.rules.sides import Side, in_blocks, rule_side, rule_tables

_AVERSION = 4.0


def _first_moves(num_labels: int, size: int, number: int) -> Tensor:
    """Each chain starts out counting a different label, leaving out label 0, the commonest.

    From random moves, all the chains learn the same easy thing: how late in the sequence it is.
    """
    usual = torch.eye(size).repeat(num_labels, 1, 1)
    counted_label = min(1 + number % max(num_labels - 1, 1), num_labels - 1)
    usual[counted_label] = torch.eye(size)[torch.arange(1, size + 1).clamp(max=size - 1)]
    return _AVERSION * (usual - 1) + 0.3 * torch.randn(num_labels, size, size)


class SideChains(nn.Module):
    """A fixed chain for each rule, with a learned penalty if it is soft; then the latent chains."""

    # So that AllenNLP loads an archive under other rules than it was trained with.
    authorized_missing_keys = [r"penalties\."]

    def __init__(self, num_labels: int, rules: Sequence[Automaton], sizes: Sequence[int]) -> None:
        super().__init__()
        self.rules, self.sizes = list(rules), list(sizes)
        self._tables = [[torch.from_numpy(table) for table in rule_tables(rule)] for rule in rules]
        self._keys = [hashlib.sha256(rule.name.encode()).hexdigest()[:12] for rule in rules]
        self.penalties = nn.ParameterDict(  # as logs, so that they stay positive
            {
                key: nn.Parameter(torch.tensor(math.log(rule.penalty)))
                for key, rule in zip(self._keys, rules, strict=True)
                if not rule.is_hard
            }
        )
        self.moves = nn.ParameterList(
            nn.Parameter(_first_moves(num_labels, size, k)) for k, size in enumerate(sizes)
        )
        self.starts = nn.ParameterList(
            nn.Parameter(-_AVERSION * (torch.arange(n) > 0)) for n in sizes
        )
        self.ends = nn.ParameterList(nn.Parameter(torch.zeros(n)) for n in sizes)

    def penalty(self, rule: int) -> Tensor | float:
        key = self._keys[rule]
        return self.penalties[key].double().exp() if key in self.penalties else 0.0

    def forward(self, emissions: Tensor) -> list[Side]:
        """`emissions` is (batch, time, the latent chains' states end to end)."""
        emissions, sides = emissions.double(), []
        for k, tables in enumerate(self._tables):
            nothing = emissions.new_zeros(*emissions.shape[:2], len(tables[1]))
            sides.append(rule_side([t.to(emissions) for t in tables], self.penalty(k), nothing))
        own = emissions.split(self.sizes, 2) if self.sizes else ()
        for *parts, emitted in zip(self.moves, self.starts, self.ends, own, strict=True):
            moves, start, end = (part.double() for part in parts)
            sides.append(Side(moves, start, end, emitted))
        return sides


def _exp(scores: Tensor, by_token: bool = False) -> tuple[Tensor, Tensor]:
    """Factors of at most 1, and the log of what they were divided by."""
    shift = finite_max(scores.detach() if by_token else scores.detach().flatten())
    return (scores - shift).exp(), shift[..., 0]


def joint_total(
    scores: Scores, sizes: np.ndarray, sides: Sequence[Side], lengths: Tensor
) -> Tensor:
    """log Z of the joint chain, in float64. Rows are padded at their ends."""
    blocks = in_blocks(sides)
    emissions, steps, start, end = map(as_numpy, scores)
    fixed, beside = Transitions(steps, start, end, sizes), [Side(*map(as_numpy, b)) for b in blocks]
    count = partial(counted, emissions, as_numpy(lengths), fixed, beside)
    unweighted = count(np.ones(len(lengths)))

    def gradients(weights: Tensor) -> list[Tensor]:
        if bool((weights == weights[0]).all()):  # as under a sum or a mean
            counts, scale = unweighted, weights[0].item()
        else:
            counts, scale = count(as_numpy(weights)), 1
        arrays = itertools.chain(counts.own, *counts.sides)
        return [scale * torch.as_tensor(array, device=weights.device) for array in arrays]

    total = torch.as_tensor(unweighted.log_total, device=lengths.device)
    return differentiable(total, gradients, list(itertools.chain(scores, *blocks)))


def side_total(side: Side, weights: Tensor, lengths: Tensor) -> Tensor:
    """The log-sum over a side's paths and all labels, under (batch, time, labels) weights.

    For the gold labels it is 3 times as quick as the joint sum (`benchmarks/sums.py`).
    """
    (moves, shift), (emitted, shifts) = _exp(side.moves), _exp(side.emissions, by_token=True)
    live = torch.arange(weights.shape[1], device=weights.device) < lengths[:, None]
    steps = torch.tensordot(weights.double(), moves, 1) * emitted[:, :, None]
    eye = torch.eye(len(side.start)).to(steps)
    steps = torch.where(live[..., None, None], steps, eye)
    total = ((shift + shifts) * live).sum(1)
    while steps.shape[1] > 1:  # multiplies neighbours, so it takes log(time) rounds
        if steps.shape[1] % 2:
            steps = torch.cat([steps, eye.expand(len(steps), 1, -1, -1)], 1)
        steps = steps[:, ::2] @ steps[:, 1::2]
        scale = steps.detach().amax((2, 3), keepdim=True).clamp(min=1e-300)
        steps, total = steps / scale, total + scale.log().sum((1, 2, 3))
    edges, edge_shift = _exp(side.start[:, None] + side.end)
    return total + edge_shift + (steps[:, 0] * edges).sum((1, 2)).log()
