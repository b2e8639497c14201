"""The loss as a custom operator, so that `torch.compile` can take it into one graph."""

from typing import Any

import torch
from torch import Tensor

from elcrf_allennlp.crf import checks
from elcrf_allennlp.crf.chain import Chain
from elcrf_allennlp.crf.scores import Scores
from elcrf_allennlp.crf.structure import Structure, structure_of

AVAILABLE = hasattr(getattr(torch, "library", None), "custom_op")  # from torch 2.4
_SCORES = "Tensor emissions, Tensor transitions, Tensor start, Tensor end"
_ARGUMENTS = f"{_SCORES}, Tensor? mask, Tensor? labels, str key"


class DeferredChain(Chain):
    """Its scores still lack the constraints, and are not looked at until it is asked something."""

    def __init__(self, scores: Scores, mask: Tensor | None, structure: Structure) -> None:
        self._given, self._given_mask, self._key = scores, mask, structure.key

    def __getattr__(self, name: str) -> Any:
        if name not in (
            "_scores",
            "_mask",
            "_structure",
            "_values",
            "_dtype",
            "_offsets",
            "_backend",
        ):
            raise AttributeError(name)
        Chain.__init__(self, *_checked(self._given, self._given_mask, self._key))
        return getattr(self, name)

    @property
    def log_partition(self) -> Tensor:
        return torch.ops.elcrf.total(*self._given, self._given_mask, None, self._key)

    def log_prob(self, labels: Tensor) -> Tensor:
        return torch.ops.elcrf.total(*self._given, self._given_mask, labels, self._key)


def _checked(scores: Scores, mask: Tensor | None, key: str) -> tuple[Scores, Tensor, Structure]:
    structure = structure_of(key)
    mask = checks.checked_inputs(scores.emissions, mask, structure.num_states, scores.start.device)
    return scores.within(structure), mask, structure


def _total(*arguments: Any) -> Tensor:
    """log P(labels), or without labels, log Z."""
    *scores, mask, labels, key = arguments
    with torch.no_grad():
        chain = Chain(*_checked(Scores(*scores), mask, key))
        return chain.log_partition if labels is None else chain.log_prob(labels)


def _gradients(weight: Tensor, *arguments: Any) -> tuple[Tensor, ...]:
    """An operator keeps no tables between its passes, so this one works them out again."""
    *scores, mask, labels, key = arguments
    with torch.no_grad():
        chain = Chain(*_checked(Scores(*scores), mask, key))
        found = chain._terms(labels)[0].gradients(weight.detach())
    return tuple(part.to(scores[0].dtype) for part in found)


def _keep(ctx: Any, inputs: Any, output: Tensor) -> None:
    ctx.save_for_backward(*inputs[:-1])
    ctx.key = inputs[-1]


def _backward(ctx: Any, weight: Tensor) -> tuple[Tensor | None, ...]:
    return (*torch.ops.elcrf.gradients(weight, *ctx.saved_tensors, ctx.key), None, None, None)


if AVAILABLE:
    _define = torch.library.custom_op
    _forward_op = _define(
        "elcrf::total", _total, mutates_args=(), schema=f"({_ARGUMENTS}) -> Tensor"
    )
    _forward_op.register_fake(lambda emissions, *_: emissions.new_empty(emissions.shape[:1]))
    _forward_op.register_autograd(_backward, setup_context=_keep)
    _schema = f"(Tensor weight, {_ARGUMENTS}) -> (Tensor, Tensor, Tensor, Tensor)"
    _backward_op = _define("elcrf::gradients", _gradients, mutates_args=(), schema=_schema)
    _backward_op.register_fake(lambda _, *given: tuple(p.new_empty(p.shape) for p in given[:4]))
