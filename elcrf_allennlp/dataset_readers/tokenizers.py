"""The token patterns as AllenNLP tokenizers."""

from allennlp.data.tokenizers import Token, Tokenizer
from overrides import overrides

from elcrf_allennlp.engine.text.documents import locate
from elcrf_allennlp.engine.text.tokens import Offsets, find_tokens

PLAIN_TOKENIZERS = ("any_script", "citation", "reference", "unspaced")


class PatternTokenizer(Tokenizer):
    name: str

    @overrides
    def tokenize(self, text: str) -> list[Token]:
        return [Token(text[start:end], start, end) for start, end in find_tokens(self.name, text)]


@Tokenizer.register("citation")
class CitationTokenizer(PatternTokenizer):
    """Splits at white space and at every mark, so spacing around marks makes no difference."""

    name = "citation"


@Tokenizer.register("reference")
class ReferenceTokenizer(PatternTokenizer):
    """Like `citation`, but keeps links and initials whole, and splits at slashes and quotes."""

    name = "reference"


@Tokenizer.register("running_text")
class RunningTextTokenizer(PatternTokenizer):
    """Splits words, numbers, clitics and marks."""

    name = "running_text"


@Tokenizer.register("any_script")
class AnyScriptTokenizer(PatternTokenizer):
    """Like `running_text`, but each letter of Chinese, Japanese or Thai is a token."""

    name = "any_script"


@Tokenizer.register("unspaced")
class UnspacedTokenizer(PatternTokenizer):
    """Each letter of Chinese, Japanese or Thai is a token, and so is any other word or mark."""

    name = "unspaced"


def token_offsets(tokenizer: Tokenizer, text: str) -> Offsets:
    if isinstance(tokenizer, PatternTokenizer):
        return find_tokens(tokenizer.name, text)
    return locate((token.text for token in tokenizer.tokenize(text)), text)
