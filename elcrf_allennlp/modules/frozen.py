"""A pretrained transformer's vectors as fixed features.

Each sequence is encoded once and kept on disk, so further epochs, folds and runs cost nothing.
"""

import hashlib
import json
import os
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Optional

import numpy as np
import torch
from allennlp.data import TokenIndexer
from allennlp.modules.token_embedders import TokenEmbedder
from overrides import overrides
from torch import Tensor, nn

from elcrf_allennlp.engine.text.features import plain
from elcrf_allennlp.modules.dropout import Dropout
from elcrf_allennlp.modules.rows import RowIndexer
from elcrf_allennlp.modules.vector_cache import VectorCache

ENCODING_VERSION = 1  # of what `_encode` computes


class _Pretrained(NamedTuple):
    tokenizer: Any
    model: Any
    digest: str  # of its weights, settings and word pieces


@lru_cache(maxsize=2)
def _pretrained(model_name: str, stamps: tuple[int, ...]) -> _Pretrained:
    """`stamps` tells this process when a folder's files have changed."""
    from transformers import AutoModel, AutoTokenizer

    with torch.random.fork_rng(devices=[]):  # layers that the files lack are drawn at random
        torch.default_generator.manual_seed(0)
        model = AutoModel.from_pretrained(model_name).eval()
    tokenizer = AutoTokenizer.from_pretrained(model_name, add_prefix_space=True)
    settings = {k: v for k, v in model.config.to_dict().items() if k != "_name_or_path"}
    described = json.dumps(settings, sort_keys=True, default=str)
    digest = hashlib.sha256((described + tokenizer.backend_tokenizer.to_str()).encode())
    for weights in model.state_dict().values():
        digest.update(weights.float().contiguous().numpy().data)
    return _Pretrained(tokenizer, model, digest.hexdigest())


@torch.no_grad()
def _encode(pretrained: _Pretrained, max_length: int, words: list[str]) -> np.ndarray:
    """The mean over a word's pieces and the upper two thirds of the layers, at unit variance.

    A long sequence is read in windows that overlap by a quarter.
    """
    tokenizer, model, _ = pretrained
    sums, counts = torch.zeros(len(words), model.config.hidden_size), torch.zeros(len(words), 1)
    options = {"truncation": True, "max_length": max_length, "stride": max_length // 4}
    windows = tokenizer(
        list(map(plain, words)), is_split_into_words=True, return_overflowing_tokens=True, **options
    )
    for window, ids in enumerate(windows["input_ids"]):
        layers = model(torch.tensor([ids]), output_hidden_states=True).hidden_states
        pieces = torch.cat(layers[len(layers) // 3 :]).mean(0)
        for piece, word in zip(pieces, windows.word_ids(window), strict=True):
            if word is not None:
                sums[word] += piece
                counts[word] += 1
    return nn.functional.layer_norm(sums / counts.clamp(min=1), sums.shape[1:]).half().numpy()


@TokenIndexer.register("frozen_transformer")
class FrozenTransformerIndexer(RowIndexer):
    """
    # Parameters

    model_name : a Hugging Face name or folder. It is not stored in the archive.
    max_length : the window, in word pieces.
    cache : a folder for the vectors; by default `$ELCRF_CACHE`, and without either, none.
    """

    def __init__(self, model_name: str, max_length: int = 256, cache: Optional[str] = None) -> None:
        super().__init__()
        self._name, self._max_length = model_name, max_length
        files = sorted(Path(model_name).iterdir()) if os.path.isdir(model_name) else ()
        self._stamps = tuple(path.stat().st_mtime_ns for path in files)
        folder = cache or os.environ.get("ELCRF_CACHE")
        self._cache = VectorCache(Path(folder)) if folder else None

    @overrides
    def rows(self, words: list[str]) -> np.ndarray:
        pretrained = _pretrained(self._name, self._stamps)
        if self._cache is None:
            return _encode(pretrained, self._max_length, words)
        key = [ENCODING_VERSION, pretrained.digest, self._max_length, words]
        return self._cache.get(key, lambda: _encode(pretrained, self._max_length, words))


@TokenEmbedder.register("frozen_transformer")
class FrozenTransformerEmbedder(TokenEmbedder):
    """Projects the indexer's vectors from `input_dim` to `output_dim`, after dropout."""

    def __init__(self, input_dim: int, output_dim: int, dropout: float = 0.3) -> None:
        super().__init__()
        self.dropout, self.projection = Dropout(dropout), nn.Linear(input_dim, output_dim)

    @overrides
    def get_output_dim(self) -> int:
        return self.projection.out_features

    def forward(self, rows: Tensor) -> Tensor:
        return self.projection(self.dropout(rows.float()))
