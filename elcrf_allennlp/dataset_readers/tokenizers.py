"""The token patterns as AllenNLP tokenizers."""

import re
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import chain

from allennlp.data.tokenizers import Token, Tokenizer
from overrides import overrides

from elcrf_allennlp.engine.text.documents import locate
from elcrf_allennlp.engine.text.tokens import UNSPACED_LETTER, Offsets, find_tokens

PLAIN_TOKENIZERS = ("any_script", "citation", "reference", "unspaced")
_TOLERATED = 0.01  # the share of a corpus's tokens that its tokenizer may divide
_COMPARED = 5000  # sentences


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


def is_unspaced(word: str) -> bool:
    return re.search(UNSPACED_LETTER, word) is not None


def best_tokenizer(sentences: Sequence[list[str]]) -> str:
    """The first that keeps nearly all of a corpus's tokens whole, or else the best."""
    sentences = sentences[:_COMPARED]
    few = _TOLERATED * sum(map(len, sentences))
    if sum(map(is_unspaced, chain.from_iterable(sentences))) > few:
        return "any_script"  # the others would make a clause of raw text one token
    names = (*PLAIN_TOKENIZERS, "whitespace")
    return min(names, key=lambda n: max(len(_divided(partial(find_tokens, n), sentences)), few))


def mismatch(tokenizer: Tokenizer, sentences: Sequence[list[str]]) -> tuple[int, int, str] | None:
    """If raw text would reach a model in other tokens than this corpus has: the sentence and the
    token of an example, and what to tell the user."""
    sentences = sentences[:_COMPARED]
    total, divided = (
        sum(map(len, sentences)),
        _divided(partial(token_offsets, tokenizer), sentences),
    )
    if len(divided) <= _TOLERATED * total:
        return None
    best, remedy = best_tokenizer(sentences), "Divide the corpus's tokens likewise"
    if len(_divided(partial(find_tokens, best), sentences)) <= _TOLERATED * total:
        remedy += f", or train with the tokenizer {{type: '{best}'}}, which keeps them whole"
    sentence, token = divided[0]
    word = sentences[sentence][token]
    parts = [word[start:end] for start, end in token_offsets(tokenizer, word)]
    verb, how = ("join", "to its neighbours") if len(parts) < 2 else ("divide", f"into {parts}")
    message = (
        f"in raw text, the tokenizer would {verb} {len(divided) / total:.0%} of this corpus's "
        f"tokens, such as {word!r} {how}, so the model will tag raw text worse. {remedy}"
    )
    return sentence, token, message


def _divided(
    tokenize: Callable[[str], Offsets], sentences: Sequence[list[str]]
) -> list[tuple[int, int]]:
    @cache
    def stays_whole(word: str) -> bool:
        """Alone, or as a clitic such as `'s` does after a word."""
        if is_unspaced(word):  # its neighbours in raw text must not join it
            return len(tokenize(word + word)) > 1
        return len(tokenize(word)) < 2 or list(tokenize(f"a{word}")) == [(0, 1), (1, 1 + len(word))]

    return [
        (sentence, token)
        for sentence, words in enumerate(sentences)
        for token, word in enumerate(words)
        if not stays_whole(word)
    ]
