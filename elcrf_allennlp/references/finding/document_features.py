"""What the cutter sees of a line of a whole document, beyond how it sits in a list.

The shipped cutter depends on every id made here.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from elcrf_allennlp.engine.text.features import OF_SEQUENCES, remembered
from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.references.finding.line_features import hasher, line_rows

_WORDS = 8  # drawn from the whole of a line
_SHORT = 40  # characters; a line of fewer, such as a heading, is also a feature as a whole
_SEEN = 600  # characters of a line
_LETTERS, _DIGIT = re.compile(r"[^\W\d_]+"), re.compile(r"\d")
# The edges of the bins that each measure is put in.
_SIZES = 0, 0.72, 0.82, 0.9, 0.96, 1.04, 1.2
_CHANGES = 0.85, 0.95, 1.05, 1.15
_SHARES = 0, 0.05, 0.12, 0.25, 0.4, 0.6, 0.85
_COUNTS = 0, 1, 2, 4, 7, 12, 20, 40


class LineToken(str):
    """A line with the white space before it, and the size of its type where that is known."""

    size = 0.0


def line_tokens(lines: Iterable[Line]) -> Iterator[tuple[Line, LineToken | None]]:
    """Each line that isn't blank, with its token if the model is to read it."""
    space, page = "\n", None
    for line in lines:
        if line.is_blank:
            space += "\n"
        elif line.aside or line.is_note or line.problem:
            yield line, None
        else:
            turned = "\f" if page not in (None, line.page) else ""
            yield line, sized(space + turned + line.text.replace("\f", "").rstrip(), line.size)
            space, page = "\n", line.page


def sized(text: str, size: float) -> LineToken:
    token = LineToken(text)
    token.size = size
    return token


_of_feature, _of_word = hasher(repr), remembered(lambda word: _of_feature(("word", word.lower())))


def _own_features(text: str, size: float, size_above: float) -> list[int]:
    words = _LETTERS.findall(text)
    count = max(len(words), 1)
    drawn = words[:: -(-count // _WORDS)]
    level, opens_with_a_digit = bisect_left(_SIZES, size), text[:1].isdigit()
    change = size and size_above and 1 + bisect_left(_CHANGES, size / size_above)
    capitals = sum([word[0].isupper() for word in words]) / count
    features = (
        ("size", level),
        ("size and number", level, opens_with_a_digit),
        ("change of size", change, opens_with_a_digit),
        ("capitals", bisect_left(_SHARES, capitals), len(words) > 4),
        ("digits", bisect_left(_SHARES, len(_DIGIT.findall(text)) / max(len(text), 1))),
        ("words", bisect_left(_COUNTS, len(words)), text.endswith(".")),
        ("marks", *map(text.__contains__, "(;=%&/")),
        ("whole", "".join(words).lower() if len(text) < _SHORT else ""),
    )
    missing = [_of_feature(("no word",))] * (_WORDS - len(drawn))
    return [*map(_of_feature, features), *map(_of_word, drawn), *missing]


def document_rows(tokens: Sequence[str]) -> np.ndarray:
    """(lines, features): those of `line_rows`, then its type, its make-up and some of its words."""
    sizes = [getattr(token, "size", 0.0) for token in tokens]
    texts = (token.strip()[:_SEEN] for token in tokens)
    own = np.array(list(map(_own_features, texts, sizes, [0.0, *sizes])), np.int64)
    return np.hstack([line_rows(tokens), own.reshape(len(tokens), 8 + _WORDS)])


OF_SEQUENCES["document_line"] = document_rows
