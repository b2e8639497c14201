"""The parser's training set."""

import random
from collections.abc import Iterator, Sequence

from elcrf_allennlp.recipes import corpora, csl, pmc, venice
from elcrf_allennlp.recipes.conventions import harmonised
from elcrf_allennlp.recipes.corpora import Tagged, far_from, letters_of
from elcrf_allennlp.recipes.damage import damaged
from elcrf_allennlp.recipes.generator import Writer
from elcrf_allennlp.recipes.pieces import Piece, Pieces, text_of
from elcrf_allennlp.recipes.values import values

_OTHER_TEXT, _RUN_TOGETHER = 0.065, 0.012  # of the invented texts
_CITING_PAGES = 0.04  # of the altered and the invented references


def split(parts: Sequence[str]) -> tuple[list[Tagged], list[Tagged]]:
    """The references of these parts, and those that are held out. With `train` among the parts,
    none of the first is near one of the second."""
    every = (*corpora.references(), *pmc.references(), *venice.references())
    found = [one for one in every if one.part in parts]
    others = [one for one in every if one.part not in (*parts, "unused")]
    if "train" in parts and others:
        texts = ([text_of(one.pieces) for one in side] for side in (others, found))
        found = [found[i] for i in far_from(*texts)]
    return found, others


def in_our_labels(one: Tagged) -> Pieces:
    found = harmonised(one.pieces, one.source)
    return pmc.with_lists_whole(found) if one.source == "pmc" else found


def is_trusted(one: Tagged) -> bool:
    """Publishers tag all kinds of work as articles, and those that have no volume are often not."""
    return one.kind != "journal" or any(label == "volume" for _, label in one.pieces)


def real(parts: Sequence[str]) -> list[Pieces]:
    return [in_our_labels(one) for one in split(parts)[0] if is_trusted(one)]


def writer_for(
    references: Sequence[Pieces], others: Sequence[Tagged], rng: random.Random
) -> Writer:
    """It draws on the references and on other real values, but on no title of the `others`."""
    titles = {letters_of([p]) for one in others for p in one.pieces if p.label == "title"}
    more = [
        [p for p in pieces if p.label != "title" or letters_of([p]) not in titles]
        for pieces in values(rng)
    ]
    return Writer(rng, [*references, *more], csl.templates())


def mixed(parts: Sequence[str], copies: int, invented: int, seed: int) -> Iterator[Pieces]:
    """The real references, altered copies of each, and invented text."""
    (found, others), rng = split(parts), random.Random(seed)
    references = [in_our_labels(one) for one in found if is_trusted(one)]
    yield from references
    if not copies and not invented:
        return
    writer = writer_for(references, others, rng)

    def printed(pieces: Pieces) -> Pieces:
        return writer.with_citing_pages(pieces) if rng.random() < _CITING_PAGES else pieces

    for copy in range(copies):
        for pieces in references:
            yield damaged(printed(pieces if copy % 2 else writer.refilled(pieces)), rng)
    for _ in range(invented):
        kind, language = rng.random(), writer.language()
        pieces = writer.other_text() if kind < _OTHER_TEXT else printed(writer.reference(language))
        if kind > 1 - _RUN_TOGETHER:
            pieces += Piece(" "), *writer.reference(language, afresh=False)
        yield damaged(pieces, rng)
