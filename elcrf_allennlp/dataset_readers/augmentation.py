"""More training data, by swapping fields between documents."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter

from elcrf_allennlp.engine.labels.partial import is_partial
from elcrf_allennlp.engine.labels.schemes import Span
from elcrf_allennlp.engine.text.documents import Document, spaced


@dataclass(frozen=True)
class Swapped:
    """A data path whose documents are followed by copies of them."""

    data_path: object
    copies: int


def swap_fields(documents: Sequence[Document], copies: int) -> Iterator[Document]:
    """Copies of each fully labelled document that has fields, with about half of them replaced.

    A replacement is a field of the same label that ends in the same mark, or likewise in none.
    """
    rng = random.Random(0)
    fields = [(d, _innermost(d)) for d in documents if d.tags and not any(map(is_partial, d.tags))]
    pool = defaultdict(list)
    for document, spans in fields:
        tokens = document.tokens
        for span in spans:
            pool[_kind(span, tokens)].append(tokens[span.start : span.end])
    for _ in range(copies):
        for document, spans in filter(itemgetter(1), fields):
            old = document.tokens
            pieces = [[token] for token in old]
            for span in spans:
                if rng.random() < 0.5:
                    padding: list[list[str]] = [[]] * (span.end - span.start - 1)
                    pieces[span.start : span.end] = [rng.choice(pool[_kind(span, old)]), *padding]
            moved = [0]
            for piece in pieces:
                moved.append(moved[-1] + len(piece))
            every = document.scheme.spans(document.tags or ())
            shifted = (Span(moved[span.start], moved[span.end], span.path) for span in every)
            text, offsets = spaced([token for piece in pieces for token in piece])
            tags = document.scheme.tags(shifted, len(offsets))
            yield replace(document, text=text, offsets=offsets, tags=tags)


def _innermost(document: Document) -> list[Span]:
    tags = document.tags or ()
    return sorted(set(document.scheme.spans(tags)) & set(document.scheme.leaves(tags)))


def _kind(span: Span, tokens: list[str]) -> tuple[tuple[str, ...], str]:
    last = tokens[span.end - 1]
    return span.path, "" if any(map(str.isalnum, last)) else last
