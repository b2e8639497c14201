"""emit(x_t, z): from the encoder's output to a score for each state."""

import math
from typing import Optional

import torch
from allennlp.common import Registrable
from allennlp.common.checks import ConfigurationError
from torch import Tensor, nn

from elcrf_allennlp.engine.labels.schemes import Scheme
from elcrf_allennlp.engine.labels.space import LabelSpace


class EmissionHead(nn.Module, Registrable):
    """Maps (batch, time, input_dim) to (batch, time, states). The model supplies both sizes,
    and its labels' `space`."""

    default_implementation = "per_state"


@EmissionHead.register("per_state")
class PerStateHead(EmissionHead):
    """The paper's: free weights for every state."""

    def __init__(self, input_dim: int, states_per_label: list[int]) -> None:
        super().__init__()
        self.by_state = nn.Linear(input_dim, sum(states_per_label))

    def forward(self, encoded: Tensor) -> Tensor:
        return self.by_state(encoded)


@EmissionHead.register("shared")
class SharedHead(EmissionHead):
    """A label's states share its weights, and differ by a term of low rank.

    # Parameters

    state_rank : the rank of that term. At 0, states differ in their transitions alone; with
        `null`, each has free weights on top of its label's.
    state_dropout : the chance that a state is switched off for one training sequence. Each label
        keeps at least one.
    """

    def __init__(
        self,
        input_dim: int,
        states_per_label: list[int],
        state_rank: Optional[int] = 16,
        state_dropout: float = 0.0,
    ) -> None:
        super().__init__()
        if (state_rank or 0) < 0 or not 0 <= state_dropout < 1:
            raise ConfigurationError("state_rank must be 0 or more, and state_dropout in [0, 1)")
        sizes = torch.tensor(states_per_label)
        self._latent, self._state_dropout = max(states_per_label) > 1, state_dropout
        self.register_buffer("_sizes", sizes, persistent=False)
        self.register_buffer("_label_of_state", torch.repeat_interleave(sizes), persistent=False)
        self.by_label = nn.Linear(input_dim, len(sizes))
        self.summary: nn.Module = nn.Identity()
        self.by_state = None
        if self._latent and state_rank != 0:
            if state_rank is not None:
                self.summary = nn.Linear(input_dim, state_rank, bias=False)
            self.by_state = nn.Linear(state_rank or input_dim, sum(states_per_label), bias=False)

    def forward(self, encoded: Tensor) -> Tensor:
        scores = self.by_label(encoded)
        if not self._latent:
            return scores
        label = self.get_buffer("_label_of_state")
        scores = scores.gather(2, label.expand(*scores.shape[:2], -1))
        if self.by_state is not None:
            scores = scores + self.by_state(self.summary(encoded))
        if self.training and self._state_dropout:
            sizes = self.get_buffer("_sizes")
            off = torch.rand(len(scores), len(label), device=label.device) < self._state_dropout
            spared = (torch.rand(len(scores), len(sizes), device=label.device) * sizes).long()
            off.scatter_(1, spared + sizes.cumsum(0) - sizes, False)
            scores = scores.masked_fill(off[:, None], -math.inf)
        return scores


@EmissionHead.register("type_and_prefix")
class TypeAndPrefixHead(EmissionHead):
    """A tag's score is one for its field plus one for its prefix, which all fields share. So a few
    examples of `B-city` also teach `I-city` and `B-river`. A nested tag has those of each level.

    # Parameters

    state_weight : in an EL-CRF, each state adds this much of a score of its own.
    """

    def __init__(
        self,
        input_dim: int,
        states_per_label: list[int],
        space: LabelSpace,
        state_weight: float = 0.3,
    ) -> None:
        super().__init__()
        parts = [_parts(label, space.scheme) for label in space.labels]
        names = sorted(set().union(*parts))
        of_label = torch.tensor([[float(name in own) for name in names] for own in parts])
        sums = of_label.repeat_interleave(torch.tensor(states_per_label), 0)
        if max(states_per_label) > 1 and state_weight:
            sizes = zip(space.labels, states_per_label, strict=True)
            names += [("state", label, str(k)) for label, size in sizes for k in range(size)]
            sums = torch.cat([sums, state_weight * torch.eye(len(sums))], 1)
        self.register_buffer("sums", sums, persistent=False)  # (states, parts)
        self.parts = names
        self.by_part = nn.Linear(input_dim, sums.shape[1])
        self.by_part.weight.data *= 0.1

    def forward(self, encoded: Tensor) -> Tensor:
        return self.by_part(encoded) @ self.get_buffer("sums").T


def _parts(label: str, scheme: Scheme) -> set[tuple[str, ...]]:
    levels, path = scheme.levels(label), scheme.path(label)
    fields = {("field", *path[: depth + 1]) for depth in range(len(path))}
    prefixes = {("prefix", str(depth), level.prefix) for depth, level in enumerate(levels)}
    return fields | prefixes or {("field",), ("prefix",)}
