"""An encoder's graph with its weights in 8 bits, and its products too."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
from onnx import NodeProto, TensorProto
from torch import Tensor, nn

from elcrf_allennlp.export.net import FUSED, Net

Peaks = dict[bytes, np.ndarray]  # by a layer's first row of weights, the largest of each input
_FEWEST_ROWS = 1024  # of a table that is worth rounding, as the word pieces' is
_LARGEST = np.float32(127)
_TINY = 1e-5


@contextmanager
def noted_peaks(model: nn.Module) -> Iterator[Peaks]:
    """Of whatever the model reads meanwhile."""
    peaks: Peaks = {}

    def note(layer: nn.Linear, inputs: tuple[Tensor, ...]) -> None:
        key = layer.weight[0].detach().numpy().tobytes()
        peak = inputs[0].detach().abs().flatten(0, -2).amax(0).numpy()
        peaks[key] = np.maximum(peaks.get(key, _TINY), peak)

    linear = (one for one in model.modules() if isinstance(one, nn.Linear))
    hooks = [one.register_forward_pre_hook(note) for one in linear]
    try:
        yield peaks
    finally:
        for hook in hooks:
            hook.remove()


def in_8_bits(net: Net, peaks: Peaks) -> Net:
    """A product whose inputs' peaks are known is worked out in 8 bits. Any other stays in 32, on
    weights that are restored when the graph loads."""
    g = replace(net, nodes=[], weights=dict(net.weights), prefix="rounded_")
    for node in net.nodes:
        tables = [net.weights.get(name, np.empty(0)) for name in node.input]
        if node.op_type == "MatMul" and tables[1].ndim == 2:
            peak = peaks.get(tables[1][:, 0].tobytes())
            if peak is None:
                restored = _restored(g, *_rounded(tables[1], _largest(tables[1], 0)))
                g("MatMul", node.input[0], restored, output=node.output[0])
            else:
                _quick_product(g, node, tables[1], peak)
        elif node.op_type == "Gather" and tables[0].ndim == 2 and len(tables[0]) >= _FEWEST_ROWS:
            parts = _rounded(tables[0], _largest(tables[0], 1))
            levels, scales = (g("Gather", one, node.input[1]) for one in parts)
            _restored(g, levels, scales, node.output[0])
        else:
            g.nodes.append(node)
    return g


def _quick_product(g: Net, node: NodeProto, weights: np.ndarray, peak: np.ndarray) -> None:
    """A window's inputs share one scale, and a few are far larger than the rest. So half of each
    one's size, in logarithms, is moved into its weights, as in SmoothQuant (Xiao et al., 2023).

    Without VNNI, x86 adds each two neighbouring products in 16 bits, which could overflow. Here
    two neighbouring weights add up to 128 at most, so every processor gives the exact sum.
    """
    shift = np.sqrt(peak / _largest(weights, 1)[:, 0]).astype(np.float32)
    shifted = weights * shift[:, None]
    pairs = shifted[:-1:2] + shifted[1::2]
    levels, scales = _rounded(shifted, np.maximum(_largest(shifted, 0), _largest(pairs, 0)))
    evened = g("Mul", node.input[0], 1 / shift)
    g("DynamicQuantizeMatMul", evened, levels, scales[0], output=node.output[0], domain=FUSED)


def _largest(table: np.ndarray, axis: int) -> np.ndarray:
    return np.abs(table).max(axis, keepdims=True).clip(_TINY)


def _rounded(table: np.ndarray, largest: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Whole numbers, and their scales."""
    scales = largest / _LARGEST
    return np.round(table / scales).astype(np.int8), scales


def _restored(g: Net, levels: np.ndarray | str, scales: np.ndarray | str, output: str = "") -> str:
    whole = g("Cast", levels, to=TensorProto.FLOAT)
    return g("Mul", whole, scales, output=output)
