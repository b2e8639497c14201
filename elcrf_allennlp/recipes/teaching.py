"""`elcrf finetune`: teaches an exported parser a few corrections, and keeps it as it was elsewhere.

It trains on the corrections, with some values replaced so that it is their form that is learned,
and on synthetic references with the labels that the parser gave them before.
"""

import copy
import random
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace

import torch
from allennlp.common import Params
from allennlp.data.data_loaders import SimpleDataLoader
from allennlp.training import Trainer

from elcrf_allennlp.dataset_readers.citation import CitationReader
from elcrf_allennlp.engine.labels.partial import matches
from elcrf_allennlp.engine.tagging.predictions import predict
from elcrf_allennlp.engine.tagging.requests import ParsedRequest
from elcrf_allennlp.engine.text.documents import Document
from elcrf_allennlp.export.exporter import export_model
from elcrf_allennlp.models.latent_crf_tagger import LatentCrfTagger
from elcrf_allennlp.outputs.destinations import Destination
from elcrf_allennlp.predictors.archived import ArchivedModel
from elcrf_allennlp.recipes import pieces
from elcrf_allennlp.recipes.damage import damaged
from elcrf_allennlp.recipes.exported_parser import imported
from elcrf_allennlp.recipes.generator import Writer
from elcrf_allennlp.recipes.pieces import Pieces
from elcrf_allennlp.recipes.relabelling import pieces_of

_CORRECTED, _REPLAYED = 16, 48  # in each step
_VARIED, _OTHER_TEXT = 0.7, 0.04  # the shares of each
_TRAINER = {
    "num_epochs": 1,
    "optimizer": {"type": "fused_adam", "lr": 0.002},
    "learning_rate_scheduler": {"type": "linear_with_warmup", "warmup_steps": 10},
    "grad_norm": 5,
    "cuda_device": -1,
    "checkpointer": None,
    "run_confidence_checks": False,
}


def finetune(
    path: str, data: Sequence[str], target: Destination, steps: int
) -> tuple[int, int, int]:
    """Gives the number of corrections, and how many were right before and after."""
    torch.manual_seed(0)
    (model, reader), rng = imported(path), random.Random(0)
    examples = [pieces_of(document, model.label_space) for document in reader.documents(list(data))]
    exact = [pieces.document(one, reader.tokenize) for one in examples]
    before, writer = _right(model, reader, exact), Writer(rng)
    varied = [
        damaged(writer.refilled(one), rng) if rng.random() < _VARIED else one
        for one in rng.choices(examples, k=steps * _CORRECTED)
    ]
    documents = [pieces.document(one, reader.tokenize) for one in varied]
    texts = map(pieces.text_of, _synthetic(writer, rng, steps * _REPLAYED))
    documents += _tagged(model, reader, [Document(text, reader.tokenize(text)) for text in texts])
    instances = [reader.document_to_instance(one) for one in documents if one.offsets]
    for instance in instances:
        reader.apply_token_indexers(instance)
    rng.shuffle(instances)
    loader = SimpleDataLoader(instances, _CORRECTED + _REPLAYED, vocab=model.vocab)
    with tempfile.TemporaryDirectory() as folder:
        parts = {"model": model, "data_loader": loader, "serialization_dir": folder}
        Trainer.from_params(Params(copy.deepcopy(_TRAINER)), **parts).train()
    export_model(model, reader, target, path)
    return len(exact), before, _right(model, reader, exact)


def _synthetic(writer: Writer, rng: random.Random, count: int) -> Iterator[Pieces]:
    for _ in range(count):
        is_other = rng.random() < _OTHER_TEXT
        yield damaged(writer.other_text() if is_other else writer.reference(writer.language()), rng)


def _tagged(
    model: LatentCrfTagger, reader: CitationReader, documents: list[Document]
) -> list[Document]:
    results = predict(ArchivedModel(model, reader), list(map(ParsedRequest, documents)), {})
    pairs = zip(documents, results, strict=True)
    return [
        replace(one, tags=found["tags"], scheme=model.label_space.scheme) for one, found in pairs
    ]


def _right(model: LatentCrfTagger, reader: CitationReader, gold: list[Document]) -> int:
    def is_right(one: Document, found: Document) -> bool:
        pairs = zip(one.tags or (), found.tags or (), strict=True)
        return all(matches(wanted, tag, found.scheme) for wanted, tag in pairs)

    return sum(map(is_right, gold, _tagged(model, reader, gold)))
