"""A softmax, a CRF and an EL-CRF over one frozen encoder, with the same features and schedule."""

from typing import Any

import torch
from allennlp.data import Vocabulary
from allennlp.models import Model
from torch import nn

from elcrf_allennlp.crf import LowRankLatentCRF
from elcrf_allennlp.engine.labels.space import LabelSpace
from elcrf_allennlp.fitting import encoders, recipes
from elcrf_allennlp.fitting.corpus import Corpus
from elcrf_allennlp.fitting.trials import Trained, Trial
from elcrf_allennlp.models.latent_crf_tagger import LatentCrfTagger
from elcrf_allennlp.modules.heads import EmissionHead, TypeAndPrefixHead

HEADS = ("softmax", "CRF", "large CRF", "EL-CRF")
_STATES = 3  # of a tag, in the EL-CRF


@Model.register("unchained")
class Unchained(LatentCrfTagger):
    """A softmax for each word: its chain allows any step, and scores none."""

    def __init__(self, vocab: Vocabulary, **kwargs: Any) -> None:
        super().__init__(vocab, **kwargs)
        self.crf = LowRankLatentCRF(self.crf.states_per_label).requires_grad_(False)
        for weights in self.crf.parameters():
            weights.zero_()


@EmissionHead.register("as_large")
class AsLarge(TypeAndPrefixHead):
    """The very weights of the EL-CRF's head. A tag's score is the mean of its would-be states'."""

    def __init__(self, input_dim: int, states_per_label: list[int], space: LabelSpace) -> None:
        super().__init__(input_dim, [_STATES] * len(states_per_label), space)

    def forward(self, encoded: torch.Tensor) -> torch.Tensor:
        return nn.functional.avg_pool1d(super().forward(encoded), _STATES)


def trained(name: str, corpus: Corpus, seed: int) -> Trained:
    recipe = recipes.frozen(corpus.documents, encoders.of_language(corpus.documents))
    recipe.settings["latent"] = name == "EL-CRF"
    trial = Trial(corpus._replace(is_learned_again=True), recipe, seed)
    model = trial.config["model"]
    if name == "large CRF":
        model["head"] = {"type": "as_large"}
    if name == "softmax":
        model["type"] = "unchained"
        trial.config["trainer"]["optimizer"]["parameter_groups"] = []
    if name == "EL-CRF":
        model["decoder"] = {"type": "posterior"}  # which sums over a tag's states
    return trial.final()
