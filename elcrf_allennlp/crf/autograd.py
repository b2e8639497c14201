"""The bridge from hand-written gradients to autograd."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

Gradients = Callable[[Tensor], Sequence[Tensor]]  # from a loss's slope at a value, to its inputs'


def differentiable(value: Tensor, gradients: Gradients, inputs: Sequence[Tensor]) -> Tensor:
    """The value, with first derivatives with respect to the inputs."""
    is_wanted = torch.is_grad_enabled() and any(one.requires_grad for one in inputs)
    return _Attached.apply(value, gradients, *inputs) if is_wanted else value


class _Attached(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, value: Tensor, gradients: Gradients, *inputs: Tensor) -> Tensor:
        ctx.gradients = gradients
        ctx.save_for_backward(*inputs)  # so that autograd notices an in-place change
        return value.clone()

    @staticmethod
    def backward(ctx: Any, outer: Tensor) -> tuple[Tensor | None, ...]:
        inputs = ctx.saved_tensors
        if torch.is_grad_enabled():  # under create_graph
            return (None, None, *_Final.apply(ctx.gradients, outer, *inputs))
        return (None, None, *ctx.gradients(outer.detach()))


class _Final(torch.autograd.Function):
    """Ties gradients to what they depend on, so that differentiating them can't pass unnoticed."""

    @staticmethod
    def forward(ctx: Any, gradients: Gradients, outer: Tensor, *_: Tensor) -> tuple[Tensor, ...]:
        return tuple(gradients(outer.detach()))

    @staticmethod
    def backward(ctx: Any, *outer: Tensor) -> None:
        raise NotImplementedError("a chain has first derivatives only, not a gradient's gradient")
