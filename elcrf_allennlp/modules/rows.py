"""The base of the indexers that need no vocabulary."""

import numpy as np
import torch
from allennlp.data import Token, TokenIndexer, Vocabulary
from allennlp.data.token_indexers.token_indexer import IndexedTokenList
from overrides import overrides
from torch import Tensor

from elcrf_allennlp.engine.text.features import OF_SEQUENCES, OF_WORDS


class RowIndexer(TokenIndexer):
    """Gives each token a fixed-width row of numbers."""

    name: str  # of its features in `engine/text/features.py`

    def rows(self, words: list[str]) -> np.ndarray:
        return (OF_WORDS | OF_SEQUENCES)[self.name](words)

    @overrides
    def count_vocab_items(self, token: Token, counter: dict[str, dict[str, int]]) -> None:
        """There is nothing to count."""

    @overrides(check_signature=False)
    def tokens_to_indices(self, tokens: list[Token], vocabulary: Vocabulary) -> IndexedTokenList:
        return {"rows": self.rows([token.text for token in tokens])}

    @overrides(check_signature=False)
    def get_empty_token_list(self) -> IndexedTokenList:
        return {"rows": self.rows([])}

    @overrides(check_signature=False)
    def as_padded_tensor_dict(
        self, tokens: IndexedTokenList, padding_lengths: dict[str, int]
    ) -> dict[str, Tensor]:
        rows = tokens["rows"]
        padded = np.zeros((padding_lengths["rows"], rows.shape[1]), rows.dtype)
        padded[: len(rows)] = rows
        return {"rows": torch.from_numpy(padded)}
