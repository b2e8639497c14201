"""Word identity as a feature."""

from typing import Any, Optional

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.common.file_utils import is_url_or_existing_file
from allennlp.data import Token, TokenIndexer, Vocabulary
from allennlp.data.token_indexers.token_indexer import IndexedTokenList
from allennlp.modules.token_embedders import Embedding, TokenEmbedder
from allennlp.modules.token_embedders.embedding import parse_embeddings_file_uri
from overrides import overrides
from torch import Tensor

from elcrf_allennlp.engine.text.features import word_form, word_ids

RARE_NAMESPACE = "rare_tokens"


def require_vectors(path: str) -> None:
    if not is_url_or_existing_file(parse_embeddings_file_uri(path).main_file_uri):
        raise ConfigurationError(
            f"{path}: there is no such file of word vectors. GloVe's glove.6B.100d.txt is at "
            "https://nlp.stanford.edu/projects/glove/"
        )


@TokenIndexer.register("word")
class WordIndexer(TokenIndexer):
    """One id a token. The token itself is left as the user wrote it."""

    def __init__(
        self,
        namespace: str = "tokens",
        lowercase: bool = True,
        zero_digits: bool = True,
        token_min_padding_length: int = 0,
    ) -> None:
        super().__init__(token_min_padding_length)
        self.namespace, self.options = namespace, (lowercase, zero_digits)

    @overrides
    def count_vocab_items(self, token: Token, counter: dict[str, dict[str, int]]) -> None:
        counter[self.namespace][word_form(token.text, *self.options)] += 1

    @overrides(check_signature=False)
    def tokens_to_indices(self, tokens: list[Token], vocabulary: Vocabulary) -> IndexedTokenList:
        ids = vocabulary.get_token_to_index_vocabulary(self.namespace)
        words = (token.text for token in tokens)
        return {"tokens": word_ids(words, ids, ids[vocabulary._oov_token], *self.options)}

    @overrides(check_signature=False)
    def get_empty_token_list(self) -> IndexedTokenList:
        return {"tokens": []}


@TokenEmbedder.register("word")
class WordEmbedding(Embedding):
    """An `Embedding` that learns the unknown word, by sometimes reading a rare word as unknown.

    # Parameters

    rare_dropout : the chance of that in training, for a word seen once.
    word_dropout : the same chance for every other word.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        embedding_dim: int,
        rare_dropout: float = 0.5,
        word_dropout: float = 0.0,
        pretrained_file: Optional[str] = None,
        **kwargs: Any,
    ) -> None:
        if pretrained_file:
            require_vectors(pretrained_file)
        super().__init__(embedding_dim, vocab=vocab, pretrained_file=pretrained_file, **kwargs)
        if not pretrained_file:
            torch.nn.init.normal_(self.weight, std=0.3)
        ids = vocab.get_token_to_index_vocabulary(self._vocab_namespace)
        self._unknown = ids[vocab._oov_token]
        chance = torch.full((len(ids),), float(word_dropout))
        if RARE_NAMESPACE in vocab.get_namespaces():
            rare = vocab.get_token_to_index_vocabulary(RARE_NAMESPACE)
            chance[[ids[word] for word in rare if word in ids]] = rare_dropout
        self.register_buffer("_chance", chance, persistent=False)

    @overrides
    def forward(self, tokens: Tensor) -> Tensor:
        if self.training:
            chance = self._chance[tokens.clamp(max=len(self._chance) - 1)]
            tokens = tokens.masked_fill(torch.rand_like(chance) < chance, self._unknown)
        return super().forward(tokens)
