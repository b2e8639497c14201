"""The temperature at which a model is as sure of its spans as it is right.

Viterbi finds the same spans at any temperature, so calibrating costs no accuracy.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import partial
from math import sqrt
from typing import NamedTuple

import numpy as np
import torch
from allennlp.nn.util import get_text_field_mask

from elcrf_allennlp.crf import Chain
from elcrf_allennlp.dataset_readers.base import TaggingReader, token_tensors
from elcrf_allennlp.engine.labels.partial import is_partial
from elcrf_allennlp.engine.labels.space import LabelSpace
from elcrf_allennlp.engine.tagging.predictions import by_length
from elcrf_allennlp.engine.text.documents import Document
from elcrf_allennlp.evaluation.predictions import Tagged, tagged
from elcrf_allennlp.models.chain_tagger import ChainTagger
from elcrf_allennlp.models.inference import TorchInference
from elcrf_allennlp.modules.decoders import Decoder

TEMPERATURES = [round(1.04**step, 2) for step in range(53)]  # from 1 to nearly 8
# On development data, a fine-tuned encoder needed this much more than its examples showed.
_RECALLED = 1.1


class Spans(NamedTuple):
    """Those that a model found among words whose labels are known."""

    found: int
    right: int
    confidence: float  # their sum


class Batch(NamedTuple):
    """A model's chain over some labelled examples."""

    chain: Chain
    decoder: Decoder
    space: LabelSpace
    documents: list[Document]

    def _at(self, temperature: float) -> TorchInference:
        return TorchInference(self.chain.tempered(temperature), self.decoder, self.space.outside)

    @torch.no_grad()
    def tagged(self) -> Iterator[Tagged]:
        found = self.space.names(self._at(1).decode())
        for one, tags in zip(self.documents, found, strict=True):
            yield tagged(one, self.space.respelled(one.tags or ()), tags, self.space.scheme)

    @torch.no_grad()
    def likelihood(self, temperature: float) -> float:
        """In logarithms, of the gold tags."""
        gold = [self.space.respelled(one.tags or ()) for one in self.documents]
        allowed = torch.from_numpy(self.space.gold(gold, max(map(len, gold))))
        return float(self.chain.tempered(temperature).log_prob(allowed).nan_to_num(neginf=0).sum())

    @torch.no_grad()
    def spans(self, temperature: float) -> Spans:
        space, inference = self.space, self._at(temperature)
        gold = [space.respelled(one.tags or ()) for one in self.documents]
        right = [{(s.start, s.end, s.label) for s in space.scheme.spans(tags)} for tags in gold]
        found = space.spans(inference.decode())
        found = found[[not any(map(is_partial, gold[r][a:b])) for r, a, b, _ in found.tolist()]]
        are_right = [(a, b, space.fields[field]) in right[r] for r, a, b, field in found.tolist()]
        confidences = inference.span_probability(found, space.span_sets)
        return Spans(len(found), sum(are_right), float(confidences.sum()))


@torch.no_grad()
def batches(
    model: ChainTagger, reader: TaggingReader, documents: Sequence[Document]
) -> list[Batch]:
    found = []
    for numbers in by_length({i: len(one.offsets) for i, one in enumerate(documents)}):
        some = [documents[i] for i in numbers]
        tokens = token_tensors((one.tokens for one in some), reader, model.vocab)
        chain = model.chain(tokens, get_text_field_mask(tokens))
        found.append(Batch(chain, model.decoder, model.label_space, some))
    return found


def spans_at(some: Sequence[Batch], temperature: float) -> Spans:
    return Spans(*np.sum([(0, 0, 0), *(one.spans(temperature) for one in some)], 0))


def temperature_of(held_out: Sequence[Batch]) -> float:
    """The one that makes the gold likeliest, which a few spans already settle well. It is then
    moved until the mean confidence is within a standard error of the precision."""

    def is_past_the_best(step: int) -> bool:
        now, after = (
            sum(one.likelihood(t) for one in held_out) for t in TEMPERATURES[step : step + 2]
        )
        return after <= now

    def is_under(errors: int, temperature: float) -> bool:
        found, right, confidence = spans_at(held_out, temperature)
        precision = (right + 1) / (found + 2)  # a few spans that are all right prove little
        return confidence <= precision * found + errors * sqrt(found * precision * (1 - precision))

    best = bisect_left(range(len(TEMPERATURES) - 1), True, key=is_past_the_best)
    if not spans_at(held_out, 1).found:
        return TEMPERATURES[best]
    low, high = (bisect_left(TEMPERATURES[:-1], True, key=partial(is_under, n)) for n in (1, -1))
    return TEMPERATURES[min(max(best, low), high)]


def temperature_like(seen: Sequence[Batch], seen_by_calibrated: Sequence[Batch]) -> float:
    """For a model that has learned every example: the lowest at which it is no surer of them than
    a calibrated model that has learned them too."""
    rival = spans_at(seen_by_calibrated, 1)

    def is_modest(temperature: float) -> bool:
        own = spans_at(seen, temperature)
        return own.confidence * rival.found <= rival.confidence * own.found

    return round(_RECALLED * TEMPERATURES[bisect_left(TEMPERATURES[:-1], True, key=is_modest)], 2)
