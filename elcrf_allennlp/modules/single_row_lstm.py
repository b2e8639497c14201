"""An LSTM over one sequence on the CPU, which is how the paper's recipe trains.

torch's kernel repacks every weight on each call, which at batch 1 costs more than the steps do.

It is about 1.5 times as quick as torch's at the paper's size (`benchmarks/sums.py`).
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable

from elcrf_allennlp.crf.cpu import simd
from elcrf_allennlp.crf.cpu.compile import kernel, ordered_kernel


def run_single_row(lstm: nn.LSTM, inputs: Tensor) -> Tensor:
    """What `lstm(inputs)[0]` gives for (time, 1, size) inputs."""
    weights, recurrent, *biases = (getattr(lstm, name) for name in _PARAMETERS)
    gates = nn.functional.linear(inputs[:, 0], weights, biases[0] + biases[1])
    return _Recurrence.apply(gates, recurrent)[:, None]


_PARAMETERS = ("weight_ih_l0", "weight_hh_l0", "bias_ih_l0", "bias_hh_l0")


class _Recurrence(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, incoming: Tensor, recurrent: Tensor) -> Tensor:
        gates = incoming.detach().clone()  # (time, 4 * size): input, forget, candidate, output
        hidden, cells = gates.new_zeros((2, len(gates) + 1, recurrent.shape[1]))
        _forward(gates.numpy(), recurrent.detach().numpy(), hidden.numpy(), cells.numpy())
        ctx.save_for_backward(gates, recurrent, hidden, cells)
        return hidden[1:].clone()

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, outer: Tensor) -> tuple[Tensor, Tensor]:
        gates, recurrent, hidden, cells = (part.detach() for part in ctx.saved_tensors)
        slopes = torch.empty_like(gates)
        arrays = (gates, recurrent, cells, cells.tanh(), outer.contiguous(), slopes)
        _backward(*(part.numpy() for part in arrays))
        return slopes, slopes.T @ hidden[:-1]


@ordered_kernel
def _sigmoid(x: Any) -> Any:
    one = np.float32(1)
    lowest: Any = np.float32(-30)
    small = simd.exp(max(-abs(x), lowest))
    return (one if x > 0 else small) / (one + small)


@kernel
def _add_product(matrix: np.ndarray, vector: np.ndarray, into: np.ndarray) -> None:
    """into += matrix @ vector, four rows at a time."""
    for row in range(0, len(matrix), 4):
        a = b = c = d = np.float32(0)
        for k in range(len(vector)):
            a += matrix[row, k] * vector[k]
            b += matrix[row + 1, k] * vector[k]
            c += matrix[row + 2, k] * vector[k]
            d += matrix[row + 3, k] * vector[k]
        for offset, total in enumerate((a, b, c, d)):
            into[row + offset] += total


@ordered_kernel
def _forward(gates: np.ndarray, weights: np.ndarray, hidden: np.ndarray, cells: np.ndarray) -> None:
    """c_t = f * c_t-1 + i * g and h_t = o * tanh(c_t). The gates are activated in place."""
    n, one, two = weights.shape[1], np.float32(1), np.float32(2)
    for t in range(len(gates)):
        gate = gates[t]
        _add_product(weights, hidden[t], gate)
        gate[2 * n : 3 * n] *= two  # tanh(x) = 2 * sigmoid(2x) - 1
        for k in range(4 * n):
            gate[k] = _sigmoid(gate[k])
        for k in range(n):
            gate[2 * n + k] = two * gate[2 * n + k] - one
            cells[t + 1, k] = gate[n + k] * cells[t, k] + gate[k] * gate[2 * n + k]
            hidden[t + 1, k] = gate[3 * n + k] * (two * _sigmoid(two * cells[t + 1, k]) - one)


@kernel
def _backward(
    gates: np.ndarray,
    weights: np.ndarray,
    cells: np.ndarray,
    squashed: np.ndarray,
    outer: np.ndarray,
    slopes: np.ndarray,
) -> None:
    """Fills `slopes` with the gradient of each gate before its activation."""
    n, one = weights.shape[1], np.float32(1)
    of_hidden, of_cell = np.zeros(n, np.float32), np.zeros(n, np.float32)
    for t in range(len(gates) - 1, -1, -1):
        slope = slopes[t]
        for k in range(n):
            i, f, g, o = gates[t, k], gates[t, n + k], gates[t, 2 * n + k], gates[t, 3 * n + k]
            h, tanh = outer[t, k] + of_hidden[k], squashed[t + 1, k]
            c = of_cell[k] + h * o * (one - tanh * tanh)
            slope[k], slope[n + k] = c * g * i * (one - i), c * cells[t, k] * f * (one - f)
            slope[2 * n + k], slope[3 * n + k] = c * i * (one - g * g), h * tanh * o * (one - o)
            of_hidden[k], of_cell[k] = 0, c * f
        for row in range(0, 4 * n, 4):
            w, x, y, z = slope[row], slope[row + 1], slope[row + 2], slope[row + 3]
            for k in range(n):
                near = w * weights[row, k] + x * weights[row + 1, k]
                of_hidden[k] += near + y * weights[row + 2, k] + z * weights[row + 3, k]
