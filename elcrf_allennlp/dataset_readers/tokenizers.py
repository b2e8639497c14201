"""The token patterns as AllenNLP tokenizers."""

from allennlp.data.tokenizers import Token, Tokenizer
from overrides import overrides

from elcrf_allennlp.text.documents import locate
from elcrf_allennlp.text.tokens import Offsets, find_tokens


class _PatternTokenizer(Tokenizer):
    name: str

    @overrides
    def tokenize(self, text: str) -> list[Token]:
        return [Token(text[start:end], start, end) for start, end in find_tokens(self.name, text)]


@Tokenizer.register("citation")
class CitationTokenizer(_PatternTokenizer):
    """Splits at white space and at every mark, so spacing around marks makes no difference."""

    name = "citation"


@Tokenizer.register("reference")
class ReferenceTokenizer(_PatternTokenizer):
    """Like `citation`, but keeps links and initials whole, and splits at slashes and quotes."""

    name = "reference"


@Tokenizer.register("lines")
class LineTokenizer(_PatternTokenizer):
    """A token is a line, with the white space before it."""

    name = "lines"


@Tokenizer.register("running_text")
class RunningTextTokenizer(_PatternTokenizer):
    """Splits words, numbers, clitics and marks."""

    name = "running_text"


def token_offsets(tokenizer: Tokenizer, text: str) -> Offsets:
    if isinstance(tokenizer, _PatternTokenizer):
        return find_tokens(tokenizer.name, text)
    return locate((token.text for token in tokenizer.tokenize(text)), text)
