"""A word as the sum of hashed features. There is no word list, and any script will do."""

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.data import TokenIndexer
from allennlp.modules.token_embedders import TokenEmbedder
from overrides import overrides
from torch import Tensor, nn

from elcrf_allennlp.modules.rows import RowIndexer

_LARGEST_BYTE = 127


@TokenIndexer.register("hashed")
class HashedIndexer(RowIndexer):
    """The word, a prefix, two suffixes, the shape, and the shape with the first letter."""

    name = "hashed"


@TokenEmbedder.register("hashed")
class HashedEmbedder(TokenEmbedder):
    """
    # Parameters

    num_buckets : how many vectors the features share.
    feature_dropout : the chance that training leaves a feature out, which is how the model learns
        to read words that it has never seen.
    rounded : outside training, each weight is one of 255 levels, so an export stores it in a byte.
    """

    def __init__(
        self,
        embedding_dim: int = 64,
        num_buckets: int = 1 << 15,
        feature_dropout: float = 0.2,
        rounded: bool = False,
    ) -> None:
        super().__init__()
        if min(embedding_dim, num_buckets) < 1 or not 0 <= feature_dropout < 1:
            raise ConfigurationError(
                "embedding_dim and num_buckets must be positive, and feature_dropout in [0, 1)"
            )
        self.weight = nn.Parameter(0.02 * torch.randn(num_buckets, embedding_dim))
        self._feature_dropout, self.rounded = feature_dropout, rounded

    def step(self) -> Tensor:
        """The distance between two levels."""
        return torch.stack(self.weight.detach().aminmax()).abs().max() / _LARGEST_BYTE

    @overrides
    def get_output_dim(self) -> int:
        return self.weight.shape[1]

    def forward(self, rows: Tensor) -> Tensor:
        buckets = (rows % len(self.weight)).flatten()
        vectors = self.weight.index_select(0, buckets).view(*rows.shape, self.weight.shape[1])
        if self.training and self._feature_dropout:
            kept = nn.functional.dropout(vectors.new_ones(rows.shape), self._feature_dropout)
            vectors = vectors * kept[..., None]
        if self.rounded and not self.training:
            step = self.step()
            vectors = vectors + ((vectors / step).round() * step - vectors).detach()
        return vectors.sum(-2)


@TokenEmbedder.register("line")
class BagEmbedder(HashedEmbedder):
    """The same, for an indexer that gives any number of features, as those of lines do."""
