"""From inputs to predictions. Every command and every kind of model goes through here."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from typing import Protocol

import numpy as np

from elcrf_allennlp.engine import shapes
from elcrf_allennlp.engine.chain.rows import ChainError
from elcrf_allennlp.engine.labels.schemes import Scheme, Span
from elcrf_allennlp.engine.labels.space import LabelSpace
from elcrf_allennlp.engine.shapes import Alternative, Prediction
from elcrf_allennlp.engine.tagging.queries import Inference, Query, Tagging, answer
from elcrf_allennlp.engine.tagging.requests import ParsedRequest, Reader, parse_request
from elcrf_allennlp.engine.task import MakeRecord
from elcrf_allennlp.errors import InputError

_BATCH_TOKENS = 3072  # with padding; larger batches fall out of the processor's cache


class Model(Reader, Protocol):
    space: LabelSpace
    task_name: str | None

    def infer(self, rows: Sequence[list[str]], allowed: np.ndarray | None = None) -> Inference:
        """The chain over some tokens, held to the (batch, time, labels) that are `allowed`."""


def predict(
    model: Model,
    items: Sequence[object],
    defaults: Mapping[str, object],
    record: MakeRecord | None = None,
) -> list[Prediction]:
    """One result for each string, request object or `ParsedRequest`. A bad one gets an `error`."""
    requests: dict[int, ParsedRequest] = {}
    found: dict[int, Prediction] = {}
    for i, item in enumerate(items):
        try:
            requests[i] = (
                item if isinstance(item, ParsedRequest) else parse_request(item, defaults, model)
            )
        except InputError as error:
            found[i] = {"error": error.cause}
    words = {i: request.document.tokens for i, request in requests.items()}
    for batch in by_length({i: len(tokens) for i, tokens in words.items()}):
        taggings = _tagged(model, [words[i] for i in batch], [requests[i] for i in batch])
        for i, tagging in zip(batch, taggings, strict=True):
            if model.space.scheme.kind == "bare" and isinstance(tagging, Tagging):
                _lay_over(tagging, model, words[i], requests[i])
            found[i] = _prediction(model, requests[i], words[i], tagging, record)
    return [
        {"id": item["id"], **found[i]} if isinstance(item, Mapping) and "id" in item else found[i]
        for i, item in enumerate(items)
    ]


def by_length(lengths: dict[int, int]) -> Iterator[list[int]]:
    """Batches with little padding. Sequences with no tokens have one to themselves."""
    order = sorted((i for i in lengths if lengths[i]), key=lambda i: -lengths[i])
    while order:
        size = max(1, _BATCH_TOKENS // lengths[order[0]])
        yield order[:size]
        order = order[size:]
    if empty := [i for i in lengths if not lengths[i]]:
        yield empty


def _tagged(
    model: Model, rows: Sequence[list[str]], requests: Sequence[ParsedRequest]
) -> Sequence[Tagging | InputError]:
    queries, space = [request.query for request in requests], model.space
    if not rows[0]:
        return [Tagging([], 1.0, [], [([], 1.0)], True, [[]] * q.samples, 0.0) for q in queries]
    try:
        allowed = None
        if any(query.corrections for query in queries):
            allowed = np.stack([space.corrected(q.corrections, len(rows[0])) for q in queries])
            for row, t in np.argwhere(~allowed.any(2)).tolist():
                raise ChainError("the corrections leave it no label", row, t)
        return answer(model.infer(rows, allowed), space, queries)
    except (ChainError, InputError) as error:
        if len(rows) == 1:
            return [explained(error, space) if isinstance(error, ChainError) else error]
    halves = slice(len(rows) // 2), slice(len(rows) // 2, None)  # so that only the bad ones fail
    return [one for half in halves for one in _tagged(model, rows[half], requests[half])]


def _lay_over(tagging: Tagging, model: Model, words: list[str], request: ParsedRequest) -> None:
    """Bare labels can't part a fixed span from a neighbour of the same label. So it is laid over
    the reading that has none fixed, and no other span moves."""
    fixed = [one for one in request.query.corrections if one.fixed]
    if not fixed:
        return
    forbidden = Query([one for one in request.query.corrections if not one.fixed])
    (free,) = _tagged(model, [words], [request._replace(query=forbidden)])
    assert isinstance(free, Tagging)  # it has fewer constraints than `tagging`
    spans = free.spans
    for start, end, label, _ in fixed:
        sides = (((a, min(b, start), y, p), (max(a, end), b, y, p)) for a, b, y, p in spans)
        spans = [side for both in sides for side in both if side[0] < side[1]]
        spans += [(start, end, label, 1.0)] * (label != model.space.scheme.outside)
    tagging.spans, tagging.probability = sorted(spans), free.probability
    placed = (Span(start, end, (label,)) for start, end, label, _ in tagging.spans)
    tagging.tags = model.space.scheme.tags(placed, len(words))


def explained(error: ChainError, space: LabelSpace, where: str = "") -> InputError:
    place = "" if error.position is None else f"token {error.position + 1}: "
    return InputError(place + error.named(space.labels), where)


def _prediction(
    model: Model,
    request: ParsedRequest,
    words: list[str],
    tagging: Tagging | InputError,
    record: MakeRecord | None,
) -> Prediction:
    if isinstance(tagging, InputError):
        return {"error": tagging.cause}
    document, query, given = request
    text, cuts, scheme = document.text, document.cuts, model.space.scheme
    spans: list[shapes.Span] = []
    for first, past, label, confidence in tagging.spans:
        start, end = cuts[2 * first], cuts[2 * past - 1]
        spans.append(
            {
                "label": label,
                "text": text[start:end],
                "start": start,
                "end": end,
                "confidence": confidence,
            }
        )
    if query.corrections:
        numbers = {one[:3]: n for n, one in enumerate(query.corrections, 1) if one.fixed}
        for span, found in zip(spans, tagging.spans, strict=True):
            if found[:3] in numbers:
                span["corrected"] = numbers[found[:3]]
    output: Prediction = {
        "text": text,
        "tokens": [text[start:end] for start, end in given] if given else words,
        "tags": _given_tags(tagging.tags, request, scheme),
        "probability": tagging.probability,
        "spans": spans,
    }
    try:
        output.update(record(spans, text, query.threshold, model.space.fields) if record else {})
    except Exception as error:  # one odd text must not end a run of millions
        output["error"] = f"no record could be made of it ({error!r:.200}); please report this"
    if tagging.approximate:
        output["approximate"] = True
    if query.nbest:
        output["nbest"] = [
            {**_reading(tags, request, scheme), "probability": p} for tags, p in tagging.nbest
        ]
        output["nbest_proven"] = tagging.nbest_proven
    if query.samples:
        output["samples"] = [_reading(tags, request, scheme) for tags in tagging.samples]
    if query.entropy and tagging.entropy is not None:
        output["entropy"] = tagging.entropy
    return output


def _reading(tags: list[str], request: ParsedRequest, scheme: Scheme) -> Alternative:
    placed = [request.document.placed(span) for span in scheme.spans(tags)]
    return {"tags": _given_tags(tags, request, scheme), "spans": placed}


def _given_tags(tags: list[str], request: ParsedRequest, scheme: Scheme) -> list[str]:
    """A given token that the model read in pieces lies in the spans of its first labelled one, so
    `(Oslo)` is a place."""
    given, pieces = request.given_tokens, request.document.offsets
    if given is None or len(given) == len(pieces):
        return tags
    starts = [start for start, _ in pieces]
    owned = (range(bisect_left(starts, start), bisect_left(starts, end)) for start, end in given)
    firsts = [next((i for i in own if tags[i] != scheme.outside), own.start) for own in owned]
    spans = (
        Span(bisect_left(firsts, span.start), bisect_left(firsts, span.end), span.path)
        for span in scheme.spans(tags)
    )
    return scheme.tags(spans, len(given))
