"""Token patterns. Each keeps every character but white space, and changes none.

Archives depend on these: a model trained on one pattern's tokens reads another's badly.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import Any

_SPACE = r"\s\x1c-\x1f\u200b\ufeff"
_MARKS = r""".,;:?!()\[\]{}"“”„«»，。；：？！（）、《》「」"""

# Every mark is a token, so `Phys . Rev . D` and `Phys. Rev. D` are the same five tokens, and
# `27(2):145-153` comes apart between its fields.
CITATION = re.compile(rf"([^{_SPACE}{_MARKS}]+|[{_MARKS}])")

# The same, but a link or an initial is one token, and a number parts from a word before it.
_CJK = "\u3041-\u30fa\u30fc-\u9fff\uac00-\ud7af"
_APART = rf"{_SPACE}{_MARKS}{_CJK}/&|<>'‘’`‚°№#．․·・"
_LINK = rf"(?:https?://|ftp://|www\.|10\.\d{{4,9}}/)[^{_SPACE}]*[^{_SPACE}{_MARKS}>'’]"
_INITIAL = rf"-?[^\W\d_{_CJK}]\."
_NAME = rf"[^\d{_APART}]+(?:['’`][^\d{_APART}]+)*"  # or any other word
_NUMBER = rf"\d[^{_APART}]*"
_COMMONEST = "[,.:;()]|[A-Za-z]{2,}(?=[ ,])"  # tried first, and with the guard, a third quicker
REFERENCE = re.compile(
    rf"(?! )({_COMMONEST}|{_LINK}|{_INITIAL}|{_NAME}|{_NUMBER}|[{_CJK}]+|[^{_SPACE}])"
)

# Running text, split as the Penn Treebank does: `He 's`, `is n't`, `38.6`, `2:30`, `mls/hr`.
_LETTER = r"[\w\p{M}]"
_NOT, _SHORT_VERB = r"n['’]t\b", r"(?:s|m|d|re|ve|ll)\b"
_CLITIC = rf"{_NOT}|(?<={_LETTER})['’]{_SHORT_VERB}"
_WITHIN_WORD = rf"[-/]|(?<=\d)[.,:](?=\d)|['’](?!{_SHORT_VERB})"
_WORD = rf"{_LETTER}+(?:(?:{_WITHIN_WORD}){_LETTER}+)*"
_SYMBOL = rf"[^{_SPACE}](?:\p{{M}}|\p{{Emoji_Modifier}}|\u200d[^{_SPACE}])*"


@cache
def running_text() -> Any:
    import regex  # late, since references don't need it

    return regex.compile(rf"(?i)({_LETTER}+?(?={_NOT})|{_CLITIC}|{_WORD}|{_SYMBOL})")


# Chinese, Japanese and Thai put no space between words, so each of their letters is a token.
_UNSPACED = "\u0e01-\u0e5b\u3041-\u30ff\u3400-\u9fff\U00020000-\U0003ffff"


@cache
def unspaced() -> re.Pattern[str]:
    return re.compile(rf"([^\W{_UNSPACED}]+|[^{_SPACE}])")


@cache
def any_script() -> Any:
    """Running text, in which each letter of an unspaced script stands apart. A clitic stays whole
    after a space too, as in a corpus's `He 's`."""
    import regex

    apart = rf"(?<={_LETTER} )['’]{_SHORT_VERB}(?!['’])"
    pattern = running_text().pattern.replace(_CLITIC, f"{_CLITIC}|{apart}")
    pattern = pattern.replace(_LETTER, rf"[{_LETTER}--[{_UNSPACED}]]")
    return regex.compile(pattern, regex.VERSION1)


# By the name of their tokenizer. An application adds its own.
SPLITTERS: dict[str, Callable[[str], list[str]]] = {
    "citation": CITATION.split,
    "reference": REFERENCE.split,
    "running_text": lambda text: running_text().split(text),
    "any_script": lambda text: any_script().split(text),
    "unspaced": lambda text: unspaced().split(text),
    "whitespace": re.compile(r"(\S+)").split,
}
Offsets = Sequence[tuple[int, int]]  # each token's start and end
Tokenize = Callable[[str], Offsets]


class Split(Offsets):
    """A text's tokens. Splitting is twice as quick as making a match and a pair for each."""

    def __init__(self, parts: list[str]) -> None:
        self.words, self.cuts = parts[1::2], list(accumulate(map(len, parts)))

    def __len__(self) -> int:
        return len(self.words)

    def __getitem__(self, i: Any) -> Any:
        i = range(len(self.words))[i]
        return self.cuts[2 * i], self.cuts[2 * i + 1]

    def __iter__(self) -> Iterator[tuple[int, int]]:
        return zip(self.cuts[::2], self.cuts[1::2], strict=False)


def find_tokens(name: str, text: str) -> Split:
    return Split(SPLITTERS[name](text))
