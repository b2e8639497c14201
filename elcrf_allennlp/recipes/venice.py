"""LinkedBooks' references, from books on the history of Venice."""

import gzip
import hashlib
import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from elcrf_allennlp.recipes.corpora import Tagged, required
from elcrf_allennlp.recipes.pieces import Piece, Pieces, text_of

_LABELS = {"publicationplace": "location", "year": "date", "pagination": "pages"}
_LABELS |= {name: name for name in ("author", "title", "publisher")}
_PLAIN = frozenset(("author", "title", "location", "publisher", "date"))
# The corpus has no label for a container or an editor, so these may lie in any title or author.
_MORE_THAN_A_BOOK = re.compile(r"(?i)[,.] (?:in|ed|eds|hrsg)\b|\ba c(?:ura|\.)|[«“]|\bcit\b|\baa\.")
_OPENS, _CLOSES = "([«“’'-", ".,;:)]»”’'-?!"
_AS_TOKENS = 8  # one reference in this many keeps a space between all its tokens


class Row(NamedTuple):
    token: str
    field: str
    source: str  # the kind of work, after the token's place in it
    place: str  # in a reference: `b-r` to `e-r`, and `o` for prose


def rows(name: str) -> list[Row]:
    with gzip.open(required(f"linkedbooks/{name}.conll.gz"), "rt", encoding="utf-8") as file:
        found = [Row(*cells) for cells in map(str.split, file) if len(cells) == 4]
    return [row for row in found if row.token != "-DOCSTART-"]


def references() -> Iterator[Tagged]:
    """Plain books, whose labels are whole. The validation file is halved into dev and test."""
    for name in ("train", "valid"):
        cited: list[list[Row]] = []
        for row in rows(name):
            cited += [[]] * (row.place == "b-r")
            if cited and row.place != "o":
                cited[-1].append(row)
        for one in cited:
            digest = hashlib.sha256(" ".join(row.token for row in one).encode()).digest()
            pieces = _pieces(one, name == "train" and digest[1] % _AS_TOKENS == 0)
            if one[0].source == "b-secondary" and _is_plain(pieces):
                part = name if name == "train" else ("dev", "test")[digest[0] % 2]
                yield Tagged("venice", part, pieces, "book")


def _pieces(cited: list[Row], as_tokens: bool) -> Pieces:
    found: Pieces = []
    before = _OPENS[0]
    for field, run in groupby(cited, lambda row: row.field):
        text = ""
        for row in run:
            is_close = before[-1] in _OPENS or row.token[0] in _CLOSES
            text += row.token if is_close and not as_tokens else f" {row.token}"
            before = row.token
        found += Piece(text[: text.startswith(" ")]), Piece(text.lstrip(), _LABELS.get(field, "?"))
    return [piece for piece in found if piece.text]


def _is_plain(pieces: Pieces) -> bool:
    labels = [label for _, label in pieces if label not in ("", "pages")]
    is_whole = {"author", "title", "location", "date"} <= set(labels) <= _PLAIN
    once = len(set(labels)) == len(labels)
    return is_whole and once and not _MORE_THAN_A_BOOK.search(text_of(pieces))
