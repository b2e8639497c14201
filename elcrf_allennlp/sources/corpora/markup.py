"""Inline markup, one reference a line: nested as in UMass, or flat as in Cora.

It is not XML: `&` and `<` may stand bare, and tags may be unclosed, crossed or stray.
"""

import itertools
import logging
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from elcrf_allennlp.engine.labels.partial import UNKNOWN
from elcrf_allennlp.engine.labels.schemes import joined
from elcrf_allennlp.engine.text.documents import Document
from elcrf_allennlp.engine.text.tokens import Tokenize
from elcrf_allennlp.errors import MAX_DEPTH, InputError
from elcrf_allennlp.sources.file_kinds import TAG

logger = logging.getLogger(__name__)

_MAX_OPTIONS = 256


class Element(NamedTuple):
    name: str
    serial: int  # tells neighbours of the same name apart


class Piece(NamedTuple):
    text: str
    parents: tuple[Element, ...]


def parse_markup(line: str, tokenize: Tokenize, where: str = "") -> Document:
    """Damage is repaired with a warning, and no token is lost to it.

    A closing tag closes the open element of that name wherever it is, a stray one is ignored, and
    opening a name that is already open closes that element and its children first.
    """
    pieces, repairs, position = [], [], 0
    stack: list[Element] = []
    for serial, tag in enumerate(TAG.finditer(line)):
        pieces.append(Piece(line[position : tag.start()], tuple(stack)))
        position, name = tag.end(), tag[2].lower()
        names = [element.name for element in stack]
        if tag[1] == "/<":
            repairs.append(f"{tag[0]} is misspelt")
        if not tag[1]:
            if name in names:
                repairs.append(f"<{name}> opens again before it closes")
                del stack[names.index(name) :]
            stack.append(Element(name, serial))
            if len(stack) > MAX_DEPTH:
                raise InputError(f"tags are nested more than {MAX_DEPTH} deep", where)
        elif name in names:
            if name != names[-1]:
                repairs.append(f"</{name}> comes before </{names[-1]}>")
            del stack[names.index(name)]
        else:
            repairs.append(f"</{name}> closes nothing")
    pieces.append(Piece(line[position:], tuple(stack)))
    repairs += [f"<{element.name}> is never closed" for element in stack]
    if repairs:
        logger.warning("%s: repaired: %s", where, "; ".join(repairs[:3]))
    return assemble(pieces, tokenize, where)


def assemble(pieces: Iterable[Piece], tokenize: Tokenize, where: str) -> Document:
    """Tokenizes each piece on its own, so that no token straddles a tag, and tags it in IOB."""
    texts: list[str] = []
    offsets: list[tuple[int, int]] = []
    tags: list[str] = []
    before: tuple[Element, ...] = ()
    length = 0
    for piece in pieces:
        text = " ".join(piece.text.split())
        tokens = tokenize(text)
        if tokens:
            offsets += [(length + start, length + end) for start, end in tokens]
            tags.append(_tag(piece.parents, before, where))
            tags += [_tag(piece.parents, piece.parents, where)] * (len(tokens) - 1)
            texts.append(text)
            before, length = piece.parents, length + len(text) + 1
    return Document(" ".join(texts), offsets, tags, where=where)


def _tag(parents: Sequence[Element], before: Sequence[Element], where: str) -> str:
    levels, options = [], 1
    for depth, element in enumerate(parents):
        if element.name == UNKNOWN:
            if depth < len(parents) - 1:
                raise InputError("<?> can't hold other tags", where)
            levels.append([("", UNKNOWN)])
        else:
            prefix = "I" if parents[: depth + 1] == before[: depth + 1] else "B"
            levels.append([(prefix, name) for name in element.name.split("|")])
        options *= len(levels[-1])
    if options > _MAX_OPTIONS:
        raise InputError(f"the tags give a token more than {_MAX_OPTIONS} alternatives", where)
    return "|".join(map(joined, itertools.product(*levels))) or "O"
