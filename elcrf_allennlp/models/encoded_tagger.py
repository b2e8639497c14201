"""The neural half of a tagger: tokens to a vector each."""

from typing import Any, Optional

from allennlp.common.checks import check_dimensions_match
from allennlp.data import TextFieldTensors, Vocabulary
from allennlp.modules import Seq2SeqEncoder, TextFieldEmbedder
from torch import Tensor

from elcrf_allennlp.models.chain_tagger import ChainTagger
from elcrf_allennlp.modules.dropout import Dropout


class EncodedTagger(ChainTagger):
    """
    # Parameters

    text_field_embedder, encoder : any of AllenNLP's. Without an encoder, the chain reads the
        embeddings.
    dropout : applied to the embeddings and to the encoder's output.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        text_field_embedder: TextFieldEmbedder,
        encoder: Optional[Seq2SeqEncoder] = None,
        dropout: float = 0.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        self.text_field_embedder, self.encoder = text_field_embedder, encoder
        self.dropout = Dropout(dropout)
        self.encoded_dim = text_field_embedder.get_output_dim()
        if encoder is not None:
            check_dimensions_match(
                self.encoded_dim, encoder.get_input_dim(), "embedding size", "encoder input size"
            )
            self.encoded_dim = encoder.get_output_dim()

    def encode(self, tokens: TextFieldTensors, mask: Tensor) -> Tensor:
        embedded = self.dropout(self.text_field_embedder(tokens))
        return embedded if self.encoder is None else self.dropout(self.encoder(embedded, mask))
