"""python-crfsuite on our tokens and window features: a baseline, and a peer for speed."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pycrfsuite

from elcrf_allennlp.engine.text.documents import Document
from elcrf_allennlp.engine.text.features import window_features
from elcrf_allennlp.evaluation.predictions import Tagged, tagged
from elcrf_allennlp.training.fit import reader_of


class Baseline:
    def __init__(self, documents: Sequence[Document], iterations: int = 60) -> None:
        trainer = pycrfsuite.Trainer(verbose=False)
        trainer.set_params({"c1": 0.05, "c2": 0.05, "max_iterations": iterations})
        for document in documents:
            trainer.append(window_features(document.tokens), document.tags)
        with tempfile.TemporaryDirectory() as folder:
            trainer.train(str(Path(folder, "model")))
            self._model = Path(folder, "model").read_bytes()  # the tagger doesn't copy it
        self.tagger = pycrfsuite.Tagger()
        self.tagger.open_inmemory(self._model)

    def tagged(self, documents: Sequence[Document]) -> list[Tagged]:
        return [
            tagged(d, d.tags or [], self.tagger.tag(window_features(d.tokens)), d.scheme)
            for d in documents
        ]


def cross_validate(config: dict[str, Any], folds: int | None) -> list[Tagged]:
    documents = reader_of(config).documents(config["train_data_path"])
    k = folds or len(documents)
    by_fold = [
        Baseline([d for i, d in enumerate(documents) if i % k != fold]).tagged(documents[fold::k])
        for fold in range(k)
    ]
    return [by_fold[i % k][i // k] for i in range(len(documents))]
