"""Input checks, and the errors that say which row failed and where."""

import math

import torch
from torch import Tensor

from elcrf_allennlp.crf.scores import Scores
from elcrf_allennlp.crf.structure import Structure


class ChainError(ValueError):
    """Bad input to a chain. `row` and `position` are set where the cause has a place."""

    def __init__(self, cause: str, row: int | None = None, position: int | None = None) -> None:
        super().__init__(cause if row is None else f"row {row}, position {position}: {cause}")
        self.cause, self.row, self.position = cause, row, position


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
    return mask.to(device, torch.bool).contiguous()


def checked_labels(labels: Tensor, mask: Tensor, num_labels: int, lowest: int = 0) -> Tensor:
    """Label ids as int64, or label sets as booleans. Masked positions may hold anything."""
    labels = labels.to(mask.device)
    if labels.dtype == torch.bool and labels.shape == (*mask.shape, num_labels):
        _refuse_first(mask & ~labels.any(2), "the set of labels is empty")
        return labels.contiguous()
    if labels.dtype == torch.bool or labels.is_floating_point() or labels.shape != mask.shape:
        raise ChainError(
            f"labels must be {tuple(mask.shape)} integer ids or {(*mask.shape, num_labels)} "
            f"booleans; got {tuple(labels.shape)} {labels.dtype}"
        )
    labels = labels.long().contiguous()
    outside = (labels < lowest) | (labels >= num_labels)
    _refuse_first(mask & outside, f"the label id is not in {lowest} to {num_labels - 1}")
    return labels


def check_values(scores: Scores, mask: Tensor) -> None:
    """Refuses NaN and +inf, which give no distribution."""
    _refuse_first(mask & scores.emissions.isnan().any(2), "the emissions hold NaN")
    _refuse_first(mask & (scores.emissions == math.inf).any(2), "the emissions hold +inf")
    for name, part in zip(("transition", "start", "end"), scores[1:], strict=True):
        if not bool((part < math.inf).all()):
            where = (~(part < math.inf)).nonzero()[0].tolist()
            raise ChainError(f"the {name} scores hold NaN or +inf, first at state {where}")


def dead_end(
    scores: Scores, mask: Tensor, structure: Structure, row: int, labels: Tensor | None = None
) -> ChainError:
    """Finds where the last path of a row ends: any path, or those that spell `labels`."""
    label = structure.label_index(mask.device)
    step = (scores.transitions > -math.inf).float()
    reached = scores.start > -math.inf
    subject = "there is no legal path" if labels is None else "the labels are impossible"
    before, position = "the start", 0
    for position in mask[row].nonzero()[:, 0].tolist():
        here = scores.emissions[row, position] > -math.inf
        if labels is not None:
            given = labels[row, position]
            here = here & (given[label] if given.dtype == torch.bool else label == given)
        if not bool(here.any()):
            return ChainError(f"{subject}: every candidate has an emission of -inf", row, position)
        alive = here & reached
        if not bool(alive.any()):
            cause = f"{subject}: the constraints forbid {_name(label[here])} after {before}"
            return ChainError(cause, row, position)
        reached, before = (alive.float() @ step) > 0, _name(label[alive])
    return ChainError(f"{subject}: the constraints forbid ending on {before}", row, position)


def _name(labels: Tensor) -> str:
    ids = labels.unique().tolist()
    shown = ", ".join(map(str, ids[:8])) + (", ..." if len(ids) > 8 else "")
    return f"label {shown}" if len(ids) == 1 else f"labels {shown}"


def _refuse_first(bad: Tensor, cause: str) -> None:
    if bool(bad.any()):
        row, position = bad.nonzero()[0].tolist()
        raise ChainError(cause, row, position)
