"""A person's marks, laid over other spans so that no other span moves."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence

from elcrf_allennlp.engine.labels import schemes
from elcrf_allennlp.engine.labels.space import LabelSpace
from elcrf_allennlp.engine.shapes import Mark, Prediction, Span
from elcrf_allennlp.engine.tagging.predictions import Model

_JOINT = r"(?:[\s,;.&•]|\b(?:and|or)\b)*"
_OPENING = re.compile(_JOINT, re.IGNORECASE)
_CLOSING = re.compile(r"(?:[\s,;.&•]|\b(?:dna|ro)\b)*", re.IGNORECASE)  # of the reversed text


def overlap(a: Mark, b: Mark) -> bool:
    return a["start"] < b["end"] and b["start"] < a["end"]


def holds(outer: Mark, inner: Mark) -> bool:
    is_within = outer["start"] <= inner["start"] and inner["end"] <= outer["end"]
    return is_within and inner["label"].startswith(outer["label"] + "/")


def with_marks(
    text: str, spans: Iterable[Span], marks: Iterable[Span], space: LabelSpace
) -> list[Span]:
    """What is left of a span on each side of a mark keeps its field. But where the labels can tell
    neighbours apart, a mark in the same field says where that span ends."""
    found = list(spans)
    for mark in marks:
        rest: list[Span] = []
        for span in found:
            if not overlap(span, mark) or holds(span, mark) or holds(mark, span):
                rest.append(span)
            elif span["label"] != mark["label"] or space.scheme.kind == "bare":
                rest += _sides(text, span, mark)
        found = [*rest, mark]
    return found


def laid_over(
    text: str, spans: Iterable[Span], marks: Iterable[Span], space: LabelSpace
) -> list[Span]:
    """As a result has them."""
    found = with_marks(text, spans, marks, space)

    def stands(span: Span) -> bool:
        is_a_part = span["label"].rpartition("/")[0] in space.fields and "corrected" not in span
        is_lost = is_a_part and not any(holds(other, span) for other in found)
        return span["label"] != space.scheme.outside and not is_lost

    ordered = sorted(filter(stands, found), key=lambda s: (s["start"], -s["end"], len(s["label"])))
    return [span | {"text": text[span["start"] : span["end"]]} for span in ordered]


def _sides(text: str, span: Span, mark: Mark) -> Iterator[Span]:
    for start, end in ((span["start"], mark["start"]), (mark["end"], span["end"])):
        words = text[start:end]
        opening, closing = _OPENING.match(words), _CLOSING.match(words[::-1])
        assert opening and closing  # each may be empty
        start, end = start + opening.end(), end - closing.end()
        if any(map(str.isalnum, text[start:end])):
            yield span | {"start": start, "end": end}


def tagged(model: Model, text: str, spans: Sequence[Span]) -> Prediction:
    """A text whose spans are given, with its tokens and their tags."""
    offsets, space = list(model.tokenize(text)), model.space
    starts, ends = [start for start, _ in offsets], [end for _, end in offsets]
    placed: list[schemes.Span] = []
    for span in spans:
        is_nested = span["label"].partition("/")[0] in space.fields
        path = tuple(span["label"].split("/")) if is_nested else (span["label"],)
        first = bisect_right(ends, span["start"])
        taken = [other.end for other in placed if len(other.path) == len(path)]
        first = max([first, *taken[-1:]])  # two spans may share a token
        placed.append(schemes.Span(first, bisect_left(starts, span["end"]), path))
    tokens, tags = [text[a:b] for a, b in offsets], space.scheme.tags(placed, len(offsets))
    return {"text": text, "tokens": tokens, "tags": tags, "spans": list(spans)}
