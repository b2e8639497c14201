"""Scales each dimension to mean 0 and deviation 1, as the first training words have them."""

import torch
from torch import Tensor, nn

_ENOUGH = 10_000  # words, after which the scales stay as they are


class Standardized(nn.Module):
    mean: Tensor
    variance: Tensor
    count: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("variance", torch.ones(size))
        self.register_buffer("count", torch.zeros(()))

    @property
    def factor(self) -> Tensor:
        """A dimension that has not varied yet is not blown up."""
        return (self.variance + 1e-3 * self.variance.median() + 1e-12).rsqrt()

    def forward(self, vectors: Tensor, mask: Tensor) -> Tensor:
        if self.training and self.count < _ENOUGH:
            self._learn(vectors.detach()[mask.bool()])
        return (vectors - self.mean) * self.factor

    def _learn(self, words: Tensor) -> None:
        self.count += len(words)
        share, step = len(words) / self.count, words.mean(0) - self.mean
        within = torch.lerp(self.variance, words.var(0, unbiased=False), share)
        self.variance = within + share * (1 - share) * step**2
        self.mean = self.mean + share * step
