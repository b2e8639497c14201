"""The token patterns as AllenNLP tokenizers."""

from typing import Any

from allennlp.data.tokenizers import Token, Tokenizer
from overrides import overrides

from elcrf_allennlp.text import tokens
from elcrf_allennlp.text.documents import locate
from elcrf_allennlp.text.tokens import Offsets


class _PatternTokenizer(Tokenizer):
    pattern: Any

    @overrides
    def tokenize(self, text: str) -> list[Token]:
        return [Token(m[0], m.start(), m.end()) for m in self.pattern.finditer(text)]


@Tokenizer.register("citation")
class CitationTokenizer(_PatternTokenizer):
    """Splits at white space and at every mark, so spacing around marks makes no difference."""

    pattern = tokens.CITATION


@Tokenizer.register("running_text")
class RunningTextTokenizer(_PatternTokenizer):
    """Splits words, numbers, clitics and marks."""

    pattern = tokens.WORDS


def token_offsets(tokenizer: Tokenizer, text: str) -> Offsets:
    if isinstance(tokenizer, _PatternTokenizer):
        return [match.span() for match in tokenizer.pattern.finditer(text)]
    return locate((token.text for token in tokenizer.tokenize(text)), text)
