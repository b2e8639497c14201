"""A pretrained encoder as an ONNX graph of its own, from one window's pieces to their vectors.

One window at a time needs no padding, so no answer depends on what else is in its batch. The input
is (2, places), the ids and their cases, and the output is (places, size).
"""

import io
import warnings
from dataclasses import replace
from inspect import signature
from typing import Any, cast

import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from elcrf_allennlp.errors import InputError
from elcrf_allennlp.export.net import FUSED, OPSET, Net
from elcrf_allennlp.modules.pretrained import PretrainedEmbedder

_TRACED_OPSET = OPSET if hasattr(torch, "compile") else 14  # torch 1.12 writes no later one
_BERTS = ("bert", "roberta", "xlm-roberta", "camembert")


def empty_net() -> Net:
    pieces = helper.make_tensor_value_info("pieces", TensorProto.INT64, [2, "places"])
    vectors = helper.make_tensor_value_info("vectors", TensorProto.FLOAT, None)
    return Net("encoder", [pieces], [vectors])


@torch.no_grad()
def encoder_graph(embedder: PretrainedEmbedder) -> Net:
    config = embedder.transformer_model.config
    is_bert = config.model_type in _BERTS and not config.is_decoder
    if is_bert and (config.position_embedding_type, config.hidden_act) == ("absolute", "gelu"):
        return _fused(embedder)
    return _traced(embedder)


def _fused(embedder: PretrainedEmbedder) -> Net:
    """BERT and its kin in ten operators a layer, where tracing gives some eighty."""
    g, model = empty_net(), embedder.transformer_model
    tables = model.embeddings
    x = g("Gather", tables.word_embeddings.weight, g("Gather", "pieces", 0))
    if embedder.cases is not None:
        x = g("Add", x, g("Gather", embedder.cases, g("Gather", "pieces", 1)))
    places = tables.position_embeddings.weight[-embedder.description.longest :]
    places = places + tables.token_type_embeddings.weight[0]
    x = g("Add", x, g("Slice", places, [0], g("Shape", "pieces", start=1)))
    norm = tables.LayerNorm
    x = g("LayerNormalization", g("Unsqueeze", x, [0]), norm.weight, norm.bias, epsilon=norm.eps)
    states = [x]
    for layer in model.encoder.layer[: max(embedder.layers)]:
        states.append(_layer(g, layer, states[-1]))
    taken = [states[number] for number in embedder.layers]
    joined = g("Mean", *taken) if embedder.is_averaged else g("Concat", *taken, axis=2)
    g("Squeeze", joined, [0], output="vectors")
    return g


def _layer(g: Net, layer: Any, x: str) -> str:
    def added(part: Any, inner: str, skipped: str) -> str:
        norm, product = part.LayerNorm, g("MatMul", inner, part.dense.weight.T)
        inputs = product, skipped, norm.weight, norm.bias, part.dense.bias
        return g("SkipLayerNormalization", *inputs, epsilon=norm.eps, domain=FUSED)

    own = layer.attention.self
    parts = own.query, own.key, own.value
    together = g("MatMul", x, torch.cat([part.weight for part in parts]).T)
    apart = [f"{together}.{name}" for name in ("query", "key", "value")]
    g.nodes.append(helper.make_node("Split", [together], apart, axis=2))
    biases, heads = torch.cat([part.bias for part in parts]), own.num_attention_heads
    attended = g("MultiHeadAttention", *apart, biases, num_heads=heads, domain=FUSED)
    x, dense = added(layer.attention.output, attended, x), layer.intermediate.dense
    wide = g("BiasGelu", g("MatMul", x, dense.weight.T), dense.bias, domain=FUSED)
    return added(layer.output, wide, x)


class _Window(nn.Module):
    def __init__(self, embedder: PretrainedEmbedder) -> None:
        super().__init__()
        self.embedder = embedder

    def forward(self, pieces: Tensor) -> Tensor:
        return self.embedder.of_pieces(pieces[:1], pieces[1:])[0]


def _traced(embedder: PretrainedEmbedder) -> Net:
    file = io.BytesIO()
    options: dict[str, Any] = {"input_names": ["pieces"], "output_names": ["vectors"]}
    options["dynamic_axes"] = {"pieces": {1: "places"}, "vectors": {0: "places"}}
    if "dynamo" in signature(torch.onnx.export).parameters:
        options["dynamo"] = False
    example = torch.full((2, 7), 3)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            window, target = _Window(embedder).eval(), cast(Any, file)
            torch.onnx.export(window, (example,), target, opset_version=_TRACED_OPSET, **options)
        except RuntimeError as error:
            name = embedder.description.name
            raise InputError(f"{name} can't be exported ({error!s:.200})") from error
    graph = onnx.load_from_string(file.getvalue()).graph
    weights = {one.name: numpy_helper.to_array(one) for one in graph.initializer}
    return replace(empty_net(), nodes=list(graph.node), weights=weights, opset=_TRACED_OPSET)
