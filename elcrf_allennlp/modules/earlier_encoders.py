"""The names and weights of encoders that stored configs and archives have, on `pretrained`."""

from typing import TYPE_CHECKING, Any, Optional

import numpy as np
import torch
from allennlp.common import Params
from allennlp.data import TokenIndexer, Vocabulary
from allennlp.modules.token_embedders import TokenEmbedder
from overrides import overrides
from torch import Tensor, nn

from elcrf_allennlp.modules.dropout import Dropout
from elcrf_allennlp.modules.pretrained import PretrainedEmbedder, PretrainedIndexer
from elcrf_allennlp.modules.rows import RowIndexer

if TYPE_CHECKING:
    from transformers import PreTrainedModel

_STOCK, _STAND_IN = "pretrained_transformer_mismatched", "pretrained_mismatched"


@TokenIndexer.register("frozen_transformer")
class FrozenIndexer(RowIndexer):
    """A frozen `pretrained` encoder that belongs to the reader, and so stays out of the archive."""

    def __init__(self, model_name: str, max_length: int = 256, cache: Optional[str] = None) -> None:
        super().__init__()
        vocab = Vocabulary()
        self._encoder = PretrainedEmbedder(vocab, model_name, trainable=False, cache=cache)
        window = min(max_length, self._encoder.description.longest)
        self._word_pieces = PretrainedIndexer(model_name, window).word_pieces(vocab)

    @overrides
    def rows(self, words: list[str]) -> np.ndarray:
        pieces = torch.from_numpy(np.stack(self._word_pieces(words), 1))
        return self._encoder.frozen_vectors(pieces, len(words)).astype(np.float16)


@TokenEmbedder.register("frozen_transformer")
class FrozenProjection(TokenEmbedder):
    def __init__(self, input_dim: int, output_dim: int, dropout: float = 0.3) -> None:
        super().__init__()
        self.dropout, self.projection = Dropout(dropout), nn.Linear(input_dim, output_dim)

    @overrides
    def get_output_dim(self) -> int:
        return self.projection.out_features

    def forward(self, rows: Tensor) -> Tensor:
        return self.projection(self.dropout(rows.float()))


TokenIndexer.register(_STAND_IN)(PretrainedIndexer)


@TokenEmbedder.register(_STAND_IN)
class MismatchedEmbedder(PretrainedEmbedder):
    """Has the very parameters of AllenNLP's, whose tokenizer fails from transformers 4.44."""

    def __init__(
        self, max_length: Optional[int] = None, train_parameters: bool = True, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.transformer_model.requires_grad_(train_parameters)

    @overrides
    def _prepare_training(self, model: "PreTrainedModel") -> None:
        """Every weight is trained, and none is added."""

    def _load_from_state_dict(self, state: dict[str, Tensor], prefix: str, *rest: object) -> None:
        stock = f"{prefix}_matched_embedder."
        for key in [key for key in state if key.startswith(stock)]:
            state[prefix + key.removeprefix(stock)] = state.pop(key)
        words = self.transformer_model.get_input_embeddings().weight
        name = next(prefix + name for name, one in self.named_parameters() if one is words)
        self.transformer_model.resize_token_embeddings(len(state.get(name, words)))
        super()._load_from_state_dict(state, prefix, *rest)


def respell(params: Params | str, weights_follow: bool = False) -> None:
    """Puts ours in place of AllenNLP's word pieces, within a reader's or a model's settings."""
    if isinstance(params, str):
        return
    embedder = params.params.get("text_field_embedder") or {}
    embedders = list((embedder.get("token_embedders") or {}).values())
    for part in (*(params.params.get("token_indexers") or {}).values(), *embedders):
        if isinstance(part, dict) and part.get("type") == _STOCK:
            part["type"] = _STAND_IN
            if not set(part.get("tokenizer_kwargs") or ()) - {"add_prefix_space"}:
                part.pop("tokenizer_kwargs", None)
    for part in embedders if weights_follow else ():
        if isinstance(part, dict) and part.get("type") in ("pretrained", _STAND_IN):
            part["weights_follow"] = True
