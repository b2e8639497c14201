"""AllenNLP's word-piece indexer, mended for a sequence that has no piece at all."""

import copy
from typing import Any

from allennlp.data import Token, TokenIndexer, Vocabulary
from allennlp.data.token_indexers import PretrainedTransformerMismatchedIndexer
from overrides import overrides


class PieceIndexer(PretrainedTransformerMismatchedIndexer):
    """Some tokenizers drop soft hyphens and other unseen marks. A line of them reads as unknown."""

    @overrides(check_signature=False)
    def tokens_to_indices(self, tokens: list[Token], vocabulary: Vocabulary) -> dict[str, Any]:
        found = super().tokens_to_indices(tokens, vocabulary)
        if tokens and all(start < 0 for start, _ in found["offsets"]):
            unknown = Token(self._tokenizer.unk_token or "?")
            return super().tokens_to_indices([unknown] * len(tokens), vocabulary)
        return found


def mended(indexer: TokenIndexer) -> TokenIndexer:
    """The same indexer, as a `PieceIndexer` if it is the stock one for word pieces."""
    if type(indexer) is not PretrainedTransformerMismatchedIndexer:
        return indexer
    own = copy.copy(indexer)
    own.__class__ = PieceIndexer
    return own
