"""AllenNLP's word-piece indexer, mended for a sequence that has no piece at all."""

from typing import Any

from allennlp.data import Token, TokenIndexer, Vocabulary
from allennlp.data.token_indexers import PretrainedTransformerMismatchedIndexer
from overrides import overrides


@TokenIndexer.register("pretrained_transformer_mismatched", exist_ok=True)
class PieceIndexer(PretrainedTransformerMismatchedIndexer):
    """Some tokenizers drop soft hyphens and other unseen marks. A line of them reads as unknown."""

    @overrides(check_signature=False)
    def tokens_to_indices(self, tokens: list[Token], vocabulary: Vocabulary) -> dict[str, Any]:
        found = super().tokens_to_indices(tokens, vocabulary)
        if tokens and all(start < 0 for start, _ in found["offsets"]):
            unknown = Token(self._tokenizer.unk_token or "?")
            return super().tokens_to_indices([unknown] * len(tokens), vocabulary)
        return found
