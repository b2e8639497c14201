"""The hidden Markov model baseline."""

from typing import Any, Optional

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.data import TextFieldTensors, Vocabulary
from allennlp.models import Model
from allennlp.nn.util import get_text_field_mask, get_token_ids_from_text_field_tensors
from overrides import overrides
from torch import Tensor, nn

from elcrf_allennlp.crf import Chain
from elcrf_allennlp.crf.scores import Scores
from elcrf_allennlp.crf.structure import Structure
from elcrf_allennlp.models.chain_tagger import ChainTagger


@Model.register("hmm_tagger")
class HmmTagger(ChainTagger):
    """P(x, y) from counts, which one epoch gathers. Partly labelled tokens aren't counted.

    It reads one id a token from the `tokens` namespace. Set the vocabulary's `min_count` so that
    rare words train the unknown word.

    # Parameters

    smoothing : added to the count of every word and every legal transition.
    """

    def __init__(self, vocab: Vocabulary, smoothing: float = 0.01, **kwargs: Any) -> None:
        super().__init__(vocab, **kwargs)
        if smoothing <= 0:
            raise ConfigurationError(f"smoothing must be positive; got {smoothing}")
        n = len(self.label_space.labels)
        self._smoothing = smoothing
        self._structure = Structure.from_constraints([1] * n, self.label_space.constraints)
        self.register_buffer("word_counts", torch.zeros(vocab.get_vocab_size("tokens"), n))
        self.register_buffer("step_counts", torch.zeros(n + 2, n + 2))  # then the start and the end
        # AllenNLP's Trainer and Predictor need a parameter. Nothing depends on this one.
        self.anchor = nn.Parameter(torch.zeros(()))

    def forward(
        self,
        tokens: Optional[TextFieldTensors] = None,
        tags: Optional[Tensor] = None,
        metadata: Optional[list[dict[str, Any]]] = None,
    ) -> dict[str, object]:
        if self.sum_over_workers:
            raise ConfigurationError("the HMM counts in one process; remove the `distributed` key")
        if self.training and tokens is not None and tags is not None:
            self._count(tokens, tags)
        return super().forward(tokens, tags, metadata)

    def _count(self, tokens: TextFieldTensors, tags: Tensor) -> None:
        mask, n = get_text_field_mask(tokens), self._structure.num_labels
        tags = nn.functional.pad(
            tags.masked_fill(tags >= n, -1), (0, mask.shape[1] - tags.shape[1])
        )
        one = self.word_counts.new_ones(())
        known = mask & (tags >= 0)
        words = get_token_ids_from_text_field_tensors(tokens)
        self.word_counts.index_put_((words[known], tags[known]), one, accumulate=True)
        labels = nn.functional.pad(tags.masked_fill(~mask, n + 1), (1, 1), value=n + 1)
        labels[:, 0] = n
        before, after = labels[:, :-1], labels[:, 1:]
        known = (before >= 0) & (before != n + 1) & (after >= 0)
        self.step_counts.index_put_((before[known], after[known]), one, accumulate=True)

    @overrides
    def chain(self, tokens: TextFieldTensors, mask: Tensor) -> Chain:
        n = self._structure.num_labels
        legal = torch.as_tensor(self._structure.allowed, device=mask.device)
        steps = (self.step_counts + self._smoothing) * legal
        steps = (steps / steps.sum(1, keepdim=True)).log()
        emissions = (
            self.word_scores(get_token_ids_from_text_field_tensors(tokens)) + 0 * self.anchor
        )
        scores = Scores(emissions, steps[:n, :n], steps[n, :n], steps[:n, n + 1])
        return Chain(scores, mask, self._structure)

    def word_scores(self, words: Tensor) -> Tensor:
        """log P(word | label), along a new last axis."""
        totals = self.word_counts.sum(0) + self._smoothing * len(self.word_counts)
        return ((self.word_counts[words] + self._smoothing) / totals).log()
