"""A word's characters and shape as features. They need no vocabulary, so any script has them."""

import numpy as np
import torch
from allennlp.data import TokenIndexer
from allennlp.modules.token_embedders import TokenEmbedder
from overrides import overrides
from torch import Tensor, nn

from elcrf_allennlp.engine.text.features import CHARACTERS, SHAPES, SPELLING_WIDTH
from elcrf_allennlp.modules.rows import RowIndexer


@TokenIndexer.register("spelling")
class SpellingIndexer(RowIndexer):
    name = "spelling"


@TokenEmbedder.register("spelling")
class SpellingEmbedder(TokenEmbedder):
    """A max-pooled convolution over character trigrams, beside an embedding of the shape."""

    def __init__(self, character_dim: int = 24, num_filters: int = 80, shape_dim: int = 16) -> None:
        super().__init__()
        self.characters = nn.Embedding(CHARACTERS, character_dim, padding_idx=0)
        self.filters = nn.Linear(3 * character_dim, num_filters)
        self.shapes = nn.Embedding(SHAPES, shape_dim)
        nn.init.normal_(self.shapes.weight, std=0.1)
        generator = torch.Generator().manual_seed(0)
        mixer = torch.randint(1 << 62, (SPELLING_WIDTH + 1,), generator=generator)
        self.register_buffer("_mixer", mixer, persistent=False)

    @overrides
    def get_output_dim(self) -> int:
        return self.filters.out_features + self.shapes.embedding_dim

    def forward(self, rows: Tensor) -> Tensor:
        flat = rows.flatten(0, -2)
        if flat.device.type != "cpu":  # where finding the repeats would make the host wait
            return self._features(flat).view(*rows.shape[:-1], -1)
        # Most tokens of a batch are repeats, so each spelling, told by a 64-bit hash, is run once.
        _, first, inverse = np.unique((flat * self._mixer).sum(1).numpy(), True, True)
        features = self._features(flat[first]).index_select(0, torch.from_numpy(inverse))
        return features.view(*rows.shape[:-1], -1)

    def _features(self, words: Tensor) -> Tensor:
        trigrams = self.characters(words[:, :-1].unfold(1, 3, 1)).flatten(2)
        pooled = self.filters(trigrams).max(1).values.relu()
        return torch.cat([pooled, self.shapes(words[:, -1])], 1)
