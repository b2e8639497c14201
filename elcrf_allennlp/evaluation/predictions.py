"""A model's tags beside the gold ones, as stored in a run's `predictions.jsonl`."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path

from elcrf_allennlp.dataset_readers.base import TaggingReader
from elcrf_allennlp.engine.labels.schemes import Scheme
from elcrf_allennlp.engine.labels.scoring import Scorer
from elcrf_allennlp.engine.tagging.predictions import Model, by_length
from elcrf_allennlp.engine.text.documents import Document
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.evaluation.tagged import Tagged
from elcrf_allennlp.models.chain_tagger import ChainTagger
from elcrf_allennlp.predictors.archived import ArchivedModel
from elcrf_allennlp.sources.files import replacing
from elcrf_allennlp.sources.text import read_lines

PREDICTIONS = "predictions.jsonl"


def tagged(document: Document, gold: list[str], predicted: list[str], scheme: Scheme) -> Tagged:
    return Tagged(document.where, document.tokens, gold, predicted, scheme.kind, scheme.outside)


def predict(
    model: ChainTagger, reader: TaggingReader, documents: Sequence[Document]
) -> list[Tagged]:
    return tag(ArchivedModel(model, reader), documents)


def tag(tagger: Model, documents: Sequence[Document]) -> list[Tagged]:
    require_labels(documents)
    space, found = tagger.space, {}
    for batch in by_length({i: len(document.offsets) for i, document in enumerate(documents)}):
        labels = tagger.infer([documents[i].tokens for i in batch]).decode()
        for i, tags in zip(batch, space.names(labels), strict=True):
            gold = space.respelled(documents[i].tags or ())
            found[i] = tagged(documents[i], gold, tags, space.scheme)
    return [found[i] for i in range(len(documents))]


def require_labels(documents: Iterable[Document]) -> None:
    for document in documents:
        if document.tags is None:
            raise InputError("there are no labels here to score against", document.where)


def score(rows: Sequence[Tagged]) -> Scorer:
    return Scorer.of(((row.gold, row.predicted) for row in rows), rows[0].spelling)


def save(rows: Iterable[Tagged], path: Path) -> None:
    with replacing(path) as file:
        file.writelines(json.dumps(asdict(row)) + "\n" for row in rows)


def load(path: Path) -> list[Tagged]:
    rows = []
    for line in read_lines(str(path)):
        try:
            rows.append(Tagged(**json.loads(line.text)))
        except (ValueError, TypeError) as error:
            raise InputError(f"this is no saved prediction ({error})", line.where) from error
    if not rows:
        raise InputError("there are no predictions in it", str(path))
    return rows
