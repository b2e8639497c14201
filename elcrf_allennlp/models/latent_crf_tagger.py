"""The `latent_crf_tagger` model."""

import copy
from collections.abc import Mapping
from typing import Any, Optional

import torch
from allennlp.common import Lazy
from allennlp.common.checks import ConfigurationError
from allennlp.data import TextFieldTensors, Vocabulary
from allennlp.models import Model
from allennlp.nn import InitializerApplicator
from overrides import overrides
from torch import Tensor, nn

from elcrf_allennlp.crf import Chain, LowRankLatentCRF
from elcrf_allennlp.engine.labels.space import LabelSpace
from elcrf_allennlp.engine.rules.sides import EXACT_STATES
from elcrf_allennlp.models.encoded_tagger import EncodedTagger
from elcrf_allennlp.models.vocabulary import labels_of, states_per_label
from elcrf_allennlp.models.warm_start import copy_weights, warm_start
from elcrf_allennlp.modules.heads import EmissionHead, PerStateHead

_PAPER_HEAD = Lazy(PerStateHead)


@Model.register("latent_crf_tagger")
class LatentCrfTagger(EncodedTagger):
    """An encoder under a `LowRankLatentCRF`, held to the transitions that the labels allow.

    The vocabulary says how many states each label has. With one each and no `rank`, this is a CRF.

    # Parameters

    rank, label_transitions, rules, chains, exact_states : as in `LowRankLatentCRF`.
    head : maps the encoder's output to emissions; by default, the paper's `per_state`.
    pretrained_file : an archive whose weights training starts from. AllenNLP drops a key of this
        name when it loads a model, so the new archive doesn't need the old one.
    temperature : divides every score outside training. Above 1, it makes the model less sure.
    miss_cost : in training, a path gains this for each word of a span that it leaves outside, so
        the gold path must beat it by that much more (softmax-margin). It raises recall.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        rank: Optional[int] = None,
        label_transitions: bool = False,
        head: Lazy[EmissionHead] = _PAPER_HEAD,
        initializer: Optional[InitializerApplicator] = None,
        pretrained_file: Optional[str] = None,
        temperature: float = 1.0,
        rules: Optional[list[dict[str, Any]]] = None,
        chains: Optional[list[int]] = None,
        exact_states: int = EXACT_STATES,
        miss_cost: float = 0.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        if not temperature > 0:
            raise ConfigurationError(f"temperature must be positive; got {temperature}")
        self.temperature, self._miss_cost = temperature, miss_cost
        self._chain_settings = rank, label_transitions, head
        plain = [dict(sorted(rule.items())) for rule in rules or ()]
        self._beside: dict[str, Any] = {
            "rules": plain,
            "chains": chains or (),
            "exact_states": exact_states,
        }
        self._build(states_per_label(vocab))
        self.chain_head = nn.Linear(self.encoded_dim, sum(chains)) if chains else None
        if initializer is not None:
            initializer(self)
        if pretrained_file:
            warm_start(self, pretrained_file)

    def _build(self, sizes: list[int]) -> None:
        rank, label_transitions, head = self._chain_settings
        try:
            self.crf = LowRankLatentCRF(
                sizes,
                rank,
                self.label_space.constraints,
                label_transitions=label_transitions,
                labels=self.label_space,
                **self._beside,
            )
        except ValueError as error:
            raise ConfigurationError(str(error)) from error
        self.head = head.construct(
            input_dim=self.encoded_dim, states_per_label=sizes, space=self.label_space
        )

    def extend_embedder_vocab(
        self, embedding_sources_mapping: Mapping[str, str] | None = None
    ) -> None:
        """`from_archive` calls this bare, and gets states for its new labels. `--extend-vocab`
        passes a mapping and only scores, so there a new label stays a miss."""
        super().extend_embedder_vocab(embedding_sources_mapping)
        labels, known = labels_of(self.vocab), self.crf.num_labels
        if embedding_sources_mapping is None and len(labels) > known:
            before = copy.deepcopy(self)
            self.label_space = LabelSpace(labels, self.label_space.scheme)
            self._build([*self.crf.states_per_label, *states_per_label(self.vocab)[known:]])
            copy_weights(before, self, "the archive")

    @overrides
    def _chain_to_learn(self, tokens: TextFieldTensors, mask: Tensor, tags: Tensor) -> Chain:
        outside = self.label_space.outside
        if not self._miss_cost or outside is None:
            return self.chain(tokens, mask)
        in_span = nn.functional.pad(
            (tags >= 0) & (tags != outside), (0, mask.shape[1] - tags.shape[1])
        )
        is_outside = self.crf.get_buffer("_label_of_state") == outside
        return self.chain(tokens, mask, self._miss_cost * (in_span[..., None] & is_outside))

    @overrides
    def chain(self, tokens: TextFieldTensors, mask: Tensor, costs: Tensor | None = None) -> Chain:
        encoded = self.encode(tokens, mask)
        emissions = self.head(encoded) if costs is None else self.head(encoded) + costs
        if self.chain_head is not None:
            emissions = torch.cat([emissions, self.chain_head(encoded)], 2)
        chain = self.crf(emissions, mask)
        return chain if self.training or self.temperature == 1 else chain.tempered(self.temperature)
