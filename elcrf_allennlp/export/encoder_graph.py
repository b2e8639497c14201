"""A pretrained encoder as an ONNX graph of its own, from one window's pieces to their vectors.

One window at a time needs no padding, so no answer depends on what else is in its batch.
"""

import io
import warnings
from inspect import signature
from typing import Any, cast

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from elcrf_allennlp.errors import InputError
from elcrf_allennlp.modules.pretrained import PretrainedEmbedder

_OPSET = 17 if hasattr(torch, "compile") else 14  # torch 1.12 writes no later one
_FEWEST_ROWS = 1024  # of a table that is worth rounding, as the word pieces' is


class _Window(nn.Module):
    def __init__(self, embedder: PretrainedEmbedder) -> None:
        super().__init__()
        self.embedder = embedder

    def forward(self, pieces: Tensor) -> Tensor:
        return self.embedder.of_pieces(pieces[:1], pieces[1:])[0]


def encoder_graph(embedder: PretrainedEmbedder) -> bytes:
    """Its input is (2, places), the ids and their cases, and its output is (places, size)."""
    file = io.BytesIO()
    options: dict[str, Any] = {"input_names": ["pieces"], "output_names": ["vectors"]}
    options["dynamic_axes"] = {"pieces": {1: "places"}, "vectors": {0: "places"}}
    if "dynamo" in signature(torch.onnx.export).parameters:
        options["dynamo"] = False
    example = torch.full((2, 7), 3)
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")
        try:
            window, target = _Window(embedder).eval(), cast(Any, file)
            torch.onnx.export(window, (example,), target, opset_version=_OPSET, **options)
        except RuntimeError as error:
            name = embedder.description.name
            raise InputError(f"{name} can't be exported ({error!s:.200})") from error
    return file.getvalue()


def in_8_bits(graph: bytes) -> bytes:
    """The weights alone are rounded. Rounding the inputs too costs accuracy, and on a processor
    without VNNI it gains no speed."""
    model = onnx.load_from_string(graph)
    weights = {one.name: numpy_helper.to_array(one) for one in model.graph.initializer}
    nodes = []
    for node in model.graph.node:
        tables = [weights.get(name, np.empty(0)) for name in node.input]
        if node.op_type == "MatMul" and tables[1].ndim == 2:
            parts = _rounded(node.input[1], weights, axis=0)
            node.input[1] = f"{node.output[0]}.weights"
            nodes += [*_restoring(*parts, node.input[1]), node]  # folded when the graph loads
        elif node.op_type == "Gather" and tables[0].ndim == 2 and len(tables[0]) >= _FEWEST_ROWS:
            (table, ids), (output,) = node.input, node.output
            rows = f"{output}.levels", f"{output}.scales"
            for part, row in zip(_rounded(table, weights, axis=1), rows, strict=True):
                nodes.append(helper.make_node("Gather", [part, ids], [row]))
            nodes += _restoring(*rows, output)
        else:
            nodes.append(node)
    used = {name for node in nodes for name in node.input}
    kept = [numpy_helper.from_array(array, name) for name, array in weights.items() if name in used]
    rounded = helper.make_graph(nodes, "encoder", model.graph.input, model.graph.output, kept)
    built = helper.make_model(
        rounded, opset_imports=model.opset_import, ir_version=model.ir_version
    )
    return built.SerializeToString()


def _rounded(name: str, weights: dict[str, np.ndarray], axis: int) -> tuple[str, str]:
    """Adds a table's whole numbers and their scales to the weights, and gives their names."""
    scales = np.abs(weights[name]).max(axis, keepdims=True).clip(1e-30) / np.float32(127)
    weights[f"{name}.levels"] = np.round(weights[name] / scales).astype(np.int8)
    weights[f"{name}.scales"] = scales
    return f"{name}.levels", f"{name}.scales"


def _restoring(levels: str, scales: str, output: str) -> list[Any]:
    return [
        helper.make_node("Cast", [levels], [f"{output}.cast"], to=TensorProto.FLOAT),
        helper.make_node("Mul", [f"{output}.cast", scales], [output]),
    ]
