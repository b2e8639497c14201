"""Hand-made window features, for the baselines."""

from allennlp.data import TokenIndexer, Vocabulary
from allennlp.modules.token_embedders import TokenEmbedder
from overrides import overrides
from torch import Tensor, nn

from elcrf_allennlp.engine.text.features import HAND_MADE_BUCKETS
from elcrf_allennlp.modules.rows import RowIndexer


@TokenIndexer.register("hand_made")
class HandMadeIndexer(RowIndexer):
    name = "hand_made"


@TokenEmbedder.register("hand_made")
class HandMadeEmbedder(TokenEmbedder):
    """The sum of a weight vector for each feature, as long as the number of labels.

    Under a linear head, that spans exactly the log-linear models on these features.
    """

    def __init__(self, vocab: Vocabulary) -> None:
        super().__init__()
        self.weights = nn.EmbeddingBag(
            HAND_MADE_BUCKETS, vocab.get_vocab_size("labels"), mode="sum"
        )
        nn.init.zeros_(self.weights.weight)

    @overrides
    def get_output_dim(self) -> int:
        return self.weights.embedding_dim

    def forward(self, rows: Tensor) -> Tensor:
        return self.weights(rows.flatten(0, -2)).view(*rows.shape[:-1], -1)
