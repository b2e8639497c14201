"""What every tagger here shares once it has a chain: loss, decoding, metrics and queries."""

import logging
from collections import Counter
from pathlib import Path
from typing import Any, Optional

import torch
import torch.distributed as dist
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.data import TextFieldTensors, Vocabulary
from allennlp.models import Model
from allennlp.models.archival import get_weights_path
from allennlp.nn.util import get_text_field_mask
from overrides import overrides
from torch import Tensor, nn

from elcrf_allennlp.crf import Chain, ChainError
from elcrf_allennlp.crf.ruled import ChainWithSides
from elcrf_allennlp.engine.labels.scoring import Scorer
from elcrf_allennlp.engine.labels.space import LabelSpace
from elcrf_allennlp.engine.tagging.predictions import explained
from elcrf_allennlp.engine.text.documents import Document
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.integration.stand_ins import take_their_places
from elcrf_allennlp.models.archive_safety import check_weights
from elcrf_allennlp.models.archives import FORMAT_NAMESPACE, FORMAT_VERSION, up_to_date
from elcrf_allennlp.models.inference import TorchInference
from elcrf_allennlp.models.vocabulary import labels_of, scheme_of
from elcrf_allennlp.modules.decoders import Decoder, PosteriorDecoder
from elcrf_allennlp.modules.earlier_encoders import respell

logger = logging.getLogger(__name__)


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
        take_their_places()
        vocab.add_token_to_namespace(str(FORMAT_VERSION), FORMAT_NAMESPACE)
        self.label_space = LabelSpace(labels_of(vocab), scheme_of(vocab))
        self.decoder = decoder or PosteriorDecoder()
        self._decode_in_training, self._per_field_metrics = decode_in_training, per_field_metrics
        self._scorer = Scorer(self.label_space.scheme)
        self.last_scorer = self._scorer  # the counts behind the metrics last reported
        self.sum_over_workers = False  # the trainer sets it while all workers are in step

    def chain(self, tokens: TextFieldTensors, mask: Tensor) -> Chain:
        raise NotImplementedError

    def _chain_to_learn(self, tokens: TextFieldTensors, mask: Tensor, tags: Tensor) -> Chain:
        return self.chain(tokens, mask)

    def forward(
        self,
        tokens: TextFieldTensors | None = None,
        tags: Tensor | None = None,
        metadata: list[dict[str, Any]] | None = None,
    ) -> dict[str, object]:
        """The mean negative log-likelihood as `loss`, and `tags` unless training."""
        if tokens is None:  # a worker whose shard has run out still takes part in the step
            parameters = (p for p in self.parameters() if p.requires_grad)
            return {"loss": sum(0 * p.sum() for p in parameters)} if self.training else {}
        mask, space = get_text_field_mask(tokens), self.label_space
        documents = [row["document"] for row in metadata or () if "document" in row]
        output: dict[str, Any] = {}
        gold = None
        try:
            if self.training and tags is not None:
                chain = self._chain_to_learn(tokens, mask, tags)
            else:
                chain = self.chain(tokens, mask)
            if tags is not None:
                given = [d.tags for d in documents] or self._named(tags, mask)
                gold = [space.respelled(row) for row in given]
                labels = self._gold_labels(tags, given, gold, mask.shape[1])
                if isinstance(chain, ChainWithSides):
                    labels = self._within_rules(chain, labels, documents)
                output["loss"] = -chain.log_prob(labels).mean()
            if self._decode_in_training or not self.training:
                decoded = TorchInference(chain, self.decoder, space.outside).decode()
                output["tags"] = space.names(decoded)
        except ChainError as error:
            where = documents[error.row].where if documents and error.row is not None else ""
            raise explained(error, space, where) from error
        if gold is not None and "tags" in output:
            for wanted, found in zip(gold, output["tags"], strict=True):
                self._scorer.add(wanted, found)
        return output

    def _within_rules(
        self, chain: ChainWithSides, labels: Tensor, documents: list[Document]
    ) -> Tensor:
        """Training refuses gold labels that break a hard rule. Scoring only warns."""
        for row, rule in list(chain.breaches(labels)):
            where = documents[row].where if documents else ""
            problem = InputError(
                f"the labels break the rule {rule}; mend them, or make it soft", where
            )
            if self.training:
                raise problem
            logger.warning("%s", problem)
            if labels.dtype != torch.bool:
                labels = labels[..., None] == torch.arange(len(self.label_space.labels)).to(labels)
            labels[row] = True
        return labels

    def _named(self, tags: Tensor, mask: Tensor) -> list[list[str]]:
        """For another reader's batches, which have no documents."""
        rows = zip(tags.tolist(), mask.sum(1).tolist(), strict=True)
        names = self.vocab.get_index_to_token_vocabulary("labels")
        return [[names.get(tag, "?") for tag in row[:length]] for row, length in rows]

    def _gold_labels(
        self, tags: Tensor, given: list[list[str]], gold: list[list[str]], time: int
    ) -> Tensor:
        """Ids, or else sets where a tag is partial or is none of the model's."""
        unknown = set().union(*given).difference(self.label_space.labels)
        if not unknown:
            return nn.functional.pad(tags, (0, time - tags.shape[1]))
        if self.training and (new := unknown.intersection(labels_of(self.vocab))):
            raise ConfigurationError(f"a {type(self).__name__} can't learn new labels: {new}")
        return torch.from_numpy(self.label_space.gold(gold, time))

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
        self.last_scorer = scorer
        return scorer.metrics(self._per_field_metrics)

    @classmethod
    def from_params(cls, params: Params, *args: object, **extras: object) -> "ChainTagger":
        respell(params, weights_follow=bool(params and params.get("pretrained_file", None)))
        return super().from_params(params, *args, **extras)

    @classmethod
    def _load(
        cls,
        config: Params,
        serialization_dir: str,
        weights_file: str | None = None,
        cuda_device: int = -1,
    ) -> Model:
        """For AllenNLP's own commands, which open an archive without us."""
        with up_to_date(serialization_dir) as folder:
            if folder != Path(serialization_dir):
                config = Params.from_file(folder / "config.json")
                weights_file = get_weights_path(folder)
            check_weights(weights_file or get_weights_path(folder), str(serialization_dir))
            respell(config["model"], weights_follow=True)
            return super()._load(config, folder, weights_file, cuda_device)
