"""A model that finds nothing until it is corrected, for labelling text from the start."""

from collections.abc import Sequence

import numpy as np

from elcrf_allennlp.engine.chain.sums import NumpyChain, Transitions
from elcrf_allennlp.engine.labels.schemes import Scheme
from elcrf_allennlp.engine.labels.space import LabelSpace
from elcrf_allennlp.engine.runtime.model import Decoded
from elcrf_allennlp.engine.text.tokens import Offsets, find_tokens
from elcrf_allennlp.errors import InputError

_UNLIKELY = -20.0  # the score of any label but the outside one


class BlankModel:
    task_name: str | None = None
    divides_tokens = False

    def __init__(self, fields: Sequence[str]) -> None:
        if len(set(fields)) < len(fields) or not all(
            f and f != "O" and "|" not in f for f in fields
        ):
            raise InputError(
                "the labels must be distinct names such as STREET,CITY, with no | or O"
            )
        labels = ["O", *(f"{p}-{f}" for f in fields for p in "BI")]
        self.space = LabelSpace(labels, Scheme(), keeps_order=True)
        n = len(self.space.labels)
        legal = np.full((n + 2, n + 2), -np.inf, np.float32)
        legal[tuple(zip(*self.space.constraints, strict=True))] = 0
        self._transitions = Transitions(legal[:n, :n], legal[n, :n], legal[:n, -1], np.ones(n, int))

    def tokenize(self, text: str) -> Offsets:
        return find_tokens("unspaced", text)  # the finest, so any field can be marked

    def infer(self, rows: Sequence[list[str]], allowed: np.ndarray | None = None) -> Decoded:
        lengths = np.array(list(map(len, rows)))
        scores = np.full((len(rows), lengths.max(), len(self.space.labels)), _UNLIKELY, np.float32)
        scores[..., 0] = 0
        chain = NumpyChain(scores, lengths, self._transitions)
        chain = chain if allowed is None else chain.constrained(allowed)
        return Decoded(chain, {"type": "viterbi"}, self.space)
