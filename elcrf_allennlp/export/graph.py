"""A tagger's path from ids to emissions, written out as an ONNX graph.

Each kind of module has one function here, so the graph is the same on every version of torch, and
a module that has none is refused by name. A constant that is a parameter has its name, so that
`elcrf finetune` can find it; ONNX Runtime folds any rearranging of it when it loads the graph.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from allennlp.common import Registrable
from allennlp.modules.text_field_embedders import BasicTextFieldEmbedder
from allennlp.modules.token_embedders import Embedding
from onnx import TensorProto, helper
from torch import nn

from elcrf_allennlp.engine.text.features import HASHED_WIDTH, SPELLING_WIDTH
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.export.net import Net
from elcrf_allennlp.models.chain_tagger import ChainTagger
from elcrf_allennlp.models.hmm import HmmTagger
from elcrf_allennlp.models.latent_crf_tagger import LatentCrfTagger
from elcrf_allennlp.models.local_taggers import MemmTagger, SoftmaxTagger
from elcrf_allennlp.modules.earlier_encoders import MismatchedEmbedder
from elcrf_allennlp.modules.encoders import BiLstm
from elcrf_allennlp.modules.hand_made import HandMadeEmbedder
from elcrf_allennlp.modules.hashed import BagEmbedder, HashedEmbedder
from elcrf_allennlp.modules.heads import PerStateHead, SharedHead, TypeAndPrefixHead
from elcrf_allennlp.modules.pretrained import PretrainedEmbedder
from elcrf_allennlp.modules.spelling import SpellingEmbedder
from elcrf_allennlp.modules.window import WindowEncoder
from elcrf_allennlp.modules.words import WordEmbedding

_END = 1 << 62


def refusal(part: object) -> InputError:
    registered = (item for names in Registrable._registry.values() for item in names.items())
    name = next((name for name, (kind, _) in registered if kind is type(part)), "")
    name = f"`{name}` ({type(part).__name__})" if name else type(part).__name__
    return InputError(f"{name} can't be exported; use the archive itself")


def entry_for(part: object, table: Mapping[Any, Any]) -> Any:
    """A subclass may compute anything, so only the very class counts."""
    if type(part) not in table:
        raise refusal(part)
    return table[type(part)]


class _Graph(Net):
    def __init__(self, model: nn.Module) -> None:
        super().__init__("emissions")
        self._names = {id(weights): name for name, weights in model.named_parameters()}
        self.read: list[str] = []

    def weight(self, value: object, name: str = "") -> str:
        return super().weight(value, name or self.name_of(value))

    def name_of(self, value: object) -> str:
        return self._names.get(id(value), "")

    def input(self, indexer: str, kind: int = TensorProto.INT64) -> str:
        self.read.append(indexer)
        self.inputs.append(helper.make_tensor_value_info(f"ids/{indexer}", kind, None))
        return self.inputs[-1].name

    def linear(self, x: str, weight: object, bias: object = None) -> str:
        product = self("MatMul", x, self("Transpose", weight))
        return product if bias is None else self("Add", product, bias)

    def next(self, x: str) -> str:
        """x at t + 1, in a table of three axes, with 0 past the end."""
        return self("Slice", self("Pad", x, [0, 0, 0, 0, 1, 0]), [1], [_END], [1])

    def real(self) -> str:
        """(batch, time, 1): 1 at real tokens."""
        return self("Unsqueeze", self("Cast", "mask", to=TensorProto.FLOAT), [2])


def _words(g: _Graph, module: Any, ids: str) -> str:
    if module.max_norm is not None:
        raise InputError("an embedding with `max_norm` can't be exported")
    vectors, projection = g("Gather", module.weight, ids), module._projection
    return g.linear(vectors, projection.weight, projection.bias) if projection else vectors


def _hashed(g: _Graph, module: HashedEmbedder, ids: str) -> str:
    buckets = g("Mod", ids, len(module.weight))
    columns = (g("Gather", buckets, i, axis=2) for i in range(HASHED_WIDTH))
    if not module.rounded:
        table = g("Identity", module.weight)
        return g("Sum", *(g("Gather", table, column) for column in columns))
    step = module.step()
    levels, name = (module.weight / step).round().to(torch.int8), g.name_of(module.weight)
    table = g("Identity", g.weight(levels, f"{name}.levels"))
    vectors = (g("Cast", g("Gather", table, column), to=TensorProto.FLOAT) for column in columns)
    return g("Mul", g("Sum", *vectors), g.weight(step, f"{name}.step"))


def _bag(g: _Graph, module: BagEmbedder, ids: str) -> str:
    vectors = g("Gather", module.weight, g("Mod", ids, len(module.weight)))
    return g("ReduceSum", vectors, [2], keepdims=0)


def _hand_made(g: _Graph, module: HandMadeEmbedder, ids: str) -> str:
    return g("ReduceSum", g("Gather", module.weights.weight, ids), [2], keepdims=0)


def _spelling(g: _Graph, module: SpellingEmbedder, ids: str) -> str:
    trigrams = np.arange(SPELLING_WIDTH - 2)[:, None] + np.arange(3)
    vectors = g("Gather", module.characters.weight, g("Gather", ids, trigrams, axis=2))
    filtered = g.linear(g("Reshape", vectors, [0, 0, 0, -1]), module.filters.weight)
    pooled = g("Add", g("ReduceMax", filtered, axes=[2], keepdims=0), module.filters.bias)
    shapes = g("Gather", module.shapes.weight, g("Gather", ids, SPELLING_WIDTH, axis=2))
    return g("Concat", g("Relu", pooled), shapes, axis=2)


def _pretrained(g: _Graph, module: PretrainedEmbedder, vectors: str) -> str:
    """Its `vectors` come from the encoder's own graph."""
    if module.scales is not None:
        vectors = g("Mul", g("Sub", vectors, module.scales.mean), module.scales.factor)
    elif module.is_averaged:
        vectors = g("LayerNormalization", vectors, np.ones(module.size, np.float32))
    projection = module.projection
    return g.linear(vectors, projection.weight, projection.bias) if projection else vectors


