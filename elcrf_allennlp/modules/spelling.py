"""A word's characters and shape as features. They need no vocabulary, so any script has them."""

import re
import unicodedata
import zlib
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from allennlp.data import Token, TokenIndexer, Vocabulary
from allennlp.modules.token_embedders import TokenEmbedder
from overrides import overrides
from torch import Tensor, nn

from elcrf_allennlp.modules.words import plain

# Archives depend on these numbers, and on the ids below.
_HEAD, _TAIL = 8, 6  # a long word keeps this many characters from each end
_WIDTH = _HEAD + _TAIL + 2
_CHARACTERS, _SHAPES = 192, 1024


class RowIndexer(TokenIndexer):
    """An indexer that gives each token a fixed-width row of numbers, and needs no vocabulary."""

    def rows(self, words: list[str]) -> np.ndarray:
        raise NotImplementedError

    @overrides
    def count_vocab_items(self, token: Token, counter: dict[str, dict[str, int]]) -> None:
        """There is nothing to count."""

    @overrides(check_signature=False)
    def tokens_to_indices(self, tokens: list[Token], vocabulary: Vocabulary) -> dict[str, Any]:
        return {"rows": self.rows([token.text for token in tokens])}

    @overrides(check_signature=False)
    def get_empty_token_list(self) -> dict[str, Any]:
        return {"rows": self.rows([])}

    @overrides(check_signature=False)
    def as_padded_tensor_dict(
        self, tokens: dict[str, Any], padding_lengths: dict[str, int]
    ) -> dict[str, Tensor]:
        rows = tokens["rows"]
        padded = np.zeros((padding_lengths["rows"], rows.shape[1]), rows.dtype)
        padded[: len(rows)] = rows
        return {"rows": torch.from_numpy(padded)}


def shape(word: str) -> str:
    """`Xxx` for `Smith`, `dddd` for `1994`, `X-X` for `J-P`."""
    kinds = (
        "d" if c.isdigit() else "X" if c.isupper() else "x" if c.isalpha() else c for c in word[:40]
    )
    return re.sub(r"(d{5}|X{3}|x{2})(?:(?<=d)d+|(?<=X)X+|(?<=x)x+)", r"\1", "".join(kinds))[:12]


def _character(character: str) -> int:
    base = unicodedata.normalize("NFD", character)[0]  # é counts as e
    if base.isascii():
        return max(ord(base), 3)
    return 128 + zlib.crc32(unicodedata.category(base).encode()) % (_CHARACTERS - 128)


@lru_cache(maxsize=1 << 16)
def _row(word: str) -> bytes:
    word = plain(word)
    kept = word if len(word) <= _HEAD + _TAIL else word[:_HEAD] + word[-_TAIL:]
    ids = [1, *map(_character, kept), 2]
    shape_id = zlib.crc32(shape(word).encode("utf-8", "replace")) % _SHAPES
    return np.array([*ids, *[0] * (_WIDTH - len(ids)), shape_id], np.int64).tobytes()


@TokenIndexer.register("spelling")
class SpellingIndexer(RowIndexer):
    @overrides
    def rows(self, words: list[str]) -> np.ndarray:
        return np.frombuffer(b"".join(map(_row, words)), np.int64).reshape(-1, _WIDTH + 1)


@TokenEmbedder.register("spelling")
class SpellingEmbedder(TokenEmbedder):
    """A max-pooled convolution over character trigrams, beside an embedding of the shape."""

    def __init__(self, character_dim: int = 24, num_filters: int = 80, shape_dim: int = 16) -> None:
        super().__init__()
        self.characters = nn.Embedding(_CHARACTERS, character_dim, padding_idx=0)
        self.filters = nn.Linear(3 * character_dim, num_filters)
        self.shapes = nn.Embedding(_SHAPES, shape_dim)
        nn.init.normal_(self.shapes.weight, std=0.1)
        generator = torch.Generator().manual_seed(0)
        mixer = torch.randint(1 << 62, (_WIDTH + 1,), generator=generator)
        self.register_buffer("_mixer", mixer, persistent=False)

    @overrides
    def get_output_dim(self) -> int:
        return self.filters.out_features + self.shapes.embedding_dim

    def forward(self, rows: Tensor) -> Tensor:
        # Most tokens of a batch are repeats, so each spelling, told by a 64-bit hash, is run once.
        flat = rows.flatten(0, -2)
        hashes, inverse = (flat * self._mixer).sum(1).unique(return_inverse=True)
        words = flat.new_empty((len(hashes), flat.shape[1])).index_put_((inverse,), flat)
        trigrams = self.characters(words[:, :-1].unfold(1, 3, 1)).flatten(2)
        pooled = self.filters(trigrams).max(1).values.relu()
        features = torch.cat([pooled, self.shapes(words[:, -1])], 1)
        return features.index_select(0, inverse).view(*rows.shape[:-1], -1)
