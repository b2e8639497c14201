"""The parser's training set."""

import random
from collections.abc import Iterator, Sequence

from elcrf_allennlp.references.recipe import corpora, csl
from elcrf_allennlp.references.recipe.damage import damaged
from elcrf_allennlp.references.recipe.harmony import harmonised
from elcrf_allennlp.references.recipe.invention import Writer
from elcrf_allennlp.references.recipe.pieces import Piece, Pieces

_OTHER_TEXT, _RUN_TOGETHER = 0.07, 0.015  # of the invented texts


def real(parts: Sequence[str]) -> list[Pieces]:
    return [harmonised(one.pieces, one.source) for one in corpora.references(parts)]


def mixed(parts: Sequence[str], copies: int, invented: int, seed: int) -> Iterator[Pieces]:
    """The real references, altered copies of each, and invented text."""
    references, rng = real(parts), random.Random(seed)
    yield from references
    if not copies and not invented:
        return
    writer = Writer(rng, references, csl.templates())
    for copy in range(copies):
        for pieces in references:
            yield damaged(writer.refilled(pieces) if copy % 2 else pieces, rng)
    for _ in range(invented):
        kind, language = rng.random(), writer.language()
        pieces = writer.other_text() if kind < _OTHER_TEXT else writer.reference(language)
        if kind > 1 - _RUN_TOGETHER:
            pieces += Piece(" "), *writer.reference(language, afresh=False)
        yield damaged(pieces, rng)