def _window(g: _Graph, module: Any, hidden: str) -> str:
    for i, (layer, dilation) in enumerate(zip(module.layers, module.dilations, strict=True)):
        seen = hidden
        if dilation:
            seen = g("Mul", seen, g.real())
            padded = g("Pad", seen, [0, dilation, 0, 0, dilation, 0])
            before = g("Slice", padded, [0], [-2 * dilation], [1])
            after = g("Slice", padded, [2 * dilation], [_END], [1])
            seen = g("Concat", before, seen, after, axis=2)
        output = g("Relu", g.linear(seen, layer.weight, layer.bias))
        hidden = g("Add", hidden, output) if i else output
    return hidden


def _bilstm(g: _Graph, module: BiLstm, hidden: str) -> str:
    lengths = g("ReduceSum", g("Cast", "mask", to=TensorProto.INT32), [1], keepdims=0)
    hidden = g("Transpose", hidden, perm=[1, 0, 2])
    for pair in zip(module.forwards, module.backwards, strict=True):
        # torch orders the gates input, forget, candidate, output. ONNX puts output second.
        gates = np.arange(2 * module.get_output_dim()).reshape(4, -1)[[0, 3, 1, 2]].ravel()
        weights, recurrent, *biases = (
            g("Concat", *(g("Unsqueeze", g("Gather", one, gates), [0]) for one in both), axis=0)
            for both in zip(*(lstm.parameters() for lstm in pair), strict=True)
        )
        inputs = hidden, weights, recurrent, g("Concat", *biases, axis=1), lengths
        found = g("LSTM", *inputs, direction="bidirectional", hidden_size=pair[0].hidden_size)
        hidden = g("Reshape", g("Transpose", found, perm=[0, 2, 1, 3]), [0, 0, -1])
    return g("Transpose", hidden, perm=[1, 0, 2])


def _per_state(head: PerStateHead) -> tuple[torch.Tensor, torch.Tensor]:
    return head.by_state.weight, head.by_state.bias


