"""Dropout that draws a quarter as many random numbers, which are most of its cost on a CPU."""

import torch
from torch import Tensor, nn


class Dropout(nn.Dropout):
    def forward(self, inputs: Tensor) -> Tensor:
        if not self.training or not 0 < self.p < 0.99 or inputs.device.type != "cpu":
            return super().forward(inputs)
        words = torch.empty(-(-inputs.numel() // 4), dtype=torch.int64).random_(-(1 << 63), None)
        draws = words.view(torch.int16)[: inputs.numel()].view(inputs.shape)
        dropped = round(self.p * 65536)
        kept = (draws >= dropped - 32768).to(inputs.dtype)
        return inputs * kept.mul_(65536 / (65536 - dropped))
