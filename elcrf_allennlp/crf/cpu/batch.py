"""A chain's scores as the arrays that the kernels take."""

from functools import cached_property

import numpy as np
from torch import Tensor

from elcrf_allennlp.crf.cpu.factors import Factors, exponentiate
from elcrf_allennlp.crf.cpu.packing import Packing, pack_tokens
from elcrf_allennlp.crf.scores import Scores
from elcrf_allennlp.crf.structure import Structure


def as_arrays(scores: Scores) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Views of contiguous scores, with the emissions as (batch * time, states)."""
    emissions, transitions, start, end = [part.numpy() for part in scores]
    return emissions.reshape(-1, len(start)), transitions, start, end


class Batch:
    def __init__(self, scores: Scores, mask: Tensor, structure: Structure) -> None:
        self.arrays = self.emissions, self.transitions, self.start, self.end = as_arrays(scores)
        self.packing = Packing(*pack_tokens(mask.numpy()))
        self.shape = tuple(mask.shape)
        self.structure = structure

    @cached_property
    def factors(self) -> Factors:
        return exponentiate(self.transitions, self.start, self.end)
