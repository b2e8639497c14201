"""What every tagger here shares once it has a chain: loss, decoding, metrics and queries."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Optional

import torch
import torch.distributed as dist
from allennlp.data import TextFieldTensors, Vocabulary
from allennlp.models import Model
from allennlp.nn.util import get_text_field_mask
from overrides import overrides
from torch import Tensor

from elcrf_allennlp.archives import FORMAT_NAMESPACE, FORMAT_VERSION, check_format
from elcrf_allennlp.crf import Chain, ChainError
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.evaluation.scoring import Scorer
from elcrf_allennlp.labels.schemes import Span
from elcrf_allennlp.models.label_space import Correction, LabelSpace
from elcrf_allennlp.modules.decoders import Decoder, PosteriorDecoder
from elcrf_allennlp.text.documents import Document
from elcrf_allennlp.vocabulary import labels_of, scheme_of


class Query(NamedTuple):
    """What is asked about one sequence, beyond its tags and confidences."""

    corrections: Sequence[Correction] = ()
    nbest: int = 0
    samples: int = 0
    entropy: bool = False


@dataclass
class Tagging:
    """The answers for one sequence. All are conditional on its corrections."""

    tags: list[str]
    probability: float
    spans: list[tuple[Span, float]] = field(default_factory=list)  # with their confidences
    nbest: list[tuple[list[str], float]] = field(default_factory=list)
    nbest_proven: bool = False
    samples: list[list[str]] = field(default_factory=list)
    entropy: float | None = None


class ChainTagger(Model):
    """
    # Parameters

    decoder : by default, `posterior`.
    decode_in_training : also decodes and scores the training batches.
    per_field_metrics : adds each field's precision, recall, F1 and support to the final metrics.
    """

    default_predictor = "latent_crf_tagger"

    def __init__(
        self,
        vocab: Vocabulary,
        decoder: Optional[Decoder] = None,
        decode_in_training: bool = False,
        per_field_metrics: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        vocab.add_token_to_namespace(str(FORMAT_VERSION), FORMAT_NAMESPACE)
        self.label_space = LabelSpace(labels_of(vocab), scheme_of(vocab))
        self._decoder = decoder or PosteriorDecoder()
        self._decode_in_training, self._per_field_metrics = decode_in_training, per_field_metrics
        self._scorer = Scorer(self.label_space.scheme)
        self.sum_over_workers = False  # the trainer sets it while all workers are in step

    def chain(self, tokens: TextFieldTensors, mask: Tensor) -> Chain:
        raise NotImplementedError

    def forward(
        self,
        tokens: TextFieldTensors | None = None,
        tags: Tensor | None = None,
        metadata: list[dict[str, Any]] | None = None,
    ) -> dict[str, Any]:
        """The mean negative log-likelihood as `loss`, and `tags` unless training."""
        if tokens is None:  # a worker whose shard has run out still takes part in the step
            parameters = (p for p in self.parameters() if p.requires_grad)
            return {"loss": sum(0 * p.sum() for p in parameters)} if self.training else {}
        mask = get_text_field_mask(tokens)
        documents = [row["document"] for row in metadata or () if "document" in row]
        output: dict[str, Any] = {}
        gold = None if tags is None else self._gold_tags(tags, mask, documents)
        try:
            chain = self.chain(tokens, mask)
            if tags is not None and gold is not None:
                partial = bool((tags < 0).any())
                labels = self.label_space.gold(gold, mask.shape[1]) if partial else tags
                output["loss"] = -chain.log_prob(labels).mean()
            if self._decode_in_training or not self.training:
                output["tags"] = self._names(self._decoder(chain, self.label_space.outside))
        except ChainError as error:
            raise self._explained(error, documents) from error
        if gold is not None and "tags" in output:
            for wanted, found in zip(gold, output["tags"], strict=True):
                self._scorer.add(wanted, found)
        return output

    @torch.no_grad()
    def tag(self, tokens: TextFieldTensors, queries: Sequence[Query] = ()) -> list[Tagging]:
        """Decodes a batch, with exact confidences and whatever else each row's query asks for."""
        mask, space = get_text_field_mask(tokens), self.label_space
        try:
            chain = self.chain(tokens, mask)
            if any(query.corrections for query in queries):
                allowed = [space.corrected(query.corrections, mask.shape[1]) for query in queries]
                chain = chain.constrained(torch.stack(allowed))
            labels = self._decoder(chain, space.outside)
        except ChainError as error:
            raise self._explained(error, []) from error
        probabilities = chain.log_prob(labels).double().exp().clamp(max=1).tolist()
        found = [Tagging(*pair) for pair in zip(self._names(labels), probabilities, strict=True)]

        spans = [(row, s) for row, one in enumerate(found) for s in space.scheme.spans(one.tags)]
        bounds = torch.tensor([(row, s.start, s.end) for row, s in spans], dtype=torch.long)
        sets = space.span_sets(span for _, span in spans)
        confidences = chain.span_probability(bounds.view(-1, 3), *sets).tolist()
        for (row, span), confidence in zip(spans, confidences, strict=True):
            found[row].spans.append((span, confidence))

        for row, query in enumerate(queries):
            if query.nbest or query.samples or query.entropy:
                self._answer(query, chain[row : row + 1], found[row])
        return found

    def _answer(self, query: Query, chain: Chain, tagging: Tagging) -> None:
        if query.nbest:
            ((labels, log_probs, tagging.nbest_proven),) = chain.nbest(query.nbest)
            probabilities = log_probs.double().exp().clamp(max=1).tolist()
            tagging.nbest = list(zip(self._names(labels), probabilities, strict=True))
        if query.samples:
            tagging.samples = self._names(chain.sample(query.samples)[:, 0])
        if query.entropy:
            tagging.entropy = chain.entropy.item()

    def _names(self, labels: Tensor) -> list[list[str]]:
        names = self.label_space.labels
        return [[names[label] for label in row if label >= 0] for row in labels.tolist()]

    def _gold_tags(self, tags: Tensor, mask: Tensor, documents: list[Document]) -> list[list[str]]:
        if documents:
            return [self.label_space.respelled(document.tags or ()) for document in documents]
        return self._names(tags.masked_fill(~mask, -1))

    def _explained(self, error: ChainError, documents: list[Document]) -> InputError:
        """The chain's error, with the file for the row and names for the label ids."""
        cause = error.cause
        if "forbid" in cause:
            cause = re.sub(r"\d+", lambda label: self.label_space.labels[int(label[0])], cause)
        if error.row is None or error.position is None:
            return InputError(cause)
        return InputError(
            f"token {error.position + 1}: {cause}", documents[error.row].where if documents else ""
        )

    @overrides
    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        """Only the final call reports, since it may have to wait for the other workers."""
        if not reset or (self.training and not self._decode_in_training):
            return {}
        scorer, self._scorer = self._scorer, Scorer(self.label_space.scheme)
        if self.sum_over_workers:
            shards: list[Any] = [None] * dist.get_world_size()
            dist.all_gather_object(shards, scorer.counts)
            scorer.counts = sum(shards, Counter())
        return scorer.metrics(self._per_field_metrics)

    @classmethod
    def _load(cls, config: Any, serialization_dir: Any, *args: Any, **kwargs: Any) -> Model:
        check_format(serialization_dir)
        return super()._load(config, serialization_dir, *args, **kwargs)
