"""An exported model as one that can be trained again. Its head and transitions have full rank."""

from typing import Any

import onnx
import torch
from allennlp.data import Tokenizer, Vocabulary
from allennlp.modules.text_field_embedders import BasicTextFieldEmbedder

from elcrf_allennlp.dataset_readers.base import SCHEME_NAMESPACE
from elcrf_allennlp.dataset_readers.citation import CitationReader
from elcrf_allennlp.engine.runtime import model_file
from elcrf_allennlp.engine.runtime.manifest import Manifest
from elcrf_allennlp.engine.runtime.model import ExportedModel
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.models.latent_crf_tagger import LatentCrfTagger
from elcrf_allennlp.models.vocabulary import STATE_NAMESPACE
from elcrf_allennlp.modules.encoders import BiLstm
from elcrf_allennlp.modules.hashed import HashedEmbedder, HashedIndexer
from elcrf_allennlp.modules.window import WindowEncoder

_TABLE = "text_field_embedder.token_embedder_tokens.weight"


def imported(path: str) -> tuple[LatentCrfTagger, CitationReader]:
    stored = model_file.read(path)
    ExportedModel(stored, path)  # which refuses one that is damaged
    manifest = stored.manifest
    graph = onnx.load_model_from_string(stored.graph).graph
    weights = {
        one.name: torch.tensor(onnx.numpy_helper.to_array(one))
        for one in graph.initializer
        if "." in one.name
    }
    rounded = f"{_TABLE}.levels" in weights
    if rounded:
        weights[_TABLE] = weights.pop(f"{_TABLE}.levels") * weights.pop(f"{_TABLE}.step")
    table = weights.get(_TABLE)
    is_hashed = manifest["inputs"] == {"ids/tokens": {"type": "hashed"}}
    fits = is_hashed and manifest["task"] == "citation"
    if not fits or table is None or "encoder" not in manifest or "chains" in manifest:
        raise InputError(
            "only a reference parser on hashed features, with no rules or extra chains, can go on "
            "from its export. Fine-tune this model's archive with finetune.libsonnet",
            path,
        )
    settings: dict[str, Any] = dict(manifest["encoder"], input_size=table.shape[1])
    kind: Any = {"window": WindowEncoder, "bilstm": BiLstm}[settings.pop("type")]
    hashed = HashedEmbedder(table.shape[1], len(table), 0.15, rounded)
    embedder = BasicTextFieldEmbedder({"tokens": hashed})
    model = LatentCrfTagger(
        _vocabulary(manifest), text_field_embedder=embedder, encoder=kind(**settings)
    )
    names = "transitions", "start_scores", "end_scores"
    for name, array in zip(names, stored.arrays, strict=True):
        weights[f"crf.{name}"] = torch.tensor(array).nan_to_num(neginf=0.0)
    model.load_state_dict({**weights, "crf.state_scores": torch.zeros(model.crf.num_states)})
    return model, CitationReader(
        token_indexers={"tokens": HashedIndexer()},
        tokenizer=Tokenizer.by_name(manifest["tokenizer"])(),
        scheme=manifest["scheme"]["kind"],
    )


def _vocabulary(manifest: Manifest) -> Vocabulary:
    vocab = Vocabulary()
    vocab.add_tokens_to_namespace(manifest["labels"], "labels")
    vocab.add_token_to_namespace("{kind} {outside}".format(**manifest["scheme"]), SCHEME_NAMESPACE)
    for label, size in zip(manifest["labels"], manifest["states_per_label"], strict=True):
        vocab.add_tokens_to_namespace([f"{label}#{k}" for k in range(size)], STATE_NAMESPACE)
    return vocab
