"""What can be asked about a sequence, and the answers, from any chain."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np

from elcrf_allennlp.engine.chain.rows import Alternatives
from elcrf_allennlp.engine.labels.space import Correction, LabelSpace

MAX_SEARCHED_TOKENS = 100_000  # over all the readings that an n-best search scores
_CANDIDATES = 200


class Query(NamedTuple):
    """What is asked about one sequence, beyond its tags and confidences."""

    corrections: Sequence[Correction] = ()
    nbest: int = 0
    samples: int = 0
    entropy: bool = False
    threshold: float | None = None  # a form's values that are less sure go to review


@dataclass(slots=True)
class Tagging:
    """The answers for one sequence. All are conditional on its corrections."""

    tags: list[str]
    probability: float
    spans: list[tuple[int, int, str, float]]  # start and end in tokens, field and confidence
    nbest: list[tuple[list[str], float]] = field(default_factory=list)
    nbest_proven: bool = False
    samples: list[list[str]] = field(default_factory=list)
    entropy: float | None = None
    approximate: bool = False


class Inference(Protocol):
    """A model's chain over a batch, with its decoder. Labels are (batch, time), padded with -1."""

    approximate: bool

    def decode(self) -> np.ndarray: ...

    def probability(self, labels: np.ndarray) -> np.ndarray: ...

    def span_probability(self, spans: np.ndarray, sets: np.ndarray) -> np.ndarray: ...

    def of_row(self, row: int) -> Alternatives: ...

    def generator(self) -> "np.random.Generator": ...


def answer(inference: Inference, space: LabelSpace, queries: Sequence[Query]) -> list[Tagging]:
    labels = inference.decode()
    spans = space.spans(labels)
    confidences = inference.span_probability(spans, space.span_sets).clip(0, 1).tolist()
    fields = map(space.fields.__getitem__, spans[:, 3].tolist())
    placed = list(zip(*spans[:, 1:3].T.tolist(), fields, confidences, strict=True))
    cuts = np.searchsorted(spans[:, 0], np.arange(len(labels) + 1)).tolist()
    probabilities = inference.probability(labels).clip(0, 1).tolist()
    found = [
        Tagging(
            tags,
            probabilities[row],
            placed[cuts[row] : cuts[row + 1]],
            approximate=inference.approximate,
        )
        for row, tags in enumerate(space.names(labels))
    ]
    for row, query in enumerate(queries):
        if query.nbest or query.samples or query.entropy:
            _add_alternatives(found[row], query, inference, row, space)
    return found


def _add_alternatives(
    tagging: Tagging, query: Query, inference: Inference, row: int, space: LabelSpace
) -> None:
    exact = inference.of_row(row)
    if query.nbest:
        budget = min(_CANDIDATES, MAX_SEARCHED_TOKENS // len(tagging.tags))
        sequences, log_probs, tagging.nbest_proven = exact.nbest(query.nbest, budget)
        chances = np.exp(log_probs).clip(0, 1).tolist()
        tagging.nbest = list(zip(space.names(sequences), chances, strict=True))
    if query.samples:
        tagging.samples = space.names(exact.sample(query.samples, inference.generator()))
    if query.entropy:
        tagging.entropy = exact.entropy()
