"""What the plain torch passes share. None of it makes the host wait for the device."""

import torch
from torch import Tensor

CHUNK = 1 << 22  # elements in the largest temporary that grows faster than batch x states


def widest_float(device: torch.device) -> torch.dtype:
    return torch.float32 if device.type == "mps" else torch.float64


def finite_max(scores: Tensor) -> Tensor:
    return scores.amax(-1, keepdim=True).nan_to_num(neginf=0.0)


class Compact:
    """Moves each row's real tokens to its front, and results back."""

    def __init__(self, mask: Tensor) -> None:
        self.mask, self.lengths, self.steps = mask, mask.sum(1), mask.shape[1]
        self.live = torch.arange(self.steps, device=mask.device) < self.lengths[:, None]
        self._rows = torch.arange(len(mask), device=mask.device)[:, None]
        self._source = (~mask).to(torch.int32).sort(dim=1, stable=True).indices
        self._target = (mask.cumsum(1) - 1).clamp(min=0)

    def gather(self, table: Tensor) -> Tensor:
        """(batch, time, states), with 0 after each row's end."""
        return table[self._rows, self._source].masked_fill(~self.live[..., None], 0)

    def scatter(self, compact: Tensor, fill: int = 0) -> Tensor:
        absent = ~self.mask[(..., *[None] * (compact.dim() - 2))]
        return compact[self._rows, self._target].masked_fill(absent, fill)
