"""Token patterns. Each keeps every character but white space, and changes none.

Archives depend on these: a model trained on one pattern's tokens reads another's badly.
"""

import re
from collections.abc import Callable
from typing import Any

import regex

_SPACE = r"\s\x1c-\x1f\u200b\ufeff"
_MARKS = r""".,;:?!()\[\]{}"“”„«»，。；：？！（）、《》「」"""

# Every mark is a token, so `Phys . Rev . D` and `Phys. Rev. D` are the same five tokens, and
# `27(2):145-153` comes apart between its fields.
CITATION = re.compile(rf"[{_MARKS}]|[^{_SPACE}{_MARKS}]+")

# Running text, split as the Penn Treebank does: `He 's`, `is n't`, `38.6`, `2:30`, `mls/hr`.
_LETTER = r"[\w\p{M}]"
WORDS = regex.compile(
    rf"""(?ix)
      {_LETTER}+? (?= n['’]t \b )
    | n['’]t \b
    | (?<= {_LETTER} ) ['’] (?: s | m | d | re | ve | ll ) \b
    | {_LETTER}+ (?: (?: [-/] | (?<=\d) [.,:] (?=\d) | ['’] (?! (?: s|m|d|re|ve|ll ) \b ) )
                     {_LETTER}+ )*
    | (?= [^{_SPACE}] ) (?: [^{_SPACE}] (?: \p{{M}} | \p{{Emoji_Modifier}} | \u200d [^{_SPACE}] )* )
    """
)

PATTERNS: dict[str, Any] = {
    "citation": CITATION,
    "running_text": WORDS,
    "whitespace": re.compile(r"\S+"),
}
Offsets = list[tuple[int, int]]  # each token's start and end
Tokenize = Callable[[str], Offsets]


def find_tokens(name: str, text: str) -> Offsets:
    return [match.span() for match in PATTERNS[name].finditer(text)]
