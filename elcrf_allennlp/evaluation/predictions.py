"""A model's tags beside the gold ones, as stored in a run's `predictions.jsonl`."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from more_itertools import chunked

from elcrf_allennlp.errors import InputError
from elcrf_allennlp.evaluation.scoring import Scorer
from elcrf_allennlp.labels.schemes import Scheme
from elcrf_allennlp.text.documents import Document
from elcrf_allennlp.text.files import read_lines, replacing

PREDICTIONS = "predictions.jsonl"


@dataclass
class Tagged:
    where: str
    tokens: list[str]
    gold: list[str]
    predicted: list[str]
    scheme: str
    outside: str

    @classmethod
    def of(
        cls, document: Document, gold: list[str], predicted: list[str], scheme: Scheme
    ) -> "Tagged":
        return cls(document.where, document.tokens, gold, predicted, scheme.kind, scheme.outside)

    @property
    def spelling(self) -> Scheme:
        return Scheme(self.scheme, self.outside)


def predict(model: Any, reader: Any, documents: Sequence[Document]) -> list[Tagged]:
    """Tags labelled documents, in batches of like length."""
    require_labels(documents)
    model.eval()
    space, found = model.label_space, {}
    for batch in chunked(
        sorted(range(len(documents)), key=lambda i: len(documents[i].offsets)), 64
    ):
        plain = (Document(documents[i].text, documents[i].offsets) for i in batch)
        instances = list(map(reader.document_to_instance, plain))
        for instance in instances:
            reader.apply_token_indexers(instance)
        for i, output in zip(batch, model.forward_on_instances(instances), strict=True):
            gold = space.respelled(documents[i].tags)
            found[i] = Tagged.of(documents[i], gold, output["tags"], space.scheme)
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