def _shared(head: SharedHead) -> tuple[torch.Tensor, torch.Tensor]:
    """The terms add up to one matrix."""
    label = head.get_buffer("_label_of_state")
    weight = head.by_label.weight[label]
    if head.by_state is not None:
        own = head.by_state.weight
        weight = weight + (
            own @ head.summary.weight if isinstance(head.summary, nn.Linear) else own
        )
    return weight, head.by_label.bias[label]


def _type_and_prefix(head: TypeAndPrefixHead) -> tuple[torch.Tensor, torch.Tensor]:
    sums = head.get_buffer("sums")
    return sums @ head.by_part.weight, sums @ head.by_part.bias


_HEADS = {PerStateHead: _per_state, SharedHead: _shared, TypeAndPrefixHead: _type_and_prefix}
_PARTS = {
    Embedding: _words,
    WordEmbedding: _words,
    HashedEmbedder: _hashed,
    HandMadeEmbedder: _hand_made,
    BagEmbedder: _bag,
    SpellingEmbedder: _spelling,
    PretrainedEmbedder: _pretrained,
    MismatchedEmbedder: _pretrained,
    WindowEncoder: _window,
    BiLstm: _bilstm,
}


def _through(g: _Graph, module: Any, x: str) -> str:
    return entry_for(module, _PARTS)(g, module, x)


def _encoded(g: _Graph, model: ChainTagger) -> str:
    if type(model.text_field_embedder) is not BasicTextFieldEmbedder:
        raise refusal(model.text_field_embedder)
    parts = []
    for name, embedder in sorted(model.text_field_embedder._token_embedders.items()):
        kind = TensorProto.FLOAT if isinstance(embedder, PretrainedEmbedder) else TensorProto.INT64
        parts.append(_through(g, embedder, g.input(name, kind)))
    embedded = g("Concat", *parts, axis=2)
    return embedded if model.encoder is None else _through(g, model.encoder, embedded)


def _latent(g: _Graph, model: LatentCrfTagger, _: list[str]) -> str:
    """Any head is written as a `per_state` one, with the temperature in it."""
    heads = [entry_for(model.head, _HEADS)(model.head)]
    heads += [(model.chain_head.weight, model.chain_head.bias)] if model.chain_head else []
    weight, bias = (torch.cat(parts) / model.temperature for parts in zip(*heads, strict=True))
    named = g.weight(weight, "head.by_state.weight"), g.weight(bias, "head.by_state.bias")
    return g.linear(_encoded(g, model), *named)


def _softmax(g: _Graph, model: ChainTagger, _: list[str]) -> str:
    return g("LogSoftmax", g.linear(_encoded(g, model), model.head.weight, model.head.bias), axis=2)


def _memm(g: _Graph, model: MemmTagger, indexers: list[str]) -> str:
    """As in `MemmTagger.chain`."""
    steps, _, no_end = model.transition_scores(torch.device("cpu"))
    follows = g("Cast", g.next(g.real()), to=TensorProto.BOOL)
    scores = g("Add", _softmax(g, model, indexers), g("Where", follows, np.float32(0), no_end))
    ahead = g("Exp", g("Cast", g.next(scores), to=TensorProto.DOUBLE))
    sums = g("MatMul", ahead, steps.double().exp().T)
    charges = g("Cast", g("Log", sums), to=TensorProto.FLOAT)
    charged = g("And", follows, g("Greater", sums, np.float64(0)))
    return g("Sub", scores, g("Where", charged, charges, np.float32(0)))


def _hmm(g: _Graph, model: HmmTagger, indexers: list[str]) -> str:
    table = model.word_scores(torch.arange(len(model.word_counts)))
    return g("Gather", table, g.input(indexers[0]))


_MODELS = {LatentCrfTagger: _latent, SoftmaxTagger: _softmax, MemmTagger: _memm, HmmTagger: _hmm}


@torch.no_grad()
def emission_graph(model: ChainTagger, indexers: list[str]) -> tuple[bytes, list[str]]:
    """The graph, and the indexers whose ids it reads."""
    g = _Graph(model)
    output = entry_for(model, _MODELS)(g, model, indexers)
    g.inputs.append(helper.make_tensor_value_info("mask", TensorProto.BOOL, ["batch", "time"]))
    for name in (output, g("Softmax", output, axis=2)):
        g.outputs.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, None))
    return g.serialized(), g.read
