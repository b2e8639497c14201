"""The locally normalised baselines. Each is a chain whose Z is 1, so it shares all the queries."""

import math
from typing import Any

import torch
from allennlp.data import TextFieldTensors, Vocabulary
from allennlp.models import Model
from overrides import overrides
from torch import Tensor, nn

from elcrf_allennlp.crf import Chain
from elcrf_allennlp.crf.scores import Scores
from elcrf_allennlp.crf.structure import Structure
from elcrf_allennlp.models.encoded_tagger import EncodedTagger


@Model.register("softmax_tagger")
class SoftmaxTagger(EncodedTagger):
    """Labels each token on its own. With the `viterbi` decoder that is the argmax."""

    def __init__(self, vocab: Vocabulary, **kwargs: Any) -> None:
        super().__init__(vocab, **kwargs)
        labels = len(self.label_space.labels)
        self.head = nn.Linear(self.encoded_dim, labels)
        self._structure = Structure.from_constraints([1] * labels, None)

    @overrides
    def chain(self, tokens: TextFieldTensors, mask: Tensor) -> Chain:
        emissions = self.head(self.encode(tokens, mask)).float().log_softmax(2)
        return Chain(
            Scores(emissions, *self._structure.penalties(mask.device)), mask, self._structure
        )


@Model.register("memm_tagger")
class MemmTagger(EncodedTagger):
    """P(y_t | y_t-1, x) = softmax over the legal y_t of emit(x_t, y_t) + A[y_t-1, y_t]."""

    def __init__(self, vocab: Vocabulary, **kwargs: Any) -> None:
        super().__init__(vocab, **kwargs)
        labels = len(self.label_space.labels)
        self.head = nn.Linear(self.encoded_dim, labels)
        self.transitions = nn.Parameter(torch.zeros(labels, labels))
        self.start_scores = nn.Parameter(torch.zeros(labels))
        self._structure = Structure.from_constraints([1] * labels, self.label_space.constraints)

    def transition_scores(self, device: torch.device) -> tuple[Tensor, Tensor, Tensor]:
        no_step, no_start, no_end = self._structure.penalties(device)
        return self.transitions + no_step, self.start_scores + no_start, no_end

    @overrides
    def chain(self, tokens: TextFieldTensors, mask: Tensor) -> Chain:
        steps, start, no_end = self.transition_scores(mask.device)
        last = mask & ~nn.functional.pad(mask[:, 1:], (0, 1))
        scores = self.head(self.encode(tokens, mask)).float().log_softmax(2)
        scores = scores.masked_fill(last[..., None] & (no_end < 0), -math.inf)
        # Step t's normaliser depends only on the label before it, so it is charged to that label.
        sums = scores[:, 1:].double().exp() @ steps.double().exp().T
        normalisers = sums.clamp(min=torch.finfo(sums.dtype).tiny).log().float()
        charges = (normalisers * mask[:, 1:, None]).masked_fill((sums == 0) & mask[:, 1:, None], 0)
        emissions = scores - nn.functional.pad(charges, (0, 0, 0, 1))
        return Chain(Scores(emissions, steps, start, no_end), mask, self._structure)
