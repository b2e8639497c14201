"""Labelled text as a row of pieces that keeps every space, and its tags."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from elcrf_allennlp.engine.text.documents import Document
from elcrf_allennlp.engine.text.tokens import Tokenize


class Piece(NamedTuple):
    text: str
    label: str = ""  # a path, or several joined by `|`; "" is outside, and "?" anything


Pieces = list[Piece]


def text_of(pieces: Iterable[Piece]) -> str:
    return "".join(piece.text for piece in pieces)


def flat_tag(label: str, before: str, same_piece: bool) -> str:
    """Each labelled piece is a span of its own, even beside one of the same label."""
    prefix = "I" if same_piece else "B"
    return "|".join(f"{prefix}-{name}" if name else "O" for name in label.split("|"))


@cache
def nested_tag(label: str, before: str, same_piece: bool) -> str:
    if label in ("", "?"):
        return label or "O"
    outers = [{path.partition("/")[0] for path in one.split("|")} for one in (label, before)]
    options = []
    for path in label.split("|"):
        outer, _, inner = path.partition("/")
        unsure = len(outers[0]) > 1 or before == "?" or (outer in outers[1] and len(outers[1]) > 1)
        tag = f"{'?' if unsure else 'I' if outer in outers[1] else 'B'}-{outer}" if outer else "O"
        prefix = "?" if "|" in label + before else "I" if same_piece else "B"
        options.append(tag + ("/?" if inner == "?" else f"/{prefix}-{inner}" if inner else ""))
    return "|".join(options)


def document(
    pieces: Sequence[Piece], tokenize: Tokenize, tag: Callable[[str, str, bool], str] = nested_tag
) -> Document:
    """The text is tokenized whole, as a user's will be. A token goes with its first character."""
    text = text_of(pieces)
    offsets, ends = tokenize(text), list(accumulate(len(piece.text) for piece in pieces))
    tags, last, before = [], -1, ""
    for start, _ in offsets:
        index = bisect_right(ends, start)
        tags.append(tag(pieces[index].label, before, index == last))
        last, before = index, pieces[index].label
    return Document(text, offsets, tags)
