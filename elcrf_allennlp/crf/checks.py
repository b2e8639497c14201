"""Input checks, and the errors that say which row failed and where."""

import math

import torch
from torch import Tensor

from elcrf_allennlp.crf.scores import Scores
from elcrf_allennlp.crf.structure import Structure
from elcrf_allennlp.engine.chain import rows
from elcrf_allennlp.engine.chain.rows import ChainError


def check_not_transformed() -> None:
    if getattr(torch._C, "_are_functorch_transforms_active", bool)():
        raise RuntimeError(
            "torch.func's transforms, such as grad and vmap, can't see into the chain's kernels. "
            "Use backward() or torch.autograd.grad; log_prob gives a value for each row"
        )


def checked_inputs(
    emissions: Tensor, mask: Tensor | None, num_states: int, device: torch.device
) -> Tensor:
    """Checks shapes, types and devices, and returns the mask as booleans."""
    if emissions.dim() != 3 or emissions.shape[2] != num_states:
        raise ChainError(
            f"emissions must be (batch, time, {num_states} states); got {tuple(emissions.shape)}"
        )
    if not emissions.is_floating_point():
        raise ChainError(f"emissions must be floating point; got {emissions.dtype}")
    if emissions.device != device:
        raise ChainError(f"emissions are on {emissions.device} but the CRF is on {device}")
    if mask is None:
        return torch.ones(emissions.shape[:2], dtype=torch.bool, device=device)
    if mask.shape != emissions.shape[:2]:
        raise ChainError(
            f"mask must be (batch, time) = {tuple(emissions.shape[:2])}; got {tuple(mask.shape)}"
        )
    if mask.dtype != torch.bool:
        _refuse_first((mask != 0) & (mask != 1), "the mask holds a value other than 0 or 1")
    return mask.to(device, torch.bool, copy=True, memory_format=torch.contiguous_format)


def typed_labels(labels: Tensor, mask: Tensor, num_labels: int) -> Tensor:
    """Label ids as int64, or label sets as booleans."""
    labels = labels.to(mask.device)
    if labels.dtype == torch.bool and labels.shape == (*mask.shape, num_labels):
        return labels.clone(memory_format=torch.contiguous_format)
    if labels.dtype == torch.bool or labels.is_floating_point() or labels.shape != mask.shape:
        raise ChainError(
            f"labels must be {tuple(mask.shape)} integer ids or {(*mask.shape, num_labels)} "
            f"booleans; got {tuple(labels.shape)} {labels.dtype}"
        )
    return labels.to(torch.long, copy=True, memory_format=torch.contiguous_format)


def check_labels(labels: Tensor, mask: Tensor, num_labels: int, lowest: int = 0) -> None:
    """Masked positions may hold anything."""
    if labels.dtype == torch.bool:
        _refuse_first(mask & ~labels.any(2), "the set of labels is empty")
    else:
        outside = (labels < lowest) | (labels >= num_labels)
        _refuse_first(mask & outside, f"the label id is not in {lowest} to {num_labels - 1}")


def check_weights(weights: Tensor | None, num_labels: int) -> None:
    if weights is not None and (weights.shape != (num_labels,) or not bool((weights > 0).all())):
        raise ChainError(f"weights must be {num_labels} positive numbers")


def check_count(n: int) -> None:
    if n < 1:
        raise ChainError(f"n must be at least 1; got {n}")


def check_emissions(emissions: Tensor, mask: Tensor) -> None:
    """Refuses NaN and +inf, which give no distribution."""
    _refuse_first(mask & emissions.isnan().any(2), "the emissions hold NaN")
    _refuse_first(mask & (emissions == math.inf).any(2), "the emissions hold +inf")


def check_values(scores: Scores, mask: Tensor) -> None:
    check_emissions(scores.emissions, mask)
    for name, part in zip(("transition", "start", "end"), scores[1:], strict=True):
        if not bool((part < math.inf).all()):
            where = (~(part < math.inf)).nonzero()[0].tolist()
            raise ChainError(f"the {name} scores hold NaN or +inf, first at state {where}")


def dead_end(
    scores: Scores, mask: Tensor, structure: Structure, row: int, labels: Tensor | None = None
) -> ChainError:
    """Finds where the last path of a row ends: any path, or those that spell `labels`."""
    subject = "there is no legal path"
    if labels is not None:
        check_labels(labels, mask, structure.num_labels)
        scores, subject = scores.through(labels, structure), "the labels are impossible"
    positions = mask[row].nonzero()[:, 0].tolist()
    return rows.dead_end(scores.row(row, mask, structure), subject, row, positions)


def _refuse_first(bad: Tensor, cause: str) -> None:
    if bool(bad.any()):
        row, position = bad.nonzero()[0].tolist()
        raise ChainError(cause, row, position)
