"""Hand-made window features, for the baselines."""

import zlib
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from allennlp.data import TokenIndexer, Vocabulary
from allennlp.modules.token_embedders import TokenEmbedder
from overrides import overrides
from torch import Tensor, nn

from elcrf_allennlp.modules.spelling import RowIndexer, shape
from elcrf_allennlp.modules.words import plain

_BUCKETS = 1 << 15  # features are hashed into this many; archives depend on it


@lru_cache(maxsize=1 << 16)
def _describe(word: str) -> tuple[str, ...]:
    lower = plain(word).lower()
    marks = f"{word[:1].isupper():d}{word.isupper():d}{word.isdigit():d}{word.endswith('.'):d}"
    return f"w={lower}", f"s={shape(word)}", f"m={marks}", f"p={lower[:3]}", f"e={lower[-3:]}"


def window_features(words: Sequence[str]) -> list[list[str]]:
    """A token's word, shape, capitals, digits, full stop and affixes, and the word and shape of
    two neighbours on each side."""
    padded = [_describe(word) for word in ("", "", *words, "", "")]
    return [
        [*padded[t], *(f"{d}{f}" for d in (-2, -1, 1, 2) for f in padded[t + d][:2])]
        for t in range(2, len(padded) - 2)
    ]


@TokenIndexer.register("hand_made")
class HandMadeIndexer(RowIndexer):
    @overrides
    def rows(self, words: list[str]) -> np.ndarray:
        ids = [
            [1 + zlib.crc32(feature.encode("utf-8", "replace")) % (_BUCKETS - 1) for feature in row]
            for row in window_features(words or [""])
        ]
        return np.array(ids, np.int64)[: len(words)]


@TokenEmbedder.register("hand_made")
class HandMadeEmbedder(TokenEmbedder):
    """The sum of a weight vector for each feature, as long as the number of labels.

    Under a linear head, that spans exactly the log-linear models on these features.
    """

    def __init__(self, vocab: Vocabulary) -> None:
        super().__init__()
        self.weights = nn.EmbeddingBag(_BUCKETS, vocab.get_vocab_size("labels"), mode="sum")
        nn.init.zeros_(self.weights.weight)

    @overrides
    def get_output_dim(self) -> int:
        return self.weights.embedding_dim

    def forward(self, rows: Tensor) -> Tensor:
        return self.weights(rows.flatten(0, -2)).view(*rows.shape[:-1], -1)
