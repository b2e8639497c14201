"""The `latent_crf_tagger` model."""

from typing import Any, Optional

from allennlp.common import Lazy
from allennlp.common.checks import ConfigurationError
from allennlp.data import TextFieldTensors, Vocabulary
from allennlp.models import Model
from allennlp.nn import InitializerApplicator
from overrides import overrides
from torch import Tensor

from elcrf_allennlp.crf import Chain, LowRankLatentCRF
from elcrf_allennlp.models.encoded_tagger import EncodedTagger
from elcrf_allennlp.models.warm_start import warm_start
from elcrf_allennlp.modules.heads import EmissionHead, PerStateHead
from elcrf_allennlp.vocabulary import states_per_label

_PAPER_HEAD = Lazy(PerStateHead)


@Model.register("latent_crf_tagger")
class LatentCrfTagger(EncodedTagger):
    """An encoder under a `LowRankLatentCRF`, held to the transitions that the labels allow.

    The vocabulary says how many states each label has. With one each and no `rank`, this is a CRF.

    # Parameters

    rank, label_transitions : as in `LowRankLatentCRF`.
    head : maps the encoder's output to emissions; by default, the paper's `per_state`.
    pretrained_file : an archive whose weights training starts from. AllenNLP drops a key of this
        name when it loads a model, so the new archive doesn't need the old one.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        rank: Optional[int] = None,
        label_transitions: bool = False,
        head: Lazy[EmissionHead] = _PAPER_HEAD,
        initializer: Optional[InitializerApplicator] = None,
        pretrained_file: Optional[str] = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        sizes, constraints = states_per_label(vocab), self.label_space.constraints
        try:
            self.crf = LowRankLatentCRF(
                sizes, rank, constraints, label_transitions=label_transitions
            )
        except ValueError as error:
            raise ConfigurationError(str(error)) from error
        self.head = head.construct(input_dim=self.encoded_dim, states_per_label=sizes)
        if initializer is not None:
            initializer(self)
        if pretrained_file:
            warm_start(self, pretrained_file)

    @overrides
    def chain(self, tokens: TextFieldTensors, mask: Tensor) -> Chain:
        return self.crf(self.head(self.encode(tokens, mask)), mask)
