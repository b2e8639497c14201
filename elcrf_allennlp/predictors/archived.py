"""A trained AllenNLP model and its reader, as the `Model` that predictions are made from."""

import os
from collections.abc import Sequence

import numpy as np
import torch
from allennlp.common.checks import ConfigurationError
from allennlp.data import DatasetReader
from allennlp.nn.util import get_text_field_mask, move_to_device

from elcrf_allennlp.dataset_readers.base import TaggingReader, token_tensors
from elcrf_allennlp.dataset_readers.columns import ColumnsReader
from elcrf_allennlp.engine.rules.kinds import Rule
from elcrf_allennlp.integration.imports import included, load_plugin
from elcrf_allennlp.models.archives import load_archive
from elcrf_allennlp.models.chain_tagger import ChainTagger
from elcrf_allennlp.models.inference import TorchInference


class ArchivedModel:
    def __init__(self, model: ChainTagger, reader: DatasetReader) -> None:
        if not isinstance(model, ChainTagger):
            raise ConfigurationError(f"this can't run a {type(model).__name__}")
        self._model, self._reader = model.eval(), reader
        splitter = reader if isinstance(reader, TaggingReader) else ColumnsReader()
        self.tokenize, self.divides_tokens = splitter.tokenize, splitter.divides_tokens
        self.space, self.task_name = model.label_space, splitter.task_name

    @torch.no_grad()
    def infer(self, rows: Sequence[list[str]], allowed: np.ndarray | None = None) -> TorchInference:
        tokens = token_tensors(rows, self._reader, self._model.vocab)
        tokens = move_to_device(tokens, self._model._get_prediction_device())
        mask = get_text_field_mask(tokens)
        chain = self._model.chain(tokens, mask)
        if allowed is not None:
            padding = ((0, 0), (0, mask.shape[1] - allowed.shape[1]), (0, 0))
            chain = chain.constrained(torch.from_numpy(np.pad(allowed, padding)))
        return TorchInference(chain, self._model.decoder, self.space.outside)


class LoadedArchive(ArchivedModel):
    """It travels to another process as its path."""

    def __init__(
        self,
        path: str,
        cuda_device: int = -1,
        rules: Sequence[Rule] = (),
        packages: Sequence[str] = (),
    ) -> None:
        load_plugin(packages)
        archive = load_archive(path, rules, cuda_device=cuda_device)
        super().__init__(archive.model, archive.validation_dataset_reader)
        self._source = os.path.abspath(path), cuda_device, rules

    def __reduce__(self) -> tuple[object, ...]:
        return LoadedArchive, (*self._source, tuple(included))
